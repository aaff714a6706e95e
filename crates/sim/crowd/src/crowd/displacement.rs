//! Finds room for the walkers whom an obstacle or an edit has pushed off their ground.
//!
//! Each has been put on the nearest free ground, so many may share one point there. A breadth-first
//! search over a grid round that point takes each on to the nearest place where nobody stands.

use std::collections::VecDeque;

use flaneur_geom::Bounds;
use flaneur_nav::{Clearance, Fixed, Spot};
use glam::{IVec2, Vec2};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Crowd;
use crate::kernel::model::STOREY;
use crate::{Walker, WalkerId};

/// A displaced walker is put at least this far from everyone else, in metres.
const SPACING: f32 = 0.4;
/// The side of the search grid's cells, in metres.
const CELL: f32 = 0.45;
/// The search gives up after this many cells, which cover about 4,000 m².
const MOST_CELLS: usize = 20_000;

/// The displaced walkers who have been given a place, by square metre.
#[derive(Default)]
struct Placed(FxHashMap<IVec2, Vec<(Fixed, f32)>>);

fn square_of(at: Fixed) -> IVec2 {
    IVec2::new(at.x, at.y) / Fixed::PER_METRE
}

fn is_close((a, a_height): (Fixed, f32), (b, b_height): (Fixed, f32)) -> bool {
    a.distance(b) < SPACING && (a_height - b_height).abs() < STOREY
}

impl Placed {
    fn has_one_near(&self, place: (Fixed, f32)) -> bool {
        let squares = (0..9).map(|n| square_of(place.0) + IVec2::new(n % 3, n / 3) - 1);
        squares.filter_map(|it| self.0.get(&it)).flatten().any(|&other| is_close(place, other))
    }
}

impl Crowd {
    /// Moves the `displaced` walkers apart, in their order. Returns those for whom there was no
    /// room, and who have been removed.
    pub(super) fn spread_out(&mut self, displaced: &[WalkerId]) -> Vec<Walker> {
        let (surface, ignored) = (self.navigation.surface(), FxHashSet::from_iter(displaced));
        let (mut placed, mut changes) = (Placed::default(), Vec::new());
        for index in displaced.iter().filter_map(|&id| self.place_of(id)) {
            let is_free = |spot: Spot| {
                let place = (spot.at, surface.height(spot));
                let mut near =
                    self.walkers_in(Bounds::around(surface.point(spot.at), SPACING.into()));
                !placed.has_one_near(place)
                    && !near.any(|it| {
                        is_close(place, (it.spot.at, it.height)) && !ignored.contains(&it.id)
                    })
            };
            let walker = self.state.walkers[index];
            let found = self.nearest_where(&walker, is_free);
            let moved = found.map(|spot| Walker {
                spot,
                height: surface.height(spot),
                steering_timer: 0,
                ..walker
            });
            moved.inspect(|it| {
                placed.0.entry(square_of(it.spot.at)).or_default().push((it.spot.at, it.height))
            });
            changes.push((index, moved));
        }
        if changes.is_empty() { Vec::new() } else { self.replace_walkers(changes) }
    }

    /// The nearest point of a grid round a walker that they can walk to, and that `is_free`.
    fn nearest_where(&self, walker: &Walker, is_free: impl Fn(Spot) -> bool) -> Option<Spot> {
        let (surface, start) = (self.navigation.surface(), walker.spot);
        let may_enter = |it: Spot| {
            surface.connector_at(it).is_none()
                && (!self.navigation.is_closed(it) || self.navigation.is_closed(start))
        };
        let mut seen = FxHashSet::from_iter([IVec2::ZERO]);
        let mut pending = VecDeque::from([(IVec2::ZERO, start)]);
        while let Some((cell, spot)) = pending.pop_front().filter(|_| seen.len() < MOST_CELLS) {
            if is_free(spot) {
                return Some(spot);
            }
            for next in (0..9).map(|n| cell + IVec2::new(n % 3, n / 3) - 1) {
                let to = start.at.moved(next.as_vec2() * Vec2::splat(CELL));
                if !seen.contains(&next)
                    && surface.is_way_clear(spot, to, Clearance::ANY, may_enter)
                {
                    seen.insert(next);
                    pending.extend(surface.advance(spot, to).map(|it| (next, it)));
                }
            }
        }
        None
    }
}
