//! Regions: the pieces of ground with uniform attributes that a city is divided into.

use std::sync::Arc;

use flaneur_geom::Polygon;
use flaneur_plan::ElementId;
use serde::Serialize;

use super::{BuildingId, CrossingId, JunctionId, LaneId, ObjectId, WalkingAccess};

/// Declares an enum whose variants have the names that exports use.
macro_rules! named {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub enum $name {
            $($(#[$about])* #[serde(rename = $text)] $variant,)*
        }

        impl $name {
            /// Its name in exports.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}
pub(super) use named;

named! {
    /// How one moves in a region.
    Function {
        /// Along a skeleton, or across it.
        Lane = "lane",
        /// From one link to another.
        Intersection = "intersection",
        /// In any direction.
        Free = "free",
        /// Not at all. A building is entered by a door.
        Building = "building",
    }
}

named! {
    /// What a region is.
    #[non_exhaustive]
    RegionKind {
        /// A way for people beside a street.
        Sidewalk = "sidewalk",
        /// A path or a street for people.
        Footway = "footway",
        /// A flight of steps.
        Steps = "steps",
        /// A way for people over a carriageway or track.
        Crossing = "crossing",
        /// A lane or junction for general traffic.
        Carriageway = "carriageway",
        /// A bus lane.
        Bus = "bus",
        /// A cycle lane or path.
        Cycle = "cycle",
        /// A tram track.
        Tram = "tram",
        /// A railway track.
        Rail = "rail",
        /// A parking lane or car park.
        Parking = "parking",
        /// A raised strip between carriageways.
        Median = "median",
        /// A planted strip beside a street.
        Verge = "verge",
        /// Any paved area for people.
        Square = "square",
        /// A public green.
        Park = "park",
        /// A lawn, garden, field, wood or playground.
        Green = "green",
        /// A pond, river or sea.
        Water = "water",
        /// A building's footprint.
        Building = "building",
        /// What a tree, a bench or a pillar stands on.
        Obstacle = "obstacle",
        /// Land that no element covers: yards, forecourts and gaps.
        Ground = "ground",
    }
}

named! {
    /// A region's surface material. An obstacle has that of the region round it.
    #[non_exhaustive]
    Surface {
        /// Black bitumen.
        Asphalt = "asphalt",
        /// Bitumen painted for cyclists.
        CyclePaint = "cycle_paint",
        /// Bitumen painted for buses.
        BusPaint = "bus_paint",
        /// Slabs.
        Paving = "paving",
        /// Small stones, as on a square or a shared street.
        Setts = "setts",
        /// Grass.
        Grass = "grass",
        /// The floor of a wood.
        Forest = "forest",
        /// Sand or fine gravel.
        Sand = "sand",
        /// A railway's crushed stone.
        Ballast = "ballast",
        /// Water.
        Water = "water",
        /// Unknown.
        Bare = "bare",
    }
}

named! {
    /// Whether one can walk in a region.
    Walk {
        /// Yes.
        Safe = "safe",
        /// Yes, among traffic.
        Risky = "risky",
        /// No.
        No = "no",
    }
}

/// The part of the city that a region belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum Owner {
    /// A lane of a link.
    Lane(LaneId),
    /// A junction.
    Junction(JunctionId),
    /// A crossing.
    Crossing(CrossingId),
    /// A building.
    Building(BuildingId),
    /// An area of the plan.
    Area(ElementId),
    /// An object.
    Object(ObjectId),
    /// A mesh that the plan places.
    Model(ElementId),
    /// No element: the default ground.
    Ground,
}

/// One connected piece of one level. Regions of a level never overlap, and neighbours share their
/// vertices exactly.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Region {
    /// Its id in exports: unique, and unchanged by edits elsewhere in the plan.
    pub key: String,
    /// How one moves in it.
    pub function: Function,
    /// What it is.
    pub kind: RegionKind,
    /// What it is covered with.
    pub surface: Surface,
    /// Whether it lies one kerb height below its surroundings, as a carriageway does.
    pub sunken: bool,
    /// Whether one can walk in it.
    pub walk: Walk,
    /// The rules that limit who walks in it and when, if any. The regions of one link, gate or area
    /// share them.
    #[serde(skip)]
    pub access: Option<Arc<WalkingAccess>>,
    /// Its level; 0 is the ground.
    pub level: i8,
    /// The part of the city that it belongs to.
    pub owner: Owner,
    /// The element of the plan that it comes from; for a junction, its main road.
    pub element: Option<ElementId>,
    /// The building that it is a passage through.
    pub under: Option<BuildingId>,
    /// Whether it is the part of a bridge or tunnel that is too near the ground to leave headroom,
    /// and so takes the place of the ground.
    #[serde(skip)]
    pub replaces_ground: bool,
    /// Its shape: valid, on the millimetre grid, the outer ring anticlockwise.
    pub polygon: Polygon,
}
