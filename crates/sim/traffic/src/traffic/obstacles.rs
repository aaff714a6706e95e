//! Adding and removing obstacles.

use flaneur_geom::Polygon;

use super::Traffic;
use crate::network::TrackId;
use crate::vehicle::Driver;

impl Traffic {
    /// Adds an obstacle on a level, or replaces the one that has the same `key`.
    ///
    /// Drivers stop short of it, or change lanes to pass it, and no vehicle enters the road on top
    /// of it. A link with an obstacle on one of its lanes is closed in both directions. An obstacle
    /// that lies on no roadway has no effect, until an edit puts a road under it.
    pub fn add_obstacle(&mut self, key: u64, outline: &Polygon, level: i8) {
        let (network, state) = (&*self.network, &mut self.state);
        let old = state.obstacles.remove(key);
        let new = state.obstacles.insert(network, key, outline.clone(), level);
        let mut tracks = new.tracks.clone();
        let mut has_changed = state.conditions.set_blocked(network, &new.blocked_edges, true);
        if let Some(old) = old {
            has_changed |= state.conditions.set_blocked(network, &old.blocked_edges, false);
            tracks.extend(old.tracks);
        }
        self.react_to_obstacle(&tracks, has_changed);
    }

    /// Removes an obstacle, and opens the links that only it has closed. Does nothing if the key is
    /// unknown.
    pub fn remove_obstacle(&mut self, key: u64) {
        if let Some(old) = self.state.obstacles.remove(key) {
            let conditions = &mut self.state.conditions;
            let has_changed = conditions.set_blocked(&self.network, &old.blocked_edges, false);
            self.react_to_obstacle(&old.tracks, has_changed);
        }
    }

    /// Updates the drivers on `tracks`, and all routes if a link was closed or opened.
    fn react_to_obstacle(&mut self, tracks: &[TrackId], have_closures_changed: bool) {
        let users = tracks.iter().flat_map(|id| &self.state.users[id.0 as usize]);
        let mut slots: Vec<usize> = users.map(|user| user.slot as usize).collect();
        slots.sort_unstable();
        slots.dedup();
        for slot in slots {
            self.with_driver(slot, |traffic, driver| traffic.update_obstacle_stop(slot, driver));
        }
        if have_closures_changed {
            self.avoid_closures();
        }
    }

    /// Looks for an obstacle inside a driver's reservation. A reservation never grows over an
    /// obstacle, so this is needed only when the obstacles or the roads change.
    pub(super) fn update_obstacle_stop(&self, slot: usize, driver: &mut Driver) {
        let (motion, obstacles) = (&self.state.motions[slot], &self.state.obstacles);
        driver.obstacle_stop =
            obstacles.stopping_position(&self.network, driver, motion.front, motion.reserved_to);
    }
}
