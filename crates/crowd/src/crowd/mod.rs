//! All the walkers, and the order of things in a step.

use std::cell::RefCell;
use std::ops::Range;
use std::sync::Arc;

use fearless_simd::Level;
use flaneur_nav::{Fixed, Navigation, Path, Spot};
use glam::Vec2;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::journey::{Journey, Leg};
use crate::kernel::{self, Scene, Scratch};
use crate::rows::{Moves, Rows, row_of};
use crate::{STEP, Trip, Walker, WalkerId};

/// Someone who has not got this many metres in this many seconds, and is not waiting, is stuck.
const STUCK_DISTANCE: f32 = 2.0;
const STUCK_TIME: f32 = 150.0;

/// The steps between two looks at who has got anywhere.
const PROGRESS_INTERVAL: u64 = 20;

/// Decisions are made for this many walkers at a time, so that their journeys load together.
const DECISION_BATCH: usize = 256;

/// The people walking in one city.
pub struct Crowd {
    navigation: Arc<Navigation>,
    level: Level,
    side: f32,
    /// Sorted by `rows`.
    walkers: Vec<Walker>,
    rows: Rows,
    /// The state after a step, before it is sorted.
    moved: Vec<Walker>,
    /// Added since the last step, and their places by square metre.
    newcomers: Vec<Walker>,
    claimed: FxHashMap<[i32; 2], SmallVec<[u32; 2]>>,
    /// By slot: a walker's journey, and where they last got to and at which step.
    journeys: Vec<Journey>,
    milestones: Vec<(Fixed, u64)>,
    free_slots: Vec<u32>,
    added: u32,
    steps: u64,
}

/// What one band of rows reports from a step.
#[derive(Default)]
struct Outcome {
    moves: Moves,
    legs: Vec<(u32, Leg)>,
    arrivals: Vec<(WalkerId, u32)>,
}

impl Crowd {
    /// Nobody yet. People will pass each other on the right.
    pub fn new(navigation: Arc<Navigation>) -> Self {
        Self {
            rows: Rows::new(navigation.surface().extent()),
            navigation,
            level: Level::new(),
            side: 1.0,
            walkers: Vec::new(),
            moved: Vec::new(),
            newcomers: Vec::new(),
            claimed: FxHashMap::default(),
            journeys: Vec::new(),
            milestones: Vec::new(),
            free_slots: Vec::new(),
            added: 0,
            steps: 0,
        }
    }

    /// Whether people step to the left, not the right, of someone oncoming.
    pub fn keeping_left(mut self, left: bool) -> Self {
        self.side = if left { -1.0 } else { 1.0 };
        self
    }

    /// The surface and planner that they use.
    pub fn navigation(&self) -> &Arc<Navigation> {
        &self.navigation
    }

    /// Adds a walker, who joins the others with the next [`step`](Self::step) or
    /// [`admit`](Self::admit). See [`has_room`](Self::has_room) first.
    pub fn add(&mut self, trip: Trip) -> WalkerId {
        let Trip { from, mut journey } = trip;
        self.added += 1;
        let slot = self.free_slots.pop().unwrap_or(self.journeys.len() as u32);
        let height = self.navigation.surface().height(from);
        let mut walker = Walker {
            id: WalkerId(self.added),
            slot,
            spot: from,
            aim: from.at,
            height,
            ..Walker::default()
        };

        // They face the way that they will go, also while they wait.
        if let Some(leg) = journey.look(&mut walker, &self.navigation, u64::MAX) {
            journey.take(leg);
        }
        walker.heading = walker.course().normalize_or(Vec2::X);
        walker.arrived = false;
        // Spreading the first looks out keeps the work of later steps even.
        walker.next_look = 1 + (self.added % u32::from(walker.next_look.max(1))) as u8;
        if journey.sets_out > 0 {
            journey.look(&mut walker, &self.navigation, 0);
        }
        journey.sets_out = journey.sets_out.saturating_add(self.steps);

        let milestone = (from.at, journey.sets_out);
        if slot as usize == self.journeys.len() {
            self.journeys.push(journey);
            self.milestones.push(milestone);
        } else {
            (self.journeys[slot as usize], self.milestones[slot as usize]) = (journey, milestone);
        }
        self.claimed.entry(square_of(from.at)).or_default().push(self.newcomers.len() as u32);
        self.newcomers.push(walker);
        walker.id
    }

    /// Whether nobody, newcomers included, is within `distance` metres (at most 1) of `spot`.
    pub fn has_room(&self, spot: Spot, distance: f32) -> bool {
        let height = self.navigation.surface().height(spot);
        let is_clear = |other: &Walker| {
            spot.at.distance(other.spot.at) >= distance
                || (other.height - height).abs() >= kernel::model::STOREY
        };
        let [low, high] = [-distance, distance].map(|reach| spot.at.moved(Vec2::splat(reach)));
        let ([west, south], [east, north]) = (square_of(low), square_of(high));
        let squares = (west..=east).flat_map(|x| (south..=north).map(move |y| [x, y]));
        let mut claims = squares.filter_map(|square| self.claimed.get(&square)).flatten();
        claims.all(|&index| is_clear(&self.newcomers[index as usize]))
            && (row_of(low)..=row_of(high)).all(|row| {
                let row = &self.walkers[self.rows.span(row..row + 1)];
                let from_west = &row[row.partition_point(|other| other.spot.at.x < low.x)..];
                from_west.iter().take_while(|other| other.spot.at.x <= high.x).all(is_clear)
            })
    }

    /// Lets the newcomers join without anyone moving.
    pub fn admit(&mut self) {
        self.moved.clone_from(&self.walkers);
        self.sort(Moves::default());
    }

    /// Moves everyone on by [`STEP`] seconds. Returns those who arrived, and so are gone.
    pub fn step(&mut self) -> Vec<WalkerId> {
        self.steps += 1;
        let mut moved = std::mem::take(&mut self.moved);
        moved.resize(self.walkers.len(), Walker::default());
        let bands = self.rows.bands(&mut moved).into_par_iter();
        let outcomes: Vec<_> = bands.map(|(band, next)| self.step_band(band, next)).collect();
        self.moved = moved;

        let (mut moves, mut arrived) = (Moves::default(), Vec::new());
        for mut outcome in outcomes {
            moves.append(&mut outcome.moves);
            for (slot, leg) in outcome.legs {
                self.journeys[slot as usize].take(leg);
            }
            for (id, slot) in outcome.arrivals {
                arrived.push(id);
                self.free_slots.push(slot);
            }
        }
        self.sort(moves);
        if self.steps.is_multiple_of(PROGRESS_INTERVAL) {
            self.note_progress();
        }
        arrived
    }

    fn scene(&self) -> Scene<'_> {
        Scene {
            surface: self.navigation.surface(),
            walkers: &self.walkers,
            rows: &self.rows,
            side: self.side,
        }
    }

    fn step_band(&self, band: Range<usize>, next: &mut [Walker]) -> Outcome {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            kernel::step(self.level, self.scene(), band.clone(), next, scratch)
        });

        let mut outcome = Outcome::default();
        for some in next.chunks_mut(DECISION_BATCH) {
            self.decide(some, &mut outcome);
        }
        let first = self.rows.span(band.clone()).start;
        for row in band {
            for index in self.rows.span(row..row + 1) {
                outcome.moves.note(Some(row), &next[index - first], index);
            }
        }
        outcome
    }

    /// Has those whose turn it is look at their route.
    fn decide(&self, walkers: &mut [Walker], outcome: &mut Outcome) {
        let mut due = [0; DECISION_BATCH];
        let mut count = 0;
        for (n, walker) in walkers.iter_mut().enumerate() {
            walker.next_look = walker.next_look.saturating_sub(1);
            due[count] = n;
            count += usize::from(walker.next_look == 0);
        }
        let due = || due[..count].iter().copied();
        due().for_each(|n| self.journeys[walkers[n].slot as usize].preload(&walkers[n]));
        for n in due() {
            let walker = &mut walkers[n];
            let leg =
                self.journeys[walker.slot as usize].look(walker, &self.navigation, self.steps);
            outcome.legs.extend(leg.map(|leg| (walker.slot, leg)));
            outcome.arrivals.extend(walker.arrived.then_some((walker.id, walker.slot)));
        }
    }

    fn sort(&mut self, mut moves: Moves) {
        for walker in std::mem::take(&mut self.newcomers) {
            moves.note(None, &walker, self.moved.len());
            self.moved.push(walker);
        }
        self.claimed = FxHashMap::default();
        self.rows.sort(&self.moved, moves, &mut self.walkers);
    }

    fn note_progress(&mut self) {
        for walker in &self.walkers {
            let (place, step) = &mut self.milestones[walker.slot as usize];
            if place.distance(walker.spot.at) >= STUCK_DISTANCE {
                (*place, *step) = (walker.spot.at, self.steps.max(*step));
            }
        }
    }

    /// Everyone but the newcomers, in an order that changes with each step.
    pub fn walkers(&self) -> &[Walker] {
        &self.walkers
    }

    /// How many there are, newcomers included.
    pub fn len(&self) -> usize {
        self.walkers.len() + self.newcomers.len()
    }

    /// Whether there is nobody.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many were ever added.
    pub fn added(&self) -> u32 {
        self.added
    }

    /// Those who have not got 2 m in 150 s without meaning to wait.
    pub fn stuck(&self) -> impl Iterator<Item = &Walker> {
        let since =
            |walker: &Walker| self.steps.saturating_sub(self.milestones[walker.slot as usize].1);
        self.walkers.iter().filter(move |walker| since(walker) as f32 * STEP >= STUCK_TIME)
    }

    /// The rest of someone's way; `None` if they are not here.
    pub fn path(&self, id: WalkerId) -> Option<Path> {
        let walker = self.walkers.iter().find(|walker| walker.id == id)?;
        self.navigation.path(walker.spot, &self.journeys[walker.slot as usize].route)
    }
}

fn square_of(at: Fixed) -> [i32; 2] {
    [at.x, at.y].map(|units| units.div_euclid(Fixed::PER_METRE))
}

#[cfg(test)]
mod tests;
