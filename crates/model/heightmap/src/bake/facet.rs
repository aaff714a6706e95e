//! Triangles on the fixed grid that both bakers draw them on.
//!
//! Corners are snapped, and long edges halved, in the world's frame and never in a tile's. Heights
//! are then integer sums. So a cell gets the same surfaces in any tile, in any order, on any device.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec2, IVec2, IVec3, Vec3Swizzles};

use crate::settings::millimetres;
use crate::{Error, Settings, Triangle};

/// Corners lie on a grid of two to this power parts of a cell, as a rasteriser's do.
pub(super) const PARTS_SHIFT: i32 = 8;
pub(super) const PARTS: i32 = 1 << PARTS_SHIFT;
/// No facet is more cells across than this, so that no rasteriser has to clip one.
pub(super) const LONGEST: i32 = 256;
/// The farthest cell from the origin.
pub(crate) const MAX_CELL: f64 = (1 << 21) as f64;
/// The greatest height or depth, in metres.
const MAX_HEIGHT: f64 = 100_000.0;
/// A steep triangle is a wall if it is narrower than this many cells from above, or rises by more
/// than this many metres over a cell. Any other is sure to be found at the cells' middles.
const WALL_WIDTH: f64 = 2.0;
const WALL_RISE: f64 = 0.5;
/// An underside is lowered by this many millimetres, to lie under the top of the same sheet.
const UNDERSIDE: i32 = 2;

/// What a surface is, in the three lowest bits of its key. The height is above them.
pub(super) mod face {
    pub const BITS: i32 = 3;
    pub const SOLID: i32 = 1;
    pub const KIND: i32 = 6;
    pub const DOWN: i32 = 0;
    pub const UNREACHABLE: i32 = 2;
    pub const STEEP: i32 = 4;
    pub const FLOOR: i32 = 6;
}

/// As `bake.wgsl` declares it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Facet {
    /// Anticlockwise from above: x and y in parts of a cell, and z in millimetres.
    pub corners: [IVec3; 3],
    /// At cell (x, y) the height is `lowest + ((x * plane.x + y * plane.y + plane.z) >> shift)`,
    /// in arithmetic that wraps.
    pub plane: IVec3,
    pub shift: i32,
    pub lowest: i32,
    pub highest: i32,
    pub face: i32,
    pub is_wall: u32,
}

impl Facet {
    /// Adds the facets of a triangle that touch the cells from `first` to `last`.
    pub fn cut(
        triangle: &Triangle,
        settings: &Settings,
        [first, last]: [IVec2; 2],
        facets: &mut Vec<Self>,
    ) -> Result<(), Error> {
        let mut corners = triangle.corners();
        let reach = DVec3::new(MAX_CELL * settings.cell, MAX_CELL * settings.cell, MAX_HEIGHT);
        if let Some(far) = corners.iter().find(|corner| !corner.abs().cmple(reach).all()) {
            let limit = format!("the limit is {:.0} m across and {:.0} m up", reach.x, reach.z);
            return Err(Error::Limit(format!("a corner lies at {far:.0}, and {limit}")));
        }
        // The same triangle must round the same way from whichever corner it is listed.
        let is_first =
            |it: &usize| corners.iter().all(|other| corners[*it].to_array() <= other.to_array());
        let start = (0..3).find(is_first).unwrap_or(0);
        corners.rotate_left(start);
        let (face, is_wall) = classify(triangle, corners, settings);
        let lift = if face & face::KIND == face::DOWN { -UNDERSIDE } else { 0 };
        let snap = |corner: DVec3| {
            let parts = (corner.xy() / settings.cell * f64::from(PARTS)).round().as_ivec2();
            parts.extend(millimetres(corner.z) + lift)
        };

        let (mut next, mut waiting) = (Some(corners.map(snap)), Vec::new());
        while let Some(mut corners) = next.take().or_else(|| waiting.pop()) {
            let [low, high] = cells(&corners);
            if low.cmpgt(last).any() || high.cmplt(first).any() {
                continue;
            }
            let length =
                |at: &usize| (corners[*at] - corners[(at + 1) % 3]).xy().abs().max_element();
            let longest = (0..3).max_by_key(length).unwrap_or(0);
            if length(&longest) <= LONGEST * PARTS {
                facets.extend(Self::new(corners, face, is_wall));
                continue;
            }
            corners.rotate_left(longest);
            let [a, b, c] = corners;
            let middle = (a + b) >> 1;
            waiting.extend([[a, middle, c], [middle, b, c]]);
        }
        Ok(())
    }

    fn new(mut corners: [IVec3; 3], face: i32, is_wall: bool) -> Option<Self> {
        if twice_area(&corners) < 0 {
            corners.swap(1, 2);
        }
        let heights = IVec3::from(corners.map(|corner| corner.z));
        let (lowest, highest) = (heights.min_element(), heights.max_element());
        let shift = ((highest - lowest).leading_zeros() as i32 - 2).min(16);
        let area = twice_area(&corners);
        let [a, b, c] = corners.map(|corner| corner.as_dvec3());
        let gradient = -(b - a).cross(c - a).xy() / area.max(1) as f64;

        let unit = f64::from(1 << shift);
        let wrapped = |value: f64| (value * unit).round() as i64 as i32;
        let anchor = corners[0].xy() >> PARTS_SHIFT;
        let to_middle = (anchor * PARTS + PARTS / 2).as_dvec2() - a.xy();
        let at_anchor = wrapped(a.z - f64::from(lowest) + gradient.dot(to_middle) + 0.5);
        let per_cell = IVec2::from((gradient * f64::from(PARTS)).to_array().map(wrapped));
        let moved = per_cell.wrapping_mul(anchor);
        let plane = per_cell.extend(at_anchor.wrapping_sub(moved.x).wrapping_sub(moved.y));
        let facet = Self { corners, plane, shift, lowest, highest, face, is_wall: is_wall.into() };
        (area > 0 || is_wall).then_some(facet)
    }

    /// The first and the last cell of its bounds.
    pub fn cells(&self) -> [IVec2; 2] {
        cells(&self.corners)
    }

    pub fn has_area(&self) -> bool {
        twice_area(&self.corners) > 0
    }

    /// The height and face of its surface over the middle of a cell.
    pub fn key_at(&self, cell: IVec2) -> i32 {
        let product = self.plane.xy().wrapping_mul(cell);
        let rise = product.x.wrapping_add(product.y).wrapping_add(self.plane.z) >> self.shift;
        (self.lowest + rise.max(0).min(self.highest - self.lowest)) << face::BITS | self.face
    }
}

fn cells([a, b, c]: &[IVec3; 3]) -> [IVec2; 2] {
    [a.min(*b).min(*c), a.max(*b).max(*c)].map(|corner| corner.xy() >> PARTS_SHIFT)
}

fn twice_area([a, b, c]: &[IVec3; 3]) -> i64 {
    let side = |to: &IVec3| I64Vec2::from((to - a).xy());
    side(b).perp_dot(side(c))
}

/// A triangle's face, and whether it is a wall.
fn classify(triangle: &Triangle, [a, b, c]: [DVec3; 3], settings: &Settings) -> (i32, bool) {
    let normal = (b - a).cross(c - a);
    let slope = normal.xy().length() / normal.z.abs();
    // A floor that is modelled at just the limit stays one when its corners are rounded.
    let is_steep = slope > settings.slope_deg.to_radians().tan() + 1e-3;
    let longest =
        [b - a, c - b, a - c].map(|side| side.xy().length()).into_iter().fold(0.0, f64::max);
    let is_narrow = normal.z.abs() <= WALL_WIDTH * settings.cell * longest;
    let kind = match normal.z > 0.0 {
        false => face::DOWN,
        true if !triangle.is_reachable => face::UNREACHABLE,
        true if is_steep => face::STEEP,
        true => face::FLOOR,
    };
    let solid = if triangle.is_solid { face::SOLID } else { 0 };
    (kind | solid, is_steep && (is_narrow || slope * settings.cell > WALL_RISE))
}
