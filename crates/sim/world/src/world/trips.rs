//! The calls for a demand model, which plans people's trips itself and lets them in when there is
//! room.

use std::sync::Arc;

use flaneur_crowd::{Stop, Trip, WalkerId};
use flaneur_nav::{Break, Navigation, Spot};

use super::World;
use crate::{Goal, PersonId, Temperament};

impl World {
    /// The walkable surface and the route planner. While a clone of it is kept, the next obstacle
    /// has to copy the whole surface.
    pub fn navigation(&self) -> &Arc<Navigation> {
        self.crowd.navigation()
    }

    /// Gets ready to plan many routes for a temperament: see [`Navigation::prepare`].
    pub fn prepare_routes(&mut self, temperament: Temperament) {
        self.crowd.prepare(temperament);
    }

    /// Plans a trip by some stops to a goal, as things stand; `None` if there is no way to the first
    /// of them. The spots may be from before the obstacles last changed.
    pub fn plan_trip(
        &self,
        from: Spot,
        stops: Vec<Stop>,
        goal: Goal,
        temperament: Temperament,
    ) -> Option<Trip> {
        let from = self.navigation().surface().refresh(from)?;
        Trip::plan(&self.crowd, from, stops, goal, temperament)
    }

    /// Where the way from a spot to a goal breaks; `None` if only a closure or an access rule is in
    /// the way, or nothing is.
    pub fn nearest_break(&self, from: Spot, goal: Goal, temperament: Temperament) -> Option<Break> {
        let surface = self.navigation().surface();
        surface.nearest_break(from, &self.crowd.exits().spots(goal, surface), temperament)
    }

    /// Whether nobody is within `distance` metres (at most 1) of a spot, no vehicle is on it, and a
    /// door there is free.
    pub fn has_room(&self, spot: Spot, distance: f32) -> bool {
        self.navigation()
            .surface()
            .refresh(spot)
            .is_some_and(|it| self.crowd.has_room(it, distance))
    }

    /// Allocates the memory for `more` people at once, which is quicker than as they are added.
    pub fn reserve_people(&mut self, more: usize) {
        self.crowd.reserve(more);
    }

    /// Adds the person of a trip, who appears now and walks from the step after the next. See
    /// [`has_room`](Self::has_room) first. Returns `None` if an obstacle has covered
    /// its start since it was planned.
    pub fn add_trip(&mut self, trip: Trip, profile: u8) -> Option<PersonId> {
        Some(self.enter(trip.refreshed(self.navigation())?, profile))
    }

    /// Sorts in all who were added since the last step, without moving anyone. The people then walk
    /// in the next step, and [`has_room`](Self::has_room) knows of the vehicles.
    pub fn admit(&mut self) {
        self.crowd.admit();
        self.show_vehicles();
    }

    pub(super) fn show_vehicles(&mut self) {
        self.has_unseen_vehicles = false;
        if let Some(traffic) = self.traffic.get() {
            self.crowd.set_vehicles(traffic.footprints(false));
        }
    }

    /// The spot that a person stands on; `None` if they are not here.
    pub fn spot_of(&self, id: PersonId) -> Option<Spot> {
        Some(self.crowd.walker(WalkerId(id))?.spot())
    }
}
