//! Stacks the textures of several materials into one tall picture: a trim sheet.
//!
//! Each row spans the picture's width, so it still repeats sideways. It cannot repeat downwards, so
//! a face that is taller than its row is cut into bands.

use flaneur_asset::{MapKind, Material, Primitive, Vertex, clip_face};
use glam::{Affine2, Vec2};
use image::{Rgb, RgbImage};

use super::canvas::SIDE;

/// The height of an atlas, in texels. Every current graphics card takes a texture of this size.
const HEIGHT: u32 = 8192;
/// A row's texture continues for this many texels above and below it, so that filtering does not
/// mix it with its neighbours.
const PADDING: u32 = 8;

/// The part of an atlas that stands for one material.
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// Its first texel row after the padding.
    top: u32,
    /// How many times it holds the texture, one below the other. It is 0 for a plain material.
    repeats: u32,
    repeats_from_uv: Affine2,
}

/// Returns a white material that holds each of the `sources`, and their rows. They must fit.
pub(super) fn stack(name: &str, sources: &[&Material], repeats: u32) -> (Material, Vec<Row>) {
    let mut height = 0;
    let row = |source: &&Material| {
        let (map, top) = (source.map(MapKind::Color), height + PADDING);
        let repeats = map.map_or(0, |_| repeats);
        height = top + repeats * SIDE + PADDING;
        Row { top, repeats, repeats_from_uv: map.map_or(Affine2::ZERO, |it| it.picture_from_uv()) }
    };
    let rows: Vec<Row> = sources.iter().map(row).collect();
    let mut atlas = Material::new(name, [1.0; 3]);
    atlas.roughness = 1.0;
    for (kind, neutral) in [
        (MapKind::Color, [255; 3]),
        (MapKind::MetallicRoughness, [255; 3]),
        (MapKind::Normal, [128, 128, 255]),
    ] {
        let mut picture = RgbImage::from_pixel(SIDE, HEIGHT, Rgb(neutral));
        for (source, row) in sources.iter().zip(&rows) {
            let factor = if kind == MapKind::MetallicRoughness { source.roughness } else { 1.0 };
            let pixels = source.map(kind).map(|it| it.texture.pixels());
            for y in row.top - PADDING..row.top + row.repeats * SIDE + PADDING {
                for x in 0..SIDE {
                    let texel = pixels.map(|it| it.get_pixel(x, (y + SIDE - row.top) % SIDE));
                    let [r, g, b] = texel.map_or(neutral, |it| [it[0], it[1], it[2]]);
                    picture.put_pixel(x, y, Rgb([r, (f32::from(g) * factor).round() as u8, b]));
                }
            }
        }
        *atlas.map_mut(kind) = Some(super::map(name, kind, picture));
    }
    (atlas, rows)
}

impl Row {
    /// Adds a convex face of the row's material to a primitive of the atlas.
    pub fn add_face(&self, target: &mut Primitive, mut face: Vec<Vertex>) {
        /// A face may reach this share of a repeat into the padding without being cut.
        const SLACK: f32 = 0.004;
        face.iter_mut().for_each(|it| it.uv = self.repeats_from_uv.transform_point2(it.uv));
        let lowest = face.iter().map(|it| it.uv).fold(Vec2::MAX, Vec2::min);
        let mut first = (lowest + SLACK).floor();
        loop {
            let cut = first.y + self.repeats as f32;
            let is_last = face.iter().all(|it| it.uv.y <= cut + SLACK);
            let mut band = if is_last {
                std::mem::take(&mut face)
            } else {
                clip_face(&face, |it| cut - it.uv.y)
            };
            for vertex in &mut band {
                let within = vertex.uv - first;
                vertex.uv =
                    within.with_y((self.top as f32 + within.y * SIDE as f32) / HEIGHT as f32);
            }
            target.add_face(&band);
            if is_last {
                return;
            }
            (face, first.y) = (clip_face(&face, |it| it.uv.y - cut), cut);
        }
    }
}
