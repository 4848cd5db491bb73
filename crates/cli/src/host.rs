//! All that the program takes from its environment.

use std::env;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use brain_base::{Context, Error, Result};
use brain_ops::{Host, Observer};
use etcetera::BaseStrategy;

/// The hidden command that makes this program a parser for another.
pub const WORKER: &str = "__worker";

pub fn host(observer: Arc<dyn Observer + Send>) -> Result<Host> {
    Ok(Host {
        home: home()?,
        working_folder: env::current_dir().context(|| "cannot find the working folder".to_owned())?,
        now: jiff::ZonedDateTime::now,
        worker: Some(worker),
        observer,
    })
}

fn home() -> Result<PathBuf> {
    if let Some(home) = env::var_os("BRAIN_HOME").filter(|home| !home.is_empty()) {
        return Ok(std::path::absolute(home)?);
    }
    let folders = etcetera::choose_base_strategy();
    let folders =
        folders.map_err(|_| Error::failed("cannot find your home folder").hint("set BRAIN_HOME to a folder"))?;
    Ok(folders.data_dir().join("brain"))
}

fn worker() -> Command {
    let mut command = Command::new(env::current_exe().unwrap_or_else(|_| "brain".into()));
    command.arg(WORKER);
    command
}
