//! A cross-section as traffic formats want it: no lane that is driven both ways.

use flaneur_city::{Arm, End, LaneId, Link};
use flaneur_geom::{DVec2, Position};
use flaneur_plan::{Direction, Lane, LaneKind};

/// Access rules that change with the hour are exported as they stand at this one.
pub(crate) const EXPORTED_HOUR: f64 = 12.0;

/// A lane, or the half of a two-way lane that one direction keeps to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strip {
    pub lane: usize,
    pub kind: LaneKind,
    /// `Both` only where nothing is driven.
    pub direction: Direction,
    /// Where its left and right edge lie in the lane, from 0 on the left to 1 on the right.
    shares: [f64; 2],
}

impl Strip {
    /// The strips of a link, from left to right. `on_the_right` is the direction that keeps right.
    pub fn of(link: &Link, on_the_right: Direction) -> Vec<Self> {
        let strips = |(lane, &Lane { kind, direction, .. }): (usize, &Lane)| {
            let strip = |direction, shares| Self { lane, kind, direction, shares };
            let is_driven = !kind.is_raised() && kind != LaneKind::Parking;
            match direction {
                _ if !is_driven => vec![strip(Direction::Both, [0.0, 1.0])],
                Direction::Both => {
                    // Trains of both directions run on the same rails.
                    let is_track = matches!(kind, LaneKind::Tram | LaneKind::Rail);
                    let reach = if is_track && !link.class.is_street() { 1.0 } else { 0.5 };
                    vec![
                        strip(on_the_right.reversed(), [0.0, reach]),
                        strip(on_the_right, [1.0 - reach, 1.0]),
                    ]
                }
                _ => vec![strip(direction, [0.0, 1.0])],
            }
        };
        link.lanes.iter().enumerate().flat_map(strips).collect()
    }

    /// Whether it is the part of a lane that is driven in a direction.
    pub fn is(&self, lane: LaneId, direction: Direction) -> bool {
        self.lane == usize::from(lane.index) && self.direction == direction
    }

    /// The offsets of its left and right edge at a distance along.
    pub fn edges(&self, link: &Link, along: f64) -> [f64; 2] {
        let [left, right] = [self.lane, self.lane + 1].map(|edge| link.edge(edge, along));
        self.shares.map(|share| left + (right - left) * share)
    }

    pub fn width(&self, link: &Link, along: f64) -> f64 {
        let [left, right] = self.edges(link, along);
        left - right
    }

    pub fn middle(&self, link: &Link, along: f64) -> f64 {
        let [left, right] = self.edges(link, along);
        left.midpoint(right)
    }

    /// Its middle at an arm, and the unit direction away from the junction there.
    pub fn mouth(&self, link: &Link, arm: Arm) -> (DVec2, DVec2) {
        let along = link.end(arm.end).along;
        let at = link.skeleton.point(Position { along, offset: self.middle(link, along) });
        (at, link.skeleton.tangent(along) * if arm.end == End::Start { 1.0 } else { -1.0 })
    }
}

/// The direction that keeps to the right of a city's roads.
pub(crate) fn on_the_right(city: &flaneur_city::City) -> Direction {
    match city.plan().settings.driving_side {
        flaneur_plan::Side::Right => Direction::Forward,
        flaneur_plan::Side::Left => Direction::Backward,
    }
}
