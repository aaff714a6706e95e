//! Where an element and each of its values came from.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::is_default;

/// A property of an element, or a few that belong together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Attribute {
    /// Points, outline or position.
    Shape,
    /// Class, kind or function.
    Kind,
    /// The name.
    Name,
    /// Level and structure.
    Level,
    /// Which lanes a road has between its kerbs.
    Lanes,
    /// How wide those lanes are.
    Width,
    /// What a road has beyond its kerbs.
    Sidewalks,
    /// The speed limit.
    Speed,
    /// Access rules and turn restrictions.
    Access,
    /// Crossings, signs and bollards on a road.
    Markers,
    /// The height.
    Height,
    /// The number of storeys.
    Storeys,
    /// The roof's shape and height.
    Roof,
    /// How often a line runs.
    Headway,
    /// Doors or gates.
    Doors,
    /// Colours and surfaces.
    Appearance,
    /// Which way an object faces.
    Heading,
}

/// Where an attribute's value came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Origin {
    /// The map states it.
    Mapped,
    /// Flaneur inferred it, or took a default.
    Guessed,
    /// A person set it.
    Edited,
}

/// Where an element came from. That of a drawn element is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Provenance {
    /// The object of the map that it was imported from, such as `way/123`.
    #[serde(skip_serializing_if = "is_default")]
    pub source: Option<String>,
    /// The attributes that the map did not state.
    #[serde(skip_serializing_if = "is_default")]
    pub guessed: BTreeSet<Attribute>,
    /// The attributes that a user has edited since the import.
    #[serde(skip_serializing_if = "is_default")]
    pub edited: BTreeSet<Attribute>,
}

impl Provenance {
    /// The provenance of an element imported from `source`, with nothing guessed yet.
    pub fn imported(source: impl Into<String>) -> Self {
        Self { source: Some(source.into()), ..Self::default() }
    }

    /// Where an attribute's value came from.
    pub fn origin(&self, attribute: Attribute) -> Origin {
        if self.guessed.contains(&attribute) {
            Origin::Guessed
        } else if self.source.is_none() || self.edited.contains(&attribute) {
            Origin::Edited
        } else {
            Origin::Mapped
        }
    }

    /// Returns the mapped value if there is one. Otherwise records the attribute as guessed and
    /// returns `guess`.
    pub fn or_guess<T>(&mut self, attribute: Attribute, mapped: Option<T>, guess: T) -> T {
        if mapped.is_none() {
            self.guessed.insert(attribute);
        }
        mapped.unwrap_or(guess)
    }

    pub(crate) fn note_edit(&mut self, attribute: Attribute) {
        self.guessed.remove(&attribute);
        if self.source.is_some() {
            self.edited.insert(attribute);
        }
    }
}
