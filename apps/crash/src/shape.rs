//! A saloon car of about any number of triangles. It faces +x, and stands on z = 0.
//!
//! The body is the surface of a box of cells, bent into shape, so it is closed and its triangles
//! share their corners.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use glam::{UVec3, Vec2, Vec3};

const HALF_LENGTH_M: f32 = 2.15;
const HALF_WIDTH_M: f32 = 0.88;
const FLOOR_M: f32 = 0.24;
const AXLES_M: [f32; 2] = [-1.3, 1.35];
const WHEEL_RADIUS_M: f32 = 0.31;
const ARCH_RADIUS_M: f32 = 0.36;
const WHEEL_SIDES: u32 = 12;
const WHEEL_TRIANGLES: u32 = 4 * 4 * WHEEL_SIDES;
/// The height of the windows' lower edge along the car, as `[x, z]` in metres.
const WAIST: [[f32; 2]; 4] = [[-2.15, 0.82], [-1.8, 0.92], [1.5, 0.86], [2.15, 0.68]];
/// The height of the roof above that edge, as `[x, height]` in metres.
const CABIN: [[f32; 2]; 4] = [[-1.6, 0.05], [-1.0, 0.52], [0.3, 0.54], [1.1, 0.05]];

/// What a triangle is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Part {
    /// Painted steel.
    Panel,
    /// A window.
    Glass,
    /// A tyre, a bumper or the underside.
    Trim,
    /// The side of a wheel.
    Hub,
    /// A headlamp.
    Lamp,
}

#[derive(Default)]
pub(crate) struct Shape {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    pub parts: Vec<Part>,
    /// The vertices of each wheel, which come after those of the body.
    pub wheels: Vec<std::ops::Range<usize>>,
}

impl Shape {
    pub fn car(triangles: u32) -> Self {
        let mut shape = Self::default();
        shape.body(cells_for(triangles.saturating_sub(WHEEL_TRIANGLES)));
        for x in AXLES_M {
            for y in [-0.76, 0.76] {
                shape.wheel(Vec3::new(x, y, WHEEL_RADIUS_M));
            }
        }
        shape
    }

    fn body(&mut self, cells: UVec3) {
        let mut known = BTreeMap::new();
        for (axis, is_far) in (0..3).flat_map(|axis| [(axis, false), (axis, true)]) {
            let [u, v] = if is_far { [1, 2] } else { [2, 1] }.map(|step| (axis + step) % 3);
            let face = UVec3::AXES[axis] * cells[axis] * u32::from(is_far);
            for (i, j) in (0..cells[u]).flat_map(|i| (0..cells[v]).map(move |j| (i, j))) {
                let corners = [(i, j), (i + 1, j), (i + 1, j + 1), (i, j + 1)]
                    .map(|(i, j)| face + UVec3::AXES[u] * i + UVec3::AXES[v] * j);
                let indices = corners.map(|corner| {
                    *known.entry(corner.to_array()).or_insert_with(|| {
                        self.vertices.push(bend(corner, cells));
                        self.vertices.len() as u32 - 1
                    })
                });
                let middle =
                    indices.map(|it| self.vertices[it as usize]).iter().sum::<Vec3>() / 4.0;
                self.quad(indices, part(axis, corners[0], cells, middle));
            }
        }
    }

    fn wheel(&mut self, hub: Vec3) {
        let (first, half) = (self.vertices.len() as u32, Vec3::Y * 0.1);
        self.vertices.extend([hub - half, hub + half]);
        for side in 0..WHEEL_SIDES {
            let out = Vec2::from_angle(TAU * side as f32 / WHEEL_SIDES as f32) * WHEEL_RADIUS_M;
            self.vertices.extend([-half, half].map(|end| hub + end + Vec3::new(out.x, 0.0, out.y)));
            let [this, next] = [side, (side + 1) % WHEEL_SIDES].map(|side| first + 2 + 2 * side);
            self.quad([this, this + 1, next + 1, next], Part::Trim);
            self.triangles.extend([[first, this, next], [first + 1, next + 1, this + 1]]);
            self.parts.extend([if side % 2 == 0 { Part::Hub } else { Part::Trim }; 2]);
        }
        self.wheels.push(first as usize..self.vertices.len());
    }

    fn quad(&mut self, [a, b, c, d]: [u32; 4], part: Part) {
        self.triangles.extend([[a, b, c], [a, c, d]]);
        self.parts.extend([part; 2]);
    }
}

/// The grid of cells, in about a car's proportions, whose surface has closest to `triangles`
/// triangles.
fn cells_for(triangles: u32) -> UVec3 {
    let along = (16..200).flat_map(|x| (x / 4..=x / 2).map(move |y| (x, y)));
    let all = along.flat_map(|(x, y)| (4.max(x / 6)..=x / 4).map(move |z| UVec3::new(x, y, z)));
    let miss = |it: &UVec3| (4 * (it.x * it.y + it.y * it.z + it.z * it.x)).abs_diff(triangles);
    all.min_by_key(miss).unwrap_or(UVec3::ONE)
}

fn height(profile: [[f32; 2]; 4], x: f32) -> f32 {
    let [from, to] = match profile.iter().position(|point| point[0] > x) {
        Some(0) => return profile[0][1],
        Some(next) => [profile[next - 1], profile[next]],
        None => return profile[3][1],
    };
    from[1] + (to[1] - from[1]) * (x - from[0]) / (to[0] - from[0])
}

/// Where a corner of the cells lies. The top row of cells reaches from the waist to the roof.
fn bend(corner: UVec3, cells: UVec3) -> Vec3 {
    let [along, across, _] = (corner.as_vec3() / cells.as_vec3() * 2.0 - 1.0).to_array();
    let x = along * HALF_LENGTH_M;
    // An arch is widened by most of a cell, so that no edge cuts across its wheel.
    let beside = |axle: f32| ((x - axle).abs() - 1.6 * HALF_LENGTH_M / cells.x as f32).max(0.0);
    let arch = |axle: f32| WHEEL_RADIUS_M + (ARCH_RADIUS_M.powi(2) - beside(axle).powi(2)).sqrt();
    let floor = AXLES_M.map(arch).into_iter().fold(FLOOR_M, f32::max);
    let (waist, cabin) = (height(WAIST, x), height(CABIN, x));
    let (z, inset) = if corner.z == cells.z {
        (waist + cabin + 0.04 * (1.0 - across * across), 0.05 + 0.33 * cabin)
    } else {
        let z = floor + (waist - floor) * corner.z as f32 / (cells.z - 1) as f32;
        (z, 0.35 * (z - 0.62).powi(2))
    };
    let rounding = along.powi(5) * (0.16 * across * across + inset);
    Vec3::new(x - rounding, across * (HALF_WIDTH_M - inset - 0.1 * along.powi(6)), z)
}

/// The part of the cell with this minimum corner, on a face perpendicular to `axis`.
fn part(axis: usize, cell: UVec3, cells: UVec3, middle: Vec3) -> Part {
    let is_within = |from: f32, to: f32| (from..to).contains(&middle.x);
    let is_inner = cell.y > 0 && cell.y + 1 < cells.y;
    match axis {
        0 if cell.z == 0 => Part::Trim,
        0 if cell.x > 0 && cell.z + 2 == cells.z && middle.y.abs() > 0.35 => Part::Lamp,
        1 if cell.z + 1 == cells.z && (is_within(-1.25, -0.4) || is_within(-0.25, 0.75)) => {
            Part::Glass
        }
        2 if cell.z == 0 => Part::Trim,
        2 if is_inner && (is_within(-1.55, -1.05) || is_within(0.35, 1.05)) => Part::Glass,
        _ => Part::Panel,
    }
}
