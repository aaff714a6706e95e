//! The software rasteriser: the reference implementation, and the fallback where there is no
//! graphics adapter.

use glam::{I64Vec2, IVec2, Vec2, Vec3, Vec3Swizzles};

use super::facet::{Facet, SUBCELLS};
use super::fragments::Fragments;
use crate::tile::{TILE, Tile};

/// Rasterises the facets that touch a tile. `first` is the tile's south-west cell.
pub(super) fn draw<'a>(facets: impl Iterator<Item = &'a Facet>, first: IVec2) -> Fragments {
    let mut fragments = Fragments::empty();
    for facet in facets {
        let [low, high] = facet.cells();
        let (low, high) = (low.max(first), high.min(first + TILE - 1));
        for y in low.y..=high.y {
            let [from, to] = covered(facet, y);
            for cell in (from.max(low.x)..to.min(high.x + 1)).map(|x| IVec2::new(x, y)) {
                fragments.add_surface(Tile::index_of(cell), facet.key_at(cell));
            }
            let Some([from, to]) = (facet.is_wall != 0).then(|| touched(facet, y)) else {
                continue;
            };
            for cell in (from.max(low.x)..=to.min(high.x)).map(|x| IVec2::new(x, y)) {
                if let Some(heights) = heights_within(facet, cell) {
                    fragments.add_wall(Tile::index_of(cell), heights);
                }
            }
        }
    }
    fragments
}

/// Returns the half-open range of cells in a row whose centres a facet covers. A centre exactly on
/// an edge belongs to the facet east or north of it, which matches a GPU's fill rule.
fn covered(facet: &Facet, row: i32) -> [i32; 2] {
    let (subcells, y) = (i64::from(SUBCELLS), i64::from(row * SUBCELLS + SUBCELLS / 2));
    let mut range = [0; 2];
    for index in (0..3).filter(|_| facet.has_area()) {
        let [from, to] = [index, (index + 1) % 3].map(|it| I64Vec2::from(facet.corners[it].xy()));
        let is_east = to.y > from.y;
        let [south, north] = if is_east { [from, to] } else { [to, from] };
        if (south.y..north.y).contains(&y) {
            let along = north - south;
            let x = (south.x - subcells / 2) * along.y + along.x * (y - south.y);
            range[usize::from(is_east)] = -(-x).div_euclid(along.y * subcells) as i32;
        }
    }
    range
}

/// Returns the first and the last cell in a row that a facet may touch.
fn touched(facet: &Facet, row: i32) -> [i32; 2] {
    let first = facet.cells()[0].x;
    let corners = relative(facet, IVec2::new(first, row));
    let (mut west, mut east) = (f32::MAX, f32::MIN);
    for index in 0..3 {
        let (from, to) = (corners[index], corners[(index + 1) % 3]);
        let [enter, leave] = within_band(from.y, to.y);
        for fraction in [enter.max(0.0), leave.min(1.0)]
            .into_iter()
            .filter(|_| enter.max(0.0) <= leave.min(1.0))
        {
            let x = from.x + (to.x - from.x) * fraction;
            (west, east) = (west.min(x), east.max(x));
        }
    }
    if west > east { [0, -1] } else { [first + (west - 0.01) as i32, first + (east + 0.01) as i32] }
}

/// Returns a facet's corners: x and y in cells from the corner of `cell`, and z in millimetres
/// above the lowest. An offset of half a subcell keeps them off cell boundaries, so that a wall on
/// a boundary falls in exactly one cell.
fn relative(facet: &Facet, cell: IVec2) -> [Vec3; 3] {
    facet.corners.map(|corner| {
        let at = ((corner.xy() - cell * SUBCELLS).as_vec2() + 0.5) / SUBCELLS as f32;
        at.extend((corner.z - facet.lowest) as f32)
    })
}

/// Returns the parameters t at which `from + t * (to - from)` enters and leaves the range 0..1.
fn within_band(from: f32, to: f32) -> [f32; 2] {
    let run = if to == from { 1e-20 } else { to - from };
    let [a, b] = [-from / run, (1.0 - from) / run];
    [a.min(b), a.max(b)]
}

/// Returns the height range of a facet within a cell. The extremes are on an edge of the facet or
/// above a corner of the cell.
fn heights_within(facet: &Facet, cell: IVec2) -> Option<[i32; 2]> {
    let [a, b, c] = relative(facet, cell);
    let (mut low, mut high) = (f32::MAX, f32::MIN);
    let mut include = |height: f32| (low, high) = (low.min(height), high.max(height));
    for (from, to) in [(a, b), (b, c), (c, a)] {
        let (x, y) = (within_band(from.x, to.x), within_band(from.y, to.y));
        let (enter, leave) = (x[0].max(y[0]).max(0.0), x[1].min(y[1]).min(1.0));
        if enter <= leave {
            [enter, leave]
                .into_iter()
                .for_each(|fraction| include(from.z + (to.z - from.z) * fraction));
        }
    }
    for corner in [Vec2::ZERO, Vec2::X, Vec2::Y, Vec2::ONE] {
        let weight = |(from, to): (Vec3, Vec3)| (to - from).xy().perp_dot(corner - from.xy());
        let weights = Vec3::from([(b, c), (c, a), (a, b)].map(weight));
        if weights.min_element() > 0.0 {
            include(weights.dot(Vec3::new(a.z, b.z, c.z)) / weights.element_sum());
        }
    }
    (low <= high).then(|| [low, high].map(|height| facet.lowest + (height + 0.5) as i32))
}
