//! Streets, paths and tracks.

use flaneur_geom::{DVec2, Skeleton};
use serde::{Deserialize, Serialize};

use crate::{
    Access, CrossingKind, Direction, Lane, LaneConnection, LaneKind, Marker, MarkerKind,
    Provenance, Side, TurnRestriction, is_default,
};

/// The functional class of a road, from the highest to the lowest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum RoadClass {
    /// For motor vehicles only.
    Motorway,
    /// A main road.
    Primary,
    /// A road between districts.
    Secondary,
    /// A road through a district.
    Tertiary,
    /// A local street.
    Residential,
    /// A street that people share with slow vehicles.
    Living,
    /// An alley, drive or track.
    Service,
    /// A street for people.
    Pedestrian,
    /// A path for people.
    Footway,
    /// A flight of steps.
    Steps,
    /// A path for cyclists.
    Cycleway,
    /// A tram track that is drawn apart from any street that it runs in.
    Tramway,
    /// A railway track.
    Railway,
}

impl RoadClass {
    /// Whether the road is built for motor vehicles. Only streets shape a junction's kerbs.
    pub fn is_street(self) -> bool {
        self <= Self::Service
    }

    /// Whether the road is built for pedestrians.
    pub fn is_for_walking(self) -> bool {
        matches!(self, Self::Pedestrian | Self::Footway | Self::Steps)
    }

    /// The usual speed limit, in kilometres an hour.
    pub fn usual_speed_kmh(self) -> f64 {
        match self {
            Self::Motorway => 100.0,
            Self::Railway => 80.0,
            Self::Primary | Self::Secondary | Self::Tertiary | Self::Tramway => 50.0,
            Self::Residential => 30.0,
            Self::Service | Self::Cycleway => 20.0,
            Self::Living | Self::Pedestrian | Self::Footway | Self::Steps => 10.0,
        }
    }

    /// The usual cross-section, from left to right.
    pub fn usual_lanes(self, driving_side: Side) -> Vec<Lane> {
        use LaneKind::{Car, Cycle, Median, Rail, Sidewalk, Tram};
        let single = |kind: LaneKind, width: f64| vec![Lane::new(kind, width, Direction::Both)];
        let (half, middle): (&[(LaneKind, f64)], Option<LaneKind>) = match self {
            Self::Motorway => (&[(Car, 3.5), (Car, 3.5)], Some(Median)),
            Self::Primary => (&[(Sidewalk, 3.5), (Car, 3.25), (Car, 3.25)], None),
            Self::Secondary => (&[(Sidewalk, 3.0), (Cycle, 1.5), (Car, 3.25)], None),
            Self::Tertiary => (&[(Sidewalk, 3.0), (Car, 3.25)], None),
            Self::Residential => (&[(Sidewalk, 2.5), (Car, 3.0)], None),
            Self::Living => return single(Car, 5.0),
            Self::Service => return single(Car, 3.5),
            Self::Pedestrian => return single(Sidewalk, 6.0),
            Self::Footway | Self::Steps => return single(Sidewalk, 2.5),
            Self::Cycleway => return single(Cycle, 2.0),
            Self::Tramway => return single(Tram, 2.6),
            Self::Railway => return single(Rail, Rail.usual_width()),
        };
        let lane = |&(kind, width): &(LaneKind, f64), side: Side| {
            let way = if side == driving_side { Direction::Forward } else { Direction::Backward };
            Lane::new(kind, width, if kind.is_raised() { Direction::Both } else { way })
        };
        let mut lanes: Vec<Lane> = (half.iter().map(|part| lane(part, Side::Left)))
            .chain(middle.map(|kind| Lane::new(kind, kind.usual_width(), Direction::Both)))
            .chain(half.iter().rev().map(|part| lane(part, Side::Right)))
            .collect();
        Lane::mark(&mut lanes);
        lanes
    }
}

/// The structure that carries or covers a road.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Structure {
    /// Nothing.
    #[default]
    Open,
    /// A bridge.
    Bridge,
    /// A tunnel.
    Tunnel,
    /// A building, which the road passes through.
    Passage,
}

/// How a road climbs from its first point to its last.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Incline {
    /// It rises, at an unknown grade.
    Up,
    /// It falls, at an unknown grade.
    Down,
    /// Its grade in percent, which is negative if it falls.
    Percent(f64),
    /// Its grade in percent, whichever end is the higher.
    EitherWay(f64),
}

impl Incline {
    /// The incline from the last point to the first.
    pub fn reversed(self) -> Self {
        match self {
            Self::Up => Self::Down,
            Self::Down => Self::Up,
            Self::Percent(percent) => Self::Percent(-percent),
            Self::EitherWay(_) => self,
        }
    }
}

/// A centre line with a cross-section.
///
/// Roads on the same level join wherever they cross. Roads on different levels join only where they
/// share a point.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Road {
    /// Its name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub name: Option<String>,
    /// Its functional class.
    pub class: RoadClass,
    /// The points that it runs through.
    pub points: Vec<DVec2>,
    /// Whether it is a spline through the points, rather than straight between them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub smooth: bool,
    /// The cross-section, from left to right. If a file omits it, the class's default is used.
    #[serde(default)]
    pub lanes: Vec<Lane>,
    /// How far the middle of its roadway lies to the left of its line, in metres.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: f64,
    /// The vertical layer, like OpenStreetMap's `layer`; 0 is the ground.
    #[serde(default, skip_serializing_if = "is_default")]
    pub level: i8,
    /// What carries or covers it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub structure: Structure,
    /// The storey that it lies on, like OpenStreetMap's `level`; 0 is the street. Unlike
    /// [`Road::level`], it implies a height.
    #[serde(default, skip_serializing_if = "is_default")]
    pub storey: Option<f64>,
    /// How it climbs, if that is known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub incline: Option<Incline>,
    /// The direction in which it carries people, if it is an escalator or a moving walkway.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conveyor: Option<Direction>,
    /// Whether it is a platform for trains, trams or buses.
    #[serde(default, skip_serializing_if = "is_default")]
    pub platform: bool,
    /// Whether it is a part of a roundabout.
    #[serde(default, skip_serializing_if = "is_default")]
    pub roundabout: bool,
    /// For a path, the kind of crossing that it makes over the streets that it meets.
    #[serde(default, skip_serializing_if = "is_default")]
    pub crossing: Option<CrossingKind>,
    /// The speed limit, in km/h; if `None`, the class's default.
    #[serde(default, skip_serializing_if = "is_default")]
    pub speed_kmh: Option<f64>,
    /// The speed limit of the traffic from the last point to the first, in km/h, if it differs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backward_speed_kmh: Option<f64>,
    /// Exceptions to the modes that its lane kinds allow.
    #[serde(default, skip_serializing_if = "is_default")]
    pub access: Access,
    /// Its crossings, signs, bollards, gates and stated heights.
    #[serde(default, skip_serializing_if = "is_default")]
    pub markers: Vec<Marker>,
    /// The turns that may not be made from it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub restrictions: Vec<TurnRestriction>,
    /// Overrides of the lane links that its junctions generate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub connections: Vec<LaneConnection>,
    /// Where it came from.
    #[serde(default, skip_serializing_if = "is_default")]
    pub provenance: Provenance,
}

impl Road {
    /// How far the skeleton of a smooth road may lie from its spline, in metres.
    pub const SPLINE_TOLERANCE: f64 = 0.02;
    /// How far the skeleton of any other road may cut a corner, in metres.
    pub const CORNER_TOLERANCE: f64 = 0.2;

    /// A road on the ground, straight between its points, with its class's usual lanes.
    pub fn new(points: Vec<DVec2>, class: RoadClass, driving_side: Side) -> Self {
        Self {
            name: None,
            class,
            points,
            smooth: false,
            lanes: class.usual_lanes(driving_side),
            offset: 0.0,
            level: 0,
            structure: Structure::Open,
            storey: None,
            incline: None,
            conveyor: None,
            platform: false,
            roundabout: false,
            crossing: None,
            speed_kmh: None,
            backward_speed_kmh: None,
            access: Access::default(),
            markers: Vec::new(),
            restrictions: Vec::new(),
            connections: Vec::new(),
            provenance: Provenance::default(),
        }
    }

    /// Whether it is steps, or a path that climbs from one storey to another.
    pub fn is_flight(&self) -> bool {
        self.class == RoadClass::Steps
            || (self.class.is_for_walking() && self.incline.is_some() && self.storey.is_none())
    }

    /// The points at which its height is stated, each with that height in metres.
    pub fn heights(&self) -> impl Iterator<Item = (DVec2, f64)> + '_ {
        self.markers.iter().filter_map(|marker| match marker.kind {
            MarkerKind::Height(height) => Some((marker.at, height)),
            _ => None,
        })
    }

    /// The total width of its lanes, in metres.
    pub fn width(&self) -> f64 {
        self.lanes.iter().map(|lane| lane.width).sum()
    }

    /// The road's skeleton, and the distance along it of each of the road's points. The skeleton
    /// passes exactly through each point `i` for which `exact(i)` is true. `None` if the road has
    /// no length.
    pub fn skeleton(&self, exact: impl Fn(usize) -> bool) -> Option<(Skeleton, Vec<f64>)> {
        if self.smooth {
            return Skeleton::spline(&self.points, Self::SPLINE_TOLERANCE);
        }
        // Pedestrians turn on the spot, so a path's corners need no rounding.
        let sharp = |point: usize| self.class.is_for_walking() || exact(point);
        Skeleton::rounded(
            &self.points,
            |point| {
                if sharp(point) { 0.0 } else { Self::CORNER_TOLERANCE }
            },
        )
    }
}
