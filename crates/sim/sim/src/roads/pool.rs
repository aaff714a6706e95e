//! The vehicles' trips of a calibrated scenario, which begin at hourly rates.
//!
//! They are drawn from one fixed pool of trips, each weighted by the factors of its two ends. The
//! calibration fits the weights on that same pool, as SUMO's routeSampler does.

use flaneur_world::Kind;
use flaneur_world::driving::{Network, Traffic, Trip};
use glam::DVec2;
use rayon::prelude::*;

use super::terminals::{Terminal, Terminals};
use super::{DRAWS, TOWN_FLEET, fleet};
use crate::rng::Rng;
use crate::scenario::{FactorMap, Factors};
use crate::{SampledTrip, Scenario, Timing};

/// The number of trips in the pool.
const SIZE: u64 = 20_000;

/// The traffic in each hour of a weekday, as a share of that at noon. It is an estimate.
const DAILY_PROFILE: [f64; 24] = [
    0.15, 0.08, 0.06, 0.06, 0.12, 0.3, 0.75, 1.25, 1.3, 1.0, 0.92, 0.95, 1.0, 1.0, 1.05, 1.2, 1.35,
    1.4, 1.15, 0.85, 0.6, 0.48, 0.38, 0.25,
];

type Candidate = (Kind, [Terminal; 2]);

fn candidates(terminals: &Terminals, fleet: &[(Kind, f32)]) -> Vec<Candidate> {
    let candidate = |number| {
        let mut rng = Rng::new(0, DRAWS, number);
        let kind = *rng.pick(fleet);
        Some((kind, terminals.draw_ends(kind, &mut rng)?))
    };
    (0..SIZE).filter_map(candidate).collect()
}

fn plan(traffic: &Traffic, (kind, ends): Candidate) -> Option<Trip> {
    let [from, to] = Terminal::places(ends, traffic.network(), kind)?;
    traffic.plan(kind, from, to)
}

pub(super) struct Pool {
    candidates: Vec<Candidate>,
    /// For each hour of the day: the cumulative trips/h of the candidates.
    cumulative: Vec<Vec<f64>>,
    /// The time of day at which the run starts, in seconds.
    start: f64,
}

impl Pool {
    pub(super) fn new(
        terminals: &Terminals,
        fleet: &[(Kind, f32)],
        factors: &Factors,
        start: f64,
    ) -> Self {
        let (candidates, map) = (candidates(terminals, fleet), FactorMap::new(factors));
        let of_hour = |hour: usize| {
            let each = map.of_hour(hour) / candidates.len() as f64;
            let rate = |(_, ends): &Candidate| {
                each * map.at(ends[0].at(), hour) * map.at(ends[1].at(), hour)
            };
            let sums = candidates.iter().scan(0.0, |sum, it| {
                *sum += rate(it);
                Some(*sum)
            });
            sums.collect()
        };
        Self { cumulative: (0..24).map(of_hour).collect(), candidates, start }
    }

    fn at(&self, time: f64) -> &[f64] {
        &self.cumulative[((self.start + time) / 3600.0) as usize % 24]
    }

    /// The trips an hour, some seconds after the start.
    pub(super) fn hourly(&self, time: f64) -> f64 {
        self.at(time).last().copied().unwrap_or(0.0)
    }

    /// Draws a trip that begins some seconds after the start; `None` if it has no way.
    pub(super) fn draw(&self, traffic: &Traffic, time: f64, rng: &mut Rng) -> Option<Trip> {
        let drawn = rng.fine_share() * self.hourly(time);
        plan(traffic, *self.candidates.get(self.at(time).partition_point(|&sum| sum <= drawn))?)
    }

    /// The number of vehicles that are on the road at the start, by Little's law.
    pub(super) fn under_way(&self, traffic: &Traffic) -> usize {
        /// The number of trips that the mean duration is taken over.
        const SAMPLE: u64 = 300;
        let trips = (0..SAMPLE).filter_map(|it| self.draw(traffic, 0.0, &mut Rng::new(0, 0, it)));
        let seconds = trips.map(|it| duration(traffic, &it)).sum::<f64>() / SAMPLE as f64;
        (self.hourly(0.0) * seconds / 3600.0).round() as usize
    }
}

/// The seconds that a trip is likely to take in light traffic.
fn duration(traffic: &Traffic, trip: &Trip) -> f64 {
    /// The factor on the time at free speed, for junctions and lights.
    const DELAY_FACTOR: f64 = 1.5;
    DELAY_FACTOR * f64::from(traffic.travel_time(trip)[0])
}

/// See [`Assignment::drives`](crate::Assignment::drives).
pub(crate) fn sample_trips<T: Send>(
    traffic: &Traffic,
    scenario: &Scenario,
    observe: &(impl Fn(&[DVec2]) -> T + Sync),
) -> (Vec<SampledTrip<T>>, [f64; 24]) {
    let network: &Network = traffic.network();
    let candidates = candidates(&Terminals::new(network), &fleet(&scenario.fleet, &TOWN_FLEET));
    let sample = |&(kind, ends): &Candidate| {
        let trip = plan(traffic, (kind, ends))?;
        let observed = (kind != Kind::Bike).then(|| observe(&trip.path(network)));
        Some((duration(traffic, &trip), ends.map(Terminal::at), observed))
    };
    let planned: Vec<_> = candidates.par_iter().filter_map(sample).collect();
    let driving =
        scenario.vehicles.unwrap_or_else(|| crate::scenario::usual_vehicles(network.city())).max(1);
    let hours_driven = planned.iter().map(|it| it.0).sum::<f64>().max(1.0) / 3600.0;
    let each = DAILY_PROFILE.map(|share| share * driving as f64 / hours_driven);
    let trips = planned.into_iter().filter_map(|(_, ends, observed)| {
        let timing = Timing::Hourly { ends, rates: Box::new(each.map(|it| it as f32)) };
        Some(SampledTrip { timing, observed: observed? })
    });
    (trips.collect(), each.map(|it| it * candidates.len() as f64))
}
