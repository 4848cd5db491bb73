//! Questions for a person at a terminal. They are written to stderr.

use std::io::{self, IsTerminal, Read};

use brain_base::{Result, text};
use console::{Key, Term};

use crate::terminal::remark;

/// Well above any secret, so that a wrong file is refused and not read to its end.
const LONGEST_INPUT: u64 = 1 << 20;

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

/// One key. Any but `y` is no.
pub fn confirm(question: &str) -> Result<bool> {
    let term = Term::stderr();
    term.write_str(&format!("{question} [y/N] "))?;
    let is_yes = matches!(term.read_key()?, Key::Char('y' | 'Y'));
    remark(if is_yes { "yes" } else { "no" });
    Ok(is_yes)
}

/// Typed unseen, or else piped in.
pub fn secret(question: &str) -> Result<String> {
    if io::stdin().is_terminal() {
        let term = [Term::stderr(), Term::stdout()].into_iter().find(Term::is_term).unwrap_or_else(Term::stderr);
        term.write_str(&format!("{question}: "))?;
        return Ok(term.read_secure_line()?);
    }
    let mut bytes = Vec::new();
    io::stdin().take(LONGEST_INPUT).read_to_end(&mut bytes)?;
    Ok(text::decode(&bytes).into_owned())
}
