//! Adds and removes obstacles.

use flaneur_geom::{Polygon, overlay};
use flaneur_nav::ObstacleChanges;

use super::World;
use crate::{Error, Obstacle, ObstacleId};

impl World {
    /// The polygon as one valid ring with its holes. It fails if the polygon is no single area near
    /// the city. `name` says in the error what it is the outline of.
    pub fn valid_polygon(&self, polygon: &Polygon, name: &str) -> Result<Polygon, Error> {
        /// How far an outline may reach beyond the city, in metres. The surface's grid ends there.
        const MARGIN: f64 = 4000.0;
        let invalid = |cause: &str| Error::Invalid(format!("the {name}'s outline {cause}"));
        let allowed = self.city().extent().grown(MARGIN);
        if !polygon.rings().flatten().all(|&corner| corner.is_finite() && allowed.contains(corner))
        {
            return Err(invalid(&format!(
                "has a corner that is not within {MARGIN} m of the city"
            )));
        }
        let mut parts = overlay::repair(polygon);
        let whole = parts.pop().ok_or_else(|| invalid("encloses no area"))?;
        if parts.is_empty() { Ok(whole) } else { Err(invalid("crosses itself")) }
    }

    /// Adds an obstacle, which is put in place by the next step or the next call that adds people or
    /// a vehicle. People plan their way round it or wait, and
    /// whoever stands under it is put beside it. Drivers stop for it, and take another street if
    /// there is one. Stairs, escalators, gates and lifts stay clear.
    ///
    /// Only the navigation tiles that it touches are rebuilt.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleId, Error> {
        Ok(self.add_obstacles(&[obstacle])?[0])
    }

    /// Adds several obstacles. If one of them has no valid outline, none is added.
    pub fn add_obstacles(&mut self, obstacles: &[Obstacle]) -> Result<Vec<ObstacleId>, Error> {
        let valid = |it: &Obstacle| {
            Ok(Obstacle::new(self.valid_polygon(&it.outline, "obstacle")?, it.level))
        };
        let obstacles = obstacles.iter().map(valid).collect::<Result<Vec<_>, Error>>()?;
        let add = |obstacle| {
            self.state.obstacles_added += 1;
            let id = ObstacleId(self.state.obstacles_added);
            self.commands.obstacles.insert(id, Some(obstacle));
            id
        };
        Ok(obstacles.into_iter().map(add).collect())
    }

    /// Removes an obstacle, with the same delay as for adding one.
    pub fn remove_obstacle(&mut self, id: ObstacleId) -> Result<(), Error> {
        self.remove_obstacles(&[id])
    }

    /// Removes several obstacles. If one of them is not here, none is removed.
    pub fn remove_obstacles(&mut self, ids: &[ObstacleId]) -> Result<(), Error> {
        if let Some(&unknown) = ids.iter().find(|&&id| self.obstacle(id).is_none()) {
            return Err(Error::UnknownObstacle(unknown));
        }
        self.commands.obstacles.extend(ids.iter().map(|&id| (id, None)));
        Ok(())
    }

    /// The obstacle with an id, unless it has been removed.
    pub fn obstacle(&self, id: ObstacleId) -> Option<&Obstacle> {
        let placed = || self.navigation().surface().obstacle(id);
        self.commands.obstacles.get(&id).map_or_else(placed, Option::as_ref)
    }

    /// Makes the changes of obstacles that are waiting, as the next step would.
    pub fn place_obstacles(&mut self) {
        let changes = std::mem::take(&mut self.commands.obstacles);
        if !changes.is_empty() {
            self.change_obstacles(changes);
        }
    }

    pub(super) fn change_obstacles(&mut self, changes: ObstacleChanges) {
        if let Some(traffic) = self.traffic.get_mut().filter(|_| self.traffic_knows_obstacles) {
            for (id, obstacle) in &changes {
                traffic.remove_obstacle(id.0);
                obstacle.iter().for_each(|it| traffic.add_obstacle(id.0, &it.outline, it.level));
            }
        }
        let (removed, left_out) = self.crowd.set_obstacles(changes);
        self.note_removed_people(&removed);
        self.new_events.obstacles_left_out.extend(left_out);
    }
}
