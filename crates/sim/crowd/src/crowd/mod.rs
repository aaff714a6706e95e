//! The crowd's state, and the order of the phases of a step.

mod backend;
mod commands;
mod decisions;
mod displacement;
mod entering;
mod ground_changes;
mod passing;
mod saving;
mod survey;
mod vehicles;

use std::cell::RefCell;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use fearless_simd::Level;
use flaneur_nav::{Navigation, Path};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::journey::{Journey, SteeringContext};
use crate::kernel::{self, Focus, KernelInput, Scratch};
use crate::parties::{Motion, Parties};
use crate::route_queue::{RouteQueue, RouteRequest};
use crate::rows::{Moves, Rows};
use crate::service::{self, ServiceRequest, Services};
use crate::walker::Flag;
use crate::{Capacity, Exit, ExitId, Exits, Walker, WalkerId};
use passing::{PassageState, Request};
pub use saving::SavedCrowd;

/// The steps between two checks for walkers who make no progress.
const PROGRESS_INTERVAL: u64 = 50;
/// The steps between two updates of the parties' positions.
const PARTY_INTERVAL: u64 = 10;

/// The people walking in one city.
pub struct Crowd {
    navigation: Arc<Navigation>,
    exits: Exits,
    capacity: Capacity,
    level: Level,
    device: backend::Device,
    side: f32,
    focus: Option<Focus>,
    state: State,
    /// Each walker's slot, by its id.
    slots: FxHashMap<WalkerId, u32>,
    /// By slot, the walker's index in the sorted crowd. It is built when first needed after a step.
    places: OnceLock<Vec<u32>>,
    vehicles: Vec<flaneur_city::Footprint>,
    /// The walkers after a step, before they are sorted.
    moved: Vec<Walker>,
    /// The walkers that were added since the last step.
    newcomers: Vec<Walker>,
    /// The indices of the newcomers, by grid cell of 1 m.
    claimed: FxHashMap<[i32; 2], SmallVec<[u32; 2]>>,
}

/// All that a [`Crowd`] carries from one step to the next, to be saved and restored.
#[derive(Serialize, Deserialize)]
struct State {
    /// Sorted by `rows`.
    walkers: Vec<Walker>,
    rows: Rows,
    /// Each walker's journey, by slot.
    journeys: Vec<Journey>,
    /// Each walker's progress, by slot.
    progress: Vec<survey::Progress>,
    free_slots: Vec<u32>,
    services: Services,
    passages: PassageState,
    parties: Parties,
    route_queue: RouteQueue,
    /// By crossing: whether its lights are red for people.
    red: Vec<bool>,
    /// Whether ground or exits have closed since the last step.
    has_new_closures: bool,
    congestion_updates: u32,
    added: u32,
    steps: u64,
}

/// A walker who has reached its goal and left the crowd.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Arrival {
    /// The walker's last state.
    pub walker: Walker,
    /// The exit that it took, if its goal was an exit or an exit set.
    pub exit: Option<ExitId>,
}

/// What one band of rows reports from a step.
#[derive(Default)]
struct Outcome {
    moves: Moves,
    /// The journeys that changed, each with its slot.
    journeys: Vec<(u32, Journey)>,
    service_requests: Vec<ServiceRequest>,
    route_requests: Vec<RouteRequest>,
    /// The requests to use a passage, in walker order. Those walkers are not yet in `moves` or
    /// `arrivals`.
    requests: Vec<Request>,
    arrivals: Vec<Arrival>,
    /// The slot and motion of each party member, in the steps that update the parties.
    members: Vec<(u32, Motion)>,
}

impl Crowd {
    /// An empty crowd, whose people pass each other on the right.
    pub fn new(navigation: Arc<Navigation>) -> Self {
        let state = State {
            walkers: Vec::new(),
            rows: Rows::new(navigation.surface().extent()),
            journeys: Vec::new(),
            progress: Vec::new(),
            free_slots: Vec::new(),
            services: Services::new(navigation.surface()),
            passages: PassageState::default(),
            parties: Parties::default(),
            route_queue: RouteQueue::default(),
            red: vec![false; navigation.city().crossings().len()],
            has_new_closures: false,
            congestion_updates: 0,
            added: 0,
            steps: 0,
        };
        Self {
            exits: Exits::new(&navigation),
            navigation,
            capacity: Capacity::default(),
            level: Level::new(),
            device: Default::default(),
            side: 1.0,
            focus: None,
            state,
            slots: FxHashMap::default(),
            places: OnceLock::new(),
            vehicles: Vec::new(),
            moved: Vec::new(),
            newcomers: Vec::new(),
            claimed: FxHashMap::default(),
        }
    }

    /// Sets whether people step to the left, not the right, of someone oncoming.
    pub fn keeping_left(mut self, left: bool) -> Self {
        self.side = if left { -1.0 } else { 1.0 };
        self
    }

    /// Sets the exits that trips may end at.
    pub fn with_exits(mut self, exits: Exits) -> Self {
        self.add_exits(exits);
        self
    }

    /// Like [`with_exits`](Self::with_exits), for a crowd that has none yet.
    #[doc(hidden)]
    pub fn add_exits(&mut self, exits: Exits) {
        self.exits.replace(exits, self.navigation.surface());
        self.clear_device();
    }

    /// Adds one more open exit.
    pub fn add_exit(&mut self, exit: Exit) -> ExitId {
        self.clear_device();
        self.exits.add_on(exit, self.navigation.surface())
    }

    /// See [`Navigation::prepare`].
    pub fn prepare(&mut self, temperament: flaneur_nav::Temperament) {
        Arc::make_mut(&mut self.navigation).prepare(temperament);
    }

    /// Sets a circle, as a centre and a radius in metres, outside which walkers notice others only
    /// at arm's length. That is faster but unrealistic. `None` turns it off. A graphics device
    /// ignores it.
    pub fn simplify_beyond(&mut self, circle: Option<(glam::DVec2, f32)>) {
        let surface = self.navigation.surface();
        self.focus = circle.map(|(centre, radius)| Focus { centre: surface.fixed(centre), radius });
    }

    /// The surface and route planner that the crowd uses.
    pub fn navigation(&self) -> &Arc<Navigation> {
        &self.navigation
    }

    /// Its exits.
    pub fn exits(&self) -> &Exits {
        &self.exits
    }

    /// Its exits, to group them into sets.
    #[doc(hidden)]
    pub fn exits_mut(&mut self) -> &mut Exits {
        &mut self.exits
    }

    /// Advances the crowd by [`STEP`](crate::STEP) seconds. Returns the walkers who arrived.
    pub fn step(&mut self) -> Vec<Arrival> {
        self.state.steps += 1;
        self.note_closures();
        self.grant_route_searches();
        let mut moved = std::mem::take(&mut self.moved);
        moved.resize(self.state.walkers.len(), Walker::default());
        let has_moved = self.move_on_device(&mut moved);
        let bands = self.state.rows.bands(&mut moved).into_par_iter().with_max_len(1);
        let mut outcomes: Vec<_> =
            bands.map(|(band, next)| self.step_band(band, next, has_moved)).collect();
        self.moved = moved;

        let (state, mut all) = (&mut self.state, Outcome::default());
        let now = state.steps;
        for outcome in &mut outcomes {
            all.moves.append(&mut outcome.moves);
            all.service_requests.append(&mut outcome.service_requests);
            state.route_queue.extend(outcome.route_requests.drain(..));
            all.requests.append(&mut outcome.requests);
            all.arrivals.append(&mut outcome.arrivals);
            for (slot, _) in &outcome.journeys {
                flaneur_nav::preload(&state.journeys[*slot as usize]);
            }
            // The old journeys stay in the outcome, which is dropped while the crowd is sorted.
            for (slot, journey) in &mut outcome.journeys {
                std::mem::swap(&mut state.journeys[*slot as usize], journey);
            }
        }
        self.take_turns(all.requests, &mut all.moves, &mut all.arrivals);
        all.arrivals.iter().for_each(|arrival| self.vacate(&arrival.walker));
        let state = &mut self.state;
        if now.is_multiple_of(service::INTERVAL) {
            state.services.serve(
                self.navigation.surface(),
                now,
                all.service_requests,
                &mut state.journeys,
            );
        }
        let mut parties = std::mem::take(&mut state.parties);
        let tidy_up = || {
            if now.is_multiple_of(PARTY_INTERVAL) {
                parties.survey(now, outcomes.iter().flat_map(|it| &it.members).copied());
            }
            drop(outcomes);
        };
        rayon::join(|| self.sort(all.moves), tidy_up);
        self.state.parties = parties;
        if now.is_multiple_of(PROGRESS_INTERVAL) {
            self.note_progress();
            self.drop_idle_limiters();
        }
        all.arrivals
    }

    /// Frees the slot of a walker who has left.
    fn vacate(&mut self, walker: &Walker) {
        self.slots.remove(&walker.id);
        self.state.free_slots.push(walker.slot);
        if let Some(party) = self.state.journeys[walker.slot()].party {
            self.state.parties.leave(party, walker.slot);
        }
        self.clear_from_device(walker.slot);
    }

    fn input(&self) -> KernelInput<'_> {
        let State { walkers, rows, .. } = &self.state;
        KernelInput {
            surface: self.navigation.surface(),
            walkers,
            rows,
            side: self.side,
            focus: self.focus,
        }
    }

    fn context(&self) -> SteeringContext<'_> {
        let State { services, parties, red, steps, .. } = &self.state;
        let (navigation, exits) = (&*self.navigation, &self.exits);
        SteeringContext { navigation, exits, services, parties, red, side: self.side, now: *steps }
    }

    /// Steps the walkers of some rows. With `has_moved`, the device has already moved them and
    /// counted down their steering timers.
    fn step_band(&self, band: Range<usize>, next: &mut [Walker], has_moved: bool) -> Outcome {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        if !has_moved {
            SCRATCH.with_borrow_mut(|scratch| {
                kernel::step(self.level, self.input(), band.clone(), next, scratch)
            });
        }
        self.keep_out_of_vehicles(band.clone(), next);
        self.keep_off_closed_ground(band.clone(), next);

        let (mut outcome, rows) = (Outcome::default(), &self.state.rows);
        let first = rows.span(band.clone()).start;
        self.decide(first, next, u8::from(!has_moved), &mut outcome);
        if self.state.steps.is_multiple_of(PARTY_INTERVAL) {
            let members = next.iter().filter(|it| it.is(Flag::InParty));
            outcome.members.extend(members.map(|it| (it.slot, Motion::of(it))));
        }
        let mut asking = outcome.requests.iter().map(|it| it.index).peekable();
        for row in band {
            for index in rows.span(row..row + 1) {
                if asking.next_if_eq(&index).is_none() {
                    outcome.moves.note(Some(row), &next[index - first], index);
                }
            }
        }
        outcome
    }

    /// Undoes the steps that would push a walker in `band` onto closed ground.
    fn keep_off_closed_ground(&self, band: Range<usize>, next: &mut [Walker]) {
        let navigation = &*self.navigation;
        if navigation.has_closures() {
            for (old, new) in self.state.walkers[self.state.rows.span(band)].iter().zip(next) {
                if navigation.is_closed(new.spot) && !navigation.is_closed(old.spot) {
                    new.step_back_to(old);
                }
            }
        }
    }

    fn sort(&mut self, mut moves: Moves) {
        self.moved.reserve(self.newcomers.len());
        for walker in std::mem::take(&mut self.newcomers) {
            moves.note(None, &walker, self.moved.len());
            self.moved.push(walker);
        }
        (self.claimed, self.places) = Default::default();
        self.state.rows.sort(&self.moved, moves, &mut self.state.walkers);
    }

    /// All walkers except the newcomers, in an order that changes with each step.
    pub fn walkers(&self) -> &[Walker] {
        &self.state.walkers
    }

    /// The walkers that were added since the last step, in the order of their ids.
    pub fn newcomers(&self) -> &[Walker] {
        &self.newcomers
    }

    /// The number of walkers, newcomers included.
    pub fn len(&self) -> usize {
        self.state.walkers.len() + self.newcomers.len()
    }

    /// Whether there is nobody.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of walkers that were ever added.
    pub fn added(&self) -> u32 {
        self.state.added
    }

    /// A walker's path to its next stop or its goal; `None` if the walker is unknown or has no
    /// route.
    pub fn path(&self, id: WalkerId) -> Option<Path> {
        let walker = self.walker(id)?;
        let journey = Some(&self.state.journeys[walker.slot()]).filter(|it| it.has_route())?;
        self.navigation.path(walker.spot, &journey.route)
    }
}

#[cfg(test)]
mod tests;
