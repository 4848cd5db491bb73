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

/// Variables that agent tools set in the shells they start. `CLAUDECODE` is not one: editors set it for people too.
const AGENT_MARKS: [(&str, &str); 8] = [
    ("CLAUDE_CODE_CHILD_SESSION", "Claude Code"),
    ("GEMINI_CLI", "Gemini CLI"),
    ("CODEX_THREAD_ID", "Codex"),
    ("CODEX_SANDBOX", "Codex"),
    ("CODEX_SANDBOX_NETWORK_DISABLED", "Codex"),
    ("CURSOR_AGENT", "Cursor"),
    ("OPENCODE", "opencode"),
    ("BRAIN_AGENT", "agent"),
];

pub fn host(observer: Arc<dyn Observer + Send>) -> Result<Host> {
    Ok(Host {
        home: home()?,
        working_folder: env::current_dir().context(|| "cannot find the working folder".to_owned())?,
        user: env::var("USER").or_else(|_| env::var("USERNAME")).unwrap_or_else(|_| "user".to_owned()),
        agent: AGENT_MARKS.iter().find(|(mark, _)| env::var_os(mark).is_some()).map(|(_, tool)| (*tool).to_owned()),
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
