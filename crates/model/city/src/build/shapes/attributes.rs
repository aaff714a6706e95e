//! The attributes of each kind of lane and area, and their priorities in the overlay.

use flaneur_plan::{AreaKind, LaneKind, RoadClass};

use crate::{Function, Link, RegionKind, Surface, Walk};

/// The priority of a claim, from the lowest to the highest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Priority {
    Ground,
    /// The paving between a mapped sidewalk and what lies beside it.
    Apron,
    /// Open areas. The smaller of two wins.
    Area,
    Railway,
    /// A path where it runs into a street.
    Mouth,
    Sidewalk,
    Cycleway,
    Tramway,
    Carriageway,
    Junction,
    /// Paths outrank streets, because a path's position is mapped and a street's width is mostly
    /// guessed.
    Path,
    Fork,
    /// Buildings, connectors and obstacle areas. The smaller of two wins.
    Solid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Way {
    None,
    Street,
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Attributes {
    pub function: Function,
    pub kind: RegionKind,
    pub surface: Surface,
    pub walk: Walk,
    pub sunken: bool,
    pub way: Way,
}

impl Attributes {
    pub const GROUND: Self = Self::free(RegionKind::Ground, Surface::Bare, Walk::Safe);
    pub const BUILDING: Self = Self {
        function: Function::Building,
        ..Self::free(RegionKind::Building, Surface::Bare, Walk::No)
    };

    const fn free(kind: RegionKind, surface: Surface, walk: Walk) -> Self {
        Self { function: Function::Free, kind, surface, walk, sunken: false, way: Way::None }
    }

    pub const fn obstacle_on(surface: Surface) -> Self {
        Self::free(RegionKind::Obstacle, surface, Walk::No)
    }

    pub fn of_area(kind: AreaKind) -> Self {
        match kind {
            AreaKind::Square => Self::free(RegionKind::Square, Surface::Setts, Walk::Safe),
            AreaKind::Platform | AreaKind::Hall => {
                Self::free(RegionKind::Square, Surface::Paving, Walk::Safe)
            }
            AreaKind::Park => Self::free(RegionKind::Park, Surface::Grass, Walk::Safe),
            AreaKind::Wood => Self::free(RegionKind::Green, Surface::Forest, Walk::Safe),
            AreaKind::Sand => Self::free(RegionKind::Green, Surface::Sand, Walk::Safe),
            AreaKind::Parking => Self::free(RegionKind::Parking, Surface::Asphalt, Walk::Risky),
            AreaKind::Water => Self::free(RegionKind::Water, Surface::Water, Walk::No),
            AreaKind::Land => Self::GROUND,
            AreaKind::Obstacle => Self::obstacle_on(Surface::Paving),
            _ => Self::free(RegionKind::Green, Surface::Grass, Walk::Safe),
        }
    }

    pub fn of_lane(link: &Link, lane: LaneKind) -> Self {
        let is_street = link.class.is_street();
        let among_traffic = if link.class == RoadClass::Motorway { Walk::No } else { Walk::Risky };
        let (kind, surface, walk) = match (lane, link.class) {
            (LaneKind::Sidewalk, RoadClass::Steps) => {
                (RegionKind::Steps, Surface::Paving, Walk::Safe)
            }
            (LaneKind::Sidewalk, RoadClass::Pedestrian) => {
                (RegionKind::Footway, Surface::Setts, Walk::Safe)
            }
            (LaneKind::Sidewalk, _) if is_street => {
                (RegionKind::Sidewalk, Surface::Paving, Walk::Safe)
            }
            (LaneKind::Sidewalk, _) => (RegionKind::Footway, Surface::Paving, Walk::Safe),
            (LaneKind::Median, RoadClass::Motorway) => {
                (RegionKind::Median, Surface::Grass, Walk::No)
            }
            (LaneKind::Median, _) => (RegionKind::Median, Surface::Paving, Walk::Safe),
            (LaneKind::Verge, _) => (RegionKind::Verge, Surface::Grass, Walk::Safe),
            (LaneKind::Rail, _) => (RegionKind::Rail, Surface::Ballast, Walk::No),
            (LaneKind::Tram, _) => (RegionKind::Tram, Surface::Asphalt, among_traffic),
            (LaneKind::Cycle, _) => (RegionKind::Cycle, Surface::CyclePaint, among_traffic),
            (LaneKind::Bus, _) => (RegionKind::Bus, Surface::BusPaint, among_traffic),
            (LaneKind::Parking, _) => (RegionKind::Parking, Surface::Asphalt, among_traffic),
            (_, RoadClass::Living) => (RegionKind::Carriageway, Surface::Setts, Walk::Safe),
            _ => (RegionKind::Carriageway, Surface::Asphalt, among_traffic),
        };
        let has_kerbs =
            (is_street && link.class != RoadClass::Living) || link.class == RoadClass::Tramway;
        Self {
            function: Function::Lane,
            kind,
            surface,
            walk,
            sunken: has_kerbs && !lane.is_raised(),
            way: if is_street { Way::Street } else { Way::Path },
        }
    }

    /// Whether the ground was laid for people to walk on.
    pub fn is_for_walking(self) -> bool {
        use RegionKind::{Footway, Sidewalk, Square, Steps};
        matches!(self.kind, Sidewalk | Footway | Steps | Square)
    }

    /// The same attributes for a region inside a junction.
    pub fn at_junction(self) -> Self {
        Self { function: Function::Intersection, ..self }
    }

    /// The priority of a surface where two lanes cross in a junction. Raised lanes have none.
    pub fn precedence(self) -> Option<u8> {
        match self.kind {
            RegionKind::Cycle => Some(0),
            RegionKind::Bus => Some(1),
            RegionKind::Carriageway | RegionKind::Parking => Some(2),
            RegionKind::Tram => Some(3),
            _ => None,
        }
    }
}
