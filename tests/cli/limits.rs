//! What is beyond a limit of docs/reference/formats.md is refused by name, with little memory and time.

use std::fs::File;
use std::io::{Cursor, Write};

use crate::{Folder, example};

/// A gibibyte of address space, and five seconds of processor time.
const CAPS: &str = "ulimit -v 1048576 && ulimit -t 5";

#[track_caller]
fn assert_refused(folder: &Folder, line: &str, cause: &str) {
    // Each thread takes address space, so their number must not follow the machine.
    let output = folder.command_after(CAPS, line).env("RAYON_NUM_THREADS", "2").output();
    let output = output.expect("the command starts");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(matches!(output.status.code(), Some(1 | 2)), "{line}: {}: {message}", output.status);
    assert!(message.contains(cause) && message.len() < 2000, "{line}: {message:.2000}");
}

#[test]
fn an_ordinary_city_runs_under_the_same_caps() {
    let folder = Folder::of_samples();
    let mut command = folder.command_after(CAPS, "run scenario.ron");
    assert!(command.env("RAYON_NUM_THREADS", "2").output().unwrap().status.success());
}

#[test]
fn a_file_that_is_too_large_is_refused_unread() {
    let folder = Folder::of_samples();
    for (name, line, mebibytes) in [
        ("a.ron", "check a.ron", 2048),
        ("a.osm", "check a.osm", 2048),
        ("a.osm.pbf", "check a.osm.pbf", 2048),
        ("a.geojson", "check a.geojson", 2048),
        ("a.obj", "check a.obj", 2048),
        ("a.glb", "check a.glb", 2048),
        ("a.run", "run floor.geojson --resume a.run", 2048),
        ("a.csv", "probe kiosk.heights a.csv", 256),
        ("trips.csv", "run scenario.ron", 256),
        ("hill.asc", "check plan.ron", 2048),
    ] {
        File::create(folder.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        assert_refused(
            &folder,
            line,
            &format!("{name}: the file is over the limit of {mebibytes} MiB"),
        );
    }
}

#[test]
fn an_archive_that_expands_beyond_the_limit_is_refused() {
    let (folder, blanks) = (Folder::of_samples(), vec![b' '; 1 << 20]);
    let mut member = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
    member.write_all(&blanks).unwrap();
    folder.write("a.osm.gz", member.finish().unwrap().repeat(2049));
    let over = "the file unpacks to over the limit of 2048 MiB";
    assert_refused(&folder, "check a.osm.gz", over);

    folder.write("map.osm", "<osm><node id='1' lon='0' lat='0'/><node id='2' lon='0.01' lat='0'/><way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='primary'/></way></osm>");
    for (name, line) in [
        ("roads.gpkg", "check a.zip"),
        ("stop_times.txt", "import map.osm a.zip --date 2026-01-27 -o a.ron"),
    ] {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(&blanks).unwrap();
        let mut bytes = archive.finish().unwrap().into_inner();
        // An entry of the central directory states the unpacked size in its bytes 24 to 27.
        let size = bytes.windows(4).rposition(|it| it == b"PK\x01\x02").unwrap() + 24;
        for (stated, cause) in [(3_u32 << 30, over), (1000, "damaged")] {
            bytes[size..size + 4].copy_from_slice(&stated.to_le_bytes());
            folder.write("a.zip", &bytes);
            assert_refused(&folder, line, cause);
        }
    }
}

#[test]
fn too_many_counts_are_refused() {
    let folder = Folder::of_samples();
    let rows = "Gate,0,0,08:00,09:00,5\n".repeat(20_001);
    folder.write("counts.csv", format!("name,x,y,start,end,count\n{rows}"));
    assert_refused(&folder, "calibrate street.ron --counts counts.csv -o a.ron", "20000");
}

#[test]
fn deep_nesting_is_refused() {
    let folder = Folder::new();
    let deep = |start: &str, open: &str| format!("{start}{}", open.repeat(200_000));
    for (name, text, cause) in [
        ("a.geojson", deep("{\"features\": ", "["), "nested too deeply"),
        ("a.osm", deep("<osm>", "<a>"), "nested more than 128 deep"),
        ("a.gltf", deep("{\"asset\": ", "["), "not a readable glTF"),
        ("a.ron", deep("(version: 1, elements: {1: Road(points: ", "["), "line 1"),
        ("b.ron", deep("(city: \"demo\", sources: [(speed: ", "("), "line 1"),
        ("c.ron", deep("(city: \"demo\", sources: [(to: ", "["), "line 1"),
        ("d.ron", deep("(version: 1, ", "/*"), "line 1"),
        ("a.json", deep("{\"city\": \"demo\", \"sources\": ", "["), "line 1"),
    ] {
        folder.write(name, text);
        assert_refused(&folder, &format!("check {name}"), cause);
    }
}

#[test]
fn a_city_that_is_too_wide_is_refused() {
    let folder = Folder::new();
    let road = |end: &str| {
        format!("(version: 1, elements: {{1: Road(class: Primary, points: [(0, 0), ({end})])}})")
    };
    let map = String::from_utf8(std::fs::read(example("corner.osm")).unwrap()).unwrap();
    for (name, text, cause) in [
        ("far.ron", road("100001, 0"), "must be from -100000 to 100000"),
        ("wide.ron", road("60000, 60000"), "2500"),
        ("wide.osm", map.replace("maxlat=\"45.0006\"", "maxlat=\"47\""), "over 100 km across"),
        ("wide.obj", "v 0 0 0\nv 9e4 0 0\nv 0 0 -9e4\nf 1 2 3".into(), "wide.obj"),
    ] {
        folder.write(name, text);
        assert_refused(&folder, &format!("check {name}"), cause);
    }
    assert_refused(&folder, "new -o a.ron --size 1000000", "1000000");
}

#[test]
fn too_many_people_vehicles_seconds_or_runs_are_refused() {
    let folder = Folder::of_samples();
    let scene = String::from_utf8(folder.read("floor.geojson")).unwrap();
    folder.write("many.geojson", scene.replace("\"count\": 6", "\"count\": 4000000000"));
    folder.write("trips.csv", "from,to,count\nMarket,Green,1e12\n");
    for (line, cause) in [
        ("run plan.ron --people 10000001", "10000000"),
        ("run plan.ron --people 10000000", "no room"),
        ("run plan.ron --vehicles 1000001", "1000000"),
        ("run plan.ron --vehicles 1000000", "no room"),
        ("run plan.ron --seconds 1e9", "2678400"),
        ("run many.geojson", "10000000"),
        ("run scenario.ron", "10000000"),
        ("run scenario.json --set sources.0.count=4000000000", "10000000"),
        ("sweep plan.ron --seeds 0..99999999999 -o runs", "100000"),
        ("sweep plan.ron --seeds 1..2 --vary people=1..1000000000:1 -o runs", "10000"),
    ] {
        assert_refused(&folder, line, cause);
    }
}

#[test]
fn too_many_cells_or_triangles_are_refused() {
    let folder = Folder::new();
    folder.take(&example("corner.osm"));
    folder.write("a.asc", "ncols 99999\nnrows 99999\nxllcorner 0\nyllcorner 0\ncellsize 1\n1 2");
    assert_refused(&folder, "import corner.osm --elevation a.asc -o a.ron", "268435456");
    folder.write("field.obj", "v 0 0 0\nv 5000 0 0\nv 0 0 -5000\nf 1 2 3");
    assert_refused(&folder, "bake field.obj --cell 0.01 --backend cpu -o a.heights", "cells");
    folder.write(
        "a.gltf",
        r#"{"asset": {"version": "2.0"}, "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "buffers": [{"byteLength": 3, "uri": "data:;base64,AAAA"}], "bufferViews": [{"buffer": 0, "byteLength": 3}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3000000000, "min": [0, 0, 0], "max": [1, 1, 1]}]}"#,
    );
    assert_refused(&folder, "check a.gltf", "limit of 100000000");
}

#[test]
fn a_picture_that_is_too_large_is_refused() {
    let folder = Folder::new();
    // The header of a GIF of 65,535 pixels a side.
    folder.write(
        "a.gif",
        b"GIF89a\xff\xff\xff\xff\x80\0\0\0\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0;",
    );
    folder.write("a.mtl", "newmtl a\nmap_Kd a.gif");
    folder.write("a.obj", "mtllib a.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 0 -1\nf 1 2 3");
    assert_refused(&folder, "check a.obj", "65535 x 65535 pixels");
    #[cfg(feature = "render")]
    assert_refused(&folder, "render demo -o a.png --size 8193x100", "8192");
}
