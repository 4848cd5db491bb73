//! Which row of a table became which, and what changed in it. The order of rows and of columns means nothing.

use std::fmt::Write;
use std::hash::Hash;

use brain_tables::headers::{names_a_position, names_an_id};
use brain_tables::{Row, Type};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Delta, RowChange, TableChange};
use crate::tables::Draft;

/// A table's text, in a form that stays readable whatever becomes of [`brain_tables::Table`].
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Sheet {
    headers: Vec<String>,
    /// Two rows with different ids are never one row that was edited.
    has_ids: bool,
    /// Each is its key, its label and its cells, with [`NEXT`] between them.
    rows: Vec<String>,
}

const NEXT: char = '\u{1f}';
/// Stands between a cell's text and its value, where `1,200.00` means `1200`.
const MEANS: char = '\u{1e}';

impl Sheet {
    pub fn of(draft: &Draft) -> Self {
        let table = &draft.cells;
        // Rows are numbered afresh when they are sorted.
        let columns: Vec<_> =
            (0..table.columns.len()).filter(|&column| !names_a_position(&table.columns[column].header)).collect();
        let header = |&column: &usize| {
            let column = &table.columns[column];
            let is_clear = table.columns.iter().filter(|other| other.header == column.header).count() == 1;
            if is_clear && !column.header.is_empty() { &column.header } else { &column.name }.clone()
        };
        Self {
            headers: columns.iter().map(header).collect(),
            has_ids: matches!(table.key_columns(), &[key] if names_an_id(&table.columns[key].header)),
            rows: table.rows().map(|row| pack(draft, row, &columns)).collect(),
        }
    }

    pub fn headers(&self) -> &[String] {
        &self.headers
    }

    pub fn digest(&self) -> u64 {
        let seeds: Vec<_> = self.headers.iter().map(|header| xxh3_64(header.as_bytes())).collect();
        let row = |row: &String| {
            let cells = cells(row).zip(&seeds).map(|(cell, seed)| xxh3_64_with_seed(text(cell).as_bytes(), *seed));
            xxh3_64(&cells.fold(0, u64::wrapping_add).to_le_bytes())
        };
        self.rows.iter().map(row).chain(seeds.iter().copied()).fold(0, u64::wrapping_add)
    }

    pub fn compare(old: Option<&Self>, new: Option<&Self>) -> TableChange {
        let size = Delta { before: old.map(|old| old.rows.len()), after: new.map(|new| new.rows.len()) };
        let (Some(old), Some(new)) = (old, new) else { return TableChange { size, ..TableChange::default() } };
        let columns = align(old, new);
        let header = |sheet: &Self, column: Option<usize>| column.map(|column| sheet.headers[column].clone());
        let headers: Vec<_> =
            columns.iter().map(|&[was, is]| Delta { before: header(old, was), after: header(new, is) }).collect();
        let side = |sheet, which: usize| Side::of(sheet, columns.iter().map(|column| column[which]).collect());
        let (mut was, mut is) = (side(old, 0), side(new, 1));

        for meaning in [text, value] {
            pair_by(&mut was, &mut is, |side, row| side.hash(row, meaning));
        }
        let mut pairs = pair_by(&mut was, &mut is, |_, row| key(row));
        if !(old.has_ids && new.has_ids) {
            pairs.extend(pair_alike(&mut was, &mut is));
        }
        let edited = pairs.into_iter().map(|(old, new)| (Some(old), Some(new)));
        let (added, removed) =
            (is.left.iter().map(|&new| (None, Some(new))), was.left.iter().map(|&old| (Some(old), None)));
        let change = |(old, new): (Option<&str>, Option<&str>)| {
            let cells = was.cells(old.unwrap_or_default()).into_iter().zip(is.cells(new.unwrap_or_default()));
            let filled = |cell| Some(text(cell).to_owned()).filter(|text| !text.is_empty());
            let fields: Vec<_> = (cells.zip(&headers).filter(|((old, new), _)| !is_same(old, new)))
                .filter_map(|((old, new), header)| {
                    Some((header.latest()?.clone(), Delta { before: filled(old), after: filled(new) }))
                })
                .collect();
            let label = new.or(old)?.split(NEXT).nth(1)?.to_owned();
            let key = Delta { before: old.map(|old| key(old).to_owned()), after: new.map(|new| key(new).to_owned()) };
            (!fields.is_empty()).then_some(RowChange { key, label, fields })
        };
        let rows = edited.chain(added).chain(removed).filter_map(change).collect();
        TableChange { size, columns: headers.into_iter().filter(Delta::differs).collect(), rows }
    }

    /// Drops the rows that `names` somebody, and gives their keys.
    pub fn scrub(&mut self, names: &impl Fn(&str) -> bool) -> Vec<String> {
        self.headers.iter_mut().filter(|header| names(header)).for_each(String::clear);
        let named = self.rows.extract_if(.., |row| names(&row.replace([NEXT, MEANS], "\t")));
        named.map(|row| key(&row).to_owned()).collect()
    }

    fn column_digest(&self, column: usize) -> u64 {
        let cells = self.rows.iter().filter_map(|row| cells(row).nth(column));
        cells.map(|cell| xxh3_64(text(cell).as_bytes())).fold(0, u64::wrapping_add)
    }
}

/// Each column's position in the old sheet and in the new. A column that keeps its cells under a new header is renamed.
fn align(old: &Sheet, new: &Sheet) -> Vec<[Option<usize>; 2]> {
    let mut gone: Vec<_> = (0..old.headers.len()).filter(|&was| !new.headers.contains(&old.headers[was])).collect();
    let mut columns = Vec::new();
    for (is, header) in new.headers.iter().enumerate() {
        let was = old.headers.iter().position(|known| known == header).or_else(|| {
            let digest = gone.first().map(|_| new.column_digest(is))?;
            let in_place = || gone.iter().position(|&was| was == is && old.headers.len() == new.headers.len());
            let renamed = gone.iter().position(|&was| old.column_digest(was) == digest).or_else(in_place)?;
            Some(gone.remove(renamed))
        });
        columns.push([was, Some(is)]);
    }
    columns.extend(gone.into_iter().map(|was| [Some(was), None]));
    columns
}

/// One of two sheets, with its columns in an order that both share.
struct Side<'a> {
    sheet: &'a Sheet,
    columns: Vec<Option<usize>>,
    /// The rows that have found no partner yet.
    left: Vec<&'a str>,
}

impl<'a> Side<'a> {
    fn of(sheet: &'a Sheet, columns: Vec<Option<usize>>) -> Self {
        Self { sheet, columns, left: sheet.rows.iter().map(String::as_str).collect() }
    }

    fn cells(&self, row: &'a str) -> Vec<&'a str> {
        let own: Vec<_> = cells(row).collect();
        self.columns.iter().map(|column| column.and_then(|column| own.get(column)).copied().unwrap_or("")).collect()
    }

    fn hash(&self, row: &'a str, meaning: fn(&str) -> &str) -> u64 {
        self.cells(row).into_iter().fold(0, |seed, cell| xxh3_64_with_seed(meaning(cell).as_bytes(), seed))
    }

    /// The cells of the rows that are left which no other row of the sheet has, each with its row's place in `left`.
    fn distinctive(&self) -> FxHashMap<(usize, &'a str), usize> {
        let filled = |row| self.cells(row).into_iter().map(text).enumerate().filter(|(_, cell)| !cell.is_empty());
        let mut counts = FxHashMap::default();
        for (place, row) in self.left.iter().enumerate() {
            counts.extend(filled(row).map(|cell| (cell, (place, 0))));
        }
        for cell in self.sheet.rows.iter().flat_map(|row| filled(row)) {
            counts.entry(cell).and_modify(|(_, count)| *count += 1);
        }
        counts.into_iter().filter(|(_, (_, count))| *count == 1).map(|(cell, (place, _))| (cell, place)).collect()
    }
}

/// Takes the rows that agree on something out of both sides.
fn pair_by<'a, K: Hash + Eq>(
    was: &mut Side<'a>,
    is: &mut Side<'a>,
    shared: impl Fn(&Side<'a>, &'a str) -> K,
) -> Vec<(&'a str, &'a str)> {
    // For each value, a chain through the rows that have it.
    let (mut firsts, mut nexts) = (FxHashMap::default(), vec![None; was.left.len()]);
    for (place, row) in was.left.iter().enumerate().rev() {
        nexts[place] = firsts.insert(shared(was, row), Some(place)).flatten();
    }
    take_pairs(was, is, |is, row, _| {
        let first = firsts.get_mut(&shared(is, row))?;
        first.take().inspect(|&place| *first = nexts[place])
    })
}

/// Where there is no key, or the key itself was corrected: rows that share a cell which is theirs alone, and most others.
fn pair_alike<'a>(was: &mut Side<'a>, is: &mut Side<'a>) -> Vec<(&'a str, &'a str)> {
    if was.left.is_empty() || is.left.is_empty() {
        return Vec::new();
    }
    let (old_cells, new_cells) = (was.distinctive(), is.distinctive());
    let old_rows: Vec<_> = was.left.iter().map(|row| was.cells(row)).collect();
    take_pairs(was, is, |is, row, taken| {
        let cells = is.cells(row);
        let is_alike = |&place: &usize| {
            let filled = || old_rows[place].iter().zip(&cells).filter(|(old, new)| !old.is_empty() || !new.is_empty());
            !taken[place] && filled().filter(|(old, new)| !is_same(old, new)).count() * 3 <= filled().count()
        };
        let own = cells.iter().map(|cell| text(cell)).enumerate().filter(|cell| new_cells.contains_key(cell));
        own.filter_map(|cell| old_cells.get(&cell).copied()).find(is_alike)
    })
}

/// `partner` gives a new row's partner by its place among the old rows that are left, and is told which are taken.
fn take_pairs<'a>(
    was: &mut Side<'a>,
    is: &mut Side<'a>,
    mut partner: impl FnMut(&Side<'a>, &'a str, &[bool]) -> Option<usize>,
) -> Vec<(&'a str, &'a str)> {
    let (mut taken, mut pairs) = (vec![false; was.left.len()], Vec::new());
    for row in std::mem::take(&mut is.left) {
        match partner(is, row, &taken) {
            Some(place) => {
                taken[place] = true;
                pairs.push((was.left[place], row));
            }
            None => is.left.push(row),
        }
    }
    let mut taken = taken.into_iter();
    was.left.retain(|_| taken.next() == Some(false));
    pairs
}

fn pack(draft: &Draft, row: Row, columns: &[usize]) -> String {
    let push = |packed: &mut String, text: &str| {
        packed.push(NEXT);
        let parts = text.trim().split([NEXT, MEANS, '\r']);
        if text.is_ascii() {
            packed.extend(parts);
        } else {
            // What looks the same is the same.
            packed.extend(parts.flat_map(str::chars).nfc().map(|c| if c == '\u{a0}' { ' ' } else { c }));
        }
    };
    let mut packed = draft.key(row);
    push(&mut packed, &draft.title(row));
    for &position in columns {
        let (column, text) = (&draft.cells.columns[position], row.text(position));
        push(&mut packed, text);
        let value = if column.kind == Type::Text { text.into() } else { row.value(position).into_text() };
        if !value.is_empty() && (value != text || column.unit.is_some()) {
            let _ = write!(packed, "{MEANS}{value}{}", column.unit.as_deref().unwrap_or_default());
        }
    }
    packed
}

fn key(row: &str) -> &str {
    row.split(NEXT).next().unwrap_or(row)
}

fn cells(row: &str) -> impl Iterator<Item = &str> {
    row.split(NEXT).skip(2)
}

fn text(cell: &str) -> &str {
    cell.split_once(MEANS).map_or(cell, |cut| cut.0)
}

fn value(cell: &str) -> &str {
    cell.split_once(MEANS).map_or(cell, |cut| cut.1)
}

fn is_same(old: &str, new: &str) -> bool {
    text(old) == text(new) || value(old) == value(new)
}
