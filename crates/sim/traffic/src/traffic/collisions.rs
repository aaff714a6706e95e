//! Counts the overlaps of bodies, by geometry alone. It knows nothing of claims, so it checks them.

use std::cell::Cell;

use flaneur_collide::{Aabb, BroadPhase, triangles_meet};
use flaneur_geom::Rectangle;
use glam::{DVec2, DVec3, Vec3};
use rayon::prelude::*;

use super::Traffic;
use super::yielding::STOREY;
use crate::course::Piece;
use crate::vehicle::{Driver, Motion};
use crate::{Kind, Network, People, VehicleId};

/// People's numbers are set apart from vehicles' by this bit.
const PERSON: u64 = 1 << 32;

/// The vehicles of one task.
const SHARE: usize = 1024;

/// Working memory, kept between steps.
#[derive(Default)]
pub(super) struct Collisions {
    broad_phase: BroadPhase,
    /// By slot.
    paths: Vec<Path>,
}

/// The straight pieces that a vehicle's two axles were last on. While they stay on them, its place
/// is known without a look at its driver or the road.
#[derive(Clone, Default)]
struct Path {
    of: Option<(VehicleId, Kind)>,
    pieces: [Piece; 2],
}

impl Path {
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
        let (pieces, axle) =
            (Cell::from_mut(&mut self.pieces[..]).as_slice_of_cells(), Cell::new(0));
        let path = |at: f64| -> DVec3 {
            let kept = &pieces[axle.replace(1 - axle.get())];
            kept.get().point(at).unwrap_or_else(|| {
                let piece = driver.course.piece(network, at).unwrap_or_default();
                // Beyond its claim a course may yet change.
                kept.set(piece.until(motion.limit));
                piece.point(at).unwrap_or_else(|| driver.course.point(network, at))
            })
        };
        bodies.extend(kind.sections(path, motion.front).map(|it| Body {
            id: motion.id.0.into(),
            ground: kind.ground(&it),
            height: it.position.z,
            tallness: kind.section_size().z.min(STOREY),
        }));
    }
}

#[derive(Clone, Copy)]
struct Body {
    id: u64,
    ground: Rectangle,
    height: f64,
    tallness: f64,
}

/// Whether two convex outlines, given from one origin, have a point in common.
fn outlines_meet(a: &[DVec2], b: &[DVec2], origin: DVec2) -> bool {
    let fan = |outline: &[DVec2], n: usize| {
        [0, n - 1, n].map(|k| (outline[k] - origin).as_vec2().extend(0.0))
    };
    (2..a.len()).any(|m| (2..b.len()).any(|n| triangles_meet(fan(a, m), fan(b, n))))
}

impl Traffic {
    pub(super) fn count_collisions(&mut self, people: &dyn People) {
        let (network, state) = (&*self.network, &mut self.state);
        let paths = &mut self.collisions.paths;
        paths.resize(state.motions.len(), Path::default());
        let of_share = |(number, paths): (usize, &mut [Path])| {
            let mut bodies = Vec::with_capacity(SHARE + SHARE / 8);
            for (slot, path) in (number * SHARE..).zip(paths) {
                if let Some(driver) = &state.drivers[slot] {
                    path.add_bodies(network, driver, &state.motions[slot], &mut bodies);
                }
            }
            bodies
        };
        let bodies =
            paths.par_chunks_mut(SHARE).enumerate().map(of_share).collect::<Vec<_>>().concat();
        let origin = network.city().extent().centre();
        let boxed = |body: &Body| {
            let (bounds, corner) = (body.ground.bounds(), |at: DVec2, z: f64| -> Vec3 {
                (at - origin).extend(z).as_vec3()
            });
            Aabb {
                min: corner(bounds.min, body.height),
                max: corner(bounds.max, body.height + body.tallness),
            }
        };
        let boxes: Vec<Aabb> = bodies.iter().map(boxed).collect();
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
                if (person.position.z - body.height).abs() < body.tallness
                    && body.ground.distance(at) < person.radius
                    && outlines_meet(&body.ground.corners(), &outline(), at)
                {
                    touching.push([body.id, PERSON | u64::from(person.id)]);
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
