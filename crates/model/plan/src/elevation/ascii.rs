//! Reads and writes ESRI ASCII grids, the format of a plan's terrain. A header of keys and values
//! is followed by the heights, row by row from the north.

use std::fmt::Write;
use std::iter::Peekable;
use std::path::Path;

use flaneur_file::{FileError, Place, parse_number};
use flaneur_geom::DVec2;

use super::Elevation;

const KEYS: [&str; 11] = [
    "ncols",
    "nrows",
    "xllcorner",
    "yllcorner",
    "xllcenter",
    "yllcenter",
    "cellsize",
    "dx",
    "dy",
    "nodata_value",
    "nodata",
];

/// A line number and a word on that line.
type Word<'a> = (usize, &'a str);
/// A line number and the cause of an error.
type Fault = (usize, String);

/// Splits the text into words, also at the semicolons that spreadsheets write. Skips title lines
/// above the header.
fn words(text: &str) -> impl Iterator<Item = Word<'_>> {
    fn split(line: &str) -> impl Iterator<Item = &str> {
        line.split(|it: char| it.is_whitespace() || ";=\"".contains(it)).filter(|it| !it.is_empty())
    }
    let is_title = |line: &str| split(line).next().and_then(key).is_none();
    let lines = (1..).zip(text.lines()).skip_while(move |(_, line)| is_title(line));
    lines.flat_map(|(number, line)| split(line).map(move |word| (number, word)))
}

fn key(word: &str) -> Option<&'static str> {
    KEYS.into_iter().find(|key| key.eq_ignore_ascii_case(word.trim_end_matches(':')))
}

/// Parses a number. GDAL writes `nan` for a void in a floating-point grid.
fn number((line, word): Word) -> Result<f64, Fault> {
    let void = || word.parse().ok().map(|_: f64| f64::NAN);
    let parsed = parse_number(word).or_else(void);
    parsed.ok_or_else(|| (line, format!("\"{word:.40}\" is not a number")))
}

struct Header(Vec<(&'static str, f64)>);

impl Header {
    fn read<'a>(words: &mut Peekable<impl Iterator<Item = Word<'a>>>) -> Result<Self, Fault> {
        let mut header = Self(Vec::new());
        while let Some((line, word)) = words.next_if(|&word| number(word).is_err()) {
            let unknown =
                || format!("\"{word:.40}\" is not a number, and none of {}", KEYS.join(", "));
            let key = key(word).ok_or_else(|| (line, unknown()))?;
            let value = words.next().ok_or_else(|| (line, format!("{key} has no value")))?;
            if header.get(key).is_some() {
                return Err((line, format!("{key} is stated twice")));
            }
            header.0.push((key, number(value)?));
        }
        Ok(header)
    }

    fn get(&self, key: &str) -> Option<f64> {
        self.0.iter().find(|(name, _)| *name == key).map(|&(_, value)| value)
    }

    fn require(&self, key: &str) -> Result<f64, Fault> {
        self.get(key).ok_or_else(|| (1, format!("the header of an ESRI ASCII grid needs {key}")))
    }

    /// The numbers of columns and rows.
    fn size(&self) -> Result<[usize; 2], Fault> {
        let ([columns, rows], most) =
            ([self.require("ncols")?, self.require("nrows")?], Elevation::MAX_CELLS);
        let is_count = |it: f64| it >= 1.0 && it.fract() == 0.0;
        if is_count(columns) && is_count(rows) && columns * rows <= most as f64 {
            return Ok([columns as usize, rows as usize]);
        }
        Err((1, format!("{columns} x {rows} cells; a grid may have 1 to {most}")))
    }

    /// The middle of the south-west cell, and the size of a cell.
    fn placement(&self) -> Result<[DVec2; 2], Fault> {
        let size = |axis: &str| self.get(axis).map_or_else(|| self.require("cellsize"), Ok);
        let cell = DVec2::new(size("dx")?, size("dy")?);
        let centre = |axis: &str, size: f64| match self.get(&format!("{axis}llcenter")) {
            Some(centre) => Ok(centre),
            None => self.require(&format!("{axis}llcorner")).map(|corner| corner + size / 2.0),
        };
        Ok([DVec2::new(centre("x", cell.x)?, centre("y", cell.y)?), cell])
    }
}

fn parse(text: &str, metres: impl Fn(f64) -> f32) -> Result<Elevation, Fault> {
    let mut words = words(text).peekable();
    let header = Header::read(&mut words)?;
    let ([columns, rows], [south_west, cell]) = (header.size()?, header.placement()?);
    let void = header.get("nodata_value").or(header.get("nodata"));
    let height = |word| number(word).map(|it| if Some(it) == void { f32::NAN } else { metres(it) });
    let heights = words.map(height).collect::<Result<Vec<f32>, Fault>>()?;
    if heights.len() != columns * rows {
        let cause = format!("{} heights for {columns} x {rows} cells", heights.len());
        return Err((text.lines().count(), cause));
    }
    Elevation::new(south_west, cell, columns, heights)
        .ok_or_else(|| (1, "the grid needs a place, and a cell size above zero".into()))
}

impl Elevation {
    /// Reads an ESRI ASCII grid; `path` is for the error.
    pub fn from_ascii(text: &str, path: &Path) -> Result<Self, FileError> {
        Self::from_ascii_with(text, path, |number| number as f32)
    }

    /// Like [`Self::from_ascii`], for a grid whose numbers `metres` converts to heights.
    pub fn from_ascii_with(
        text: &str,
        path: &Path,
        metres: impl Fn(f64) -> f32,
    ) -> Result<Self, FileError> {
        parse(text, metres).map_err(|(line, cause)| FileError::at(path, Place::Line(line), cause))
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

    #[test]
    fn a_title_semicolons_and_other_marks_for_voids_give_the_same_grid() {
        let read =
            |text: &str| Elevation::from_ascii(text, Path::new("a.asc")).map(|it| it.to_ascii());
        for text in [
            format!("Survey of 2021\n\n{}", SLOPE.replace(' ', ";")),
            SLOPE.replace("NODATA_value", "nodata").replace("-1 ", "\u{2212}1 "),
            SLOPE.replace("-1", "nan"),
            SLOPE.replace("-1 ", "-3.4028235e+38 "),
        ] {
            assert_eq!(read(&text), read(SLOPE), "{text}");
        }
        let misspelt = read(&SLOPE.replace("_value", "_valeu")).unwrap_err().to_string();
        assert!(
            misspelt.starts_with("a.asc: line 6: \"NODATA_valeu\" is not a number"),
            "{misspelt}"
        );
    }
}
