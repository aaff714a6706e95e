//! Files as people save them: each gives the clean file's result, or a message that names the cause.

use glam::DVec2;
use serde_json::{Value, json};

use crate::{Folder, example, samples};

/// The ways in which editors and systems store the same text.
fn encodings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let (windows, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
    let wide =
        |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
    vec![
        ("a byte order mark", marked.clone().into()),
        ("CRLF", windows.clone().into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16", wide(&format!("\u{feff}{windows}"), u16::to_le_bytes)),
        ("big-endian UTF-16", wide(&marked, u16::to_be_bytes)),
        ("Windows-1252", text.chars().map(|it| it as u8).collect()),
        ("no last line end", text.trim_end().into()),
        ("trailing space", (text.replace('\n', " \t\n") + "\n\n").into()),
    ]
}

/// Replaces a file with each of its encodings and variants, and checks that all give the same
/// result.
#[track_caller]
fn assert_alike<T: PartialEq>(
    folder: &Folder,
    name: &str,
    spellings: &[fn(&str) -> String],
    result: impl Fn() -> T,
) {
    let (text, clean) = (String::from_utf8(folder.read(name)).expect("text"), result());
    for (kind, bytes) in encodings(&text) {
        folder.write(name, bytes);
        assert!(result() == clean, "{name} with {kind}");
    }
    for spelt in spellings.iter().map(|spell| spell(&text)) {
        assert_ne!(spelt, text);
        folder.write(name, &spelt);
        assert!(result() == clean, "{name} as\n{spelt}");
    }
    folder.write(name, text);
}

fn with_decimal_commas(text: &str) -> String {
    let letters: Vec<char> = format!(" {text} ").chars().collect();
    let is_decimal = |it: &[char]| it[1] == '.' && it[0].is_numeric() && it[2].is_numeric();
    letters.windows(3).map(|it| if is_decimal(it) { ',' } else { it[1] }).collect()
}

fn from_a_spreadsheet(csv: &str) -> String {
    let cells = with_decimal_commas(&csv.replace(',', ";"));
    format!("Survey of 12 May, east side;;\n;;\n{cells};;\n")
}

fn imported(folder: &Folder, arguments: &str) -> String {
    folder.json(&format!("import {arguments} -o imported.ron"));
    String::from_utf8(folder.read("imported.ron")).expect("text")
}

fn state_after(folder: &Folder, name: &str) -> Value {
    folder.json(&format!("run {name} --seconds 3"))
}

/// Changes every value in a JSON text, from the innermost outward.
fn with_each(text: &str, change: fn(&mut Value)) -> String {
    fn visit(value: &mut Value, change: fn(&mut Value)) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|it| visit(it, change)),
            Value::Object(fields) => fields.values_mut().for_each(|it| visit(it, change)),
            _ => {}
        }
        change(value);
    }
    let mut json = serde_json::from_str(text).expect("JSON");
    visit(&mut json, change);
    format!("{json:#}")
}

fn as_text(value: &mut Value) {
    if value.is_number() {
        *value = value.to_string().into();
    }
}

fn with_altitude(value: &mut Value) {
    if let Some(position) = value.as_array_mut().filter(|it| it[0].is_number()) {
        position.push(json!(212.5));
    }
}

fn wound_backward(value: &mut Value) {
    if let Some(ring) = value.as_array_mut().filter(|it| it.len() > 3 && it.first() == it.last()) {
        ring.reverse();
    }
}

fn with_keys_in_capitals(value: &mut Value) {
    if let Some(properties) = value.get_mut("properties").filter(|it| it.get("name").is_none()) {
        let fields = properties.as_object().into_iter().flatten();
        *properties = fields.map(|(key, it)| (key.to_uppercase(), it.clone())).collect();
    }
}

fn with_blank_row(value: &mut Value) {
    if let Some(Value::Array(rows)) = value.get_mut("features") {
        rows.push(json!({"type": "Feature", "properties": null, "geometry": null}));
    }
}

const GEOJSON: [fn(&str) -> String; 5] = [
    |it| with_each(it, as_text),
    |it| with_each(it, with_altitude),
    |it| with_each(it, wound_backward),
    |it| with_each(it, with_keys_in_capitals),
    |it| with_each(it, with_blank_row),
];

#[test]
fn openstreetmap_xml() {
    let folder = Folder::new();
    let name = folder.take(&samples("inputs").join("district.osm"));
    let spellings: [fn(&str) -> String; 3] = [
        with_decimal_commas,
        |it| {
            it.replace("highway", "Highway").replace("primary", "PRIMARY").replace("outer", "Outer")
        },
        |it| it.replace("node", "Node").replace(" lat=", " LAT=").replace("<tag k", "<Tag K"),
    ];
    assert_alike(&folder, &name, &spellings, || imported(&folder, &name));
}

#[test]
fn geojson_layers_and_floor_scenes() {
    let folder = Folder::of_samples();
    for name in [&folder.take(&samples("inputs").join("layer.geojson")), "floor.geojson"] {
        assert_alike(&folder, name, &GEOJSON, || {
            folder.json(&format!("export {name} -o regions.geojson"));
            (folder.read("regions.geojson"), state_after(&folder, name))
        });
    }
}

#[test]
fn plans_scenarios_and_trip_tables() {
    let folder = Folder::of_samples();
    let state = || state_after(&folder, "scenario.ron");
    assert_alike(&folder, "plan.ron", &[|it| it.replace(".0,", ",").replace(".0)", ")")], state);
    assert_alike(&folder, "hill.asc", &[with_decimal_commas], state);
    assert_alike(&folder, "scenario.ron", &[|it| it.replace("\"trips", "\".\\\\trips")], state);
    let tables: [fn(&str) -> String; 3] =
        [from_a_spreadsheet, str::to_uppercase, |it| it.replace(',', "\t")];
    // Figures are named as the table spells its places.
    assert_alike(&folder, "trips.csv", &tables, || state()["state_hash"].clone());
    assert_alike(&folder, "scenario.json", &[], || state_after(&folder, "scenario.json"));
}

#[test]
fn elevation_grids() {
    let folder = Folder::new();
    let [map, grid] =
        [example("corner.osm"), samples("inputs").join("ground.asc")].map(|it| folder.take(&it));
    let spellings: [fn(&str) -> String; 2] =
        [str::to_uppercase, |it| from_a_spreadsheet(&it.replace(' ', ","))];
    assert_alike(&folder, &grid, &spellings, || {
        imported(&folder, &format!("{map} --elevation {grid}"))
    });
}

#[test]
fn world_files() {
    let folder = Folder::new();
    let name = folder.take(&samples("inputs").join("scan.pgw"));
    let spellings: [fn(&str) -> String; 2] =
        [with_decimal_commas, |it| it.replace("0.00001", "1E-5")];
    assert_alike(&folder, &name, &spellings, || {
        let world = flaneur_import::WorldFile::beside(&folder.path("scan.png")).unwrap().unwrap();
        world.place(DVec2::splat(100.0), &mut Default::default(), DVec2::ZERO).unwrap()
    });
}

#[test]
fn meshes_points_and_poses() {
    let folder = Folder::of_samples();
    let tables: [fn(&str) -> String; 2] = [from_a_spreadsheet, str::to_uppercase];
    folder.write("points.csv", "x,y\n0.5,-0.5\n7.5,0\n");
    let floors = || folder.json("probe kiosk.heights points.csv")["floors"].clone();
    assert_eq!(floors(), json!([[2.5], []]));
    assert_alike(&folder, "points.csv", &tables, floors);

    folder.write("poses.csv", "tx,ty,tz,qx,qy,qz,qw\n1.9,0.5,0.5,0,0,0,1\n2.1,0.5,0.5,0,0,0,1\n");
    let hits = || folder.json("clash kiosk.obj kiosk.obj --poses poses.csv")["hits"].clone();
    assert_eq!(hits(), json!([true, false]));
    assert_alike(&folder, "poses.csv", &tables, hits);
    assert_alike(&folder, "kiosk.obj", &[with_decimal_commas, str::to_uppercase], hits);
}

#[cfg(feature = "render")]
#[test]
fn motion_capture() {
    let (folder, body) =
        (Folder::new(), flaneur_character::Character::built_in_body("man").unwrap());
    folder.write("walk.bvh", crate::capture::walk());
    let spellings: [fn(&str) -> String; 3] =
        [with_decimal_commas, str::to_lowercase, |it| format!("Converted from walk.c3d\n{it}")];
    assert_alike(&folder, "walk.bvh", &spellings, || {
        let mut taught = body.clone();
        taught.import_mocap(&folder.path("walk.bvh"), None).unwrap();
        taught
    });
}

#[test]
fn names_may_have_spaces_accents_and_endings_in_capitals() {
    let (folder, clean) = (Folder::of_samples(), Folder::of_samples());
    std::fs::create_dir(folder.path("Mes données")).unwrap();
    let scenario = String::from_utf8(folder.read("scenario.json")).unwrap();
    folder.write("Mes données/Étage 1.GeoJSON", folder.read("floor.geojson"));
    folder.write("Mes données/東 A.JSON", scenario.replace("floor.geojson", "Étage 1.GeoJSON"));
    let arguments = ["Mes données/東 A.JSON", "--trajectories", "Mes données/trace é.TXT"];
    assert!(folder.command("run").args(arguments).output().unwrap().status.success());
    clean.json("run scenario.json --trajectories trace.txt");
    assert_eq!(folder.read("Mes données/trace é.TXT"), clean.read("trace.txt"));
}

#[test]
fn swapped_degrees_and_metres_with_no_system_are_named() {
    let folder = Folder::new();
    for (points, cause) in [
        ("[35.66, 139.7], [35.661, 139.7]", "swapped"),
        ("[657600, 4984900], [657700, 4984900]", "--epsg"),
        ("[0, 0], [40, 25]", "if they are metres"),
    ] {
        let line = format!(r#"{{"type": "LineString", "coordinates": [{points}]}}"#);
        folder.write("a.geojson", format!(r#"{{"features": [{{"geometry": {line}}}]}}"#));
        assert!(folder.error("check a.geojson").contains(cause), "{points}");
    }
    folder.write("a.osm", r#"<osm><node id="1" lat="139.7" lon="35.66"/></osm>"#);
    assert!(folder.error("check a.osm").contains("swapped"));
}

#[test]
fn every_misspelt_field_of_a_plan_or_a_scenario_is_refused_with_its_line() {
    let folder = Folder::of_samples();
    // These are keys of maps, which the writer is free to name.
    let names = ["desk"];
    for (name, colon) in [("plan.ron", ": "), ("scenario.ron", ": "), ("scenario.json", "\": ")] {
        let text = String::from_utf8(folder.read(name)).unwrap();
        for (end, _) in text.match_indices(colon) {
            let start =
                text[..end].trim_end_matches(|it: char| it.is_lowercase() || it == '_').len();
            if start == end || names.contains(&&text[start..end]) {
                continue;
            }
            folder.write(name, format!("{}x{}", &text[..end], &text[end..]));
            let message = flaneur_pipeline::open(folder.path(name)).unwrap_err().to_string();
            let line = format!("{name}: line {},", text[..end].lines().count());
            let field = format!("`{}x`", &text[start..end]);
            assert!(message.contains(&line) && message.contains(&field), "{field}: {message}");
        }
        folder.write(name, text);
    }
}
