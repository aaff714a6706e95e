//! Counts the overlaps of bodies, by geometry alone. It knows nothing of claims, so it checks them.

use flaneur_collide::{Aabb, BroadPhase, triangles_meet};
use flaneur_geom::Rectangle;
use glam::{DVec2, Vec3};
use rayon::prelude::*;

use super::Traffic;
use super::heeding::STOREY;
use crate::People;

/// People's numbers are set apart from vehicles' by this bit.
const PERSON: u64 = 1 << 32;

/// Working memory, kept between steps.
#[derive(Default)]
pub(super) struct Collisions {
    broad_phase: BroadPhase,
}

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
        let vehicles = state.drivers.par_iter().zip(&state.motions).with_min_len(1024);
        let bodies: Vec<Body> = vehicles
            .filter_map(|(driver, motion)| Some((driver.as_ref()?, motion)))
            .flat_map_iter(|(driver, motion)| {
                let kind = driver.trip.kind;
                kind.sections(|at| driver.course.point(network, at), motion.front).map(move |it| {
                    Body {
                        id: motion.id.0.into(),
                        ground: kind.ground(&it),
                        height: it.position.z,
                        tallness: kind.section_size().z.min(STOREY),
                    }
                })
            })
            .collect();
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
                if person.radius > 0.0
                    && (person.position.z - body.height).abs() < body.tallness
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
