//! The quickest way between two places: A* over the ends of lanes, by the travel times of the moment.

use std::cell::RefCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::{Planner, Trip};
use crate::Place;
use crate::network::{TrackId, WayId};

/// What is left is reckoned as driven in a straight line at this many metres a second. That is
/// below the fastest roads, which makes the search quick and a route by motorway now and then missed.
const BEELINE_SPEED: f32 = 13.0;
/// A lane that the heart of the network does not lead to is looked for among so many others.
const LOCAL_SEARCH: usize = 3000;

/// Where a search begins.
#[derive(Clone, Copy)]
pub(crate) enum Start {
    /// In any lane.
    At(Place),
    /// In a lane, with some metres of it behind.
    In(TrackId, f64),
}

#[derive(Clone, Copy)]
struct Visit {
    /// The number of the search that made it.
    search: u32,
    seconds: f32,
    /// The metres to the goal, as the crow flies; negative once the lane is settled.
    left: f32,
    before: Option<TrackId>,
}

#[derive(Default)]
struct Scratch {
    search: u32,
    visits: Vec<Visit>,
    /// The bits of a promise, and then a lane.
    frontier: BinaryHeap<Reverse<u64>>,
}

impl Planner<'_> {
    pub(crate) fn plan(&self, from: Place, to: Place) -> Option<Trip> {
        let ways = self.search(Start::At(from), to, &[]).ok()?;
        Some(self.trip(&ways, [from.share, to.share], Vec::new()))
    }

    /// The ways to a place, with none of `avoided` at its place among them. If there are none, the error holds those that come
    /// nearest to it.
    pub(crate) fn search(
        &self,
        start: Start,
        to: Place,
        avoided: &[(usize, WayId)],
    ) -> Result<Vec<WayId>, Vec<WayId>> {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        let network = self.network;
        let (way, share) = match start {
            Start::At(place) => (place.way, place.share),
            Start::In(lane, behind) => {
                (network[lane].way, behind / network[lane].length().max(1e-6))
            }
        };
        let firsts: Vec<TrackId> = match start {
            Start::At(_) => self.open_lanes(way).collect(),
            Start::In(lane, behind) => {
                self.reachable(lane, behind).map(|it| network[way].lanes[it]).collect()
            }
        };
        if way == to.way && share < to.share && !firsts.is_empty() {
            return Ok(vec![way]);
        }
        let is_served = self.open_lanes(to.way).any(|lane| network.is_served(lane, self.kind));
        let patience = if is_served { usize::MAX } else { LOCAL_SEARCH };
        // Making it shares work among threads, which may then search too.
        self.graph();
        SCRATCH.with_borrow_mut(|scratch| self.explore(scratch, &firsts, to, avoided, patience))
    }

    fn explore(
        &self,
        scratch: &mut Scratch,
        firsts: &[TrackId],
        to: Place,
        avoided: &[(usize, WayId)],
        mut patience: usize,
    ) -> Result<Vec<WayId>, Vec<WayId>> {
        let (network, graph) = (self.network, self.graph());
        let Scratch { search, visits, frontier } = scratch;
        *search += 1;
        let unvisited = Visit { search: 0, seconds: 0.0, left: 0.0, before: None };
        visits.resize(visits.len().max(network.tracks.len()), unvisited);
        frontier.clear();
        let goal = network.locate(Place { share: 0.0, ..to }).0.as_vec2();
        let pace = 1.0 / BEELINE_SPEED.min(self.kind.build().top_speed);
        for &lane in firsts {
            let left = network[lane].line.ends()[1].truncate().as_vec2().distance(goal);
            visits[lane.0 as usize] = Visit { search: *search, left, ..unvisited };
            frontier.push(Reverse(lane.0.into()));
        }
        let ways_to = |visits: &[Visit], last: Option<TrackId>| {
            let lanes = std::iter::successors(last, |lane| visits[lane.0 as usize].before);
            let mut ways: Vec<WayId> = lanes.map(|lane| network[lane].way).collect();
            ways.reverse();
            ways
        };

        let mut nearest = (f32::MAX, None);
        while let Some(Reverse(entry)) = frontier.pop().filter(|_| patience > 0) {
            let lane = TrackId(entry as u32);
            let Visit { seconds, left, .. } = visits[lane.0 as usize];
            if left < 0.0 {
                continue;
            } else if left < nearest.0 {
                nearest = (left, Some(lane));
            }
            (visits[lane.0 as usize].left, patience) = (-1.0, patience - 1);
            for hop in graph.hops(lane).iter().filter(|hop| self.is_open(hop)) {
                let is_it = |&(place, it): &(usize, WayId)| {
                    it == hop.way && ways_to(visits, Some(lane)).len() == place
                };
                if avoided.iter().any(is_it) {
                    continue;
                } else if hop.way == to.way {
                    return Ok([ways_to(visits, Some(lane)), vec![to.way]].concat());
                }
                let seconds = seconds + hop.seconds + hop.metres / self.speed_on(hop.way);
                let visit = &mut visits[hop.exit.0 as usize];
                if visit.search != *search || (seconds < visit.seconds && visit.left >= 0.0) {
                    let left = hop.end.distance(goal);
                    *visit = Visit { search: *search, seconds, left, before: Some(lane) };
                    let f_score = u64::from((seconds + left * pace).to_bits());
                    frontier.push(Reverse(f_score << 32 | u64::from(hop.exit.0)));
                }
            }
        }
        Err(ways_to(visits, nearest.1))
    }
}
