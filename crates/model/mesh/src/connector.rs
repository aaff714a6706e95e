//! Stairs, escalators, lifts and gates.

use flaneur_city::{City, Region};
use flaneur_plan::{BarrierKind, Connector, ConnectorKind};
use glam::{DVec2, DVec3};

use crate::builder::MeshBuilder;
use crate::palette::Finish;
use crate::{Detail, fence};

/// The height of one step, in metres.
const RISER_M: f64 = 0.17;
/// The height of a lift shaft above its upper floor, in metres.
const LIFT_HEIGHT_M: f64 = 2.4;
/// The distance outside a stairwell at which the upper floor is sampled, in metres.
const PROBE_M: f64 = 0.1;
/// The height and the thickness of the cabinet on each side of a ticket gate, in metres.
const CABINET_M: (f64, f64) = (1.0, 0.12);

/// Returns the connector that a region belongs to, if any.
pub(crate) fn of<'a>(city: &'a City, region: &Region) -> Option<&'a Connector> {
    city.plan().get(region.element?)?.try_into().ok()
}

/// A connector and the floor height at each of its ends, with the lower end first.
#[derive(Debug)]
pub(crate) struct PlacedConnector {
    connector: Connector,
    floors: [f64; 2],
    /// The sides of the stairwell that border the upper floor, and so need a railing.
    open_sides: Vec<[DVec2; 2]>,
}

impl PlacedConnector {
    pub fn new(city: &City, connector: &Connector) -> Self {
        let mut connector = connector.clone();
        if connector.levels[0] > connector.levels[1] {
            connector.ends.reverse();
            connector.levels.reverse();
        }
        let floors = city.connector_heights(&connector);
        let ([left, right, far_right, far_left], [lower, upper]) =
            (connector.corners(), connector.levels);
        let has_floor_beside = |&[a, b]: &[DVec2; 2]| {
            let beside = a.midpoint(b) - (b - a).normalize_or_zero().perp() * PROBE_M;
            lower != upper && city.region_at(beside, upper).is_some()
        };
        let sides = [[far_left, left], [left, right], [right, far_right]];
        Self { floors, open_sides: sides.into_iter().filter(has_floor_beside).collect(), connector }
    }

    pub fn build(&self, builder: &mut MeshBuilder, detail: Detail) {
        let (corners, [low, high]) = (self.connector.corners(), self.floors);
        let [left, right, far_right, far_left] = corners;
        let mut rail = |ends: [DVec3; 2]| fence::barrier(builder, BarrierKind::Rail, ends, detail);
        self.open_sides.iter().for_each(|open_side| rail(open_side.map(|end| end.extend(high))));
        match self.connector.kind {
            ConnectorKind::Lift { .. } => {
                for side in [[far_left, left], [right, far_right]] {
                    let [a, b] = side.map(|corner| corner.extend(low));
                    builder.double_sided_face(
                        Finish::Steel,
                        &[a, b, b.with_z(high + LIFT_HEIGHT_M), a.with_z(high + LIFT_HEIGHT_M)],
                    );
                }
                for floor in [high, high + LIFT_HEIGHT_M] {
                    builder.double_sided_face(
                        Finish::Steel,
                        &corners.map(|corner| corner.extend(floor)),
                    );
                }
            }
            ConnectorKind::Gate { .. } => {
                let (axis, (height, thickness)) = (self.connector.direction(), CABINET_M);
                for (a, b, side) in [(left, far_left, 1.0), (right, far_right, -1.0)] {
                    let foot = a.midpoint(b) + axis.perp() * side * thickness / 2.0;
                    builder.block(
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
                    builder,
                    if kind == ConnectorKind::Stairs { Finish::Concrete } else { Finish::Steel },
                );
            }
        }
    }

    /// Builds the steps. The ramp that people walk on passes through the middle of each tread.
    fn treads(&self, builder: &mut MeshBuilder, finish: Finish) {
        let ([left, right, far_right, far_left], [low, high]) =
            (self.connector.corners(), self.floors);
        let count = ((high - low).abs() / RISER_M).round().max(1.0);
        for step in 0..count as u32 {
            let [from, middle, to] =
                [0.0, 0.5, 1.0].map(|fraction| (f64::from(step) + fraction) / count);
            let outline: [DVec2; 4] = [
                left.lerp(far_left, from),
                right.lerp(far_right, from),
                right.lerp(far_right, to),
                left.lerp(far_left, to),
            ];
            let top = (low + (high - low) * middle).max(low.min(high) + 0.02);
            builder.prism(finish, &outline, [low.min(high), top]);
        }
    }
}
