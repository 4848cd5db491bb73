use std::cell::{RefCell, RefMut};
use std::path::Path;
use std::time::Duration;

use brain_base::{Error, Result};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, MAIN_DB, OpenFlags, OptionalExtension, Params, Row, ffi};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// In bytes.
const LONG_LOG: u64 = 2 << 20;

/// A SQLite connection whose errors are ours, and whose statements are prepared once.
pub struct Db {
    connection: RefCell<Connection>,
}

impl Db {
    pub fn open(path: &Path, create: bool) -> Result<Self> {
        let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
        if !create && !path.exists() {
            return Err(Error::damaged("its database is missing"));
        }
        Self::of(Connection::open_with_flags(path, flags).map_err(failure)?)
    }

    /// Starts a transaction that only reads. That works on a full disk too.
    pub fn read(path: &Path) -> Result<Self> {
        const BEGIN: &str = "PRAGMA query_only = ON; BEGIN; PRAGMA schema_version";
        let db = Self::open(path, false)?.keeping_log()?;
        let begun = db.connection.borrow().execute_batch(BEGIN);
        match begun {
            // There is no room for the log's shared index, so SQLite is asked to keep one in memory.
            Err(error)
                if error.sqlite_error().is_some_and(|it| it.extended_code.get() == ffi::SQLITE_IOERR_SHMSIZE) =>
            {
                drop(db);
                let file = percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
                let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
                let connection = Connection::open_with_flags(format!("file:{file}?readonly_shm=1"), flags);
                let db = Self::of(connection.map_err(failure)?)?;
                db.batch(BEGIN).map(|()| db)
            }
            begun => begun.map(|()| db).map_err(failure),
        }
    }

    /// Whether it was opened on a full disk. While it is open, nothing in this process can write to its file.
    pub fn is_cramped(&self) -> bool {
        self.connection.borrow().is_readonly(MAIN_DB).unwrap_or(true)
    }

    fn of(connection: Connection) -> Result<Self> {
        // Only ever a moment, while another process opens or closes the log.
        connection.busy_timeout(Duration::from_secs(30)).map_err(failure)?;
        connection.set_prepared_statement_cache_capacity(64);
        Ok(Self { connection: connection.into() })
    }

    /// Leaves the log in place on closing. Folding it into the file waits for the disk several times.
    pub fn keeping_log(self) -> Result<Self> {
        self.keep_log(true).map(|()| self)
    }

    fn keep_log(&self, keep: bool) -> Result<()> {
        let set = self.connection.borrow().set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep);
        set.map(drop).map_err(failure)
    }

    /// Commits, and has a long log folded in on closing: each process that opens the file first reads all of its log.
    pub fn commit(&self) -> Result<()> {
        self.batch("COMMIT")?;
        let log = self.connection.borrow().path().and_then(|path| std::fs::metadata(format!("{path}-wal")).ok());
        self.keep_log(log.is_none_or(|log| log.len() < LONG_LOG))
    }

    pub fn batch(&self, sql: &str) -> Result<()> {
        self.connection.borrow().execute_batch(sql).map_err(failure)
    }

    pub fn run(&self, sql: &str, params: impl Params) -> Result<()> {
        self.connection
            .borrow()
            .prepare_cached(sql)
            .and_then(|mut statement| statement.execute(params))
            .map(drop)
            .map_err(failure)
    }

    /// Runs one statement for each of many rows.
    pub fn run_each(&self, sql: &str, mut rows: impl Iterator<Item = impl Params>) -> Result<()> {
        let connection = self.connection.borrow();
        let mut statement = connection.prepare_cached(sql).map_err(failure)?;
        rows.try_for_each(|row| statement.execute(row).map(drop)).map_err(failure)
    }

    pub fn one<T>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnOnce(&Row) -> rusqlite::Result<T>,
    ) -> Result<Option<T>> {
        let connection = self.connection.borrow();
        let mut statement = connection.prepare_cached(sql).map_err(failure)?;
        statement.query_row(params, read).optional().map_err(failure)
    }

    pub fn all<T, C: FromIterator<T>>(
        &self,
        sql: &str,
        params: impl Params,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<C> {
        let connection = self.connection.borrow();
        let mut statement = connection.prepare_cached(sql).map_err(failure)?;
        statement.query_map(params, read).and_then(Iterator::collect).map_err(failure)
    }

    /// For a user's own statement, whose errors are not the index's.
    pub fn connection(&self) -> RefMut<'_, Connection> {
        self.connection.borrow_mut()
    }

    /// Reads every page.
    pub fn verify(&self) -> Result<()> {
        match self.one("PRAGMA quick_check(1)", [], |row| row.get::<_, String>(0))?.as_deref() {
            Some("ok") => Ok(()),
            _ => Err(Error::damaged("its database fails its check")),
        }
    }

    pub fn has_written(&self) -> bool {
        self.connection.borrow().total_changes() > 0
    }

    pub fn meta<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let json: Option<String> = self.one("SELECT value FROM _meta WHERE key = ?", [key], |row| row.get(0))?;
        serde_json::from_str(&json.unwrap_or_default()).map_err(|_| Error::damaged(format!("its {key} are unreadable")))
    }

    pub fn meta_or_default<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T> {
        let is_set = self.one("SELECT 1 FROM _meta WHERE key = ?", [key], |_| Ok(()))?.is_some();
        if is_set { self.meta(key) } else { Ok(T::default()) }
    }

    pub fn set_meta(&self, key: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string(value).map_err(|error| Error::failed(error.to_string()))?;
        self.run("REPLACE INTO _meta VALUES (?, ?)", (key, json))
    }
}

pub fn failure(error: rusqlite::Error) -> Error {
    use ErrorCode::{CannotOpen, DatabaseBusy, DiskFull, OutOfMemory, PermissionDenied, ReadOnly, SystemIoFailure};
    match error.sqlite_error_code() {
        Some(DiskFull) => Error::disk_full(),
        Some(CannotOpen | PermissionDenied | ReadOnly | SystemIoFailure | DatabaseBusy | OutOfMemory) => {
            Error::failed(format!("cannot use the index: {error}"))
                .hint("check that the disk has room, and the permissions of the index's folder")
        }
        // Our statements fit our schema, so a missing table or a value of the wrong type is damage too.
        _ => Error::damaged(error),
    }
}
