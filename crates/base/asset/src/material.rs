//! Metallic-roughness materials and their textures.

use std::io;
use std::sync::Arc;

use glam::Vec2;
use image::codecs::png::PngEncoder;
use image::{GrayImage, Rgb, RgbImage};

/// The index of a material in its scene.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MaterialId(pub u32);

/// How a surface looks.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Material {
    /// The name in exported files.
    pub name: String,
    /// Linear RGB, multiplied with the texture.
    pub color: [f32; 3],
    /// 0 is a mirror and 1 is matt. A texture's roughness multiplies it.
    pub roughness: f32,
    /// 1 for bare metal.
    pub metallic: f32,
    /// The picture that repeats over the surface.
    pub texture: Option<Arc<Texture>>,
    /// The span of texture coordinates that one copy of the texture covers.
    pub repeat: Vec2,
    /// Whether back faces are drawn too.
    pub two_sided: bool,
}

impl Material {
    /// A matt material of one linear colour.
    pub fn new(name: impl Into<String>, color: [f32; 3]) -> Self {
        Self {
            name: name.into(),
            color,
            roughness: 0.9,
            metallic: 0.0,
            texture: None,
            repeat: Vec2::ONE,
            two_sided: false,
        }
    }

    /// The sRGB colour at a vertex, including the vertex's tint and texel.
    pub fn srgb_at(&self, vertex: &crate::Vertex) -> [u8; 3] {
        let texel = self.texture.as_ref().and_then(|texture| {
            let (at, (width, height)) =
                ((vertex.uv / self.repeat).fract_gl(), texture.color.dimensions());
            texture
                .color
                .get_pixel_checked((at.x * width as f32) as u32, (at.y * height as f32) as u32)
        });
        let texel = texel.map_or([255; 3], |texel| texel.0);
        std::array::from_fn(|channel| {
            let linear = self.color[channel] * f32::from(vertex.tint[channel]) / 255.0;
            (linear.powf(1.0 / 2.2) * f32::from(texel[channel])) as u8
        })
    }
}

/// The pictures of a material. Row 0 lies at texture coordinate v = 0, as in glTF.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Texture {
    /// Names the image in exported files.
    pub name: String,
    /// Base colour, sRGB.
    pub color: RgbImage,
    /// Roughness, where it varies.
    pub roughness: Option<GrayImage>,
}

impl Texture {
    /// A texture with uniform roughness.
    pub fn new(name: impl Into<String>, color: RgbImage) -> Self {
        Self { name: name.into(), color, roughness: None }
    }

    /// The colour picture multiplied by a linear colour.
    pub(crate) fn tinted(&self, color: [f32; 3]) -> Self {
        let factors = color.map(|channel| channel.powf(1.0 / 2.2));
        let mut picture = self.color.clone();
        for pixel in picture.pixels_mut() {
            pixel.0 = std::array::from_fn(|i| (f32::from(pixel.0[i]) * factors[i]).round() as u8);
        }
        Self::new(&self.name, picture)
    }

    pub(crate) fn color_png(&self) -> io::Result<Vec<u8>> {
        png(&self.color)
    }

    /// glTF reads roughness from green and metalness from blue.
    pub(crate) fn metallic_roughness_png(&self) -> Option<io::Result<Vec<u8>>> {
        let roughness = self.roughness.as_ref()?;
        let pixel = |x, y| Rgb([255, roughness.get_pixel(x, y).0[0], 255]);
        Some(png(&RgbImage::from_fn(roughness.width(), roughness.height(), pixel)))
    }
}

fn png(image: &RgbImage) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    image.write_with_encoder(PngEncoder::new(&mut bytes)).map_err(io::Error::other)?;
    Ok(bytes)
}

/// Decodes one sRGB channel to linear light.
pub fn linear_from_srgb(channel: u8) -> f32 {
    let encoded = f32::from(channel) / 255.0;
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
