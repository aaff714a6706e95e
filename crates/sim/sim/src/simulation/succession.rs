//! Changes the ground under a running simulation: an edited city, or things left in the way.
//!
//! A successor is staged on the new ground with nobody in it, which any thread can do while the
//! simulation runs. It then takes over the people and the clock.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_nav::{Obstacle, Relocation};

use super::{Simulation, TICK};
use crate::Error;

/// New ground for a simulation: see [`Simulation::successor`].
pub struct Successor {
    staged: Simulation,
    relocation: Relocation,
    /// That of the ground which it follows.
    generation: u64,
}

impl Simulation {
    /// The work of preparing a city, or the same one, with obstacles in it. The city must have the
    /// floors of its placed meshes. Whoever has no way there waits for one, and is no error.
    pub fn successor(
        &self,
        city: Arc<City>,
        obstacles: Vec<Obstacle>,
    ) -> impl FnOnce() -> Result<Successor, Error> + Send + use<> {
        let (old, mut options, generation) =
            (Arc::clone(self.crowd.navigation()), self.options.clone(), self.generation);
        options.counts_impossible = true;
        move || {
            let staged = Self::staged(city, &options, &obstacles)?;
            let relocation = Relocation::between(&old, staged.crowd.navigation());
            Ok(Successor { staged, relocation, generation })
        }
    }

    /// Goes on, on a successor's ground. Everybody keeps their place and their end, and finds a new
    /// way where theirs is barred. If the sources or exits are others, the run starts again instead.
    /// A successor of ground that has been replaced since is dropped.
    pub fn adopt(
        &mut self,
        Successor { mut staged, relocation, generation }: Successor,
    ) -> Result<(), Error> {
        if generation != self.generation {
            return Ok(());
        }
        staged.generation = generation + 1;
        if !(staged.demand.is_like(&self.demand) && staged.crowd.has_exits_of(&self.crowd)) {
            staged.populate()?;
            staged.wanderers = self.wanderers.take();
            *self = staged;
            return Ok(());
        }
        if let Some(last) = self.ticks.checked_sub(1) {
            staged.hold_events(last as f64 * TICK);
        }
        staged.keep_time(self.ticks);
        let old = std::mem::replace(self, staged);
        (self.ticks, self.wanderers) = (old.ticks, old.wanderers);
        self.demand.take_over(old.demand, &relocation);
        let gone = self.crowd.take_over(old.crowd, &relocation);
        self.demand.note_arrivals(&gone);
        let time = self.time();
        self.roads
            .iter_mut()
            .zip(old.roads)
            .try_for_each(|(roads, old)| roads.take_over(old, time, &mut self.crowd))
    }
}
