//! A small painter for tileable textures. Coordinates are in metres, with y up.

use glam::{Vec2, Vec3, Vec4};
use image::{Rgb, RgbImage};

use super::Pattern;

/// The width and the height of a texture, in texels.
pub(super) const SIDE: u32 = 256;
/// A filled area stands out from what lies below it by this much, in metres.
const MOULDING_M: f32 = 0.012;
/// Glass lies this far behind the wall's face, in metres.
const REVEAL_M: f32 = 0.04;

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
    /// How far each texel stands out, in metres.
    heights: Vec<f32>,
}

impl Canvas {
    /// Creates a fully rough canvas of one colour.
    pub fn plain(size: Vec2, color: Vec3) -> Self {
        let count = (SIDE * SIDE) as usize;
        Self { size, texels: vec![color.extend(1.0); count], heights: vec![0.0; count] }
    }

    /// Creates a fully rough canvas with one repeat of a pattern, multiplied by a colour.
    pub fn patterned(pattern: Pattern, color: Vec3) -> Self {
        let texel = |index: u32| {
            let centre = Vec2::new((index % SIDE) as f32, (index / SIDE) as f32) + 0.5;
            let shade = pattern.shade(centre / SIDE as f32);
            ((color * shade).extend(1.0), (shade.y - Pattern::MEAN) * pattern.relief())
        };
        let (texels, heights) = (0..SIDE * SIDE).map(texel).unzip();
        Self { size: Vec2::splat(pattern.side()), texels, heights }
    }

    /// The texels in a rectangle: the index of each, the share of it that is covered, and its
    /// position in the rectangle, from 0 to 1.
    fn covered(
        &self,
        [left, bottom, right, top]: [f32; 4],
    ) -> impl Iterator<Item = (usize, f32, Vec2)> + use<> {
        let [low, high] = [Vec2::new(left, bottom), Vec2::new(right, top)]
            .map(|corner| corner / self.size * SIDE as f32);
        let span = move |axis: usize| low[axis] as u32..(high[axis].ceil() as u32).min(SIDE);
        span(1).flat_map(move |y| span(0).map(move |x| (x, y))).map(move |(x, y)| {
            let at = Vec2::new(x as f32, y as f32);
            let cover = (high.min(at + 1.0) - low.max(at)).element_product();
            let position = ((at + 0.5 - low) / (high - low)).clamp(Vec2::ZERO, Vec2::ONE);
            ((y * SIDE + x) as usize, cover, position)
        })
    }

    /// Applies `change` to the texels in a rectangle, blending by coverage at its edges. `change`
    /// receives the texel and its position in the rectangle, from 0 to 1.
    fn apply(&mut self, area: [f32; 4], change: impl Fn(Vec4, Vec2) -> Vec4) {
        for (index, cover, position) in self.covered(area) {
            let texel = &mut self.texels[index];
            *texel = texel.lerp(change(*texel, position), cover);
        }
    }

    /// Makes a rectangle flat, at a height in metres.
    fn level(&mut self, area: [f32; 4], height: f32) {
        for (index, cover, _) in self.covered(area) {
            self.heights[index] += (height - self.heights[index]) * cover;
        }
    }

    /// Paints a flat piece that stands out from the lowest point behind it.
    pub fn fill(&mut self, area: [f32; 4], color: Vec3) {
        self.apply(area, |_, _| color.extend(1.0));
        let behind = self.covered(area).map(|it| self.heights[it.0]).reduce(f32::min);
        self.level(area, behind.unwrap_or_default() + MOULDING_M);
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
        self.level(area, -REVEAL_M);
    }

    /// A picture of a value from 0 to 1 for each texel, whose row is counted from the bottom.
    fn picture(value: impl Fn([u32; 2]) -> Vec3) -> RgbImage {
        RgbImage::from_fn(SIDE, SIDE, |x, y| {
            Rgb(value([x, SIDE - 1 - y]).to_array().map(|part| (part * 255.0 + 0.5) as u8))
        })
    }

    fn index([x, y]: [u32; 2]) -> usize {
        (y % SIDE * SIDE + x % SIDE) as usize
    }

    pub fn colors(&self) -> RgbImage {
        Self::picture(|at| self.texels[Self::index(at)].truncate())
    }

    /// The roughness in green, unless all of the canvas is fully rough.
    pub fn roughness(&self) -> Option<RgbImage> {
        let is_needed = self.texels.iter().any(|texel| texel.w < 0.99);
        is_needed.then(|| Self::picture(|at| Vec3::ONE.with_y(self.texels[Self::index(at)].w)))
    }

    /// The normal map, by central differences of the heights.
    pub fn normals(&self) -> RgbImage {
        /// Slopes are rounded to multiples of this, which makes the picture's file far smaller.
        const STEP: f32 = 1.0 / 32.0;
        let height = |x, y| self.heights[Self::index([x, y])];
        Self::picture(|[x, y]| {
            let fall = Vec2::new(
                height(x + SIDE - 1, y) - height(x + 1, y),
                height(x, y + SIDE - 1) - height(x, y + 1),
            );
            let slope = fall / (2.0 * self.size / SIDE as f32);
            ((slope / STEP).round() * STEP).extend(1.0).normalize() * 0.5 + 0.5
        })
    }
}

/// The rectangle with each edge moved outward.
pub(super) fn grown([left, bottom, right, top]: [f32; 4], by: f32) -> [f32; 4] {
    [left - by, bottom - by, right + by, top + by]
}
