//! Common cross-sections, and the minimum widths of lanes.

use flaneur_plan::LaneKind::{self, Bus, Car, Cycle, Median, Parking, Rail, Sidewalk, Tram, Verge};
use flaneur_plan::{Direction, Lane, RoadClass, Side};

type Strip = (LaneKind, f64);

/// A named cross-section.
pub struct Preset {
    /// The name, for the user.
    pub name: &'static str,
    /// The class of road that it suits.
    pub class: RoadClass,
    /// One side's lanes, from the edge inward. The other side mirrors them, with the opposite
    /// direction.
    side: &'static [Strip],
    /// The lanes between the two sides. Their traffic runs forward.
    middle: &'static [Strip],
}

const fn preset(
    name: &'static str,
    class: RoadClass,
    side: &'static [Strip],
    middle: &'static [Strip],
) -> Preset {
    Preset { name, class, side, middle }
}

/// The common cross-sections.
pub const PRESETS: [Preset; 10] = [
    preset("Street", RoadClass::Residential, &[(Sidewalk, 2.5), (Car, 3.0)], &[]),
    preset(
        "Street with parking",
        RoadClass::Residential,
        &[(Sidewalk, 2.5), (Parking, 2.0), (Car, 2.75)],
        &[],
    ),
    preset("One-way street", RoadClass::Residential, &[(Sidewalk, 2.5)], &[(Car, 3.5)]),
    preset("Cycle street", RoadClass::Tertiary, &[(Sidewalk, 3.0), (Cycle, 2.0), (Car, 3.0)], &[]),
    preset(
        "Avenue",
        RoadClass::Secondary,
        &[(Sidewalk, 3.5), (Verge, 2.0), (Cycle, 1.8), (Car, 3.25)],
        &[],
    ),
    preset(
        "Boulevard",
        RoadClass::Primary,
        &[(Sidewalk, 4.0), (Cycle, 2.0), (Car, 3.25), (Car, 3.0)],
        &[(Median, 3.0)],
    ),
    preset("Bus corridor", RoadClass::Secondary, &[(Sidewalk, 3.5), (Bus, 3.25), (Car, 3.0)], &[]),
    preset("Tram street", RoadClass::Secondary, &[(Sidewalk, 3.5), (Car, 3.0), (Tram, 3.0)], &[]),
    preset("Promenade", RoadClass::Pedestrian, &[], &[(Sidewalk, 10.0)]),
    preset("Path", RoadClass::Footway, &[], &[(Sidewalk, 2.5)]),
];

impl Preset {
    /// The lanes from left to right, with their markings.
    pub fn lanes(&self, driving_side: Side) -> Vec<Lane> {
        let lane = |&(kind, width): &Strip, side: Side| {
            let way = if side == driving_side { Direction::Forward } else { Direction::Backward };
            Lane::new(kind, width, if is_travelled(kind) { way } else { Direction::Both })
        };
        let mut lanes: Vec<Lane> = (self.side.iter().map(|strip| lane(strip, Side::Left)))
            .chain(self.middle.iter().map(|strip| lane(strip, driving_side)))
            .chain(self.side.iter().rev().map(|strip| lane(strip, Side::Right)))
            .collect();
        Lane::mark(&mut lanes);
        lanes
    }
}

/// Whether a lane of this kind carries vehicles, and so has a direction.
pub fn is_travelled(kind: LaneKind) -> bool {
    matches!(kind, Car | Bus | Cycle | Tram | Rail)
}

/// The minimum usable width of a lane, in metres, and the reason as a phrase such as "for a bus".
pub fn min_width(lane: &Lane) -> Option<(f64, &'static str)> {
    match lane.kind {
        Car => Some((2.5, "for a car")),
        Bus => Some((3.0, "for a bus")),
        Tram | Rail => Some((2.6, "for a track")),
        Cycle if lane.direction == Direction::Both => Some((2.0, "for two cyclists to pass")),
        Cycle => Some((1.25, "for a cyclist")),
        Parking => Some((1.8, "for a parked car")),
        Sidewalk => Some((1.5, "for two people to pass")),
        _ => None,
    }
}
