//! JSON files that carry their format in a `version` key.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Error, Result, files, text};

/// None if there is no such file. `remedy` is the hint for one that is damaged.
///
/// The version is read first. A newer file may have any shape, and nobody must be told to delete it.
pub fn load<T: DeserializeOwned>(path: &Path, newest: u32, remedy: &str) -> Result<Option<T>> {
    let Some(bytes) = files::read_if_there(path)? else { return Ok(None) };
    let damaged = |error| Error::failed(format!("{} does not parse: {error}", path.display())).hint(remedy);
    let value: Value = serde_json::from_str(&text::decode(&bytes)).map_err(damaged)?;
    if value["version"].as_u64() > Some(newest.into()) {
        return Err(Error::too_new(path.display()));
    }
    serde_json::from_value(value).map(Some).map_err(damaged)
}
