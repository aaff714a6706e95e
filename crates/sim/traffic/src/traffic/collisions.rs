//! Counts collisions from the bodies alone. This uses no reservations, so it is an independent
//! check on them.

use std::cell::Cell;

use flaneur_collide::{Aabb, BroadPhase, triangles_meet};
use flaneur_geom::Rectangle;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::Traffic;
use crate::course::Segment;
use crate::vehicle::{Driver, Motion};
use crate::{Kind, Network, People, Section, VehicleId};

/// The bit that distinguishes a pedestrian's id from a vehicle's.
const PEDESTRIAN_BIT: u64 = 1 << 32;

/// A body counts up to this height, since a map may leave too little headroom, in metres.
const MAX_BODY_HEIGHT: f64 = 2.0;
/// The height of a pedestrian, in metres.
const PEDESTRIAN_HEIGHT: f64 = 1.7;

/// The number of vehicles in one parallel task.
const CHUNK_SIZE: usize = 1024;

/// Working memory, kept between steps.
#[derive(Default)]
pub(super) struct Collisions {
    broad_phase: BroadPhase,
    chunks: Vec<Chunk>,
}

/// The vehicles of [`CHUNK_SIZE`] consecutive slots.
#[derive(Default)]
struct Chunk {
    caches: Vec<PoseCache>,
    bodies: Vec<Body>,
    boxes: Vec<Aabb>,
}

/// The straight segments that a vehicle's two axles were last on. While the axles stay on them, the
/// pose is computed without reading the driver or the network.
#[derive(Clone, Default)]
struct PoseCache {
    of: Option<(VehicleId, Kind)>,
    segments: [Segment; 2],
}

impl PoseCache {
    fn add_bodies(
        &mut self,
        network: &Network,
        driver: &Driver,
        motion: &Motion,
        bodies: &mut Vec<Body>,
    ) {
        let kind = match self.of {
            Some((id, kind)) if id == motion.id => kind,
            _ => {
                *self = Self { of: Some((motion.id, driver.trip.kind)), ..Self::default() };
                driver.trip.kind
            }
        };
        let (segments, axle) =
            (Cell::from_mut(&mut self.segments[..]).as_slice_of_cells(), Cell::new(0));
        let path = |at: f64| -> DVec3 {
            let kept = &segments[axle.replace(1 - axle.get())];
            kept.get().point(at).unwrap_or_else(|| {
                let segment = driver.course.segment(network, at).unwrap_or_default();
                // Beyond the reservation, the course may still change.
                kept.set(segment.until(motion.reserved_to));
                segment.point(at).unwrap_or_else(|| driver.course.point(network, at))
            })
        };
        bodies.extend(kind.sections(path, motion.front).map(|it| Body {
            id: motion.id.0.into(),
            ground: kind.ground(&it),
            section: it,
            body_height: kind.section_size().z.min(MAX_BODY_HEIGHT),
        }));
    }
}

#[derive(Clone, Copy)]
struct Body {
    id: u64,
    ground: Rectangle,
    section: Section,
    body_height: f64,
}

impl Body {
    /// Its bounding box, relative to `origin`.
    fn aabb(&self, origin: DVec2) -> Aabb {
        let (bounds, floor) = (self.ground.bounds(), self.section.position.z);
        Aabb {
            min: (bounds.min - origin).extend(floor).as_vec3(),
            max: (bounds.max - origin).extend(floor + self.body_height).as_vec3(),
        }
    }
}

/// Whether two convex outlines intersect. `origin` is a point near them, which keeps single
/// precision accurate.
fn outlines_meet(a: &[DVec2], b: &[DVec2], origin: DVec2) -> bool {
    let fan = |outline: &[DVec2], n: usize| {
        [0, n - 1, n].map(|k| (outline[k] - origin).as_vec2().extend(0.0))
    };
    (2..a.len()).any(|m| (2..b.len()).any(|n| triangles_meet(fan(a, m), fan(b, n))))
}

impl Traffic {
    pub(super) fn count_collisions(&mut self, people: &dyn People) {
        let (network, state) = (&*self.network, &mut self.state);
        let chunks = &mut self.collisions.chunks;
        chunks.resize_with(state.motions.len().div_ceil(CHUNK_SIZE), Chunk::default);
        let origin = network.city().extent().centre();
        let fill = |(number, chunk): (usize, &mut Chunk)| {
            chunk.bodies.clear();
            chunk.caches.resize(
                CHUNK_SIZE.min(state.motions.len() - number * CHUNK_SIZE),
                PoseCache::default(),
            );
            for (slot, cache) in (number * CHUNK_SIZE..).zip(&mut chunk.caches) {
                if let Some(driver) = &state.drivers[slot] {
                    cache.add_bodies(network, driver, &state.motions[slot], &mut chunk.bodies);
                }
            }
            chunk.boxes.clear();
            chunk.boxes.extend(chunk.bodies.iter().map(|body| body.aabb(origin)));
        };
        chunks.par_iter_mut().enumerate().for_each(fill);
        let bodies: Vec<&Body> = chunks.iter().flat_map(|it| &it.bodies).collect();
        let boxes = chunks.iter().map(|it| &it.boxes[..]).collect::<Vec<_>>().concat();
        let pairs =
            self.collisions.broad_phase.pairs(&boxes).expect("vehicles are at finite places");
        let mut touching: Vec<[u64; 2]> = (pairs.into_iter())
            .map(|pair| pair.map(|index| &bodies[index as usize]))
            .filter(|[a, b]| a.id != b.id && a.ground.overlaps(&b.ground))
            .filter(|[a, b]| {
                outlines_meet(&a.ground.corners(), &b.ground.corners(), a.ground.centre)
            })
            .map(|[a, b]| [a.id.min(b.id), a.id.max(b.id)])
            .collect();
        for body in bodies.iter().filter(|_| !people.is_empty()) {
            people.near(body.ground.bounds().grown(0.5), &mut |person| {
                let at = person.position.truncate();
                let outline = || {
                    [0, 1, 2, 3, 4, 5, 6, 7].map(|n| {
                        at + DVec2::from_angle(f64::from(n) * std::f64::consts::FRAC_PI_4)
                            * person.radius
                    })
                };
                if (-PEDESTRIAN_HEIGHT..body.body_height)
                    .contains(&body.section.height_of(person.position))
                    && body.ground.distance(at) < person.radius
                    && outlines_meet(&body.ground.corners(), &outline(), at)
                {
                    touching.push([body.id, PEDESTRIAN_BIT | u64::from(person.id)]);
                }
            });
        }
        touching.sort_unstable();
        touching.dedup();
        let new = touching.iter().filter(|pair| state.touching.binary_search(pair).is_err());
        state.collisions += new.count() as u64;
        state.touching = touching;
    }
}
