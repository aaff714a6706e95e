//! Closes a street to traffic.

use flaneur_plan::{
    Access, Direction, Hours, Lane, LaneKind, MarkerKind, Mode, Road, RoadClass, Side,
};

/// The width of each lane that stays, in metres.
const KEPT_LANE_M: f64 = 3.0;
/// The least width of a sidewalk, in metres. The street is widened if necessary.
const MIN_SIDEWALK_M: f64 = 1.5;

/// The vehicles that may still use a pedestrianised street.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exceptions {
    /// The modes that keep access at all hours.
    pub modes: Vec<Mode>,
    /// The hours in which goods vehicles may deliver.
    pub deliveries: Option<Hours>,
}

/// Returns a street closed to traffic, at its old width. Excepted vehicles keep one lane in each
/// direction that they had.
pub fn pedestrianised(street: &Road, exceptions: &Exceptions, driving_side: Side) -> Road {
    let mut road = street.clone();
    road.access = Access::default();
    road.access.set(&[Mode::Bicycle, Mode::Car, Mode::Truck, Mode::Bus, Mode::Tram], false, None);
    if !exceptions.modes.is_empty() {
        road.access.set(&exceptions.modes, true, None);
    }
    if exceptions.deliveries.is_some() {
        road.access.set(&[Mode::Truck], true, exceptions.deliveries);
    }
    (road.speed_kmh, road.backward_speed_kmh, road.connections) = (None, None, Vec::new());

    let is_track =
        |lane: &&Lane| lane.kind == LaneKind::Tram && exceptions.modes.contains(&Mode::Tram);
    let mut kept: Vec<Lane> = street.lanes.iter().filter(is_track).cloned().collect();
    if exceptions.modes.contains(&Mode::Bus) || exceptions.deliveries.is_some() {
        let is_driven = |way: Direction| {
            (street.lanes.iter())
                .any(|lane| lane.kind.carries(Mode::Bus) && lane.direction.includes(way))
        };
        for (way, side) in
            [(Direction::Forward, driving_side), (Direction::Backward, driving_side.opposite())]
        {
            if is_driven(way) {
                let place = if side == Side::Left { 0 } else { kept.len() };
                kept.insert(place, Lane::new(LaneKind::Bus, KEPT_LANE_M, way));
            }
        }
    }
    if kept.is_empty() {
        road.class = RoadClass::Pedestrian;
        road.lanes = vec![Lane::new(LaneKind::Sidewalk, street.width(), Direction::Both)];
        road.markers
            .retain(|it| matches!(it.kind, MarkerKind::Height(_) | MarkerKind::Altitude(_)));
        return road;
    }
    // Only streets form junctions with streets, so a street that vehicles still use keeps its
    // class.
    let spare = street.width() - kept.iter().map(|lane| lane.width).sum::<f64>();
    let sidewalk =
        Lane::new(LaneKind::Sidewalk, (spare / 2.0).max(MIN_SIDEWALK_M), Direction::Both);
    road.lanes = [vec![sidewalk.clone()], kept, vec![sidewalk]].concat();
    road.speed_kmh = Some(RoadClass::Pedestrian.usual_speed_kmh());
    road
}
