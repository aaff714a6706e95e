//! The shapes of objects. Each is centred on its bounding box, and its length lies along x.

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use flaneur_asset::Bounds;
use glam::{Vec2, Vec3};

use crate::Form;

/// The sRGB colour of stripes.
const WHITE: Option<[u8; 3]> = Some([235, 232, 225]);
/// The sRGB colour of a stall's counter.
const WOOD: Option<[u8; 3]> = Some([150, 112, 72]);
/// The sRGB colour of posts and battens.
const DARK_WOOD: Option<[u8; 3]> = Some([105, 76, 48]);
/// The radius of a ball at scale 1.
pub(crate) const BALL_RADIUS_M: f32 = 0.4;

/// The shape of an object.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// A crate, 0.8 m on each side.
    Box,
    /// A ball, 0.8 m across.
    Ball,
    /// A road barrier, 2 m long and 1 m high.
    Barrier,
    /// A market stall, 2.6 by 1.8 m, under an awning.
    Stall,
    /// A mesh from a file.
    Mesh(Arc<Form>),
}

/// A triangle to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Face {
    /// Anticlockwise from outside.
    pub corners: [Vec3; 3],
    /// sRGB; `None` for the object's own colour.
    pub color: Option<[u8; 3]>,
}

/// An axis-aligned box.
pub(crate) struct Block {
    pub bounds: Bounds,
    color: Option<[u8; 3]>,
}

fn block(middle: [f32; 3], size: [f32; 3], color: Option<[u8; 3]>) -> Block {
    let (middle, half) = (Vec3::from(middle), Vec3::from(size) / 2.0);
    Block { bounds: Bounds { min: middle - half, max: middle + half }, color }
}

impl Shape {
    /// Its name for display.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Box => "Box",
            Self::Ball => "Ball",
            Self::Barrier => "Barrier",
            Self::Stall => "Stall",
            Self::Mesh(_) => "Mesh",
        }
    }

    /// Half the sides of its box.
    pub fn half_size(&self) -> Vec3 {
        match self {
            Self::Box | Self::Ball => Vec3::splat(BALL_RADIUS_M),
            Self::Barrier => Vec3::new(1.0, 0.25, 0.5),
            Self::Stall => Vec3::new(1.3, 0.9, 1.2),
            Self::Mesh(form) => form.half_size(),
        }
    }

    pub(crate) fn usual_color(&self) -> [u8; 3] {
        match self {
            Self::Box => [200, 160, 105],
            Self::Ball => [45, 120, 215],
            Self::Stall => [40, 140, 90],
            Self::Barrier | Self::Mesh(_) => [215, 50, 40],
        }
    }

    /// The blocks that it collides as; none for a ball or a mesh.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        match self {
            Self::Box => vec![block([0.0; 3], [0.78; 3], None)],
            Self::Barrier => vec![
                block([0.0, 0.0, -0.375], [2.0, 0.5, 0.25], None),
                block([0.0, 0.0, 0.125], [1.96, 0.18, 0.75], None),
            ],
            Self::Stall => {
                let post = |[x, y]: [f32; 2]| block([x, y, 0.4], [0.06, 0.06, 1.44], DARK_WOOD);
                let posts = [[-1.1, -0.65], [1.1, -0.65], [1.1, 0.65], [-1.1, 0.65]].map(post);
                let counter = block([0.0, 0.0, -0.75], [2.3, 1.4, 0.9], WOOD);
                posts
                    .into_iter()
                    .chain([counter, block([0.0, 0.0, 1.15], [2.58, 1.78, 0.08], None)])
                    .collect()
            }
            Self::Ball | Self::Mesh(_) => Vec::new(),
        }
    }

    /// Stripes, battens and wares, which are drawn but do not collide.
    fn trim(&self) -> Vec<Block> {
        let edges = || [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].into_iter();
        match self {
            Self::Box => edges()
                .map(|[a, b]| [a * 0.36, b * 0.36])
                .flat_map(|[a, b]| {
                    let [long, thin] = [0.8, 0.08];
                    [
                        ([0.0, a, b], [long, thin, thin]),
                        ([a, 0.0, b], [thin, long, thin]),
                        ([a, b, 0.0], [thin, thin, long]),
                    ]
                })
                .map(|(middle, size)| block(middle, size, DARK_WOOD))
                .collect(),
            Self::Barrier => {
                [-0.65, 0.0, 0.65].map(|x| block([x, 0.0, 0.2], [0.33, 0.2, 0.4], WHITE)).into()
            }
            Self::Stall => {
                let stripes = [-0.93, -0.31, 0.31, 0.93]
                    .map(|x| block([x, 0.0, 1.15], [0.3, 1.8, 0.1], WHITE));
                let wares = [(-0.7, [225, 130, 30]), (0.0, [190, 40, 40]), (0.7, [130, 170, 50])];
                let wares =
                    wares.map(|(x, color)| block([x, 0.0, -0.25], [0.55, 0.9, 0.1], Some(color)));
                stripes.into_iter().chain(wares).collect()
            }
            Self::Ball | Self::Mesh(_) => Vec::new(),
        }
    }

    /// Its triangles.
    pub fn faces(&self) -> Vec<Face> {
        match self {
            Self::Ball => ball(16),
            Self::Mesh(form) => form.faces().to_vec(),
            _ => (self.blocks().into_iter().chain(self.trim()))
                .flat_map(|it| {
                    box_triangles(it.bounds).map(move |corners| Face { corners, color: it.color })
                })
                .collect(),
        }
    }
}

pub(crate) fn box_triangles(bounds: Bounds) -> impl Iterator<Item = [Vec3; 3]> {
    /// The corners of each side, anticlockwise from outside.
    const SIDES: [[usize; 4]; 6] =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    let corners = bounds.corners();
    SIDES
        .into_iter()
        .flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])
        .map(move |it| it.map(|corner| corners[corner]))
}

/// A beach ball with `sides` round its middle. Its stripes show how it rolls.
pub(crate) fn ball(sides: u8) -> Vec<Face> {
    let point = |side: u8, ring: u8| {
        let down = Vec2::from_angle(PI * f32::from(ring) / f32::from(sides / 2));
        (Vec2::from_angle(TAU * f32::from(side) / f32::from(sides)) * down.y).extend(down.x)
            * BALL_RADIUS_M
    };
    let quad = |(side, ring): (u8, u8)| {
        let [a, b, c, d] =
            [(0, 0), (0, 1), (1, 1), (1, 0)].map(|(on, down)| point(side + on, ring + down));
        [[a, b, c], [a, c, d]]
            .map(|corners| Face { corners, color: WHITE.filter(|_| side / 2 % 2 == 1) })
    };
    (0..sides)
        .flat_map(|side| (0..sides / 2).map(move |ring| (side, ring)))
        .flat_map(quad)
        .collect()
}
