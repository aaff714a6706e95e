//! The points where a town's vehicles begin and end their trips, and the choice among them.

use flaneur_plan::RoadClass;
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
/// A road's end in another city counts as the same one within this distance, in metres.
const MOVED: f64 = 15.0;

/// Where a road crosses the map's edge, with the direction of travel.
#[derive(Clone, Copy, Debug, PartialEq)]
struct MapEdge {
    at: DVec2,
    heading: DVec2,
}

/// One end of a trip.
#[derive(Clone, Copy)]
enum Terminal {
    MapEdge(MapEdge),
    Door(DVec2),
}

/// The ways on to and off a map, each with its weight, and its doors.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Terminals {
    map_edges: [Vec<(MapEdge, f32)>; 2],
    doors: Vec<DVec2>,
    /// The share of trip ends that are at the edge.
    at_edge: f32,
}

impl Terminals {
    pub(super) fn new(network: &Network) -> Self {
        /// With fewer doors than this, trips also begin along the streets.
        const ENOUGH: usize = 20;
        /// A map this many metres across, or less, has the greatest share of through traffic.
        const DISTRICT: f64 = 1000.0;
        /// That greatest share of trip ends at the map's edge.
        const MOST_AT_EDGE: f32 = 0.6;
        let city = network.city();
        let map_edge = |place: Place| {
            let rank = match city[network.link(place)].class {
                RoadClass::Motorway | RoadClass::Primary => 6.0,
                RoadClass::Secondary => 4.0,
                RoadClass::Tertiary => 2.5,
                _ if network.suits(place, Kind::Car) => 1.0,
                _ => 0.05,
            };
            let (at, heading) = network.locate(place);
            let lanes =
                network.lanes_for(place, Kind::Bike).max(network.lanes_for(place, Kind::Car));
            (lanes > 0).then_some((MapEdge { at, heading }, rank * lanes as f32))
        };
        let mut doors: Vec<DVec2> = city.doors().iter().map(|door| door.at).collect();
        if doors.len() < ENOUGH {
            doors.extend(network.middles().map(|place| network.locate(place).0));
        }
        Self {
            map_edges: [
                network.entries().filter_map(map_edge).collect(),
                network.exits().filter_map(map_edge).collect(),
            ],
            doors,
            at_edge: MOST_AT_EDGE * (DISTRICT / city.extent().size().max_element()).min(1.0) as f32,
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.doors.is_empty()
    }

    /// Draws an origin (`end` 0) or a destination (`end` 1).
    fn any(&self, end: usize, is_at_edge: bool, rng: &mut Rng) -> Option<Terminal> {
        match &self.map_edges[end] {
            edges if is_at_edge && !edges.is_empty() => Some(Terminal::MapEdge(*rng.pick(edges))),
            _ => rng.choose(&self.doors).copied().map(Terminal::Door),
        }
    }

    /// The two ends of a trip; `None` if this network has no road at one of them.
    pub(super) fn draw(&self, network: &Network, kind: Kind, rng: &mut Rng) -> Option<[Place; 2]> {
        /// The number of destinations that are drawn. The one nearest the wanted distance is taken.
        const CHOICES: usize = 5;
        let [from_edge, to_edge] = [(); 2].map(|()| rng.share() < self.at_edge);
        let from = self.any(0, from_edge, rng)?;
        let scale = if kind == Kind::Bike { 0.6 } else { 1.0 };
        let wanted = f64::from(scale * MEDIAN_TRIP * (TRIP_SPREAD * rng.normal()).exp());
        // On a small map the farthest would always win, and all would cross from corner to corner.
        let wanted = wanted
            .min(network.city().extent().size().max_element() * f64::from(0.3 + 0.7 * rng.share()));
        let choices = (0..CHOICES).filter_map(|_| self.any(1, to_edge, rng));
        let to = choices.min_by_key(|to| (to.at().distance(from.at()) - wanted).abs().to_bits())?;
        Some([from.place(network, kind, 0)?, to.place(network, kind, 1)?])
    }
}

impl Terminal {
    fn at(self) -> DVec2 {
        let (Self::MapEdge(MapEdge { at, .. }) | Self::Door(at)) = self;
        at
    }

    fn place(self, network: &Network, kind: Kind, end: usize) -> Option<Place> {
        let place = match self {
            Self::Door(at) => network.kerb_near(at, kind, KERB_REACH),
            Self::MapEdge(MapEdge { at, heading }) => {
                network.edge_near(at, heading, kind, end == 1, MOVED)
            }
        };
        // Trucks use only the roads that are wide enough.
        place.filter(|&place| kind != Kind::Truck || network.suits(place, kind))
    }
}
