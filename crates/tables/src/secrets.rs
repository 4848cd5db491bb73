//! Blanks credentials before anything is made of the cells, so that no key, sample or warning can quote one.

use std::borrow::Cow;

use brain_extract::secrets::{BLANK, Syntax, blank, is_secret_heading, may_hold_secret};

use crate::grid::{Cell, Grid};
use crate::values::is_placeholder;
use crate::{Note, Table, headers};

/// Blanks the secrets that a cell shows by itself, and those that follow their label as in `Wifi password | x9!kfe`.
pub(crate) fn blank_cells(grid: Grid) -> Grid {
    if !may_hold_secret(grid.text()) {
        return grid;
    }
    grid.rewritten(|row, cell| {
        let mut cells = grid.cells(row);
        let is_labelled = |label: Cell| is_secret_heading(label.text) && label.column + 1 == cell.column;
        if looks_chosen(cell.text.trim()) && cells.next().is_some_and(is_labelled) {
            return BLANK.into();
        }
        blank(cell.text, Syntax::Prose)
    })
}

/// Blanks the columns that are headed like `Password`, and gives their headers.
pub(crate) fn blank_columns(table: &mut Table) -> Vec<String> {
    let is_flag =
        |text: &str| is_placeholder(text) || headers::listed("true false yes no y n 0 1", &text.trim().to_lowercase());
    let holds_secrets = |index: usize| table.rows().any(|row| !is_flag(row.text(index)));
    // `Pass` also heads marks and tickets, so there the cells decide.
    let holds_passwords = |index: usize| {
        let cells = || table.rows().map(|row| row.text(index).trim()).filter(|text| !is_flag(text));
        cells().filter(|text| looks_chosen(text)).count() * 2 > cells().count()
    };
    let is_short_heading = |header: &str| headers::words(header).last().is_some_and(|it| it == "pass" || it == "pw");
    let secret = table.columns.iter().enumerate().filter(|(index, column)| {
        is_secret_heading(&column.header) && holds_secrets(*index)
            || is_short_heading(&column.header) && holds_passwords(*index)
    });
    let (sources, headers): (Vec<u16>, Vec<String>) =
        secret.map(|(_, column)| (column.source, column.header.clone())).unzip();
    if !sources.is_empty() {
        table.grid =
            table.grid.rewritten(|_, cell| if sources.contains(&cell.column) { BLANK } else { cell.text }.into());
    }
    headers
}

pub(crate) fn blank_note(note: &mut Note) {
    if let Cow::Owned(text) = blank(&note.text, Syntax::Prose) {
        note.text = text;
    }
}

/// Unlike the status, date or address that follows a ticket's "Forgot password".
fn looks_chosen(text: &str) -> bool {
    text.len() >= 6
        && text.contains(char::is_lowercase)
        && text.contains(|letter: char| letter.is_ascii_digit() || "!#$%&*+?^~".contains(letter))
        && !text.contains(' ')
        && !text.split_once('@').is_some_and(|(_, host)| host.contains('.'))
}
