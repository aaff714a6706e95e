//! A mesh file as a city: a plan that places it, and has no ground of its own.

use std::path::Path;

use flaneur_asset::{Format, Node, Placement, Scene};
use flaneur_geom::{Bounds, to_millimetre};
use flaneur_heightmap::Triangle;
use flaneur_plan::{Asset, FileError, Model, Plan};
use glam::{Quat, Vec3};

/// The city reaches this many metres beyond the mesh, so that no floor is cut by its edge.
const MARGIN: f64 = 0.5;

/// How to read a mesh that is not in metres with Y up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshUnits {
    /// The metres of one unit of the file.
    pub scale: f64,
    /// Whether the file's Z axis is up.
    pub is_z_up: bool,
}

impl Default for MeshUnits {
    fn default() -> Self {
        Self { scale: 1.0, is_z_up: false }
    }
}

pub(crate) fn plan(path: &Path, units: MeshUnits) -> Result<Plan, FileError> {
    let mut scene = Scene::read(path).map_err(|fault| FileError::new(fault.path, fault.cause))?;
    // The reader has turned the file's Y up, which this undoes.
    let turn = if units.is_z_up { -std::f32::consts::FRAC_PI_2 } else { 0.0 };
    let (rotation, scale) = (Quat::from_rotation_x(turn), Vec3::splat(units.scale as f32));
    let placement = Placement { rotation, scale, ..Placement::at(Default::default()) };
    scene.nodes = vec![Node::group("model", std::mem::take(&mut scene.nodes)).placed(placement)];

    let corners = scene.shown().flat_map(|(_, mesh, world_from_mesh)| {
        let triangles = mesh.primitives.iter().flat_map(|primitive| primitive.corners());
        triangles.map(move |it| Triangle::new(it.map(Into::into)).moved(&world_from_mesh).bounds())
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
    (plan.settings.ground, plan.settings.attribution) = (false, scene.copyright);
    plan.settings.validate().map_err(|cause| {
        FileError::new(path, format!("{cause}; if it is not in metres, give --scale"))
    })?;
    plan.add(Model::new(Asset::named(&format!("{stem}.glb"), glb), middle));
    Ok(plan)
}
