//! Splits a cross-section into one-way strips, because traffic formats have no two-way lanes.

use flaneur_city::{Arm, End, LaneId, Link};
use flaneur_geom::{DVec2, Position};
use flaneur_plan::{Direction, Lane, LaneKind, Mode, Traveller, WeekTime};

/// A whole lane, or the half of a two-way lane that one direction uses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Strip {
    pub lane: usize,
    pub kind: LaneKind,
    /// The direction of travel. It is `Both` only for a strip without vehicle traffic.
    pub direction: Direction,
    /// The positions of the strip's left and right edges in the lane, from 0 (left) to 1 (right).
    fractions: [f64; 2],
}

impl Strip {
    /// Returns the strips of a link, from left to right. `on_the_right` is the direction that
    /// drives on the link's right.
    pub fn of(link: &Link, on_the_right: Direction) -> Vec<Self> {
        let strips = |(lane, &Lane { kind, direction, .. }): (usize, &Lane)| {
            let strip = |direction, fractions| Self { lane, kind, direction, fractions };
            let is_ridden =
                link.class.is_for_walking() && link.admits(lane, traveller(Mode::Bicycle));
            let is_driven = is_ridden || !kind.is_raised() && kind != LaneKind::Parking;
            match direction {
                _ if !is_driven => vec![strip(Direction::Both, [0.0, 1.0])],
                Direction::Both => {
                    // Trains of both directions run on the same rails.
                    let is_track = matches!(kind, LaneKind::Tram | LaneKind::Rail);
                    let extent = if is_track && !link.class.is_street() { 1.0 } else { 0.5 };
                    vec![
                        strip(on_the_right.reversed(), [0.0, extent]),
                        strip(on_the_right, [1.0 - extent, 1.0]),
                    ]
                }
                _ => vec![strip(direction, [0.0, 1.0])],
            }
        };
        link.lanes.iter().enumerate().flat_map(strips).collect()
    }

    /// Whether vehicles travel on it. Cyclists on a footway count.
    pub fn is_driven(&self) -> bool {
        self.direction != Direction::Both
    }

    /// Whether this strip is the part of `lane` that is driven in `direction`.
    pub fn is(&self, lane: LaneId, direction: Direction) -> bool {
        self.lane == usize::from(lane.index) && self.direction == direction
    }

    /// Whether a mode may use the strip, for any trip.
    pub fn admits(&self, link: &Link, mode: Mode) -> bool {
        link.admits(self.lane, traveller(mode).heading(self.direction))
    }

    /// Whether the strip admits a mode only for trips that start or end there.
    pub fn is_destination_only(&self, link: &Link, mode: Mode) -> bool {
        self.admits(link, mode) && link.is_destination_only(traveller(mode).heading(self.direction))
    }

    /// The lateral offsets of the strip's left and right edges at a distance along the link.
    pub fn edges(&self, link: &Link, along: f64) -> [f64; 2] {
        let [left, right] = [self.lane, self.lane + 1].map(|edge| link.edge(edge, along));
        self.fractions.map(|fraction| left + (right - left) * fraction)
    }

    pub fn width(&self, link: &Link, along: f64) -> f64 {
        let [left, right] = self.edges(link, along);
        left - right
    }

    pub fn middle(&self, link: &Link, along: f64) -> f64 {
        let [left, right] = self.edges(link, along);
        left.midpoint(right)
    }

    /// Returns the strip's centre at a junction arm, and the unit vector that points away from the
    /// junction.
    pub fn lane_end(&self, link: &Link, arm: Arm) -> (DVec2, DVec2) {
        let along = link.end(arm.end).along;
        let at = link.skeleton.point(Position { along, offset: self.middle(link, along) });
        (at, link.skeleton.tangent(along) * if arm.end == End::Start { 1.0 } else { -1.0 })
    }
}

/// The direction of travel on the right-hand side of a link, which depends on the city's driving
/// side.
pub(crate) fn on_the_right(city: &flaneur_city::City) -> Direction {
    match city.plan().settings.driving_side {
        flaneur_plan::Side::Right => Direction::Forward,
        flaneur_plan::Side::Left => Direction::Backward,
    }
}

/// A traveller at the time whose access rules are exported.
pub(crate) fn traveller(mode: Mode) -> Traveller {
    Traveller::new(mode, WeekTime::USUAL)
}
