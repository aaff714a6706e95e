//! Facets: triangles in the fixed-point form that both rasterisers draw.
//!
//! Corners are snapped to a grid, and long edges are bisected, in the world's frame and never in a
//! tile's. Heights then come from integer arithmetic. So a cell gets the same surfaces regardless
//! of the tile, the drawing order and the device.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, I64Vec2, IVec2, IVec3, Vec3Swizzles};

use crate::settings::millimetres;
use crate::{Error, Settings, Triangle};

/// The bits of sub-cell precision to which corners are snapped, like a GPU's sub-pixel precision.
pub(super) const SUBCELL_BITS: i32 = 8;
/// The number of subcells along the side of a cell.
pub(super) const SUBCELLS: i32 = 1 << SUBCELL_BITS;
/// The greatest extent of a facet, in cells. It is small enough that no rasteriser has to clip one.
pub(super) const MAX_FACET_CELLS: i32 = 256;
/// The greatest distance from the origin, in cells.
pub(crate) const MAX_CELL: f64 = (1 << 21) as f64;
/// The greatest height or depth, in metres.
const MAX_HEIGHT: f64 = 100_000.0;
/// A steep triangle narrower than this in plan view, in cells, is a wall: sampling at cell centres
/// could miss it.
const WALL_WIDTH: f64 = 2.0;
/// A steep triangle that rises by more than this over one cell, in metres, is also a wall.
const WALL_RISE: f64 = 0.5;
/// A downward face is lowered by this many millimetres, so that it sorts below the upward face of
/// the same double-sided surface.
const UNDERSIDE_OFFSET: i32 = 2;

/// The flags in the low bits of a surface's key. The higher bits hold its height in millimetres.
pub(super) mod face {
    /// The number of flag bits.
    pub const BITS: i32 = 3;
    /// Set for a face of a closed solid.
    pub const SOLID: i32 = 1;
    /// The mask of the bits that hold one of the four kinds below.
    pub const KIND: i32 = 6;
    /// The surface faces down.
    pub const DOWN: i32 = 0;
    /// The surface faces up, but is marked as unreachable.
    pub const UNREACHABLE: i32 = 2;
    /// The surface faces up, but is too steep to walk on.
    pub const STEEP: i32 = 4;
    /// The surface can be walked on, if it has headroom.
    pub const FLOOR: i32 = 6;
}

/// A snapped triangle. The layout matches `Facet` in `bake.wgsl`.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Facet {
    /// Anticlockwise from above: x and y in subcells, and z in millimetres.
    pub corners: [IVec3; 3],
    /// The height at cell (x, y) is `lowest + ((x * plane.x + y * plane.y + plane.z) >> shift)`, in
    /// wrapping arithmetic.
    pub plane: IVec3,
    pub shift: i32,
    pub lowest: i32,
    pub highest: i32,
    pub face: i32,
    pub is_wall: u32,
}

impl Facet {
    /// Splits a triangle into facets, and appends those that touch the cells from `first` to
    /// `last`. Fails if a corner is too far from the origin.
    pub fn subdivide(
        triangle: &Triangle,
        settings: &Settings,
        [first, last]: [IVec2; 2],
        facets: &mut Vec<Self>,
    ) -> Result<(), Error> {
        let mut corners = triangle.corners();
        let limits = DVec3::new(MAX_CELL * settings.cell, MAX_CELL * settings.cell, MAX_HEIGHT);
        if let Some(far) = corners.iter().find(|corner| !corner.abs().cmple(limits).all()) {
            let limit = format!("the limit is {:.0} m across and {:.0} m up", limits.x, limits.z);
            return Err(Error::Limit(format!("a corner lies at {far:.0}, and {limit}")));
        }
        // Start at a canonical corner, so that rounding does not depend on the order of the
        // corners.
        let is_first =
            |it: &usize| corners.iter().all(|other| corners[*it].to_array() <= other.to_array());
        let start = (0..3).find(is_first).unwrap_or(0);
        corners.rotate_left(start);
        let (face, is_wall) = classify(triangle, corners, settings);
        let lift = if face & face::KIND == face::DOWN { -UNDERSIDE_OFFSET } else { 0 };
        let snap = |corner: DVec3| {
            let subcells = (corner.xy() / settings.cell * f64::from(SUBCELLS)).round().as_ivec2();
            subcells.extend(millimetres(corner.z) + lift)
        };

        let (mut next, mut stack) = (Some(corners.map(snap)), Vec::new());
        while let Some(mut corners) = next.take().or_else(|| stack.pop()) {
            let [low, high] = cells(&corners);
            if low.cmpgt(last).any() || high.cmplt(first).any() {
                continue;
            }
            let length =
                |at: &usize| (corners[*at] - corners[(at + 1) % 3]).xy().abs().max_element();
            let longest = (0..3).max_by_key(length).unwrap_or(0);
            if length(&longest) <= MAX_FACET_CELLS * SUBCELLS {
                facets.extend(Self::new(corners, face, is_wall));
                continue;
            }
            corners.rotate_left(longest);
            let [a, b, c] = corners;
            let middle = (a + b) >> 1;
            stack.extend([[a, middle, c], [middle, b, c]]);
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
        let anchor = corners[0].xy() >> SUBCELL_BITS;
        let to_middle = (anchor * SUBCELLS + SUBCELLS / 2).as_dvec2() - a.xy();
        let at_anchor = wrapped(a.z - f64::from(lowest) + gradient.dot(to_middle) + 0.5);
        let per_cell = IVec2::from((gradient * f64::from(SUBCELLS)).to_array().map(wrapped));
        let moved = per_cell.wrapping_mul(anchor);
        let plane = per_cell.extend(at_anchor.wrapping_sub(moved.x).wrapping_sub(moved.y));
        let facet = Self { corners, plane, shift, lowest, highest, face, is_wall: is_wall.into() };
        (area > 0 || is_wall).then_some(facet)
    }

    /// The south-west and north-east cells of the facet's bounding box.
    pub fn cells(&self) -> [IVec2; 2] {
        cells(&self.corners)
    }

    pub fn has_area(&self) -> bool {
        twice_area(&self.corners) > 0
    }

    /// Returns the key (height and face flags) of the facet's surface at the centre of a cell.
    pub fn key_at(&self, cell: IVec2) -> i32 {
        let product = self.plane.xy().wrapping_mul(cell);
        let rise = product.x.wrapping_add(product.y).wrapping_add(self.plane.z) >> self.shift;
        (self.lowest + rise.max(0).min(self.highest - self.lowest)) << face::BITS | self.face
    }
}

fn cells([a, b, c]: &[IVec3; 3]) -> [IVec2; 2] {
    [a.min(*b).min(*c), a.max(*b).max(*c)].map(|corner| corner.xy() >> SUBCELL_BITS)
}

fn twice_area([a, b, c]: &[IVec3; 3]) -> i64 {
    let side = |to: &IVec3| I64Vec2::from((to - a).xy());
    side(b).perp_dot(side(c))
}

/// Returns a triangle's face flags, and whether it is a wall.
fn classify(triangle: &Triangle, [a, b, c]: [DVec3; 3], settings: &Settings) -> (i32, bool) {
    let normal = (b - a).cross(c - a);
    let slope = normal.xy().length() / normal.z.abs();
    // The tolerance keeps a floor that is modelled at exactly the limit from becoming too steep
    // through rounding.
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
