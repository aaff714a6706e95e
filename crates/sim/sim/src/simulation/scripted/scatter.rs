//! Draws free positions for a script's people, by dart throwing.

use flaneur_geom::Polygon;
use flaneur_world::Error::Invalid;
use flaneur_world::walking::USUAL_RADIUS;
use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::ScriptedSimulation;
use crate::demand::is_free;
use crate::rng::Rng;
use crate::{Error, TripKey};

/// The spacings that can be asked for, in metres. The world finds people within 1 m of a spot.
const SPACINGS: std::ops::RangeInclusive<f64> = 0.2..=1.0;
/// The area counts as full after this many draws in a row that find no room.
const MOST_MISSES: usize = 2000;

impl ScriptedSimulation {
    /// Draws `count` positions on the walkable ground inside some polygons. They are clear of walls,
    /// and `spacing` metres from each other and from everyone who is there. Fails if they do not fit.
    pub fn free_positions(
        &mut self,
        parts: &[Polygon],
        level: i8,
        count: usize,
        spacing: f64,
    ) -> Result<Vec<DVec2>, Error> {
        if !SPACINGS.contains(&spacing) {
            let (least, most) = SPACINGS.into_inner();
            return Err(Invalid(format!(
                "the spacing is {spacing}, but must be from {least} to {most}"
            ))
            .into());
        }
        let world = &mut self.simulation.world;
        world.place_obstacles();
        let (surface, mut areas) = (world.navigation().surface(), Vec::new());
        for part in parts {
            let area = surface.area(&world.valid_polygon(part, "area")?, level);
            let size = area.size() as f32;
            areas.extend((size > 0.0).then_some((area, size)));
        }
        if areas.is_empty() {
            return Err(
                Invalid(format!("the area covers no walkable ground on level {level}")).into()
            );
        }

        let seed = self.simulation.options.seed;
        let mut rng = Rng::new(seed, TripKey::SCATTERED.into(), self.scatterings);
        let (mut positions, mut cells) = (Vec::new(), FxHashMap::<IVec2, Vec<DVec2>>::default());
        let cell_of = |point: DVec2| (point / spacing).floor().as_ivec2();
        while positions.len() < count {
            let draw = |_| {
                let spot = rng.pick(&areas).spot(surface, [(); 3].map(|()| rng.share()))?;
                let point = surface.point(spot.at);
                let around = (0..9).map(|n| cell_of(point) + IVec2::new(n % 3 - 1, n / 3 - 1));
                let mut others = around.filter_map(|cell| cells.get(&cell)).flatten();
                let is_apart = others.all(|other| other.distance(point) >= spacing);
                (is_apart && is_free(world, spot, spacing as f32, USUAL_RADIUS)).then_some(point)
            };
            let Some(point) = (0..MOST_MISSES).find_map(draw) else {
                let placed = positions.len();
                let cause = format!(
                    "the area has room for about {placed} people {spacing} m apart, not {count}"
                );
                return Err(Invalid(cause).into());
            };
            positions.push(point);
            cells.entry(cell_of(point)).or_default().push(point);
        }
        self.scatterings += 1;
        Ok(positions)
    }
}
