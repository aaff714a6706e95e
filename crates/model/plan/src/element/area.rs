//! Open areas, what encloses them, and what groups them.

use flaneur_geom::{DVec2, Polygon};
use serde::{Deserialize, Serialize};

use crate::{Lots, Provenance, is_default};

/// What an open area is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum AreaKind {
    /// Any paved area for people, a floor included.
    Square,
    /// A public green.
    Park,
    /// A lawn, garden or field.
    Grass,
    /// Land under trees.
    Wood,
    /// A playground, pitch or beach.
    Sand,
    /// A car park.
    Parking,
    /// A pond, river or sea.
    Water,
    /// Something solid that is no building, such as a pillar on a floor.
    Obstacle,
}

/// What a barrier is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BarrierKind {
    /// A guard rail.
    Rail,
    /// A fence.
    Fence,
    /// A hedge.
    Hedge,
    /// A wall.
    Wall,
}

impl BarrierKind {
    /// Whether it hides what is behind it.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Hedge | Self::Wall)
    }
}

/// A way through a barrier.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Gate {
    /// Its middle, on or near the barrier.
    pub at: DVec2,
    /// How wide it is.
    pub width: f64,
}

impl Gate {
    /// A gate of some width.
    pub fn new(at: DVec2, width: f64) -> Self {
        Self { at, width }
    }
}

/// A park, square, water or other open area.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Area {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// What it is.
    pub kind: AreaKind,
    /// Its shape. Roads and buildings take their ground out of it.
    pub outline: Polygon,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// Whether people keep off it, as they do off a crop, a thicket or a flower bed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: bool,
    /// What encloses it. It is open at the gates, and where a path runs through.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fence: Option<BarrierKind>,
    /// The ways through its fence.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Gate>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Area {
    /// An open area on the ground.
    pub fn new(kind: AreaKind, outline: Polygon) -> Self {
        let provenance = Provenance::default();
        Self {
            name: None,
            kind,
            outline,
            level: 0,
            closed: false,
            fence: None,
            gates: Vec::new(),
            provenance,
        }
    }
}

/// A line that people cannot cross.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Barrier {
    /// What it is made of.
    pub kind: BarrierKind,
    /// The points that it runs through.
    pub points: Vec<DVec2>,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// The ways through it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Gate>,
    /// Whether it is also open wherever it lies on a road or path, as a mapped one is.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yields: bool,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Barrier {
    /// A barrier on the ground, with no way through.
    pub fn new(kind: BarrierKind, points: Vec<DVec2>) -> Self {
        let provenance = Provenance::default();
        Self { kind, points, level: 0, gates: Vec::new(), yields: false, provenance }
    }
}

/// A level of the town's hierarchy that can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GroupKind {
    /// Several blocks and roads.
    Quarter,
    /// Buildings and areas that belong together.
    Block,
}

/// A line drawn round things, to give them one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Group {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: GroupKind,
    /// What has its middle in here belongs to it.
    pub outline: Polygon,
    /// Whether the editor fits it again, with what fills it, when the roads round it change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_roads: bool,
    /// What the editor built it up from. The buildings are elements of their own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lots: Option<Lots>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Group {
    /// A named group.
    pub fn new(kind: GroupKind, name: impl Into<String>, outline: Polygon) -> Self {
        let (name, provenance) = (name.into(), Provenance::default());
        Self { name, kind, outline, follows_roads: false, lots: None, provenance }
    }
}
