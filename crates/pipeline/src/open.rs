//! Opens a path, a URL or the built-in town's name as a plan, and builds its city.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use flaneur_city::{BuildError, City, CityBuilder};
use flaneur_file::{FileError, as_url, has_extension, without_secret};
use flaneur_floors::with_floors;
use flaneur_generate::{BUILT_IN_SEED, BUILT_IN_SIZE};
use flaneur_plan::{Plan, PlanSource, Problem, SourceKind};
#[cfg(feature = "remote")]
use flaneur_share::fetch;
use flaneur_sim::Scenario;

use crate::{MeshUnits, bare_mesh};

/// The name of the built-in town.
pub const DEMO: &str = "demo";

/// A plan and its source.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Opened {
    /// The path or URL that was opened. A URL has its secret removed.
    pub path: PathBuf,
    /// Whether `path` is a plan file, which the plan may be saved back to.
    pub is_plan_file: bool,
    /// The plan.
    pub plan: Plan,
    /// What the importer, or a scenario's changes, could not carry over into the plan.
    pub problems: Vec<Problem>,
}

/// Opens a plan, a map, a floor scene, a mesh, [`DEMO`], the city that a scenario names with its changes or, with
/// the feature `remote`, a server's URL.
pub fn open(city: impl AsRef<Path>) -> Result<Opened, FileError> {
    open_in(city, MeshUnits::default())
}

/// Like [`open`], with the units of a mesh.
pub fn open_in(city: impl AsRef<Path>, units: MeshUnits) -> Result<Opened, FileError> {
    let path = city.as_ref();
    if Scenario::is_file(path) {
        let scenario = Scenario::load(path, &[])?;
        open_city(&scenario.city_path(), units)?.with_changes(&scenario)
    } else {
        open_city(path, units)
    }
}

fn open_city(path: &Path, units: MeshUnits) -> Result<Opened, FileError> {
    let is_plan_file = has_extension(path, &["ron"]);
    if let Some(url) = as_url(path) {
        let (plan, path) = (fetch(url), without_secret(path).to_owned());
        let plan = plan.map_err(|cause| FileError::new(&path, cause))?;
        return Ok(Opened { path, is_plan_file: false, plan, problems: Vec::new() });
    }
    let (mut plan, problems) = if flaneur_asset::Format::of(path).is_some() {
        bare_mesh::plan(path, units)?
    } else if (MeshUnits { step: None, ..units }) != MeshUnits::default() {
        return Err(FileError::new(path, "--scale and --up are for a mesh, which this is not"));
    } else if path == Path::new(DEMO) {
        let town = flaneur_generate::town(BUILT_IN_SEED, BUILT_IN_SIZE);
        (town.map_err(|cause| FileError::new(path, cause))?, Vec::new())
    } else if is_plan_file {
        (Plan::load(path)?, Vec::new())
    } else if flaneur_import::is_importable(path) {
        let imported = flaneur_import::import(&[path], &Default::default())?;
        (imported.plan, imported.problems)
    } else {
        let metadata = std::fs::metadata(path).map_err(|cause| FileError::io(path, &cause))?;
        let what =
            if metadata.is_dir() { "a folder" } else { "not a kind of file that holds a city" };
        return Err(FileError::new(
            path,
            format!(
                "this is {what}; a city is a .ron, .osm.pbf, .osm, .geojson, .shp, .gpkg, .glb, .gltf or .obj file, a ws:// URL or `{DEMO}`"
            ),
        ));
    };
    if !is_plan_file {
        plan.set_source(source_of(path, &plan, units)?);
    }
    Ok(Opened { path: path.to_owned(), is_plan_file, plan, problems })
}

/// The identity of the mesh, the map, the floor scene or the built-in town that gave a plan.
fn source_of(path: &Path, plan: &Plan, units: MeshUnits) -> Result<PlanSource, FileError> {
    if flaneur_asset::Format::of(path).is_some() {
        let options = [units.scale, u8::from(units.is_z_up).into(), units.step.unwrap_or(0.0)];
        PlanSource::of_file(path, SourceKind::Mesh, &options)
    } else if path == Path::new(DEMO) {
        Ok(PlanSource::BUILT_IN)
    } else {
        let is_on_earth = plan.settings.origin.is_some();
        let kind = if is_on_earth { SourceKind::Map } else { SourceKind::FloorScene };
        PlanSource::of_file(path, kind, &[])
    }
}

#[cfg(not(feature = "remote"))]
fn fetch(_url: &str) -> Result<Plan, &'static str> {
    Err("opening a URL needs the feature `remote` of flaneur-pipeline")
}

impl Opened {
    /// A plan that was made in memory. Errors call it `name`.
    pub fn of_plan(plan: Plan, name: impl Into<PathBuf>) -> Self {
        Self { path: name.into(), is_plan_file: false, plan, problems: Vec::new() }
    }

    /// Builds the city. `progress` is called with the number of steps done and their total.
    pub fn build(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<City, FileError> {
        let city = with_floors(Arc::new(self.build_bare(progress)?));
        city.map(Arc::unwrap_or_clone).map_err(|cause| FileError::new(&self.path, cause))
    }

    /// Like [`Opened::build`], without tracing the floors of the meshes that the plan places.
    pub fn build_bare(&self, progress: &(dyn Fn(usize, usize) + Sync)) -> Result<City, FileError> {
        CityBuilder::default().build_reporting(&self.plan, progress).map_err(|fault| match fault {
            BuildError::Terrain(fault) => fault,
            fault => FileError::new(&self.path, fault),
        })
    }
}
