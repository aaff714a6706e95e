//! Opens a mesh file as a city: a plan that places the mesh and has no ground of its own.

use std::path::Path;

use flaneur_asset::{Format, Node, Placement, Scene};
use flaneur_geom::{Bounds, to_millimetre};
use flaneur_heightmap::{Baker, HeightMap, Settings, Soup, Triangle};
use flaneur_plan::{Asset, FileError, Model, Plan, Problem};
use glam::{Quat, Vec3};

/// How far the city extends beyond the mesh, in metres, so that its edge cuts no floor.
const MARGIN: f64 = 0.5;
/// Step heights to try, in metres, when a normal step reaches no upper floor. A game level is often
/// blocked out with stairs that no person could climb.
const OUTSIZE_STEPS: [f64; 2] = [0.9, 1.5];
/// The largest mesh on which [`OUTSIZE_STEPS`] are tried, in m². Each try bakes the whole mesh.
const LARGEST_BLOCKOUT: f64 = 60_000.0;
/// The height of a storey, in metres. A main floor that spans more already has usable stairs.
const STOREY: f64 = 3.0;

/// How to read a mesh that is not in metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshUnits {
    /// The length of one unit of the file, in metres.
    pub scale: f64,
    /// Whether the file's Z axis is up.
    pub is_z_up: bool,
    /// The highest step that people climb, in metres. `None` chooses one that suits the mesh's
    /// stairs.
    pub step: Option<f64>,
}

impl Default for MeshUnits {
    fn default() -> Self {
        Self { scale: 1.0, is_z_up: false, step: None }
    }
}

pub(crate) fn plan(path: &Path, units: MeshUnits) -> Result<(Plan, Vec<Problem>), FileError> {
    let mut scene = Scene::read(path)?;
    // The reader has rotated the file's Y axis to point up. A Z-up file needs that undone.
    let turn = if units.is_z_up { -std::f32::consts::FRAC_PI_2 } else { 0.0 };
    let (rotation, scale) = (Quat::from_rotation_x(turn), Vec3::splat(units.scale as f32));
    let placement = Placement { rotation, scale, ..Placement::at(Default::default()) };
    scene.nodes = vec![Node::group("model", std::mem::take(&mut scene.nodes)).placed(placement)];

    let corners = scene.shown().flat_map(|(_, mesh, world_from_mesh)| {
        let triangles = mesh.primitives.iter().flat_map(|primitive| primitive.corners());
        triangles
            .map(move |it| Triangle::new(it.map(Into::into)).transformed(&world_from_mesh).bounds())
    });
    let bounds = corners
        .reduce(Bounds::union)
        .ok_or_else(|| FileError::new(path, "the file holds no triangles"))?;
    let middle = bounds.centre().round();
    scene.nodes[0].placement.translation = -middle.extend(0.0);

    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let mut glb = Vec::new();
    scene.write(Format::Glb, &stem, &mut glb).map_err(|cause| FileError::io(path, &cause))?;
    let (mut plan, extent) = (Plan::default(), bounds.grown(MARGIN));
    plan.settings.extent = Some(Bounds::new(to_millimetre(extent.min), to_millimetre(extent.max)));
    (plan.settings.ground, plan.settings.attribution) = (false, scene.copyright.clone());
    plan.settings.validate().map_err(|cause| {
        FileError::new(path, format!("{cause}; if it is not in metres, give --scale"))
    })?;
    let mut model = Model::new(Asset::named(&format!("{stem}.glb"), glb), middle);
    let outsize = (units.step.is_none()).then(|| outsize_step(&scene, bounds)).flatten();
    model.step = units.step.or(outsize);
    plan.add(model);
    let problem = |step| {
        let message = format!(
            "its upper floors can be reached only by steps of up to {step} m, so people climb those; give --scale if it is not in metres, or --step to choose"
        );
        Problem::new(message, Some(stem.to_string()), None)
    };
    Ok((plan, outsize.map(problem).into_iter().collect()))
}

/// Returns the smallest of [`OUTSIZE_STEPS`] that leads up from the main floor of a small mesh, or
/// `None` if a normal step already does.
fn outsize_step(scene: &Scene, bounds: Bounds) -> Option<f64> {
    if bounds.size().element_product() > LARGEST_BLOCKOUT {
        return None;
    }
    let triangles = Triangle::of_scene(scene);
    let rise = |settings: Settings| {
        let map = HeightMap::new(Soup::new(triangles.clone()), settings, Baker::cpu()).ok()?;
        Some(map.trace(settings.cell).ok()?.rise)
    };
    let real = rise(Settings::default()).filter(|&rise| rise < STOREY)?;
    let leads_up =
        |step: &f64| rise(Settings::default().climbing(*step)) >= Some(real + 2.0 * STOREY);
    OUTSIZE_STEPS.into_iter().find(leads_up)
}
