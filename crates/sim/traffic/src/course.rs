//! The course of one vehicle: the tracks under it and just ahead of it.
//!
//! Positions on a course are readings of the vehicle's odometer, in metres.

use std::collections::VecDeque;

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::network::{Network, TrackId, smoothstep};

/// The part of a track that a vehicle uses. Where two legs overlap, the vehicle changes lanes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Leg {
    pub track: TrackId,
    /// The position of the track's start.
    pub start: f64,
    /// The position at which the leg begins.
    pub from: f64,
    /// The position at which the leg ends.
    pub to: f64,
    /// The index in the trip's route of the edge that the leg is on. For a turn, that is the edge
    /// that the turn leaves.
    pub route_index: usize,
    /// The speed limit, in m/s.
    pub speed: f32,
    /// A car's highest speed in the track's tightest bend, in m/s.
    pub bend_speed: f32,
}

impl Leg {
    /// A leg over the whole of a track, which begins at the position `start`.
    pub fn whole(network: &Network, track: TrackId, start: f64, route_index: usize) -> Self {
        let it = &network[track];
        let (speed, bend_speed) =
            (network[it.edge].speed, it.bend_speeds.iter().copied().fold(f32::MAX, f32::min));
        Self { track, start, from: start, to: start + it.length(), route_index, speed, bend_speed }
    }

    #[inline]
    pub fn point(&self, network: &Network, at: f64) -> DVec3 {
        network[self.track].line.point(at - self.start)
    }

    /// A leg over the rest of an adjacent lane, from the point abreast of `at`.
    pub fn beside(&self, network: &Network, lane: TrackId, at: f64) -> Self {
        let along = network[lane].line.nearest(self.point(network, at).truncate()).0;
        Self { from: at, ..Self::whole(network, lane, at - along, self.route_index) }
    }
}

/// A straight segment of a course.
#[derive(Clone, Copy, Default)]
pub(crate) struct Segment {
    /// The position at which it begins.
    from: f64,
    /// The position at which it ends.
    to: f64,
    /// Its first point.
    start: DVec3,
    /// The change of the point per metre.
    rate: DVec3,
}

impl Segment {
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
    /// The index of the first leg that reaches `at`, or else of the last leg.
    #[inline]
    pub fn index_at(&self, at: f64) -> usize {
        self.legs.iter().position(|leg| at <= leg.to).unwrap_or(self.legs.len() - 1)
    }

    /// The segment that contains a position. Returns `None` beyond the tracks' ends, and during a
    /// lane change, which is curved.
    pub fn segment(&self, network: &Network, at: f64) -> Option<Segment> {
        let index = self.index_at(at);
        let (leg, next) = (&self.legs[index], self.legs.get(index + 1));
        let line = &network[leg.track].line;
        let passed = line.passed(at - leg.start).checked_sub(1)?;
        let &[(from, start), (to, end)] = line.points()[passed..].first_chunk()?;
        let last = next.map_or(leg.to, |next| next.from.min(leg.to));
        let rate = (end - start) / (to - from);
        (at <= last).then_some(Segment {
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
        let index = self.index_at(at);
        let leg = &self.legs[index];
        let point = leg.point(network, at);
        match self.legs.get(index + 1) {
            Some(next) if next.from < at => point
                .lerp(next.point(network, at), smoothstep((at - next.from) / (leg.to - next.from))),
            _ => point,
        }
    }
}
