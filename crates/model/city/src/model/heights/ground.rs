//! The ground between the roads: the terrain, graded to meet them.
//!
//! Near roads, the terrain blends into their heights. The result is then kept within a bank's slope
//! of each road, so it meets the road's edge exactly. Where two roads leave no room for a bank between
//! them, the ground keeps to the lower one, and the upper one stands on a retaining wall.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};

/// How far beside a road the ground is still shaped by it, in metres.
const REACH: f64 = 16.0;
/// A length added to distances in the blend weights, in metres, which keeps the blend smooth.
const SOFTENING: f64 = 1.5;
/// The grade of a bank where it leaves the road.
const BANK_GRADE: f64 = 0.5;

/// A straight piece of a road or of a deck's outline, which the ground meets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct GroundEdge {
    pub ends: [DVec2; 2],
    pub heights: [f64; 2],
    pub half_width: f64,
    /// Whether the ground rises to meet it. Otherwise the ground only keeps from burying it.
    pub is_embanked: bool,
}

impl GroundEdge {
    /// The rectangle in which it shapes the ground.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(self.ends[0], self.ends[1]).grown(self.half_width + REACH)
    }
}

/// The height of the ground at a point where the terrain has some height.
pub(super) fn height(edges: &BoundsIndex<GroundEdge>, point: DVec2, terrain: f64) -> f64 {
    let (mut sum, mut weights, mut influence) = (0.0, 0.0, 0.0_f64);
    let (mut lowest, mut highest) = (f64::MIN, f64::MAX);
    for edge in edges.touching(Bounds::around(point, 0.0)) {
        let near = polyline::nearest_on_segment(edge.ends, point);
        let beside = (near.distance(point) - edge.half_width).max(0.0);
        if beside >= REACH {
            continue;
        }
        let share =
            near.distance(edge.ends[0]) / edge.ends[0].distance(edge.ends[1]).max(f64::EPSILON);
        let height = edge.heights[0] + (edge.heights[1] - edge.heights[0]) * share;
        let nearness = 1.0 - beside / REACH;
        // The bank steepens without limit towards the end of its reach, where it no longer binds.
        let bank = BANK_GRADE * beside / nearness.sqrt();
        highest = highest.min(height + bank);
        if edge.is_embanked {
            lowest = lowest.max(height - bank);
            let weight =
                (nearness / (SOFTENING + beside)).powi(4) / (SOFTENING + near.distance(point));
            sum += weight * height;
            weights += weight;
            influence = influence.max(nearness * nearness * (3.0 - 2.0 * nearness));
        }
    }
    let graded =
        if weights > 0.0 { terrain + (sum / weights - terrain) * influence } else { terrain };
    // Rounding hides the order of the sums, which depends on roads far away.
    (graded.max(lowest).min(highest) * 1e4).round() / 1e4
}
