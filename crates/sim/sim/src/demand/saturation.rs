//! Spreads the trips of a population that is much larger than a town's own.
//!
//! Scaled up as they are, the trips of such a crowd would all meet in a few shopping streets. So a
//! zone or a door takes no more than it has room for, and the others take the rest.

use super::zones::Zones;

/// The mean duration of a trip, in hours.
const TRIP_HOURS: f32 = 0.12;
/// The most departures from one zone, in persons/h.
const ZONE_CAPACITY: f32 = 2500.0;
/// The most departures from one door, in persons/h.
const DOOR_CAPACITY: f32 = 600.0;

/// Lowers the rates of leaving and arriving that a constant `population` would push past capacity.
pub(super) fn spread(rates: &mut [[f32; 2]], zones: &Zones, population: usize) {
    if population == 0 {
        return;
    }
    let (trips, load) = (population as f32 / TRIP_HOURS, |[a, b]: [f32; 2]| a.midpoint(b));
    let limit = ceiling(rates.iter().map(|&it| load(it)).collect(), DOOR_CAPACITY / trips);
    for own in rates.iter_mut().filter(|it| load(**it) > limit) {
        *own = own.map(|rate| rate * limit / load(*own));
    }
    let of_zone = |doors: &Vec<u32>| doors.iter().map(|&it| load(rates[it as usize])).sum();
    let loads: Vec<f32> = zones.doors.iter().map(of_zone).collect();
    let limit = ceiling(loads.clone(), ZONE_CAPACITY / trips);
    for (own, &zone) in rates.iter_mut().zip(&zones.of_door) {
        *own = own.map(|rate| rate * (limit / loads[zone as usize]).min(1.0));
    }
}

/// The highest ceiling on some loads with which none is more than `share` of their sum. It is
/// never below their median, so that a use that is nearly idle stays so.
fn ceiling(mut loads: Vec<f32>, share: f32) -> f32 {
    loads.retain(|&it| it > 0.0);
    loads.sort_by(|a, b| b.total_cmp(a));
    let mut rest: f64 = loads.iter().copied().map(f64::from).sum();
    for (capped, &load) in loads[..loads.len() / 2].iter().enumerate() {
        let ceiling = share * rest as f32 / (1.0 - share * capped as f32);
        if load <= ceiling {
            return ceiling;
        }
        rest -= f64::from(load);
    }
    loads.get(loads.len() / 2).copied().unwrap_or(f32::INFINITY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_busiest_is_left_with_exactly_its_share() {
        let loads = vec![100.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
        // 2 of 2 + 6 is a quarter.
        assert_eq!(ceiling(loads.clone(), 0.25), 2.0);
        assert!(ceiling(loads.clone(), 0.99) >= 100.0);
        assert_eq!(ceiling(loads, 0.01), 1.0);
    }
}
