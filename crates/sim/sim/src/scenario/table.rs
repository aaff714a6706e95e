//! Reads an origin-destination table from a CSV file: either a list with one row per flow, or a
//! matrix.

use std::path::Path;

use flaneur_file::{Field, FileError, Place, Row, match_fields, parse_number, read_csv};

use super::notation::{self, Notation};
use super::rounding::{self, Trips};
use super::values::DAY;
use super::{Scenario, Source, Time};
use crate::{LONGEST_RUN, MAX_PEOPLE};

/// Trips without times are spread over this many seconds, or over the whole run if it is shorter.
const DEFAULT_PERIOD: f64 = 3600.0;

/// The header must be within this many rows of the top.
pub(super) const MAX_HEADER_ROW: usize = 1000;

/// The origin column, with its other accepted names.
const FROM: Field = Field::new("from", "origin origins orig o source");
/// The destination column.
const TO: Field = Field::new("to", "destination destinations d dest target exit");
/// The column with the number of trips.
const COUNT: Field = Field::new("count", "counts trips people persons pedestrians volume flow");
/// The column with the start of the time window.
pub(super) const START: Field = Field::new(
    "start",
    "starttime timestart tstart begin begintime time at fromtime timefrom periodstart \
    depart departs departure departuretime departtime deptime",
)
.suggested_by("hour period timeperiod interval window timewindow timeslot timeofday timestamp when arrival arrivaltime");
/// The column with the end of the time window.
pub(super) const END: Field = Field::new(
    "end",
    "endtime timeend tend until totime timeto periodend finish finishtime stoptime",
)
.suggested_by("duration over");
/// The column with the name of a profile.
const PROFILE: Field = Field::new("profile", "profiles")
    .suggested_by("mix persontype pedestriantype agenttype usertype");
/// Columns that are refused, because only a scenario's `sources` can state them.
const UNSUPPORTED: Field = Field::new("speed", "delay rate groups stops");
/// The names of a row or a column of totals, which is skipped.
const TOTAL: Field = Field::new("total", "totals sum grandtotal");

/// One flow, with its cells still unparsed.
#[derive(Default)]
struct Entry<'a> {
    line: usize,
    from: &'a str,
    to: &'a str,
    count: &'a str,
    /// The start and end cells, each with the notation that its header gives.
    times: [(&'a str, Option<Notation>); 2],
    profile: &'a str,
    /// Whether the row has a number beyond the header's last column.
    overflows: bool,
}

/// Reads a table. Returns its sources, and the form of them that the digest of a saved run covers.
pub(super) fn read(path: &Path, scenario: &Scenario) -> Result<[Vec<Source>; 2], FileError> {
    let table = read_csv(path)?;
    let entries = match table.iter().take(MAX_HEADER_ROW).position(is_header) {
        Some(top) => {
            let error = |cause| FileError::at(path, Place::Line(table[top].0), cause);
            Some(list_entries(&table[top..]).map_err(error)?)
        }
        None => matrix_entries(&table),
    };
    let entries = entries.ok_or_else(|| {
        let cause = "expected a heading with the columns from, to and count, or a matrix with a row for each origin and a column for each destination";
        FileError::at(path, Place::Line(1), cause)
    })?;
    let unitless = entries.iter().flat_map(|entry| entry.times).filter(|(_, unit)| unit.is_none());
    let inferred = Notation::infer(unitless.map(|(cell, _)| cell));
    let (mut rows, mut starts, mut total) = (Vec::new(), Vec::new(), 0.0_f64);
    for entry in entries {
        let error = |cause| FileError::at(path, Place::Line(entry.line), cause);
        if entry.overflows {
            let cause = "the row has more numbers than the heading has columns; a number with a comma in it needs quotes";
            return Err(error(cause.to_owned()));
        }
        let count = parse_count(entry.count).map_err(error)?;
        total += count;
        if total > MAX_PEOPLE as f64 {
            return Err(error(format!("the trips add up to more than the limit of {MAX_PEOPLE}")));
        }
        if count > 0.0 {
            let [start, end] = entry.times.map(|(cell, unit)| {
                (!cell.is_empty())
                    .then(|| notation::parse_time(cell, unit.or(inferred)))
                    .transpose()
            });
            let times = [start.map_err(error)?, end.map_err(error)?];
            rows.push(trips(&entry, count, times, scenario).map_err(error)?);
            starts.push((times[0].unwrap_or_default(), entry.line));
        }
    }
    let sources = rounding::sources(&rows);
    let wait = |&(start, _): &(Time, usize)| scenario.seconds_to(start);
    match starts
        .into_iter()
        .min_by(|a, b| wait(a).total_cmp(&wait(b)))
        .filter(|_| !sources.is_empty())
    {
        None => Err(FileError::new(path, "the table has no trips")),
        // Refuse a morning table in a scenario that starts at noon: it cannot mean the next day.
        Some(first @ (time @ Time::Clock(seconds), line))
            if seconds < scenario.start_of_day() && wait(&first) > DAY / 2.0 =>
        {
            let cause = format!(
                "the first trip is at {time}, before the scenario starts at {}; set its `start`",
                Time::Clock(scenario.start_of_day())
            );
            Err(FileError::at(path, Place::Line(line), cause))
        }
        Some(_) => Ok([sources, rounding::for_digest(&rows)]),
    }
}

fn is_total(cell: &str) -> bool {
    TOTAL.is_called(split_header(cell).0)
}

/// Splits a header cell into its name and its time unit, which may be in brackets.
pub(super) fn split_header(cell: &str) -> (&str, Option<Notation>) {
    let notation =
        |unit: &str| Notation::of_unit(unit.to_lowercase().trim_matches([' ', ')', ']']));
    let suffixed = || {
        cell.rsplit_once([' ', '_', '-']).filter(|&(words, unit)| {
            notation(unit).is_some() && (START.is_called(words) || END.is_called(words))
        })
    };
    let (words, unit) = cell.split_once(['(', '[']).or_else(suffixed).unwrap_or((cell, ""));
    (words.trim(), notation(unit))
}

/// Whether a row names the three required columns, even if only approximately.
fn is_header((_, cells): &Row) -> bool {
    let names =
        || cells.iter().filter(|it| it.contains(char::is_alphabetic)).map(|it| split_header(it).0);
    let required = [FROM, TO, COUNT];
    names().count() >= required.len()
        && required.iter().all(|field| names().any(|name| field.is_suggested_by(name)))
}

pub(super) fn cell(cells: &[String], column: Option<usize>) -> &str {
    column.and_then(|column| cells.get(column)).map_or("", String::as_str)
}

/// Returns the entries of a table with one row per flow. The first row is the header.
fn list_entries(rows: &[Row]) -> Result<Vec<Entry<'_>>, String> {
    let top = &rows[0].1;
    // A long table may repeat its header.
    let is_data = |row: &&Row| row.1.iter().any(|it| it.parse::<f64>().is_ok()) || !is_header(row);
    let body: Vec<&Row> = rows[1..].iter().filter(is_data).collect();
    let values = |column| body.iter().map(move |(_, cells)| cell(cells, Some(column)));
    let is_used = |column| values(column).any(|it| !it.is_empty());
    let names: Vec<&str> = (0..)
        .zip(top)
        .map(|(column, it)| if is_used(column) { split_header(it).0 } else { "" })
        .collect();
    if let Some(name) = names.iter().find(|name| UNSUPPORTED.is_called(name)) {
        return Err(format!(
            "a table takes no column {name:?}; state it under the scenario's `sources`, or rename the column"
        ));
    }
    let fields = [FROM, TO, COUNT, START, END, PROFILE];
    let columns = match_fields(&fields, &names, "column", |a, b| values(a).eq(values(b)))?;
    let [from, to, count, start, end, profile] = std::array::from_fn(|field| columns[field]);
    let times = [start, end].map(|column| (column, split_header(cell(top, column)).1));
    let entries = body.iter().map(|(line, cells)| Entry {
        line: *line,
        from: cell(cells, from),
        to: cell(cells, to),
        count: cell(cells, count),
        times: times.map(|(column, unit)| (cell(cells, column), unit)),
        profile: cell(cells, profile),
        overflows: cells.iter().skip(top.len()).any(|cell| cell.parse::<f64>().is_ok()),
    });
    let is_sum = |it: &Entry| [it.from, it.to].iter().all(|name| name.is_empty() || is_total(name));
    Ok(entries.filter(|entry| !is_sum(entry)).collect())
}

/// Returns the entries of a matrix with origins in its first column and destinations in its first
/// row, or `None` if the rows are not such a matrix.
fn matrix_entries(rows: &[Row]) -> Option<Vec<Entry<'_>>> {
    let is_numeric = |cell: &String| {
        let is_plain =
            cell.contains(|it: char| it.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
        is_plain || parse_number(cell).is_some()
    };
    let top =
        rows.iter().position(|(_, cells)| cells.iter().skip(1).any(|cell| !cell.is_empty()))?;
    let (header, body) = (&rows[top].1, &rows[top + 1..]);
    let first = body.first()?;
    let margin = first.1.iter().position(|cell| !cell.is_empty())?;
    let is_blank = |cell: &String| cell.is_empty() || cell == "-";
    if !first.1.iter().skip(margin + 1).all(|cell| is_numeric(cell) || is_blank(cell)) {
        return None;
    }
    let mut entries = Vec::new();
    for (line, cells) in body {
        let from = cell(cells, Some(margin));
        for (column, count) in
            cells.iter().enumerate().skip(margin + 1).filter(|(_, it)| !is_blank(it))
        {
            let to = cell(header, Some(column));
            if !is_total(from) && !is_total(to) {
                entries.push(Entry { line: *line, from, to, count, ..Entry::default() });
            }
        }
    }
    Some(entries)
}

/// Parses a count, with a decimal point or comma and any thousands separator. Fails if it is
/// negative, or ambiguous like `1,234`.
pub(super) fn parse_count(written: &str) -> Result<f64, String> {
    let text = written.replace([' ', '\u{202f}', '\'', '\u{2019}'], "");
    let marks: Vec<(usize, &str)> = text.match_indices(['.', ',']).collect();
    let plain = match marks[..] {
        [_] if text.contains(['e', 'E']) => text.replace(',', "."),
        [(at @ 1..=3, _)] if text.len() == at + 4 && !text.starts_with('0') => {
            return Err(format!(
                "the count {written} may have thousands or decimals; write it with neither mark, or with two decimals"
            ));
        }
        [(_, first), .., (_, last)] if first == last => text.replace(first, ""),
        [(_, first), .., _] => text.replace(first, "").replace(',', "."),
        _ => text.replace(',', "."),
    };
    let count = plain.parse().ok().filter(|count| (0.0..f64::INFINITY).contains(count));
    count.ok_or_else(|| format!("the count is {written:?}, but must be a number, and not negative"))
}

fn trips<'a>(
    entry: &Entry<'a>,
    count: f64,
    times: [Option<Time>; 2],
    scenario: &Scenario,
) -> Result<Trips<'a>, String> {
    if entry.from.is_empty() || entry.to.is_empty() {
        return Err("a flow needs both an origin and a destination".to_owned());
    }
    let [start, end] = times.map(|time| time.map(|time| scenario.seconds_to(time)));
    let period = scenario.seconds.map_or(DEFAULT_PERIOD, |seconds| seconds.min(DEFAULT_PERIOD));
    let (at, over) = match (start, end) {
        (None, None) => (0.0, period),
        (Some(start), None) => (start, 0.0),
        (start, Some(end)) => (start.unwrap_or(0.0), end - start.unwrap_or(0.0)),
    };
    if at < 0.0 || over < 0.0 {
        return Err(format!(
            "it must start no earlier than the scenario, at {}, and end after that",
            Time::Clock(scenario.start_of_day())
        ));
    }
    if at + over > LONGEST_RUN {
        return Err(format!("it must end within {LONGEST_RUN} s of the start"));
    }
    let known = scenario.profiles.contains_key(entry.profile);
    let profile = if known { entry.profile.to_owned() } else { entry.profile.to_lowercase() };
    let mix = Some((profile, 1.0)).filter(|_| !entry.profile.is_empty()).into_iter().collect();
    scenario.check_mix(&mix)?;
    Ok(Trips { from: entry.from, to: entry.to, mix, count, at, over })
}
