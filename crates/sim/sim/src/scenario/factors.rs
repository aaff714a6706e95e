//! Looks up the factors of a calibration.

use glam::{DVec2, IVec2};
use rustc_hash::FxHashMap;

use super::{Cell, Factors};

impl Factors {
    /// The side of a cell, in metres. The cells' corners are at its multiples.
    pub const CELL: f64 = 50.0;

    /// Factors for the 24 hours, and for some cells, each given by a point in it.
    pub fn new(hours: Vec<f64>, cells: impl IntoIterator<Item = (DVec2, [f64; 4])>) -> Self {
        Self { hours, cells: cells.into_iter().map(|(at, factors)| Cell { at, factors }).collect() }
    }

    /// The column and the row of the cell that contains a point.
    pub fn cell_of(point: DVec2) -> IVec2 {
        (point / Self::CELL).floor().as_ivec2()
    }

    /// The part of the day that an hour is in: 0 from 06:00, 1 from 11:00, 2 from 15:00, and 3 from
    /// 19:00.
    pub fn part_of_day(hour: usize) -> usize {
        match hour {
            6..11 => 0,
            11..15 => 1,
            15..19 => 2,
            _ => 3,
        }
    }
}

/// [`Factors`], indexed by cell.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FactorMap {
    hours: Vec<f64>,
    cells: FxHashMap<IVec2, [f64; 4]>,
}

impl FactorMap {
    pub(crate) fn new(factors: &Factors) -> Self {
        let cells = factors.cells.iter().map(|it| (Factors::cell_of(it.at), it.factors));
        Self { hours: factors.hours.clone(), cells: cells.collect() }
    }

    pub(crate) fn of_hour(&self, hour: usize) -> f64 {
        self.hours.get(hour).copied().unwrap_or(0.0)
    }

    /// The factor of a point's cell in an hour of the day.
    pub(crate) fn at(&self, point: DVec2, hour: usize) -> f64 {
        self.cells.get(&Factors::cell_of(point)).map_or(1.0, |it| it[Factors::part_of_day(hour)])
    }
}
