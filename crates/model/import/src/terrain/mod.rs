//! Reads an elevation file and resamples it over a city's extent.

mod calibration;
mod geotiff;
mod hgt;
mod source;
mod water;

use std::path::Path;

use flaneur_file::FileError;
use flaneur_geom::{Bounds, DVec2, Projection};
use flaneur_plan::{Asset, Elevation, Plan, Problem};
use rayon::prelude::*;

use source::Source;

/// The finest and the coarsest cell of a plan's terrain, in metres.
const CELL: (f64, f64) = (2.0, 15.0);
/// A plan's terrain has about this many cells at most.
const MAX_CELLS: f64 = 1e6;

/// The terrain of a plan: the heights in `path`, in its local frame and without voids.
pub(crate) fn read(
    path: &Path,
    epsg: Option<u32>,
    local: &Projection,
    extent: Bounds,
    plan: &Plan,
    problems: &mut Vec<Problem>,
) -> Result<Asset, FileError> {
    let refuse = |cause: String| FileError::new(path, cause);
    let source = Source::read(path, epsg)?;
    let in_source = |point: DVec2| source.locate(local.unproject(point)?);

    let per_metre =
        in_source(DVec2::Y).zip(in_source(DVec2::ZERO)).map_or(1.0, |(a, b)| a.distance(b));
    let finest = (extent.size().element_product() / MAX_CELLS).sqrt();
    let cell = (source.grid.cell().y / per_metre).clamp(CELL.0, CELL.1).max(finest).ceil();
    let south_west = (extent.min / cell).floor() * cell;
    let count = ((extent.max - south_west) / cell).ceil().as_uvec2() + 1;
    let point_of = |index: u32| {
        let step = DVec2::new((index % count.x).into(), (count.y - 1 - index / count.x).into());
        south_west + step * cell
    };
    let place = |index: u32| in_source(point_of(index));
    let places: Vec<Option<DVec2>> =
        (0..count.element_product()).into_par_iter().map(place).collect();
    let (Source { grid: mut source, system, mut remarks }, cells) = (source, places.len());
    let voids = cells - places.iter().flatten().filter(|&&place| source.has_height(place)).count();
    // Voids are filled before resampling, which would spread the cells beside them unevenly.
    source.fill_voids();
    let height = |place: Option<DVec2>| source.height(place?).map(|height| height as f32);
    let mut heights: Vec<f32> =
        places.into_iter().map(|place| height(place).unwrap_or(f32::NAN)).collect();
    water::level(plan, &mut heights, count.x as usize, |cell| point_of(cell as u32));
    let grid = Elevation::new(south_west, DVec2::splat(cell), count.x as usize, heights);
    let grid =
        grid.filter(|_| voids < cells).ok_or_else(|| refuse(missed(&source, &system, local)))?;
    if voids > 0 {
        let share = (100 * voids).div_ceil(cells);
        remarks.push(format!(
            "{share}% of the city has no height in this file, and was filled from the heights around it"
        ));
    }
    let name = || path.file_name().map(|name| name.to_string_lossy().into());
    problems.extend(remarks.into_iter().map(|remark| Problem::new(remark, name(), None)));
    let text = grid.to_ascii();
    let name = format!("terrain-{:08x}.asc", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) as u32);
    Ok(Asset::new(name, text.into_bytes()))
}

fn missed(source: &Elevation, system: &Projection, local: &Projection) -> String {
    let centre = system.unproject(source.bounds().centre()).and_then(|place| local.project(place));
    let lies = centre.map_or(String::new(), |centre| {
        let way = match (centre.x.abs() > centre.y.abs(), centre.x > 0.0, centre.y > 0.0) {
            (true, true, _) => "east",
            (true, false, _) => "west",
            (false, _, true) => "north",
            (false, _, false) => "south",
        };
        format!("; its middle lies {:.1} km {way} of the city's", centre.length() / 1000.0)
    });
    format!("the file has no height within the city{lies}")
}
