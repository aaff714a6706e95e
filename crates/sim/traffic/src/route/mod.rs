//! Trips: the ways that a vehicle will take, and the lanes to be in on each.

mod conditions;
mod graph;
mod search;
mod service;

use flaneur_plan::{LaneKind, Side, Turn};
use serde::{Deserialize, Serialize};

use crate::network::{MOST_LANES, Network, TrackId, WayId};
use crate::{Kind, Place};
pub(crate) use conditions::{Conditions, Planner};
pub(crate) use graph::Graph;
pub(crate) use search::Start;
pub use service::{Halt, Service};

/// A lane from which the trip cannot go on.
pub(crate) const DEAD_END: u8 = u8::MAX;

/// The step of a stop that a trip does not serve.
pub(crate) const SKIPPED: usize = usize::MAX;

/// One way of a trip.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Step {
    pub way: WayId,
    /// For each lane, the trouble of leaving the way by it, counted in changes of lane.
    pub trouble: [u8; MOST_LANES],
}

/// A vehicle about to set out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Trip {
    pub(crate) kind: Kind,
    pub(crate) steps: Vec<Step>,
    /// How much of the first way lies behind its start, and of the last way behind its end.
    pub(crate) shares: [f64; 2],
    /// The step and the share of it at which each of its stops lies, in order.
    pub(crate) stops: Vec<(usize, f64)>,
    /// Whether it keeps to these ways however slow they are.
    pub(crate) is_fixed: bool,
    /// Whether it is the trip of a bus or tram line.
    pub(crate) is_line: bool,
    pub(crate) speed_factor: f32,
    pub(crate) tag: u32,
}

impl Trip {
    /// Its driver goes at this share of the speed limit, held to between a half and one and a half.
    pub fn with_speed_factor(mut self, share: f32) -> Self {
        self.speed_factor = if share > 0.5 { share.min(1.5) } else { 0.5 };
        self
    }

    /// A number of the caller's own, which the vehicle keeps.
    pub fn tagged(mut self, tag: u32) -> Self {
        self.tag = tag;
        self
    }

    /// The same trip, from the first way after some share (0 to 1) of its length.
    pub fn begun(mut self, network: &Network, share: f64) -> Self {
        let lengths = self.steps.iter().map(|step| network[step.way].length);
        let mut left = share * lengths.sum::<f64>();
        let mut behind = 0;
        while behind + 1 < self.steps.len() && left > network[self.steps[behind].way].length {
            left -= network[self.steps[behind].way].length;
            behind += 1;
        }
        let start = (left / network[self.steps[behind].way].length.max(1e-6)).clamp(0.01, 0.99);
        self.shares[0] = if behind == 0 { start.max(self.shares[0]) } else { start };
        self.steps.drain(..behind);
        self.stops.iter_mut().for_each(|stop| stop.0 = stop.0.wrapping_sub(behind));
        self
    }

    /// What kind of vehicle makes it.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Its end.
    pub(crate) fn destination(&self) -> Place {
        Place { way: self.steps[self.steps.len() - 1].way, share: self.shares[1] }
    }
}

impl Planner<'_> {
    /// A trip along some ways that follow each other.
    fn trip(&self, ways: &[WayId], shares: [f64; 2], stops: Vec<(usize, f64)>) -> Trip {
        let steps = self.steps(ways, &stops);
        Trip {
            kind: self.kind,
            steps,
            shares,
            stops,
            is_fixed: false,
            is_line: false,
            speed_factor: 1.0,
            tag: 0,
        }
    }

    /// Works out the trouble of each lane, from the last way back.
    pub(crate) fn steps(&self, ways: &[WayId], stops: &[(usize, f64)]) -> Vec<Step> {
        let network = self.network;
        let keeps_right = network.city().plan().settings.driving_side == Side::Right;
        let mut steps: Vec<Step> = Vec::with_capacity(ways.len());
        for (number, &way) in ways.iter().enumerate().rev() {
            let lanes = &network[way].lanes;
            let hugs_kerb = self.kind == Kind::Bike || stops.iter().any(|stop| stop.0 == number);
            let mut trouble = [DEAD_END; MOST_LANES];
            for (place, &lane) in lanes.iter().enumerate() {
                let onward = match steps.last() {
                    Some(next) => self.best_turn(lane, next, |_| 0).map(|(_, trouble)| trouble),
                    None => Some(0),
                };
                let is_allowed = self.may_use(lane) || (number == 0 && self.fits(lane));
                let from_kerb = if keeps_right { lanes.len() - 1 - place } else { place };
                let is_own = self.kind == Kind::Bus && network[lane].lane_kind == LaneKind::Bus;
                let discomfort = if hugs_kerb && !is_own { 2 * from_kerb as u8 } else { 0 };
                if let Some(onward) = onward.filter(|_| is_allowed) {
                    trouble[place] = onward.saturating_add(discomfort).min(DEAD_END - 1);
                }
            }
            let least = trouble.into_iter().min().unwrap_or(0);
            trouble.iter_mut().filter(|it| **it != DEAD_END).for_each(|it| *it -= least);
            steps.push(Step { way, trouble });
        }
        steps.reverse();
        steps
    }

    /// The turn from a lane into the next step that gives the least trouble, and that trouble. Of
    /// two that are as good, it is the one whose lane is the less `crowded`.
    pub(crate) fn best_turn(
        &self,
        lane: TrackId,
        next: &Step,
        crowded: impl Fn(TrackId) -> usize,
    ) -> Option<(TrackId, u8)> {
        let turns = self.turns(lane).filter(|&(_, to)| self.network[to].way == next.way);
        let weighed = turns
            .filter_map(|(turn, to)| Some((self.best_exit(to, next, 0.0)?.1, crowded(to), turn)));
        weighed.min().map(|(trouble, _, turn)| (turn, trouble))
    }

    /// The place of the lane to leave a step by, for someone in `lane` who has `behind` metres of it
    /// behind them; and the trouble of that.
    pub(crate) fn best_exit(&self, lane: TrackId, step: &Step, behind: f64) -> Option<(usize, u8)> {
        let own = self.network[lane].place()?;
        let places = self.reachable(lane, behind).filter(|&place| step.trouble[place] != DEAD_END);
        let weighed = places.map(|place| {
            let changes = own.abs_diff(place) as u8;
            (step.trouble[place].saturating_add(changes).min(DEAD_END - 1), changes, place)
        });
        weighed.min().map(|(trouble, _, place)| (place, trouble))
    }

    /// Whether a vehicle `behind` metres along `lane` can follow `steps`, which begin with that
    /// lane's way.
    pub(crate) fn leads_on(&self, lane: TrackId, steps: &[Step], behind: f64) -> bool {
        steps.first().is_some_and(|first| self.best_exit(lane, first, behind).is_some())
    }

    /// A trip that goes where `choose` says at each junction, until it leaves the map. `choose` is
    /// given the turns that are open, and answers with the place of one.
    pub(crate) fn wander(
        &self,
        from: Place,
        mut choose: impl FnMut(&[Turn]) -> usize,
    ) -> Option<Trip> {
        /// One that has not left the map after so many ways parks.
        const MOST_WAYS: usize = 200;
        let network = self.network;
        let mut ways = vec![from.way];
        let mut lanes: Vec<TrackId> = self.open_lanes(from.way).collect();
        while ways.len() < MOST_WAYS {
            let mut onward: Vec<(WayId, Turn, TrackId)> = (lanes.iter())
                .flat_map(|&lane| self.turns(lane))
                .filter_map(|(turn, to)| Some((network[to].way, network[turn].turn()?, to)))
                .collect();
            onward.sort_unstable();
            let options: Vec<_> = onward.chunk_by(|a, b| a.0 == b.0).collect();
            let turns: Vec<Turn> = options.iter().map(|option| option[0].1).collect();
            let chosen = if options.len() > 1 { choose(&turns) } else { 0 };
            let Some(option) = options.get(chosen) else { break };
            let way = option[0].0;
            ways.push(way);
            let places = option.iter().flat_map(|&(.., to)| self.reachable(to, 0.0));
            lanes = places.map(|place| network[way].lanes[place]).collect();
            lanes.sort_unstable();
            lanes.dedup();
        }
        let trip = self.trip(&ways, [from.share, 1.0], Vec::new());
        (!lanes.is_empty()).then_some(Trip { is_fixed: true, ..trip })
    }
}
