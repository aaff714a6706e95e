//! Stairs, escalators, lifts and gates.

use flaneur_city::{City, Region};
use flaneur_plan::{BarrierKind, Connector, ConnectorKind};
use glam::{DVec2, DVec3};

use crate::palette::Finish;
use crate::shaper::Shaper;
use crate::{Detail, fence};

const RISER_M: f64 = 0.17;
const LIFT_HEIGHT_M: f64 = 2.4;
/// How far outside a well its floor is looked for, in metres.
const BESIDE_M: f64 = 0.1;
/// The height and the thickness of the cabinet on each side of a gate.
const CABINET_M: (f64, f64) = (1.0, 0.12);

/// The connector that a region lies under or over.
pub(crate) fn of<'a>(city: &'a City, region: &Region) -> Option<&'a Connector> {
    city.plan().get(region.element?)?.try_into().ok()
}

/// A connector with the height of the floor at each end.
#[derive(Debug)]
pub(crate) struct Flight {
    connector: Connector,
    floors: [f64; 2],
    /// The sides of its well that the upper floor runs along.
    brinks: Vec<[DVec2; 2]>,
}

impl Flight {
    pub fn new(city: &City, connector: &Connector) -> Self {
        let mut connector = connector.clone();
        if connector.levels[0] > connector.levels[1] {
            connector.ends.reverse();
            connector.levels.reverse();
        }
        let floors = [0, 1].map(|end| city.height_on(connector.levels[end], connector.ends[end]));
        let ([left, right, far_right, far_left], [lower, upper]) =
            (connector.corners(), connector.levels);
        let has_floor_beside = |&[a, b]: &[DVec2; 2]| {
            let beside = a.midpoint(b) - (b - a).normalize_or_zero().perp() * BESIDE_M;
            lower != upper && city.region_at(beside, upper).is_some()
        };
        let sides = [[far_left, left], [left, right], [right, far_right]];
        Self { floors, brinks: sides.into_iter().filter(has_floor_beside).collect(), connector }
    }

    pub fn build(&self, shaper: &mut Shaper, detail: Detail) {
        let (corners, [low, high]) = (self.connector.corners(), self.floors);
        let [left, right, far_right, far_left] = corners;
        let mut rail = |ends: [DVec3; 2]| fence::barrier(shaper, BarrierKind::Rail, ends, detail);
        self.brinks.iter().for_each(|brink| rail(brink.map(|end| end.extend(high))));
        match self.connector.kind {
            ConnectorKind::Lift { .. } => {
                for side in [[far_left, left], [right, far_right]] {
                    let [a, b] = side.map(|corner| corner.extend(low));
                    shaper.sheet(
                        Finish::Steel,
                        &[a, b, b.with_z(high + LIFT_HEIGHT_M), a.with_z(high + LIFT_HEIGHT_M)],
                    );
                }
                for floor in [high, high + LIFT_HEIGHT_M] {
                    shaper.sheet(Finish::Steel, &corners.map(|corner| corner.extend(floor)));
                }
            }
            ConnectorKind::Gate { .. } => {
                let (axis, (height, thickness)) = (self.connector.direction(), CABINET_M);
                for (a, b, side) in [(left, far_left, 1.0), (right, far_right, -1.0)] {
                    let foot = a.midpoint(b) + axis.perp() * side * thickness / 2.0;
                    shaper.block(
                        Finish::Steel,
                        foot.extend(low),
                        axis,
                        DVec3::new(a.distance(b), thickness, height),
                    );
                }
            }
            kind => {
                rail([left.extend(low), far_left.extend(high)]);
                rail([right.extend(low), far_right.extend(high)]);
                self.treads(
                    shaper,
                    if kind == ConnectorKind::Stairs { Finish::Concrete } else { Finish::Steel },
                );
            }
        }
    }

    /// The slope that people walk on runs through the middle of each tread.
    fn treads(&self, shaper: &mut Shaper, finish: Finish) {
        let ([left, right, far_right, far_left], [low, high]) =
            (self.connector.corners(), self.floors);
        let count = ((high - low).abs() / RISER_M).round().max(1.0);
        for step in 0..count as u32 {
            let [from, middle, to] = [0.0, 0.5, 1.0].map(|share| (f64::from(step) + share) / count);
            let outline: [DVec2; 4] = [
                left.lerp(far_left, from),
                right.lerp(far_right, from),
                right.lerp(far_right, to),
                left.lerp(far_left, to),
            ];
            let top = (low + (high - low) * middle).max(low.min(high) + 0.02);
            shaper.prism(finish, &outline, [low.min(high), top]);
        }
    }
}
