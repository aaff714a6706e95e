//! The world, through its public calls alone.
#![cfg(test)]

mod ground;
mod people;
mod state;
mod vehicles;
mod wandering;

use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan, Road, RoadClass, Side};
use flaneur_world::{Goal, NewPerson, PersonId, Settings, World};
use glam::{DVec2, dvec2};

fn rectangle([west, south, east, north]: [f64; 4]) -> Polygon {
    Polygon::rectangle(dvec2(west, south), dvec2(east, north))
}

/// A plan of rectangular floors on level 0.
fn floors(rectangles: &[[f64; 4]]) -> Plan {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    rectangles.iter().for_each(|&it| _ = plan.add(Area::new(AreaKind::Square, rectangle(it))));
    plan
}

/// Three streets each way, 100 m apart.
fn grid() -> Plan {
    let mut plan = Plan::default();
    for line in [0.0, 100.0, 200.0] {
        for ends in
            [[dvec2(line, -30.0), dvec2(line, 230.0)], [dvec2(-30.0, line), dvec2(230.0, line)]]
        {
            plan.add(Road::new(ends.into(), RoadClass::Residential, Side::Right));
        }
    }
    plan
}

fn city(plan: &Plan) -> Arc<City> {
    Arc::new(City::build(plan).unwrap())
}

fn world(plan: &Plan) -> World {
    World::new(city(plan), Settings::default()).unwrap()
}

/// An empty hall of 40 by 10 m, and the goal of an exit along its east wall.
fn hall() -> (World, Goal) {
    let mut world = world(&floors(&[[0.0, 0.0, 40.0, 10.0]]));
    let exit = world.add_exit(&rectangle([39.0, 0.0, 40.0, 10.0]), 0).unwrap();
    (world, Goal::Exit(exit))
}

/// Adds people on a grid of 0.8 m, in columns of ten that begin at (1, 1).
fn add_block(world: &mut World, count: u32, goal: Goal) -> Vec<PersonId> {
    let person = |n: u32| NewPerson::new(dvec2((n / 10).into(), (n % 10).into()) * 0.8 + 1.0, goal);
    world.add_people(&(0..count).map(person).collect::<Vec<_>>()).unwrap()
}

fn position(world: &World, id: PersonId) -> DVec2 {
    world.person(id).unwrap().position.truncate()
}

/// Steps for some seconds, and returns those who arrived.
fn run(world: &mut World, seconds: u32) -> Vec<PersonId> {
    (0..10 * seconds).flat_map(|_| world.step().arrivals.clone()).map(|it| it.id).collect()
}
