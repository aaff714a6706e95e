//! A grid of ground heights.

mod ascii;

use flaneur_geom::DVec2;

/// No ground lies farther from sea level than this, in metres. A greater value marks a void.
const MAX_ABS_HEIGHT: f32 = 9000.0;

/// Heights at the centres of the cells of a regular grid.
#[derive(Clone, Debug, PartialEq)]
pub struct Elevation {
    south_west: DVec2,
    cell: DVec2,
    columns: usize,
    /// Row by row from the north. A void is NaN.
    heights: Vec<f32>,
}

impl Elevation {
    /// The most cells that a grid may have.
    pub const MAX_CELLS: usize = 1 << 28;

    /// A grid from its rows, north to south, and the centre of its south-west cell. NaN and heights
    /// beyond ±9 km are voids. `None` unless the heights fill whole rows and the cell size is
    /// positive.
    pub fn new(
        south_west: DVec2,
        cell: DVec2,
        columns: usize,
        mut heights: Vec<f32>,
    ) -> Option<Self> {
        heights.iter_mut().filter(|it| it.abs() > MAX_ABS_HEIGHT).for_each(|it| *it = f32::NAN);
        let whole = columns > 0 && !heights.is_empty() && heights.len().is_multiple_of(columns);
        let placed = south_west.is_finite() && cell.is_finite() && cell.min_element() > 0.0;
        (whole && placed).then_some(Self { south_west, cell, columns, heights })
    }

    /// The size of a cell.
    pub fn cell(&self) -> DVec2 {
        self.cell
    }

    /// The rectangle that the cells cover.
    pub fn bounds(&self) -> flaneur_geom::Bounds {
        let corner = self.south_west - self.cell / 2.0;
        flaneur_geom::Bounds::new(corner, corner + (self.last_cell() + 1.0) * self.cell)
    }

    /// The height at a point, by bilinear interpolation that ignores voids. Outside the grid, it is
    /// the height at the nearest edge. `None` if only voids surround the point.
    pub fn height(&self, point: DVec2) -> Option<f64> {
        let at = ((point - self.south_west) / self.cell).clamp(DVec2::ZERO, self.last_cell());
        let (mut sum, mut weights) = (0.0, 0.0);
        for step in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
            let corner = (at.floor() + step).min(self.last_cell());
            let weight = (1.0 - (at.fract() - step).abs()).element_product();
            let row = (self.last_cell().y - corner.y) as usize;
            let height = self.heights[row * self.columns + corner.x as usize];
            if height.is_finite() {
                sum += weight * f64::from(height);
                weights += weight;
            }
        }
        (weights > 0.0).then(|| sum / weights)
    }

    /// Whether the cell that a point lies in has a height.
    pub fn has_height(&self, point: DVec2) -> bool {
        let cell =
            ((point - self.south_west) / self.cell).round().clamp(DVec2::ZERO, self.last_cell());
        let row = (self.last_cell().y - cell.y) as usize;
        self.bounds().contains(point)
            && self.heights[row * self.columns + cell.x as usize].is_finite()
    }

    /// Fills the voids from their edges inward, each with the mean of its filled neighbours.
    /// Returns the number of voids, or `None` if every cell is one.
    pub fn fill_voids(&mut self) -> Option<usize> {
        let (columns, count) = (self.columns, self.heights.len());
        let neighbours = |cell: usize| {
            let west = (!cell.is_multiple_of(columns)).then(|| cell - 1);
            let east = Some(cell + 1).filter(|east| !east.is_multiple_of(columns));
            let south = Some(cell + columns).filter(|&south| south < count);
            [west, east, cell.checked_sub(columns), south].into_iter().flatten()
        };
        let heights = &mut self.heights;
        let mut front: Vec<usize> = (0..count).filter(|&cell| !heights[cell].is_finite()).collect();
        let voids = front.len();
        while !front.is_empty() {
            let mean = |&cell: &usize| {
                let known =
                    neighbours(cell).map(|n| heights[n]).filter(|height| height.is_finite());
                let (sum, count) = known.fold((0.0, 0.0), |(sum, count), h| (sum + h, count + 1.0));
                (count > 0.0).then_some((cell, sum / count))
            };
            let filled: Vec<(usize, f32)> = front.iter().filter_map(mean).collect();
            filled.iter().for_each(|&(cell, height)| heights[cell] = height);
            front = filled.iter().flat_map(|&(cell, _)| neighbours(cell)).collect();
            front.retain(|&cell| !heights[cell].is_finite());
            front.sort_unstable();
            front.dedup();
        }
        (voids < count).then_some(voids)
    }

    /// The column and row, counted from the south, of the north-east cell.
    fn last_cell(&self) -> DVec2 {
        DVec2::new(self.columns as f64, (self.heights.len() / self.columns) as f64) - 1.0
    }
}
