//! The same trips in two cities, over paired seeds.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::Arc;

use flaneur_city::{City, LinkId};
use flaneur_plan::FileError;
use flaneur_sim::Options;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::figures::is_omitted_at_zero;
use crate::footfall::{Counterparts, LinkReading, LinkSet};
use crate::measure::{CompletedTrip, DrivenTrip, GridCell, Measurements};
use crate::statistics::{is_censored, mean};
use crate::tables::{Cell, csv};
use crate::{Estimate, Figures, Run, page};

/// One figure before and after.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The figure's name. Names that begin with `paired` cover the trips that both runs completed.
    pub figure: String,
    /// The mean over the seeds, before.
    pub before: f64,
    /// The mean over the seeds, after.
    pub after: f64,
    /// After minus before, paired by seed.
    pub change: Estimate,
}

/// Two cities or scenarios, each run with the same seeds.
pub struct Comparison {
    pub(crate) sides: [(Arc<City>, Options); 2],
    pub(crate) seeds: Vec<u64>,
    runs: Vec<[Figures; 2]>,
    /// Footfall after minus footfall before in each grid cell, summed over the seeds.
    pub(crate) footfall: FxHashMap<GridCell, f64>,
    pub(crate) side: f64,
    /// Vehicles per hour after minus before, by side and link, summed over the seeds.
    pub(crate) traffic: BTreeMap<(usize, LinkId), f64>,
    /// By side, the mean reading of each link of both cities.
    pub(crate) links: [Vec<LinkReading>; 2],
    /// The increase in travel time of each trip that both runs completed, in seconds.
    pub(crate) delays: Vec<f64>,
    /// The same for each vehicle's trip.
    pub(crate) vehicle_delays: Vec<f64>,
}

impl Comparison {
    /// The usual length of a town's runs, in seconds: long enough for most trips to finish.
    pub const TOWN_SECONDS: f64 = 900.0;

    /// Runs both sides with each seed, and calls `done` after each run.
    ///
    /// The second side makes its trips between the first side's doors, and counts those that have
    /// no route. Its vehicles set out when the first side's did. If demand never ends and the scenario sets no duration, a run lasts
    /// `town_seconds`.
    pub fn run(
        sides: [(Arc<City>, Options); 2],
        seeds: &[u64],
        town_seconds: f64,
        done: &dyn Fn(),
    ) -> Result<Self, FileError> {
        Self::run_with(sides, seeds, town_seconds, |_, run| {
            run.finish();
            done();
            Ok(())
        })
    }

    /// Like [`Self::run`], but `play` gets each run with its side, 0 or 1, and must run it to its
    /// end.
    pub fn run_with<E: From<FileError>>(
        sides: [(Arc<City>, Options); 2],
        seeds: &[u64],
        town_seconds: f64,
        mut play: impl FnMut(usize, &mut Run) -> Result<(), E>,
    ) -> Result<Self, E> {
        let [before, after] = [0, 1].map(|side| sides[side].0.plan().settings.clone());
        if before.origin != after.origin || before.ground != after.ground {
            let cause = "its coordinates have another origin than the first city's, or only one of them is a floor scene; import one map, and edit a copy of it";
            return Err(FileError::new(sides[1].1.scenario.origin(), cause).into());
        }
        let (runs, footfall, traffic, links, delays, vehicle_delays) = Default::default();
        let (side, listed) = (1.0, seeds.to_vec());
        let mut comparison = Self {
            sides,
            seeds: listed,
            runs,
            footfall,
            side,
            traffic,
            links,
            delays,
            vehicle_delays,
        };
        for &seed in seeds {
            let mut first = comparison.start(0, seed, town_seconds, None)?;
            play(0, &mut first)?;
            let mut second = comparison.start(1, seed, town_seconds, Some(&first))?;
            play(1, &mut second)?;
            comparison.add([first, second]);
        }
        Ok(comparison)
    }

    fn start(
        &self,
        side: usize,
        seed: u64,
        town_seconds: f64,
        first: Option<&Run>,
    ) -> Result<Run, FileError> {
        let (city, mut options) = self.sides[side].clone();
        (options.seed, Arc::make_mut(&mut options.scenario).seed) = (seed, seed);
        options.counts_impossible = first.is_some();
        options.doors = first.map(|run| Arc::new(run.simulation().doors().clone()));
        options.vehicle_demand = first.and_then(|run| {
            let departures = &run.measurements.as_ref()?.vehicle_trips.departures;
            run.simulation().vehicle_demand(departures).map(Arc::new)
        });
        let run = Run::measured(city, &options).map(|run| run.lasting_in_a_town(town_seconds));
        run.map_err(|cause| FileError::new(options.scenario.origin(), cause))
    }

    fn add(&mut self, runs: [Run; 2]) {
        let [Some(before), Some(after)] = runs.each_ref().map(|run| run.measurements.as_ref())
        else {
            return;
        };
        let pairs = paired([before, after].map(Measurements::whole_trips), |it| it.itinerary.key);
        self.delays
            .extend(pairs.iter().map(|[before, after]| after.travel_time() - before.travel_time()));

        let mut both = [Figures::default(), Figures::default()];
        for (side, figures) in both.iter_mut().enumerate() {
            let trips = || pairs.iter().map(|pair| pair[side]);
            figures.put("paired.trips", pairs.len() as f64);
            figures.put("paired.travel_s", mean(trips().map(CompletedTrip::travel_time)));
            figures.put("paired.waiting_s", mean(trips().map(|trip| trip.waited)));
            figures.put("paired.walked_m", mean(trips().map(|trip| trip.walked)));
        }
        put_lost_and_gained(&mut both, "paired", [before, after], |it| {
            let impossible = it.impossible.iter().map(|trip| trip.key).collect();
            [it.whole_trips().map(|trip| trip.itinerary.key).collect(), impossible]
        });
        if runs.iter().all(|run| run.simulation().has_traffic()) {
            self.add_vehicle_trips(&mut both, [before, after]);
        }
        for (figures, run) in both.iter_mut().zip(&runs) {
            run.figures().iter().for_each(|(name, value)| figures.put(name, value));
        }
        self.runs.push(both);

        self.add_traffic(&runs, [before, after]);
        self.add_footfall(&runs, [before, after]);
    }

    /// Adds the footfall of both runs, by grid cell and by link.
    fn add_footfall(&mut self, runs: &[Run; 2], measured: [&Measurements; 2]) {
        let links = LinkSet::of_both([&self.sides[0].0, &self.sides[1].0]);
        self.side = measured[0].grid.side;
        for (side, sign) in [(0, -1.0), (1, 1.0)] {
            let simulation = runs[side].simulation();
            let cells = measured[side].grid.readings(simulation.city());
            for cell in &cells {
                *self.footfall.entry(cell.square).or_default() += sign * cell.footfall;
            }
            let readings = links.readings(simulation, measured[side], &cells);
            self.links[side].resize(readings.len(), LinkReading::default());
            for (mean, reading) in self.links[side].iter_mut().zip(&readings) {
                mean.add_to_mean(reading, self.seeds.len());
            }
        }
    }

    /// Adds the figures of the vehicles' trips that both runs completed.
    fn add_vehicle_trips(&mut self, both: &mut [Figures; 2], measured: [&Measurements; 2]) {
        let pairs = paired(measured.map(|it| it.vehicle_trips.completed.iter()), |it| it.key);
        let longer = |[before, after]: &[&DrivenTrip; 2]| after.travel_time - before.travel_time;
        self.vehicle_delays.extend(pairs.iter().map(longer));
        for (side, figures) in both.iter_mut().enumerate() {
            let trips = || pairs.iter().map(|pair| pair[side]);
            figures.put("paired.vehicles.trips", pairs.len() as f64);
            figures.put("paired.vehicles.km", trips().map(|it| it.metres).sum::<f64>() / 1000.0);
            figures.put("paired.vehicles.driven_m", mean(trips().map(|it| it.metres)));
            figures.put("paired.vehicles.travel_s", mean(trips().map(|it| it.travel_time)));
            figures.put("paired.vehicles.delay_s", mean(trips().map(|it| it.delay)));
        }
        put_lost_and_gained(both, "paired.vehicles", measured, |it| {
            let trips = &it.vehicle_trips;
            let completed = trips.completed.iter().map(|trip| trip.key).collect();
            [completed, trips.impossible.iter().copied().collect()]
        });
    }

    /// Compares each link of the second city with the link that lay there before. A removed link
    /// counts on its own.
    fn add_traffic(&mut self, runs: &[Run; 2], measured: [&Measurements; 2]) {
        let [before, after] = runs.each_ref().map(Run::simulation);
        let loads = [0, 1].map(|side| measured[side].streets.loads(runs[side].simulation()));
        let hourly = |side: usize, link: LinkId| {
            loads[side].get(&link).map_or(0.0, |it| it.vehicles) * 3600.0
                / measured[side].seconds(runs[side].simulation())
        };
        let links = |city: &City| (0..city.links().len()).map(LinkId::new);
        let counterparts = Counterparts::new(before.city());
        let mut gone: FxHashSet<LinkId> = loads[0].keys().copied().collect();
        for id in links(after.city()).filter(|_| before.has_traffic() || after.has_traffic()) {
            let earlier = counterparts.of(&after.city()[id]);
            earlier.inspect(|earlier| _ = gone.remove(earlier));
            *self.traffic.entry((1, id)).or_default() +=
                hourly(1, id) - earlier.map_or(0.0, |it| hourly(0, it));
        }
        gone.into_iter().for_each(|id| *self.traffic.entry((0, id)).or_default() -= hourly(0, id));
    }

    /// The difference in every figure that both sides have for some seed. A clearance time must
    /// exist for all seeds.
    pub fn differences(&self) -> Vec<Difference> {
        let difference = |name: &str| {
            let get = |it: &Figures| it.get(name).or(is_omitted_at_zero(name).then_some(0.0));
            let pairs: Vec<_> = self.runs.iter().filter_map(|[a, b]| get(a).zip(get(b))).collect();
            if is_censored(name) && pairs.len() < self.runs.len() {
                return None;
            }
            let changes: Vec<_> = pairs.iter().map(|(before, after)| after - before).collect();
            Some(Difference {
                figure: name.to_owned(),
                before: mean(pairs.iter().map(|pair| pair.0))?,
                after: mean(pairs.iter().map(|pair| pair.1))?,
                change: Estimate::of(&changes)?,
            })
        };
        Figures::names(self.runs.iter().flatten()).into_iter().filter_map(difference).collect()
    }

    /// The seeds and the differences as JSON.
    pub fn to_json(&self) -> serde_json::Value {
        serde_json::json!({"seeds": self.seeds, "differences": self.differences()})
    }

    /// The differences as CSV.
    pub fn to_csv(&self) -> Vec<u8> {
        let rows =
            self.differences().into_iter().map(|Difference { figure, before, after, change }| {
                let [low, high] =
                    [0, 1].map(|end| Cell::Number(change.interval.map(|ends| ends[end])));
                vec![
                    Cell::Text(figure.into()),
                    before.into(),
                    after.into(),
                    change.mean.into(),
                    low,
                    high,
                    (change.runs as f64).into(),
                ]
            });
        csv(["figure", "before", "after", "change", "low_95", "high_95", "runs"], rows)
    }

    /// A GeoJSON layer of the people and vehicles on each street and path, before and after.
    pub fn footfall(&self) -> serde_json::Value {
        LinkSet::of_both([&self.sides[0].0, &self.sides[1].0]).layer_of_changes(&self.links)
    }

    /// The comparison as a self-contained HTML page.
    pub fn report(&self) -> String {
        page::comparison(self)
    }
}

/// The trips that are on both sides, before and after, in the order of the second side.
fn paired<'a, T, K: Eq + Hash>(
    [before, after]: [impl Iterator<Item = &'a T>; 2],
    key: impl Fn(&T) -> K,
) -> Vec<[&'a T; 2]> {
    let earlier: FxHashMap<K, &T> = before.map(|trip| (key(trip), trip)).collect();
    after.filter_map(|trip| Some([*earlier.get(&key(trip))?, trip])).collect()
}

/// Adds the numbers of trips that one side completed and the other had no way for. `outcomes` gives
/// the keys of a run's completed trips, and those of its impossible ones.
fn put_lost_and_gained<K: Eq + Hash>(
    both: &mut [Figures; 2],
    prefix: &str,
    measured: [&Measurements; 2],
    outcomes: impl Fn(&Measurements) -> [FxHashSet<K>; 2],
) {
    let [before, after] = measured.map(outcomes);
    for (name, [completed, _], [_, impossible]) in
        [("made_impossible", &before, &after), ("made_possible", &after, &before)]
    {
        both[0].put(format!("{prefix}.{name}"), 0.0);
        both[1].put(format!("{prefix}.{name}"), completed.intersection(impossible).count() as f64);
    }
}
