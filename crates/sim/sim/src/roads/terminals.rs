//! The points where a town's vehicles begin and end their trips, and the choice among them.

use flaneur_plan::{RoadClass, Traveller, WeekTime};
use flaneur_world::Kind;
use flaneur_world::driving::{Network, Place};
use glam::DVec2;

use crate::rng::Rng;

/// The median straight-line length of a trip where the map is large enough, in metres.
const MEDIAN_TRIP: f32 = 2200.0;
/// The standard deviation of the logarithm of that length, which is log-normal.
const TRIP_SPREAD: f32 = 0.5;
/// A vehicle stops within this many metres of its door.
const KERB_REACH: f64 = 80.0;
/// A place in another city counts as the same one within this distance, in metres.
pub(super) const MOVED: f64 = 15.0;

/// A place on a road as a point and a direction of travel, which mean the same in an edited city.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Pose {
    pub at: DVec2,
    heading: DVec2,
}

impl Pose {
    pub fn of(network: &Network, place: Place) -> Self {
        let (at, heading) = network.locate(place);
        Self { at, heading }
    }

    /// Whether the direction of travel at a place is within 60° of this one.
    pub fn faces_like(self, network: &Network, place: Place) -> bool {
        network.locate(place).1.dot(self.heading) > 0.5
    }
}

/// The weight of one lane that enters or leaves the map, by the class of its road. The weights are
/// estimates of the hourly flow of motor vehicles in such a lane of a town, in hundreds.
fn driving_weight(class: RoadClass) -> f32 {
    match class {
        RoadClass::Motorway => 12.0,
        RoadClass::Primary => 7.0,
        RoadClass::Secondary => 5.0,
        RoadClass::Tertiary => 2.5,
        RoadClass::Residential => 0.4,
        _ => 0.05,
    }
}

/// The weight of a road or path by which bicycles enter or leave the map, relative to a local
/// street. The weights are estimates.
fn cycling_weight(class: RoadClass) -> f32 {
    match class {
        RoadClass::Cycleway => 3.0,
        RoadClass::Primary | RoadClass::Secondary | RoadClass::Tertiary | RoadClass::Footway => 2.0,
        RoadClass::Residential => 1.0,
        _ => 0.2,
    }
}

/// The weight of an entry or an exit for a car or a bicycle; `None` if through traffic of that kind
/// may not use it.
fn weight(network: &Network, place: Place, kind: Kind) -> Option<f32> {
    /// The factor on the weight of a lane that is too narrow for a car.
    const NARROW: f32 = 0.1;
    let (link, lanes) = (&network.city()[network.link(place)], network.lanes_for(place, kind));
    let weight = match kind {
        Kind::Bike => cycling_weight(link.class),
        _ if network.suits(place, kind) => driving_weight(link.class) * lanes as f32,
        _ => driving_weight(link.class) * NARROW,
    };
    (lanes > 0 && !link.is_destination_only(Traveller::new(kind.mode(), WeekTime::USUAL)))
        .then_some(weight)
}

/// The share of the trip ends on a map of some size, in metres, that are at its edge.
///
/// Straight trips of mean length `L`, spread evenly in all directions, cross the outline of a convex
/// area `L / c` times for each of their ends inside it. `c` is the area's mean chord: π times its
/// size over its perimeter.
fn share_at_edge(size: DVec2) -> f32 {
    /// The greatest share, so that the doors of a small map get some traffic too.
    const MOST: f32 = 0.8;
    let mean_trip = MEDIAN_TRIP * (TRIP_SPREAD.powi(2) / 2.0).exp();
    let mean_chord =
        (std::f64::consts::PI * size.element_product() / (2.0 * size.element_sum())) as f32;
    (mean_trip / (mean_trip + mean_chord)).min(MOST)
}

/// One end of a trip.
#[derive(Clone, Copy)]
pub(super) enum Terminal {
    MapEdge(Pose),
    Door(DVec2),
}

/// The ways on to and off a map, each with its weight, and its doors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terminals {
    /// The entries and the exits: first those for motor vehicles, then those for bicycles.
    map_edges: [[Vec<(Pose, f32)>; 2]; 2],
    doors: Vec<DVec2>,
    /// The share of trip ends that are at the edge.
    at_edge: f32,
    /// The longer side of the map, in metres.
    across: f64,
}

impl Terminals {
    pub(crate) fn new(network: &Network) -> Self {
        /// With fewer doors than this, trips also begin along the streets.
        const ENOUGH: usize = 20;
        let city = network.city();
        let across = city.extent().size().max_element();
        let map_edges = |kind: Kind| {
            let weighed = |place| Some((Pose::of(network, place), weight(network, place, kind)?));
            [
                network.entries().filter_map(weighed).collect(),
                network.exits().filter_map(weighed).collect(),
            ]
        };
        let mut doors: Vec<DVec2> = city.doors().iter().map(|door| door.at).collect();
        if doors.len() < ENOUGH {
            doors.extend(network.middles().map(|place| network.locate(place).0));
        }
        Self {
            map_edges: [Kind::Car, Kind::Bike].map(map_edges),
            doors,
            at_edge: share_at_edge(city.extent().size()),
            across,
        }
    }

    /// The points of the doors and of the ways on to and off the map.
    pub(crate) fn points(&self) -> impl Iterator<Item = DVec2> + '_ {
        let edges = self.map_edges.iter().flatten().flatten().map(|(pose, _)| pose.at);
        edges.chain(self.doors.iter().copied())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.doors.is_empty()
    }

    /// Draws an origin (`end` 0) or a destination (`end` 1).
    fn any(&self, kind: Kind, end: usize, is_at_edge: bool, rng: &mut Rng) -> Option<Terminal> {
        match &self.map_edges[usize::from(kind == Kind::Bike)][end] {
            edges if is_at_edge && !edges.is_empty() => Some(Terminal::MapEdge(*rng.pick(edges))),
            _ => rng.choose(&self.doors).copied().map(Terminal::Door),
        }
    }

    /// The two ends of a trip; `None` if this network has no road at one of them.
    pub(super) fn draw(&self, network: &Network, kind: Kind, rng: &mut Rng) -> Option<[Place; 2]> {
        Terminal::places(self.draw_ends(kind, rng)?, network, kind)
    }

    /// The two ends of a trip, before they are placed on a road.
    pub(super) fn draw_ends(&self, kind: Kind, rng: &mut Rng) -> Option<[Terminal; 2]> {
        /// The number of destinations that are drawn. The one nearest the wanted distance is taken.
        const CHOICES: usize = 5;
        let [from_edge, to_edge] = [(); 2].map(|()| rng.share() < self.at_edge);
        let from = self.any(kind, 0, from_edge, rng)?;
        let scale = if kind == Kind::Bike { 0.6 } else { 1.0 };
        let wanted = f64::from(scale * MEDIAN_TRIP * (TRIP_SPREAD * rng.normal()).exp());
        // On a small map the farthest would always win, and all would cross from corner to corner.
        let wanted = wanted.min(self.across * f64::from(0.3 + 0.7 * rng.share()));
        let choices = (0..CHOICES).filter_map(|_| self.any(kind, 1, to_edge, rng));
        let to = choices.min_by_key(|to| (to.at().distance(from.at()) - wanted).abs().to_bits())?;
        Some([from, to])
    }
}

impl Terminal {
    /// The places of a trip's two ends; `None` if the network has no road at one of them.
    pub(super) fn places(
        [from, to]: [Self; 2],
        network: &Network,
        kind: Kind,
    ) -> Option<[Place; 2]> {
        Some([from.place(network, kind, 0)?, to.place(network, kind, 1)?])
    }

    pub(super) fn at(self) -> DVec2 {
        let (Self::MapEdge(Pose { at, .. }) | Self::Door(at)) = self;
        at
    }

    fn place(self, network: &Network, kind: Kind, end: usize) -> Option<Place> {
        let place = match self {
            Self::Door(at) => network.kerb_near(at, kind, KERB_REACH),
            Self::MapEdge(Pose { at, heading }) => {
                network.edge_near(at, heading, kind, end == 1, MOVED)
            }
        };
        // Trucks use only the roads that are wide enough.
        place.filter(|&place| kind != Kind::Truck || network.suits(place, kind))
    }
}
