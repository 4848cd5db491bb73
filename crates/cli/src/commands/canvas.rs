//! The canvas commands. Only reading a description from stdin is not an operation.

use std::io::Read;
use std::process::ExitCode;

use brain_base::{Result, text};
use brain_ops::operations::canvas::CanvasAction;

use crate::terminal::Terminal;

pub fn run(action: &CanvasAction, terminal: &Terminal) -> Result<ExitCode> {
    let brain = terminal.brain(None)?;
    if !matches!(action, CanvasAction::Create { spec } if spec.as_os_str() == "-") {
        return terminal.run_in(&brain, action);
    }
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    terminal.show(brain.root(), &brain.create_canvas(&text::decode(&bytes))?)
}
