//! Maps, layers and terrain as their own programs save them.

mod access;
mod containers;
mod conventions;
mod corpus;
mod extracts;
mod geotiff;
mod gis;
mod gtfs;
mod osm;
mod osm_formats;
mod terrain;

use flaneur_import::{Imported, Options, import};
use flaneur_plan::FileError;

/// Imports files of the given names and contents. An elevation file is named among them, as are
/// the files that lie beside a Shapefile.
fn import_files(files: &[(&str, &[u8])], mut options: Options) -> Result<Imported, FileError> {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let mut paths = Vec::new();
    for (name, content) in files {
        paths.push(folder.path().join(name));
        std::fs::write(folder.path().join(name), content).expect("a writable folder");
    }
    options.elevation = options.elevation.map(|name| folder.path().join(name));
    paths.retain(|path| Some(path) != options.elevation.as_ref());
    paths.retain(|path| {
        !flaneur_file::has_extension(path, &["shx", "dbf", "prj", "cpg", "gpkg-wal"])
    });
    import(&paths, &options)
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}
