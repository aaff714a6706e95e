//! Carries a running simulation over into an edited city.

use std::sync::Arc;

use flaneur_city::City;

use super::{Simulation, TICK};
use crate::Error;

/// An edited city that is ready to be simulated: see [`Simulation::prepare_edit`].
pub struct PreparedEdit(Simulation);

impl Simulation {
    /// Returns a closure that does the slow part of moving to an edited city. Any thread can call
    /// it while the simulation runs on. The city must have the floors of its placed meshes. A trip
    /// that has no way in the edited city is no error: the person waits for one.
    pub fn prepare_edit(
        &self,
        city: Arc<City>,
    ) -> impl FnOnce() -> Result<PreparedEdit, Error> + Send + use<> {
        let (edit, mut options) = (self.world.begin_edit(), self.options.clone());
        options.counts_impossible = true;
        move || {
            let world = |settings: flaneur_world::Settings| {
                edit.build(Arc::clone(&city), settings.closure_areas)
            };
            Self::unpopulated(&city, &options, world).map(PreparedEdit)
        }
    }

    /// Continues in the edited city. People and vehicles keep their places and their goals, and
    /// find a new way where theirs is gone. If the sources or exits have changed, the run starts
    /// again instead.
    pub fn apply_edit(&mut self, PreparedEdit(mut edited): PreparedEdit) -> Result<(), Error> {
        edited.world.copy_obstacles(&self.world);
        if !(edited.demand.is_like(&self.demand) && self.world.can_move_into(&edited.world)) {
            edited.populate()?;
            *self = edited;
            return Ok(());
        }
        if let Some(last) = self.world.steps().checked_sub(1) {
            edited.play_timeline(last as f64 * TICK);
        }
        let Self { options, world, mut demand, timeline, mut roads } = edited;
        demand.take_over(&mut self.demand, |trip| self.world.transfer_trip(trip, &world));
        let line_trip = |tag| roads.as_ref()?.line_trip(self.roads.as_ref()?, tag);
        let events = self.world.move_into(world, &line_trip)?;
        if let Some((roads, old)) = roads.as_mut().zip(self.roads.take()) {
            roads.take_over(old, self.time());
        }
        (self.options, self.demand, self.timeline, self.roads) = (options, demand, timeline, roads);
        self.demand.note_events(&events);
        self.roads.iter_mut().for_each(|roads| roads.note_events(&events));
        Ok(())
    }
}
