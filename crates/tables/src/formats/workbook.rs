//! Excel and OpenDocument workbooks.

use std::collections::BTreeMap;
use std::io::Cursor;

use brain_base::LeftOut;
use calamine::{
    Data, DataRef, Dimensions, Error, ExcelDateTime, Ods, OdsError, Reader, SheetType, Sheets, Xls, XlsError, Xlsx,
    XlsxError, open_workbook_auto_from_rs,
};
use rustc_hash::FxHashMap;

use super::{MAX_SHEET_COLUMNS, Sheet, Source};
use crate::grid::{Cell, Grid};
use crate::values::number::currency_in;

type Bytes<'a> = Cursor<&'a [u8]>;

pub(crate) fn is_one(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0")
}

pub(super) fn read(bytes: &[u8]) -> Result<Source, LeftOut> {
    let mut workbook = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| why_unreadable(bytes))?;
    let worksheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
    let names: Vec<String> = worksheets.map(|sheet| sheet.name.clone()).collect();
    let mut source = Source::default();
    for name in names {
        let mut rows = Rows::default();
        let outcome = stream(&mut workbook, &name, &mut rows).and_then(|()| rows.flush());
        match outcome {
            Ok(()) => source.sheets.push(Sheet { name: Some(name.clone()), grid: rows.grid, headers: None }),
            Err(Fault(cause)) => source.warnings.push(format!("sheet \"{name}\" is left out: {cause}")),
        }
        if rows.uncalculated > 0 {
            source.warnings.push(format!(
                "in \"{name}\", there are formulas with no saved result ({}), which read as empty; \
                 open it in a spreadsheet program and save it",
                rows.uncalculated
            ));
        }
    }
    if source.sheets.is_empty() && !source.warnings.is_empty() {
        return Err(LeftOut::Failed(source.warnings.join("; ")));
    }
    Ok(source)
}

fn why_unreadable(bytes: &[u8]) -> LeftOut {
    let encrypted = matches!(Xlsx::new(Cursor::new(bytes)), Err(XlsxError::Password))
        || matches!(Xls::new(Cursor::new(bytes)), Err(XlsError::Password))
        || matches!(Ods::new(Cursor::new(bytes)), Err(OdsError::Password));
    if encrypted {
        LeftOut::Skipped("the workbook is encrypted; save a copy without its password".into())
    } else {
        LeftOut::Failed("it is damaged or not a workbook; open it in a spreadsheet program and save it again".into())
    }
}

struct Fault(String);

impl<E: Into<Error>> From<E> for Fault {
    fn from(error: E) -> Self {
        Self(format!("it is damaged ({})", error.into()))
    }
}

fn stream(workbook: &mut Sheets<Bytes>, name: &str, rows: &mut Rows) -> Result<(), Fault> {
    match workbook {
        Sheets::Xlsx(workbook) => return stream_xlsx(workbook, name, rows),
        Sheets::Xlsb(workbook) => {
            rows.merge(workbook.merge_cells_by_sheet_name(name)?);
            let mut cells = workbook.worksheet_cells_reader(name)?;
            while let Some(cell) = cells.next_cell()? {
                rows.add(cell.get_position(), cell.get_value().clone().into(), &Display::Plain)?;
            }
            return Ok(());
        }
        Sheets::Xls(workbook) => rows.merge(workbook.merge_cells_by_sheet_name(name)?),
        Sheets::Ods(_) => {}
    }
    let range = workbook.worksheet_range(name)?;
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().try_for_each(|(row, column, value)| {
        rows.add((top + row as u32, left + column as u32), value.clone(), &Display::Plain)
    })
}

fn stream_xlsx(workbook: &mut Xlsx<Bytes>, name: &str, rows: &mut Rows) -> Result<(), Fault> {
    rows.merge(workbook.merge_cells_by_sheet_name(name)?);
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let formats = cells.styles().iter().map(|style| style.number_format.as_ref());
    let displays: Vec<_> =
        formats.map(|format| format.map_or(Display::Plain, |f| Display::of(&f.format_code))).collect();
    let mut has_empty_cells = false;
    while let Some((cell, style)) = cells.next_cell_with_style_id()? {
        has_empty_cells |= *cell.get_value() == DataRef::Empty;
        rows.add(cell.get_position(), cell.get_value().clone().into(), displays.get(style).unwrap_or(&Display::Plain))?;
    }
    drop(cells);
    if has_empty_cells {
        let mut cells = workbook.worksheet_cells_reader(name)?;
        while let Ok(Some(cell)) = cells.next_cell_with_formula_metadata() {
            rows.uncalculated += usize::from(cell.formula.is_some() && cell.value == DataRef::Empty);
        }
    }
    Ok(())
}

/// Gathers a stream of cells into rows.
#[derive(Default)]
struct Rows {
    grid: Grid,
    row: u32,
    next_without_gap: u32,
    cells: BTreeMap<u16, (String, bool)>,
    /// The last row of each cell that is merged downwards, by its position.
    merges: FxHashMap<(u32, u32), u32>,
    /// By column: the text of such a cell, and its last row.
    carried: FxHashMap<u16, (String, u32)>,
    uncalculated: usize,
}

impl Rows {
    fn merge(&mut self, regions: Vec<Dimensions>) {
        let downwards = regions.into_iter().filter(|region| region.start.1 == region.end.1);
        self.merges = downwards.map(|region| (region.start, region.end.0)).collect();
    }

    fn add(&mut self, position: (u32, u32), value: Data, display: &Display) -> Result<(), Fault> {
        if position.0 != self.row {
            self.flush()?;
            self.row = position.0;
        }
        if position.1 as usize >= MAX_SHEET_COLUMNS {
            return Err(Fault(format!("it has more than {MAX_SHEET_COLUMNS} columns")));
        }
        let (text, native) = render(value, display);
        // A merged label holds for each of its rows. A merged amount counts once.
        if !native && let Some(&last) = self.merges.get(&position) {
            self.carried.insert(position.1 as u16, (text.clone(), last));
        }
        if !text.is_empty() {
            self.cells.insert(position.1 as u16, (text, native));
        }
        Ok(())
    }

    fn flush(&mut self) -> Result<(), Fault> {
        if self.cells.is_empty() {
            return Ok(());
        }
        self.carried.retain(|_, (_, last)| *last >= self.row);
        for (&column, (text, _)) in &self.carried {
            self.cells.entry(column).or_insert_with(|| (text.clone(), false));
        }
        let cells = self.cells.iter().map(|(&column, (text, native))| Cell { column, text, native: *native });
        let number = self.row.saturating_add(1);
        let pushed = self.grid.push(number, self.row > self.next_without_gap, cells);
        if pushed.map_err(|left_out| Fault(left_out.reason().to_owned()))? {
            self.next_without_gap = number;
        }
        self.cells.clear();
        Ok(())
    }
}

/// The part of a number format that carries meaning.
enum Display {
    Plain,
    Percent,
    Currency(String),
    ZeroPadded(usize),
}

impl Display {
    fn of(code: &str) -> Self {
        let positive = code.split(';').next().unwrap_or(code);
        // `[$€-407]` is a currency and a locale; `[$-407]` is a locale alone. `_€` is padding as wide as the sign.
        let visible: String = positive
            .replace("[$", " ")
            .split('_')
            .enumerate()
            .flat_map(|(at, part)| part.chars().skip(at.min(1)))
            .collect();
        if positive.len() > 1 && positive.bytes().all(|byte| byte == b'0') {
            Self::ZeroPadded(positive.len())
        } else if visible.contains('%') && !visible.contains("\\%") && !visible.contains("%\"") {
            Self::Percent
        } else {
            currency_in(&visible).map_or(Self::Plain, |sign| Self::Currency(sign.to_owned()))
        }
    }
}

/// A cell's text, and whether it is a number.
fn render(value: Data, display: &Display) -> (String, bool) {
    let number = match value {
        Data::Int(value) => value as f64,
        Data::Float(value) => value,
        Data::DateTime(moment) => return (render_moment(moment), false),
        Data::String(text) => return (text, false),
        other => return (other.to_string(), false),
    };
    match display {
        Display::Percent => (format!("{}%", significant(number * 100.0)), true),
        Display::Currency(sign) => (format!("{} {sign}", significant(number)), true),
        Display::ZeroPadded(width) if number.fract() == 0.0 => (format!("{number:0width$}"), false),
        _ => (significant(number), true),
    }
}

/// Spreadsheets show 15 digits; the rest of a fraction is the noise of binary arithmetic.
fn significant(number: f64) -> String {
    let text = number.to_string();
    if text.len() <= 15 || number.fract() == 0.0 {
        return text;
    }
    format!("{number:.14e}").parse::<f64>().map_or(text, |rounded| rounded.to_string())
}

fn render_moment(moment: ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
        let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
        return format!("{sign}{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    match (hour, minute, second, milli) {
        (0, 0, 0, 0) => date,
        (_, _, _, 0) => format!("{date}T{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{date}T{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    }
}
