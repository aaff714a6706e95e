//! Exits and doors, and the counts of who went through them.

use flaneur_crowd::{Exit, Exits, Passage};
use flaneur_geom::Polygon;
use flaneur_nav::{Area, Spot};

use super::World;
use crate::{Error, ExitId, Goal, PassageKind};

impl World {
    /// Adds an open exit. Whoever has it as their goal leaves on touching it, no faster than a door
    /// of its width passes people.
    pub fn add_exit(&mut self, outline: &Polygon, level: i8) -> Result<ExitId, Error> {
        let area = self.navigation().surface().area(&self.valid_polygon(outline, "exit")?, level);
        if area.size() == 0.0 {
            return Err(Error::Invalid(format!(
                "the exit covers no walkable ground on level {level}"
            )));
        }
        Ok(self.add_area_exit(area))
    }

    /// Like [`add_exit`](Self::add_exit), for an area of the present surface.
    pub fn add_area_exit(&mut self, area: Area) -> ExitId {
        self.crowd.add_exit(Exit::Area(area))
    }

    /// Adds an open exit that is a door at a spot: see [`add_door`](Self::add_door).
    pub fn add_door_exit(&mut self, spot: Spot, kind: PassageKind, width: f32) -> ExitId {
        self.add_door(spot, kind, width);
        self.crowd.add_exit(Exit::Door(spot))
    }

    /// The goal of leaving by whichever of some exits is open and costs the least, queues included.
    pub fn goal_among(&mut self, exits: &[ExitId]) -> Result<Goal, Error> {
        if exits.is_empty() {
            return Err(Error::Invalid("a goal needs at least one exit".to_owned()));
        }
        exits.iter().try_for_each(|&exit| self.validate_goal(Goal::Exit(exit)))?;
        Ok(self.crowd.exits_mut().choice(exits.to_vec()))
    }

    /// Closes or opens an exit. Whoever is bound for a closed one chooses another, or waits.
    pub fn set_exit_closed(&mut self, exit: ExitId, closed: bool) -> Result<(), Error> {
        self.validate_goal(Goal::Exit(exit))?;
        self.crowd.set_exit_closed(exit, closed);
        Ok(())
    }

    /// Gives a world that has no exits yet many at once, with the goals that were made of them.
    pub fn with_exits(mut self, exits: Exits) -> Self {
        self.crowd.add_exits(exits);
        self
    }

    /// Says that a spot is at a door so many metres wide, unless it has one already. People who start
    /// or end a trip at exactly that spot take turns.
    pub fn add_door(&mut self, spot: Spot, kind: PassageKind, width: f32) {
        self.crowd.add_door(spot, kind, width);
    }

    /// Starts to note when people go through each door, exit, opening and stair. It changes no
    /// result. An edit of the city starts the notes afresh.
    pub fn count_passages(&mut self) {
        self.crowd.count_passages();
    }

    /// The passages that were used since [`count_passages`](Self::count_passages), each with the
    /// seconds at which people went through.
    pub fn used_passages(&self) -> impl Iterator<Item = (&Passage, &[f32])> {
        self.crowd.used_passages()
    }
}
