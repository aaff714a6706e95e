//! Carries spots, routes and corridors over a change of the ground.
//!
//! Triangles that a change leaves alone keep their ids. So only the corridors through changed
//! ground have to be searched anew.

use super::{Corridor, GroundChange, Navigation, Route, Waypoint};
use crate::surface::Portal;
use crate::{Fixed, Spot, Surface};

/// Finds the places of an earlier surface on the present one.
#[derive(Clone, Copy)]
pub struct Relocation<'a> {
    old: &'a Surface,
    new: &'a Surface,
    /// Where the old grid's origin lies on the new one.
    shift: [i32; 2],
}

impl GroundChange {
    /// Whether it has touched the ground under a spot, a waypoint of a route, or a corridor.
    pub fn affects(&self, spot: Spot, route: &Route, corridor: &Corridor) -> bool {
        self.touches(spot.triangle)
            || corridor.portals.iter().any(|portal| self.touches(portal.triangle()))
            || route.waypoints().any(|waypoint| self.touches(waypoint.spot.triangle))
    }
}

impl<'a> Relocation<'a> {
    /// From one navigation to that of an [edited](Navigation::edited) city.
    pub fn between(old: &'a Navigation, new: &'a Navigation) -> Self {
        let (old, new) = (old.surface(), new.surface());
        let metres = old.point(Fixed::default()) - new.point(Fixed::default());
        Self {
            old,
            new,
            shift: (metres * f64::from(Fixed::PER_METRE)).round().as_ivec2().to_array(),
        }
    }

    /// From before a navigation's [obstacles](Navigation::set_obstacles) changed, to now.
    pub fn within(navigation: &'a Navigation) -> Self {
        Self::between(navigation, navigation)
    }

    /// The present surface.
    pub fn surface(&self) -> &'a Surface {
        self.new
    }

    /// The same position on the new grid.
    pub fn fixed(&self, at: Fixed) -> Fixed {
        Fixed { x: at.x.saturating_add(self.shift[0]), y: at.y.saturating_add(self.shift[1]) }
    }

    /// The same spot or, if its ground is gone, one within 1 m of it; `None` if there is none.
    pub fn spot(&self, spot: Spot) -> Option<Spot> {
        self.new.transfer(Spot { at: self.fixed(spot.at), ..spot }, self.old)
    }

    /// Where a walker stands who stood at `spot`: there, or else on the nearest ground of that level
    /// that is not behind a wall. `None` if there is none within 80 m.
    pub fn standpoint(&self, spot: Spot) -> Option<Spot> {
        self.spot(spot).or_else(|| self.new.refuge(self.fixed(spot.at), self.old.level(spot)))
    }

    /// The position in the city's metres, and the level, of a spot of the earlier surface.
    pub fn place(&self, spot: Spot) -> (glam::DVec2, i8) {
        (self.old.point(spot.at), self.old.level(spot))
    }

    /// The route of someone who now stands at `from`; `None` if they can no longer reach one of its
    /// waypoints.
    pub fn route(&self, route: &Route, from: Spot) -> Option<Route> {
        let moved = |waypoint: Waypoint| {
            let spot = self.spot(waypoint.spot)?;
            (self.new.island(spot) == self.new.island(from))
                .then_some(Waypoint { spot, ..waypoint })
        };
        let waypoints: Vec<Waypoint> = route.waypoints().map(moved).collect::<Option<_>>()?;
        let (destination, before) = waypoints.split_last()?;
        Some(Route::through(before, destination.spot, route.temperament()))
    }

    /// What lies ahead of `passed` in a corridor; `None` if that no longer leads to the next
    /// waypoint of the relocated `route`.
    pub fn corridor(&self, corridor: &Corridor, passed: u16, route: &Route) -> Option<Corridor> {
        /// Someone who is pushed back finds their place among this many portals behind them.
        const BEHIND: u16 = 2;
        let (end, portals) =
            (route.next_waypoint().spot, corridor.ahead(passed.saturating_sub(BEHIND)));
        let beyond = |&portal: &Portal| {
            let exists = (portal.triangle().0 as usize) < self.new.triangle_count();
            exists
                .then(|| self.new.pass(portal, route.temperament().clearance()))?
                .map(Portal::triangle)
        };
        let following = portals.iter().map(|it| it.triangle()).chain([end.triangle]).skip(1);
        let is_whole = end.triangle == corridor.end.triangle
            && portals.iter().map(beyond).eq(following.map(Some));
        is_whole.then(|| Corridor::new(self.new, portals, end))
    }
}
