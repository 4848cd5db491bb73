//! What changed, and when. It cannot be derived again, so it has a file of its own beside the index.
//!
//! The history keeps its own picture of each file, and an event is the difference between two pictures. Seeing a file
//! twice therefore records nothing, which is why a rebuild is no change and a sync that was killed can be repeated.

mod events;
mod picture;
mod recorder;
mod rows;
mod scrub;

use std::path::Path;

use brain_base::{Error, Result};
pub use events::{Delta, FileChange, RowChange, TableChange, Turn};
use jiff::Timestamp;
pub(crate) use recorder::Recorder;

use crate::Location;
use crate::store::Db;

const FILE: &str = "history.db";
/// Where a history that cannot be read is put, in case someone wants to salvage it.
const DAMAGED_FILE: &str = "history.damaged";
const FORMAT: u32 = 1;

#[derive(Debug, Default)]
pub struct History {
    /// Nothing is known of earlier changes. None if the brain has never been synced.
    pub start: Option<Timestamp>,
    /// It starts so late because an earlier history was damaged.
    pub follows_damage: bool,
    /// One for each file, the latest first.
    pub files: Vec<FileChange>,
}

impl History {
    /// How the files differ from what they were at a moment. What was changed and changed back does not show.
    pub fn since(location: &Location, moment: Timestamp) -> Result<Self> {
        let Some(db) = open(location.state())? else { return Ok(Self::default()) };
        db.batch("PRAGMA query_only = ON; BEGIN")?;
        let sql = "SELECT change FROM events WHERE at >= ? ORDER BY id";
        let stored: Vec<Vec<u8>> = db.all(sql, [moment.as_millisecond()], |row| row.get(0))?;
        let files = events::net(stored.iter().map(|bytes| decode(bytes)).collect::<Result<_>>()?);
        let start = Timestamp::from_millisecond(db.meta("start")?).ok();
        Ok(Self { start, follows_damage: location.state().join(DAMAGED_FILE).exists(), files })
    }
}

/// None until a first sync has committed.
fn open(state: &Path) -> Result<Option<Db>> {
    let path = state.join(FILE);
    if !path.exists() {
        return Ok(None);
    }
    let db = Db::open(&path, false)?;
    match db.one("PRAGMA user_version", [], |row| row.get(0))?.unwrap_or(0) {
        0 => Ok(None),
        FORMAT => Ok(Some(db)),
        _ => Err(Error::too_new(path.display())),
    }
}

fn encode(value: &impl serde::Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|error| Error::failed(error.to_string()))
}

fn decode<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|_| Error::damaged("its history is unreadable"))
}
