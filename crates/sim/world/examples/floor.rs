//! A floor with a few people, and no scenario: one is sent elsewhere, and a wall drops among them.

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan};
use flaneur_world::{Goal, NewPerson, Obstacle, Settings, World};
use glam::dvec2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, Polygon::rectangle(dvec2(0.0, 0.0), dvec2(20.0, 10.0))));
    let mut world = World::new(City::build(&plan)?.into(), Settings::default())?;

    let east = world.add_exit(&Polygon::rectangle(dvec2(19.0, 0.0), dvec2(20.0, 10.0)), 0)?;
    let people = [2.0, 4.0, 6.0].map(|y| NewPerson::new(dvec2(2.0, y), Goal::Exit(east)));
    let ids = world.add_people(&people)?;
    for _ in 0..30 {
        world.step();
    }

    world.set_goal(&ids[..1], world.goal_at(dvec2(1.0, 9.0), 0)?)?;
    let wall = Polygon::rectangle(dvec2(12.0, 0.0), dvec2(12.3, 8.5));
    world.add_obstacle(Obstacle::new(wall, 0))?;

    while world.population() > 0 {
        for arrival in &world.step().arrivals {
            println!("person {} has arrived", arrival.id);
        }
        if world.steps() % 20 == 0 {
            let people = world.people_arrays();
            println!("{} s: {:?} are at {:.1?}", world.time(), people.ids, people.positions);
        }
    }
    Ok(())
}
