//! The zones on one vehicle's course: the stretches in which it must not stop.

use smallvec::SmallVec;

use crate::Network;
use crate::network::{Zone, ZoneKind};
use crate::vehicle::Driver;

/// The distance between a zone and a reservation that ends before or after it, in metres.
pub(super) const CLEAR: f64 = 0.02;

/// Zones in odometer positions, sorted by their starts.
#[derive(Default)]
pub(super) struct Zones(SmallVec<[Zone; 16]>);

impl Zones {
    /// The zones of a course that end beyond `after`, on the legs that begin by `before`.
    pub fn of(network: &Network, driver: &Driver, after: f64, before: f64) -> Self {
        let (mut zones, kind) = (Self::default(), driver.trip.kind);
        let mut end_of_last = f64::MIN;
        for leg in driver.course.legs.iter().take_while(|leg| leg.from <= before) {
            let track = &network[leg.track];
            let size_class = track.size_class(kind);
            if leg.from < end_of_last {
                zones.forbid(leg.from, end_of_last + kind.length());
            }
            end_of_last = leg.to;
            if leg.to + size_class.length() + 5.0 < after {
                continue;
            }
            let is_left_early = leg.to < leg.start + track.length() - CLEAR;
            for zone in &network.conflicts_on(leg.track, size_class).zones {
                let (from, to) = (leg.start + zone.from, leg.start + zone.to);
                if to > leg.from && !(is_left_early && from > leg.to) {
                    let to = if is_left_early { to.min(leg.to) } else { to };
                    zones.0.push(Zone { from, to, ..*zone });
                }
            }
        }
        zones.0.retain(|zone| {
            zone.to > after && !(zone.kind == ZoneKind::Narrow && zone.to <= driver.booked_to)
        });
        zones.sort();
        zones.relax(after);
        zones
    }

    /// Lets a vehicle stop with its tail in a junction, where junctions are so close together that
    /// it could not stop for a long way otherwise. It would seldom find that whole stretch clear.
    fn relax(&mut self, after: f64) {
        /// The length of unbroken zones above which this applies, in metres.
        const MAX_UNBROKEN_LENGTH: f64 = 70.0;
        let start = self.free_until(after);
        if start < f64::MAX && self.first_stoppable(start) > start + MAX_UNBROKEN_LENGTH {
            self.0.retain(|zone| zone.kind != ZoneKind::Courtesy || zone.from <= start + CLEAR);
        }
    }

    pub fn forbid(&mut self, from: f64, to: f64) {
        self.0.push(Zone { from, to, kind: ZoneKind::KeepClear });
    }

    pub fn sort(&mut self) {
        self.0.sort_unstable_by(|a, b| a.from.total_cmp(&b.from));
    }

    /// Drops the narrow zones that end by the position `booked_to`.
    pub fn book(&mut self, booked_to: f64) {
        self.0.retain(|zone| !(zone.kind == ZoneKind::Narrow && zone.to <= booked_to));
    }

    /// The last position before the next zone from `at` on; `at` itself if that is inside a zone.
    pub fn free_until(&self, at: f64) -> f64 {
        let ahead = self.0.iter().find(|zone| zone.to > at);
        ahead.map_or(f64::MAX, |zone| (zone.from - CLEAR).max(at))
    }

    /// The first position at which the vehicle may stop, after any zones that begin at `at`.
    pub fn first_stoppable(&self, at: f64) -> f64 {
        let past = |exit: f64, zone: &Zone| {
            if zone.from - 2.0 * CLEAR <= exit { exit.max(zone.to + CLEAR) } else { exit }
        };
        self.0.iter().fold(at, past)
    }

    /// Whether a position lies inside a zone.
    pub fn contains(&self, at: f64) -> bool {
        self.0.iter().any(|zone| zone.from < at && at < zone.to)
    }

    /// The last position from `from` to `to` at which the vehicle may stop, if there is one.
    pub fn last_stoppable(&self, from: f64, to: f64) -> Option<f64> {
        let (mut at, mut last) = (from, None);
        while at < to {
            let exit = self.first_stoppable(at);
            if exit > to {
                break;
            }
            at = self.free_until(exit).min(to);
            last = Some(at);
        }
        last
    }

    /// The length of the narrow zones between two positions, in metres.
    pub fn narrow_length(&self, from: f64, to: f64) -> f64 {
        let narrow = self.0.iter().filter(|zone| zone.kind == ZoneKind::Narrow);
        narrow.map(|zone| (zone.to.min(to) - zone.from.max(from)).max(0.0)).sum()
    }
}
