//! Where trips end, and the choice among several ends.

use std::collections::BTreeMap;

use flaneur_nav::{
    Area, Clearance, Corridor, Fixed, GroundChange, Navigation, Relocation, Route, Spot, Surface,
    Temperament, queue_cost,
};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::WanderStrategy;
use crate::passages::{PassageId, Passages};

/// An exit's place among those of a crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExitId(pub u32);

/// A set of exits, any of which will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExitSetId(u32);

/// Somewhere that people leave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Exit {
    /// They leave on touching any part of it, as fast as a door of its width passes them.
    Area(Area),
    /// They leave on reaching it, as fast as the door there passes them.
    Door(Spot),
}

/// What a person makes for. They leave on reaching a spot or an exit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal {
    /// One spot.
    Spot(Spot),
    /// One exit.
    Exit(ExitId),
    /// Whichever of some exits is open and costs the least to reach.
    AnyExit(ExitSetId),
    /// Nothing: they walk straight on with no route, and turn where the way is blocked.
    Wander(WanderStrategy),
    /// Nothing: they stand where they are.
    Stay,
}

/// The exits of a crowd, and the sets of them that people choose from.
#[derive(Clone, Debug, Default)]
pub struct Exits {
    all: Vec<Exit>,
    pub(crate) closed: Vec<bool>,
    choices: Vec<Vec<ExitId>>,
    pub(crate) passages: Passages,
    /// How many people queue to leave by each passage.
    pub(crate) queues: BTreeMap<PassageId, u32>,
}

/// A way to an end, with its first leg worked out.
pub(crate) struct PlannedRoute {
    pub route: Route,
    pub corridor: Corridor,
    pub exit: Option<ExitId>,
}

impl PlannedRoute {
    /// That of someone at `spot` who has nowhere to go.
    pub(crate) fn none(spot: Spot, temperament: Temperament) -> Self {
        Self {
            route: Route::ending_at(spot, temperament),
            corridor: Corridor::ending_at(spot),
            exit: None,
        }
    }
}

impl Exits {
    /// No exits yet, in a city whose stairs are known.
    pub(crate) fn new(navigation: &Navigation) -> Self {
        Self { passages: Passages::new(navigation), ..Self::default() }
    }

    /// Adds an open exit.
    pub fn add(&mut self, exit: Exit) -> ExitId {
        self.all.push(exit);
        self.closed.push(false);
        ExitId(self.all.len() as u32 - 1)
    }

    /// The end that any of these exits is.
    pub fn choice(&mut self, exits: Vec<ExitId>) -> Goal {
        self.choices.push(exits);
        Goal::AnyExit(ExitSetId(self.choices.len() as u32 - 1))
    }

    /// Takes on the exits and choices of `new`, and adds the passages that lead into them.
    pub(crate) fn replace(&mut self, new: Self, surface: &Surface) {
        (self.all, self.closed, self.choices) = (new.all, new.closed, new.choices);
        self.passages.set_exits((0..).map(ExitId).zip(&self.all), surface);
    }

    /// Adds an open exit, and the passages that lead into it.
    pub(crate) fn add_on(&mut self, exit: Exit, surface: &Surface) -> ExitId {
        let id = self.add(exit);
        self.passages.set_exits(self.all.last().map(|exit| (id, exit)).into_iter(), surface);
        id
    }

    /// Whether a goal names no exit or set that is not among these.
    pub fn knows(&self, goal: Goal) -> bool {
        match goal {
            Goal::Exit(exit) => (exit.0 as usize) < self.all.len(),
            Goal::AnyExit(set) => (set.0 as usize) < self.choices.len(),
            _ => true,
        }
    }

    /// Lays the exits again where the ground has changed, and updates all passages there.
    pub(crate) fn follow(&mut self, navigation: &Navigation, change: &GroundChange) {
        let mut changed = Vec::new();
        for (id, exit) in (0..).map(ExitId).zip(&mut self.all) {
            if let Exit::Area(area) = exit
                && area.is_near(change)
            {
                *area = area.laid_on(navigation.surface());
                changed.push((id, &*exit));
            }
        }
        self.passages.set_exits(changed.into_iter(), navigation.surface());
        self.passages.follow(navigation, change);
    }

    /// The same exits and sets on another surface. A door that has no ground there admits nobody.
    pub(crate) fn relocated(&self, relocation: Relocation) -> Self {
        let surface = relocation.surface();
        let relocated = |exit: &Exit| match exit {
            Exit::Area(area) => Exit::Area(area.laid_on(surface)),
            Exit::Door(spot) => {
                relocation.spot(*spot).map_or(Exit::Area(Area::default()), Exit::Door)
            }
        };
        let all = self.all.iter().map(relocated).collect();
        Self { all, closed: self.closed.clone(), choices: self.choices.clone(), ..Self::default() }
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn all(&self) -> &[Exit] {
        &self.all
    }

    pub(crate) fn is_like(&self, other: &Self) -> bool {
        self.all.len() == other.all.len() && self.choices == other.choices
    }

    pub(crate) fn set_closed(&mut self, exit: ExitId, closed: bool) {
        self.closed[exit.0 as usize] = closed;
    }

    pub(crate) fn is_closed(&self, exit: ExitId) -> bool {
        self.closed[exit.0 as usize]
    }

    /// The offset from `at` to an exit that is an area, zero inside it.
    pub(crate) fn offset_to_area(&self, exit: ExitId, at: Fixed) -> Option<Vec2> {
        match &self.all[exit.0 as usize] {
            Exit::Area(area) => Some(area.offset_from(at)),
            Exit::Door(_) => None,
        }
    }

    /// The best way to an end. Someone who is bound for `chosen` changes only for a clear gain.
    pub(crate) fn way(
        &self,
        navigation: &Navigation,
        from: Spot,
        end: Goal,
        temperament: Temperament,
        chosen: Option<ExitId>,
    ) -> Option<PlannedRoute> {
        /// The exit that someone has chosen seems this share of the trouble that it is.
        const LOYALTY: f32 = 0.8;
        /// Nobody weighs more exits than this against each other.
        const MOST_WEIGHED: usize = 8;
        let way_to = |to, exit| {
            let route = navigation.route(from, to, temperament)?;
            let corridor =
                navigation.corridor(from, route.waypoints().next()?.spot, temperament)?;
            Some(PlannedRoute { route, corridor, exit })
        };
        let surface = navigation.surface();
        let exits = match &end {
            &Goal::Spot(to) => return way_to(surface.refresh(to)?, None),
            Goal::Wander(_) | Goal::Stay => return Some(PlannedRoute::none(from, temperament)),
            Goal::Exit(exit) => std::slice::from_ref(exit),
            Goal::AnyExit(set) => &self.choices[set.0 as usize],
        };
        let ends = self.nearest_first(surface, from, exits, temperament.clearance());
        let (mut best, mut least, mut weighed) = (None, f32::INFINITY, 0);
        for &(to, exit) in &ends {
            if LOYALTY * from.at.distance(to.at) >= least || weighed == MOST_WEIGHED {
                break;
            }
            let Some(way) = way_to(to, Some(exit)) else { continue };
            let effort =
                if ends.len() > 1 { navigation.route_cost(from, &way.route) } else { Some(0.0) };
            let bias = if chosen == Some(exit) { LOYALTY } else { 1.0 };
            let effort = effort.map_or(f32::MAX, |it| {
                it + self.queue_cost(navigation.surface(), exit, [from, to])
            }) * bias;
            weighed += 1;
            if effort < least {
                (best, least) = (Some(way), effort);
            }
        }
        best
    }

    /// The metres of detour that the queue at an exit is worth, to someone bound for its spot `to`.
    fn queue_cost(&self, surface: &Surface, exit: ExitId, [from, to]: [Spot; 2]) -> f32 {
        let way_out = self.passages.way_out(surface, (Some(exit), to), to);
        let queue = way_out.and_then(|id| Some((*self.queues.get(&id)?, &self.passages[id])));
        queue.map_or(0.0, |(people, passage)| {
            queue_cost(people, from.at.distance(to.at), passage.measured_flow())
        })
    }

    /// The open exits of a choice that a body fits into, each with its nearest spot, by distance as the crow flies.
    fn nearest_first(
        &self,
        surface: &Surface,
        from: Spot,
        exits: &[ExitId],
        needs: Clearance,
    ) -> Vec<(Spot, ExitId)> {
        let open = exits
            .iter()
            .filter(|&&exit| !self.is_closed(exit) && self.passages.admits(exit, needs));
        let nearest = |&exit: &ExitId| match &self.all[exit.0 as usize] {
            Exit::Area(area) => Some((area.nearest_spot(surface, from)?, exit)),
            Exit::Door(spot) => Some((surface.refresh(*spot)?, exit)),
        };
        let mut ends: Vec<_> = open.filter_map(nearest).collect();
        ends.sort_by_key(|(to, _)| from.at.distance(to.at).to_bits());
        ends
    }
}
