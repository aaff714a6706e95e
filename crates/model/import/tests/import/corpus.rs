//! Real files, from the folder that `FLANEUR_CORPUS` names.

use std::path::PathBuf;

use flaneur_geom::DVec2;
use flaneur_import::{Options, import};
use flaneur_plan::{Elevation, Side};

use crate::assert_near;

fn corpus(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("FLANEUR_CORPUS").expect("FLANEUR_CORPUS is set")).join(name)
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn every_xml_map_gives_roads_on_its_country_s_side() {
    for (name, side) in [
        ("josm_edited_perth", Side::Left),
        ("josm_modified_london", Side::Left),
        ("osmorg_export_darmstadt", Side::Right),
        ("overpass_meta_seattle_triangle", Side::Right),
    ] {
        let imported = import(&[corpus(&format!("osm/xml/{name}.osm"))], &Options::default());
        let plan = imported.unwrap().plan;
        assert_eq!(plan.settings.driving_side, side, "{name}");
        // Each road of the London file is marked as deleted.
        let roads = if name.contains("london") { 0..1 } else { 10..usize::MAX };
        assert!(roads.contains(&plan.roads().count()), "{name}");
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn gis_layers_give_a_road_or_a_building_for_nearly_every_feature() {
    for names in [
        ["rome_streets_wgs84", "rome_buildings_wgs84"],
        ["vannes_roads_epsg32630", "vannes_buildings_epsg32630"],
    ] {
        let paths = names.map(|name| corpus(&format!("geojson/{name}.geojson")));
        let plan = import(&paths, &Options::default()).unwrap().plan;
        for (path, found) in paths.iter().zip([plan.roads().count(), plan.buildings().count()]) {
            let layer: serde_json::Value =
                serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
            let features = layer["features"].as_array().unwrap().len();
            assert_near(found as f64, features as f64, features as f64 / 10.0);
        }
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn monaco_lies_as_high_on_the_srtm_tile_as_on_its_crop() {
    let [tile, crop] = ["N43E007.hgt.zip", "monaco_srtm3.asc"].map(|name| {
        let mut options = Options::default();
        options.elevation = Some(corpus("elevation").join(name));
        let plan = import(&[corpus("osm/districts/mc_monaco.osm.pbf")], &options).unwrap().plan;
        let text = String::from_utf8_lossy(plan.settings.terrain.as_ref().unwrap().content());
        let grid = Elevation::from_ascii(&text, name.as_ref()).unwrap();
        grid.height(DVec2::new(-300.0, 300.0)).unwrap()
    });
    assert!(tile > 30.0, "{tile}");
    assert_near(tile, crop, 1.0);
}
