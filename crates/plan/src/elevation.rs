//! A grid of ground heights, and the ESRI ASCII format that a plan keeps its terrain in.

use std::fmt::Write;
use std::path::Path;

use flaneur_geom::DVec2;

use crate::{FileError, Place};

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

    /// A grid from its rows, north to south, given the centre of its south-west cell. A void is
    /// NaN. `None` unless the heights fill whole rows and the cell has a size.
    pub fn new(south_west: DVec2, cell: DVec2, columns: usize, heights: Vec<f32>) -> Option<Self> {
        let whole = columns > 0 && !heights.is_empty() && heights.len().is_multiple_of(columns);
        let placed = south_west.is_finite() && cell.is_finite() && cell.min_element() > 0.0;
        (whole && placed).then_some(Self { south_west, cell, columns, heights })
    }

    /// The size of a cell.
    pub fn cell(&self) -> DVec2 {
        self.cell
    }

    /// What the cells cover.
    pub fn bounds(&self) -> flaneur_geom::Bounds {
        let corner = self.south_west - self.cell / 2.0;
        flaneur_geom::Bounds::new(corner, corner + (self.last() + 1.0) * self.cell)
    }

    /// The height at a point, interpolated between the four cells round it that are not voids.
    /// Beyond the grid it is that of the nearest edge.
    pub fn height(&self, point: DVec2) -> Option<f64> {
        let at = ((point - self.south_west) / self.cell).clamp(DVec2::ZERO, self.last());
        let (mut sum, mut weights) = (0.0, 0.0);
        for step in [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE] {
            let corner = (at.floor() + step).min(self.last());
            let weight = (1.0 - (at.fract() - step).abs()).element_product();
            let row = (self.last().y - corner.y) as usize;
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
        let cell = ((point - self.south_west) / self.cell).round().clamp(DVec2::ZERO, self.last());
        let row = (self.last().y - cell.y) as usize;
        self.bounds().contains(point)
            && self.heights[row * self.columns + cell.x as usize].is_finite()
    }

    /// Fills the voids from their edges inward, each with the mean of its filled neighbours, and
    /// says how many there were. `None` if there is nothing but voids.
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

    /// Reads an ESRI ASCII grid; `path` is for the error.
    pub fn from_ascii(text: &str, path: &Path) -> Result<Self, FileError> {
        let error = |line: usize, cause: String| FileError::at(path, Place::Line(line), cause);
        let number = |line: usize, word: &str| {
            let parsed = word.replace(',', ".").parse::<f64>();
            parsed.map_err(|_| error(line, format!("\"{word}\" is not a number")))
        };
        let lines = (1..).zip(text.lines());
        let mut words =
            lines.flat_map(|(n, line)| line.split_whitespace().map(move |w| (n, w))).peekable();
        let mut header = Vec::new();
        while let Some((line, key)) = words.next_if(|&(line, word)| number(line, word).is_err()) {
            let value = words.next().ok_or_else(|| error(line, format!("{key} has no value")))?;
            header.push((key.to_ascii_lowercase(), number(line, value.1)?));
        }
        let field =
            |key: &str| header.iter().find(|(name, _)| name == key).map(|&(_, value)| value);
        let missing = |key: &str| error(1, format!("the header of an ESRI ASCII grid needs {key}"));
        let need = |key: &str| field(key).ok_or_else(|| missing(key));
        let (columns, rows) = (need("ncols")?, need("nrows")?);
        if !(columns >= 1.0 && rows >= 1.0 && columns * rows <= Self::MAX_CELLS as f64) {
            let most = Self::MAX_CELLS;
            return Err(error(1, format!("{columns} x {rows} cells; a grid may have 1 to {most}")));
        }
        let size = |axis: &str| field(axis).map_or_else(|| need("cellsize"), Ok);
        let cell = DVec2::new(size("dx")?, size("dy")?);
        let centre = |axis: &str, size: f64| match field(&format!("{axis}llcenter")) {
            Some(centre) => Ok(centre),
            None => need(&format!("{axis}llcorner")).map(|corner| corner + size / 2.0),
        };
        let south_west = DVec2::new(centre("x", cell.x)?, centre("y", cell.y)?);

        let void = field("nodata_value").unwrap_or(-9999.0);
        let height =
            |(line, word)| number(line, word).map(|h| if h == void { f32::NAN } else { h as f32 });
        let heights = words.map(height).collect::<Result<Vec<f32>, FileError>>()?;
        if heights.len() != columns as usize * rows as usize {
            let cause = format!("{} heights for {columns} x {rows} cells", heights.len());
            return Err(error(text.lines().count(), cause));
        }
        Self::new(south_west, cell, columns as usize, heights)
            .ok_or_else(|| error(1, "the cell size must be above zero".into()))
    }

    /// The grid as ESRI ASCII, to the centimetre.
    pub fn to_ascii(&self) -> String {
        let Self { south_west, cell, columns, heights } = self;
        let size = match cell.x == cell.y {
            true => format!("cellsize {}", cell.x),
            false => format!("dx {}\ndy {}", cell.x, cell.y),
        };
        let (rows, x, y) = (heights.len() / columns, south_west.x, south_west.y);
        let mut text = format!(
            "ncols {columns}\nnrows {rows}\nxllcenter {x}\nyllcenter {y}\n{size}\nNODATA_value -9999\n"
        );
        for (index, height) in (1..).zip(heights) {
            let height = if height.is_finite() { *height } else { -9999.0 };
            let gap = if index % columns == 0 { '\n' } else { ' ' };
            // Writing to a string cannot fail.
            let _ = write!(text, "{height:.2}{gap}");
        }
        text
    }

    /// The column and row, counted from the south, of the north-east cell.
    fn last(&self) -> DVec2 {
        DVec2::new(self.columns as f64, (self.heights.len() / self.columns) as f64) - 1.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SLOPE: &str = "NCOLS 3\r\nNROWS 2\r\nxllcorner 0\r\nyllcorner 0\r\ncellsize 10\r\n\
        NODATA_value -1\r\n20 -1 40\r\n10,0 20 30\r\n";

    #[test]
    fn heights_are_interpolated_between_cell_centres_and_voids_are_filled() {
        let mut grid = Elevation::from_ascii(SLOPE, Path::new("slope.asc")).unwrap();
        assert_eq!(grid.height(DVec2::new(10.0, 5.0)), Some(15.0));
        assert_eq!(grid.height(DVec2::new(-99.0, 10.0)), Some(15.0));
        assert_eq!(grid.height(DVec2::new(15.0, 15.0)), None);
        assert_eq!(grid.fill_voids(), Some(1));
        assert!((grid.height(DVec2::new(15.0, 15.0)).unwrap() - 80.0 / 3.0).abs() < 1e-4);
        let again = Elevation::from_ascii(&grid.to_ascii(), Path::new("again.asc")).unwrap();
        assert_eq!(again.bounds(), grid.bounds());
    }

    #[test]
    fn a_cut_grid_is_refused_with_its_line() {
        let error =
            Elevation::from_ascii(&SLOPE[..SLOPE.len() - 5], Path::new("cut.asc")).unwrap_err();
        assert_eq!(error.to_string(), "cut.asc: line 8: 5 heights for 3 x 2 cells");
    }
}
