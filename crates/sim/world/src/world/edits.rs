//! Moves a running world into an edited city.
//!
//! The slow part makes an empty world in the new city, and can run on another thread while the old
//! one steps on. The old world's people and vehicles then move over.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_nav::Navigation;

use super::{World, closures};
use crate::pedestrians::Pedestrians;
use crate::{ClosureArea, Error, Events, Settings, driving, walking};

/// What another thread needs in order to prepare an edit: see [`World::begin_edit`].
pub struct Edit {
    navigation: Arc<Navigation>,
    settings: Settings,
}

impl Edit {
    /// Makes an empty world in the edited city, with the obstacles of the old one but no exits. Only
    /// the navigation tiles that the edit touches are rebuilt.
    ///
    /// `closure_areas` are those of the settings, in the regions of the new city.
    pub fn build(self, city: Arc<City>, closure_areas: Vec<ClosureArea>) -> Result<World, Error> {
        closures::validate(&city, &closure_areas)?;
        let navigation = self.navigation.edited(city, closure_areas.clone())?;
        Ok(World::on(navigation, Settings { closure_areas, ..self.settings }))
    }
}

impl World {
    /// Goes on in an edited city, with the same exits. People and vehicles keep their ids, places and
    /// goals, and find a new way where theirs is gone. The events list those who had no ground or
    /// road left.
    ///
    /// `closure_areas` are those of the settings, in the regions of the new city.
    pub fn replace_city(
        &mut self,
        city: Arc<City>,
        closure_areas: Vec<ClosureArea>,
    ) -> Result<Events, Error> {
        let mut edited = self.begin_edit().build(city, closure_areas)?;
        edited.crowd.copy_doors(&self.crowd);
        self.move_into(edited, &|_| None)
    }

    /// Begins to do what [`replace_city`](Self::replace_city) does, in parts: [`Edit::build`] on any
    /// thread, then add the exits, and then [`move_into`](Self::move_into).
    pub fn begin_edit(&self) -> Edit {
        Edit { navigation: Arc::clone(self.navigation()), settings: self.settings.clone() }
    }

    /// Whether the exits of a world that an [`Edit`] has built are the first ones of this world, so
    /// that goals mean the same there.
    pub fn can_move_into(&self, edited: &Self) -> bool {
        edited.crowd.can_take_over(&self.crowd)
    }

    /// Gives a world that an [`Edit`] has built the obstacles that the old one has by now.
    pub fn copy_obstacles(&mut self, old: &Self) {
        self.change_obstacles(self.navigation().obstacle_changes_to(old.navigation()));
        self.commands.obstacles.clone_from(&old.commands.obstacles);
        self.state.obstacles_added = old.state.obstacles_added;
    }

    /// A trip that was planned here, for the world of an edited city; `None` if its start has no
    /// ground there.
    pub fn transfer_trip(&self, trip: walking::Trip, edited: &Self) -> Option<walking::Trip> {
        trip.transferred(self.navigation(), edited.navigation())
    }

    /// Goes on in a world that an [`Edit`] has built. The exits that it lacks are carried over.
    ///
    /// For the tag of a bus or tram on a line, `line_trip` gives the trip of that line in the edited
    /// city. With `None` the vehicle is removed, if the roads have changed.
    pub fn move_into(
        &mut self,
        mut edited: Self,
        line_trip: &dyn Fn(u32) -> Option<driving::Trip>,
    ) -> Result<Events, Error> {
        if !self.can_move_into(&edited) {
            return Err(Error::OtherExits);
        }
        edited.copy_obstacles(self);
        edited.close_like(&self.state.closed);
        let old = std::mem::replace(self, edited);
        let closed = std::mem::take(&mut self.state.closed);
        (self.state, self.commands) = (super::State { closed, ..old.state }, old.commands);

        (self.new_events, self.events) = (old.new_events, old.events);
        let removed = self.crowd.take_over(old.crowd);
        self.note_removed_people(&removed);
        self.update_signals();
        if let Some(old_traffic) = old.traffic.into_inner() {
            // The obstacles come with the old traffic.
            self.traffic_knows_obstacles = true;
            let (traffic, crowd) = self.traffic_mut();
            self.new_events.removed_vehicles =
                traffic.carry_over(old_traffic, line_trip, &Pedestrians(crowd));
            self.state.vehicles.removed += self.new_events.removed_vehicles.len() as u64;
            self.traffic_knows_obstacles = old.traffic_knows_obstacles;
        } else if let Some(traffic) = self.traffic.get_mut() {
            traffic.set_clock(self.state.clock.since_midnight());
        }
        self.admit();
        Ok(std::mem::take(&mut self.new_events))
    }
}
