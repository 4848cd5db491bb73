use std::path::{Path, PathBuf};
use std::time::Duration;

use brain_base::{Error, Result};
use rusqlite::{Connection, ErrorCode, OptionalExtension, Params, Row};

/// A connection whose errors name its file. Unlike the index, that file cannot simply be derived again.
pub(crate) struct Db {
    connection: Connection,
    path: PathBuf,
}

impl Db {
    pub fn open(path: &Path) -> Result<Self> {
        let connection = Connection::open(path).map_err(|error| failure(path, &error))?;
        connection.busy_timeout(Duration::from_secs(30)).map_err(|error| failure(path, &error))?;
        connection.set_prepared_statement_cache_capacity(32);
        Ok(Self { connection, path: path.to_owned() })
    }

    pub fn checked<T>(&self, result: rusqlite::Result<T>) -> Result<T> {
        result.map_err(|error| failure(&self.path, &error))
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.checked(self.connection.execute_batch(sql))
    }

    /// Gives the number of rows that the statement itself changed.
    pub fn run(&self, sql: &str, params: impl Params) -> Result<u64> {
        Ok(self.checked(self.connection.prepare_cached(sql).and_then(|mut statement| statement.execute(params)))?
            as u64)
    }

    pub fn inserted_key(&self) -> i64 {
        self.connection.last_insert_rowid()
    }

    pub fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let mut statement = self.checked(self.connection.prepare_cached(sql))?;
        self.checked(statement.query_row(params, read).optional())
    }

    pub fn number(&self, sql: &str, params: impl Params) -> Result<i64> {
        Ok(self.one(sql, params, |row| row.get(0))?.unwrap_or(0))
    }

    pub fn each(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut statement = self.checked(self.connection.prepare_cached(sql))?;
        let mut rows = self.checked(statement.query(params))?;
        while let Some(row) = self.checked(rows.next())? {
            visit(row)?;
        }
        Ok(())
    }

    /// Opens a transaction unless one is open.
    pub fn begin(&self) -> Result<()> {
        if self.connection.is_autocommit() { self.batch("BEGIN IMMEDIATE") } else { Ok(()) }
    }

    pub fn roll_back(&self) {
        if !self.connection.is_autocommit() {
            let _ = self.batch("ROLLBACK");
        }
    }

    pub fn atomically<T>(&self, change: impl FnOnce() -> Result<T>) -> Result<T> {
        self.begin()?;
        change().and_then(|result| self.batch("COMMIT").map(|()| result)).inspect_err(|_| self.roll_back())
    }
}

fn failure(path: &Path, error: &rusqlite::Error) -> Error {
    let failed = Error::failed(format!("cannot use {}: {error}", path.display()));
    match error.sqlite_error_code() {
        Some(ErrorCode::DiskFull) => Error::disk_full(),
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {
            failed.hint("delete that file; the next sync pulls the source again")
        }
        _ => failed.hint("check that the disk has room, and the permissions of that folder"),
    }
}
