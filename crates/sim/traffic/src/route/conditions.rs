//! What changes on the roads as a run goes, and how they look to one kind of vehicle.

use flaneur_city::LinkId;
use flaneur_plan::Turn;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::network::{Network, Role, TrackId, WayId, admitted, changing_hours};

/// What is open, and how fast traffic moves.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Conditions {
    /// By lane, the bits of the kinds that may enter it now.
    open: Vec<u8>,
    /// By way: how many closures hold it, and the speed of its traffic of late.
    closures: Vec<u16>,
    pub speeds: Vec<f32>,
    /// By way, how many obstacles block it.
    obstacles: Vec<u32>,
    /// The ways whose rules depend on the hour.
    timed: Vec<WayId>,
    hour: f64,
}

impl Conditions {
    pub fn new(network: &Network) -> Self {
        let ways = || (0..network.ways.len() as u32).map(WayId);
        let is_timed =
            |&way: &WayId| changing_hours(&network.city()[network[way].arm.link]).next().is_some();
        Self {
            open: network.tracks.iter().map(|track| track.kinds).collect(),
            closures: vec![0; network.ways.len()],
            speeds: network.ways.iter().map(|way| way.speed).collect(),
            obstacles: vec![0; network.ways.len()],
            timed: ways().filter(is_timed).collect(),
            hour: 0.0,
        }
    }

    /// Says whether that opened or closed anything.
    pub fn set_hour(&mut self, network: &Network, hour: f64) -> bool {
        self.hour = hour;
        let changed = (0..self.timed.len()).filter(|&n| self.apply(network, self.timed[n]));
        changed.count() > 0
    }

    /// Adds a closure to some links, which are sorted, or takes one off.
    pub fn set_closed(&mut self, network: &Network, links: &[LinkId], closed: bool) {
        for (id, way) in (0..).zip(&network.ways) {
            if links.binary_search(&way.arm.link).is_ok() {
                let closures = &mut self.closures[id as usize];
                *closures = closures.saturating_add_signed(if closed { 1 } else { -1 });
                self.apply(network, WayId(id));
            }
        }
    }

    /// Replaces the closures by those of other conditions of the same roads. Returns whether that
    /// opened or closed anything.
    pub fn copy_closures(&mut self, network: &Network, other: &Self) -> bool {
        let mut has_changed = false;
        for (id, &count) in (0..).zip(&other.closures) {
            if std::mem::replace(&mut self.closures[id as usize], count) != count {
                has_changed |= self.apply(network, WayId(id));
            }
        }
        has_changed
    }

    /// Counts one obstacle more or less on some ways. Returns whether that opened or closed anything.
    pub fn set_blocked(&mut self, network: &Network, ways: &[WayId], blocked: bool) -> bool {
        let mut has_changed = false;
        for &way in ways {
            let count = &mut self.obstacles[way.0 as usize];
            *count = if blocked { *count + 1 } else { *count - 1 };
            has_changed |= self.apply(network, way);
        }
        has_changed
    }

    fn apply(&mut self, network: &Network, way: WayId) -> bool {
        let mut changed = false;
        for &id in &network[way].lanes {
            let Role::Lane(lane, _) = network[id].role else { continue };
            let kinds = match (self.closures[way.0 as usize], self.obstacles[way.0 as usize]) {
                (0, 0) => admitted(&network.city()[lane.link], lane.index.into(), self.hour),
                _ => 0,
            };
            changed |= std::mem::replace(&mut self.open[id.0 as usize], kinds) != kinds;
        }
        changed
    }
}

/// The roads as one kind of vehicle finds them now.
#[derive(Clone, Copy)]
pub(crate) struct Planner<'a> {
    pub network: &'a Network,
    pub conditions: &'a Conditions,
    pub kind: Kind,
    /// Whether it takes no notice of closures and hours, as when it follows a route that it has.
    pub is_heedless: bool,
}

impl Planner<'_> {
    /// Whether it may use a lane at some hour.
    pub fn fits(&self, lane: TrackId) -> bool {
        self.network[lane].kinds & self.kind.bit() != 0
    }

    #[inline]
    pub fn may_use(&self, lane: TrackId) -> bool {
        match self.is_heedless {
            true => self.fits(lane),
            false => self.conditions.open[lane.0 as usize] & self.kind.bit() != 0,
        }
    }

    pub fn open_lanes(&self, way: WayId) -> impl Iterator<Item = TrackId> + '_ {
        self.network[way].lanes.iter().copied().filter(|&lane| self.may_use(lane))
    }

    /// The turns that it can make from a lane, each with the lane that it leads to.
    pub fn turns(&self, lane: TrackId) -> impl Iterator<Item = (TrackId, TrackId)> + '_ {
        /// By shunting or swinging wide, a vehicle takes a bend of this share of its turning radius.
        const TIGHTEST: f32 = 0.3;
        let tightest = TIGHTEST * self.kind.build().turning_radius;
        let can_take =
            move |turn: TrackId| self.fits(turn) && self.network[turn].radius >= tightest;
        self.network.onward(lane).filter(move |&(turn, to)| can_take(turn) && self.may_use(to))
    }

    /// The places of the lanes that it can change to, `lane`'s own among them, before the way ends.
    pub fn reachable(&self, lane: TrackId, behind: f64) -> std::ops::RangeInclusive<usize> {
        let way = &self.network[self.network[lane].way];
        let own = self.network[lane].place().unwrap_or(0);
        if way.lanes.len() == 1 || self.kind == Kind::Tram {
            return own..=own;
        }
        let most = ((way.length - behind - 1.0) / self.kind.shift_length()) as usize;
        let leads = |from: usize, to: usize| {
            own.abs_diff(to) <= most
                && self.network.adjoin(way, from, to)
                && self.may_use(way.lanes[to])
        };
        let left = (0..own).rev().take_while(|&to| leads(to + 1, to)).last();
        let right = (own + 1..way.lanes.len()).take_while(|&to| leads(to - 1, to)).last();
        left.unwrap_or(own)..=right.unwrap_or(own)
    }

    /// The speed that it would have on a way, as traffic is now.
    #[inline]
    pub fn speed_on(&self, way: WayId) -> f32 {
        self.conditions.speeds[way.0 as usize].min(self.kind.build().top_speed)
    }

    /// The metres that a whole lane is reckoned as.
    pub fn lane_metres(&self, lane: TrackId) -> f32 {
        /// A lane too narrow to pass in counts so many times, since one may have to wait for it.
        const NARROW: f32 = 6.0;
        let track = &self.network[lane];
        track.length() as f32 * if track.is_wide_enough(self.kind) { 1.0 } else { NARROW }
    }

    /// The seconds that a turn takes, with the usual wait before it.
    pub fn turn_seconds(&self, turn: TrackId) -> f32 {
        /// In seconds.
        const LIGHTS: f32 = 8.0;
        const GIVING_WAY: f32 = 3.0;
        const TOO_TIGHT: f32 = 20.0;
        let (track, build) = (&self.network[turn], self.kind.build());
        let from = &self.network[track.previous[0]];
        let wait = match from.stop_line {
            _ if !from.lights.is_empty() => LIGHTS,
            Some(_) => GIVING_WAY,
            None => 0.0,
        };
        let effort = match track.turn() {
            Some(Turn::Back) => 2.0 * TOO_TIGHT,
            _ if track.radius < 0.7 * build.turning_radius => TOO_TIGHT,
            Some(Turn::Left | Turn::Right) => GIVING_WAY,
            _ => 0.0,
        };
        let speed = self.network[track.way].speed.min(track.bend_speeds[0]).min(build.top_speed);
        track.length() as f32 / speed + wait + effort
    }
}
