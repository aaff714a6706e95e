//! The roads as vehicles know them: tracks to drive along, and the room that they take there.

mod build;
mod conflict;
mod line;
mod marks;
mod matching;
mod places;
mod sweep;

use std::ops::Index;
use std::sync::{Arc, OnceLock};

use flaneur_city::{Arm, City, CrossingId, LaneId, LinkId};
use flaneur_geom::{Bounds, BoundsIndex};
use flaneur_plan::{LaneKind, Turn};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::Kind;
use crate::kind::Gauge;
pub(crate) use build::{admitted, changing_hours};
use conflict::Room;
pub(crate) use conflict::{Conflict, Meeting, Reason, Zone};
pub(crate) use line::{Line, ease};
pub(crate) use marks::{Crosswalk, Light};
pub(crate) use matching::{Matching, SAME_DIRECTION, have_same_roads};
pub use places::Place;
use sweep::Sweep;

/// No way has more lanes than this; those beyond are not driven.
pub(crate) const MOST_LANES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct TrackId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct WayId(pub u32);

/// A link in one direction.
pub(crate) struct Way {
    /// The link, and the end that it heads for.
    pub arm: Arm,
    /// From the driver's left to their right.
    pub lanes: SmallVec<[TrackId; 3]>,
    pub length: f64,
    /// The limit, in metres a second.
    pub speed: f32,
    /// Whether it begins, and whether it ends, at the edge of the map.
    pub at_edge: [bool; 2],
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    /// With its place in its way.
    Lane(LaneId, usize),
    /// With whether it leads through a junction, and not merely on to the next link.
    Turn(Turn, bool),
}

/// A lane in one direction, or a way from one lane to another through a junction.
pub(crate) struct Track {
    pub line: Line,
    pub role: Role,
    /// For a turn, that of the lane that it leaves.
    pub way: WayId,
    pub lane_kind: LaneKind,
    /// The width that it has to itself, in metres.
    pub width: f32,
    /// The radius of its tightest bend, in metres.
    pub radius: f32,
    /// A lane's are turns, and a turn has one lane of each.
    pub next: SmallVec<[TrackId; 4]>,
    pub previous: SmallVec<[TrackId; 4]>,
    /// The bits of the kinds that may use it at some hour.
    pub kinds: u8,
    /// Whoever has less gives way.
    pub priority: u8,
    /// At each of the line's points, the most that a car can do and still take the bends ahead.
    pub bend_speeds: Vec<f32>,
    /// Where vehicles wait for the junction ahead, and whether they must come to a stop there.
    pub stop_line: Option<(f64, bool)>,
    pub lights: Vec<Light>,
    pub crosswalks: Vec<Crosswalk>,
    /// By gauge. They are worked out when first needed, since most of a city's tracks never are.
    sweeps: [OnceLock<Sweep>; Gauge::COUNT],
    rooms: [OnceLock<Room>; Gauge::COUNT],
}

impl Track {
    pub fn length(&self) -> f64 {
        self.line.length()
    }

    /// Its place in its way, if it is a lane.
    pub fn place(&self) -> Option<usize> {
        if let Role::Lane(_, place) = self.role { Some(place) } else { None }
    }

    pub fn turn(&self) -> Option<Turn> {
        if let Role::Turn(turn, _) = self.role { Some(turn) } else { None }
    }

    pub fn gauge(&self, kind: Kind) -> Gauge {
        match kind {
            Kind::Bike if self.lane_kind == LaneKind::Cycle => Gauge::Bike,
            Kind::Car | Kind::Bike => Gauge::Car,
            Kind::Truck | Kind::Bus => Gauge::Large,
            Kind::Tram => Gauge::Tram,
        }
    }

    fn gauges(&self) -> impl Iterator<Item = Gauge> + '_ {
        let is_used = |gauge: &Gauge| {
            let uses = |&kind: &Kind| self.kinds & kind.bit() != 0 && self.gauge(kind) == *gauge;
            Kind::ALL.iter().any(uses)
        };
        [Gauge::Bike, Gauge::Car, Gauge::Large, Gauge::Tram].into_iter().filter(is_used)
    }
}

/// A city's lanes and turns, ready to be driven.
pub struct Network {
    city: Arc<City>,
    pub(crate) tracks: Vec<Track>,
    /// Sorted by link.
    pub(crate) ways: Vec<Way>,
    index: BoundsIndex<TrackId>,
    /// For each crossing with lights, its controller and group.
    walk_lights: FxHashMap<CrossingId, (usize, usize)>,
    /// By kind, the lanes that can be reached from the heart of the network.
    served: [OnceLock<Vec<bool>>; Kind::ALL.len()],
    pub(crate) graphs: [OnceLock<crate::route::Graph>; Kind::ALL.len()],
}

impl Network {
    /// The city that it was made from.
    pub fn city(&self) -> &Arc<City> {
        &self.city
    }

    /// Replaces the city by one that has the same roads.
    pub(crate) fn replace_city(&mut self, city: Arc<City>) {
        self.city = city;
    }

    /// The ways of a link: one for each direction that is driven.
    pub(crate) fn ways_of(&self, link: LinkId) -> impl Iterator<Item = WayId> + '_ {
        let first = self.ways.partition_point(|way| way.arm.link < link) as u32;
        (first..self.ways.len() as u32).map(WayId).take_while(move |&id| self[id].arm.link == link)
    }

    /// The tracks whose bounds touch `bounds`, in no particular order.
    pub(crate) fn tracks_touching(&self, bounds: Bounds) -> impl Iterator<Item = TrackId> + '_ {
        self.index.touching(bounds).copied()
    }

    pub(crate) fn walk_light(&self, crossing: CrossingId) -> Option<(usize, usize)> {
        self.walk_lights.get(&crossing).copied()
    }

    /// The turns from a lane, each with the lane that it leads to.
    pub(crate) fn onward(&self, lane: TrackId) -> impl Iterator<Item = (TrackId, TrackId)> + '_ {
        self[lane].next.iter().map(|&turn| (turn, self[turn].next[0]))
    }

    /// Whether a vehicle can move between the lanes at two neighbouring places of a way.
    pub(crate) fn adjoin(&self, way: &Way, a: usize, b: usize) -> bool {
        match [a, b].map(|place| self[way.lanes[place]].role) {
            [Role::Lane(a, _), Role::Lane(b, _)] => a.index.abs_diff(b.index) == 1,
            _ => false,
        }
    }
}

impl Index<TrackId> for Network {
    type Output = Track;

    #[inline]
    fn index(&self, id: TrackId) -> &Track {
        &self.tracks[id.0 as usize]
    }
}

impl Index<WayId> for Network {
    type Output = Way;

    #[inline]
    fn index(&self, id: WayId) -> &Way {
        &self.ways[id.0 as usize]
    }
}

/// What `cell` holds, or else what `make` gives. It is made outside the cell's lock, so that threads
/// that need each other's cells cannot wait for each other.
pub(crate) fn lazily<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}
