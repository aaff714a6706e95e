//! Parses the times in a trip table.
//!
//! `1230` may be half past twelve or a number of seconds, and `12.30` may also be decimal hours. So
//! a bare number is accepted only if its column header gives a unit, or if other cells of the table
//! show the notation.

use flaneur_file::parse_number;

use super::Time;
use super::values::DAY;

/// The meaning of a number without a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// The time since the scenario's start. The field is the length of the unit, in seconds.
    Elapsed(f64),
    /// A time of day such as `0730` or `07.30`.
    Clock,
    /// A fraction of a day, as spreadsheets store times: 0.5 is noon.
    FractionOfDay,
}

impl Notation {
    /// Returns the notation that a unit names, as in `start (min)`, `start_s` or `90 s`.
    pub(super) fn of_unit(unit: &str) -> Option<Self> {
        match unit {
            "s" | "sec" | "secs" | "seconds" => Some(Self::Elapsed(1.0)),
            "min" | "mins" | "minutes" => Some(Self::Elapsed(60.0)),
            "hhmm" | "hh.mm" | "h.mm" => Some(Self::Clock),
            _ => None,
        }
    }

    /// Infers the notation from a table's cells. Returns `None` if they are ambiguous.
    pub(super) fn infer<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let numbers = cells.filter_map(|cell| Some((cell, parse_number(cell)?)));
        let has_leading_zero = |(cell, _): (&str, f64)| {
            matches!(cell.as_bytes(), [b'0', b'0'..=b'9', _, _, ..]) && parse_clock(cell).is_some()
        };
        let has_many_decimals = |(cell, _): (&str, f64)| cell.len() > "0.25".len();
        if numbers.clone().any(has_leading_zero) {
            Some(Self::Clock)
        } else if numbers.clone().all(|(_, it)| (0.0..=1.0).contains(&it)) {
            numbers.clone().any(has_many_decimals).then_some(Self::FractionOfDay)
        } else {
            None
        }
    }
}

/// Parses `730`, `0730`, `7.30` or `7h30` as a time of day. It also accepts `7.3`, to which a
/// spreadsheet shortens `7.30`.
fn parse_clock(text: &str) -> Option<Time> {
    let written = match text.split_once(['.', ',', 'h']) {
        Some((hours, minutes)) if minutes.len() <= 2 => format!("{hours}:{minutes:0<2}"),
        Some(_) => return None,
        None if text.len() <= 2 => format!("{text}:00"),
        None => text.split_at_checked(text.len() - 2).map(|(h, m)| format!("{h}:{m}"))?,
    };
    written.parse().ok()
}

/// Parses the time in a cell. `notation` applies if the cell is a bare number.
pub(super) fn parse_time(cell: &str, notation: Option<Notation>) -> Result<Time, String> {
    let lower = cell.to_lowercase();
    let digits = lower.trim_end_matches(|it: char| it.is_alphabetic() || it == ' ');
    let invalid =
        || format!("{cell:?} is not a time; write it as 07:30, or as 90 s after the start");
    let notation = match lower[digits.len()..].trim() {
        _ if cell.contains(':') => return cell.parse().map_err(|_| invalid()),
        half @ ("am" | "pm") => {
            let time = parse_clock(digits).and_then(|time| format!("{time} {half}").parse().ok());
            return time.ok_or_else(invalid);
        }
        "" if digits.contains('h') => Some(Notation::Clock),
        "" => notation,
        unit => Some(Notation::of_unit(unit).ok_or_else(invalid)?),
    };
    match (notation, parse_number(digits)) {
        (Some(Notation::Clock), _) => parse_clock(digits).ok_or_else(invalid),
        (Some(Notation::Elapsed(unit)), Some(count)) => Ok(Time::After(count * unit)),
        (Some(Notation::FractionOfDay), Some(fraction)) => {
            Ok(Time::Clock((fraction * DAY).round()))
        }
        (None, Some(0.0)) => Ok(Time::After(0.0)),
        (None, Some(_)) => Err(format!(
            "the time {cell} may be a time of day or a time since the start; write it as {}, or give the heading a unit: (hhmm), (s) or (min)",
            parse_clock(digits).unwrap_or(Time::Clock(7.5 * 3600.0))
        )),
        (_, None) => Err(invalid()),
    }
}
