//! Traffic lights: signal groups, stages and time-of-day plans.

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
    /// The signal groups. If empty, each approach and each crossing gets its own group.
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Vec<SignalGroup>,
    /// The time-of-day signal plans. If empty, a safe plan is generated.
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

/// A set of lights that always show the same aspect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalGroup {
    /// The name by which stages refer to the group.
    pub name: String,
    /// The traffic that the group controls.
    pub controls: Controls,
}

impl SignalGroup {
    /// A named group.
    pub fn new(name: impl Into<String>, controls: Controls) -> Self {
        Self { name: name.into(), controls }
    }
}

/// The traffic that a signal group controls.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Controls {
    /// The vehicles of one approach.
    Vehicles {
        /// Identifies the approach: the one whose stop line is nearest to this point.
        from: DVec2,
        /// The turns that are controlled; if empty, all that no other group names.
        #[serde(default, skip_serializing_if = "is_default")]
        turns: Vec<Turn>,
    },
    /// The people at one crossing.
    People {
        /// Identifies the crossing: the one nearest to this point.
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

/// A cycle of stages, which runs from its hour until the next plan's hour.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalPlan {
    /// The hour of the day at which it takes over.
    #[serde(default, skip_serializing_if = "is_default")]
    pub from_hour: f64,
    /// The seconds after midnight at which a cycle begins. Offsets coordinate junctions that have
    /// the same cycle length.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: f64,
    /// The stages, in order.
    pub stages: Vec<SignalStage>,
}

impl SignalPlan {
    /// A plan for the whole day.
    pub fn new(stages: Vec<SignalStage>) -> Self {
        Self { stages, ..Self::default() }
    }

    /// The cycle length, in seconds.
    pub fn cycle(&self) -> f64 {
        self.stages.iter().map(SignalStage::duration).sum()
    }
}

/// A green period for some groups, followed by amber and all-red. A group that is also green in the
/// next stage stays green throughout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct SignalStage {
    /// The names of the groups that have green.
    pub green: Vec<String>,
    /// The green time, in seconds.
    pub seconds: f64,
    /// The amber time, in seconds.
    #[serde(default = "SignalStage::usual_amber")]
    pub amber: f64,
    /// The all-red time in which the junction empties, in seconds.
    #[serde(default = "SignalStage::usual_clearance")]
    pub clearance: f64,
}

impl SignalStage {
    /// A stage with the amber and clearance of a 50 km/h street.
    pub fn new(green: Vec<String>, seconds: f64) -> Self {
        Self { green, seconds, amber: Self::usual_amber(), clearance: Self::usual_clearance() }
    }

    /// The sum of the green, amber and clearance times, in seconds.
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
