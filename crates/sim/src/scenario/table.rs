//! An origin-destination table, as a spreadsheet saves it: a row for each flow, or a matrix.

use std::path::Path;

use flaneur_file::{FileError, Place, csv_rows, read_table};

use super::notation::{self, Notation};
use super::values::DAY;
use super::{Batch, Names, Scenario, Source, Time};
use crate::{LONGEST_RUN, MAX_PEOPLE};

/// Trips with no times are spread over this many seconds, or the whole run if it is shorter.
const USUAL_PERIOD: f64 = 3600.0;

/// The headings that each column goes by.
const FROM: &[&str] = &["from", "origin", "o", "source"];
const TO: &[&str] = &["to", "destination", "d", "dest", "target"];
const COUNT: &[&str] = &["count", "trips", "people", "persons", "pedestrians", "volume", "flow"];
const START: &[&str] = &["start", "start time", "begin", "time", "departure", "at"];
const END: &[&str] = &["end", "end time", "until"];
const PROFILE: &[&str] = &["profile"];
const TOTAL: &[&str] = &["total", "totals", "sum", "grand total"];

/// A line's number and its cells.
type Row = (usize, Vec<String>);

/// One flow, as it is written.
#[derive(Default)]
struct Entry<'a> {
    line: usize,
    from: &'a str,
    to: &'a str,
    count: &'a str,
    /// Its start and its end, each with the notation that its heading gives.
    times: [(&'a str, Option<Notation>); 2],
    profile: &'a str,
    /// Whether a number stands beyond the last column that has a heading.
    overflows: bool,
}

pub(super) fn read(path: &Path, scenario: &Scenario) -> Result<Vec<Source>, FileError> {
    let text = read_table(path)?;
    let tables = b",;\t|".map(|separator| csv_rows(&text, separator));
    let listed = tables.iter().find_map(|rows| list(rows));
    let entries =
        listed.or_else(|| tables.iter().filter_map(|rows| matrix(rows)).max_by_key(Vec::len));
    let entries = entries.ok_or_else(|| {
        let cause = "expected a heading with the columns from, to and count, or a matrix with a row for each origin and a column for each destination";
        FileError::at(path, Place::Line(1), cause)
    })?;
    let unitless = entries.iter().flat_map(|entry| entry.times).filter(|(_, unit)| unit.is_none());
    let shown = Notation::shown_by(unitless.map(|(cell, _)| cell));
    let (mut sources, mut starts, mut total) = (Vec::new(), Vec::new(), 0.0_f64);
    for entry in entries {
        let fault = |cause| FileError::at(path, Place::Line(entry.line), cause);
        if entry.overflows {
            let cause = "the row has more numbers than the heading has columns; a number with a comma in it needs quotes";
            return Err(fault(cause.to_owned()));
        }
        // Fractions are carried over, so that the total is the table's.
        let before = total.round();
        total += number(entry.count).map_err(fault)?;
        if total > MAX_PEOPLE as f64 {
            return Err(fault(format!("the trips add up to more than the limit of {MAX_PEOPLE}")));
        }
        if total.round() > before {
            let [start, end] = entry.times.map(|(cell, unit)| {
                (!cell.is_empty()).then(|| notation::time(cell, unit.or(shown))).transpose()
            });
            let times = [start.map_err(fault)?, end.map_err(fault)?];
            let count = (total.round() - before) as u32;
            sources.push(source(&entry, count, times, scenario).map_err(fault)?);
            starts.push((times[0].unwrap_or_default(), entry.line));
        }
    }
    let wait = |&(start, _): &(Time, usize)| scenario.seconds_to(start);
    match starts.into_iter().min_by(|a, b| wait(a).total_cmp(&wait(b))) {
        None => Err(FileError::new(path, "the table has no trips")),
        // A table of the morning, in a scenario that starts at noon, is not meant for tomorrow.
        Some(first @ (time @ Time::Clock(seconds), line))
            if seconds < scenario.start_of_day() && wait(&first) > DAY / 2.0 =>
        {
            let cause = format!(
                "the first trip is at {time}, before the scenario starts at {}; set its `start`",
                Time::Clock(scenario.start_of_day())
            );
            Err(FileError::at(path, Place::Line(line), cause))
        }
        Some(_) => Ok(sources),
    }
}

fn is_one_of(cell: &str, headings: &[&str]) -> bool {
    headings.contains(&heading(cell).0.as_str())
}

/// A heading's words, and the unit of time that follows them, in brackets or not.
fn heading(cell: &str) -> (String, Option<Notation>) {
    let cell = cell.to_lowercase().replace(['_', '-'], " ");
    let is_time = |words: &str| START.contains(&words) || END.contains(&words);
    let suffixed = || {
        cell.rsplit_once(' ')
            .filter(|&(words, unit)| is_time(words) && Notation::of_unit(unit).is_some())
    };
    let (words, unit) = cell.split_once(['(', '[']).or_else(suffixed).unwrap_or((&cell, ""));
    let unit = Notation::of_unit(unit.trim_matches([' ', ')', ']']));
    (words.trim_matches([' ', ':', '#']).to_owned(), unit)
}

fn cell(cells: &[String], column: Option<usize>) -> &str {
    column.and_then(|column| cells.get(column)).map_or("", String::as_str)
}

/// The entries of a table that has a row for each flow, under a heading.
fn list(rows: &[Row]) -> Option<Vec<Entry<'_>>> {
    let column =
        |cells: &[String], headings| cells.iter().position(|cell| is_one_of(cell, headings));
    let is_heading =
        |(_, cells): &Row| [FROM, TO, COUNT].iter().all(|it| column(cells, it).is_some());
    let top = rows.iter().position(is_heading)?;
    let [from, to, count, start, end, profile] =
        [FROM, TO, COUNT, START, END, PROFILE].map(|headings| column(&rows[top].1, headings));
    let times = [start, end].map(|column| (column, heading(cell(&rows[top].1, column)).1));
    let entries =
        rows[top + 1..].iter().filter(|row| !is_heading(row)).map(|(line, cells)| Entry {
            line: *line,
            from: cell(cells, from),
            to: cell(cells, to),
            count: cell(cells, count),
            times: times.map(|(column, unit)| (cell(cells, column), unit)),
            profile: cell(cells, profile),
            overflows: cells.iter().skip(rows[top].1.len()).any(|cell| cell.parse::<f64>().is_ok()),
        });
    let is_total =
        |it: &Entry| [it.from, it.to].iter().all(|name| name.is_empty() || is_one_of(name, TOTAL));
    Some(entries.filter(|entry| !is_total(entry)).collect())
}

/// The entries of a table that has origins down its first column and destinations along its top.
fn matrix(rows: &[Row]) -> Option<Vec<Entry<'_>>> {
    let is_numeric = |cell: &String| {
        cell.chars().any(|it| it.is_ascii_digit()) && !cell.chars().any(char::is_alphabetic)
    };
    let top =
        rows.iter().position(|(_, cells)| cells.iter().skip(1).any(|cell| !cell.is_empty()))?;
    let (heading, body) = (&rows[top].1, &rows[top + 1..]);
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
            let to = cell(heading, Some(column));
            if !is_one_of(from, TOTAL) && !is_one_of(to, TOTAL) {
                entries.push(Entry { line: *line, from, to, count, ..Entry::default() });
            }
        }
    }
    Some(entries)
}

/// A count, with a decimal point or comma and any mark between its thousands.
fn number(written: &str) -> Result<f64, String> {
    let text = written.replace([' ', '\u{202f}', '\'', '\u{2019}'], "");
    let marks: Vec<(usize, &str)> = text.match_indices(['.', ',']).collect();
    let plain = match marks[..] {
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

fn source(
    entry: &Entry,
    count: u32,
    times: [Option<Time>; 2],
    scenario: &Scenario,
) -> Result<Source, String> {
    if entry.from.is_empty() || entry.to.is_empty() {
        return Err("a flow needs both an origin and a destination".to_owned());
    }
    let [start, end] = times.map(|time| time.map(|time| scenario.seconds_to(time)));
    let period = scenario.seconds.map_or(USUAL_PERIOD, |seconds| seconds.min(USUAL_PERIOD));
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
    Ok(Source {
        from: entry.from.to_owned(),
        to: Names(vec![entry.to.to_owned()]),
        timetable: vec![Batch { at: Time::After(at), count, over, ..Batch::default() }],
        mix,
        ..Source::default()
    })
}
