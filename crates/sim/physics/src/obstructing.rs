//! Objects at rest as obstacles for a running crowd.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use flaneur_city::City;
use flaneur_geom::{Bounds, Polygon};
use flaneur_sim::{Obstacle, Simulation, Successor};
use glam::{DVec3, Quat};

use crate::things::{Body, STEP_S};
use crate::{Thing, Things};

/// An object is at rest when no point of it has been faster than this, in metres a second...
const STILL_M_S: f32 = 0.06;
/// ...for this long...
const STILL_S: f32 = 0.15;
/// ...and stays so until some point of it has moved this far.
const SHIFTED_M: f32 = 0.1;
/// People step over what is lower than the first, and pass under what is higher than the second.
const IN_THE_WAY_M: [f64; 2] = [0.15, 1.9];
/// The ground changes at most this often, which leaves the cores to the crowd in between.
const PAUSE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub(crate) struct Rest {
    still_for: f32,
    /// Where it came to rest.
    anchor: Option<(DVec3, Quat)>,
}

impl Rest {
    /// Takes note of a step, and says whether the object came to rest or left it.
    pub fn follow(&mut self, thing: &mut Thing, spin: f32) -> bool {
        let radius = thing.half_size().length();
        let is_still = thing.velocity.length() + spin * radius < STILL_M_S;
        self.still_for = if is_still { self.still_for + STEP_S } else { 0.0 };
        let has_left = self.anchor.take_if(|(position, rotation)| {
            position.distance(thing.position) as f32
                + rotation.angle_between(thing.rotation) * radius
                > SHIFTED_M
        });
        if has_left.is_none() && self.still_for >= STILL_S {
            self.anchor.get_or_insert((thing.position, thing.rotation));
        }
        std::mem::replace(&mut thing.is_resting, self.anchor.is_some()) != thing.is_resting
    }
}

#[derive(Default)]
pub(crate) struct Obstructing {
    /// Whether the city or the obstacles have changed since the crowd was last told.
    pub is_stale: bool,
    work: Option<JoinHandle<Result<Successor, flaneur_sim::Error>>>,
    started: Option<Instant>,
}

impl Things {
    /// The ground that the resting objects keep people off.
    pub fn obstacles(&self) -> Vec<Obstacle> {
        self.bodies.values().filter_map(|body| obstacles(&self.city, body)).flatten().collect()
    }

    /// Keeps a running simulation up with the city and the resting objects. Call it after each
    /// tick: another thread prepares the new ground, and a later call moves the crowd onto it. On an
    /// error the crowd stays on the ground that it has.
    pub fn obstruct(&mut self, simulation: &mut Simulation) -> Result<(), flaneur_sim::Error> {
        let Obstructing { is_stale, work, started } = &mut self.obstructing;
        if let Some(Ok(successor)) = work.take_if(|work| work.is_finished()).map(JoinHandle::join) {
            simulation.adopt(successor?)?;
        }
        if *is_stale && work.is_none() && started.is_none_or(|it| it.elapsed() >= PAUSE) {
            let prepare = simulation.successor(Arc::clone(&self.city), self.obstacles());
            let work = Some(std::thread::spawn(|| aside(prepare)));
            self.obstructing = Obstructing { is_stale: false, work, started: Some(Instant::now()) };
        }
        Ok(())
    }

    /// Has [`Things::obstruct`] begin anew, for a simulation that has just been started.
    pub fn forget_crowd(&mut self) {
        self.obstructing =
            Obstructing { is_stale: !self.bodies.is_empty(), ..Obstructing::default() };
    }
}

/// Does some work on threads of its own. On those of the crowd, a tick would queue behind it.
fn aside<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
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
