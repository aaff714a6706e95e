//! Loose objects as the renderer's props.

use std::collections::BTreeSet;

use flaneur_physics::{Shape, Thing};
use flaneur_render::{Paint, Prop, PropId, PropMesh, Renderer};
use glam::Vec3;

/// No id of a vehicle or a signal has this bit.
const OWN_BIT: u64 = 1 << 63;

/// The meshes of the objects that a renderer has.
#[derive(Default)]
pub(crate) struct ThingMeshes(BTreeSet<PropId>);

impl ThingMeshes {
    /// The props of some objects. The renderer gets their meshes, and loses those of all others.
    pub fn props(&mut self, things: &[Thing], renderer: &mut Renderer) -> Vec<Prop> {
        let prop = |thing: &Thing| {
            let mut prop = Prop::new(id(&thing.shape), thing.position);
            if !renderer.has_prop_mesh(prop.mesh) {
                renderer.set_prop_mesh(prop.mesh, &mesh(&thing.shape));
            }
            (prop.rotation, prop.scale, prop.tint) =
                (thing.rotation, Vec3::splat(thing.scale), thing.color);
            prop
        };
        let props: Vec<Prop> = things.iter().map(prop).collect();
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
    PropId(name.iter().take(8).fold(0, |id, &byte| id << 8 | u64::from(byte)) | OWN_BIT)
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
