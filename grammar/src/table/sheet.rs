//! Finds the wanted columns of a CSV file, however it was saved.

use std::sync::Arc;

use csv::{ReaderBuilder, StringRecord};

use super::text::folded;
use crate::diagnostic::{Diagnostic, alternatives, quoted, suggest};
use crate::source::{FileId, Span};

const SEPARATORS: [u8; 3] = *b",;\t";

/// The cells of one column, without their quotes and outer spaces.
#[derive(Debug, Default)]
pub struct Written {
    text: String,
    ends: Vec<u32>,
}

impl Written {
    pub fn get(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |previous| self.ends[previous]);
        &self.text[start as usize..self.ends[row] as usize]
    }

    fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }
}

#[derive(Debug)]
pub(crate) struct Sheet {
    pub(crate) rows: Arc<[Span]>,
    /// In the order in which they were asked for.
    pub(crate) columns: Vec<Arc<Written>>,
    /// Where each of those stands in a row.
    positions: Vec<usize>,
    separator: u8,
}

/// The row that has most of the wanted headers, under one separator.
struct Header {
    separator: u8,
    span: Span,
    cells: Vec<String>,
    positions: Vec<Option<usize>>,
}

/// Calls `visit` with each row that is not empty, until it gives `false`.
fn each_row(text: &str, file: FileId, separator: u8, mut visit: impl FnMut(Span, &StringRecord) -> bool) {
    let mut reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut record, mut from) = (StringRecord::new(), 0);
    // A flexible reader of valid text in memory has no error to give.
    while reader.read_record(&mut record).unwrap_or_else(|error| unreachable!("text is unreadable as CSV: {error}")) {
        let to = reader.position().byte() as usize;
        let raw = text[from..to].trim_start_matches(['\r', '\n']);
        let start = to - raw.len();
        let span = Span { file, start: start as u32, end: (start + raw.trim_end_matches(['\r', '\n']).len()) as u32 };
        from = to;
        if record.iter().any(|cell| !cell.trim().is_empty()) && !visit(span, &record) {
            return;
        }
    }
}

/// After a space, the CSV reader takes quotes for text, but people mean them as quotes.
fn cleaned(cell: &str) -> std::borrow::Cow<'_, str> {
    let quoted = cell.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    match quoted.filter(|_| cell.starts_with(char::is_whitespace)) {
        Some(inside) => inside.trim().replace("\"\"", "\"").into(),
        None => cell.trim().into(),
    }
}

impl Header {
    fn find(text: &str, file: FileId, separator: u8, wanted: &[String]) -> Self {
        let span = Span { file, start: 0, end: 0 };
        let mut best = Header { separator, span, cells: Vec::new(), positions: vec![None; wanted.len()] };
        each_row(text, file, separator, |span, record| {
            let names: Vec<String> = record.iter().map(|cell| folded(&cleaned(cell))).collect();
            let positions = wanted.iter().map(|name| names.iter().position(|each| each == name)).collect();
            let row = Header { separator, span, cells: Vec::new(), positions };
            if row.found() > best.found() || best.cells.is_empty() {
                best = Header { cells: record.iter().map(|cell| cleaned(cell).into_owned()).collect(), ..row };
            }
            best.found() < wanted.len()
        });
        best
    }

    fn found(&self) -> usize {
        self.positions.iter().flatten().count()
    }

    fn missing(&self, header: &str, declared: Span) -> Diagnostic {
        let names = || self.cells.iter().map(String::as_str).filter(|name| !name.is_empty());
        let help = match suggest(header, names()) {
            Some(near) => format!("the nearest header is {}; to read that one, write `\"{near}\" as …`", quoted(near)),
            None if self.cells.is_empty() => "the file is empty, and needs a row of headers".to_owned(),
            None => format!("the headers here are {}", alternatives(names().map(quoted))),
        };
        Diagnostic::error("missing-column", format!("no row of headers has the column {}", quoted(header)))
            .at(self.span, "this row comes nearest")
            .at(declared, "it is asked for here")
            .help(help)
    }
}

impl Sheet {
    /// `headers` are those that the model asks for, each with its place there.
    pub(crate) fn read(text: &str, file: FileId, headers: &[(&str, Span)]) -> Result<Sheet, Diagnostic> {
        let wanted: Vec<String> = headers.iter().map(|(header, _)| folded(header)).collect();
        let mut candidates: Vec<Header> = Vec::new();
        for separator in SEPARATORS {
            // A header that is known to be whole leaves only the rows up to it worth a look.
            let end = candidates.iter().filter(|it| it.found() == wanted.len()).map(|it| it.span.end as usize).min();
            candidates.push(Header::find(&text[..end.unwrap_or(text.len())], file, separator, &wanted));
        }
        let rank = |header: &Header| {
            (std::cmp::Reverse(header.found()), header.span.start, std::cmp::Reverse(header.cells.len()))
        };
        candidates.sort_by_key(rank);
        let best = &candidates[0];
        if let Some(missing) = best.positions.iter().position(Option::is_none) {
            return Err(best.missing(headers[missing].0, headers[missing].1));
        }
        // A header of one cell does not show the separator, so the rows must.
        let others = candidates[1..].iter().filter(|other| rank(other) == rank(best));
        others
            .fold(Self::below(text, best), |read, other| read.or_else(|error| Self::below(text, other).or(Err(error))))
    }

    fn below(text: &str, header: &Header) -> Result<Sheet, Diagnostic> {
        let (positions, separator): (Vec<usize>, _) =
            (header.positions.iter().flatten().copied().collect(), header.separator);
        let names: Vec<String> = header.cells.iter().map(|cell| folded(cell)).collect();
        for &position in &positions {
            if let Some(again) = (position + 1..names.len()).find(|&other| names[other] == names[position]) {
                let message = format!("two columns are both headed {}", quoted(&header.cells[position]));
                return Err(Diagnostic::error("duplicate-column", message)
                    .at(cell_span(text, header.span, separator, again), "again")
                    .help("rename or remove one"));
            }
        }
        let mut columns: Vec<Written> = positions.iter().map(|_| Written::default()).collect();
        let (mut rows, mut fault) = (Vec::new(), None);
        each_row(text, header.span.file, separator, |span, record| {
            let cell = |position: usize| cleaned(record.get(position).unwrap_or_default());
            // A paged export repeats its header. With one column, such a row may as well be data.
            let is_header = || names.len() > 1 && (0..names.len()).all(|at| cell(at) == header.cells[at].as_str());
            if span.start > header.span.start && !is_header() {
                fault = misshapen(text, span, record, header);
                columns.iter_mut().zip(&positions).for_each(|(column, &position)| column.push(&cell(position)));
                rows.push(span);
            }
            fault.is_none()
        });
        let columns = columns.into_iter().map(Arc::new).collect();
        fault.map_or(Ok(Sheet { rows: rows.into(), columns, positions, separator }), Err)
    }

    pub(crate) fn cell_span(&self, text: &str, row: usize, column: usize) -> Span {
        cell_span(text, self.rows[row], self.separator, self.positions[column])
    }
}

/// A row whose cells may have slipped into other columns, or swallowed other rows.
fn misshapen(text: &str, row: Span, record: &StringRecord, header: &Header) -> Option<Diagnostic> {
    let (raw, at) = (&text[row.start as usize..row.end as usize], |cell| cell_span(text, row, header.separator, cell));
    let is_left_open = |cell: &str| cell.starts_with(char::is_whitespace) && cleaned(cell).starts_with('"');
    let runs_on = |cell: &str| cell.contains(['\n', '\r']) && !is_well_quoted(raw, header.separator);
    if let Some(open) = record.iter().position(|cell| is_left_open(cell) || runs_on(cell)) {
        let error = Diagnostic::error("malformed-row", "this cell opens a quote that it does not close");
        let help = "put the quotes right after the separator and at the cell's end, and double each quote inside";
        return Some(error.at(Span { end: at(open).start + 1, ..at(open) }, "from here").help(help));
    }
    let extra = (header.cells.len()..record.len()).find(|&position| !record[position].trim().is_empty())?;
    let error = Diagnostic::error("malformed-row", "this row has more cells than the header")
        .at(at(extra), "past the last column");
    Some(error.help(format!("put a cell that holds {:?} in double quotes", char::from(header.separator))))
}

/// The cells of a row as they are written. Quotes count only in a cell that starts with one.
fn raw_cells(row: &str, separator: u8) -> impl Iterator<Item = &str> {
    let (mut is_start, mut has_quotes, mut is_quoted) = (true, false, false);
    row.split(move |character: char| {
        has_quotes = if is_start { character == '"' } else { has_quotes };
        is_quoted ^= has_quotes && character == '"';
        is_start = !is_quoted && character == char::from(separator);
        is_start
    })
}

fn is_well_quoted(row: &str, separator: u8) -> bool {
    let is_closed = |cell: &str| cell.trim_end().ends_with('"') && cell.matches('"').count().is_multiple_of(2);
    raw_cells(row, separator).filter(|cell| cell.starts_with('"')).all(is_closed)
}

/// A cell that the row lacks stands at its end.
fn cell_span(text: &str, row: Span, separator: u8, position: usize) -> Span {
    let mut cells = raw_cells(&text[row.start as usize..row.end as usize], separator).map(|cell| cell.len() as u32);
    let start = row.end.min(row.start + cells.by_ref().take(position).map(|length| length + 1).sum::<u32>());
    Span { start, end: start + cells.next().unwrap_or(0), ..row }
}
