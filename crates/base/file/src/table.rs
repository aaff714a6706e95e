//! Reads a CSV file as rows of cells, whichever separator it uses.

use std::path::Path;

use crate::read::read_at_most;
use crate::{FileError, decode_text, parse_number};

/// The size limit of a CSV file: some ten million rows, each of which is held in memory as cells.
const MAX_TABLE_BYTES: u64 = 256 << 20;
/// The separator is chosen from this many lines, which leaves room for a long preamble.
const SAMPLE_LINES: usize = 2000;

/// A row's line number, counted from 1, and its trimmed cells.
pub type Row = (usize, Vec<String>);

/// The non-empty rows of a CSV file whose separator is a semicolon, a tab, a bar or a comma.
/// Fails if the file is not text or is over 256 MiB.
pub fn read_csv(path: &Path) -> Result<Vec<Row>, FileError> {
    read_rows(path, b";\t|,")
}

/// Like [`read_csv`], with the possible separators in order of preference.
pub(crate) fn read_rows(path: &Path, separators: &[u8]) -> Result<Vec<Row>, FileError> {
    let bytes = read_at_most(path, MAX_TABLE_BYTES)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(FileError::new(path, "this is a workbook; save its sheet as CSV"));
    }
    let text = decode_text(&bytes, path)?.replace('\u{a0}', " ");
    Ok(parse(&text, find_separator(&text, separators)))
}

/// What the first lines of a file look like when they are split at one separator.
#[derive(Default)]
struct Evidence {
    /// Whether any line has several cells.
    splits: bool,
    /// The number of lines with several cells, of which one is a number.
    data_lines: usize,
    /// Whether a line of three or more names is followed by a line with as many cells.
    has_heading: bool,
}

/// Chooses the separator. Every table that is read here has numbers, so the separator must isolate
/// a number in many lines. A decimal comma does that too, so the heading decides next, and then
/// the order of `separators`.
fn find_separator(text: &str, separators: &[u8]) -> u8 {
    let evidence: Vec<_> = separators.iter().map(|&it| (it, Evidence::gather(text, it))).collect();
    let most = evidence.iter().map(|(_, it)| it.data_lines).max().unwrap_or(0);
    let rank = |it: &Evidence| (2 * it.data_lines >= most, it.has_heading, it.splits);
    evidence.iter().rev().max_by_key(|(_, it)| rank(it)).map_or(b',', |&(separator, _)| separator)
}

impl Evidence {
    fn gather(text: &str, separator: u8) -> Self {
        let (mut evidence, mut names_above) = (Self::default(), 0);
        for line in text.lines().filter(|line| !line.trim().is_empty()).take(SAMPLE_LINES) {
            let mut is_quoted = false;
            let cells = line.split(|letter| {
                is_quoted ^= letter == '"';
                letter == char::from(separator) && !is_quoted
            });
            let cells: Vec<&str> = cells.map(|cell| cell.trim().trim_matches('"')).collect();
            // In `a,<tab>b` the tab only pads the cell.
            let is_padding = separator.is_ascii_whitespace() && cells[0].ends_with(',');
            let splits = !is_padding && cells.iter().filter(|cell| !cell.is_empty()).count() > 1;
            let is_data = splits && cells.iter().any(|cell| is_number(cell));
            evidence.splits |= splits;
            evidence.data_lines += usize::from(is_data);
            // Any title has spaces between its words.
            evidence.has_heading |=
                separator != b' ' && names_above >= 3 && names_above == cells.len();
            names_above = if splits && !is_data { cells.len() } else { 0 };
        }
        evidence
    }
}

/// Whether a cell is a number, with or without marks between its thousands.
fn is_number(cell: &str) -> bool {
    parse_number(&cell.replace(['.', ',', ' ', '\u{202f}', '\'', '\u{2019}'], "")).is_some()
}

/// The line on which a record that was read from `text` begins, counted from 1.
pub fn line_of_record(text: &str, record: &csv::StringRecord) -> usize {
    // The reader's position is before any blank lines that it skipped.
    record.position().map_or(1, |start| {
        let rest = text.as_bytes()[start.byte() as usize..].iter();
        start.line() as usize + rest.take_while(|&&it| it == b'\n').count()
    })
}

/// Splits a text whose lines end in `\n`. A run of spaces counts as one separator.
fn parse(text: &str, separator: u8) -> Vec<Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true);
    let row = |record: csv::StringRecord| {
        let mut cells: Vec<String> =
            record.iter().map(|it| it.trim().trim_matches('"').to_owned()).collect();
        cells.retain(|cell| separator != b' ' || !cell.is_empty());
        let has_text = cells.iter().any(|cell| !cell.is_empty());
        has_text.then(|| (line_of_record(text, &record), cells))
    };
    builder.from_reader(text.as_bytes()).into_records().flatten().filter_map(row).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_marks_in_titles_names_and_numbers_are_not_taken_for_the_separator() {
        for (text, separator) in [
            ("Survey of 12 May, 2024\n1,5;2,5\n", ';'),
            ("from;to;count\nGate 1, north;Park, east;2,5\n", ';'),
            ("from,to,count,lines\na,b,3,1;2\nb,a,4,7;8\n", ','),
            ("from,to,count\n\"a;1;b\",c,3\n", ','),
            ("from,\tto,\tcount\na,\tb,\t3\n", ','),
            ("a,b,3 \t\n", ','),
            ("from,to,count\na,b,many\n", ','),
            ("made by script\n1, 2, 3\n", ','),
            ("x\ty\n1,5\t2,5\n", '\t'),
            ("# east, west\n1.5  2\n", ' '),
        ] {
            assert_eq!(char::from(find_separator(text, b";\t|, ")), separator, "{text}");
        }
    }
}
