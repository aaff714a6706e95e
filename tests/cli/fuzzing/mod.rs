//! Seeded fuzzing of every reader: a mutated file is used or refused, and never causes a panic.
//! `FLANEUR_SEEDS` scales the number of files, as a percentage.

mod mutation;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use flaneur_asset::{Format, Scene};
use flaneur_city::{City, CityBuilder};
use flaneur_plan::Plan;
use flaneur_sim::{Options, Scenario, Simulation};

use crate::{Folder, example, samples};

/// Reads mutated copies of a file in its place. Each copy that causes a panic is kept and reported.
#[track_caller]
fn fuzz(folder: &Folder, name: &str, count: u64, read: impl Fn(&Path) -> Result<()>) {
    let (path, sample) = (folder.path(name), folder.read(name));
    read(&path).expect("the sample itself is sound");
    let share = std::env::var("FLANEUR_SEEDS").map_or(100, |it| it.parse().expect("a number"));
    let (mut panics, mut refused) = (BTreeMap::new(), 0);
    for seed in 0..count * share / 100 {
        let bytes = mutation::mutated(&sample, &mut fastrand::Rng::with_seed(seed));
        folder.write(name, &bytes);
        match catch_unwind(AssertUnwindSafe(|| read(&path))) {
            Ok(outcome) => refused += u64::from(outcome.is_err()),
            Err(panic) => {
                let kept = Path::new(env!("CARGO_TARGET_TMPDIR"))
                    .join(format!("{seed}-{}", name.replace('/', "-")));
                std::fs::write(&kept, bytes).expect("a writable folder");
                let message = panic.downcast_ref::<String>().map(String::as_str);
                let message = message.or(panic.downcast_ref().copied()).unwrap_or_default();
                panics.entry(message.to_owned()).or_insert(kept);
            }
        }
    }
    folder.write(name, sample);
    assert!(panics.is_empty(), "{panics:#?}");
    assert!(refused > 0, "no spoilt {name} was refused");
}

/// Builds a plan, unless a mutation has made it so large that it would take too long.
fn build(plan: &Plan) -> Result<Arc<City>> {
    let bounds = plan.bounds().into_iter().chain(plan.settings.extent);
    anyhow::ensure!(bounds.map(|it| it.size().max_element()).all(|it| it < 1000.0), "it is large");
    Ok(Arc::new(CityBuilder::default().build(plan)?))
}

fn play(city: Arc<City>, options: &Options) -> Result<()> {
    let mut simulation = Simulation::new(city, options)?;
    (0..30).for_each(|_| simulation.tick());
    Ok(())
}

/// Checks that a plan that was read can be saved, built and simulated.
fn save_build_and_simulate(plan: &Plan) -> Result<()> {
    let saved = Plan::from_ron(&plan.to_ron().expect("it is written"), Path::new("saved"));
    assert_eq!(saved.expect("it is read again").len(), plan.len());
    play(build(plan)?, &Options::default())
}

fn import(path: &Path) -> Result<()> {
    save_build_and_simulate(&flaneur_import::import(&[path], &Default::default())?.plan)
}

#[test]
fn plans_and_their_terrain() {
    let folder = Folder::of_samples();
    fuzz(&folder, "plan.ron", 300, |path| save_build_and_simulate(&Plan::load(path)?));
    fuzz(&folder, "hill.asc", 100, |_| {
        save_build_and_simulate(&Plan::load(&folder.path("plan.ron"))?)
    });
}

#[test]
fn maps_layers_and_floor_scenes() {
    let folder = Folder::of_samples();
    fuzz(&folder, &folder.take(&example("corner.osm")), 200, import);
    fuzz(&folder, "floor.geojson", 400, import);
    for name in ["district.osm", "layer.geojson"] {
        fuzz(&folder, &folder.take(&samples("inputs").join(name)), 300, import);
    }
}

#[test]
fn elevation_and_world_files() {
    let folder = Folder::of_samples();
    let plan = Plan::load(&folder.path("plan.ron")).unwrap();
    let [grid, world] =
        ["ground.asc", "scan.pgw"].map(|it| folder.take(&samples("inputs").join(it)));
    fuzz(&folder, &grid, 200, |path| {
        flaneur_import::import_terrain(plan.clone(), path)?;
        Ok(())
    });
    fuzz(&folder, &world, 500, |_| {
        let world = flaneur_import::WorldFile::beside(&folder.path("scan.png"))?.unwrap();
        let (sides, _) =
            world.place(glam::DVec2::splat(100.0), &mut Default::default(), Default::default())?;
        assert!(sides.iter().all(|it| it.is_finite()), "a picture has no place");
        Ok(())
    });
}

#[test]
fn tiles_of_heights_and_coordinate_systems() {
    let folder = Folder::of_samples();
    let plan = Plan::load(&folder.path("plan.ron")).unwrap();
    let terrain = |path: &Path| Ok(flaneur_import::import_terrain(plan.clone(), path).map(drop)?);
    folder.write("N45E005.hgt", 200_i16.to_be_bytes().repeat(1201 * 1201));
    fuzz(&folder, "N45E005.hgt", 20, terrain);

    let grid = folder.take(&samples("inputs").join("ground.asc"));
    let degrees = r#"GEOGCS["WGS 84",UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]]"#;
    folder.write("ground.prj", degrees);
    fuzz(&folder, "ground.prj", 300, |_| terrain(&folder.path(&grid)));
}

#[test]
fn saved_runs_and_journals() {
    let folder = Folder::of_samples();
    let plan = Plan::load(&folder.path("street.ron")).unwrap();
    let (city, mut options) = (build(&plan).unwrap(), Options::default());
    options.people = Some(6);
    let new = || flaneur_study::Run::measured(Arc::clone(&city), &options).unwrap();
    folder.write("own.run", new().save());
    fuzz(&folder, "own.run", 50, |path| Ok(new().resume(&std::fs::read(path)?).map(drop)?));
    fuzz(&folder, "store/journal", 30, |_| {
        let mut hosting = flaneur_share::ServerOptions::new(folder.path("store"));
        hosting.simulation.people = Some(0);
        Ok(flaneur_share::Server::start(plan.clone(), hosting).map(drop)?)
    });
}

#[test]
fn scenarios_and_their_tables() {
    let folder = Folder::of_samples();
    let open = |name: &str| flaneur_pipeline::open(folder.path(name)).unwrap().plan;
    let [town, floor] = ["plan.ron", "floor.geojson"].map(|it| build(&open(it)).unwrap());
    let run = |city: &Arc<City>, name: &str| {
        play(Arc::clone(city), &Options::of(Scenario::load(&folder.path(name), &[])?))
    };
    fuzz(&folder, "scenario.ron", 400, |_| run(&town, "scenario.ron"));
    fuzz(&folder, "scenario.json", 400, |_| run(&floor, "scenario.json"));
    fuzz(&folder, "trips.csv", 300, |_| run(&town, "scenario.ron"));
    folder.write("trips.csv", ";Market;Green\nMarket;;1 200,5\nGreen;3;-\n");
    fuzz(&folder, "trips.csv", 1000, |_| {
        Scenario::load(&folder.path("scenario.ron"), &[])?;
        Ok(())
    });
}

#[test]
fn tables_of_numbers() {
    let folder = Folder::new();
    folder.write("points.csv", "Survey\nid;x (m);y (m)\n1;2,5;-3\n2;\"4\";5e1\n");
    fuzz(&folder, "points.csv", 2000, |path| {
        let rows = flaneur_file::read_numbers(path, ["x", "y"])?;
        assert!(rows.as_flattened().iter().all(|it| it.is_finite()), "a number is not finite");
        Ok(())
    });
}

#[test]
fn meshes() {
    let folder = Folder::of_samples();
    let read = |path: &Path| {
        let mesh = Scene::read(path)?.flatten("all");
        let mut corners = mesh.primitives.iter().flat_map(|it| it.corners()).flatten();
        assert!(corners.all(|it| it.is_finite()), "a corner is not finite");
        Ok(())
    };
    fuzz(&folder, "kiosk.obj", 2000, read);
    let scene = Scene::read(&folder.path("kiosk.obj")).unwrap();
    for (format, name) in [(Format::Obj, "a.obj"), (Format::Gltf, "a.gltf"), (Format::Glb, "a.glb")]
    {
        let mut bytes = Vec::new();
        for companion in scene.write(format, "a", &mut bytes).unwrap() {
            folder.write(companion.path.to_str().unwrap(), companion.bytes);
        }
        folder.write(name, bytes);
        fuzz(&folder, name, 2000, read);
    }
}

#[test]
fn height_maps() {
    fuzz(&Folder::of_samples(), "kiosk.heights", 500, |path| {
        flaneur_heightmap::HeightMap::open(path)?.bake_all(&|_, _| {})?;
        Ok(())
    });
}

#[cfg(feature = "render")]
#[test]
fn characters_garments_captures_and_viewpoints() {
    use flaneur_character::{Character, Garment};

    let (folder, body) = (Folder::of_samples(), Character::built_in_body("man").unwrap());
    fuzz(&folder, "figure.character", 50, |path| Ok(Character::load(path).map(drop)?));
    fuzz(&folder, "garment.ron", 1000, |path| Ok(Garment::load(path).map(drop)?));
    fuzz(&folder, "garment.ron", 20, |path| Ok(body.clone().dress(&Garment::load(path)?)?));
    folder.write("walk.bvh", crate::capture::walk());
    fuzz(&folder, "walk.bvh", 300, |path| Ok(body.clone().import_mocap(path, None).map(drop)?));
    fuzz(&folder, "plan.ron.views", 500, |_| {
        let viewpoints = flaneur_scene::Viewpoints::beside(&folder.path("plan.ron"))?;
        assert!(
            viewpoints.all().iter().all(|it| it.camera().eye.is_finite()),
            "a camera has no place"
        );
        Ok(())
    });
}
