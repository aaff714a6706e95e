use std::path::Path;

use flaneur_plan::{Plan, ZoneRole};
use serde_json::{Value, json};

fn rectangle([west, south, east, north]: [f64; 4]) -> Value {
    json!([[[west, south], [east, south], [east, north], [west, north], [west, south]]])
}

fn feature(bounds: [f64; 4], properties: Value) -> Value {
    json!({"type": "Feature", "geometry": {"type": "Polygon", "coordinates": rectangle(bounds)}, "properties": properties})
}

/// A 10 m room and one more feature.
fn read(other: Value) -> Result<Plan, String> {
    let room = feature([0.0, 0.0, 10.0, 10.0], json!({"role": "walkable"}));
    let scene = json!({"type": "FeatureCollection", "units": "m", "features": [room, other]});
    super::read(Path::new("room.geojson"), &scene).map_err(|error| error.to_string())
}

#[test]
fn overlapping_floors_become_one() {
    let plan = read(feature([5.0, 0.0, 15.0, 10.0], json!({"role": "walkable"}))).unwrap();
    let areas: Vec<_> = plan.areas().map(|(_, floor)| floor.outline.area()).collect();
    assert_eq!(areas, [150.0]);
}

#[test]
fn floors_that_touch_along_a_slanted_wall_become_one() {
    for degrees in 0..90 {
        let turn = flaneur_geom::DVec2::from_angle(f64::from(degrees).to_radians());
        let floor = |[west, south, east, north]: [f64; 4]| {
            let ring = [(west, south), (east, south), (east, north), (west, north)];
            let ring = ring.map(|corner| turn.rotate(corner.into()).to_array());
            let geometry = json!({"type": "Polygon", "coordinates": [ring]});
            json!({"type": "Feature", "geometry": geometry, "properties": {"role": "walkable"}})
        };
        let parts = [[0.0, 0.0, 15.0, 15.0], [15.0, 7.0, 15.3, 7.8], [15.3, 3.0, 20.0, 12.0]];
        let scene = json!({"units": "m", "features": parts.map(floor)});
        let plan = super::read(Path::new("room.geojson"), &scene).unwrap();
        let areas: Vec<_> = plan.areas().map(|(_, floor)| floor.outline.area()).collect();
        assert!(matches!(areas[..], [area] if (area - 267.54).abs() < 0.1), "{degrees}: {areas:?}");
    }
}

#[test]
fn a_table_as_a_gis_saves_it_reads_like_a_clean_one() {
    let clean =
        read(feature([1.0, 1.0, 3.0, 3.0], json!({"role": "source", "count": 4, "to": "1"})));
    let saved = json!({"fid": 7, "ROLE": "Source", "Count": "4", "to": 1, "rate": null, "name": "", "level": 0.0});
    assert_eq!(read(feature([3.0, 1.0, 1.0, 3.0], saved)).unwrap(), clean.unwrap());
}

#[test]
fn a_decimal_comma_is_read_unless_it_could_part_thousands_and_a_blank_row_is_passed_over() {
    let source = |count, speed| {
        read(feature(
            [1.0, 1.0, 3.0, 3.0],
            json!({"role": "source", "count": count, "speed": speed}),
        ))
    };
    assert_eq!(source("4", "1,25").unwrap(), source("4", "1.25").unwrap());
    assert!(source("1,000", "1").unwrap_err().contains("\"count\" is \"1,000\""));
    let blank =
        json!({"type": "Feature", "geometry": null, "properties": {"fid": 2, "role": null}});
    assert_eq!(read(blank).unwrap().len(), 1);
}

#[test]
fn the_parts_of_a_source_share_its_people_by_area() {
    let parts = [rectangle([0.0, 0.0, 1.0, 1.0]), rectangle([2.0, 0.0, 5.0, 1.0])];
    let geometry = json!({"type": "MultiPolygon", "coordinates": parts});
    let plan = read(
        json!({"geometry": geometry, "properties": {"role": "source", "count": 8, "rate": 2}}),
    )
    .unwrap();
    let flows = plan.zones().map(|(_, zone)| match &zone.role {
        ZoneRole::Source(source) => (source.count, source.rate),
        _ => panic!("not a source"),
    });
    assert_eq!(flows.collect::<Vec<_>>(), [(2, Some(0.5)), (6, Some(1.5))]);
}

#[test]
fn a_faulty_feature_is_refused_by_its_number_and_cause() {
    let unit = [0.0, 0.0, 1.0, 1.0];
    let faults = [
        (feature(unit, json!({"role": "door"})), "its role is \"door\""),
        (feature(unit, json!({"role": "gate"})), "needs a \"direction\""),
        (feature(unit, json!({"role": "lift", "direction": 90})), "needs a \"to_level\""),
        (feature(unit, json!({"role": "gate", "direction": "up"})), "must be north"),
        (feature(unit, json!({})), "no \"role\""),
        (feature(unit, json!({"role": "source"})), "needs a \"count\""),
        (feature(unit, json!({"role": "source", "count": -3})), "whole number"),
        (feature(unit, json!({"role": "source", "count": 1, "rate": 0})), "rate is 0"),
        (feature(unit, json!({"role": "source", "count": 1, "speed": "fast"})), "must be a number"),
        (
            feature(unit, json!({"role": "source", "count": 1, "dealy": 5})),
            "did you mean \"delay\"",
        ),
        (feature(unit, json!({"role": "source", "count": 1, "raet": 5})), "did you mean \"rate\""),
        (feature(unit, json!({"role": "source", "count": 1, "delay_min": 5})), "\"delay_min\""),
        (
            feature(unit, json!({"role": "source", "count": 1, "profiles": "child"})),
            "in a scenario",
        ),
        (feature(unit, json!({"role": "exit", "level": 1, "floor": 2})), "both mean \"level\""),
        (feature(unit, json!({"role": "exit", "capacity": 2})), "takes no property \"capacity\""),
        (feature(unit, json!({"role": "walkable", "count": 2})), "takes no property \"count\""),
        (feature(unit, json!({"role": "walkable", "to_level": 1})), "no property \"to_level\""),
        (feature([0.0, 0.0, 1.0, 0.0], json!({"role": "obstacle"})), "no area"),
        (feature([0.0, 0.0, 1.0, 5e6], json!({"role": "walkable"})), "from the origin"),
        (
            json!({"geometry": {"type": "Point", "coordinates": [1, 1]}, "properties": {"role": "exit"}}),
            "is a Point",
        ),
        (json!({"geometry": null, "properties": {"role": "exit"}}), "no geometry"),
    ];
    for (feature, cause) in faults {
        let error = read(feature).unwrap_err();
        assert!(error.starts_with("room.geojson: feature 2: ") && error.contains(cause), "{error}");
    }
}

#[test]
fn a_rectangle_and_a_direction_give_a_connector_its_ends() {
    let stairs = json!({"role": "stairs", "direction": "West", "level": 1, "to_level": 0});
    let plan = read(feature([2.0, 1.0, 8.0, 3.0], stairs)).unwrap();
    let (_, stairs) = plan.all::<flaneur_plan::Connector>().next().unwrap();
    assert_eq!(stairs.ends.map(<[f64; 2]>::from), [[8.0, 2.0], [2.0, 2.0]]);
    assert_eq!((stairs.width, stairs.levels), (2.0, [1, 0]));
}

#[test]
fn other_units_are_refused() {
    let error =
        super::read(Path::new("a.geojson"), &json!({"units": "ft", "features": []})).unwrap_err();
    assert!(error.cause.contains("must be \"m\""));
}

#[test]
fn synonyms_are_read_and_foreign_or_idle_columns_are_ignored() {
    let read = |properties| read(feature([1.0, 1.0, 3.0, 3.0], properties)).unwrap();
    let loose = json!({
        "role": "source", "People": 4, "exit": "far", "floor": 1, "Storey": "1", "id": 3, "date": "May",
        "seed": 1, "desc": "a", "colour": "red", "floor_area": 4, "capacity": 50, "to_level": 0,
    });
    assert_eq!(read(loose), read(json!({"role": "source", "count": 4, "to": "far", "level": 1})));
}

#[test]
fn each_point_of_a_source_holds_one_person_or_its_share_of_the_count() {
    let sources = |kind, coordinates, count| {
        let geometry = json!({"type": kind, "coordinates": coordinates});
        let plan =
            read(json!({"geometry": geometry, "properties": {"role": "source", "count": count}}));
        let plan = plan.unwrap();
        let sources = plan.zones().map(|(_, zone)| match &zone.role {
            ZoneRole::Source(it) => {
                let at = flaneur_geom::to_millimetre(zone.outline.centroid());
                (at.to_array(), it.count, it.rate.is_some())
            }
            _ => panic!("not a source"),
        });
        sources.collect::<Vec<_>>()
    };
    assert_eq!(sources("Point", json!([2, 3]), None), [([2.0, 3.0], 1, false)]);
    let shared = sources("MultiPoint", json!([[2, 3], [4, 5]]), Some(6));
    assert_eq!(shared, [([2.0, 3.0], 3, true), ([4.0, 5.0], 3, true)]);
}

#[test]
fn a_scene_or_its_floors_state_the_heights_of_levels() {
    let floor = |level, elevation| {
        let properties = json!({"role": "walkable", "level": level, "elevation": elevation});
        feature([0.0, 0.0, 5.0, 5.0], properties)
    };
    let read = |floors: Vec<Value>| {
        let scene = json!({"units": "m", "storey_height": 3, "elevations": {"-1": 305}, "features": floors});
        super::read(Path::new("a.geojson"), &scene).map_err(|fault| fault.to_string())
    };
    let settings = read(vec![floor(0, 310.1), floor(1, 314.6)]).unwrap().settings;
    assert_eq!([-1, 0, 1, 2].map(|level| settings.elevation(level)), [-5.1, 0.0, 4.5, 7.5]);
    let refusal = read(vec![floor(0, 310.0), floor(0, 313.0)]).unwrap_err();
    assert!(refusal.contains("feature 2: its \"elevation\" is 313"), "{refusal}");
}

#[test]
fn floors_that_only_their_third_coordinate_tells_apart_are_refused() {
    let read = |heights: [f64; 2]| {
        let floors = heights.map(|z| {
            let geometry =
                json!({"type": "Polygon", "coordinates": [[[0, 0, z], [5, 0, z], [5, 5, z]]]});
            json!({"geometry": geometry, "properties": {"role": "walkable"}})
        });
        super::read(Path::new("a.geojson"), &json!({"units": "m", "features": floors}))
    };
    assert!(read([0.0, 3.0]).unwrap_err().cause.contains("give each storey its own \"level\""));
    assert!(read([3.0, 3.1]).is_ok());
}
