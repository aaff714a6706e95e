//! The tracks just under and ahead of one vehicle, measured by its odometer.

use std::collections::VecDeque;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::network::{Network, TrackId, ease};

/// The part of a track that a vehicle uses. Where two overlap, it changes lanes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub track: TrackId,
    /// What the odometer reads at the track's start, and where the leg begins and ends.
    pub start: f64,
    pub from: f64,
    pub to: f64,
    /// The step of the trip that it is on, or that it leaves.
    pub step: usize,
    /// The limit there, and the most that a car can do in the track's tightest bend.
    pub speed: f32,
    pub bend_speed: f32,
}

impl Leg {
    /// The whole of a track, which begins at `start`.
    pub fn whole(network: &Network, track: TrackId, start: f64, step: usize) -> Self {
        let it = &network[track];
        let (speed, bend_speed) =
            (network[it.way].speed, it.bend_speeds.iter().copied().fold(f32::MAX, f32::min));
        Self { track, start, from: start, to: start + it.length(), step, speed, bend_speed }
    }

    #[inline]
    pub fn point(&self, network: &Network, at: f64) -> DVec3 {
        network[self.track].line.point(at - self.start)
    }

    /// The rest of the lane beside it, from abreast of `at`.
    pub fn beside(&self, network: &Network, lane: TrackId, at: f64) -> Self {
        let along = network[lane].line.nearest(self.point(network, at).truncate()).0;
        Self { from: at, ..Self::whole(network, lane, at - along, self.step) }
    }
}

/// A straight piece of a course.
#[derive(Clone, Copy, Default)]
pub(crate) struct Piece {
    /// What the odometer reads at its ends.
    from: f64,
    to: f64,
    /// Its first point, and the change with each metre.
    start: DVec3,
    rate: DVec3,
}

impl Piece {
    pub fn until(self, end: f64) -> Self {
        Self { to: self.to.min(end), ..self }
    }

    #[inline]
    pub fn point(&self, at: f64) -> Option<DVec3> {
        (self.from < self.to && (self.from..=self.to).contains(&at))
            .then(|| self.start + self.rate * (at - self.from))
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Course {
    /// Never empty.
    pub legs: VecDeque<Leg>,
}

impl Course {
    /// The place among the legs of the first one that reaches to `at`, or else of the last.
    #[inline]
    pub fn place_of(&self, at: f64) -> usize {
        self.legs.iter().position(|leg| at <= leg.to).unwrap_or(self.legs.len() - 1)
    }

    /// The piece that holds a place; `None` in a change of lanes, which is curved, and off the tracks.
    pub fn piece(&self, network: &Network, at: f64) -> Option<Piece> {
        let place = self.place_of(at);
        let (leg, next) = (&self.legs[place], self.legs.get(place + 1));
        let line = &network[leg.track].line;
        let passed = line.passed(at - leg.start).checked_sub(1)?;
        let &[(from, start), (to, end)] = line.points()[passed..].first_chunk()?;
        let last = next.map_or(leg.to, |next| next.from.min(leg.to));
        let rate = (end - start) / (to - from);
        (at <= last).then_some(Piece {
            from: leg.start + from,
            to: last.min(leg.start + to),
            start,
            rate,
        })
    }

    /// The index of the last lane that a vehicle is committed to once it may drive up to `bound`.
    pub fn last_lane_before(&self, network: &Network, bound: f64) -> usize {
        let index = self.legs.iter().rposition(|leg| leg.from < bound).unwrap_or(0);
        index + usize::from(network[self.legs[index].track].turn().is_some())
    }

    /// The first position beyond `bound` on the last of some legs at which a lane change may begin.
    pub fn first_free_position<'a>(
        legs: impl DoubleEndedIterator<Item = &'a Leg>,
        bound: f64,
    ) -> f64 {
        let mut legs = legs.rev();
        let start = legs.next().map_or(f64::MIN, |last| last.from);
        let end_of_change = legs.next().map_or(f64::MIN, |before| before.to);
        bound.max(start).max(end_of_change) + 0.1
    }

    pub fn last(&self) -> Leg {
        self.legs[self.legs.len() - 1]
    }

    #[inline]
    pub fn point(&self, network: &Network, at: f64) -> DVec3 {
        let place = self.place_of(at);
        let leg = &self.legs[place];
        let point = leg.point(network, at);
        match self.legs.get(place + 1) {
            Some(next) if next.from < at => {
                point.lerp(next.point(network, at), ease((at - next.from) / (leg.to - next.from)))
            }
            _ => point,
        }
    }
}
