//! Goals, exits, and the choice among several exits.

use std::collections::BTreeMap;

use flaneur_nav::{
    Area, Clearance, Corridor, Fixed, GroundChange, Navigation, Relocation, Route, Spot, Surface,
    Temperament, queue_cost,
};
use glam::{DVec2, IVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::WanderStrategy;
use crate::passages::{PassageId, Passages};

/// The index of an exit in a crowd.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ExitId(pub u32);

/// A set of exits, any of which will do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExitSetId(u32);

/// A place where walkers leave the crowd.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Exit {
    /// Walkers leave on touching any part of it, as fast as a door of its width passes them.
    Area(Area),
    /// Walkers leave on reaching it, as fast as the door there passes them.
    Door(Spot),
}

/// What a walker heads for. The walker leaves the crowd on reaching a spot or an exit.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Goal {
    /// One point: see [`Goal::point`].
    Point(GoalPoint),
    /// One spot of the present surface.
    Spot(Spot),
    /// One exit.
    Exit(ExitId),
    /// The open exit of a set that costs the least to reach.
    AnyExit(ExitSetId),
    /// No destination: the walker goes straight on, and turns where the way is blocked.
    Wander(WanderStrategy),
    /// No destination: the walker stands where it is.
    Stay,
    /// One point, at which the walker stands and does not leave: see [`Goal::standing_at`].
    Stand(GoalPoint),
}

/// A point on a level. Unlike a [`Spot`], it means the same after any edit of the city.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GoalPoint {
    millimetres: [i32; 2],
    level: i8,
}

impl GoalPoint {
    fn new(point: DVec2, level: i8) -> Self {
        Self { millimetres: (point * 1e3).round().as_ivec2().to_array(), level }
    }
}

impl Goal {
    /// The goal of walking to a point in the city's metres. While there is no ground within 1 m of
    /// it, the walker waits.
    pub fn point(point: DVec2, level: i8) -> Self {
        Self::Point(GoalPoint::new(point, level))
    }

    /// Like [`point`](Self::point), but the walker stays there, or as near as others allow.
    pub fn standing_at(point: DVec2, level: i8) -> Self {
        Self::Stand(GoalPoint::new(point, level))
    }
}

/// The exits of a crowd, and the sets of them that people choose from.
#[derive(Clone, Debug, Default)]
pub struct Exits {
    all: Vec<Exit>,
    pub(crate) closed: Vec<bool>,
    sets: Vec<Vec<ExitId>>,
    pub(crate) passages: Passages,
    /// How many people queue to leave by each passage.
    pub(crate) queues: BTreeMap<PassageId, u32>,
}

/// A route to a goal, with the corridor of its first leg.
pub(crate) struct PlannedRoute {
    pub route: Route,
    pub corridor: Corridor,
    pub exit: Option<ExitId>,
}

impl PlannedRoute {
    /// The empty route of a walker at `spot` who has no destination.
    pub(crate) fn none(spot: Spot, temperament: Temperament) -> Self {
        Self {
            route: Route::ending_at(spot, temperament),
            corridor: Corridor::ending_at(spot),
            exit: None,
        }
    }
}

impl Exits {
    /// No exits yet, but the passages of the city's stairs.
    pub(crate) fn new(navigation: &Navigation) -> Self {
        Self { passages: Passages::new(navigation), ..Self::default() }
    }

    /// Adds an open exit.
    pub fn add(&mut self, exit: Exit) -> ExitId {
        self.all.push(exit);
        self.closed.push(false);
        ExitId(self.all.len() as u32 - 1)
    }

    /// Adds an exit set, and returns the goal of reaching any exit in it.
    pub fn choice(&mut self, exits: Vec<ExitId>) -> Goal {
        self.sets.push(exits);
        Goal::AnyExit(ExitSetId(self.sets.len() as u32 - 1))
    }

    /// Takes the exits and exit sets of `new`, and adds the passages that lead into them.
    pub(crate) fn replace(&mut self, new: Self, surface: &Surface) {
        (self.all, self.closed, self.sets) = (new.all, new.closed, new.sets);
        self.passages.set_exits((0..).map(ExitId).zip(&self.all), surface);
    }

    /// Adds an open exit, and the passages that lead into it.
    pub(crate) fn add_on(&mut self, exit: Exit, surface: &Surface) -> ExitId {
        let id = self.add(exit);
        self.passages.set_exits(self.all.last().map(|exit| (id, exit)).into_iter(), surface);
        id
    }

    /// Whether the exit or exit set that a goal names, if any, exists here.
    pub fn knows(&self, goal: Goal) -> bool {
        match goal {
            Goal::Exit(exit) => (exit.0 as usize) < self.all.len(),
            Goal::AnyExit(set) => (set.0 as usize) < self.sets.len(),
            _ => true,
        }
    }

    /// Some spots at which a goal is reached. There are none if it is no exit and no spot.
    pub fn spots(&self, goal: Goal, surface: &Surface) -> Vec<Spot> {
        /// The number of spots for an exit that is an area.
        const SAMPLES: u8 = 8;
        let exits = match goal {
            Goal::Spot(spot) => return vec![spot],
            Goal::Exit(exit) => &[exit][..],
            Goal::AnyExit(set) => &self.sets[set.0 as usize],
            _ => &[],
        };
        let spots = |exit: &ExitId| match &self.all[exit.0 as usize] {
            Exit::Door(spot) => vec![*spot],
            Exit::Area(area) => {
                let shares = (0..SAMPLES).map(|it| (f32::from(it) + 0.5) / f32::from(SAMPLES));
                shares.filter_map(|share| area.spot(surface, [share, 0.3, 0.3])).collect()
            }
        };
        exits.iter().flat_map(spots).collect()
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

    /// Adds the exits and sets that `old` has after those here. A door that has no ground on the
    /// present surface admits nobody.
    pub(crate) fn extend_from(&mut self, old: &Self, relocation: Relocation) {
        let (surface, first) = (relocation.surface(), self.all.len());
        let relocated = |exit: &Exit| match exit {
            Exit::Area(area) => Exit::Area(area.laid_on(surface)),
            Exit::Door(spot) => {
                relocation.spot(*spot).map_or(Exit::Area(Area::default()), Exit::Door)
            }
        };
        self.all.extend(old.all[first..].iter().map(relocated));
        self.sets.extend_from_slice(&old.sets[self.sets.len()..]);
        self.closed.clone_from(&old.closed);
        self.passages.set_exits((0..).map(ExitId).zip(&self.all).skip(first), surface);
    }

    /// What sets its exits apart from any others, for the state hash.
    pub(crate) fn definition(&self) -> impl Serialize {
        let place = |exit: &Exit| match exit {
            Exit::Area(area) => (area.corners().collect(), area.level()),
            Exit::Door(spot) => (vec![spot.at], 0),
        };
        (self.all.iter().map(place).collect::<Vec<(Vec<Fixed>, i8)>>(), &self.sets, &self.closed)
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn all(&self) -> &[Exit] {
        &self.all
    }

    /// Whether `other` begins with as many exits, and with the same sets.
    pub(crate) fn is_start_of(&self, other: &Self) -> bool {
        self.all.len() <= other.all.len() && other.sets.starts_with(&self.sets)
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

    /// Plans the best route to a goal; `None` if there is no way. A walker who is bound for the
    /// exit `chosen` switches only for a clear gain.
    pub(crate) fn way(
        &self,
        navigation: &Navigation,
        from: Spot,
        goal: Goal,
        temperament: Temperament,
        chosen: Option<ExitId>,
    ) -> Option<PlannedRoute> {
        /// The factor on the cost of the exit that the walker has already chosen.
        const CHOSEN_EXIT_FACTOR: f32 = 0.8;
        /// The most exits whose routes are compared.
        const MOST_WEIGHED: usize = 8;
        let way_to = |to, exit| {
            let route = navigation.route(from, to, temperament)?;
            let corridor = navigation.corridor(from, route.next_waypoint().spot, temperament)?;
            Some(PlannedRoute { route, corridor, exit })
        };
        let surface = navigation.surface();
        let exits = match &goal {
            &Goal::Spot(to) => return way_to(surface.refresh(to)?, None),
            &(Goal::Point(point) | Goal::Stand(point)) => {
                let GoalPoint { millimetres, level } = point;
                let point = IVec2::from(millimetres).as_dvec2() / 1e3;
                return way_to(surface.spot_by(point, level)?, None);
            }
            Goal::Wander(_) | Goal::Stay => return Some(PlannedRoute::none(from, temperament)),
            Goal::Exit(exit) => std::slice::from_ref(exit),
            Goal::AnyExit(set) => &self.sets[set.0 as usize],
        };
        let candidates = self.nearest_first(surface, from, exits, temperament.clearance());
        let (mut best, mut least, mut weighed) = (None, f32::INFINITY, 0);
        for &(to, exit) in &candidates {
            if CHOSEN_EXIT_FACTOR * from.at.distance(to.at) >= least || weighed == MOST_WEIGHED {
                break;
            }
            let Some(way) = way_to(to, Some(exit)) else { continue };
            let cost = if candidates.len() > 1 {
                navigation.route_cost(from, &way.route)
            } else {
                Some(0.0)
            };
            let bias = if chosen == Some(exit) { CHOSEN_EXIT_FACTOR } else { 1.0 };
            let cost = cost.map_or(f32::MAX, |it| {
                it + self.queue_cost(navigation.surface(), exit, [from, to])
            }) * bias;
            weighed += 1;
            if cost < least {
                (best, least) = (Some(way), cost);
            }
        }
        best
    }

    /// The cost of the queue at an exit, in metres of detour, to a walker bound for its spot `to`.
    fn queue_cost(&self, surface: &Surface, exit: ExitId, [from, to]: [Spot; 2]) -> f32 {
        let way_out = self.passages.way_out(surface, (Some(exit), to), to);
        let queue = way_out.and_then(|id| Some((*self.queues.get(&id)?, &self.passages[id])));
        queue.map_or(0.0, |(people, passage)| {
            queue_cost(people, from.at.distance(to.at), passage.measured_flow())
        })
    }

    /// The open `exits` that a body fits into, each with its nearest spot, sorted by straight-line
    /// distance.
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
        let mut candidates: Vec<_> = open.filter_map(nearest).collect();
        candidates.sort_by_key(|(to, _)| from.at.distance(to.at).to_bits());
        candidates
    }
}
