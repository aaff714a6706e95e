//! What is visible from a place, found by walking the topology.
//!
//! Sight spreads from the region of the eye through its borders, nearest first. An opaque border
//! joins the horizon; a clear one opens the region behind it, unless the horizon already hides it.
//! Regions that nothing shows are never read, so the cost does not depend on the city's size.

mod horizon;
#[cfg(test)]
mod tests;
mod vehicles;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::f64::consts::PI;

use flaneur_geom::{DVec2, Polygon, polyline};

use crate::{Border, BorderId, City, Closure, Function, ObjectId, Owner, RegionId, RegionKind};
use horizon::{Horizon, Segment};
pub use vehicles::{Footprint, Reach};

/// What can be seen from one point, on the plan: heights hide nothing.
///
/// Buildings, walls, hedges, solid obstacles and the edge of the ground stop the view. Fences,
/// rails, water, trees and furniture do not.
#[derive(Clone, Debug)]
pub struct Sight {
    eye: DVec2,
    range: f64,
    horizon: Horizon,
    regions: BTreeSet<RegionId>,
    objects: BTreeSet<ObjectId>,
    /// How many regions had their borders read.
    #[cfg(test)]
    opened: usize,
}

impl Sight {
    /// Whether a point is in range and in view.
    pub fn sees(&self, point: DVec2) -> bool {
        let offset = point - self.eye;
        offset.length() <= self.range.min(self.horizon.reach(offset.to_angle()))
    }

    /// The regions of which some part is in view, with the buildings whose walls are.
    pub fn regions(&self) -> impl Iterator<Item = RegionId> + '_ {
        self.regions.iter().copied()
    }

    /// The trees and furniture whose footprint is in view.
    pub fn objects(&self) -> impl Iterator<Item = ObjectId> + '_ {
        self.objects.iter().copied()
    }

    /// The ground in view. Where the range ends it, the arc has a corner every few degrees.
    pub fn polygon(&self) -> Polygon {
        const ARC_STEP: f64 = PI / 60.0;
        let mut points = Vec::new();
        for ([start, end], wall) in self.horizon.between([-PI, PI]) {
            let steps = if wall.is_some() { 1.0 } else { ((end - start) / ARC_STEP).ceil() };
            for bearing in (0..=steps as u32).map(|n| start + (end - start) * f64::from(n) / steps)
            {
                let depth = wall.map_or(self.range, |wall| {
                    horizon::depth(wall, bearing).clamp(0.0, self.range)
                });
                points.push(self.eye + DVec2::from_angle(bearing) * depth);
            }
        }
        points.dedup_by(|a, b| a.distance(*b) < 1e-6);
        Polygon::new(points)
    }
}

/// An eye is moved by this much, off the grid, so that it is never exactly on a border. In metres.
const OFF_GRID: DVec2 = DVec2::new(1.3e-5, 0.7e-5);

/// How far sight has spread from an eye.
struct Spread {
    horizon: Horizon,
    /// How many regions had their borders read.
    #[cfg(test)]
    opened: usize,
    /// The segments of their borders that were considered, relative to the eye.
    met: Vec<(Segment, BorderId)>,
}

impl City {
    /// Whether one point can be seen from another on a level. This is [`City::sight`] along one
    /// line, except that the edge of the ground hides nothing: traffic is seen coming from beyond it.
    pub fn is_in_view(&self, eye: DVec2, point: DVec2, level: i8) -> bool {
        let (eye, line) = (eye + OFF_GRID, [DVec2::ZERO, point - eye - OFF_GRID]);
        let is_on_line = |segment, border: &Border| {
            border.right.is_some() && polyline::crossing(line, segment).is_some()
        };
        self.region_at(eye, level).is_none_or(|home| {
            // The range lies beyond the point, so that it cuts no segment short of the line.
            let Spread { horizon, .. } =
                self.spread_sight(eye, home, line[1].length() + 1.0, is_on_line);
            line[1].length() <= horizon.reach(line[1].to_angle())
        })
    }

    /// Spreads sight from an eye in the region `home`, through the segments that `is_wanted`.
    fn spread_sight(
        &self,
        eye: DVec2,
        home: RegionId,
        range: f64,
        is_wanted: impl Fn(Segment, &Border) -> bool,
    ) -> Spread {
        let (mut horizon, mut opened) = (Horizon::new(), BTreeSet::new());
        let mut met: Vec<(Segment, BorderId)> = Vec::new();
        let mut nearest_first = BinaryHeap::new();
        let mut entering = Some(home);
        loop {
            if let Some(region) = entering.take() {
                let is_new = |&id: &BorderId| {
                    self[id].beyond(region).is_none_or(|other| !opened.contains(&other))
                };
                for id in self.borders_of(region).iter().copied().filter(is_new) {
                    for segment in polyline::segments(&self[id].points)
                        .filter_map(|ends| within(ends.map(|end| end - eye), range))
                        .filter(|&segment| is_wanted(segment, &self[id]))
                    {
                        nearest_first.push(Reverse((
                            polyline::distance_to_segment(segment, DVec2::ZERO).to_bits(),
                            met.len(),
                        )));
                        met.push((segment, id));
                    }
                }
                opened.insert(region);
            }
            let Some(Reverse((_, next))) = nearest_first.pop() else {
                break;
            };
            let (segment, border) = (met[next].0, &self[met[next].1]);
            if self.is_opaque(border) {
                horizon.block(segment);
            } else {
                entering = sides(border)
                    .find(|side| !opened.contains(side))
                    .filter(|_| horizon.shows(segment));
            }
        }
        Spread {
            horizon,
            #[cfg(test)]
            opened: opened.len(),
            met,
        }
    }

    /// What is visible within `range` metres of `eye`; `None` if that is inside something solid or
    /// on no region of `level`.
    pub fn sight(&self, eye: DVec2, level: i8, range: f64) -> Option<Sight> {
        let (eye, range) = (eye + OFF_GRID, range.min(self.extent().size().length()).max(0.0));
        let home = self.region_at(eye, level).filter(|&region| !self.is_solid(region))?;
        let spread = self.spread_sight(eye, home, range, |_, _| true);
        let Spread { horizon, met, .. } = spread;

        let mut regions = BTreeSet::from([home]);
        for (_, id) in met.iter().filter(|(segment, _)| horizon.shows(*segment)) {
            // A wall shows the building that it belongs to, but not the yard behind it.
            let border = &self[*id];
            regions.extend(
                sides(border).filter(|&side| !self.is_opaque(border) || self.is_solid(side)),
            );
        }
        let objects = regions.iter().filter_map(|&region| match self[region].owner {
            Owner::Object(object) => Some(object),
            _ => None,
        });
        Some(Sight {
            eye,
            range,
            horizon,
            objects: objects.collect(),
            regions,
            #[cfg(test)]
            opened: spread.opened,
        })
    }

    fn is_solid(&self, region: RegionId) -> bool {
        let region = &self[region];
        region.function == Function::Building
            || (region.kind == RegionKind::Obstacle && matches!(region.owner, Owner::Area(_)))
    }

    fn is_opaque(&self, border: &Border) -> bool {
        let is_screened =
            matches!(border.closure, Some(Closure::Barrier(kind)) if kind.is_opaque());
        is_screened || border.right.is_none() || sides(border).any(|side| self.is_solid(side))
    }
}

fn sides(border: &Border) -> impl Iterator<Item = RegionId> {
    std::iter::once(border.left).chain(border.right)
}

/// The part of a segment within `range` of the origin. An end that is within it stays exact.
fn within([a, b]: Segment, range: f64) -> Option<Segment> {
    let along = b - a;
    let closest = -a.dot(along) / along.length_squared();
    let half =
        ((range * range - (a + along * closest).length_squared()) / along.length_squared()).sqrt();
    let (enters, leaves) = (closest - half, closest + half);
    (enters < 1.0 && leaves > 0.0).then(|| {
        [
            if enters > 0.0 { a + along * enters } else { a },
            if leaves < 1.0 { a + along * leaves } else { b },
        ]
    })
}
