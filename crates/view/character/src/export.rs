//! Exports characters as skinned, animated models in a scene. Cloth becomes morph targets.

use std::collections::BTreeMap;

use flaneur_asset::{
    Actor, MapKind, Material, MaterialId, Placement, Scene, SkinnedModel, SkinnedPart, Texture,
    TextureMap, Track, linear_from_srgb,
};
use glam::Vec3;
use image::{Rgb, RgbImage};
use rustc_hash::FxHashMap;

use crate::clip::between;
use crate::{Character, CharacterInstance, Dye, Pattern, Swatch, Vertex};

/// The key that groups triangles into the parts of a model: dye, texture, and whether they are
/// cloth.
type PartKey = (u8, u8, bool);

/// Adds characters to a scene as actors that share meshes and materials.
pub struct ActorExporter<'a> {
    scene: &'a mut Scene,
    /// By a character's index in its set: its model's index in the scene, and that model's parts.
    models: FxHashMap<usize, (usize, Vec<PartKey>)>,
    swatches: FxHashMap<Swatch, MaterialId>,
    textures: FxHashMap<(usize, PartKey), MaterialId>,
}

impl<'a> ActorExporter<'a> {
    /// Creates an exporter that adds to `scene`.
    pub fn new(scene: &'a mut Scene) -> Self {
        Self {
            scene,
            models: Default::default(),
            swatches: Default::default(),
            textures: Default::default(),
        }
    }

    /// Adds an actor with an instance's character and outfit, and returns the actor's empty track.
    pub fn add_actor(
        &mut self,
        name: String,
        character: &Character,
        instance: &CharacterInstance,
    ) -> Track {
        self.add(name, character, instance.character, instance.outfit)
    }

    fn add(&mut self, name: String, character: &Character, number: usize, outfit: u32) -> Track {
        let models = &mut self.scene.animated.models;
        let (model, keys) = self
            .models
            .entry(number)
            .or_insert_with(|| {
                let (model, keys) = character.model();
                models.push(model);
                (models.len() - 1, keys)
            })
            .clone();
        let materials =
            keys.into_iter().map(|key| self.material(character, number, key, outfit)).collect();
        self.scene.animated.actors.push(Actor::Skinned(name, model, materials));
        let mut track = Track::default();
        track.actor = self.scene.animated.actors.len() - 1;
        track
    }

    fn material(
        &mut self,
        character: &Character,
        number: usize,
        key: PartKey,
        outfit: u32,
    ) -> MaterialId {
        let (name, dye) = Dye::NAMED[usize::from(key.0)];
        let mut add = |name: String, color: [u8; 3], picture: Option<RgbImage>| {
            let mut material = Material::new(&name, color.map(linear_from_srgb));
            *material.map_mut(MapKind::Color) =
                picture.map(|it| TextureMap::new(Texture::new(name, it)));
            material.two_sided = true;
            self.scene.add_material(material)
        };
        // A texture is too large to write for each person, so all instances use the first one's
        // colours.
        if let Some(texels) = character.textures.get(usize::from(key.1)) {
            let side = Character::TEXTURE_SIDE;
            let pixel = |x: u32, y: u32| {
                let texel = texels[(y * side + x) as usize];
                let dye = Dye::NAMED.get(usize::from(texel[3])).map_or(Dye::Own, |it| it.1);
                let tint = dye.swatch_of(outfit).color;
                Rgb([0, 1, 2].map(|it| (u16::from(texel[it]) * u16::from(tint[it]) / 255) as u8))
            };
            let add = || {
                add(
                    format!("{} {}", character.name, key.1),
                    [255; 3],
                    Some(RgbImage::from_fn(side, side, pixel)),
                )
            };
            return *self.textures.entry((number, key)).or_insert_with(add);
        }
        let swatch @ Swatch { color, ink, pattern } = dye.swatch_of(outfit);
        *self.swatches.entry(swatch).or_insert_with(|| {
            let name = format!("{name} {:02x}{:02x}{:02x}", color[0], color[1], color[2]);
            if pattern == Pattern::Plain {
                return add(name, color, None);
            }
            let mask = pattern.mask();
            let pixel = |x: u32, y: u32| {
                let fraction = f32::from(mask[(y * Pattern::SIDE + x) as usize]) / 255.0;
                Rgb([0, 1, 2].map(|it| {
                    (f32::from(color[it]) * (1.0 - fraction) + f32::from(ink[it]) * fraction) as u8
                }))
            };
            add(
                format!("{name} {pattern:?}"),
                [255; 3],
                Some(RgbImage::from_fn(Pattern::SIDE, Pattern::SIDE, pixel)),
            )
        })
    }
}

impl Character {
    /// Returns a scene with only this character, and an animation for each clip. The character
    /// faces glTF's forward direction.
    pub fn to_scene(&self, outfit: u32) -> Scene {
        let mut scene = Scene::default();
        let empty = ActorExporter::new(&mut scene).add(self.name.clone(), self, 0, outfit);
        let mut forward = Placement::at(glam::DVec3::ZERO);
        forward.rotation = glam::Quat::from_rotation_z(-std::f32::consts::FRAC_PI_2);
        for clip in &self.clips {
            let (mut track, count) = (empty.clone(), clip.poses.len());
            for phase in (0..=count).map(|frame| frame as f32 / count as f32) {
                let instance = CharacterInstance {
                    character: 0,
                    scale: 1.0,
                    outfit,
                    motions: [(clip.motion, phase); 2],
                    weight: 0.0,
                };
                self.add_keyframe(&mut track, phase * clip.seconds, forward, &instance);
            }
            scene.animated.animations.push((clip.motion.name().into(), vec![track]));
        }
        scene
    }

    /// Appends a keyframe at `time`, in seconds, to a track.
    pub fn add_keyframe(
        &self,
        track: &mut Track,
        time: f32,
        placement: Placement,
        instance: &CharacterInstance,
    ) {
        track.times.push(time);
        track.placements.push(placement);
        track.poses.push(
            self.pose(instance)
                .iter()
                .map(|transform| (transform.rotation, transform.translation))
                .collect(),
        );
        let mut weights = vec![0.0; self.clips.iter().map(|clip| clip.cloth.len()).sum()];
        if weights.is_empty() {
            return;
        }
        for ((motion, phase), fraction) in
            instance.motions.into_iter().zip([1.0 - instance.weight, instance.weight])
        {
            let clip = self.clip(motion);
            let first: usize = self
                .clips
                .iter()
                .take_while(|it| it.motion != clip.motion)
                .map(|it| it.cloth.len())
                .sum();
            let ([from, to], along) = between(clip.cloth.len(), phase);
            weights[first + from] += fraction * (1.0 - along);
            weights[first + to] += fraction * along;
        }
        track.morphs.push(weights);
    }

    fn model(&self) -> (SkinnedModel, Vec<PartKey>) {
        let frames: Vec<&Vec<Vec3>> = self.clips.iter().flat_map(|clip| &clip.cloth).collect();
        let mut parts = BTreeMap::<PartKey, (SkinnedPart, FxHashMap<u32, u32>)>::new();
        for triangle in &self.mesh.triangles {
            let first = self.mesh.corner(triangle[0]);
            let is_cloth =
                triangle.iter().all(|&it| self.mesh.corner(it).particle != Vertex::NO_PARTICLE);
            let new = || {
                (SkinnedPart::new(if is_cloth { frames.len() } else { 0 }), FxHashMap::default())
            };
            let (part, numbers) =
                parts.entry((first.dye, first.texture, is_cloth)).or_insert_with(new);
            let triangle = triangle.map(|index| {
                *numbers.entry(index).or_insert_with(|| {
                    let own = self.mesh.corner(index);
                    let uv = if own.texture == Vertex::NO_TEXTURE {
                        own.fabric_uv / Pattern::REPEAT
                    } else {
                        own.uv
                    };
                    let mut vertex = flaneur_asset::Vertex::new(own.position, own.normal, uv);
                    vertex.tint = own.color.map(|it| (u16::from(it).pow(2) / 255) as u8);
                    part.primitive.vertices.push(vertex);
                    part.joint_weights.push((own.joints, own.weights));
                    for (shape, frame) in part.morphs.iter_mut().zip(&frames) {
                        shape.push(frame[usize::from(own.particle)] - own.position);
                    }
                    part.joint_weights.len() as u32 - 1
                })
            });
            part.primitive.triangles.push(triangle);
        }
        let mut model = SkinnedModel::default();
        model.joints = self
            .joints
            .iter()
            .map(|it| (it.name.clone(), it.parent.map(usize::from), it.pivot))
            .collect();
        let keys = parts.keys().copied().collect();
        model.parts = parts.into_values().map(|it| it.0).collect();
        (model, keys)
    }
}
