//! Traffic lights: what switches together, in which order, and at what time of day.

use flaneur_geom::DVec2;
use serde::{Deserialize, Serialize};

use crate::{Provenance, Turn, is_default};

/// The lights of one junction, or of one crossing between junctions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Signals {
    /// A point of the junction or crossing.
    pub at: DVec2,
    /// What switches together. If empty, each approach and each crossing is a group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Vec<SignalGroup>,
    /// The timings through the day. If empty, a safe one is generated.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plans: Vec<SignalPlan>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Signals {
    /// Lights with generated groups and timings.
    pub fn new(at: DVec2) -> Self {
        Self { at, groups: Vec::new(), plans: Vec::new(), provenance: Provenance::default() }
    }
}

/// Lights that always show the same.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalGroup {
    /// What stages call it.
    pub name: String,
    /// Whom it is for.
    pub controls: Controls,
}

impl SignalGroup {
    /// A named group.
    pub fn new(name: impl Into<String>, controls: Controls) -> Self {
        Self { name: name.into(), controls }
    }
}

/// Whom a group of lights is for.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Controls {
    /// The vehicles of one approach.
    Vehicles {
        /// A point that is nearer to its stop line than to any other.
        from: DVec2,
        /// Only those that make these turns; if empty, all that no other group names.
        #[serde(default, skip_serializing_if = "is_default")]
        turns: Vec<Turn>,
    },
    /// The people at one crossing.
    People {
        /// A point that is nearer to it than to any other.
        at: DVec2,
    },
}

impl Controls {
    /// The point that names its approach or crossing.
    pub fn point(&self) -> DVec2 {
        let (Self::Vehicles { from: point, .. } | Self::People { at: point }) = self;
        *point
    }

    pub(super) fn point_mut(&mut self) -> &mut DVec2 {
        let (Self::Vehicles { from: point, .. } | Self::People { at: point }) = self;
        point
    }
}

/// Stages that repeat, from an hour of the day until the next plan's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalPlan {
    /// The hour of the day at which it takes over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_hour: f64,
    /// The seconds after midnight at which a cycle begins. Junctions with one cycle length keep
    /// in step by it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: f64,
    /// In order.
    pub stages: Vec<SignalStage>,
}

impl SignalPlan {
    /// A plan for the whole day.
    pub fn new(stages: Vec<SignalStage>) -> Self {
        Self { stages, ..Self::default() }
    }

    /// The seconds after which it repeats.
    pub fn cycle(&self) -> f64 {
        self.stages.iter().map(SignalStage::duration).sum()
    }
}

/// A time of green for some groups, with the change that ends it. A group that is green in the
/// next stage too stays so.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalStage {
    /// The names of the groups.
    pub green: Vec<String>,
    /// How long they are green.
    pub seconds: f64,
    /// The seconds of amber after that.
    #[serde(default = "SignalStage::usual_amber")]
    pub amber: f64,
    /// The seconds of red after that, in which the junction empties.
    #[serde(default = "SignalStage::usual_clearance")]
    pub clearance: f64,
}

impl SignalStage {
    /// A stage with the amber and clearance of a 50 km/h street.
    pub fn new(green: Vec<String>, seconds: f64) -> Self {
        Self { green, seconds, amber: Self::usual_amber(), clearance: Self::usual_clearance() }
    }

    /// Its green, amber and clearance together.
    pub fn duration(&self) -> f64 {
        self.seconds + self.amber + self.clearance
    }

    fn usual_amber() -> f64 {
        3.0
    }

    fn usual_clearance() -> f64 {
        2.0
    }
}
