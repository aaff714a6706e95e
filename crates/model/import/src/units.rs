//! Parses the lengths, weights, speeds, levels and colours of OpenStreetMap tags.

use flaneur_plan::Colour;

/// One foot, in metres.
const FOOT: f64 = 0.3048;
/// One inch, in metres.
const INCH: f64 = 0.0254;
/// One mile per hour, in km/h.
const KMH_PER_MPH: f64 = 1.609_344;
/// The speed that `maxspeed=walk` stands for, in km/h.
const WALKING_PACE_KMH: f64 = 7.0;

/// A leading number, with a point or a comma, and what follows it.
fn leading(text: &str) -> Option<(f64, &str)> {
    let text = text.trim().trim_start_matches('~');
    let end = text
        .find(|letter: char| !matches!(letter, '0'..='9' | '.' | ',' | '-' | '+'))
        .unwrap_or(text.len());
    Some((text[..end].replace(',', ".").parse().ok()?, text[end..].trim()))
}

/// The first of a list of values.
fn first(text: &str) -> &str {
    text.split(';').next().unwrap_or(text)
}

pub(crate) fn number(text: &str) -> Option<f64> {
    leading(first(text)).filter(|(_, rest)| rest.is_empty()).map(|(number, _)| number)
}

/// A length in metres.
pub(crate) fn length(text: &str) -> Option<f64> {
    let lower = first(text).to_lowercase();
    let (number, unit) = leading(&lower)?;
    let after_feet =
        ["'", "’", "′", "feet", "foot", "ft"].iter().find_map(|mark| unit.strip_prefix(mark));
    match (unit.trim_end_matches('.'), after_feet.map(|rest| rest.trim_start_matches('.'))) {
        ("" | "m" | "meter" | "meters" | "metre" | "metres", _) => Some(number),
        ("cm", _) => Some(number / 100.0),
        ("mm", _) => Some(number / 1000.0),
        ("km", _) => Some(number * 1000.0),
        ("\"" | "″" | "''" | "in", _) => Some(number * INCH),
        (_, Some("")) => Some(number * FOOT),
        (_, Some(rest)) => match leading(rest)? {
            (inches, "" | "\"" | "″" | "''" | "in") => Some(number * FOOT + inches * INCH),
            _ => None,
        },
        _ => None,
    }
}

/// A weight in tonnes.
pub(crate) fn weight(text: &str) -> Option<f64> {
    /// One pound, in tonnes.
    const POUND: f64 = 0.000_453_592_37;
    let (number, unit) = leading(first(text))?;
    match unit {
        "" | "t" | "tonnes" => Some(number),
        "kg" => Some(number / 1000.0),
        "lbs" | "lb" => Some(number * POUND),
        "st" => Some(number * 2000.0 * POUND),
        "lt" => Some(number * 2240.0 * POUND),
        _ => None,
    }
}

/// The limit in km/h of a zone in a country, such as `zone30` in `de`; `None` if it is not known.
fn zone_kmh(country: &str, zone: &str) -> Option<f64> {
    let country = country.split('-').next()?;
    let is_among = |codes: &str| codes.split(' ').any(|code| code == country);
    let limit = match zone {
        "nsl_restricted" => 30.0,
        "nsl_single" => 60.0,
        "nsl_dual" => 70.0,
        "urban" if is_among("gb uk") => 30.0,
        "urban" if is_among("by kz ru") => 60.0,
        "urban" if !is_among("us") => 50.0,
        "rural" if is_among("at de") => 100.0,
        "rural" if is_among("ch dk fi fr nl no") => 80.0,
        "rural" if is_among("by cz es hu it pl pt ro ru sk ua") => 90.0,
        "bicycle_road" | "cyclestreet" => 30.0,
        "walk" => return Some(WALKING_PACE_KMH),
        "living_street" if is_among("at de") => return Some(WALKING_PACE_KMH),
        "living_street" => 20.0,
        _ => number(zone.trim_start_matches("zone").trim_start_matches(':'))?,
    };
    Some(if is_among("gb uk us") { from_mph(limit) } else { limit })
}

fn from_mph(mph: f64) -> f64 {
    (mph * KMH_PER_MPH * 10.0).round() / 10.0
}

/// A speed limit in kilometres an hour; `Some(None)` if it is stated, but not as a speed.
pub(crate) fn speed_kmh(text: &str) -> Option<Option<f64>> {
    match (text, leading(first(text))) {
        ("walk", _) => Some(Some(WALKING_PACE_KMH)),
        (_, Some((number, "" | "km/h" | "kmh" | "kph"))) => Some(Some(number)),
        (_, Some((number, "mph"))) => Some(Some(from_mph(number))),
        ("none" | "signals" | "variable", _) => Some(None),
        _ => text.split_once(':').map(|(country, zone)| zone_kmh(country, zone)),
    }
}

/// The storey of a `level` tag that is nearest to the ground.
pub(crate) fn storey(text: &str) -> Option<f64> {
    storeys(text).map(|[low, high]| 0_f64.clamp(low, high))
}

/// The lowest and the highest storey of a `level` tag.
pub(crate) fn storeys(text: &str) -> Option<[f64; 2]> {
    let ends = storey_ranges(text)?.into_iter().flatten();
    Some([ends.clone().reduce(f64::min)?, ends.reduce(f64::max)?])
}

/// The two ends of each item in a list of storeys, such as `-0.5`, `0;2` or `-2--1`.
pub(crate) fn storey_ranges(text: &str) -> Option<Vec<[f64; 2]>> {
    let ends = |part: &str| match number(part) {
        Some(level) => Some([level, level]),
        None => {
            let dash = part.get(1..)?.find('-')? + 1;
            Some([number(&part[..dash])?, number(&part[dash + 1..])?])
        }
    };
    // A comma is a decimal point in a half storey, and otherwise parts a list.
    text.replace(",5", ".5").split([';', ',']).map(|part| ends(part.trim())).collect()
}

/// A slope in percent, from percent or degrees.
pub(crate) fn percent(text: &str) -> Option<f64> {
    match leading(first(text))? {
        (number, "" | "%") => Some(number),
        (degrees, "°") if degrees.abs() < 75.0 => Some(100.0 * degrees.to_radians().tan()),
        _ => None,
    }
}

/// Parses a hexadecimal colour or a common name. Names give the muted shades of real paint and
/// stone.
pub(crate) fn colour(text: &str) -> Option<Colour> {
    let named = match text.to_lowercase().replace(['_', ' '], "").as_str() {
        "white" => 0xf0eee8,
        "black" => 0x303032,
        "grey" | "gray" => 0x909090,
        "lightgrey" | "lightgray" | "silver" => 0xc4c4c4,
        "darkgrey" | "darkgray" => 0x585858,
        "red" => 0xa84838,
        "maroon" | "darkred" => 0x783028,
        "brown" => 0x805838,
        "beige" | "cream" | "tan" => 0xe0d0b0,
        "yellow" => 0xe4cc80,
        "orange" => 0xd89050,
        "pink" => 0xe0b0a8,
        "green" => 0x608868,
        "blue" => 0x6888b0,
        hex => match hex.trim_start_matches('#') {
            short if short.len() == 3 => {
                let digits = u32::from_str_radix(short, 16).ok()?;
                ((digits & 0xf00) << 8 | (digits & 0xf0) << 4 | (digits & 0xf)) * 0x11
            }
            long => u32::from_str_radix(long, 16).ok().filter(|_| long.len() == 6)?,
        },
    };
    let [_, red, green, blue] = named.to_be_bytes();
    Some(Colour(red, green, blue))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lengths_parse_with_units_feet_and_decimal_commas() {
        let cases = [
            ("2m", 2.0),
            ("1.0 m", 1.0),
            ("2,5", 2.5),
            ("16'0\"", 4.8768),
            ("23'", 7.0104),
            ("6 ft 6 in", 1.9812),
        ];
        for (text, metres) in
            cases.into_iter().chain([("150 cm", 1.5), ("12 FEET", 3.6576), ("3;4", 3.0)])
        {
            assert!((length(text).unwrap() - metres).abs() < 1e-9, "{text}");
        }
        assert_eq!(["narrow", "", "3 storeys", "1,200.5"].map(length), [None; 4]);
    }

    #[test]
    fn speeds_parse_in_miles_and_words() {
        let speeds =
            ["30 mph", "50", "walk", "none", "de:urban", "de:zone:30", "gb:zone20", "de:motorway"]
                .map(|text| speed_kmh(text).unwrap());
        assert_eq!(
            speeds,
            [Some(48.3), Some(50.0), Some(7.0), None, Some(50.0), Some(30.0), Some(32.2), None]
        );
        assert_eq!(speed_kmh("fast"), None);
    }

    #[test]
    fn a_way_on_several_storeys_is_on_the_one_nearest_the_ground() {
        assert_eq!(
            ["0;1", "0-2", "-1;0,5", "-3--2", "2;1"].map(|text| storey(text).unwrap()),
            [0.0, 0.0, 0.0, -2.0, 1.0]
        );
    }

    #[test]
    fn weights_parse_in_tonnes_and_other_units() {
        let tonnes = ["7.5", "3,5 t", "3500 kg", "10 st", "8000 lbs"].map(|it| weight(it).unwrap());
        assert_eq!(tonnes.map(|it| (it * 100.0).round()), [750.0, 350.0, 350.0, 907.0, 363.0]);
    }

    #[test]
    fn short_and_long_hexadecimal_colours_agree() {
        assert_eq!(["#fa3", "#FFAA33"].map(colour), [Some(Colour(255, 170, 51)); 2]);
    }
}
