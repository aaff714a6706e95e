//! Metallic-roughness materials, as glTF defines them.

use crate::{TextureMap, Vertex};

/// The index of a material in its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub u32);

/// What one of a material's textures holds. It multiplies the material's value of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapKind {
    /// The sRGB colour, and the opacity.
    Color,
    /// The roughness in green, and the metalness in blue.
    MetallicRoughness,
    /// The normal in tangent space, with green towards the top of the picture.
    Normal,
    /// In red, the share of the ambient light that reaches the surface.
    Occlusion,
    /// The sRGB colour of the light that the surface gives off.
    Emission,
}

impl MapKind {
    /// Every kind.
    pub const ALL: [Self; 5] =
        [Self::Color, Self::MetallicRoughness, Self::Normal, Self::Occlusion, Self::Emission];
}

/// What a material's opacity means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is cut away where its opacity is below this.
    Mask(f32),
    /// How much of what lies behind the surface it hides.
    Blend,
}

/// How a surface looks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// The name in exported files.
    pub name: String,
    /// Linear RGB.
    pub color: [f32; 3],
    /// From 0 to 1.
    pub opacity: f32,
    /// What the opacity means.
    pub alpha: Alpha,
    /// 0 is a mirror and 1 is matt.
    pub roughness: f32,
    /// 1 for bare metal.
    pub metallic: f32,
    /// The factor on the normal map's tilt.
    pub normal_scale: f32,
    /// How strongly the occlusion map darkens, from 0 to 1.
    pub occlusion_strength: f32,
    /// The light that it gives off, as linear RGB.
    pub emission: [f32; 3],
    /// Whether back faces are drawn too.
    pub two_sided: bool,
    /// By [`MapKind`].
    maps: [Option<TextureMap>; 5],
}

impl Material {
    /// A matt material of one linear colour.
    pub fn new(name: impl Into<String>, color: [f32; 3]) -> Self {
        Self {
            name: name.into(),
            color,
            opacity: 1.0,
            alpha: Alpha::Opaque,
            roughness: 0.9,
            metallic: 0.0,
            normal_scale: 1.0,
            occlusion_strength: 1.0,
            emission: [0.0; 3],
            two_sided: false,
            maps: Default::default(),
        }
    }

    /// One of its textures.
    pub fn map(&self, kind: MapKind) -> Option<&TextureMap> {
        self.maps[kind as usize].as_ref()
    }

    /// One of its textures, to be set or taken.
    pub fn map_mut(&mut self, kind: MapKind) -> &mut Option<TextureMap> {
        &mut self.maps[kind as usize]
    }

    /// The sRGB colour at a vertex, including the vertex's tint and texel. The vertex must have the
    /// coordinates that the colour map uses: see [`Primitive::vertex_for`](crate::Primitive::vertex_for).
    pub fn srgb_at(&self, vertex: &Vertex) -> [u8; 3] {
        let texel = self.map(MapKind::Color).map_or([255; 4], |map| map.texel_at(vertex.uv));
        std::array::from_fn(|channel| {
            let linear = self.color[channel] * f32::from(vertex.tint[channel]) / 255.0;
            (linear.powf(1.0 / 2.2) * f32::from(texel[channel])) as u8
        })
    }
}

/// Decodes one sRGB channel to linear light.
pub fn linear_from_srgb(channel: u8) -> f32 {
    let encoded = f32::from(channel) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
