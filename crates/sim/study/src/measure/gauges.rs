//! Counting lines and measuring areas. They are read at every tick.

use flaneur_geom::{Bounds, Polygon, polyline};
use flaneur_sim::{Error, Person, Simulation, TICK};
use glam::DVec2;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::statistics::{sorted, steady_flow};

/// An upper bound on the distance that a person moves in one tick, in metres.
const MAX_STEP_M: f64 = 0.6;

/// A scenario's counting lines and areas.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Gauges {
    pub(crate) lines: Vec<LineGauge>,
    pub(crate) areas: Vec<AreaGauge>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct LineGauge {
    pub name: String,
    pub ends: [DVec2; 2],
    pub level: i8,
    /// For each person near the line: the position a tick ago, and forward minus backward
    /// crossings.
    near: FxHashMap<u32, (DVec2, i8)>,
    /// The id and time of each crossing, forward and backward. A person jostled to and fro counts
    /// once.
    pub crossings: [Vec<(u32, f32)>; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct AreaGauge {
    pub name: String,
    /// The rings of each polygon, with its level and bounds.
    pub ground: Vec<(Vec<Vec<DVec2>>, i8, [DVec2; 2])>,
    size: f64,
    /// For each second: the person-seconds spent in it, and the metres walked.
    seconds: Vec<[f64; 2]>,
    present: u32,
}

/// The current reading of a line or an area.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum GaugeReading {
    /// A line.
    #[non_exhaustive]
    Line {
        /// The line's name.
        name: String,
        /// The number of crossings, forward and backward.
        crossed: [usize; 2],
    },
    /// An area.
    #[non_exhaustive]
    Area {
        /// The area's name.
        name: String,
        /// The number of people inside.
        people: u32,
        /// Their density, in persons/m².
        density: f64,
    },
}

impl Gauges {
    /// Creates the gauges of a simulation's scenario. Fails if a line crosses no walkable ground,
    /// or an area is unknown.
    pub fn new(simulation: &Simulation) -> Result<Self, Error> {
        let scenario = &simulation.options().scenario;
        // The second city of a comparison may have lost the ground under a line.
        if !simulation.options().counts_impossible {
            scenario.lines.iter().try_for_each(|line| simulation.check_line(line))?;
        }
        let lines = scenario.lines.iter().map(|line| {
            Ok(LineGauge {
                name: line.name.clone(),
                ends: simulation.ends_of(line)?,
                level: line.level,
                near: FxHashMap::default(),
                crossings: Default::default(),
            })
        });
        let area = |name: &String| {
            let (ground, size) = simulation.ground_of(name)?;
            let rings = |(polygon, level): (Polygon, i8)| {
                let bounds = polygon.bounds();
                (polygon.rings().map(<[_]>::to_vec).collect(), level, [bounds.min, bounds.max])
            };
            let ground = ground.into_iter().map(rings).collect();
            Ok(AreaGauge { name: name.clone(), ground, size, seconds: Vec::new(), present: 0 })
        };
        Ok(Self {
            lines: lines.collect::<Result<_, Error>>()?,
            areas: scenario.areas.iter().map(area).collect::<Result<_, Error>>()?,
        })
    }

    /// Updates the counts. Call it at the start and after every tick.
    pub fn record(&mut self, simulation: &Simulation) {
        self.lines.iter_mut().for_each(|line| line.record(simulation));
        self.areas.iter_mut().for_each(|area| area.record(simulation));
    }

    /// Forgets all that was counted.
    pub(crate) fn restart(&mut self) {
        self.lines.iter_mut().for_each(|line| line.crossings = Default::default());
        self.areas.iter_mut().for_each(|area| area.seconds.clear());
    }

    /// The current reading of each gauge.
    pub fn readings(&self) -> Vec<GaugeReading> {
        let lines = self.lines.iter().map(|it| GaugeReading::Line {
            name: it.name.clone(),
            crossed: [0, 1].map(|way| it.crossings[way].len()),
        });
        let areas = self.areas.iter().map(|it| GaugeReading::Area {
            name: it.name.clone(),
            people: it.present,
            density: f64::from(it.present) / it.size,
        });
        lines.chain(areas).collect()
    }
}

impl LineGauge {
    fn record(&mut self, simulation: &Simulation) {
        let ([left, right], before) = (self.ends, std::mem::take(&mut self.near));
        let reach = Bounds::new(left, right).grown(MAX_STEP_M);
        let is_past = |at: DVec2| (right - left).perp_dot(at - left) > 0.0;
        for person in simulation.world().people_in(reach).filter(|it| it.level == self.level) {
            let at = person.position.truncate();
            let (was, mut balance) = before.get(&person.id).copied().unwrap_or((at, 0));
            let is_between_ends =
                (0.0..=left.distance_squared(right)).contains(&(at - left).dot(right - left));
            if is_past(was) != is_past(at) && is_between_ends {
                let (way, sign) = if is_past(at) { (0, 1) } else { (1, -1) };
                let undone = &mut self.crossings[1 - way];
                match (balance == -sign)
                    .then(|| undone.iter().rposition(|&(id, _)| id == person.id))
                    .flatten()
                {
                    Some(place) => drop(undone.remove(place)),
                    None => self.crossings[way].push((person.id, simulation.time() as f32)),
                }
                balance = (balance + sign).signum();
            }
            if polyline::distance_to_segment(self.ends, at) < MAX_STEP_M {
                self.near.insert(person.id, (at, balance));
            }
        }
    }

    /// The times of all crossings, sorted.
    pub(crate) fn times(&self) -> Vec<f64> {
        sorted(self.crossings.iter().flatten().map(|&(_, time)| f64::from(time)))
    }

    /// The flow in persons/s, both directions together, while the middle 60% of the people crossed.
    pub(crate) fn flow(&self) -> Option<f64> {
        steady_flow(&self.times())
    }
}

impl AreaGauge {
    fn record(&mut self, simulation: &Simulation) {
        let (time, bounds) =
            (simulation.time(), Bounds::of(self.ground.iter().flat_map(|it| it.2)));
        let is_inside = |person: &Person| {
            let at = person.position.truncate();
            self.ground.iter().any(|(rings, level, [min, max])| {
                *level == person.level
                    && Bounds::new(*min, *max).contains(at)
                    && rings.iter().filter(|ring| polyline::encloses(ring, at)).count() % 2 == 1
            })
        };
        let (present, speeds) = bounds
            .into_iter()
            .flat_map(|bounds| simulation.world().people_in(bounds))
            .filter(is_inside)
            .fold((0, 0.0), |(count, sum), it| (count + 1, sum + f64::from(it.speed)));
        self.present = present;
        if time > 0.0 {
            let second = (time - TICK / 2.0) as usize;
            self.seconds.resize(second + 1, [0.0; 2]);
            self.seconds[second][0] += f64::from(present) * TICK;
            self.seconds[second][1] += speeds * TICK;
        }
    }

    /// The density in each second, in persons/m².
    pub(crate) fn densities(&self) -> impl Iterator<Item = f64> + '_ {
        self.seconds.iter().map(|[presence, _]| presence / self.size)
    }

    /// The mean density and speed over the middle 60% of the person-seconds spent in the area. That
    /// excludes its filling and emptying.
    pub(crate) fn steady(&self) -> Option<[f64; 2]> {
        let whole: f64 = self.seconds.iter().map(|[presence, _]| presence).sum();
        let (mut before, mut sums) = (0.0, [0.0; 3]);
        for &[presence, walked] in &self.seconds {
            if before + presence > 0.2 * whole && before < 0.8 * whole {
                sums = [sums[0] + 1.0, sums[1] + presence, sums[2] + walked];
            }
            before += presence;
        }
        let [seconds, presence, walked] = sums;
        (presence > 0.0).then(|| [presence / seconds / self.size, walked / presence])
    }
}
