//! The walkable surface (navigation mesh), which alone decides where a person can stand and what
//! stops them.
//!
//! Regions with one ground type are merged, chunk by chunk, into tiles. Each tile gets a constrained
//! Delaunay triangulation, and tiles are stitched along their passable borders, the seams. An edge
//! with no triangle beyond it is a wall. An obstacle or an edit rebuilds only the tiles that it
//! touches, and the triangles that come out the same keep their ids.

mod area;
mod build;
mod connectors;
mod cut_off;
mod cutting;
mod edits;
mod facet;
mod flights;
mod gaps;
mod islands;
mod lanes;
mod locating;
mod mouths;
mod obstacles;
mod openings;
mod packed;
mod reachability;
mod stitching;
#[cfg(test)]
mod tests;
mod tiles;
mod trace;
mod triangle;
mod triangulation;
mod walls;

use flaneur_city::RegionId;
use glam::{DVec2, DVec3};
use rstar::RTree;
use rstar::primitives::{GeomWithData, Rectangle};
use serde::{Deserialize, Serialize};

use crate::{Clearance, Fixed, GroundType};
pub use area::Area;
pub(crate) use build::{Rebuild, grow, reserve};
pub use connectors::{ConnectorId, Control, NavConnector};
pub use cut_off::cut_off;
pub use facet::{Facet, Facets};
pub use flights::Flight;
pub(crate) use lanes::Aim;
pub use mouths::Mouth;
pub use obstacles::{Obstacle, ObstacleId};
pub use openings::Opening;
pub use reachability::{Break, BreakCause};
pub use triangle::TriangleId;
pub(crate) use triangle::{Portal, Triangle, next};
pub use walls::{NearWalls, Wall, WallBatch};

/// A place on a [`Surface`]. The triangle tells a bridge from the road under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Spot {
    /// Where, seen from above.
    pub at: Fixed,
    /// The triangle that holds it.
    pub triangle: TriangleId,
}

/// What holds for the whole of a tile. A tile is the ground, connected or not, of one type and
/// level in one chunk.
#[derive(Clone, Debug)]
pub(crate) struct TileRules {
    level: i8,
    /// The square, park or floor that the tile is, if it is exactly one.
    free: Option<RegionId>,
    pub control: Option<Control>,
    /// The closure areas that the tile is a part of.
    pub closure_areas: Vec<usize>,
}

impl TileRules {
    /// Whether nothing ever stops anyone from stepping onto the tile.
    pub(crate) fn is_plain(&self) -> bool {
        self.control.is_none() && self.closure_areas.is_empty()
    }

    fn layer(&self) -> tiles::Layer {
        tiles::Layer { level: self.level, is_connector: self.connector().is_some() }
    }
}

#[derive(Clone, Debug)]
struct Tile {
    outline: tiles::Outline,
    triangles: Vec<TriangleId>,
    /// The ids of its removed triangles. An id never moves to another tile, so an outdated
    /// [`Spot`] still tells its level.
    spare_ids: Vec<TriangleId>,
    /// Its part of the lanes' segments.
    segments: std::ops::Range<u32>,
}

impl Tile {
    fn new(outline: tiles::Outline) -> Self {
        Self { outline, triangles: Vec::new(), spare_ids: Vec::new(), segments: 0..0 }
    }
}

/// The ground that people can walk on, as triangles.
#[derive(Clone, Debug, Default)]
pub struct Surface {
    /// The city position of `Fixed { x: 0, y: 0 }`.
    origin: DVec2,
    /// The north-east corner.
    extent: Fixed,
    triangles: Vec<Triangle>,
    walls: Vec<walls::WallPack>,
    /// How many of `walls` no triangle refers to any more.
    unused_wall_packs: usize,
    islands: islands::Islands,
    /// Gaps narrower than this are shut to everyone, in metres.
    narrowest_gap: f32,
    obstacles: obstacles::Obstacles,
    revision: u64,
    /// By triangle and edge: the width of the gap between two walls that crossing it leads through.
    gaps: Vec<[Clearance; 3]>,
    tiles: Vec<Tile>,
    pub(crate) lanes: lanes::Lanes,
    connectors: Vec<NavConnector>,
    tile_bounds: RTree<GeomWithData<Rectangle<[f64; 2]>, u32>>,
}

impl Surface {
    /// The greatest width and depth of a surface, in metres: what [`Fixed`] holds.
    pub const MAX_SPAN: f64 = 200_000.0;

    /// How many times obstacles or edits have changed it. A [`Spot`] from an earlier revision must
    /// be [refreshed](Self::refresh).
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// The north-east corner; no position on the surface is negative or beyond it.
    pub fn extent(&self) -> Fixed {
        self.extent
    }

    /// A city position on this surface's grid. One that is far outside is brought nearer.
    pub fn fixed(&self, point: DVec2) -> Fixed {
        /// Far enough out to be off the surface, near enough for differences to fit an `i32`.
        const MARGIN: f64 = 5_000.0;
        let local = (point - self.origin)
            .clamp(DVec2::splat(-MARGIN), DVec2::splat(Self::MAX_SPAN + MARGIN));
        let units = (local * f64::from(Fixed::PER_METRE)).round();
        Fixed { x: units.x as i32, y: units.y as i32 }
    }

    /// A position in the city's metres.
    #[inline]
    pub fn point(&self, at: Fixed) -> DVec2 {
        self.origin + DVec2::new(at.x.into(), at.y.into()) / f64::from(Fixed::PER_METRE)
    }

    /// A spot in the city's metres, with its height.
    pub fn position(&self, spot: Spot) -> DVec3 {
        self.point(spot.at).extend(self.height(spot).into())
    }

    /// The height of the ground, in metres.
    #[inline]
    pub fn height(&self, spot: Spot) -> f32 {
        self.triangle(spot.triangle).facet().height(spot.at)
    }

    /// How many metres the ground rises for each one along the unit vector `heading`.
    #[inline]
    pub fn grade(&self, spot: Spot, heading: glam::Vec2) -> f32 {
        self.triangle(spot.triangle).facet().grade(heading)
    }

    /// What is underfoot.
    #[inline]
    pub fn ground_type(&self, spot: Spot) -> GroundType {
        self.triangle(spot.triangle).ground_type
    }

    /// The level that a spot is on.
    #[inline]
    pub fn level(&self, spot: Spot) -> i8 {
        self.tile(spot.triangle).level
    }

    /// The number of a spot's island (connected component). One can walk between two spots exactly
    /// if they are on the same island.
    pub fn island(&self, spot: Spot) -> u32 {
        self.islands.of(spot.triangle)
    }

    /// Whether a spot names one of its triangles, as every spot from it or an earlier revision does.
    pub fn knows(&self, spot: Spot) -> bool {
        (spot.triangle.0 as usize) < self.triangles.len()
    }

    /// The lights or the connector that govern the ground at a spot.
    pub fn control_at(&self, spot: Spot) -> Option<Control> {
        self.tile(spot.triangle).control
    }

    /// The middle of each triangle of pavement that has room for a person there.
    pub fn paved_spots(&self) -> impl Iterator<Item = Spot> + '_ {
        let paved = (0..)
            .zip(&self.triangles)
            .filter(|(_, it)| it.ground_type == GroundType::Pavement && !it.is_removed());
        paved
            .map(|(id, triangle)| Spot {
                at: triangle.clamp_inside(triangle.centre()),
                triangle: TriangleId(id),
            })
            .filter(|&spot| {
                self.walls_near(spot).iter().all(|wall| wall.distance > crate::WALL_CLEARANCE)
            })
    }

    /// Spots where pavement is cut off by the outline of `bounds`: where ways leave a map.
    pub fn paved_spots_at(&self, bounds: flaneur_geom::Bounds) -> impl Iterator<Item = Spot> + '_ {
        /// The least width of a cut, in metres.
        const WIDTH: f32 = 0.8;
        /// The greatest distance of a cut from the outline, in metres.
        const ON_OUTLINE: f64 = 0.01;
        let inner = bounds.grown(-ON_OUTLINE);
        let portals = (0..self.triangles.len() as u32)
            .flat_map(|id| [0, 1, 2].map(|k| Portal::new(TriangleId(id), k)));
        portals.filter_map(move |portal| {
            let [a, b] = self.ends(portal);
            if self.twin(portal).is_some() || inner.contains(self.point(a)) || a.distance(b) < WIDTH
            {
                return None;
            }
            let cut = self.spot_on(portal, 0.5);
            let is_way_out = self.ground_type(cut) == GroundType::Pavement
                && !inner.contains(self.point(cut.at));
            self.advance(cut, cut.at.moved(a.to(b).normalize().perp() * WIDTH / 2.0))
                .filter(|_| is_way_out)
        })
    }

    /// Every triangle that has not been removed, in the order of their ids.
    pub(crate) fn triangle_ids(&self) -> impl Iterator<Item = TriangleId> + '_ {
        let ids = (0..self.triangles.len() as u32).map(TriangleId);
        ids.filter(|&id| !self.triangle(id).is_removed())
    }

    #[inline]
    pub(crate) fn triangle(&self, id: TriangleId) -> &Triangle {
        &self.triangles[id.0 as usize]
    }

    pub(crate) fn triangle_count(&self) -> usize {
        self.triangles.len()
    }

    /// The ends of a portal, right then left for someone going through it.
    #[inline]
    pub(crate) fn ends(&self, portal: Portal) -> [Fixed; 2] {
        self.triangle(portal.triangle()).ends(portal.edge())
    }

    /// The same edge from its other side.
    #[inline]
    pub(crate) fn twin(&self, portal: Portal) -> Option<Portal> {
        self.triangle(portal.triangle()).beyond(portal.edge())
    }

    /// The spot `share` of the way along a portal from its right end, on its near side.
    pub(crate) fn spot_on(&self, portal: Portal, share: f32) -> Spot {
        let [right, left] = self.ends(portal);
        let triangle = portal.triangle();
        Spot { at: self.triangle(triangle).clamp_inside(right.toward(left, share)), triangle }
    }

    /// The square, park or floor that a triangle belongs to.
    pub(crate) fn free_region(&self, triangle: TriangleId) -> Option<RegionId> {
        self.tile(triangle).free
    }

    /// For each tile, whether it is part of a closure area that is `shut`.
    pub(crate) fn tiles_closed_by(&self, shut: &[bool]) -> Vec<bool> {
        self.tiles
            .iter()
            .map(|it| it.outline.rules.closure_areas.iter().any(|&part| shut[part]))
            .collect()
    }

    #[inline]
    pub(crate) fn tile(&self, triangle: TriangleId) -> &TileRules {
        self.tile_of(self.triangle(triangle))
    }

    #[inline]
    pub(crate) fn tile_of(&self, triangle: &Triangle) -> &TileRules {
        &self.tiles[triangle.tile as usize].outline.rules
    }
}

/// The south-west and north-east corners of the box round some points.
pub(crate) fn bounds(points: impl IntoIterator<Item = Fixed>) -> [Fixed; 2] {
    let empty = [Fixed { x: i32::MAX, y: i32::MAX }, Fixed { x: i32::MIN, y: i32::MIN }];
    points.into_iter().fold(empty, |[low, high], p| {
        [
            Fixed { x: low.x.min(p.x), y: low.y.min(p.y) },
            Fixed { x: high.x.max(p.x), y: high.y.max(p.y) },
        ]
    })
}

/// A box with a margin in metres added on every side.
pub(crate) fn grown([low, high]: [Fixed; 2], margin: f32) -> [Fixed; 2] {
    [low.moved(glam::Vec2::splat(-margin)), high.moved(glam::Vec2::splat(margin))]
}

/// Whether two boxes overlap or touch.
pub(crate) fn overlap([a, b]: [Fixed; 2], [c, d]: [Fixed; 2]) -> bool {
    a.x <= d.x && c.x <= b.x && a.y <= d.y && c.y <= b.y
}
