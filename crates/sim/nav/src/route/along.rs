//! Steering along the skeleton of a sidewalk or footway, while the corridor stays in that lane.
//!
//! The lane only proposes an aim. The aim is accepted if the surface has a straight way to it, so
//! only the surface decides where the walls are. Otherwise the funnel steers.

use glam::Vec2;

use super::{Corridor, SteeringParams};
use crate::surface::{Aim, Portal};
use crate::{Clearance, Fixed, GroundType, Spot, Surface};

/// An aim lies at most this many portals ahead.
pub(super) const FARTHEST_AIM: usize = 24;

impl Corridor {
    /// The point that a walker at `spot` should head for. Returns `None` unless its `course` runs
    /// along a lane that the corridor stays in. `place` is the walker's [place](Self::place_of).
    #[inline]
    pub fn aim_in_lane(
        &self,
        surface: &Surface,
        spot: Spot,
        place: usize,
        course: Vec2,
        params: SteeringParams,
    ) -> Option<Fixed> {
        let (first, second) = surface.lanes.aims(spot, course, params.lane)?;
        let needs = Clearance::for_body(params.radius);
        let mut aims = std::iter::once(first).chain(second);
        aims.find(|&aim| self.leads_on(surface, spot, place, aim, needs)).map(|aim| aim.at)
    }

    /// Whether the way to an aim is open pavement, and the way on from there goes through the
    /// corridor's next portal.
    #[inline]
    fn leads_on(
        &self,
        surface: &Surface,
        from: Spot,
        place: usize,
        aim: Aim,
        needs: Clearance,
    ) -> bool {
        let is_open = |portal: Portal| {
            let near = surface.triangle(portal.triangle());
            surface.pass(portal, needs).map(|it| surface.triangle(it.triangle())).is_some_and(
                |far| {
                    far.tile == near.tile
                        || (far.ground_type == GroundType::Pavement
                            && surface.tile_of(far).is_plain())
                },
            )
        };
        let exit = surface.trace(from, aim.at, is_open).and_then(|reached| {
            self.portals[place..]
                .iter()
                .take(FARTHEST_AIM)
                .find(|it| it.triangle() == reached.triangle)
        });
        exit.is_some_and(|&portal| {
            let [right, left] = surface.ends(portal).map(|end| aim.onward.perp_dot(aim.at.to(end)));
            right <= 0.0 && left >= 0.0
        })
    }
}
