//! Finds the triangles in a box, and the spot at or near a point.

use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use super::tiles::Layer;
use super::{Spot, Surface, Tile, TriangleId, bounds, grown, overlap};
use crate::Fixed;

/// A place that has lost its ground is still reached from within this many metres.
const ARMS_LENGTH: f32 = 1.0;
/// A walker who has lost their ground looks for other ground within each of these distances in turn,
/// in metres.
const REACHES: [f32; 3] = [ARMS_LENGTH, 8.0, 80.0];

fn corner(at: Fixed) -> [f64; 2] {
    [at.x.into(), at.y.into()]
}

impl Surface {
    /// The nearest walkable spot within `reach` metres of `point`, on `level` if one is given.
    /// Of two above each other, the one whose level is nearer the ground wins.
    pub fn locate(&self, point: DVec2, level: Option<i8>, reach: f32) -> Option<Spot> {
        let (.., triangle, nearest) = self.candidates(self.fixed(point), level, reach).min()?;
        Some(Spot { at: self.triangle(triangle).clamp_inside(nearest), triangle })
    }

    /// The triangles within `reach` metres of a point, each with its nearest point. The tuples sort
    /// from the best to the worst.
    fn candidates(
        &self,
        at: Fixed,
        level: Option<i8>,
        reach: f32,
    ) -> impl Iterator<Item = (u32, u8, TriangleId, Fixed)> {
        self.triangles_near([at, at], reach, level).filter_map(move |id| {
            let nearest = self.triangle(id).nearest(at);
            let (distance, storeys) = (at.distance(nearest), self.tile(id).level.unsigned_abs());
            (distance <= reach).then_some((distance.to_bits(), storeys, id, nearest))
        })
    }

    /// Brings a spot from an earlier [revision](Self::revision) up to date. If an obstacle now covers
    /// it, the result is a spot beside that obstacle within 1 m, or else `None`.
    #[inline]
    pub fn refresh(&self, spot: Spot) -> Option<Spot> {
        if self.revision == 0 { Some(spot) } else { self.transfer(spot, self) }
    }

    /// The spot at a point of a level or, as for [`refresh`](Self::refresh), beside it.
    pub fn spot_by(&self, point: DVec2, level: i8) -> Option<Spot> {
        let at = self.fixed(point);
        self.locate(point, Some(level), 0.0)
            .or_else(|| self.step_aside(at, level, ARMS_LENGTH, true))
    }

    /// Like [`refresh`](Self::refresh), for a spot of the surface `from` that has been moved onto this
    /// one's grid.
    pub(crate) fn transfer(&self, Spot { at, triangle }: Spot, from: &Surface) -> Option<Spot> {
        let layer = from.tile(triangle).layer();
        let holds = |&id: &TriangleId| {
            self.triangles.get(id.0 as usize).is_some_and(|it| {
                it.contains(at) && !it.is_removed() && self.tile_of(it).layer() == layer
            })
        };
        let same = Some(triangle).filter(holds);
        let under = same.or_else(|| self.triangles_in([at, at]).filter(holds).min());
        let spot = under.map(|triangle| Spot { at, triangle });
        spot.or_else(|| self.step_aside(at, layer.level, ARMS_LENGTH, true))
    }

    /// The nearest ground on its level for a walker who has none at `at`. It is not behind a wall,
    /// and behind another obstacle only if all ground is.
    pub(crate) fn refuge(&self, at: Fixed, level: i8) -> Option<Spot> {
        let mut tries =
            [true, false].into_iter().flat_map(|strict| REACHES.map(|reach| (reach, strict)));
        tries
            .find_map(|(reach, obstacles_block)| self.step_aside(at, level, reach, obstacles_block))
    }

    /// The nearest spot within `reach` metres that is neither behind a wall of the city nor in a
    /// slit that nobody could leave. If `obstacles_block`, those that `at` is not under count as walls.
    fn step_aside(&self, at: Fixed, level: i8, reach: f32, obstacles_block: bool) -> Option<Spot> {
        let window = grown([at, at], reach);
        let tiles = self.tiles_in(window).filter(|(_, it)| it.outline.rules.level == level);
        let edges = tiles.flat_map(|(_, tile)| &tile.outline.edges);
        let walls = edges.filter(|it| it.beyond.is_none() && overlap(bounds(it.ends), window));
        let mut walls: Vec<_> = walls.map(|it| it.ends).collect();
        let obstacles = self.obstacles.near(level, window).filter(|_| obstacles_block);
        for obstacle in obstacles.filter(|it| !it.outline.contains(self.point(at))) {
            let sides = obstacle.outline.clone().oriented();
            walls.extend(sides.edges().map(|[a, b]| [self.fixed(b), self.fixed(a)]));
        }
        let is_in_sight = |to: Fixed| {
            let is_left_by = |&[a, b]: &[Fixed; 2]| {
                at.side(a, b) >= 0
                    && to.side(a, b) < 0
                    && (a.side(at, to) > 0) != (b.side(at, to) > 0)
            };
            !walls.iter().any(is_left_by)
        };
        let mut candidates: Vec<_> = self.candidates(at, Some(level), reach).collect();
        candidates.sort_unstable();
        candidates.into_iter().find_map(|(.., id, nearest)| {
            let triangle = self.triangle(id);
            let spot = Spot { at: triangle.clamp_inside(nearest), triangle: id };
            let has_way_out = (0..3).any(|edge| triangle.open(edge).is_some());
            (has_way_out && is_in_sight(spot.at)).then_some(spot)
        })
    }

    /// Indexes the tiles by their bounding boxes, and extends the surface's extent over them.
    pub(super) fn index_tiles(&mut self) {
        let mut boxes = Vec::new();
        for (number, tile) in (0..).zip(&self.tiles) {
            let Some([low, high]) = tile.outline.bounds() else { continue };
            boxes.push(GeomWithData::new(
                Rectangle::from_corners(corner(low), corner(high)),
                number,
            ));
            self.extent = bounds([self.extent, high])[1];
        }
        self.tile_bounds = RTree::bulk_load(boxes);
    }

    /// The tiles whose bounding boxes overlap a box, each with its number.
    pub(super) fn tiles_in(&self, [low, high]: [Fixed; 2]) -> impl Iterator<Item = (u32, &Tile)> {
        let window = AABB::from_corners(corner(low), corner(high));
        let entries = self.tile_bounds.locate_in_envelope_intersecting(window);
        entries.map(|entry| (entry.data, &self.tiles[entry.data as usize]))
    }

    /// The triangles whose bounding boxes overlap a box, in the tiles whose layer is wanted.
    fn triangles_where(
        &self,
        window: [Fixed; 2],
        is_wanted: impl Fn(Layer) -> bool,
    ) -> impl Iterator<Item = TriangleId> {
        self.tiles_in(window)
            .filter(move |(_, tile)| is_wanted(tile.outline.rules.layer()))
            .flat_map(|(_, tile)| tile.triangles.iter().copied())
            .filter(move |&id| overlap(bounds(self.triangle(id).corners), window))
    }

    /// The triangles, of any level, whose bounding boxes overlap a box.
    pub(super) fn triangles_in(&self, window: [Fixed; 2]) -> impl Iterator<Item = TriangleId> {
        self.triangles_where(window, |_| true)
    }

    /// The triangles within about `margin` metres of any of some boxes, sorted.
    pub(super) fn triangles_in_any(&self, boxes: &[[Fixed; 2]], margin: f32) -> Vec<TriangleId> {
        let mut ids: Vec<_> =
            boxes.iter().flat_map(|&it| self.triangles_in(grown(it, margin))).collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The triangles within about `reach` metres of a box. Connectors are left out, because no trip
    /// begins or ends on one.
    pub(super) fn triangles_near(
        &self,
        window: [Fixed; 2],
        reach: f32,
        level: Option<i8>,
    ) -> impl Iterator<Item = TriangleId> {
        self.triangles_where(grown(window, reach), move |layer| {
            !layer.is_connector && level.is_none_or(|level| level == layer.level)
        })
    }
}
