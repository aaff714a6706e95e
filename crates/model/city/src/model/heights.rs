//! The height of each level, as a continuous function of position.
//!
//! Within a road's width, the height is that of its vertical profile. Beside the road, it blends
//! into other roads and, on the ground, into the terrain. All regions of a level share this
//! function, so neighbours always agree about a vertex.

use std::collections::BTreeMap;
use std::sync::Arc;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};
use flaneur_plan::{Elevation, Settings};

/// How far beside a road the ground is still shaped by it, in metres.
const EMBANKMENT: f64 = 10.0;
/// Within this distance of a joint, in metres, both levels blend to the joint's height.
const JOINT_REACH: f64 = 2.0;
/// A length added to distances in the blend weights, in metres, which keeps the blend smooth on a
/// road.
const SOFTENING: f64 = 1.5;

/// An area off the ground takes the height of a road of its level within this distance, in metres.
const DECK_REACH: f64 = 100.0;

/// A straight segment of a road's vertical profile, or a joint between two levels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ProfileSegment {
    pub ends: [DVec2; 2],
    pub heights: [f64; 2],
    pub half_width: f64,
    pub is_joint: bool,
}

impl ProfileSegment {
    /// The rectangle in which the segment affects heights.
    pub fn bounds(&self) -> Bounds {
        Bounds::new(self.ends[0], self.ends[1]).grown(self.half_width + EMBANKMENT)
    }

    /// Its height at the place nearest to `point`, and the distance to that place.
    fn nearest(&self, point: DVec2) -> (f64, f64) {
        let near = polyline::nearest_on_segment(self.ends, point);
        let share =
            near.distance(self.ends[0]) / self.ends[0].distance(self.ends[1]).max(f64::EPSILON);
        (self.heights[0] + (self.heights[1] - self.heights[0]) * share, near.distance(point))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Heights {
    pub terrain: Option<Arc<Elevation>>,
    /// The plan's settings, which give the height of a level that has no road near.
    pub settings: Settings,
    pub segments: BTreeMap<i8, BoundsIndex<ProfileSegment>>,
    /// The floors of placed meshes, which override all other heights.
    pub floors: BoundsIndex<(i8, Arc<Elevation>)>,
}

impl Heights {
    pub fn terrain(&self, point: DVec2) -> f64 {
        self.terrain.as_ref().and_then(|terrain| terrain.height(point)).unwrap_or(0.0)
    }

    pub fn at(&self, level: i8, point: DVec2) -> f64 {
        let on_floor = |(_, heights): &(i8, Arc<Elevation>)| heights.height(point);
        if let Some(height) = self.floors_of(level, Bounds::around(point, 0.0)).find_map(on_floor) {
            return height;
        }
        let unsupported = || self.terrain(point) + self.settings.elevation(level);
        let Some(segments) = self.segments.get(&level) else { return unsupported() };
        let (mut sum, mut weights, mut influence) = (0.0, 0.0, 0.0_f64);
        let mut joint = (0.0, JOINT_REACH);
        for segment in segments.touching(Bounds::around(point, 0.0)) {
            let (height, distance) = segment.nearest(point);
            if segment.is_joint {
                joint = if distance < joint.1 { (height, distance) } else { joint };
                continue;
            }
            let beside = (distance - segment.half_width).max(0.0);
            let nearness = (1.0 - beside / EMBANKMENT).max(0.0);
            let weight = (nearness / (SOFTENING + beside).powi(2)).powi(2) / (SOFTENING + distance);
            sum += weight * height;
            weights += weight;
            influence = influence.max(nearness * nearness * (3.0 - 2.0 * nearness));
        }
        let graded = if weights > 0.0 { sum / weights } else { 0.0 };
        let free = match level {
            0 => graded * influence + self.terrain(point) * (1.0 - influence),
            _ if weights > 0.0 => graded,
            _ => match segments.nearest(point).next() {
                Some((spine, distance)) if distance < DECK_REACH => spine.nearest(point).0,
                _ => unsupported(),
            },
        };
        joint.0 + (free - joint.0) * joint.1 / JOINT_REACH
    }

    pub fn is_flat(&self, level: i8, bounds: Bounds) -> bool {
        let raised = |segments: &BoundsIndex<ProfileSegment>| {
            segments.touching(bounds).any(|spine| spine.heights != [0.0; 2])
        };
        level == 0
            && self.terrain.is_none()
            && !self.segments.get(&level).is_some_and(raised)
            && self.floors_of(level, bounds).next().is_none()
    }

    fn floors_of(&self, level: i8, bounds: Bounds) -> impl Iterator<Item = &(i8, Arc<Elevation>)> {
        self.floors.touching(bounds).filter(move |floor| floor.0 == level)
    }
}
