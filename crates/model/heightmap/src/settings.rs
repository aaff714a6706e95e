//! The cell size, and the dimensions of the agent for which floors are classified.

use glam::{DVec2, IVec2};

use crate::Error;

/// The settings that a map is baked with.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The side of a cell, in metres. Cell (0, 0) has its south-west corner at the origin.
    pub cell: f64,
    /// The highest step that an agent can climb, in metres.
    pub step: f64,
    /// The steepest slope that counts as a floor, in degrees.
    pub slope_deg: f64,
    /// The least clear height above a floor, in metres.
    pub headroom: f64,
}

impl Default for Settings {
    /// The default step is two ordinary risers, because one cell of a staircase may span two.
    fn default() -> Self {
        Self { cell: 0.2, step: 0.4, slope_deg: 45.0, headroom: 2.0 }
    }
}

impl Settings {
    /// The default settings with another cell size, in metres.
    pub fn with_cell(cell: f64) -> Self {
        Self { cell, ..Self::default() }
    }

    /// Sets the step height, in metres, and raises the headroom to at least twice that.
    #[must_use]
    pub fn climbing(self, step: f64) -> Self {
        Self { step, headroom: self.headroom.max(2.0 * step), ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        let limits = [
            ("the cell", self.cell, 0.01..=10.0),
            ("the step", self.step, 0.0..=self.headroom / 2.0),
            ("the slope", self.slope_deg, 0.0..=80.0),
            ("the headroom", self.headroom, 0.1..=100.0),
        ];
        match limits.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, value, range)) => Err(Error::Limit(format!(
                "{name} is {value}, but must be from {} to {}",
                range.start(),
                range.end()
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn cell_of(&self, point: DVec2) -> IVec2 {
        (point / self.cell).floor().as_ivec2()
    }

    pub(crate) fn middle_of(&self, cell: IVec2) -> DVec2 {
        (cell.as_dvec2() + 0.5) * self.cell
    }

    /// The greatest walkable height difference between neighbouring cells, in millimetres. It
    /// exceeds the step height if cells are so large that a walkable slope rises by more.
    pub(crate) fn max_climb(&self) -> i32 {
        let rise = self.cell * self.slope_deg.to_radians().tan();
        millimetres(self.step.max(rise.min(self.headroom / 2.0)))
    }
}

pub(crate) fn millimetres(metres: f64) -> i32 {
    (metres * 1e3).round() as i32
}

pub(crate) fn metres(millimetres: i32) -> f64 {
    f64::from(millimetres) / 1e3
}
