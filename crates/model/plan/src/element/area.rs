//! Open areas, barriers with their gates, and named groups.

use flaneur_geom::{DVec2, Polygon};
use serde::{Deserialize, Serialize};

use crate::{Access, Lots, Provenance, is_default};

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
    /// Something solid other than a building, such as a pillar on a floor.
    Obstacle,
    /// Land with no surface of its own, such as a military site, which only has access rules.
    Land,
    /// A platform for trains, trams or buses. It continues through buildings.
    Platform,
    /// A public hall or concourse inside a building.
    Hall,
}

impl AreaKind {
    /// Whether the area takes the ground of a building that it overlaps.
    pub fn passes_through_buildings(self) -> bool {
        matches!(self, Self::Platform | Self::Hall)
    }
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
    /// Whether the barrier blocks sight.
    pub fn is_opaque(self) -> bool {
        matches!(self, Self::Hedge | Self::Wall)
    }
}

/// An opening in a barrier or in an area's fence. A ticket gate is a
/// [`Connector`](crate::Connector).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Gate {
    /// The centre of the opening, on or near the barrier.
    pub at: DVec2,
    /// The width, in metres.
    pub width: f64,
    /// The rules for those who walk through it. With none, it is open to all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
}

impl Gate {
    /// A gate that is `width` metres wide.
    pub fn new(at: DVec2, width: f64) -> Self {
        Self { at, width, access: Access::default() }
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
    /// The outline. Roads and buildings inside it have priority over the area.
    pub outline: Polygon,
    /// Its level; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// The storey that it lies on: see [`Road::storey`](crate::Road::storey).
    #[serde(default, skip_serializing_if = "is_default")]
    pub storey: Option<f64>,
    /// Whether pedestrians keep off the area, as they do off a crop, a thicket or a flower bed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: bool,
    /// The rules for walking on all ground inside the outline, except on roads and paths.
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
    /// The barrier round the area. It is open at the gates and where a path crosses it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fence: Option<BarrierKind>,
    /// The openings in the fence.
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
            storey: None,
            closed: false,
            access: Access::default(),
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
    /// The openings in the barrier.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gates: Vec<Gate>,
    /// Whether the barrier is also open wherever it lies on a road or path. Imported barriers are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub yields: bool,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Barrier {
    /// A barrier on the ground, with no gates.
    pub fn new(kind: BarrierKind, points: Vec<DVec2>) -> Self {
        let provenance = Provenance::default();
        Self { kind, points, level: 0, gates: Vec::new(), yields: false, provenance }
    }
}

/// A level of the town's hierarchy that a user can draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum GroupKind {
    /// Several blocks and roads.
    Quarter,
    /// Buildings and areas that belong together.
    Block,
}

/// A named outline that makes its contents one block or quarter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Group {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: GroupKind,
    /// The outline. Whatever has its centre inside belongs to the group.
    pub outline: Polygon,
    /// Whether the editor refits the outline and its contents when the roads round it change.
    #[serde(default, skip_serializing_if = "is_default")]
    pub follows_roads: bool,
    /// The settings from which its buildings were generated. Those are separate elements.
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
