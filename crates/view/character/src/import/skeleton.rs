//! Converts a glTF file's nodes and skins to one skeleton whose joints have no rotation in the rest
//! pose.

use flaneur_asset::Rigged;
use glam::{Affine3A, Vec3};

use crate::rig::{ancestry, pose_of};
use crate::{Character, Joint, Mesh, Pose, RigidTransform, Vertex};

/// A vertex whose weights sum to within this of 1 causes no warning.
const WEIGHT_TOLERANCE: f32 = 0.02;

pub(super) struct Skeleton {
    pub joints: Vec<Joint>,
    /// For each joint, its glTF node and the transform from the rest pose into that node's frame.
    anchors: Vec<(usize, Affine3A)>,
}

impl Skeleton {
    /// Returns the skeleton, and the model's parts concatenated into one white mesh.
    pub fn of(rigged: &Rigged, warnings: &mut Vec<String>) -> Result<(Self, Mesh), String> {
        if !rigged.parts.iter().any(|it| it.skin.is_some() && !it.primitive.triangles.is_empty()) {
            return Err("the file has no skinned mesh".into());
        }
        let rest = rigged.transforms(None);
        let mut skeleton = Self { joints: Vec::new(), anchors: Vec::new() };
        let (mut mesh, mut sums) = (Mesh::default(), Vec::new());
        for part in &rigged.parts {
            let rigid = [(part.node, Affine3A::IDENTITY)];
            let skin = part.skin.map_or(&rigid[..], |it| &rigged.skins[it]);
            // The file's rest pose may differ from the bind pose, so position the whole skin by one
            // joint: the first, which is nearly always its root.
            let rest_from_mesh = rest[skin[0].0] * skin[0].1;
            let for_normals = rest_from_mesh.matrix3.inverse().transpose();
            let mut joints = vec![None; skin.len()];
            let first = mesh.vertices.len() as u32;
            for (source, influences) in part.primitive.vertices.iter().zip(&part.joint_weights) {
                sums.extend(part.skin.map(|_| influences.iter().map(|it| it.1).sum::<f32>()));
                let influences = if influences.is_empty() { &[(0, 1.0)][..] } else { influences };
                let mut bound = Vec::new();
                for &(place, weight) in influences {
                    let (slot, (node, inverse_bind)) =
                        (&mut joints[usize::from(place)], skin[usize::from(place)]);
                    if slot.is_none() {
                        *slot = Some(skeleton.anchor(
                            rigged,
                            node,
                            inverse_bind * rest_from_mesh.inverse(),
                            &rest,
                        )?);
                    }
                    bound.extend(slot.map(|joint| (joint, weight)));
                }
                let mut vertex = Vertex::at(rest_from_mesh.transform_point3(source.position));
                (vertex.normal, vertex.uv) =
                    ((for_normals * source.normal).normalize_or_zero(), source.uv);
                vertex.bind(&bound);
                mesh.vertices.push(vertex);
            }
            let is_mirrored = rest_from_mesh.matrix3.determinant() < 0.0;
            let triangles = part
                .primitive
                .triangles
                .iter()
                .map(|&[a, b, c]| if is_mirrored { [a, c, b] } else { [a, b, c] });
            mesh.triangles.extend(triangles.map(|it| it.map(|it| it + first)));
        }
        if mesh.vertices.iter().any(|it| it.normal == Vec3::ZERO) {
            mesh.smooth();
        }
        let bad = sums.iter().filter(|sum| (*sum - 1.0).abs() > WEIGHT_TOLERANCE).count();
        if bad > 0 {
            let (least, most) =
                sums.iter().fold((f32::MAX, 0.0_f32), |(a, b), &it| (a.min(it), b.max(it)));
            warnings.push(format!("the weights of {bad} vertices add up to between {least:.2} and {most:.2}, and are normalised"));
        }
        skeleton.attach_feet(&mut mesh);
        Ok((skeleton, mesh))
    }

    /// Returns the joint of a node. A new joint is added after those of the node's ancestors that
    /// are in any skin.
    fn anchor(
        &mut self,
        rigged: &Rigged,
        node: usize,
        node_from_rest: Affine3A,
        rest: &[Affine3A],
    ) -> Result<u8, String> {
        let size =
            node_from_rest.to_cols_array().iter().fold(0.0_f32, |most, it| most.max(it.abs()));
        let is_same =
            |it: &(usize, Affine3A)| it.0 == node && it.1.abs_diff_eq(node_from_rest, size * 1e-3);
        if let Some(known) = self.anchors.iter().position(is_same) {
            return Ok(known as u8);
        }
        let above = std::iter::successors(rigged.nodes[node].1, |&it| rigged.nodes[it].1);
        let in_skin = |node: usize| {
            let (skin, joint) = rigged
                .skins
                .iter()
                .find_map(|skin| Some((skin, skin.iter().find(|it| it.0 == node)?)))?;
            Some((node, joint.1 * (rest[skin[0].0] * skin[0].1).inverse()))
        };
        let above: Vec<_> = above.filter_map(in_skin).take(Character::MAX_JOINTS).collect();
        let too_many =
            || format!("the model has more than the limit of {} joints", Character::MAX_JOINTS);
        let parent = match above.first() {
            Some(_) if above.len() == Character::MAX_JOINTS => return Err(too_many()),
            Some(&(parent, from_rest)) => Some(self.anchor(rigged, parent, from_rest, rest)?),
            None => None,
        };
        let number = u8::try_from(self.joints.len()).map_err(|_| too_many())?;
        let pivot = node_from_rest.inverse().translation.into();
        self.joints.push(Joint { name: rigged.nodes[node].0.clone(), parent, pivot });
        self.anchors.push((node, node_from_rest));
        Ok(number)
    }

    /// Reparents each foot that hangs from the root, as an IK handle does, to the joint that moves
    /// the skin next to it. Clips then blend correctly and the legs can be identified. No clip's
    /// result changes.
    fn attach_feet(&mut self, mesh: &mut Mesh) {
        let bounds: flaneur_asset::Bounds = mesh.positions().into_iter().collect();
        let ankles = bounds.min.z + (bounds.max.z - bounds.min.z) * 0.15;
        let parents: Vec<_> = self.joints.iter().map(|it| it.parent).collect();
        let mut feet = Vec::new();
        for foot in (0..self.joints.len()).filter(|&it| !parents.contains(&Some(it as u8))) {
            let Joint { pivot, parent, .. } = self.joints[foot];
            if pivot.z < ankles && parent.is_some_and(|it| parents[usize::from(it)].is_none()) {
                let others = mesh
                    .vertices
                    .iter()
                    .filter(|it| self.joints[usize::from(it.joints[0])].pivot.z > ankles);
                let nearest = others.min_by(|a, b| {
                    a.position.distance(pivot).total_cmp(&b.position.distance(pivot))
                });
                feet.extend(nearest.map(|it| (foot, it.joints[0])));
            }
        }
        feet.into_iter().for_each(|(foot, shin)| self.joints[foot].parent = Some(shin));

        // Restore the order in which parents come before their children.
        let mut order: Vec<usize> = (0..self.joints.len()).collect();
        order.sort_by_cached_key(|&it| ancestry(&self.joints, it).count());
        let mut numbers = vec![0; order.len()];
        order.iter().enumerate().for_each(|(new, &old)| numbers[old] = new as u8);
        let renumbered = |joint: u8| numbers[usize::from(joint)];
        self.anchors = order.iter().map(|&it| self.anchors[it]).collect();
        self.joints = order.iter().map(|&it| self.joints[it].clone()).collect();
        self.joints.iter_mut().for_each(|joint| joint.parent = joint.parent.map(renumbered));
        mesh.vertices.iter_mut().for_each(|vertex| vertex.joints = vertex.joints.map(renumbered));
    }

    /// Returns the pose for the given node transforms. Joint scale is ignored.
    pub fn pose(&self, transforms: &[Affine3A]) -> Pose {
        let place = |(joint, &(node, node_from_rest)): (&Joint, &(usize, Affine3A))| {
            let moved = transforms[node] * node_from_rest;
            let rotation = moved.to_scale_rotation_translation().1;
            let rotation =
                if rotation.is_finite() { rotation.normalize() } else { glam::Quat::IDENTITY };
            RigidTransform {
                rotation,
                translation: moved.transform_point3(joint.pivot) - rotation * joint.pivot,
            }
        };
        pose_of(&self.joints, &self.joints.iter().zip(&self.anchors).map(place).collect::<Vec<_>>())
    }
}
