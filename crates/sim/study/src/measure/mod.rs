//! The measurements that are collected during a run.

mod crossings;
mod gauges;
mod grid;
mod hotspots;
mod passages;
mod streets;
mod vehicle_trips;

use flaneur_sim::{Activity, Error, FinishedTrip, Itinerary, Outcome, Simulation, TICK};
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Figures;
pub(crate) use crossings::crossing_name;
pub use gauges::{GaugeReading, Gauges};
pub(crate) use grid::{AXES, CellGrid, CellReading, GridCell, WINDOW};
pub use grid::{DensityCell, DensityMap, LevelOfService};
pub(crate) use hotspots::{Hotspot, hotspots};
pub(crate) use passages::{PassageFlow, passage_flows};
pub(crate) use streets::{LinkLoad, by_street};
pub(crate) use vehicle_trips::{DrivenTrip, VehicleTrips};

/// A trip in progress, as of the last sample.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct ActiveTrip {
    origin: DVec2,
    at: DVec2,
    seen: f32,
    entered: f32,
    set_out: Option<f32>,
    walked: f32,
    waited: f32,
    approach: crossings::Approach,
}

impl ActiveTrip {
    fn new(at: DVec2, time: f32) -> Self {
        Self {
            origin: at,
            at,
            seen: time,
            entered: time,
            set_out: None,
            walked: 0.0,
            waited: 0.0,
            approach: Default::default(),
        }
    }
}

/// A trip that was completed. Times are seconds since the start of the run.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct CompletedTrip {
    pub id: u32,
    pub itinerary: Itinerary,
    pub exit: Option<u32>,
    /// Where the person was first and last sampled, if at all.
    pub ends: Option<[DVec2; 2]>,
    /// When the person was first seen moving.
    pub set_out: f64,
    pub arrived: f64,
    /// The horizontal distance walked, in metres.
    pub walked: f64,
    /// The seconds spent waiting: at signals, in queues, and before entering.
    pub waited: f64,
}

impl CompletedTrip {
    /// The seconds from the scheduled departure to the arrival.
    pub(crate) fn travel_time(&self) -> f64 {
        (self.arrived - f64::from(self.itinerary.due)).max(0.0)
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Measurements {
    /// The ticks between two samples.
    period: u64,
    /// The second from which it measures: the end of the warm-up.
    pub start: f64,
    /// The run's counts at that second.
    pub counts_at_start: Vec<(String, f64)>,
    active: FxHashMap<u32, ActiveTrip>,
    pub grid: CellGrid,
    pub gauges: Gauges,
    pub streets: streets::Streets,
    pub vehicle_trips: VehicleTrips,
    pub crossings: crossings::Crossings,
    /// In the order of their arrival.
    pub completed: Vec<CompletedTrip>,
    pub impossible: Vec<Itinerary>,
    /// At each sample: the time, the people present, and the people waiting.
    pub history: Vec<[f64; 3]>,
    /// The number of samples of each activity, excluding rests.
    pub activities: [u64; Activity::ALL.len()],
}

impl Measurements {
    pub(crate) fn new(simulation: &Simulation) -> Result<Self, Error> {
        let interval = simulation.options().scenario.rates.measuring.unwrap_or(1.0);
        let period = ((interval / TICK).round() as u64).max(1);
        Ok(Self {
            period,
            start: 0.0,
            counts_at_start: Vec::new(),
            active: FxHashMap::default(),
            grid: CellGrid::new(simulation.city(), period as f64 * TICK),
            gauges: Gauges::new(simulation)?,
            streets: Default::default(),
            vehicle_trips: Default::default(),
            crossings: Default::default(),
            completed: Vec::new(),
            impossible: Vec::new(),
            history: Vec::new(),
            activities: Default::default(),
        })
    }

    /// Forgets what was measured so far, at the end of the warm-up.
    pub(crate) fn restart(&mut self, simulation: &Simulation) {
        let counts = Figures::of_counts(simulation);
        self.start = simulation.time();
        self.counts_at_start = counts.iter().map(|(name, it)| (name.to_owned(), it)).collect();
        self.grid = CellGrid::new(simulation.city(), self.period as f64 * TICK);
        self.gauges.restart();
        self.streets = streets::Streets::from_now_on(simulation);
        self.vehicle_trips.restart();
        (self.crossings, self.activities) = Default::default();
        (self.completed, self.impossible, self.history) = Default::default();
    }

    /// The seconds that were measured; at least 1.
    pub(crate) fn seconds(&self, simulation: &Simulation) -> f64 {
        (simulation.time() - self.start).max(1.0)
    }

    /// Call it at the start and after every tick.
    pub(crate) fn record(&mut self, simulation: &Simulation) {
        self.gauges.record(simulation);
        self.vehicle_trips.record(simulation);
        simulation.finished_trips().iter().for_each(|ending| self.close(ending, simulation.time()));
        if ((simulation.time() / TICK).round() as u64).is_multiple_of(self.period) {
            self.sample(simulation);
        }
    }

    fn sample(&mut self, simulation: &Simulation) {
        let (time, mut held_up) = (simulation.time() as f32, 0.0);
        for person in simulation.people() {
            let at = person.position.truncate();
            self.grid.record(&person, self.active.get(&person.id).map(|track| track.at));
            let track = self.active.entry(person.id).or_insert(ActiveTrip::new(at, time));
            let waited_before = track.waited;
            track.walked += track.at.distance(at) as f32;
            if !person.is_resting {
                track.set_out = track.set_out.or((person.speed > 0.0).then_some(time));
                self.activities[person.activity as usize] += 1;
                if person.activity == Activity::Wait && time > 0.0 {
                    track.waited += time - track.seen;
                    held_up += 1.0;
                }
            }
            self.crossings.record(
                simulation.city(),
                &person,
                track.waited - waited_before,
                &mut track.approach,
            );
            (track.at, track.seen) = (at, time);
        }
        self.grid.end_sample();
        if simulation.has_traffic() {
            let seconds = (self.period as f64 * TICK).min(simulation.time());
            self.streets.sample(simulation, seconds, &mut self.vehicle_trips);
        }
        self.history.push([simulation.time(), simulation.people().len() as f64, held_up]);
    }

    fn close(&mut self, &FinishedTrip { itinerary, outcome, .. }: &FinishedTrip, time: f64) {
        let mut itinerary = itinerary;
        itinerary.is_whole &= itinerary.due >= self.start as f32;
        let (id, exit) = match outcome {
            Outcome::Arrived { id, exit, .. } => (id, exit),
            Outcome::Removed { id, .. } => {
                self.active.remove(&id);
                return;
            }
            _ => return self.impossible.push(itinerary),
        };
        let now = time as f32;
        let track = self.active.remove(&id);
        let ends = track.map(|it| [it.origin, it.at]);
        let track = track.unwrap_or(ActiveTrip::new(DVec2::ZERO, now));
        // The person entered at some time in the interval before the first sample.
        let interval = self.period as f64 * TICK;
        let kept_out = (f64::from(track.entered - itinerary.due) - interval).max(0.0);
        let set_out = track.set_out.unwrap_or(now);
        let pace = track.walked / (track.seen - set_out).max(f32::MIN_POSITIVE);
        let unsampled = if track.seen > set_out { pace * (now - track.seen) } else { 0.0 };
        self.completed.push(CompletedTrip {
            id,
            itinerary,
            exit,
            ends,
            set_out: set_out.into(),
            arrived: time,
            walked: (track.walked + unsampled).into(),
            waited: f64::from(track.waited) + kept_out,
        });
    }

    /// The completed trips that ran from their origin to their own destination.
    pub(crate) fn whole_trips(&self) -> impl Iterator<Item = &CompletedTrip> + Clone {
        self.completed.iter().filter(|trip| trip.itinerary.is_whole)
    }
}
