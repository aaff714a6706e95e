//! The fields that a sweep varies, and their values.

use std::str::FromStr;

/// The most variants in a grid. Each is a scenario that is held in memory.
const MAX_VARIANTS: usize = 10_000;

/// A field of a scenario and the values that it takes, written `key=a,b,c`. A value may be a
/// range with its step, as in `100..500:50`.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    key: String,
    values: Vec<String>,
}

impl FromStr for Axis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (key, list) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()).ok_or(
            "expected a field and its values, such as people=100,200 or people=100..500:50",
        )?;
        if key.trim() == "seed" {
            return Err("seeds are given by --seeds".to_owned());
        }
        let mut values = Vec::new();
        for item in items(list) {
            values.extend(expand(item.trim())?);
        }
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some(value) = values.iter().find(|&value| !seen.insert(value)) {
            return Err(format!("the value {value} is there twice"));
        }
        Ok(Self { key: key.trim().to_owned(), values })
    }
}

/// Splits at the commas outside brackets and quotes, so that a value may be JSON.
fn items(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    list.split(move |character| {
        match character {
            '"' if !is_escaped => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        is_escaped = character == '\\' && !is_escaped;
        character == ',' && depth == 0 && !is_quoted
    })
}

/// Expands a range into its values. Any other item is one value.
fn expand(item: &str) -> Result<Vec<String>, String> {
    /// Values are rounded to multiples of 1 / `PARTS`, which hides binary rounding errors.
    const PARTS: f64 = 1e9;
    if item.is_empty() {
        return Err("a value is missing".to_owned());
    }
    let number = |text: &str| text.trim().parse().ok().filter(|it: &f64| it.is_finite());
    let (ends, step) = item.split_once(':').unwrap_or((item, ""));
    let ends = ends.split_once("..").and_then(|(first, last)| number(first).zip(number(last)));
    let Some((first, last)) = ends else { return Ok(vec![item.to_owned()]) };
    let step = number(step).filter(|&step| step > 0.0 && first <= last).ok_or_else(|| {
        format!("the range {item} must rise, and needs a step above 0, as in 100..500:50")
    })?;
    let steps = ((last - first) / step + 1.0 / PARTS).floor();
    if steps >= MAX_VARIANTS as f64 {
        return Err(format!("the range {item} has more than {MAX_VARIANTS} values"));
    }
    let value = |n: usize| (((first + n as f64 * step) * PARTS).round() / PARTS + 0.0).to_string();
    Ok((0..=steps as usize).map(value).collect())
}

/// Every combination of some axes' values. With no axes there is one variant.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Grid(Vec<Axis>);

impl Grid {
    /// Refuses a field that is there twice, and more than 10,000 variants.
    pub fn new(axes: Vec<Axis>) -> Result<Self, String> {
        let mut seen = rustc_hash::FxHashSet::default();
        if let Some(axis) = axes.iter().find(|axis| !seen.insert(&axis.key)) {
            return Err(format!("{} is varied twice; give all its values in one list", axis.key));
        }
        if axes.iter().map(|axis| axis.values.len()).fold(1, usize::saturating_mul) > MAX_VARIANTS {
            return Err(format!("the grid has more than {MAX_VARIANTS} variants"));
        }
        Ok(Self(axes))
    }

    /// The field of each axis.
    pub(super) fn keys(&self) -> Vec<String> {
        self.0.iter().map(|axis| axis.key.clone()).collect()
    }

    /// Each variant's value on each axis. The last axis changes fastest.
    pub(super) fn variants(&self) -> Vec<Vec<String>> {
        self.0.iter().fold(vec![Vec::new()], |begun, axis| {
            let longer = begun.iter().flat_map(|values| {
                axis.values.iter().map(|value| values.iter().chain([value]).cloned().collect())
            });
            longer.collect()
        })
    }

    /// A variant's values as overrides, `key=value`.
    pub(super) fn overrides(&self, values: &[String]) -> Vec<String> {
        self.0.iter().zip(values).map(|(axis, value)| format!("{}={value}", axis.key)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn values(text: &str) -> Result<Vec<String>, String> {
        text.parse::<Axis>().map(|axis| axis.values)
    }

    #[test]
    fn values_are_listed_or_counted_out() {
        assert_eq!(values("a=0..0.3:0.1, 1").unwrap(), ["0", "0.1", "0.2", "0.3", "1"]);
        assert_eq!(values("a=07:30,../b.ron").unwrap(), ["07:30", "../b.ron"]);
        assert_eq!(values(r#"a=["x","y"],"p,\"q""#).unwrap(), [r#"["x","y"]"#, r#""p,\"q""#]);
        for faulty in ["a", "a=", "=1", "a=1,1", "a=1..5", "a=5..1:1", "a=0..1:1e-9", "seed=1"] {
            assert!(values(faulty).is_err(), "{faulty}");
        }
    }

    #[test]
    fn a_grid_has_every_combination() {
        let grid = |axes: &[&str]| Grid::new(axes.iter().map(|it| it.parse().unwrap()).collect());
        let variants = grid(&["a=1,2", "b=x,y"]).unwrap().variants();
        assert_eq!(variants, [["1", "x"], ["1", "y"], ["2", "x"], ["2", "y"]]);
        assert_eq!(grid(&[]).unwrap().variants().len(), 1);
        assert!(grid(&["a=1", "a=2"]).is_err() && grid(&["a=1..999:1", "b=1..99:1"]).is_err());
    }
}
