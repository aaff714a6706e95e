//! Parsers of the values that several commands' flags take.

use clap::builder::{PossibleValuesParser, TypedValueParser};

/// Parses `N` comma-separated lengths in metres.
pub fn metres<const N: usize>(text: &str) -> Option<[f64; N]> {
    let length = |part: &str| {
        part.trim().parse().ok().filter(|it: &f64| it.abs() <= flaneur_geom::MAX_COORDINATE)
    };
    text.split(',').map(length).collect::<Option<Vec<_>>>()?.try_into().ok()
}

/// Parses a flag's number, and refuses one outside `range`.
pub fn within(
    range: std::ops::RangeInclusive<f64>,
) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

/// Parses a flag that names one of some values.
pub fn one_of<T: Copy + Send + Sync>(
    choices: &'static [(&'static str, T)],
) -> impl TypedValueParser<Value = T> {
    let chosen = move |name: String| {
        choices.iter().find(|choice| choice.0 == name).map(|choice| choice.1).ok_or("unknown")
    };
    PossibleValuesParser::new(choices.iter().map(|choice| choice.0)).try_map(chosen)
}

/// Parses a seed: any whole number that fits in 64 bits, signed or not.
pub fn seed(text: &str) -> Result<u64, std::num::ParseIntError> {
    text.trim().parse().or_else(|_| text.trim().parse().map(i64::cast_unsigned))
}

/// An inclusive range of seeds.
#[derive(Clone)]
pub struct Seeds(pub Vec<u64>);

pub fn seeds(text: &str) -> Result<Seeds, String> {
    const MOST: u64 = 100_000;
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let ends = seed(first).ok().zip(seed(last.trim_start_matches('=')).ok());
    match ends.map(|(first, last)| (first, last.wrapping_sub(first))) {
        Some((first, more @ ..MOST)) => {
            Ok(Seeds((0..=more).map(|n| first.wrapping_add(n)).collect()))
        }
        _ => {
            Err(format!("expected a first and a last seed, such as 1..10, for at most {MOST} runs"))
        }
    }
}
