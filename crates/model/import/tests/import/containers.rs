//! Shapefiles, GeoPackages and archives of them.

use std::io::{Cursor, Write};

use flaneur_import::{Imported, Options, is_importable};
use flaneur_plan::{Area, FileError};
use rusqlite::{Connection, MAIN_DB, params};
use shapefile::{Point, Polygon, PolygonRing, ShapeWriter};

use crate::{assert_near, import_files};

/// UTM zone 30 north as ArcGIS writes it, with no code and under a name of the user's.
const PRJ: &str = r#"PROJCS["Town grid",GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",500000.0],PARAMETER["False_Northing",0.0],PARAMETER["Central_Meridian",-3.0],PARAMETER["Scale_Factor",0.9996],PARAMETER["Latitude_Of_Origin",0.0],UNIT["Meter",1.0]]"#;

type Files = Vec<(String, Vec<u8>)>;

/// A closed square in UTM, round a point `x` metres east of the central meridian.
fn square(x: f64, side: f64) -> [[f64; 2]; 5] {
    [(-1., -1.), (-1., 1.), (1., 1.), (1., -1.), (-1., -1.)]
        .map(|(east, north)| [500_000.0 + x + east * side / 2.0, 5_280_000.0 + north * side / 2.0])
}

/// A Shapefile with a square of 20 m round a hole of 10 m for each record. A record is `*` if it is
/// deleted or else a space, and then the bytes of a name.
fn shapefile(stem: &str, records: &[&[u8]], cpg: &str) -> Files {
    let (mut shp, mut shx) = (Cursor::new(Vec::new()), Cursor::new(Vec::new()));
    let mut writer = ShapeWriter::with_shx(&mut shp, &mut shx);
    for number in 0..records.len() {
        let ring =
            |side| square(50.0 * number as f64, side).map(|[x, y]| Point::new(x, y)).to_vec();
        let polygon = Polygon::with_rings(vec![
            PolygonRing::Outer(ring(20.0)),
            PolygonRing::Inner(ring(10.0)),
        ]);
        writer.write_shape(&polygon).expect("room in memory");
    }
    drop(writer);
    // A dBASE III header, and one field of 20 characters.
    let mut dbf = vec![0; 65];
    dbf[..12].copy_from_slice(&[3, 120, 1, 1, records.len() as u8, 0, 0, 0, 65, 0, 21, 0]);
    dbf[32..36].copy_from_slice(b"NAME");
    (dbf[43], dbf[48], dbf[64]) = (b'C', 20, b'\r');
    records.iter().for_each(|it| dbf.extend(it.iter().chain(&[b' '; 21]).take(21)));
    let files = [
        ("shp", shp.into_inner()),
        ("shx", shx.into_inner()),
        ("DBF", dbf),
        ("prj", PRJ.into()),
        ("cpg", cpg.into()),
    ];
    files.map(|(extension, bytes)| (format!("{stem}.{extension}"), bytes)).into()
}

fn zipped(files: &Files) -> Files {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).expect("a new name");
        archive.write_all(bytes).expect("room in memory");
    }
    vec![("all.zip".into(), archive.finish().expect("room in memory").into_inner())]
}

fn read_with(files: &Files, options: Options) -> Result<Imported, FileError> {
    import_files(&files.iter().map(|it| (&*it.0, &*it.1)).collect::<Vec<_>>(), options)
}

fn read(files: &Files) -> Result<Imported, FileError> {
    read_with(files, Options::default())
}

fn names(files: &Files) -> Vec<String> {
    let plan = read(files).expect("sound files").plan;
    plan.buildings().filter_map(|it| it.1.name.clone()).collect()
}

#[test]
fn a_shapefile_has_its_system_its_holes_and_the_fields_of_its_own_records() {
    let mut files = shapefile("a", &[b" Mill", b"*Gone", b" Inn"], "");
    let plan = read(&files).unwrap().plan;
    assert_near(plan.settings.origin.unwrap().lon, -3.0, 0.001);
    assert_near(plan.buildings().next().unwrap().1.outline.area(), 300.0 / 0.9996_f64.powi(2), 0.1);
    assert_near(plan.settings.extent.unwrap().size().x, 140.0, 0.1);
    assert_eq!(names(&files), ["Mill", "Inn"]);
    files.retain(|it| it.0 != "a.shx");
    assert_eq!(names(&files), ["Mill", "Inn"]);
}

#[test]
fn the_fields_of_a_shapefile_are_in_the_encoding_that_it_names() {
    for (cpg, bytes, name) in [
        ("UTF-8", " Café".as_bytes(), "Café"),
        ("", " Café".as_bytes(), "Café"),
        ("", b" Caf\xe9", "Café"),
        ("ANSI 1251\r\n", b" \xc4\xee\xec", "Дом"),
        ("88592", b" \xa3\xf3d\xbc", "Łódź"),
        ("850", b" Caf\x82", "Café"),
        ("SJIS", b" \x93\x8c", "東"),
    ] {
        assert_eq!(names(&shapefile("a", &[bytes], cpg)), [name], "{cpg}");
    }
    assert!(read(&shapefile("a", &[b" A"], "Runic")).unwrap_err().cause.contains("\"Runic\""));
}

#[test]
fn a_shapefile_with_a_part_missing_or_cut_off_says_so() {
    let whole = shapefile("a", &[b" A", b" B"], "");
    let changed = |index: usize, bytes: &[u8]| {
        let mut files = whole.clone();
        files[index].1 = bytes.into();
        read(&files)
    };
    for (index, (_, bytes)) in whole.iter().enumerate().take(3) {
        assert!(
            changed(index, &bytes[..bytes.len() - 9]).unwrap_err().cause.contains("cut off"),
            "{index}"
        );
    }
    assert!(changed(2, b"").unwrap().problems[0].message.contains(".dbf file is missing"));
    assert!(changed(2, &shapefile("a", &[b" A"], "")[2].1).unwrap_err().cause.contains("2 shapes"));
    assert!(changed(3, b"").unwrap_err().cause.contains("--epsg"));
    assert!(changed(3, b"PROJCS[").unwrap_err().to_string().contains("a.shp: its .prj: "));
}

#[test]
fn an_archive_gives_all_its_shapefiles_and_is_a_map_only_if_it_has_one() {
    let hidden = vec![("__MACOSX/._buildings.shp".into(), b"metadata".into())];
    let files = [
        shapefile("gis/buildings", &[b" Mill"], ""),
        shapefile("gis/water", &[b" Pond", b" Pool"], ""),
        hidden,
    ];
    let archive = zipped(&files.concat());
    assert_eq!(names(&archive), ["Mill"]);
    assert_eq!(read(&archive).unwrap().plan.all::<Area>().count(), 2);
    let folder = tempfile::tempdir().unwrap();
    for (archive, is_map) in
        [(archive, true), (zipped(&vec![("N43E007.hgt".into(), vec![0])]), false)]
    {
        std::fs::write(folder.path().join("a.zip"), &archive[0].1).unwrap();
        assert_eq!(is_importable(&folder.path().join("a.zip")), is_map);
    }
}

/// A GeoPackage whose layers each have three shapes of a size and of a type of well-known binary.
/// `more` is SQL that changes it.
fn geopackage(layers: &[(&str, u32, f64)], more: &str) -> Files {
    let write = || -> rusqlite::Result<Vec<u8>> {
        let mut database = Connection::open_in_memory()?;
        database.execute_batch(
            "CREATE TABLE gpkg_contents (table_name, data_type);
            CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);
            CREATE TABLE gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition);
            INSERT INTO gpkg_spatial_ref_sys VALUES (1, 'epsg', 32630, 'undefined');",
        )?;
        for &(name, kind, side) in layers {
            database.execute_batch(&format!(
                "CREATE TABLE '{name}' (fid INTEGER PRIMARY KEY, shape, NAME);
                INSERT INTO gpkg_contents VALUES ('{name}', 'features');
                INSERT INTO gpkg_geometry_columns VALUES ('{name}', 'shape', 1);"
            ))?;
            for x in [0.0, 50.0, 100.0] {
                // The header says that an envelope of 32 bytes follows.
                let mut blob = [&b"GP\0\x03\x01\0\0\0"[..], &[0; 32], &[1]].concat();
                let counts: &[u32] = if kind == LINE { &[kind, 5] } else { &[kind, 1, 5] };
                blob.extend(counts.iter().flat_map(|it| it.to_le_bytes()));
                blob.extend(square(x, side).as_flattened().iter().flat_map(|it| it.to_le_bytes()));
                database.execute(
                    &format!("INSERT INTO '{name}' VALUES (NULL, ?, ?)"),
                    params![blob, name],
                )?;
            }
        }
        database.execute_batch(more)?;
        Ok(database.serialize(MAIN_DB)?.to_vec())
    };
    vec![("a.gpkg".into(), write().expect("sound SQL"))]
}

/// The code of a line in well-known binary.
const LINE: u32 = 2;
/// The code of a polygon.
const POLYGON: u32 = 3;

#[test]
fn a_layer_that_says_nothing_gives_way_to_one_that_names_buildings_or_roads() {
    let layers = [
        ("cells", POLYGON, 5.0),
        ("my buildings", POLYGON, 20.0),
        ("pipes", LINE, 30.0),
        ("streets", LINE, 40.0),
        ("parks", POLYGON, 9.0),
    ];
    let files = geopackage(
        &layers,
        "INSERT INTO gpkg_contents VALUES ('dtm', 'tiles'), ('styles', 'attributes')",
    );
    let Imported { plan, problems, .. } = read(&files).unwrap();
    assert_eq!(names(&files), ["my buildings"; 3]);
    assert_eq!([plan.roads().count(), plan.all::<Area>().count()], [3, 3]);
    assert_eq!(
        problems.iter().filter_map(|it| it.source.as_deref()).collect::<Vec<_>>(),
        ["cells", "pipes", "dtm"]
    );
    assert_eq!(read(&zipped(&files)).unwrap().plan, plan);
}

#[test]
fn polygons_that_enclose_those_of_another_layer_are_no_buildings_in_any_language() {
    assert_eq!(
        names(&geopackage(&[("tontit", POLYGON, 50.0), ("talot", POLYGON, 20.0)], "")),
        ["talot"; 3]
    );
}

#[test]
fn the_user_chooses_layers_and_says_what_they_hold() {
    let files = geopackage(
        &[("parcels", POLYGON, 50.0), ("buildings", POLYGON, 20.0), ("x", POLYGON, 5.0)],
        "",
    );
    let with = |layers: &[(&str, Option<&str>)]| {
        let mut options = Options::default();
        options.layers = layers.iter().map(|it| (it.0.into(), it.1.map(Into::into))).collect();
        let plan = read_with(&files, options).map_err(|it| it.cause)?.plan;
        Ok::<_, String>([plan.buildings().count(), plan.all::<Area>().count()])
    };
    assert_eq!(with(&[("Parcels", Some("park"))]), Ok([0, 3]));
    assert_eq!(with(&[("x", None), ("buildings", None)]), Ok([6, 0]));
    assert!(with(&[("y", None)]).unwrap_err().ends_with("the layers are parcels, buildings, x"));
    assert!(with(&[("x", Some("prak"))]).unwrap_err().contains("not a known kind"));
}

#[test]
fn a_geopackage_s_system_may_be_text_and_what_cannot_be_read_is_named() {
    let houses = [("houses", POLYGON, 20.0)];
    let custom = geopackage(
        &houses,
        &format!("UPDATE gpkg_spatial_ref_sys SET organization = 'NONE', definition = '{PRJ}'"),
    );
    assert_near(read(&custom).unwrap().plan.settings.origin.unwrap().lon, -3.0, 0.001);
    let view =
        "CREATE VIEW v AS SELECT * FROM houses; INSERT INTO gpkg_contents VALUES ('v', 'features')";
    assert!(read(&geopackage(&houses, view)).unwrap().problems[0].message.contains("view"));
    let error = |files: Files| read(&files).unwrap_err().to_string();
    assert!(
        error(geopackage(&[("arcs", 10, 20.0)], ""))
            .contains("layer arcs, feature 1: its geometry is a curve")
    );
    assert!(
        error(geopackage(&houses, "UPDATE gpkg_spatial_ref_sys SET organization_coordsys_id = 1"))
            .contains("layer houses, its system: ")
    );
    assert!(
        error([geopackage(&houses, ""), vec![("a.gpkg-wal".into(), vec![1])]].concat())
            .contains("close it")
    );
}

#[test]
fn a_column_whose_name_is_not_utf_8_does_not_stop_a_geopackage() {
    let mut files = geopackage(&[("houses", POLYGON, 20.0)], "");
    let at = files[0].1.windows(4).position(|it| it == b"NAME").unwrap();
    files[0].1[at + 1] = 0xc4;
    assert_eq!(read(&files).unwrap().plan.buildings().count(), 3);
}

#[test]
fn a_damaged_shapefile_or_geopackage_is_read_or_refused_with_no_panic() {
    for whole in
        [shapefile("a", &[b" A"], "")[..4].to_vec(), geopackage(&[("a", POLYGON, 20.0)], "")]
    {
        for (index, (_, bytes)) in whole.iter().enumerate().take(3) {
            // A GeoPackage's rows are at its end.
            for (at, byte) in (bytes.len().saturating_sub(330)..bytes.len())
                .flat_map(|at| [(at, 0x7f), (at, 0xff)])
            {
                let mut files = whole.clone();
                files[index].1[at] = byte;
                _ = read(&files);
            }
        }
    }
}
