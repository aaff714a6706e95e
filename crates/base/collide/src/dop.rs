//! Discrete oriented polytopes (k-DOPs): an interval on each of k / 2 fixed axes.
//!
//! A k-DOP is a slice of [`Slab`]s, each of which holds four of its intervals in SIMD lanes.

use glam::{BVec4A, IVec3, Mat3A, Vec3, Vec4};

use crate::tree::ROUNDING;
use crate::{Aabb, Pose};

/// The most slabs of any k-DOP.
pub(crate) const MAX_SLABS: usize = 4;

const FACES: [[i32; 3]; 3] = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
const EDGES: [[i32; 3]; 6] = [[1, 1, 0], [1, 0, 1], [0, 1, 1], [1, -1, 0], [1, 0, -1], [0, 1, -1]];
const CORNERS: [[i32; 3]; 4] = [[1, 1, 1], [1, 1, -1], [1, -1, 1], [1, -1, -1]];

/// The number of faces of a bounding volume. More faces fit tighter, but cost more to test and to
/// move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum K {
    /// An axis-aligned box.
    Six,
    /// The directions of a cube's corners.
    Eight,
    /// The directions of a cube's faces and corners.
    Fourteen,
    /// The directions of a cube's faces and edges.
    #[default]
    Eighteen,
    /// The directions of a cube's faces, edges and corners.
    TwentySix,
}

impl K {
    /// Every value, in ascending order.
    pub const ALL: [Self; 5] =
        [Self::Six, Self::Eight, Self::Fourteen, Self::Eighteen, Self::TwentySix];

    fn axes(self) -> Vec<[i32; 3]> {
        match self {
            Self::Six => FACES.into(),
            Self::Eight => CORNERS.into(),
            Self::Fourteen => [&FACES[..], &CORNERS].concat(),
            Self::Eighteen => [&FACES[..], &EDGES].concat(),
            Self::TwentySix => [&FACES[..], &EDGES, &CORNERS].concat(),
        }
    }

    /// Expresses the direction (x, y, z), where x >= y >= z >= 0, as a weighted sum of the nearest
    /// axes.
    fn split(self, [x, y, z]: [f32; 3]) -> [(f32, [i32; 3]); 3] {
        match self {
            Self::Six => [(x, FACES[0]), (y, FACES[1]), (z, FACES[2])],
            // The fourth corner's weight would be zero.
            Self::Eight => [
                ((y + z) / 2.0, CORNERS[0]),
                ((x - z) / 2.0, CORNERS[1]),
                ((x - y) / 2.0, [1, -1, 1]),
            ],
            Self::Fourteen => [(x - z, FACES[0]), (y - z, FACES[1]), (z, CORNERS[0])],
            Self::Eighteen if x >= y + z => [(x - y - z, FACES[0]), (y, EDGES[0]), (z, EDGES[1])],
            Self::Eighteen => [
                ((x + y - z) / 2.0, EDGES[0]),
                ((x + z - y) / 2.0, EDGES[1]),
                ((y + z - x) / 2.0, EDGES[2]),
            ],
            Self::TwentySix => [(x - y, FACES[0]), (y - z, EDGES[0]), (z, CORNERS[0])],
        }
    }
}

/// Four intervals. A lane with no axis holds 0..0, which always overlaps.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Slab {
    pub low: Vec4,
    pub high: Vec4,
}

impl Slab {
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    #[inline]
    pub fn grown(self, margin: f32) -> Self {
        Self { low: self.low - margin, high: self.high + margin }
    }
}

/// Whether two k-DOPs overlap. It tests all slabs, because a mispredicted branch costs more.
#[inline]
pub(crate) fn overlap(a: &[Slab], b: &[Slab]) -> bool {
    let slabs = a.iter().zip(b).map(|(a, b)| a.low.cmple(b.high) & b.low.cmple(a.high));
    slabs.fold(BVec4A::TRUE, |all, slab| all & slab).all()
}

/// Evaluates an expression with a tree's number of slabs as a constant, so that loops over them unroll.
macro_rules! with_width {
    ($tree:expr, $name:ident => $body:expr) => {
        $crate::dop::with_width!($tree, $name => $body, 1 2 3 4)
    };
    ($tree:expr, $name:ident => $body:expr, $($width:literal)+) => {
        match $tree.width() {
            $($width => {
                const $name: usize = $width;
                $body
            })+
            _ => unreachable!("no k has more slabs"),
        }
    };
}
pub(crate) use with_width;

/// The axes of a k-DOP, laid out for projection.
#[derive(Clone, Debug)]
pub(crate) struct Axes {
    pub k: K,
    list: Vec<[i32; 3]>,
    /// For each direction with components of -1, 0 and 1: the index of its axis in `list`, and its
    /// sign.
    places: [(u8, i8); 27],
    /// For each slab, the x, the y and the z of its four axes.
    pub lanes: Vec<[Vec4; 3]>,
}

impl Axes {
    pub fn new(k: K) -> Self {
        let list = k.axes();
        let lanes = |four: &[[i32; 3]]| {
            [0, 1, 2].map(|xyz| {
                Vec4::from_array(std::array::from_fn(|it| {
                    four.get(it).map_or(0.0, |axis| axis[xyz] as f32)
                }))
            })
        };
        let mut places = [(0, 0); 27];
        for (&axis, place) in list.iter().zip(0..) {
            places[Self::code(axis.into())] = (place, 1);
            places[Self::code(-IVec3::from(axis))] = (place, -1);
        }
        Self { k, lanes: list.chunks(4).map(lanes).collect(), list, places }
    }

    fn code(direction: IVec3) -> usize {
        (direction + 1).dot(IVec3::new(9, 3, 1)) as usize
    }

    /// Sets a k-DOP to that of a box.
    pub fn bound_box(&self, bounds: &Aabb, dop: &mut [Slab]) {
        let (middle, half) = (bounds.min.midpoint(bounds.max), (bounds.max - bounds.min) / 2.0);
        let margin = ROUNDING * (middle.abs() + half).max_element();
        for (slab, lanes) in dop.iter_mut().zip(&self.lanes) {
            let (middle, half) = (project(lanes, middle), project(&lanes.map(Vec4::abs), half));
            *slab = Slab { low: middle - half, high: middle + half }.grown(margin);
        }
    }

    /// Sets a k-DOP to that of a triangle.
    #[inline]
    pub fn bound(&self, corners: [Vec3; 3], margin: f32, dop: &mut [Slab]) {
        for (slab, lanes) in dop.iter_mut().zip(&self.lanes) {
            let [a, b, c] = corners.map(|corner| project(lanes, corner));
            *slab = Slab { low: a.min(b).min(c), high: a.max(b).max(c) }.grown(margin);
        }
    }
}

#[inline]
pub(crate) fn project([x, y, z]: &[Vec4; 3], point: Vec3) -> Vec4 {
    *x * point.x + *y * point.y + *z * point.z
}

/// Bounds a k-DOP after a rigid transform, from its own intervals alone.
///
/// Each axis, rotated back into the mesh's frame, is a weighted sum of three of the k-DOP's axes.
/// The same sum of their intervals contains the mesh.
#[derive(Clone, Default)]
pub(crate) struct DopTransform {
    /// For each slab, its shift and its three terms.
    slabs: [(Vec4, [Term; 3]); MAX_SLABS],
    margin: f32,
}

/// For each of four axes, the index of one of the mesh's own axes and its weight.
#[derive(Clone, Copy, Default)]
struct Term {
    axes: [u8; 4],
    weights: Vec4,
}

impl DopTransform {
    pub fn new(axes: &Axes, pose: &Pose, margin: f32) -> Self {
        let (mut turning, back): (_, Mat3A) =
            (Self { margin, ..Self::default() }, pose.0.matrix3.transpose());
        for (index, &axis) in axes.list.iter().enumerate() {
            let (own, lane) = (back * IVec3::from(axis).as_vec3(), index % 4);
            let (shift, terms) = &mut turning.slabs[index / 4];
            *shift = project(&axes.lanes[index / 4], pose.0.translation.into());
            let mut order = [0, 1, 2];
            order.sort_unstable_by(|&a, &b| own[b].abs().total_cmp(&own[a].abs()));
            for (term, (weight, sorted)) in
                terms.iter_mut().zip(axes.k.split(order.map(|it| own[it].abs())))
            {
                let mut face = IVec3::ZERO;
                (0..3).for_each(|rank| {
                    face[order[rank]] = sorted[rank] * own[order[rank]].signum() as i32
                });
                let (place, sign) = axes.places[Axes::code(face)];
                (term.axes[lane], term.weights[lane]) = (place, weight * f32::from(sign));
            }
        }
        turning
    }

    #[inline]
    pub fn bound<const WIDTH: usize>(&self, own: &[Slab; WIDTH], moved: &mut [Slab; WIDTH]) {
        let (mut lows, mut highs) = ([0.0; 4 * MAX_SLABS], [0.0; 4 * MAX_SLABS]);
        for (index, slab) in own.iter().enumerate() {
            slab.low.write_to_slice(&mut lows[4 * index..]);
            slab.high.write_to_slice(&mut highs[4 * index..]);
        }
        for (slab, (shift, terms)) in moved.iter_mut().zip(&self.slabs) {
            let (mut low, mut high) = (*shift, *shift);
            for Term { axes, weights } in terms {
                let scaled = |ends: &[f32; 4 * MAX_SLABS]| {
                    *weights * Vec4::from(axes.map(|it| ends[usize::from(it) % ends.len()]))
                };
                let (a, b) = (scaled(&lows), scaled(&highs));
                (low, high) = (low + a.min(b), high + a.max(b));
            }
            *slab = Slab { low, high }.grown(self.margin);
        }
    }
}
