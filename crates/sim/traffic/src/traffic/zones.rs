//! The stretches of one vehicle's course where it must not come to rest.

use smallvec::SmallVec;

use crate::Network;
use crate::network::{Reason, Zone};
use crate::vehicle::Driver;

/// A claim ends this many metres before a zone, or after one.
pub(super) const CLEAR: f64 = 0.02;

/// Zones by the vehicle's odometer, in the order of their beginnings.
#[derive(Default)]
pub(super) struct Zones(SmallVec<[Zone; 16]>);

impl Zones {
    /// Those of a course that reach beyond `after`.
    pub fn of(network: &Network, driver: &Driver, after: f64, before: f64) -> Self {
        let (mut zones, kind) = (Self::default(), driver.trip.kind);
        let mut end_of_last = f64::MIN;
        for leg in driver.course.legs.iter().take_while(|leg| leg.from <= before) {
            let track = &network[leg.track];
            let gauge = track.gauge(kind);
            if leg.from < end_of_last {
                zones.forbid(leg.from, end_of_last + kind.length());
            }
            end_of_last = leg.to;
            if leg.to + gauge.length() + 5.0 < after {
                continue;
            }
            let is_left_early = leg.to < leg.start + track.length() - CLEAR;
            for zone in &network.room(leg.track, gauge).zones {
                let (from, to) = (leg.start + zone.from, leg.start + zone.to);
                if to > leg.from && !(is_left_early && from > leg.to) {
                    let to = if is_left_early { to.min(leg.to) } else { to };
                    zones.0.push(Zone { from, to, ..*zone });
                }
            }
        }
        zones.0.retain(|zone| {
            zone.to > after && !(zone.reason == Reason::Narrows && zone.to <= driver.booked)
        });
        zones.sort();
        zones.relax(after);
        zones
    }

    /// Where junctions follow each other so closely that a vehicle would find no place of rest for a
    /// long way, it may stand with its tail over the last. Otherwise it would seldom find the whole
    /// way clear.
    fn relax(&mut self, after: f64) {
        /// In metres.
        const LONG_WAY: f64 = 70.0;
        let start = self.free_until(after);
        if start < f64::MAX && self.first_rest(start) > start + LONG_WAY {
            self.0.retain(|zone| zone.reason != Reason::Manners || zone.from <= start + CLEAR);
        }
    }

    pub fn forbid(&mut self, from: f64, to: f64) {
        self.0.push(Zone { from, to, reason: Reason::InTheWay });
    }

    pub fn sort(&mut self) {
        self.0.sort_unstable_by(|a, b| a.from.total_cmp(&b.from));
    }

    /// The same without the narrows that end by `booked`.
    pub fn book(&mut self, booked: f64) {
        self.0.retain(|zone| !(zone.reason == Reason::Narrows && zone.to <= booked));
    }

    /// The farthest that one can get from `at` while free to rest all the way.
    pub fn free_until(&self, at: f64) -> f64 {
        let ahead = self.0.iter().find(|zone| zone.to > at);
        ahead.map_or(f64::MAX, |zone| (zone.from - CLEAR).max(at))
    }

    /// The first place to rest after the zones that begin at `at`.
    pub fn first_rest(&self, at: f64) -> f64 {
        let past = |rest: f64, zone: &Zone| {
            if zone.from - 2.0 * CLEAR <= rest { rest.max(zone.to + CLEAR) } else { rest }
        };
        self.0.iter().fold(at, past)
    }

    /// Whether a position lies inside a zone.
    pub fn contains(&self, at: f64) -> bool {
        self.0.iter().any(|zone| zone.from < at && at < zone.to)
    }

    /// The last position from `from` to `to` at which the vehicle may rest, if there is one.
    pub fn last_rest(&self, from: f64, to: f64) -> Option<f64> {
        let (mut at, mut last) = (from, None);
        while at < to {
            let rest = self.first_rest(at);
            if rest > to {
                break;
            }
            at = self.free_until(rest).min(to);
            last = Some(at);
        }
        last
    }

    /// The metres of narrows between two places.
    pub fn narrows(&self, from: f64, to: f64) -> f64 {
        let narrows = self.0.iter().filter(|zone| zone.reason == Reason::Narrows);
        narrows.map(|zone| (zone.to.min(to) - zone.from.max(from)).max(0.0)).sum()
    }
}
