//! Reads the values of one feature, and records which were guessed and which were unusable.

use std::ops::RangeInclusive;

use flaneur_plan::{Attribute, Element, Problem, Provenance};

use crate::layer::Feature;
use crate::tags::Tags;
use crate::units;

pub(super) struct Reader<'a> {
    feature: &'a Feature,
    pub tags: &'a Tags,
    pub provenance: Provenance,
    messages: Vec<String>,
}

impl<'a> Reader<'a> {
    pub fn new(feature: &'a Feature) -> Self {
        Self {
            feature,
            tags: &feature.tags,
            provenance: Provenance::imported(&feature.source),
            messages: Vec::new(),
        }
    }

    pub fn report(&mut self, message: String) {
        if !self.messages.contains(&message) {
            self.messages.push(message);
        }
    }

    pub fn name(&self) -> Option<String> {
        self.tags.get("name").map(str::to_owned)
    }

    pub fn guess(&mut self, attribute: Attribute) {
        self.provenance.guessed.insert(attribute);
    }

    /// The parsed value of a key. A value that cannot be parsed is reported and treated as missing.
    pub fn parsed<T>(&mut self, key: &str, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let text = self.tags.get(key)?;
        let value = parse(text);
        if value.is_none() {
            self.report(format!("{key}={text} is not a usable value, and was passed over"));
        }
        value
    }

    pub fn length(&mut self, key: &str, plausible: RangeInclusive<f64>) -> Option<f64> {
        self.parsed(key, |text| units::length(text).filter(|metres| plausible.contains(metres)))
            .map(to_centimetre)
    }

    pub fn number(&mut self, key: &str, plausible: RangeInclusive<f64>) -> Option<f64> {
        self.parsed(key, |text| units::number(text).filter(|number| plausible.contains(number)))
    }

    /// The valid elements, each with its provenance set, and the problems.
    pub fn finish(mut self, mut elements: Vec<Element>) -> (Vec<Element>, Vec<Problem>) {
        elements.retain_mut(|element| {
            *element.provenance_mut() = self.provenance.clone();
            element.validate().map_err(|cause| self.report(format!("left out: {cause}"))).is_ok()
        });
        let at = elements.first().and_then(|element| element.points().next());
        let at = at.or_else(|| self.feature.geometry.points().next());
        let problem =
            |message: String| Problem::new(message, Some(self.feature.source.clone()), at);
        (elements, self.messages.into_iter().map(problem).collect())
    }
}

/// Rounds to the centimetre, which keeps a plan's numbers short.
pub(super) fn to_centimetre(metres: f64) -> f64 {
    (metres * 100.0).round() / 100.0
}
