//! Pictures, and how they lie on a surface.

use std::borrow::Cow;
use std::io;
use std::sync::Arc;

use glam::{Affine2, Vec2};
use image::buffer::ConvertBuffer;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, RgbImage, RgbaImage};

/// A named picture. Row 0 lies at texture coordinate v = 0, as in glTF.
#[derive(Clone, Debug)]
pub struct Texture {
    /// Names the image in exported files.
    pub name: String,
    pixels: RgbaImage,
    /// The JPEG file that it was read from, which is far smaller than a PNG of its pixels.
    pub(crate) jpeg: Option<Vec<u8>>,
}

impl Texture {
    /// A texture of a picture of any kind.
    pub fn new(name: impl Into<String>, picture: impl Into<DynamicImage>) -> Self {
        Self { name: name.into(), pixels: picture.into().into_rgba8(), jpeg: None }
    }

    /// The picture.
    pub fn pixels(&self) -> &RgbaImage {
        &self.pixels
    }

    /// The picture multiplied by a linear colour.
    pub(crate) fn tinted(&self, color: [f32; 3]) -> Self {
        let mut pixels = self.pixels.clone();
        for (channel, factor) in color.map(|it| it.powf(1.0 / 2.2)).into_iter().enumerate() {
            pixels
                .pixels_mut()
                .for_each(|it| it[channel] = (f32::from(it[channel]) * factor).round() as u8);
        }
        Self::new(&self.name, pixels)
    }

    /// Its file, with the file's media type.
    pub(crate) fn encoded(&self) -> io::Result<(Cow<'_, [u8]>, &'static str)> {
        if let Some(jpeg) = &self.jpeg {
            return Ok((jpeg.into(), "image/jpeg"));
        }
        let mut bytes = Vec::new();
        let encoder =
            PngEncoder::new_with_quality(&mut bytes, CompressionType::Level(2), FilterType::Up);
        let written = if self.pixels.pixels().all(|it| it[3] == u8::MAX) {
            ConvertBuffer::<RgbImage>::convert(&self.pixels).write_with_encoder(encoder)
        } else {
            self.pixels.write_with_encoder(encoder)
        };
        written.map_err(io::Error::other)?;
        Ok((bytes.into(), "image/png"))
    }
}

/// What lies beyond a texture's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// The texels of the edge.
    Clamp,
}

/// A texture as one material uses it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextureMap {
    /// The picture.
    pub texture: Arc<Texture>,
    /// Whether it takes [`Primitive::second_uvs`](crate::Primitive::second_uvs).
    pub uses_second_uvs: bool,
    /// Texture coordinates are multiplied by this first.
    pub scale: Vec2,
    /// They are then turned by this many radians, anticlockwise as the picture is seen.
    pub rotation: f32,
    /// Then this is added.
    pub offset: Vec2,
    /// Along u and along v.
    pub wrap: [Wrap; 2],
}

impl TextureMap {
    /// A texture that repeats, with one copy in each unit square of the first texture coordinates.
    pub fn new(texture: impl Into<Arc<Texture>>) -> Self {
        let (scale, offset, wrap) = (Vec2::ONE, Vec2::ZERO, [Wrap::Repeat; 2]);
        Self { texture: texture.into(), uses_second_uvs: false, scale, rotation: 0.0, offset, wrap }
    }

    /// The same map with one copy in each span of `size` texture coordinates.
    #[must_use]
    pub fn repeating_every(self, size: Vec2) -> Self {
        Self { scale: size.recip(), ..self }
    }

    /// The transform from a vertex's coordinates to those of the picture.
    pub fn picture_from_uv(&self) -> Affine2 {
        // The picture's v runs downward.
        Affine2::from_scale_angle_translation(self.scale, -self.rotation, self.offset)
    }

    /// The nearest texel to a vertex's coordinates.
    pub fn texel_at(&self, uv: Vec2) -> [u8; 4] {
        let (at, pixels) = (self.picture_from_uv().transform_point2(uv), self.texture.pixels());
        let [x, y] = [(0, pixels.width()), (1, pixels.height())].map(|(axis, size)| {
            let share = match self.wrap[axis] {
                Wrap::Repeat => at[axis].rem_euclid(1.0),
                Wrap::Mirror => 1.0 - (at[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => at[axis],
            };
            ((share * size as f32) as u32).min(size.saturating_sub(1))
        });
        pixels.get_pixel_checked(x, y).map_or([255; 4], |texel| texel.0)
    }
}
