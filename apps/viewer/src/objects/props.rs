//! Turns physics objects into the renderer's props.

use std::collections::BTreeSet;

use flaneur_physics::{LooseObject, Shape};
use flaneur_render::{Paint, Prop, PropId, PropMesh, Renderer};
use glam::Vec3;

/// Set in every object's prop id, and in no vehicle's or signal's.
const OBJECT_BIT: u64 = 1 << 63;

/// The ids of the object meshes that the renderer holds.
#[derive(Default)]
pub(crate) struct ObjectMeshes(BTreeSet<PropId>);

impl ObjectMeshes {
    /// Returns the props for `objects`. Uploads missing meshes, and removes those that are no
    /// longer used.
    pub fn props(&mut self, objects: &[LooseObject], renderer: &mut Renderer) -> Vec<Prop> {
        let prop = |object: &LooseObject| {
            let mut prop = Prop::new(id(&object.shape), object.position);
            if !renderer.has_prop_mesh(prop.mesh) {
                renderer.set_prop_mesh(prop.mesh, &mesh(&object.shape));
            }
            (prop.rotation, prop.scale, prop.tint) =
                (object.rotation, Vec3::splat(object.scale), object.color);
            prop
        };
        let props: Vec<Prop> = objects.iter().map(prop).collect();
        let before = std::mem::replace(&mut self.0, props.iter().map(|prop| prop.mesh).collect());
        before.difference(&self.0).for_each(|&id| renderer.remove_prop_mesh(id));
        props
    }
}

fn id(shape: &Shape) -> PropId {
    let name = match shape {
        Shape::Mesh(form) => &form.digest()[..],
        shape => shape.name().as_bytes(),
    };
    PropId(name.iter().take(8).fold(0, |id, &byte| id << 8 | u64::from(byte)) | OBJECT_BIT)
}

fn mesh(shape: &Shape) -> PropMesh {
    let mut mesh = PropMesh::default();
    for face in shape.faces() {
        let paint = face.color.map_or(Paint::TINT, Paint::matt);
        if *shape == Shape::Ball {
            let corners = face.corners.map(|corner| mesh.vertex(corner, corner, paint.glossy(0.4)));
            mesh.triangle(corners);
        } else {
            mesh.face(&face.corners, paint);
        }
    }
    mesh
}
