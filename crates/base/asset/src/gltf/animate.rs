//! Writes a scene's animated part: skins, skeletons, morph targets and animations.

use std::io;

use glam::{Mat4, Quat, Vec3};
use serde_json::{Value, json};

use super::buffer::List;
use super::write::Document;
use crate::axes::{file_from_local, swap_scale};
use crate::{Actor, MaterialId, Scene, SkinnedModel, Track};

/// What is written once per skinned model: its parts without materials, and its inverse bind
/// matrices.
struct Shared {
    parts: Vec<Value>,
    inverse_binds: usize,
}

/// The nodes of one actor.
#[derive(Default)]
struct Nodes {
    root: usize,
    /// Each joint's node, with its rest position in its parent's frame.
    joints: Vec<(usize, Vec3)>,
    /// The node of the parts that have morph targets.
    morphed: Option<usize>,
}

fn in_file(point: Vec3) -> [f32; 3] {
    file_from_local(point.to_array())
}

/// Converts a sequence of rotations, flipping signs so that each interpolates the short way from
/// the last.
fn rotations(all: impl Iterator<Item = Quat>) -> Vec<[f32; 4]> {
    let near = all.scan(Quat::IDENTITY, |last, next| {
        *last = if last.dot(next) < 0.0 { -next } else { next }.normalize();
        let [x, y, z] = in_file(last.xyz());
        Some([x, y, z, last.w])
    });
    near.collect()
}

impl Document {
    /// Adds the actors to `roots`, and returns the skins and the animations.
    pub(super) fn animated(
        &mut self,
        scene: &Scene,
        roots: &mut Vec<usize>,
    ) -> io::Result<[List; 2]> {
        let (animated, mut skins, mut animations) =
            (&scene.animated, List::default(), List::default());
        let shared: Vec<_> = animated.models.iter().map(|puppet| self.share(puppet)).collect();
        let mut starts = vec![None; animated.actors.len()];
        for track in animated.animations.iter().take(1).flat_map(|it| &it.1) {
            starts[track.actor] = track.placements.iter().find(|it| it.scale != Vec3::ZERO);
        }
        let mut actors = Vec::new();
        for (actor, start) in animated.actors.iter().zip(starts) {
            let (mut nodes, mut root) = (Nodes::default(), json!({}));
            match actor {
                Actor::Rigid(name, mesh) => {
                    root["name"] = json!(name);
                    self.mesh(scene, *mesh)?.inspect(|mesh| root["mesh"] = json!(mesh));
                }
                Actor::Skinned(name, puppet, materials) => {
                    let (model, shared) = (&animated.models[*puppet], &shared[*puppet]);
                    root = json!({ "name": name, "children": self.skeleton(model, &mut nodes) });
                    let joints: Vec<_> = nodes.joints.iter().map(|it| it.0).collect();
                    let skin = skins.push(json!({ "name": name, "joints": joints, "inverseBindMatrices": shared.inverse_binds }));
                    let [body, morphed] = [false, true].map(|is_shaped| {
                        self.skinned(scene, (name, skin), shared, materials, is_shaped)
                    });
                    nodes.morphed = morphed?;
                    roots.extend(body?.into_iter().chain(nodes.morphed));
                }
            }
            // Set the first placement, so that a viewer that plays no animation still shows actors
            // in place.
            if let Some(start) = start {
                root["translation"] = json!(in_file(start.translation.as_vec3()));
                root["rotation"] = json!(rotations([start.rotation].into_iter())[0]);
            }
            nodes.root = self.nodes.push(root);
            roots.push(nodes.root);
            actors.push(nodes);
        }
        for (name, tracks) in &animated.animations {
            let mut lists = <[List; 2]>::default();
            tracks.iter().for_each(|track| self.track(track, &actors[track.actor], &mut lists));
            let [channels, samplers] = lists.map(|list| list.text);
            if !channels.is_empty() {
                animations.push(format_args!(
                    r#"{{"name":{},"channels":[{channels}],"samplers":[{samplers}]}}"#,
                    json!(name)
                ));
            }
        }
        Ok([skins, animations])
    }

    fn share(&mut self, model: &SkinnedModel) -> Shared {
        let mut parts = Vec::new();
        for part in &model.parts {
            let mut attributes = self.buffer.attributes(&part.primitive, None);
            [attributes["JOINTS_0"], attributes["WEIGHTS_0"]] =
                self.buffer.joint_weights(&part.joint_weights).map(Value::from);
            let mut entry = json!({ "attributes": attributes, "indices": self.buffer.indices(&part.primitive) });
            if !part.morphs.is_empty() {
                let target = |shifts: &Vec<Vec3>| json!({ "POSITION": self.buffer.positions(shifts.iter().copied()) });
                entry["targets"] = part.morphs.iter().map(target).collect();
            }
            parts.push(entry);
        }
        let inverse_bind =
            |pivot: Vec3| Mat4::from_translation(in_file(-pivot).into()).to_cols_array();
        let matrices: Vec<_> = model.joints.iter().map(|it| inverse_bind(it.2)).collect();
        Shared { parts, inverse_binds: self.buffer.keys(&matrices, "MAT4", "") }
    }

    /// Writes a node for each joint, and returns those that have no parent.
    fn skeleton(&mut self, model: &SkinnedModel, nodes: &mut Nodes) -> Vec<usize> {
        let first = self.nodes.count;
        let children = |parent: Option<usize>| -> Vec<usize> {
            (first..).zip(&model.joints).filter(|it| it.1.1 == parent).map(|it| it.0).collect()
        };
        for (index, (name, parent, pivot)) in model.joints.iter().enumerate() {
            let offset = pivot - parent.map_or(Vec3::ZERO, |it| model.joints[it].2);
            let mut entry = json!({ "name": name, "translation": in_file(offset) });
            if !children(Some(index)).is_empty() {
                entry["children"] = json!(children(Some(index)));
            }
            nodes.joints.push((self.nodes.push(entry), offset));
        }
        children(None)
    }

    /// The node of an actor's parts with morph targets, or of those without. A glTF mesh cannot mix
    /// them.
    fn skinned(
        &mut self,
        scene: &Scene,
        (name, skin): (&str, usize),
        shared: &Shared,
        materials: &[MaterialId],
        has_morphs: bool,
    ) -> io::Result<Option<usize>> {
        let mut parts = Vec::new();
        for (part, &material) in shared.parts.iter().zip(materials) {
            if part.get("targets").is_some() == has_morphs {
                let mut part = part.clone();
                part["material"] = json!(self.material(scene, material)?);
                parts.push(part);
            }
        }
        let name = format!("{name} {}", if has_morphs { "cloth" } else { "body" });
        Ok((!parts.is_empty()).then(|| {
            let mesh = self.meshes.push(json!({ "name": name, "primitives": parts }));
            self.nodes.push(json!({ "name": name, "mesh": mesh, "skin": skin }))
        }))
    }

    fn track(&mut self, track: &Track, nodes: &Nodes, [channels, samplers]: &mut [List; 2]) {
        let (Some(first), Some(last)) = (track.times.first(), track.times.last()) else { return };
        let (buffer, span) =
            (&mut self.buffer, format!(r#","min":[{}],"max":[{}]"#, json!(first), json!(last)));
        let times = buffer.keys(track.times.as_chunks::<1>().0, "SCALAR", &span);
        let mut channel = |node: usize, path: &str, output: usize| {
            let interpolation = if path == "scale" { "STEP" } else { "LINEAR" };
            let sampler = samplers
                .push(json!({ "input": times, "output": output, "interpolation": interpolation }));
            channels.push(json!({ "sampler": sampler, "target": { "node": node, "path": path } }));
        };
        if !track.placements.is_empty() {
            let all = || track.placements.iter();
            let places: Vec<_> = all().map(|it| in_file(it.translation.as_vec3())).collect();
            let scales: Vec<_> = all().map(|it| swap_scale(it.scale.to_array())).collect();
            channel(nodes.root, "translation", buffer.keys(&places, "VEC3", ""));
            channel(
                nodes.root,
                "rotation",
                buffer.keys(&rotations(all().map(|it| it.rotation)), "VEC4", ""),
            );
            channel(nodes.root, "scale", buffer.keys(&scales, "VEC3", ""));
        }
        for (joint, &(node, offset)) in
            nodes.joints.iter().enumerate().filter(|_| !track.poses.is_empty())
        {
            let all = || track.poses.iter().map(|pose| pose[joint]);
            channel(node, "rotation", buffer.keys(&rotations(all().map(|it| it.0)), "VEC4", ""));
            if all().any(|it| it.1.length() > 1e-4) {
                let places: Vec<_> = all().map(|it| in_file(offset + it.1)).collect();
                channel(node, "translation", buffer.keys(&places, "VEC3", ""));
            }
        }
        if let Some(node) = nodes.morphed.filter(|_| !track.morphs.is_empty()) {
            channel(
                node,
                "weights",
                buffer.keys(track.morphs.concat().as_chunks::<1>().0, "SCALAR", ""),
            );
        }
    }
}
