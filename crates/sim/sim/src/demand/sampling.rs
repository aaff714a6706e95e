//! Samples of the demand's trips with their paths, for an [`Assignment`](crate::Assignment).

use std::sync::Arc;

use flaneur_world::walking::Spot;
use flaneur_world::{Goal, World};
use glam::DVec2;
use rayon::prelude::*;

use super::gravity::Gravity;
use super::profiles::ProfileMix;
use super::town::Outing;
use super::{Demand, HourOfWeek};
use crate::rng::Rng;
use crate::{SampledTrip, Scenario, Timing};

/// The most trips that stand for one source or one train stop.
const SAMPLES_EACH: usize = 200;

impl Demand {
    /// Draws the same number of trips from each hour. Each of them stands for all the hours, with
    /// the weights of multiple importance sampling, so more hours cost no more routes.
    pub(crate) fn sample_daily<T: Send>(
        &self,
        world: &World,
        hours: &[HourOfWeek],
        count: usize,
        observe: &(impl Fn(&[DVec2]) -> T + Sync),
    ) -> Vec<SampledTrip<T>> {
        let (town, doors) = (&self.town, &self.town.places.doors);
        let models: Vec<Gravity> = hours.iter().map(|&it| town.places.model(it, 0)).collect();
        let each = count / hours.len().max(1);
        let sample = |number: usize| {
            let rng = Rng::new(0, 0, number as u64);
            let pair =
                models[number / each].draw(doors, Rng::evenly_spread(0, 0, number as u64))?;
            let Outing { party, ends, stay, .. } = town.outing_between(pair, 1, world, rng)?;
            let [from, to] = ends?;
            let route = world.navigation().route(from, to, party.temperament)?;
            let mut path = world.navigation().track(from, &route)?;
            if stay.is_some() {
                path.extend(path.clone().into_iter().rev());
            }
            let observed = observe(&path);

            let flows: Vec<f64> = models.iter().map(|it| it.rate_between(doors, pair)).collect();
            let busy = models.iter().zip(&flows).filter(|it| *it.1 > 0.0);
            let expected: f64 =
                busy.map(|(it, flow)| each as f64 * flow / it.trips_an_hour()).sum();
            let mut rates = Box::new([0.0; 24]);
            for (hour, flow) in hours.iter().zip(flows) {
                rates[hour.of_day] = (town.daily * flow / expected) as f32;
            }
            let ends = pair.map(|door| doors.entrances[door].at);
            Some(SampledTrip { timing: Timing::Hourly { ends, rates }, observed })
        };
        (0..each * hours.len()).into_par_iter().filter_map(sample).collect()
    }

    /// Samples the people of the sources and of the trains, as if they made no stop on the way.
    pub(crate) fn sample_timetabled<T: Send>(
        &self,
        world: &World,
        scenario: &Scenario,
        observe: &(impl Fn(&[DVec2]) -> T + Sync),
    ) -> Vec<SampledTrip<T>> {
        let (surface, places) = (world.navigation().surface(), &self.town.places);
        let model = places.model(HourOfWeek::of(scenario, 0.0), 0);
        let walk = |from: Spot, goal: Option<Goal>, mix: &ProfileMix, rng: &mut Rng| {
            let to_a_door = |rng: &mut Rng| {
                places
                    .destination_from(&model, surface.point(from.at), surface, rng)
                    .map(Goal::Spot)
            };
            let goal = goal.or_else(|| to_a_door(rng))?;
            let trip = world.plan_trip(from, Vec::new(), goal, mix.party(1, rng).temperament)?;
            Some(observe(&world.navigation().track(from, trip.route())?))
        };
        let samples = |times: Arc<[f64]>,
                       each: f64,
                       draw: &(dyn Fn(&mut Rng) -> Option<T> + Sync)| {
            let count = ((times.len() as f64 * each) as usize).min(SAMPLES_EACH);
            let timing = || Timing::Fixed { times: Arc::clone(&times), each: each / count as f64 };
            let observed =
                (0..count as u64).into_par_iter().filter_map(|it| draw(&mut Rng::new(0, 1, it)));
            observed.map(|observed| SampledTrip { timing: timing(), observed }).collect::<Vec<_>>()
        };
        let mut trips = Vec::new();
        for flow in &self.flows {
            let standing = std::iter::repeat_n(flow.delay.middle(), flow.standing as usize);
            let due = standing.chain(flow.due.iter().copied());
            trips.extend(samples(
                due.map(|it| it + scenario.start_of_day()).collect(),
                1.0,
                &|rng| walk(flow.origin.spot(surface, rng)?, flow.goal, &flow.profile_mix, rng),
            ));
        }
        for train in &self.trains {
            let Some(spots) = train.places.iter().find(|it| !it.is_empty()) else { continue };
            trips.extend(samples(
                train.times_of_day.as_slice().into(),
                train.passengers.into(),
                &|rng| walk(*rng.choose(spots)?, None, &self.town.profile_mix, rng),
            ));
        }
        trips
    }
}
