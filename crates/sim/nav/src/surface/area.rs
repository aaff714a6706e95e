//! A polygon laid on the surface, such as a source or an exit.

use flaneur_geom::Polygon;
use glam::{DVec2, Vec2};

use super::{Spot, Surface, TriangleId, bounds};
use crate::{Fixed, GroundChange, GroundType};

/// The walkable part of a polygon, on one level.
#[derive(Clone, Debug, Default)]
pub struct Area {
    polygon: Polygon,
    level: i8,
    pub(crate) outline: Vec<[Fixed; 2]>,
    pub(super) pieces: Vec<Piece>,
}

/// A triangle that lies within both the polygon and one triangle of the surface.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub corners: [Fixed; 3],
    within: TriangleId,
    /// The area of this piece and all before it, in square metres.
    running_size: f64,
}

impl Surface {
    /// Lays `polygon` on the walkable ground of `level`.
    pub fn area(&self, polygon: &Polygon, level: i8) -> Area {
        /// Pieces under a square centimetre are rounding along a shared edge.
        const LEAST_SIZE: f64 = 1e-4;
        let mesh = polygon.triangulate();
        let (mut pieces, mut running_size) = (Vec::new(), 0.0);
        for indices in &mesh.triangles {
            let cutter = indices.map(|index| mesh.points[index as usize]);
            let mut candidates: Vec<_> = self
                .triangles_near(bounds(cutter.map(|p| self.fixed(p))), 0.0, Some(level))
                .collect();
            candidates.sort_unstable();
            for within in candidates {
                let common = clip(
                    cutter.to_vec(),
                    self.triangle(within).corners.map(|corner| self.point(corner)),
                );
                for k in 2..common.len() {
                    let corners = [common[0], common[k - 1], common[k]];
                    let size =
                        (corners[1] - corners[0]).perp_dot(corners[2] - corners[0]).abs() / 2.0;
                    if size > LEAST_SIZE {
                        running_size += size;
                        pieces.push(Piece {
                            corners: corners.map(|p| self.fixed(p)),
                            within,
                            running_size,
                        });
                    }
                }
            }
        }
        let outline = polygon.edges().map(|edge| edge.map(|p| self.fixed(p))).collect();
        Area { polygon: polygon.clone(), level, outline, pieces }
    }

    /// Returns a sampler of all ground of the wanted types, on every level but not on connectors. It
    /// works like [`Area::spot`].
    pub fn sampler<F: Fn(GroundType) -> bool>(
        &self,
        is_wanted: F,
    ) -> impl Fn([f32; 3]) -> Option<Spot> + use<'_, F> {
        let (mut pieces, mut running_size) = (Vec::new(), 0.0);
        for within in self.triangle_ids().filter(|&id| self.tile(id).connector().is_none()) {
            let triangle = self.triangle(within);
            if is_wanted(triangle.ground_type) {
                let corners @ [a, b, c] = triangle.corners;
                running_size += f64::from(a.to(b).perp_dot(a.to(c))) / 2.0;
                pieces.push(Piece { corners, within, running_size });
            }
        }
        move |numbers| sample(&pieces, self, numbers)
    }
}

fn sample(pieces: &[Piece], surface: &Surface, [which, u, v]: [f32; 3]) -> Option<Spot> {
    /// Rounding moves a point no farther than this into its triangle, in metres.
    const ROUNDING: f32 = 0.01;
    let wanted = f64::from(which) * pieces.last()?.running_size;
    let piece = pieces.get(pieces.partition_point(|piece| piece.running_size < wanted))?;
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    let [a, b, c] = piece.corners;
    let at = a.moved(a.to(b) * u + a.to(c) * v);
    // The piece's triangle may have been replaced since the area was laid.
    let spot = piece.settle(surface, at);
    surface.refresh(if spot.at.distance(at) < ROUNDING { spot } else { Spot { at, ..spot } })
}

/// The part of a convex polygon inside a counter-clockwise triangle (Sutherland and Hodgman).
fn clip(mut points: Vec<DVec2>, triangle: [DVec2; 3]) -> Vec<DVec2> {
    for k in 0..3 {
        let (a, b) = (triangle[k], triangle[super::next(k)]);
        let depth = |point: DVec2| (b - a).perp_dot(point - a);
        let mut kept = Vec::new();
        for (&from, &to) in points.iter().zip(points.iter().cycle().skip(1)) {
            if depth(from) >= 0.0 {
                kept.push(from);
            }
            if depth(from) * depth(to) < 0.0 {
                kept.push(from.lerp(to, depth(from) / (depth(from) - depth(to))));
            }
        }
        points = kept;
    }
    points
}

impl Area {
    /// The corners of its polygon.
    pub fn corners(&self) -> impl Iterator<Item = Fixed> + '_ {
        self.outline.iter().map(|edge| edge[0])
    }

    /// The level that it lies on.
    pub fn level(&self) -> i8 {
        self.level
    }

    /// The same polygon, laid again on a surface that has changed.
    pub fn laid_on(&self, surface: &Surface) -> Self {
        if self.outline.is_empty() {
            Self::default()
        } else {
            surface.area(&self.polygon, self.level)
        }
    }

    /// Whether a change may have altered the area or the ways into it.
    pub fn is_near(&self, change: &GroundChange) -> bool {
        /// The ground this close to the outline decides where people can walk in, in metres.
        const APPROACH: f32 = 1.0;
        !self.outline.is_empty() && change.overlaps(super::grown(bounds(self.corners()), APPROACH))
    }

    /// Its walkable area, in square metres.
    pub fn size(&self) -> f64 {
        self.pieces.last().map_or(0.0, |piece| piece.running_size)
    }

    /// The [islands](Surface::island) that it covers, each with its square metres there.
    pub fn islands(&self, surface: &Surface) -> std::collections::BTreeMap<u32, f64> {
        let (mut sizes, mut before) = (std::collections::BTreeMap::new(), 0.0);
        for piece in &self.pieces {
            *sizes.entry(surface.islands.of(piece.within)).or_default() +=
                piece.running_size - before;
            before = piece.running_size;
        }
        sizes
    }

    /// Maps three uniform random numbers from 0 to 1 to a uniformly distributed spot of the area.
    /// Returns `None` if the area has no ground.
    pub fn spot(&self, surface: &Surface, numbers: [f32; 3]) -> Option<Spot> {
        sample(&self.pieces, surface, numbers)
    }

    /// The spot of the area that is nearest to `from` in a straight line, among those on the same
    /// island.
    pub fn nearest_spot(&self, surface: &Surface, from: Spot) -> Option<Spot> {
        /// The spot is moved this many metres into its piece, off any wall along its edge.
        const INSET: f32 = 0.2;
        let reachable = self
            .pieces
            .iter()
            .filter(|piece| surface.islands.of(piece.within) == surface.island(from));
        let mut best: Option<(&Piece, Vec2)> = None;
        for piece in reachable {
            let beats_best = |offset: Vec2, best: Option<(_, Vec2)>| {
                best.is_none_or(|(_, best)| offset.length_squared() < best.length_squared())
            };
            let [low, high] = bounds(piece.corners).map(|corner| from.at.to(corner));
            if beats_best(Vec2::ZERO.clamp(low, high), best) {
                for offset in (0..3)
                    .map(|k| from.at.to_segment(piece.corners[k], piece.corners[super::next(k)]))
                {
                    best = if beats_best(offset, best) { Some((piece, offset)) } else { best };
                }
            }
        }
        let (piece, offset) = best?;
        let edge = from.at.moved(offset);
        let inward = piece.corners.iter().map(|&corner| edge.to(corner)).sum::<Vec2>() / 3.0;
        Some(piece.settle(surface, edge.moved(inward.clamp_length_max(INSET))))
    }

    /// The offset from `at` to the polygon, seen from above; zero inside it.
    pub fn offset_from(&self, at: Fixed) -> Vec2 {
        let (mut nearest, mut inside) = (Vec2::INFINITY, false);
        for &[a, b] in &self.outline {
            inside ^= (a.y > at.y) != (b.y > at.y) && (at.side(a, b) > 0) == (b.y > a.y);
            let offset = at.to_segment(a, b);
            if offset.length_squared() < nearest.length_squared() {
                nearest = offset;
            }
        }
        if inside { Vec2::ZERO } else { nearest }
    }
}

impl Piece {
    pub(super) fn settle(&self, surface: &Surface, at: Fixed) -> Spot {
        Spot { at: surface.triangle(self.within).clamp_inside(at), triangle: self.within }
    }
}
