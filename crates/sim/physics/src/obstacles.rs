//! Turns the objects that are at rest into the obstacles of a world.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_city::City;
use flaneur_geom::{Bounds, Polygon};
use flaneur_world::{Obstacle, ObstacleId, World};
use glam::{DVec3, Quat};

use crate::physics::{Body, STEP_S};
use crate::{LooseObject, LooseObjectId, Physics};

/// An object is still while no point of it is faster than this, in m/s.
const STILL_M_S: f32 = 0.06;
/// An object is at rest once it has been still for this many seconds.
const STILL_S: f32 = 0.15;
/// An object stays at rest until some point of it has moved this far, in metres.
const SHIFTED_M: f32 = 0.1;
/// The range of heights in which an object blocks people, in metres. They step over what is lower,
/// and pass under what is higher.
const IN_THE_WAY_M: [f64; 2] = [0.15, 1.9];

#[derive(Default)]
pub(crate) struct Rest {
    still_for: f32,
    /// The pose in which the object came to rest.
    anchor: Option<(DVec3, Quat)>,
}

impl Rest {
    /// Updates the state after a step. Returns whether the object came to rest or ceased to rest.
    pub fn follow(&mut self, object: &mut LooseObject, spin: f32) -> bool {
        let radius = object.half_size().length();
        let is_still = object.velocity.length() + spin * radius < STILL_M_S;
        self.still_for = if is_still { self.still_for + STEP_S } else { 0.0 };
        let has_left = self.anchor.take_if(|(position, rotation)| {
            position.distance(object.position) as f32
                + rotation.angle_between(object.rotation) * radius
                > SHIFTED_M
        });
        if has_left.is_none() && self.still_for >= STILL_S {
            self.anchor.get_or_insert((object.position, object.rotation));
        }
        std::mem::replace(&mut object.is_resting, self.anchor.is_some()) != object.is_resting
    }
}

/// The obstacles that have been added to a world for the objects.
#[derive(Default)]
pub(crate) struct Placements {
    /// The objects whose obstacles may have changed since the last update.
    pub outdated: BTreeSet<LooseObjectId>,
    placed: BTreeMap<LooseObjectId, (Vec<Obstacle>, Vec<ObstacleId>)>,
}

impl Physics {
    /// The ground that the resting objects keep people off.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        self.bodies.values().filter_map(|body| obstacles(&self.city, body)).flatten().collect()
    }

    /// Adds to a world the obstacles of the objects that have come to rest since the last call, and
    /// removes those of the objects that have moved or gone. Call it before each step.
    pub fn update_obstacles(&mut self, world: &mut World) {
        let Placements { outdated, placed } = &mut self.placements;
        for id in std::mem::take(outdated) {
            let body = self.bodies.get(&id);
            let new: Vec<_> =
                body.and_then(|it| obstacles(&self.city, it)).into_iter().flatten().collect();
            if placed.get(&id).map_or(new.is_empty(), |(old, _)| *old == new) {
                continue;
            }
            for old in placed.remove(&id).into_iter().flat_map(|(_, ids)| ids) {
                // The world's owner may have removed it already.
                let _ = world.remove_obstacle(old);
            }
            // The world refuses a part that is seen edge-on from above, and so covers no ground.
            let ids = new.iter().filter_map(|it| world.add_obstacle(it.clone()).ok()).collect();
            placed.extend((!new.is_empty()).then_some((id, (new, ids))));
        }
    }

    /// Makes the next [`update_obstacles`](Self::update_obstacles) start afresh, for a new world.
    pub fn forget_world(&mut self) {
        let outdated = self.bodies.keys().copied().collect();
        self.placements = Placements { outdated, placed: BTreeMap::new() };
    }
}

fn obstacles<'a>(city: &City, body: &'a Body) -> Option<impl Iterator<Item = Obstacle> + use<'a>> {
    let (position, rotation) = body.rest.anchor?;
    let at = position.truncate();
    let under =
        city.regions_touching(Bounds::around(at, 0.0)).filter(|&it| city[it].polygon.contains(at));
    let floors = under.map(|region| (city.height(region, at), city[region].level));
    let (floor, level) = floors
        .filter(|&(height, _)| height < position.z + IN_THE_WAY_M[0])
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(body.hull.parts.iter().filter_map(move |part| {
        let corners = || part.iter().map(|&corner| position + (rotation * corner).as_dvec3());
        let is_in_the_way = corners().any(|it| it.z > floor + IN_THE_WAY_M[0])
            && corners().any(|it| it.z < floor + IN_THE_WAY_M[1]);
        is_in_the_way.then(|| Obstacle::new(Polygon::hull(corners().map(DVec3::truncate)), level))
    }))
}
