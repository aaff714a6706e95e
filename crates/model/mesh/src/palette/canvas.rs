//! A small painter for tileable textures. Coordinates are in metres, with y up.

use flaneur_asset::Texture;
use glam::{Vec2, Vec3, Vec4};
use image::{GrayImage, Luma, Rgb, RgbImage};

/// The width and the height of a texture, in texels.
const SIDE: u32 = 256;

/// Converts `0xRRGGBB` to sRGB components from 0 to 1.
pub(super) fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    Vec3::new(r.into(), g.into(), b.into()) / 255.0
}

/// Hashes a grid cell to a number from -1 to 1.
pub(super) fn jitter(x: i32, y: i32) -> f32 {
    let mixed =
        (x as u32).wrapping_mul(0x9e37_79b1) ^ (y as u32).wrapping_mul(0x85eb_ca77) ^ 0x5bd1_e995;
    let mixed = (mixed ^ (mixed >> 15)).wrapping_mul(0xc2b2_ae3d);
    ((mixed ^ (mixed >> 13)).wrapping_mul(0x27d4_eb2f) >> 8) as f32 / (1 << 23) as f32 - 1.0
}

/// Value noise from -1 to 1 that tiles the unit square, with `cells` grid cells per side.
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

/// Lays bricks or slabs in courses over the unit square, with every other course shifted by
/// `stagger` of a brick. Returns a hash from -1 to 1 of the brick at `at`, and the position within
/// that brick.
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
    /// Creates a fully rough canvas, coloured by a function on the unit square.
    pub fn new(size: Vec2, color: impl Fn(Vec2) -> Vec3) -> Self {
        let centre = |index: u32| {
            (Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5) / SIDE as f32
        };
        Self {
            size,
            texels: (0..SIDE * SIDE).map(|index| color(centre(index)).extend(1.0)).collect(),
        }
    }

    /// Applies `change` to the texels in a rectangle, blending by coverage at its edges. `change`
    /// receives the texel and its position in the rectangle, from 0 to 1.
    fn apply(&mut self, [left, bottom, right, top]: [f32; 4], change: impl Fn(Vec4, Vec2) -> Vec4) {
        let [low, high] = [Vec2::new(left, bottom), Vec2::new(right, top)]
            .map(|corner| corner / self.size * SIDE as f32);
        for y in low.y as u32..(high.y.ceil() as u32).min(SIDE) {
            for x in low.x as u32..(high.x.ceil() as u32).min(SIDE) {
                let at = Vec2::new(x as f32, y as f32);
                let cover = (high.min(at + 1.0) - low.max(at)).element_product();
                let position = ((at + 0.5 - low) / (high - low)).clamp(Vec2::ZERO, Vec2::ONE);
                let texel = &mut self.texels[(y * SIDE + x) as usize];
                *texel = texel.lerp(change(*texel, position), cover);
            }
        }
    }

    pub fn fill(&mut self, area: [f32; 4], color: Vec3) {
        self.apply(area, |_, _| color.extend(1.0));
    }

    /// Blends a colour into an area but keeps its roughness, as for objects behind glass.
    pub fn stain(&mut self, area: [f32; 4], color: Vec3, strength: f32) {
        self.apply(area, |texel, _| texel.truncate().lerp(color, strength).extend(texel.w));
    }

    /// Paints the shadow under a ledge, darkest at the top.
    pub fn shadow(&mut self, area: [f32; 4], depth: f32) {
        self.apply(area, |texel, position| {
            (texel.truncate() * (1.0 - depth * position.y)).extend(texel.w)
        });
    }

    pub fn glaze(&mut self, area: [f32; 4], color: Vec3) {
        self.apply(area, |_, position| (color * (0.8 + 0.4 * position.y)).extend(0.1));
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
