//! An object's collision shape: convex parts for the response, and a k-DOP tree for finding pairs.

use flaneur_asset::Bounds;
use flaneur_collide::{K, Tree};
use glam::Vec3;
use rapier3d::math::{Pose, Vector};
use rapier3d::parry::transformation::try_convex_hull;
use rapier3d::prelude::SharedShape;

use crate::shape::{BALL_RADIUS_M, ball, box_triangles};
use crate::{Face, Fit, LooseObject, Shape};

/// The collision margin: the tree stands this far off the parts, so that the trees of bodies that
/// rest on one another intersect.
pub(crate) const SKIN_M: f32 = 0.03;
/// A mesh is halved this many times, and collides as the convex hulls of those 32 parts.
const HALVINGS: u32 = 5;
/// The least half thickness of a part.
const LEAST_HALF_M: f32 = 0.01;
/// The corners of a ball of 12 sides lie this many times as far out as its faces do.
const BALL_BULGE: f32 = 1.08;

pub(crate) struct Hull {
    pub shape: SharedShape,
    pub tree: Tree,
    /// The corners of each part, with its skin.
    pub parts: Vec<Vec<Vec3>>,
    /// Half the sides of the bounding box, with the skin.
    pub half_size: Vec3,
}

/// A convex part: its shape for the solver, and its triangles with the skin.
type Part = ((Pose, SharedShape), Vec<[Vec3; 3]>);

impl Hull {
    pub fn of(object: &LooseObject, fit: Fit) -> Option<Self> {
        let whole = || vec![cuboid(Bounds { min: -object.half_size(), max: object.half_size() })];
        let scaled = |bounds: Bounds| Bounds {
            min: bounds.min * object.scale,
            max: bounds.max * object.scale,
        };
        let parts: Vec<Part> = match &object.shape {
            _ if fit == Fit::Boxes => whole(),
            Shape::Ball => vec![sphere(object.scale)],
            Shape::Mesh(form) => {
                let mut triangles: Vec<_> =
                    form.faces().iter().map(|it| it.corners.map(|at| at * object.scale)).collect();
                Some(clusters(&mut triangles, HALVINGS))
                    .filter(|it| !it.is_empty())
                    .unwrap_or_else(whole)
            }
            shape => shape.blocks().into_iter().map(|it| cuboid(scaled(it.bounds))).collect(),
        };
        let (mut shapes, skins): (Vec<_>, Vec<_>) = parts.into_iter().unzip();
        let shape = match shapes.pop_if(|_| skins.len() == 1) {
            Some((pose, shape)) if pose == Pose::IDENTITY => shape,
            only => SharedShape::compound(shapes.into_iter().chain(only).collect()),
        };
        let parts: Vec<Vec<Vec3>> = skins.into_iter().map(Vec::into_flattened).collect();
        let half_size =
            parts.iter().flatten().fold(Vec3::ZERO, |most, corner| most.max(corner.abs()));
        Some(Self { shape, tree: tree(parts.concat())?, parts, half_size })
    }
}

/// Builds the tree of a triangle list, given as three corners for each triangle.
pub(crate) fn tree(corners: Vec<Vec3>) -> Option<Tree> {
    let triangles = (0..corners.len() as u32).step_by(3).map(|it| [it, it + 1, it + 2]).collect();
    Tree::new(corners, triangles, K::default()).ok()
}

pub(crate) fn vector(point: Vec3) -> Vector {
    point.to_array().into()
}

fn cuboid(Bounds { min, max }: Bounds) -> Part {
    let (middle, half) = (min.midpoint(max), ((max - min) / 2.0).max(Vec3::splat(LEAST_HALF_M)));
    let skin = Bounds { min: middle - half - SKIN_M, max: middle + half + SKIN_M };
    (
        (Pose::from_translation(vector(middle)), SharedShape::cuboid(half.x, half.y, half.z)),
        box_triangles(skin).collect(),
    )
}

fn sphere(scale: f32) -> Part {
    let radius = BALL_RADIUS_M * scale;
    let grown =
        |face: Face| face.corners.map(|it| it * (radius + SKIN_M) * BALL_BULGE / BALL_RADIUS_M);
    ((Pose::IDENTITY, SharedShape::ball(radius)), ball(12).into_iter().map(grown).collect())
}

fn clusters(triangles: &mut [[Vec3; 3]], halvings: u32) -> Vec<Part> {
    /// Fewer triangles than this are not worth splitting.
    const FEWEST: usize = 4;
    if halvings == 0 || triangles.len() < FEWEST {
        return convex(triangles.as_flattened()).into_iter().collect();
    }
    let middle = |triangle: &[Vec3; 3]| triangle.iter().sum::<Vec3>();
    let spread: Bounds = triangles.iter().map(middle).collect();
    let (axis, half) = ((spread.max - spread.min).max_position(), triangles.len() / 2);
    triangles.select_nth_unstable_by(half, |a, b| middle(a)[axis].total_cmp(&middle(b)[axis]));
    let (first, second) = triangles.split_at_mut(half);
    [first, second].into_iter().flat_map(|half| clusters(half, halvings - 1)).collect()
}

/// The convex hull of the points that lie farthest out in 98 directions. That bounds the number of
/// its corners.
fn convex(points: &[Vec3]) -> Option<Part> {
    let steps = || (-2..=2_i8).map(f32::from);
    let all =
        steps().flat_map(|x| steps().flat_map(move |y| steps().map(move |z| Vec3::new(x, y, z))));
    let farthest = |way: Vec3| {
        Some((*points.iter().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)))?, way.normalize()))
    };
    let outermost: Vec<(Vec3, Vec3)> =
        all.filter(|way| way.abs().max_element() == 2.0).filter_map(farthest).collect();
    let hull = |margin: f32| {
        let grown: Vec<Vector> =
            outermost.iter().map(|&(point, way)| vector(point + way * margin)).collect();
        try_convex_hull(&grown).ok()
    };
    let ((corners, faces), (outer, skin)) = (hull(LEAST_HALF_M)?, hull(LEAST_HALF_M + SKIN_M)?);
    let skin =
        skin.into_iter().map(|face| face.map(|it| Vec3::from(outer[it as usize].to_array())));
    Some(((Pose::IDENTITY, SharedShape::convex_mesh(corners, &faces)?), skin.collect()))
}
