//! The things that a plan holds.

mod area;
mod building;
mod connector;
mod differences;
mod lane;
mod lots;
mod marker;
mod object;
mod road;
mod signals;
mod transit;
mod venue;
mod zone;

use flaneur_geom::{DVec2, to_millimetre};
use serde::{Deserialize, Serialize};

pub use area::{Area, AreaKind, Barrier, BarrierKind, Gate, Group, GroupKind};
pub use building::{Building, BuildingFunction, BuildingStructure, Colour, RoofShape};
pub use connector::{Connector, ConnectorKind};
pub use lane::{Direction, Lane, LaneKind, Marking, Side, Turn};
pub use lots::Lots;
pub use marker::{CrossingKind, LaneConnection, Marker, MarkerKind, Sign, TurnRestriction};
pub use object::{Affordance, Model, Object, ObjectKind};
pub use road::{Incline, Road, RoadClass, Structure};
pub use signals::{Controls, SignalGroup, SignalPlan, SignalStage, Signals};
pub use transit::{TrainStop, TransitLine};
pub use venue::{Venue, VenueKind};
pub use zone::{Source, Zone, ZoneRole};

use crate::Provenance;

/// Identifies an element within its plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ElementId(pub u64);

impl std::fmt::Display for ElementId {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(formatter)
    }
}

/// Declares [`Element`] with one variant per type, and the methods and conversions that they share.
macro_rules! elements {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// One thing in a plan.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Element {
            $($(#[$doc])* $name($name),)*
        }

        impl Element {
            /// Where it came from.
            pub fn provenance(&self) -> &Provenance {
                match self {
                    $(Self::$name(element) => &element.provenance,)*
                }
            }

            /// Where it came from, to be changed.
            pub fn provenance_mut(&mut self) -> &mut Provenance {
                match self {
                    $(Self::$name(element) => &mut element.provenance,)*
                }
            }
        }

        $(impl From<$name> for Element {
            fn from(element: $name) -> Self {
                Self::$name(element)
            }
        }

        impl<'a> TryFrom<&'a Element> for &'a $name {
            type Error = &'a Element;

            fn try_from(element: &'a Element) -> Result<Self, Self::Error> {
                match element {
                    Element::$name(inner) => Ok(inner),
                    other => Err(other),
                }
            }
        })*
    };
}

elements! {
    /// A street, path or track.
    Road,
    /// A building, or a part of one.
    Building,
    /// A park, square, water or other open area.
    Area,
    /// A wall, fence, hedge or rail.
    Barrier,
    /// A tree or a piece of furniture.
    Object,
    /// A mesh from a file.
    Model,
    /// Where people appear or leave.
    Zone,
    /// A named block or quarter.
    Group,
    /// Stairs, an escalator, a lift or a gate.
    Connector,
    /// The traffic lights of a junction or crossing.
    Signals,
    /// A bus or tram line.
    TransitLine,
    /// Where trains deliver people.
    TrainStop,
    /// A shop, restaurant, office or other place that people walk to.
    Venue,
}

impl Element {
    /// Its name, if it has one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Road(Road { name, .. })
            | Self::Building(Building { name, .. })
            | Self::Area(Area { name, .. })
            | Self::Object(Object { name, .. })
            | Self::Connector(Connector { name, .. })
            | Self::TransitLine(TransitLine { name, .. })
            | Self::TrainStop(TrainStop { name, .. })
            | Self::Venue(Venue { name, .. })
            | Self::Zone(Zone { name, .. }) => name.as_deref(),
            Self::Group(group) => Some(&group.name),
            Self::Barrier(_) | Self::Model(_) | Self::Signals(_) => None,
        }
    }

    /// Whether it is a platform, drawn as a path or as an area.
    pub fn is_platform(&self) -> bool {
        match self {
            Self::Road(road) => road.platform,
            Self::Area(area) => area.kind == AreaKind::Platform,
            _ => false,
        }
    }

    /// The points that give it its shape.
    pub fn points(&self) -> impl Iterator<Item = DVec2> + '_ {
        let (points, holes): (&[DVec2], &[Vec<DVec2>]) = match self {
            Self::Road(Road { points, .. })
            | Self::TransitLine(TransitLine { points, .. })
            | Self::Barrier(Barrier { points, .. }) => (points, &[]),
            Self::Building(Building { outline, .. })
            | Self::Area(Area { outline, .. })
            | Self::Zone(Zone { outline, .. })
            | Self::Group(Group { outline, .. }) => (&outline.outer, &outline.holes),
            Self::Object(Object { at, .. })
            | Self::Model(Model { at, .. })
            | Self::Venue(Venue { at, .. })
            | Self::TrainStop(TrainStop { at, .. })
            | Self::Signals(Signals { at, .. }) => (std::slice::from_ref(at), &[]),
            Self::Connector(connector) => (&connector.ends, &[]),
        };
        points.iter().chain(holes.iter().flatten()).copied()
    }

    /// Maps every point, including markers, doors and gates, through `to`, and rounds to the
    /// millimetre.
    pub fn move_points(&mut self, mut to: impl FnMut(DVec2) -> DVec2) {
        self.places_mut().into_iter().for_each(|point| *point = to_millimetre(to(*point)));
    }

    fn places_mut(&mut self) -> Vec<&mut DVec2> {
        fn at(gate: &mut Gate) -> &mut DVec2 {
            &mut gate.at
        }
        match self {
            Self::Road(road) => (road.points.iter_mut())
                .chain(road.markers.iter_mut().map(|marker| &mut marker.at))
                .chain(
                    road.restrictions
                        .iter_mut()
                        .flat_map(|it| it.via.iter_mut().chain([&mut it.at])),
                )
                .chain(road.connections.iter_mut().map(|connection| &mut connection.at))
                .collect(),
            Self::Building(it) => it.outline.points_mut().chain(&mut it.doors).collect(),
            Self::Area(it) => it.outline.points_mut().chain(it.gates.iter_mut().map(at)).collect(),
            Self::Barrier(it) => it.points.iter_mut().chain(it.gates.iter_mut().map(at)).collect(),
            Self::Zone(Zone { outline, .. }) | Self::Group(Group { outline, .. }) => {
                outline.points_mut().collect()
            }
            Self::Object(Object { at, .. })
            | Self::Model(Model { at, .. })
            | Self::Venue(Venue { at, .. })
            | Self::TrainStop(TrainStop { at, .. }) => vec![at],
            Self::Connector(it) => it.ends.iter_mut().collect(),
            Self::Signals(it) => {
                let groups = it.groups.iter_mut().map(|group| group.controls.point_mut());
                groups.chain([&mut it.at]).collect()
            }
            Self::TransitLine(it) => {
                let timed = it.timing_points.iter_mut().map(|it| &mut it.0);
                it.points.iter_mut().chain(&mut it.stops).chain(timed).collect()
            }
        }
    }
}
