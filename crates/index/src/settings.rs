//! `brain.toml`.

use std::io::ErrorKind;
use std::path::Path;

use brain_base::{Context, Error, Result, files, text};
use serde::Deserialize;

pub(crate) const FILE: &str = "brain.toml";
const VERSION: u32 = 1;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Settings {
    version: u32,
    pub tables: brain_tables::Settings,
    pub converters: std::collections::BTreeMap<String, crate::ConverterSettings>,
}

impl Settings {
    pub fn load(root: &Path) -> Result<Self> {
        let bytes = match std::fs::read(root.join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Self::default()),
            read => read.context(|| format!("cannot read {FILE}"))?,
        };
        let settings: Self = toml::from_str(&text::decode(&bytes)).map_err(|error| {
            Error::failed(format!("{FILE} does not parse: {}", error.to_string().trim_end())).hint("correct that line")
        })?;
        if settings.version > VERSION {
            let message = format!("{FILE} is version {}, and this brain reads up to {VERSION}", settings.version);
            return Err(Error::failed(message).hint("upgrade brain"));
        }
        Ok(settings)
    }
}

pub(crate) fn create(root: &Path) -> Result<()> {
    let path = root.join(FILE);
    if path.exists() {
        return Ok(());
    }
    let starter =
        format!("# This folder is a brain. To keep files out of it, list them in .brainignore.\nversion = {VERSION}\n");
    files::write_atomically(&path, starter.as_bytes())
}
