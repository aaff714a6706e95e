//! Whole runs on small plans.
#![cfg(test)]

mod behaviour;
mod bodies;
mod demand;
mod density;
#[cfg(feature = "gpu")]
mod device;
mod egress;
mod files;
mod ground_changes;
mod runs;
mod scenarios;
mod stations;
mod tables;
mod timetables;
mod traffic;
mod vehicle_counts;
mod vehicle_routes;

use std::path::Path;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan, Zone, ZoneRole};
use flaneur_sim::{Error, Options, Outcome, Person, Scenario, Simulation};
use glam::dvec2;

fn rectangle([west, south, east, north]: [f64; 4]) -> Polygon {
    Polygon::rectangle(dvec2(west, south), dvec2(east, north))
}

/// Floors, each on its level.
fn floors(rectangles: &[([f64; 4], i8)]) -> Plan {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    for &(bounds, level) in rectangles {
        let mut floor = Area::new(AreaKind::Square, rectangle(bounds));
        floor.level = level;
        plan.add(floor);
    }
    plan
}

/// Names a rectangle, which is then also an exit.
fn name(plan: &mut Plan, name: &str, bounds: [f64; 4], level: i8) {
    let mut zone = Zone::new(ZoneRole::Exit, rectangle(bounds));
    (zone.name, zone.level) = (Some(name.to_owned()), level);
    plan.add(zone);
}

/// The scenario that has these fields.
fn scenario(fields: &str) -> Scenario {
    let text = format!("(city: \"demo\", {fields})");
    Scenario::from_text(&text, Path::new("test.ron")).unwrap().with(&[]).unwrap()
}

fn try_to_play(plan: &Plan, fields: &str) -> Result<Simulation, Error> {
    Simulation::new(Arc::new(City::build(plan).unwrap()), &Options::of(scenario(fields)))
}

fn play(plan: &Plan, fields: &str) -> Simulation {
    try_to_play(plan, fields).unwrap()
}

fn run_until(simulation: &mut Simulation, seconds: f64) {
    while simulation.time() < seconds && !simulation.is_finished() {
        simulation.tick();
    }
}

/// Runs until `seconds`, and calls `see` with all people at every tick. Returns the time and the
/// exit of each arrival.
fn watch(
    simulation: &mut Simulation,
    seconds: f64,
    mut see: impl FnMut(f64, &[Person]),
) -> Vec<(f64, String)> {
    let mut arrivals = Vec::new();
    while simulation.time() < seconds && !simulation.is_finished() {
        simulation.tick();
        see(simulation.time(), &simulation.snapshot().people);
        for trip in simulation.finished_trips() {
            if let Outcome::Arrived { exit, .. } = trip.outcome {
                let exit = exit.map(|exit| simulation.legend().exits[exit as usize].clone());
                arrivals.push((simulation.time(), exit.unwrap_or_default()));
            }
        }
    }
    arrivals
}
