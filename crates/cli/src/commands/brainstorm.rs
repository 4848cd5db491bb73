use std::io::Read;
use std::process::ExitCode;

use brain_base::{Result, text};
use brain_ops::operations::brainstorm::BrainstormAction::{self, Capture, Rules, Stamp, Start};

use crate::terminal::Terminal;

pub fn run(mut action: BrainstormAction, terminal: &Terminal) -> Result<ExitCode> {
    if let Start { dump: Some(words), .. } | Capture { text: words, .. } | Stamp { text: Some(words), .. } = &mut action
        && words == "-"
    {
        let mut bytes = Vec::new();
        std::io::stdin().read_to_end(&mut bytes)?;
        *words = text::decode(&bytes).into_owned();
    }
    let needs_none = matches!(action, Start { .. } | Rules);
    let brain =
        terminal.brain(None).or_else(|error| if needs_none { terminal.new_brain(error) } else { Err(error) })?;
    terminal.run_in(&brain, &action)
}
