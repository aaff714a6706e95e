//! Footfall, density and waiting time on a grid of square cells.

use flaneur_city::{City, Walk};
use flaneur_sim::{Activity, Person};
use glam::{DVec2, IVec2};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The window over which density is averaged, in seconds, so that one passer-by is not a crowd.
pub(crate) const WINDOW: f64 = 10.0;

/// The number of axes by which walking is told apart. The first runs east and west, and the others
/// follow anticlockwise at even angles.
pub(crate) const AXES: usize = 4;

/// Fruin's levels of service for walkways.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LevelOfService {
    /// Everyone walks as they like.
    A,
    /// Minor conflicts.
    B,
    /// Speed and passing are restricted.
    C,
    /// Most are slowed.
    D,
    /// All shuffle at times.
    E,
    /// A queue more than a flow.
    F,
}

impl LevelOfService {
    /// All six, from the best.
    pub const ALL: [Self; 6] = [Self::A, Self::B, Self::C, Self::D, Self::E, Self::F];

    /// The densities at which B to F begin, in persons/m².
    pub const LIMITS: [f64; 5] = [0.31, 0.43, 0.72, 1.08, 2.15];

    /// The level at a density.
    pub fn at(density: f64) -> Self {
        Self::ALL[Self::LIMITS.partition_point(|&limit| limit <= density)]
    }

    /// Its colour on maps, in sRGB: from blue through yellow to dark red.
    pub fn colour(self) -> [u8; 3] {
        [
            [145, 191, 219],
            [196, 226, 196],
            [254, 224, 100],
            [252, 152, 70],
            [222, 60, 40],
            [125, 10, 50],
        ][self as usize]
    }
}

/// A grid cell: its level, column and row.
pub(crate) type GridCell = (i8, IVec2);

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct CellCounts {
    footfall: u32,
    /// The metres walked in it along each of the [`AXES`].
    walked: [f32; AXES],
    /// The number of person samples in the cell. The next fields count those waiting, those in the
    /// current window, and those in the fullest window.
    present: u32,
    waiting: u32,
    in_window: u32,
    fullest: u32,
    window: u32,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct CellGrid {
    /// The side of a cell, in metres.
    pub side: f64,
    /// The seconds between two samples.
    interval: f64,
    samples: u32,
    counts: FxHashMap<GridCell, CellCounts>,
}

/// What was measured in one cell.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CellReading {
    pub square: GridCell,
    pub footfall: f64,
    /// The metres walked along each of the [`AXES`].
    pub walked: [f32; AXES],
    /// The density over the cell's walkable part in its fullest window, in persons/m².
    pub peak_density: f64,
    /// The time spent in the cell, in person-seconds.
    pub presence: f64,
    pub waiting: f64,
}

/// The side of a cell in metres, which is finer indoors than in a town.
fn side_for(city: &City) -> f64 {
    if city.plan().settings.ground { 2.0 } else { 1.0 }
}

fn cell_at(point: DVec2, level: i8, side: f64) -> GridCell {
    (level, (point / side).floor().as_ivec2())
}

impl CellGrid {
    pub(crate) fn new(city: &City, interval: f64) -> Self {
        Self { side: side_for(city), interval, samples: 0, counts: FxHashMap::default() }
    }

    fn samples_per_window(&self) -> u32 {
        ((WINDOW / self.interval).round() as u32).max(1)
    }

    /// Records one sample of a person, who was at `before` in the previous sample.
    pub(crate) fn record(&mut self, person: &Person, before: Option<DVec2>) {
        let (at, side) = (person.position.truncate(), self.side);
        let square = |point| cell_at(point, person.level, side);
        let (from, mut last) = (before.unwrap_or(at), before.map(square));
        let steps = (2.0 * from.distance(at) / side).ceil().max(1.0);
        let axis = ((at - from).to_angle() / std::f64::consts::PI * AXES as f64).round();
        let (axis, stride) =
            (axis.rem_euclid(AXES as f64) as usize, (from.distance(at) / steps) as f32);
        for passed in (1..=steps as u32).map(|step| square(from.lerp(at, f64::from(step) / steps)))
        {
            let counts = self.counts.entry(passed).or_default();
            counts.footfall += u32::from(last.replace(passed) != Some(passed));
            counts.walked[axis] += stride;
        }
        let window = self.samples / self.samples_per_window();
        let tally = self.counts.entry(square(at)).or_default();
        tally.in_window = if tally.window == window { tally.in_window + 1 } else { 1 };
        (tally.window, tally.fullest) = (window, tally.fullest.max(tally.in_window));
        tally.present += 1;
        tally.waiting += u32::from(person.activity == Activity::Wait && !person.is_resting);
    }

    pub(crate) fn end_sample(&mut self) {
        self.samples += 1;
    }

    pub(crate) fn middle(&self, (_, place): GridCell) -> DVec2 {
        (place.as_dvec2() + 0.5) * self.side
    }

    /// The reading of every cell that anyone has entered, in a fixed order.
    pub(crate) fn readings(&self, city: &City) -> Vec<CellReading> {
        let window = f64::from(self.samples_per_window().min(self.samples.max(1)));
        let reading = |(&square, tally): (&GridCell, &CellCounts)| {
            let density = f64::from(tally.fullest) / window / (self.side * self.side);
            let could_matter = density >= MIN_WALKABLE_FRACTION * LevelOfService::LIMITS[0];
            CellReading {
                square,
                footfall: tally.footfall.into(),
                walked: tally.walked,
                peak_density: if could_matter {
                    density / self.walkable_fraction(city, square)
                } else {
                    density
                },
                presence: f64::from(tally.present) * self.interval,
                waiting: f64::from(tally.waiting) * self.interval,
            }
        };
        let mut readings: Vec<_> = self.counts.par_iter().map(reading).collect();
        readings.sort_unstable_by_key(|it| (it.square.0, it.square.1.to_array()));
        readings
    }

    fn walkable_fraction(&self, city: &City, square: GridCell) -> f64 {
        const PROBES: [f64; 3] = [-1.0 / 3.0, 0.0, 1.0 / 3.0];
        let points = PROBES
            .into_iter()
            .flat_map(|x| PROBES.map(|y| self.middle(square) + DVec2::new(x, y) * self.side));
        let walkable = points
            .filter(|&at| city.region_at(at, square.0).is_some_and(|it| city[it].walk != Walk::No));
        (walkable.count() as f64 / (PROBES.len() * PROBES.len()) as f64).max(MIN_WALKABLE_FRACTION)
    }
}

/// The least walkable fraction that a cell is assumed to have. Otherwise one person in a corner
/// would read as a crush.
const MIN_WALKABLE_FRACTION: f64 = 0.6;

/// The density of the last few seconds, for a live map.
#[derive(Clone, Debug, Default)]
pub struct DensityMap {
    time: f64,
    side: f64,
    /// Each cell's density in persons/m², and the height at which a person last stood in it.
    squares: FxHashMap<GridCell, (f64, f64)>,
}

/// A cell of a live density map.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DensityCell {
    /// The cell's centre, on the ground.
    pub middle: glam::DVec3,
    /// The cell's side, in metres.
    pub side: f64,
    /// The density, in persons/m².
    pub density: f64,
}

impl DensityMap {
    /// Records the people's current positions. It may be called at any rate.
    pub fn record(&mut self, city: &City, time: f64, people: impl Iterator<Item = Person>) {
        /// The time constant of the exponential average, in seconds.
        const MEMORY: f64 = 3.0;
        /// The density below which a cell is dropped, in persons/m².
        const TRACE: f64 = 0.02;
        // The first call is weighted as one second.
        let elapsed = if self.side == 0.0 { 1.0 } else { (time - self.time).max(0.0) };
        let kept = (-elapsed / MEMORY).exp();
        (self.time, self.side) = (time, side_for(city));
        self.squares.values_mut().for_each(|(density, _)| *density *= kept);
        for person in people {
            let square = cell_at(person.position.truncate(), person.level, self.side);
            let (density, height) = self.squares.entry(square).or_default();
            *density += (1.0 - kept) / (self.side * self.side);
            *height = person.position.z;
        }
        self.squares.retain(|_, (density, _)| *density > TRACE * (1.0 - kept));
    }

    /// The cells with a density of at least `least` persons/m².
    pub fn cells(&self, least: f64) -> impl Iterator<Item = DensityCell> + '_ {
        let full = self.squares.iter().filter(move |(_, (density, _))| *density >= least);
        full.map(|(&(_, place), &(density, height))| DensityCell {
            middle: ((place.as_dvec2() + 0.5) * self.side).extend(height),
            side: self.side,
            density,
        })
    }
}
