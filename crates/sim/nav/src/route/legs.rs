//! The corridor of one leg, and the caches that let walkers share it.
//!
//! A cache only remembers what a search would find again, so no result depends on what it holds.
//! A corridor is first found as if nobody were held up, and kept until the ground or its rules
//! change. Congestion only raises costs, so that corridor stands unless it meets much. Otherwise a
//! second search counts the congestion, and its result is kept until the next count.

use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;

use super::conditions::QueryFilter;
use super::{Congestion, Corridor, Navigation, Waypoint, fine};
use crate::surface::Portal;
use crate::{Clearance, Spot, Temperament, TriangleId};

/// All that decides the corridor of a leg.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LegKey {
    ends: [Spot; 2],
    /// The bits of the caution and the laziness.
    attitude: [u32; 2],
    strolls: bool,
    step_free: bool,
    needs: Clearance,
}

impl LegKey {
    fn new(ends: [Spot; 2], temperament: Temperament) -> Self {
        let Temperament { caution, laziness, strolls, step_free, radius, taste: _ } = temperament;
        let attitude = [caution, laziness].map(f32::to_bits);
        Self { ends, attitude, strolls, step_free, needs: Clearance::for_body(radius) }
    }
}

/// Weighs an entry of the cache by its bytes.
#[derive(Clone)]
struct ByteSize;

impl Weighter<LegKey, Option<Corridor>> for ByteSize {
    fn weight(&self, _: &LegKey, corridor: &Option<Corridor>) -> u64 {
        (size_of::<LegKey>() + corridor.as_ref().map_or(0, Corridor::bytes)) as u64
    }
}

/// The corridors that were found lately, and the legs that have none. Clones share them.
#[derive(Clone)]
pub(super) struct LegCache(Arc<Cache<LegKey, Option<Corridor>, ByteSize>>);

impl Default for LegCache {
    fn default() -> Self {
        /// The limit on its size, in bytes. The busy legs of a town of 50 km² fit.
        const CAPACITY: u64 = 1 << 29;
        /// The size of a usual entry, in bytes.
        const USUAL_ENTRY: u64 = 768;
        Self(Arc::new(Cache::with_weighter((CAPACITY / USUAL_ENTRY) as usize, CAPACITY, ByteSize)))
    }
}

impl LegCache {
    /// Two threads may both search for a leg. That is rare, and cheaper than making one wait.
    fn get_or_find(
        &self,
        key: LegKey,
        find: impl FnOnce() -> Option<Corridor>,
    ) -> Option<Corridor> {
        self.0.get(&key).unwrap_or_else(|| {
            let corridor = find();
            self.0.insert(key, corridor.clone());
            corridor
        })
    }
}

impl Navigation {
    /// Finds the corridor of one leg. Returns `None` if there is no way, or if a closure forces a
    /// long detour.
    pub fn corridor(&self, from: Spot, to: Spot, temperament: Temperament) -> Option<Corridor> {
        self.find_corridor(self.query_filter(temperament, [from, to]), from, to)
    }

    /// Like [`corridor`](Self::corridor), for a leg that many take. They all get the same one.
    pub fn shared_corridor(
        &self,
        from: Spot,
        to: Spot,
        temperament: Temperament,
    ) -> Option<Corridor> {
        /// Nobody looks for another way to save less than this, in metres.
        const TOLERATED_WAIT: f32 = 15.0;
        let key = LegKey::new([from, to], temperament);
        let query_filter = self.query_filter(temperament, [from, to]);
        let usual = self.usual_legs.get_or_find(key, || {
            let congestion = &Congestion::default();
            self.find_corridor(QueryFilter { congestion, ..query_filter }, from, to)
        })?;
        if query_filter.wait_along(&usual) > TOLERATED_WAIT {
            self.congested_legs.get_or_find(key, || self.find_corridor(query_filter, from, to))
        } else {
            Some(usual)
        }
    }

    /// The shared corridor on which a walker at `here` goes on to `to`, once its `old` corridor has
    /// led it near the waypoint `passed`.
    ///
    /// So that all who come the same way get the same one, it starts where that way first comes
    /// near the waypoint. If the walker has left it since, one starts in the walker's own triangle.
    pub fn next_corridor(
        &self,
        (here, old): (Spot, &Corridor),
        (passed, to): (Waypoint, Spot),
        temperament: Temperament,
    ) -> Option<Corridor> {
        let starting_in = |id: TriangleId| {
            let triangle = self.surface.triangle(id);
            let at = triangle.clamp_inside(triangle.nearest(passed.spot.at));
            self.shared_corridor(Spot { at, triangle: id }, to, temperament)
        };
        let is_near = |portal: &&Portal| {
            let [a, b] = self.surface.ends(**portal);
            passed.spot.at.to_segment(a, b).length() < passed.passing_radius()
        };
        let first_near = old.portals.iter().rev().take_while(is_near).last();
        let usual = first_near.and_then(|portal| starting_in(portal.triangle()));
        let leads_here = |it: &Corridor| it.place_of(here.triangle, 0).is_some();
        usual.filter(leads_here).or_else(|| starting_in(here.triangle))
    }

    /// Drops the shared corridors, after a change of the ground or of its rules.
    pub(super) fn forget_legs(&mut self) {
        (self.usual_legs, self.congested_legs) = Default::default();
    }

    fn find_corridor(&self, query_filter: QueryFilter, from: Spot, to: Spot) -> Option<Corridor> {
        Some(Corridor::new(&self.surface, &self.leg(query_filter, from, to)?, to))
    }

    pub(super) fn leg(
        &self,
        query_filter: QueryFilter,
        from: Spot,
        to: Spot,
    ) -> Option<Vec<Portal>> {
        /// The most triangles to search while there are closures. Beyond that, a new route is
        /// better.
        const MAX_VISITS: usize = 30_000;
        if self.is_closed(to) && !self.is_closed(from) {
            return None;
        }
        let region = self
            .surface
            .free_region(from.triangle)
            .filter(|_| query_filter.costs.of(self.surface.ground_type(from)) <= 1.0);
        if let Some(region) = region
            && let Some(portals) = self.follow(query_filter, region, from, &[], to)
        {
            return Some(portals);
        }
        let max_visits = if self.conditions.has_closures() { MAX_VISITS } else { usize::MAX };
        let portals = fine::search(&self.surface, query_filter, [from, to], max_visits)?;
        Some(self.straighten(query_filter, portals, from, to))
    }
}
