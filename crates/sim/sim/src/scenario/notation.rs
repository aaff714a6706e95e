//! How the times of a trip table are written.
//!
//! `1230` may be half past twelve or a number of seconds, and `12.30` decimal hours as well. So a
//! bare number is read only if its heading gives a unit, or the table shows its notation elsewhere.

use flaneur_file::parse_number;

use super::Time;
use super::values::DAY;

/// What a number with no unit means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Notation {
    /// So many seconds each, since the scenario's start.
    Elapsed(f64),
    /// `0730` or `07.30`.
    Clock,
    /// A spreadsheet's own form of a time: 0.5 is noon.
    ShareOfDay,
}

impl Notation {
    /// That of a unit, as in `start (min)`, `start_s` or `90 s`.
    pub(super) fn of_unit(unit: &str) -> Option<Self> {
        match unit {
            "s" | "sec" | "secs" | "seconds" => Some(Self::Elapsed(1.0)),
            "min" | "mins" | "minutes" => Some(Self::Elapsed(60.0)),
            "hhmm" | "hh.mm" | "h.mm" => Some(Self::Clock),
            _ => None,
        }
    }

    /// The one that some cells leave no doubt of.
    pub(super) fn shown_by<'a>(cells: impl Iterator<Item = &'a str> + Clone) -> Option<Self> {
        let numbers = cells.filter_map(|cell| Some((cell, parse_number(cell)?)));
        let has_leading_zero = |(cell, _): (&str, f64)| {
            matches!(cell.as_bytes(), [b'0', b'0'..=b'9', _, _, ..]) && clock(cell).is_some()
        };
        let is_fine = |(cell, _): (&str, f64)| cell.len() > "0.25".len();
        if numbers.clone().any(has_leading_zero) {
            Some(Self::Clock)
        } else if numbers.clone().all(|(_, it)| (0.0..=1.0).contains(&it)) {
            numbers.clone().any(is_fine).then_some(Self::ShareOfDay)
        } else {
            None
        }
    }
}

/// `730`, `0730`, `7.30` or `7h30` as a time of day. A spreadsheet shortens `7.30` to `7.3`.
fn clock(text: &str) -> Option<Time> {
    let written = match text.split_once(['.', ',', 'h']) {
        Some((hours, minutes)) if minutes.len() <= 2 => format!("{hours}:{minutes:0<2}"),
        Some(_) => return None,
        None if text.len() <= 2 => format!("{text}:00"),
        None => text.split_at_checked(text.len() - 2).map(|(h, m)| format!("{h}:{m}"))?,
    };
    written.parse().ok()
}

/// The time in a cell.
pub(super) fn time(cell: &str, notation: Option<Notation>) -> Result<Time, String> {
    let lower = cell.to_lowercase();
    let digits = lower.trim_end_matches(|it: char| it.is_alphabetic() || it == ' ');
    let refusal = || format!("{cell:?} is no time; write it as 07:30, or as 90 s after the start");
    let notation = match lower[digits.len()..].trim() {
        _ if cell.contains(':') => return cell.parse().map_err(|_| refusal()),
        half @ ("am" | "pm") => {
            let time = clock(digits).and_then(|time| format!("{time} {half}").parse().ok());
            return time.ok_or_else(refusal);
        }
        "" if digits.contains('h') => Some(Notation::Clock),
        "" => notation,
        unit => Some(Notation::of_unit(unit).ok_or_else(refusal)?),
    };
    match (notation, parse_number(digits)) {
        (Some(Notation::Clock), _) => clock(digits).ok_or_else(refusal),
        (Some(Notation::Elapsed(unit)), Some(count)) => Ok(Time::After(count * unit)),
        (Some(Notation::ShareOfDay), Some(share)) => Ok(Time::Clock((share * DAY).round())),
        (None, Some(0.0)) => Ok(Time::After(0.0)),
        (None, Some(_)) => Err(format!(
            "the time {cell} may be a time of day or a time since the start; write it as {}, or give the heading a unit: (hhmm), (s) or (min)",
            clock(digits).unwrap_or(Time::Clock(7.5 * 3600.0))
        )),
        (_, None) => Err(refusal()),
    }
}
