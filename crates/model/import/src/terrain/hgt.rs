//! SRTM tiles: one square degree of big-endian heights, named after its south-west corner.

use std::io::{Cursor, Read};
use std::path::Path;

use flaneur_geom::DVec2;
use flaneur_plan::Elevation;

const VOID: i16 = i16::MIN;
/// The size of a tile with a height every arc second, which is the finest there is.
const MAX_BYTES: u64 = 3601 * 3601 * 2;

pub(super) fn read(bytes: Vec<u8>, path: &Path) -> Result<Elevation, String> {
    let (name, bytes) = match bytes.starts_with(b"PK") {
        true => unzip(&bytes).map_err(|cause| {
            format!("the archive is cut off, damaged or holds no .hgt file ({cause})")
        })?,
        false => (path.file_name().unwrap_or_default().to_string_lossy().into_owned(), bytes),
    };
    let corner = corner(&name)
        .ok_or_else(|| format!("\"{name}\" does not name a tile's corner, as N43E007.hgt does"))?;
    let side = (bytes.len() / 2).isqrt();
    let height = |pair: &[u8]| match i16::from_be_bytes([pair[0], pair[1]]) {
        VOID => f32::NAN,
        metres => metres.into(),
    };
    let grid = Elevation::new(
        corner,
        DVec2::splat(1.0 / (side as f64 - 1.0)),
        side,
        bytes.chunks_exact(2).map(height).collect(),
    );
    grid.filter(|_| side * side * 2 == bytes.len())
        .ok_or_else(|| format!("byte {}: the tile ends here, before it is square", bytes.len()))
}

fn unzip(bytes: &[u8]) -> zip::result::ZipResult<(String, Vec<u8>)> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry
            .enclosed_name()
            .and_then(|path| Some(path.file_name()?.to_str()?.to_owned()))
            .unwrap_or_default();
        if name.to_lowercase().ends_with(".hgt") && !name.starts_with('.') {
            let mut tile = Vec::new();
            entry.take(MAX_BYTES + 1).read_to_end(&mut tile)?;
            return Ok((name, tile));
        }
    }
    Err(zip::result::ZipError::FileNotFound)
}

/// The longitude and latitude in a name such as `N43E007.hgt`.
fn corner(name: &str) -> Option<DVec2> {
    let name = name.to_uppercase();
    let signed = |letter: &str, digits: &str, letters: [&str; 2]| {
        let sign = [1.0, -1.0][letters.iter().position(|&it| it == letter)?];
        Some(sign * f64::from(digits.parse::<u8>().ok()?))
    };
    Some(DVec2::new(
        signed(name.get(3..4)?, name.get(4..7)?, ["E", "W"])?,
        signed(name.get(..1)?, name.get(1..3)?, ["N", "S"])?,
    ))
}
