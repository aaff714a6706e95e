//! The zones on one vehicle's course: the stretches in which it must not stop.

use smallvec::SmallVec;

use super::Traffic;
use super::scan::ScanResult;
use crate::Network;
use crate::network::{Zone, ZoneKind};
use crate::vehicle::Driver;

/// The distance between a zone and a reservation that ends before or after it, in metres.
pub(super) const CLEAR: f64 = 0.02;

/// Zones in odometer positions, sorted by their starts.
#[derive(Default)]
pub(super) struct Zones(SmallVec<[Zone; 16]>);

/// A constructor of [`Zones`], which selects some kinds of zone.
pub(super) type Selection = fn(&Network, &Driver, f64, f64) -> Zones;

impl Zones {
    /// The zones of a course that end beyond `after`, on the legs that begin by `before`, and the
    /// narrow stretches there.
    pub fn with_narrow(network: &Network, driver: &Driver, after: f64, before: f64) -> Self {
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
        zones.0.retain(|zone| zone.to > after);
        zones.sort();
        zones
    }

    /// The zones alone. Where junctions are so close together that the vehicle could not stop for a
    /// long way, it may stop with its tail in one, or even across a side street. It would seldom find
    /// that whole stretch clear, and would have to ignore the signals on it.
    pub fn of(network: &Network, driver: &Driver, after: f64, before: f64) -> Self {
        /// The kinds of zone that are waived, each above a length of unbroken zones in metres.
        const WAIVED: [(ZoneKind, f64); 2] =
            [(ZoneKind::Courtesy, 70.0), (ZoneKind::CrossTraffic, 100.0)];
        let mut zones = Self::with_narrow(network, driver, after, before);
        zones.0.retain(|zone| zone.kind != ZoneKind::Narrow);
        let start = zones.free_until(after);
        for (kind, max_length) in WAIVED {
            if start < f64::MAX && zones.first_stoppable(start) > start + max_length {
                zones.0.retain(|zone| zone.kind != kind || zone.from <= start + CLEAR);
            }
        }
        zones
    }

    /// Whether a position is in a narrow stretch.
    pub fn is_narrow_at(network: &Network, driver: &Driver, at: f64) -> bool {
        let zones = Self::with_narrow(network, driver, at, at);
        zones.0.iter().any(|zone| zone.kind == ZoneKind::Narrow && zone.from <= at)
    }

    fn forbid(&mut self, from: f64, to: f64) {
        self.0.push(Zone { from, to, kind: ZoneKind::KeepClear });
    }

    /// Adds a zone for each stretch that other drivers have asked to be left free.
    pub fn forbid_requested(&mut self, found: &ScanResult) {
        found.requests.iter().for_each(|request| self.forbid(request.from, request.to));
        self.sort();
    }

    fn sort(&mut self) {
        self.0.sort_unstable_by(|a, b| a.from.total_cmp(&b.from));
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
}

impl Traffic {
    /// The first position from `from` on that lies in none of the selected zones, or the end of the
    /// trip. Extends the course as far as necessary.
    pub(super) fn end_of_zones(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        from: f64,
        select: Selection,
    ) -> f64 {
        /// The course reaches this far beyond the result, since a zone may begin before its leg, in
        /// metres.
        const MARGIN: f64 = 10.0;
        let mut end = from;
        loop {
            self.extend_course(slot, driver, end + MARGIN);
            let exit = select(&self.network, driver, from, end + MARGIN).first_stoppable(from);
            if exit <= end {
                return exit.min(driver.finish.unwrap_or(f64::MAX));
            }
            end = exit;
        }
    }

    /// The end of the narrow stretch that a position is in; the position itself if it is in none.
    pub(super) fn end_of_narrow_stretch(
        &mut self,
        slot: usize,
        driver: &mut Driver,
        at: f64,
    ) -> f64 {
        match Zones::is_narrow_at(&self.network, driver, at) {
            true => self.end_of_zones(slot, driver, at, Zones::with_narrow),
            false => at,
        }
    }
}
