//! What a sync changed in a table that was there before it, as a person would tell it.

use brain_tables::headers::names_a_position;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::Row;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowChange {
    /// Of the table's item.
    pub path: String,
    /// Of the row's node.
    pub id: String,
    pub title: String,
    pub kind: RowChangeKind,
    /// Those that differ: for a row that came or went, all that are filled.
    pub fields: Vec<FieldChange>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum RowChangeKind {
    Added,
    Edited,
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FieldChange {
    pub header: String,
    /// Empty when the cell was.
    pub before: String,
    pub after: String,
}

impl RowChange {
    /// None if the row says the same as before. Columns are matched by name, so moving one is no change.
    pub(super) fn between(before: Option<&Row>, after: Option<&Row>) -> Option<Self> {
        let (kind, row) = match (before, after) {
            (None, row) => (RowChangeKind::Added, row?),
            (Some(_), Some(row)) => (RowChangeKind::Edited, row),
            (Some(row), None) => (RowChangeKind::Removed, row),
        };
        let mut old: FxHashMap<&str, &str> = cells(before).map(|(name, _, cell)| (name, cell)).collect();
        let mut pairs: Vec<_> =
            cells(after).map(|(name, header, cell)| (header, old.remove(name).unwrap_or_default(), cell)).collect();
        pairs.extend(
            cells(before).filter(|(name, ..)| old.contains_key(name)).map(|(_, header, cell)| (header, cell, "")),
        );
        pairs.retain(|(header, before, after)| before != after && !names_a_position(header));
        let field = |(header, before, after): (&str, &str, &str)| FieldChange {
            header: header.to_owned(),
            before: before.to_owned(),
            after: after.to_owned(),
        };
        let fields: Vec<FieldChange> = pairs.into_iter().map(field).collect();
        let (path, title) = (row.table.path.clone(), row.title.clone());
        (!fields.is_empty()).then(|| Self { path, id: row.id(), title, kind, fields })
    }

    fn content(&self) -> Vec<(&str, &str)> {
        let filled = self.fields.iter().map(|field| (&*field.header, (&*field.before).max(&*field.after)));
        let mut content: Vec<_> = filled.collect();
        content.sort_unstable();
        content
    }
}

fn cells(row: Option<&Row>) -> impl Iterator<Item = (&str, &str, &str)> {
    let cells = row.into_iter().flat_map(|row| row.table.columns.iter().zip(&row.cells));
    cells.map(|(column, cell)| (column.name.as_str(), column.spelled(), cell.trim()))
}

/// Drops each row that went under one key and came back the same under another, as when a sheet is renamed.
pub(super) fn without_moves(changes: Vec<RowChange>) -> Vec<RowChange> {
    let of_kind = |kind| changes.iter().enumerate().filter(move |(_, change)| change.kind == kind);
    let mut removed: FxHashMap<_, Vec<usize>> = FxHashMap::default();
    for (at, change) in of_kind(RowChangeKind::Removed) {
        removed.entry(change.content()).or_default().push(at);
    }
    let mut moved = vec![false; changes.len()];
    for (at, change) in of_kind(RowChangeKind::Added) {
        if let Some(twin) = removed.get_mut(&change.content()).and_then(Vec::pop) {
            (moved[at], moved[twin]) = (true, true);
        }
    }
    changes.into_iter().zip(moved).filter(|(_, moved)| !moved).map(|(change, _)| change).collect()
}
