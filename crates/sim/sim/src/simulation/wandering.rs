//! People with no route, who share the run but know only a height map.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_crowd::Activity;
use flaneur_heightmap::{HeightMap, Wanderer, Wanderers};

use super::{MAX_PEOPLE, Options, Simulation, TICK};
use crate::{Error, Person};

const _: () = assert!(TICK as f32 == Wanderers::STEP);

/// The id of the first wanderer, far above that of any walker.
const FIRST_ID: u32 = 2_000_000_000;

impl Simulation {
    /// Like [`Simulation::new`], with the height map that [`Options::wanderers`] need.
    pub fn on_map(city: Arc<City>, options: &Options, map: Arc<HeightMap>) -> Result<Self, Error> {
        if options.wanderers > MAX_PEOPLE {
            return Err(Error::TooManyPeople(options.wanderers as u64));
        }
        let mut wandering = options.wandering;
        wandering.seed = options.seed;
        let wanderers = Wanderers::new(map, options.wanderers, &wandering)?;
        let walkers = Self::new(city, &Options { wanderers: 0, ..options.clone() })?;
        Ok(Self { options: options.clone(), wanderers: Some(wanderers), ..walkers })
    }

    pub(super) fn step_wanderers(&mut self) {
        // A tile of a file that can no longer be read is a hole, which they stop at.
        let _ = self.wanderers.as_mut().map(Wanderers::step);
    }

    pub(super) fn wanderers(&self) -> impl Iterator<Item = Person> + '_ {
        let person = |Wanderer { id, position, heading, speed, .. }| Person {
            id: FIRST_ID + id,
            position,
            level: 0,
            heading,
            speed,
            radius: flaneur_crowd::Walker::USUAL_RADIUS,
            activity: if speed > 0.0 { Activity::FreeWalk } else { Activity::Wait },
            is_resting: false,
            is_seated: false,
            profile: 0,
        };
        self.wanderers.iter().flat_map(Wanderers::iter).map(person)
    }
}
