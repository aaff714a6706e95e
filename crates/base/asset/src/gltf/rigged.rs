//! Reads a rigged glTF model: its nodes, skins and animations, with their meshes.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Quat, Vec3, Vec4};
use gltf::accessor::{DataType, Dimensions};
use gltf::animation::Interpolation;
use gltf::animation::util::ReadOutputs;

use super::material;
use super::open::{Content, open};
use super::read::{check, check_mesh_sizes, image_bytes, primitive};
use crate::file::{ReadCompanion, read_beside, read_regular};
use crate::{FileError, Material, MaterialId, Primitive, Texture, decode_picture};

/// A skinned model as its file stores it, converted to the local frame.
#[derive(Debug)]
#[non_exhaustive]
pub struct Rigged {
    /// Each node's name and parent.
    pub nodes: Vec<(String, Option<usize>)>,
    /// For each skin, its joints' nodes and inverse bind matrices.
    pub skins: Vec<Vec<(usize, Affine3A)>>,
    /// The triangles that its scene shows.
    pub parts: Vec<RiggedPart>,
    /// Indexed by [`MaterialId`].
    pub materials: Vec<RiggedMaterial>,
    /// Its animations.
    pub animations: Vec<RiggedAnimation>,
    /// Translation, rotation and scale of each node at rest, in the file's frame.
    rest: Vec<[Vec4; 3]>,
    /// The nodes of the scene, parents first.
    order: Vec<usize>,
}

/// One primitive of a rigged model.
#[derive(Debug)]
#[non_exhaustive]
pub struct RiggedPart {
    /// The geometry. Normals are zero where the file has none.
    pub primitive: Primitive,
    /// The node that shows it.
    pub node: usize,
    /// Its skin, if it has one.
    pub skin: Option<usize>,
    /// For each vertex, joint indices into the skin with their weights.
    pub joint_weights: Vec<Vec<(u16, f32)>>,
}

/// A material, with the extra data that characters need.
#[derive(Debug)]
#[non_exhaustive]
pub struct RiggedMaterial {
    /// The material, with no map but that of its colour.
    pub material: Material,
    /// Why that map cannot be read, if it has one that cannot.
    pub picture_error: Option<String>,
}

/// One animation.
#[derive(Debug)]
#[non_exhaustive]
pub struct RiggedAnimation {
    /// Its name in the file, or else `animation` and its index.
    pub name: String,
    /// The times of its first and last keyframes, in seconds.
    pub span: [f32; 2],
    channels: Vec<Channel>,
}

#[derive(Debug)]
struct Channel {
    node: usize,
    /// 0 for translation, 1 for rotation and 2 for scale.
    property: usize,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<Vec4>,
}

impl Rigged {
    /// Reads a `.glb` or `.gltf` file.
    pub fn read(path: &Path) -> Result<Self, FileError> {
        let read = decode(&read_regular(path)?, &|name| read_beside(path, name));
        read.map_err(|cause| FileError::new(path, cause))
    }

    /// Each node's transform into the scene's frame, at rest or at a time in an animation.
    pub fn transforms(&self, moment: Option<(&RiggedAnimation, f32)>) -> Vec<Affine3A> {
        let mut own = self.rest.clone();
        if let Some((read_animation, time)) = moment {
            read_animation.channels.iter().for_each(|it| own[it.node][it.property] = it.at(time));
        }
        let mut transforms = vec![Affine3A::IDENTITY; own.len()];
        for &node in &self.order {
            let [translation, rotation, scale] = own[node];
            let rotation = rotation.try_normalize().map_or(Quat::IDENTITY, Quat::from_vec4);
            let own = Affine3A::from_scale_rotation_translation(
                scale.truncate(),
                rotation,
                translation.truncate(),
            );
            transforms[node] = self.nodes[node].1.map_or(Affine3A::IDENTITY, |it| transforms[it])
                * in_local_frame(own);
        }
        transforms
    }
}

fn in_local_frame(transform: Affine3A) -> Affine3A {
    let local_from_file = Affine3A::from_rotation_x(std::f32::consts::FRAC_PI_2);
    local_from_file * transform * local_from_file.inverse()
}

impl Channel {
    fn at(&self, time: f32) -> Vec4 {
        let to = self.times.partition_point(|&it| it <= time).min(self.times.len() - 1);
        let from = to.saturating_sub(1);
        let span = self.times[to] - self.times[from];
        let t = if span > 0.0 { ((time - self.times[from]) / span).clamp(0.0, 1.0) } else { 1.0 };
        match self.interpolation {
            Interpolation::Step => self.values[if t < 1.0 { from } else { to }],
            Interpolation::Linear => {
                let (a, b) = (self.values[from], self.values[to]);
                a.lerp(if self.property == 1 && a.dot(b) < 0.0 { -b } else { b }, t)
            }
            Interpolation::CubicSpline => {
                let [a, leaving, arriving, b] =
                    [3 * from + 1, 3 * from + 2, 3 * to, 3 * to + 1].map(|it| self.values[it]);
                a.lerp(b, t * t * (3.0 - 2.0 * t))
                    + (leaving * (1.0 - t) - arriving * t) * span * t * (1.0 - t)
            }
        }
    }
}

fn decode(bytes: &[u8], beside: ReadCompanion) -> Result<Rigged, String> {
    let (document, buffers) = open(bytes, beside, Content::Animated)?;
    let mut rigged = without_materials(&document, &buffers)?;
    let mut images = vec![None; document.images().len()];
    for source in document.materials() {
        let mut picture_error = None;
        let image =
            source.pbr_metallic_roughness().base_color_texture().map(|it| it.texture().source());
        if let Some(image) = image.filter(|it| images[it.index()].is_none()) {
            match image_bytes(&image, &buffers, beside).and_then(|bytes| decode_picture(&bytes)) {
                Ok(picture) => images[image.index()] = Some(Arc::new(Texture::new("", picture))),
                Err(cause) => picture_error = Some(cause),
            }
        }
        rigged.materials.push(RiggedMaterial {
            material: material::read(&source, &document, &images),
            picture_error,
        });
    }
    rigged
        .materials
        .push(RiggedMaterial { material: Material::new("default", [0.8; 3]), picture_error: None });
    Ok(rigged)
}

/// The parts of the nodes that have a skin, in the scene's frame and with the joints at rest.
pub(super) fn skinned_parts_at_rest(
    document: &gltf::Document,
    buffers: &[Vec<u8>],
) -> Result<Vec<Primitive>, String> {
    let rigged = without_materials(document, buffers)?;
    let (transforms, has_skin) = (
        rigged.transforms(None),
        document.nodes().map(|it| it.skin().is_some()).collect::<Vec<_>>(),
    );
    let pose = |RiggedPart { mut primitive, node, skin, joint_weights }: RiggedPart| {
        let joints = skin.map_or(&[][..], |it: usize| &rigged.skins[it]);
        for (vertex, pulls) in primitive.vertices.iter_mut().zip(joint_weights) {
            let of_joint = |it: u16| joints[usize::from(it)];
            let total: f32 = pulls.iter().map(|it| it.1).sum();
            let pull = |&(joint, weight): &(u16, f32)| {
                Mat4::from(transforms[of_joint(joint).0] * of_joint(joint).1) * (weight / total)
            };
            let moved = pulls
                .iter()
                .map(pull)
                .reduce(|a, b| a + b)
                .map_or(transforms[node], Affine3A::from_mat4);
            vertex.position = moved.transform_point3(vertex.position);
            vertex.normal = moved.transform_vector3(vertex.normal).normalize_or_zero();
        }
        primitive.fill_missing_normals();
        let is_finite = primitive.vertices.iter().all(|it| it.position.is_finite());
        is_finite
            .then_some(primitive)
            .ok_or_else(|| format!("node {node} has a skin that is not finite"))
    };
    rigged.parts.into_iter().filter(|it| has_skin[it.node]).map(pose).collect()
}

fn without_materials(document: &gltf::Document, buffers: &[Vec<u8>]) -> Result<Rigged, String> {
    // Each node gets a copy of its mesh.
    check_mesh_sizes(document.nodes().filter_map(|node| node.mesh()))?;
    let name = |node: &gltf::Node| {
        node.name().map_or_else(|| format!("node_{}", node.index()), str::to_owned)
    };
    let rest = |node: gltf::Node| {
        let (translation, rotation, scale) = node.transform().decomposed();
        [Vec3::from(translation).extend(0.0), rotation.into(), Vec3::from(scale).extend(0.0)]
    };
    let animations = document.animations().map(|it| {
        read_animation(&it, buffers).map_err(|cause| format!("animation {}: {cause}", it.index()))
    });
    let skins = document
        .skins()
        .map(|it| skin(&it, buffers).map_err(|cause| format!("skin {}: {cause}", it.index())));
    let mut rigged = Rigged {
        nodes: document.nodes().map(|node| (name(&node), None)).collect(),
        skins: skins.collect::<Result<_, _>>()?,
        parts: Vec::new(),
        materials: Vec::new(),
        animations: animations.collect::<Result<_, _>>()?,
        rest: document.nodes().map(rest).collect(),
        order: Vec::new(),
    };
    let default_material = MaterialId(document.materials().len() as u32);

    let shown = document.default_scene().or_else(|| document.scenes().next());
    let mut waiting: Vec<_> =
        shown.iter().flat_map(gltf::Scene::nodes).map(|it| (it, None)).collect();
    let mut seen = vec![false; rigged.nodes.len()];
    while let Some((node, parent)) = waiting.pop() {
        let index = node.index();
        if std::mem::replace(&mut seen[index], true) {
            return Err(format!("node {index} has two parents or is its own ancestor"));
        }
        rigged.nodes[index].1 = parent;
        rigged.order.push(index);
        waiting.extend(node.children().map(|child| (child, Some(index))));
        for source in node.mesh().iter().flat_map(gltf::Mesh::primitives) {
            let part = part(&node, &source, buffers, default_material);
            rigged.parts.push(
                part.map_err(|cause| {
                    format!("node {index}, primitive {}: {cause}", source.index())
                })?,
            );
        }
    }
    Ok(rigged)
}

fn part(
    node: &gltf::Node,
    source: &gltf::Primitive,
    buffers: &[Vec<u8>],
    default_material: MaterialId,
) -> Result<RiggedPart, String> {
    use DataType::{F32, U8, U16};
    let primitive = primitive(source, buffers, default_material)?;
    let mut joint_weights = vec![Vec::new(); primitive.vertices.len()];
    let (reader, joint_count) = (
        source.reader(|it| Some(&buffers[it.index()][..])),
        node.skin().map(|it| it.joints().count()),
    );
    let sets = (0..).map_while(|set| {
        Some((
            set,
            source.get(&gltf::Semantic::Joints(set))?,
            source.get(&gltf::Semantic::Weights(set))?,
            joint_count?,
        ))
    });
    for (set, joints, weights, joint_count) in sets {
        check(&joints, buffers, &[Dimensions::Vec4], &[U8, U16])?;
        check(&weights, buffers, &[Dimensions::Vec4], &[F32, U8, U16])?;
        let joints = reader.read_joints(set).into_iter().flat_map(|it| it.into_u16());
        let weights = reader.read_weights(set).into_iter().flat_map(|it| it.into_f32());
        for (index, (pulls, (joints, weights))) in
            joint_weights.iter_mut().zip(joints.zip(weights)).enumerate()
        {
            pulls.extend(
                joints.into_iter().zip(weights).filter(|it| it.1 > 0.0 && it.1.is_finite()),
            );
            if let Some((joint, _)) = pulls.iter().find(|it| usize::from(it.0) >= joint_count) {
                return Err(format!(
                    "vertex {index} names joint {joint}, and its skin has {joint_count}"
                ));
            }
        }
    }
    let skin =
        node.skin().map(|it| it.index()).filter(|_| joint_weights.iter().any(|it| !it.is_empty()));
    Ok(RiggedPart { primitive, node: node.index(), skin, joint_weights })
}

fn skin(source: &gltf::Skin, buffers: &[Vec<u8>]) -> Result<Vec<(usize, Affine3A)>, String> {
    if let Some(matrices) = source.inverse_bind_matrices() {
        check(&matrices, buffers, &[Dimensions::Mat4], &[DataType::F32])?;
    }
    let matrices = source.reader(|it| Some(&buffers[it.index()][..])).read_inverse_bind_matrices();
    let matrices =
        matrices.into_iter().flatten().map(|it| Affine3A::from_mat4(Mat4::from_cols_array_2d(&it)));
    let matrices = matrices.map(in_local_frame).chain(std::iter::repeat(Affine3A::IDENTITY));
    Ok(source.joints().map(|joint| joint.index()).zip(matrices).collect())
}

fn read_animation(
    source: &gltf::Animation,
    buffers: &[Vec<u8>],
) -> Result<RiggedAnimation, String> {
    use DataType::{F32, I8, I16, U8, U16};
    use gltf::animation::Property;
    let mut channels = Vec::new();
    for channel in source.channels() {
        let sampler = channel.sampler();
        check(&sampler.input(), buffers, &[Dimensions::Scalar], &[F32])?;
        match channel.target().property() {
            Property::MorphTargetWeights => continue,
            Property::Rotation => {
                check(&sampler.output(), buffers, &[Dimensions::Vec4], &[F32, I8, U8, I16, U16])?
            }
            _ => check(&sampler.output(), buffers, &[Dimensions::Vec3], &[F32])?,
        }
        let reader = channel.reader(|it| Some(&buffers[it.index()][..]));
        let times: Vec<f32> = reader.read_inputs().into_iter().flatten().collect();
        let widened = |it: [f32; 3]| Vec3::from(it).extend(0.0);
        let (property, values): (_, Vec<Vec4>) = match reader.read_outputs() {
            Some(ReadOutputs::Translations(values)) => (0, values.map(widened).collect()),
            Some(ReadOutputs::Rotations(values)) => {
                (1, values.into_f32().map(Vec4::from).collect())
            }
            Some(ReadOutputs::Scales(values)) => (2, values.map(widened).collect()),
            _ => continue,
        };
        let interpolation = sampler.interpolation();
        let per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let is_finite =
            times.iter().all(|it| it.is_finite()) && values.iter().all(|it| it.is_finite());
        if times.is_empty()
            || values.len() != times.len() * per_key
            || !times.is_sorted()
            || !is_finite
        {
            return Err(format!("channel {} needs finite values at rising times", channel.index()));
        }
        channels.push(Channel {
            node: channel.target().node().index(),
            property,
            interpolation,
            times,
            values,
        });
    }
    let times = || channels.iter().flat_map(|it| it.times.iter().copied());
    Ok(RiggedAnimation {
        name: source.name().map_or_else(|| format!("animation {}", source.index()), str::to_owned),
        span: [times().reduce(f32::min), times().reduce(f32::max)].map(Option::unwrap_or_default),
        channels,
    })
}
