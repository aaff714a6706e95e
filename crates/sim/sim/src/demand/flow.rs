//! A flow: the people of one source, who go from one place to another on a timetable or all at
//! once.

use std::sync::Arc;

use flaneur_world::walking::{Area, Navigation, Spot, Stop, Surface, Trip};
use flaneur_world::{Goal, World};
use serde::{Deserialize, Serialize};

use super::ROOM_TO_ENTER;
use super::doors::Places;
use super::profiles::{Party, ProfileMix};
use super::trip_log::{TripLog, is_free};
use crate::gazetteer::Site;
use crate::passages::DoorSize;
use crate::rng::Rng;
use crate::scenario::Spread;
use crate::{Error, Itinerary, TICK, TripKey};

/// The number of spots that are tried for one person before a source counts as crowded.
pub(super) const TRIES: usize = 30;

/// Where people appear, stop or leave, on the surface.
#[derive(Clone, Default)]
pub(crate) struct Ground {
    pub areas: Vec<(Area, f32)>,
    pub doors: Vec<(Spot, DoorSize)>,
}

impl Ground {
    /// The walkable part of a site. Fails if there is none.
    pub(crate) fn of(site: &Site, surface: &Surface) -> Result<Self, String> {
        /// A door or an object is used from within this many metres.
        const REACH: f32 = 5.0;
        let areas = site.ground.iter().map(|(polygon, level)| surface.area(polygon, *level));
        let areas = areas.filter(|area| area.size() > 0.0).map(|area| {
            let size = area.size() as f32;
            (area, size)
        });
        let doors = site.points.iter().filter_map(|&(at, level, door_size)| {
            Some((surface.locate(at, Some(level), REACH)?, door_size))
        });
        let ground = Self { areas: areas.collect(), doors: doors.collect() };
        match site.ground.first() {
            _ if !ground.areas.is_empty() || !ground.doors.is_empty() => Ok(ground),
            Some((_, level)) => Err(format!("it covers no walkable ground on level {level}")),
            None => Err("it has no door, and no walkable ground".to_owned()),
        }
    }

    /// The walkable square metres of its areas.
    pub(super) fn size(&self) -> f64 {
        self.areas.iter().map(|(area, _)| area.size()).sum()
    }

    /// A random one of its doors or, if it has none, a random spot of its areas.
    pub(super) fn spot(&self, surface: &Surface, rng: &mut Rng) -> Option<Spot> {
        if self.doors.is_empty() {
            rng.pick(&self.areas).spot(surface, [(); 3].map(|()| rng.share()))
        } else {
            surface.refresh(rng.choose(&self.doors)?.0)
        }
    }
}

pub(super) struct Flow {
    /// Its label in error messages.
    pub label: String,
    /// The index of its name among the sources' names.
    pub source: u32,
    /// The number of its random stream.
    pub stream: u32,
    pub seed: u64,
    pub origin: Arc<Ground>,
    /// `None` for any door of the town.
    pub goal: Option<Goal>,
    pub profile_mix: Arc<ProfileMix>,
    /// The stops, each with its duration and the share of people who make it.
    pub stops: Vec<(Arc<Ground>, Spread, f32)>,
    /// The number of people who stand in the source from the start.
    pub standing: u32,
    /// How long each of them waits before setting out, in seconds.
    pub delay: Spread,
    /// The second at which each of the other people is due, in order.
    pub due: Vec<f64>,
    /// Whether a person who has no way counts as an impossible trip, instead of waiting for a way.
    pub gives_up: bool,
}

/// How far a flow has got.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Progress {
    released: u32,
    /// The failed attempts to let the next person in.
    attempts: u64,
    /// The time before which no attempt is made, in seconds.
    rests_until: f64,
}

/// Why a person could not be let in.
enum EntryFailure {
    NoRoom,
    NoWay,
}

impl Flow {
    pub(super) fn count(&self) -> u32 {
        self.standing + self.due.len() as u32
    }

    /// The number of people who are still to be let in.
    pub(super) fn left(&self, progress: &Progress) -> u32 {
        self.count() - progress.released
    }

    /// Places the people who are there from the start. Fails if they do not fit.
    pub(super) fn populate(
        &self,
        progress: &mut Progress,
        places: &Places,
        world: &mut World,
        trip_log: &mut TripLog,
    ) -> Result<(), Error> {
        /// The preferred distance between people at the start, in metres.
        const ROOMY: f32 = 0.6;
        /// The least distance between people at the start, in metres.
        const TIGHTEST: f32 = 0.22;
        /// The failed attempts for one person after which the source counts as full.
        const MOST_ATTEMPTS: u64 = 100;
        // Randomly placed discs of diameter d jam at a density of about 0.7 / d².
        let density = f64::from(self.standing) / self.origin.size();
        let mut spacing = ((0.55 / density).sqrt() as f32).min(ROOMY);
        while progress.released < self.standing {
            if self.let_in(progress, spacing, places, world, trip_log).is_err() {
                spacing = (spacing * 0.97).max(TIGHTEST);
            }
            if progress.attempts > MOST_ATTEMPTS {
                let (placed, count) = (progress.released, self.standing);
                let cause = format!(
                    "there is room for only {placed} of its {count} people; enlarge it or give it a rate"
                );
                return Err(Error::Demand { part: self.label.clone(), cause });
            }
        }
        Ok(())
    }

    /// Lets in the people who are due by the end of the tick that starts at `time`, if there is
    /// room.
    pub(super) fn release(
        &self,
        progress: &mut Progress,
        time: f64,
        places: &Places,
        world: &mut World,
        trip_log: &mut TripLog,
    ) {
        /// With no way open, the next attempt is made after this many seconds.
        const RETRY: f64 = 5.0;
        while let Some(&due) = self.due.get((progress.released - self.standing) as usize)
            && due <= time + 1.001 * TICK
            && progress.rests_until <= time
        {
            match self.let_in(progress, ROOM_TO_ENTER, places, world, trip_log) {
                Ok(()) => {}
                Err(EntryFailure::NoRoom) => break,
                Err(EntryFailure::NoWay) => progress.rests_until = time + RETRY,
            }
        }
    }

    /// Adds the next party, `spacing` metres from all others. Its attributes depend only on its
    /// number, so that a run in another city has the same people.
    fn let_in(
        &self,
        progress: &mut Progress,
        spacing: f32,
        places: &Places,
        world: &mut World,
        trip_log: &mut TripLog,
    ) -> Result<(), EntryFailure> {
        /// A person has no way if there is none from this many spots.
        const WAYS_TRIED: usize = 3;
        let (number, navigation) = (progress.released, world.navigation().clone());
        let key = TripKey { stream: self.stream, number, member: 0 };
        let mut rng = key.rng(self.seed);
        let is_standing = number < self.standing;
        let most = if is_standing { self.standing } else { self.count() } - number;
        let party = self
            .profile_mix
            .party(self.profile_mix.party_size(&mut rng).min(most as usize), &mut rng);
        let delay = if is_standing { self.delay.draw(&mut rng) } else { 0.0 };
        let due = if is_standing { delay } else { self.due[(number - self.standing) as usize] };
        let first = Itinerary::new(key, Some(self.source), due);

        let mut placement_rng = Rng::new(rng.seed(), 0, progress.attempts);
        progress.attempts += 1;
        let at_door = !self.origin.doors.is_empty();
        let has_room = |&spot: &Spot| {
            if at_door {
                world.has_room(spot, spacing)
            } else {
                is_free(world, spot, spacing, party.temperament.radius)
            }
        };
        let spots =
            (0..TRIES).filter_map(|_| self.origin.spot(navigation.surface(), &mut placement_rng));
        let mut free = spots.filter(has_room).take(WAYS_TRIED).peekable();
        free.peek().ok_or(EntryFailure::NoRoom)?;
        match free.find_map(|from| self.trip(from, &party, places, world, &mut rng.clone())) {
            Some(trip) => {
                let departures = trip_log.departures(&party, trip.after(delay as f32), first);
                trip_log.enter(world, departures, at_door);
            }
            None if self.gives_up || self.goal.is_none() => {
                trip_log.note_impossible(party.itineraries(first))
            }
            None => return Err(EntryFailure::NoWay),
        }
        *progress =
            Progress { released: number + party.members.len() as u32, ..Progress::default() };
        Ok(())
    }

    fn trip(
        &self,
        from: Spot,
        party: &Party,
        places: &Places,
        world: &World,
        rng: &mut Rng,
    ) -> Option<Trip> {
        let navigation: &Navigation = world.navigation();
        let surface = navigation.surface();
        let mut stops = Vec::new();
        for (ground, seconds, share) in &self.stops {
            if rng.share() < *share {
                let is_clear =
                    |&spot: &Spot| surface.walls_near(spot).iter().all(|wall| wall.distance > 0.2);
                let spots: Vec<_> = (0..4).filter_map(|_| ground.spot(surface, rng)).collect();
                let spot = spots.iter().copied().find(is_clear).or(spots.first().copied())?;
                stops.push(Stop::new(spot, seconds.draw(rng) as f32));
            }
        }
        let goal = match self.goal {
            Some(goal) => goal,
            None => places.goal_from(surface.point(from.at), surface, rng)?,
        };
        world.plan_trip(from, stops, goal, party.temperament)
    }
}
