//! A small painter for textures that tile. Coordinates are metres, with y up.

use flaneur_asset::Texture;
use glam::{Vec2, Vec3, Vec4};
use image::{GrayImage, Luma, Rgb, RgbImage};

const SIDE: u32 = 256;

/// `0xRRGGBB` as sRGB from 0 to 1.
pub(super) fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

/// A number from -1 to 1 for a cell.
pub(super) fn jitter(x: i32, y: i32) -> f32 {
    let mixed =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77) ^ 0x5bd1_e995;
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0xc2b2_ae3d);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x27d4_eb2f) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Smooth noise from -1 to 1 that repeats over the unit square, with `cells` bumps a side.
pub(super) fn noise(at: Vec2, cells: i32) -> f32 {
    let scaled = at * cells as f32;
    let (cell, t) = (scaled.floor().as_ivec2(), scaled - scaled.floor());
    let t = t * t * (3.0 - 2.0 * t);
    let corner = |x: i32, y: i32| {
        jitter((cell.x + x).rem_euclid(cells), (cell.y + y).rem_euclid(cells) + cells * 64)
    };
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * t.x;
    row(0) + (row(1) - row(0)) * t.y
}

/// Bricks or slabs in rows over the unit square, each row shifted by `stagger` of a piece. Gives a
/// number from -1 to 1 for the piece at a place, and where in the piece that is.
pub(super) fn course(at: Vec2, [columns, rows]: [i32; 2], stagger: f32) -> (f32, Vec2) {
    let y = at.y * rows as f32;
    let x = at.x * columns as f32 + stagger * (y as i32 % 2) as f32;
    (jitter(x as i32 % columns, y as i32), Vec2::new(x.fract(), y.fract()))
}

pub(super) struct Canvas {
    size: Vec2,
    /// Colour and roughness, from the bottom row up.
    texels: Vec<Vec4>,
}

impl Canvas {
    /// A matt canvas, coloured by a function on the unit square.
    pub fn new(size: Vec2, color: impl Fn(Vec2) -> Vec3) -> Self {
        let centre = |index: u32| {
            (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32
        };
        Self {
            size,
            texels: (0..SIDE * SIDE).map(|index| color(centre(index)).extend(1.0)).collect(),
        }
    }

    /// Changes the texels of `[left, bottom, right, top]`, those on its edge in part. `change`
    /// gets the texel and its place in the rectangle, from 0 to 1.
    fn apply(&mut self, [left, bottom, right, top]: [f32; 4], change: impl Fn(Vec4, Vec2) -> Vec4) {
        let [low, high] = [Vec2::new(left, bottom), Vec2::new(right, top)]
            .map(|corner| corner / self.size * SIDE as f32);
        for y in low.y as u32..(high.y.ceil() as u32).min(SIDE) {
            for x in low.x as u32..(high.x.ceil() as u32).min(SIDE) {
                let at = Vec2::new(x as f32, y as f32);
                let cover = (high.min(at + 1.0) - low.max(at)).element_product();
                let place = ((at + 0.5 - low) / (high - low)).clamp(Vec2::ZERO, Vec2::ONE);
                let texel = &mut self.texels[(y * SIDE + x) as usize];
                *texel = texel.lerp(change(*texel, place), cover);
            }
        }
    }

    pub fn fill(&mut self, area: [f32; 4], color: Vec3) {
        self.apply(area, |_, _| color.extend(1.0));
    }

    /// Recolours an area and leaves its roughness, as for what is seen through glass.
    pub fn stain(&mut self, area: [f32; 4], color: Vec3, strength: f32) {
        self.apply(area, |texel, _| texel.truncate().lerp(color, strength).extend(texel.w));
    }

    /// The shadow under a ledge: darkest at the top.
    pub fn shadow(&mut self, area: [f32; 4], depth: f32) {
        self.apply(area, |texel, place| {
            (texel.truncate() * (1.0 - depth * place.y)).extend(texel.w)
        });
    }

    pub fn glaze(&mut self, area: [f32; 4], color: Vec3) {
        self.apply(area, |_, place| (color * (0.8 + 0.4 * place.y)).extend(0.1));
    }

    pub fn into_texture(self, name: &str) -> Texture {
        let bytes = |x: u32, y: u32| {
            self.texels[((SIDE - 1 - y) * SIDE + x) as usize]
                .to_array()
                .map(|part| (part * 255.0 + 0.5) as u8)
        };
        let color = |x, y| {
            let [r, g, b, _] = bytes(x, y);
            Rgb([r, g, b])
        };
        let mut texture = Texture::new(name, RgbImage::from_fn(SIDE, SIDE, color));
        if self.texels.iter().any(|texel| texel.w < 0.99) {
            texture.roughness = Some(GrayImage::from_fn(SIDE, SIDE, |x, y| Luma([bytes(x, y)[3]])));
        }
        texture
    }
}

/// The rectangle with each edge moved outward.
pub(super) fn grown([left, bottom, right, top]: [f32; 4], by: f32) -> [f32; 4] {
    [left - by, bottom - by, right + by, top + by]
}
