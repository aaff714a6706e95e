//! How the surroundings of a place change the number of its trips.
//!
//! People make more of their trips on foot where more is within reach. A station, a stop or a way
//! off the map is as busy as the places that it serves.

use rayon::prelude::*;

use super::doors::Entrance;
use super::uses::Use;
use super::zones::Zones;

/// The share of trips that is walked where nothing is in reach.
const LEAST_WALKED: f32 = 0.16;
/// The trips a day within reach at which that share is halfway to 1.
const HALF_WALKED_AT: f32 = 260_000.0;
/// The range of what is within reach, in metres: its weight falls by a factor of e over this.
const REACH: f32 = 300.0;
/// The most people who leave by one entrance in a day. A map may lack a building's other doors.
const BUSIEST: f32 = 8000.0;

/// A kind of gateway, and how it takes trips from the places round it.
struct Gateway {
    is_one: fn(Use) -> bool,
    /// The share of a place's trips that it takes from next door.
    share: f32,
    /// The distance over which that share falls by a factor of e, in metres.
    range: f32,
}

/// Stations, stops, and ways off the map.
const GATEWAYS: [Gateway; 3] = [
    Gateway { is_one: Use::is_rail, share: 0.2, range: 600.0 },
    Gateway { is_one: |it| it == Use::Stop, share: 0.04, range: 300.0 },
    Gateway { is_one: |it| it == Use::Edge, share: 1.0, range: 300.0 },
];

/// Turns the doors' rates for a city where everybody walks into those for their surroundings.
pub(super) fn adjust(doors: &mut [Entrance], zones: &Zones) {
    let local_trips = |doors: &[Entrance]| {
        sum_by_zone(doors, zones, |it| if it.used.is_gateway() { 0.0 } else { it.usual_trips })
    };
    let potential = local_trips(doors);
    let walked_share = |near: &Vec<(u32, u16)>| {
        let weighed = near.iter().map(|&(zone, it)| potential[zone as usize] * decay(it, REACH));
        let in_reach: f32 = weighed.sum();
        LEAST_WALKED + (1.0 - LEAST_WALKED) * in_reach / (in_reach + HALF_WALKED_AT)
    };
    let walked: Vec<f32> = zones.in_reach.par_iter().map(walked_share).collect();
    for (door, &zone) in doors.iter_mut().zip(&zones.of_door) {
        door.usual_trips *= if door.used.is_gateway() { 1.0 } else { walked[zone as usize] };
    }
    let trips = local_trips(doors);
    GATEWAYS.iter().for_each(|it| it.take_trips(doors, zones, &trips));
    doors.iter_mut().for_each(|door| door.usual_trips = door.usual_trips.min(BUSIEST));
}

fn decay(metres: u16, range: f32) -> f32 {
    (-f32::from(metres) / range).exp()
}

fn sum_by_zone(doors: &[Entrance], zones: &Zones, value: impl Fn(&Entrance) -> f32) -> Vec<f32> {
    let sum = |own: &Vec<u32>| own.iter().map(|&door| value(&doors[door as usize])).sum();
    zones.doors.iter().map(sum).collect()
}

impl Gateway {
    /// Adds to each gateway of this kind its share of the `trips` of the zones round it.
    fn take_trips(&self, doors: &mut [Entrance], zones: &Zones, trips: &[f32]) {
        /// Among several gateways, one that is this many metres farther is e times less likely.
        const CHOICE_RANGE: f32 = 150.0;
        let counts = sum_by_zone(doors, zones, |it| u8::from((self.is_one)(it.used)).into());
        let mut taken_by_each = vec![0.0; counts.len()];
        for (near, trips) in zones.in_reach.iter().zip(trips) {
            let gateways = || near.iter().filter(|it| counts[it.0 as usize] > 0.0);
            let Some(&(_, nearest)) = gateways().next() else { continue };
            let appeal = |metres: u16| decay(metres.saturating_sub(nearest), CHOICE_RANGE);
            let total: f32 = gateways().map(|it| counts[it.0 as usize] * appeal(it.1)).sum();
            let taken = trips * self.share * decay(nearest, self.range);
            gateways().for_each(|it| taken_by_each[it.0 as usize] += taken * appeal(it.1) / total);
        }
        for (door, &zone) in doors.iter_mut().zip(&zones.of_door) {
            if (self.is_one)(door.used) {
                door.usual_trips += taken_by_each[zone as usize];
            }
        }
    }
}
