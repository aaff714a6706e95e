use flaneur_import::{Imported, Options};
use flaneur_plan::{FileError, Object, ObjectKind};
use serde_json::{Value, json};

use crate::{assert_near, import_files};

fn feature(kind: &str, coordinates: Value, properties: Value) -> Value {
    json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}})
}

/// A square of 20 m on the central meridian of a UTM zone.
fn house(properties: Value) -> Value {
    let ring =
        [(0, 0), (20, 0), (20, 20), (0, 20), (0, 0)].map(|(x, y)| [500_000 + x, 5_280_000 + y]);
    feature("Polygon", json!([ring]), properties)
}

fn read(features: &[Value], crs: Option<&str>, options: Options) -> Result<Imported, FileError> {
    let crs = crs.map(|name| json!({"type": "name", "properties": {"name": name}}));
    let layer = json!({"type": "FeatureCollection", "crs": crs, "features": features});
    import_files(&[("layer.geojson", layer.to_string().as_bytes())], options)
}

const UTM: Option<&str> = Some("urn:ogc:def:crs:EPSG::32630");

#[test]
fn a_declared_system_and_common_field_names_are_read() {
    let point = |x: u32, kind| feature("Point", json!([x, 5_280_000]), json!({"TYPE": kind}));
    let features = [
        house(json!({"HAUTEUR": "12,5", "Nom": "Mairie"})),
        point(500_010, "Door"),
        point(500_030, "tree"),
        point(500_035, "street lamp"),
    ];
    let plan = read(&features, UTM, Options::default()).unwrap().plan;
    let (_, building) = plan.buildings().next().unwrap();
    assert_eq!((building.height, building.name.as_deref()), (12.5, Some("Mairie")));
    // UTM draws its central meridian at 0.9996 of the true length.
    assert_near(building.outline.area(), 400.0 / 0.9996_f64.powi(2), 0.05);
    assert_near(plan.settings.origin.unwrap().lon, -3.0, 0.001);
    assert_eq!(building.doors.len(), 1);
    let objects: Vec<_> = plan.all::<Object>().map(|(_, object)| object.kind).collect();
    assert_eq!(objects, [ObjectKind::Tree, ObjectKind::Lamp]);
}

#[test]
fn a_system_and_other_field_names_can_be_given() {
    let mut options = Options::default();
    (options.epsg, options.fields) = (Some(32630), vec![("Z_MAX".into(), "height".into())]);
    let plan = read(&[house(json!({"z_max": "40 ft"}))], None, options).unwrap().plan;
    assert_near(plan.buildings().next().unwrap().1.height, 12.19, 0.01);
}

#[test]
fn coordinates_that_cannot_be_degrees_are_refused_with_the_cause() {
    let swapped = feature("LineString", json!([[35.6, 139.7], [35.601, 139.7]]), json!({}));
    for (feature, cause) in [(house(json!({})), "--epsg"), (swapped, "swapped")] {
        let error = read(&[feature], None, Options::default()).unwrap_err().to_string();
        assert!(error.contains("layer.geojson: feature 1: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_bad_position_an_unknown_kind_and_a_misspelt_field_are_listed() {
    let mut options = Options::default();
    options.fields = vec![("HAUTX".into(), "height".into())];
    let broken = feature("Point", json!([null, null]), json!({"type": "tree"}));
    let features = [house(json!({"type": "quarry"})), broken, house(json!({"HAUT": 9}))];
    let imported = read(&features, UTM, options).unwrap();
    assert_eq!((imported.plan.buildings().count(), imported.problems.len()), (2, 3));
    for (problem, word) in imported.problems.iter().zip(["quarry", "pair of numbers", "HAUTX"]) {
        assert!(problem.message.contains(word), "{}", problem.message);
    }
}

#[test]
fn a_feature_with_no_geometry_is_a_problem_and_the_rest_is_read() {
    let features = [json!({"type": "Feature", "geometry": null}), house(json!(null))];
    let imported = read(&features, UTM, Options::default()).unwrap();
    assert_eq!((imported.plan.buildings().count(), imported.problems.len()), (1, 1));
}
