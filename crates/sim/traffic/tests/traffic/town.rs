//! Random traffic in a generated town, for the tests that need many vehicles.

use std::sync::Arc;

use fastrand::Rng;
use flaneur_city::City;
use flaneur_plan::Plan;
use flaneur_traffic::{Arrival, Kind, Nobody, Place, Traffic};

pub fn plan(seed: u64) -> Plan {
    flaneur_generate::town(seed, 700.0).unwrap()
}

pub fn empty(plan: &Plan) -> Traffic {
    Traffic::new(Arc::new(City::build(plan).unwrap()))
}

/// An exit or the middle of a street that suits a kind.
pub fn destination(traffic: &Traffic, kind: Kind, rng: &mut Rng) -> Place {
    let network = traffic.network();
    let places = network.middles().chain(network.exits()).filter(|&it| network.suits(it, kind));
    rng.choice(places.collect::<Vec<_>>()).unwrap()
}

/// Tries to bring the number of vehicles up to `count`. Each gets a random tag.
pub fn fill(traffic: &mut Traffic, count: usize, rng: &mut Rng) {
    for _ in 0..2 * count.saturating_sub(traffic.len()) {
        let kind = match rng.u8(..20) {
            0 => Kind::Truck,
            1 | 2 => Kind::Bike,
            _ => Kind::Car,
        };
        let [from, to] = [(); 2].map(|_| destination(traffic, kind, rng));
        if let Some(trip) = traffic.plan(kind, from, to).filter(|_| traffic.len() < count) {
            let trip = trip.begun(traffic.network(), rng.f64() / 2.0).tagged(rng.u32(..));
            traffic.enter(&trip.with_speed_factor(0.8 + 0.3 * rng.f32()), &Nobody);
        }
    }
}

/// Keeps about `count` vehicles driving for some seconds.
pub fn run(traffic: &mut Traffic, count: usize, seconds: u32, rng: &mut Rng) {
    for _ in 0..seconds {
        fill(traffic, count, rng);
        (0..10).for_each(|_| _ = traffic.step(&Nobody));
    }
}

/// Drives until every vehicle has arrived, which must happen without a collision.
pub fn drain(traffic: &mut Traffic) -> Vec<Arrival> {
    let mut arrivals = Vec::new();
    for _ in 0..12_000 {
        arrivals.extend(traffic.step(&Nobody));
        if traffic.is_empty() {
            break;
        }
    }
    assert_eq!((traffic.len(), traffic.collisions()), (0, 0), "{:?}", traffic.stuck().next());
    arrivals
}

/// The seeds to try: two, or as many as `FLANEUR_SEEDS` says.
pub fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("FLANEUR_SEEDS").map_or(2, |count| count.parse().unwrap())
}
