//! Traffic assignment by sampling: which ways the demand takes, without simulating anyone.

use std::sync::Arc;

use flaneur_city::City;
use flaneur_world::World;
use glam::DVec2;

use super::{Options, Simulation};
use crate::Error;
use crate::demand::HourOfWeek;

/// A scenario's demand in a city that has nobody in it.
pub struct Assignment(Simulation);

/// A trip that stands for a part of the demand.
pub struct SampledTrip<T> {
    /// When the trips that it stands for are made.
    pub timing: Timing,
    /// What the observer found on its path.
    pub observed: T,
}

/// When the trips that a sample stands for are made.
pub enum Timing {
    /// At hourly rates, which a calibration may change.
    Hourly {
        /// The origin and the destination.
        ends: [DVec2; 2],
        /// The trips in each hour of the day; zero for the hours that were not asked for.
        rates: Box<[f32; 24]>,
    },
    /// By a timetable.
    Fixed {
        /// When they begin, in seconds after midnight.
        times: Arc<[f64]>,
        /// The number of trips at each of those times.
        each: f64,
    },
}

impl Assignment {
    /// Prepares the demand of `options`. Fails where [`Simulation::new`] would.
    pub fn new(city: Arc<City>, options: &Options) -> Result<Self, Error> {
        let world = |settings| World::new(Arc::clone(&city), settings);
        Simulation::unpopulated(&city, options, world).map(Self)
    }

    /// The world, with its ground and roads.
    pub fn world(&self) -> &World {
        &self.0.world
    }

    /// The points at which the town's own trips may begin and end, for people or for vehicles.
    pub fn trip_ends(&self, of_vehicles: bool) -> Vec<DVec2> {
        match of_vehicles {
            true => {
                crate::roads::Terminals::new(self.0.world.traffic().network()).points().collect()
            }
            false => self.0.doors().points().collect(),
        }
    }

    /// Plans `count` of the daily trips of some hours, and a sample of the sources' and the trains'
    /// people. Each comes with what `observe` makes of its path.
    pub fn walks<T: Send>(
        &self,
        hours: &[usize],
        count: usize,
        observe: impl Fn(&[DVec2]) -> T + Sync,
    ) -> Vec<SampledTrip<T>> {
        let Simulation { options, world, demand, .. } = &self.0;
        let start = HourOfWeek::of(&options.scenario, 0.0);
        let hours: Vec<_> = hours.iter().map(|&of_day| HourOfWeek { of_day, ..start }).collect();
        let mut trips = demand.sample_daily(world, &hours, count, &observe);
        trips.extend(demand.sample_timetabled(world, &options.scenario, &observe));
        trips
    }

    /// Plans the trips that the town's motor vehicles draw from, at the rate of the default number of
    /// vehicles. Returns each with what `observe` makes of its path, and the trips in each hour.
    pub fn drives<T: Send>(
        &self,
        observe: impl Fn(&[DVec2]) -> T + Sync,
    ) -> (Vec<SampledTrip<T>>, [f64; 24]) {
        let Simulation { options, world, .. } = &self.0;
        crate::roads::sample_trips(world.traffic(), &options.scenario, &observe)
    }
}
