//! Objects in small cities, checked against mechanics.
#![cfg(test)]

use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_physics::{Error, Fit, Form, Shape, Thing, ThingId, Things};
use flaneur_plan::{Area, AreaKind, Building, Plan, Source, Zone, ZoneRole};
use flaneur_sim::{Options, Simulation, TICK};
use glam::{DVec3, Quat, Vec3, dvec2, dvec3};

const FITS: [Fit; 2] = [Fit::Boxes, Fit::Exact];

fn rectangle([west, south, east, north]: [f64; 4]) -> Polygon {
    Polygon::rectangle(dvec2(west, south), dvec2(east, north))
}

fn square() -> Plan {
    let mut plan = Plan::default();
    plan.add(Area::new(AreaKind::Square, rectangle([-40.0, -40.0, 40.0, 40.0])));
    plan
}

/// The square with a house from x = 20 on.
fn town() -> Arc<City> {
    let mut plan = square();
    plan.add(Building::new(rectangle([20.0, -10.0, 35.0, 10.0]), 12.0));
    Arc::new(City::build(&plan).unwrap())
}

fn thing(id: u64, shape: Shape, position: DVec3) -> Thing {
    Thing::new(ThingId(id), shape, position)
}

fn places(things: &Things) -> Vec<DVec3> {
    things.all().map(|it| it.position).collect()
}

/// A table 2 m square and 1 m high, on two walls.
fn table() -> Shape {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("table.obj");
    let mut text = String::new();
    for (x, y) in [(-1, 0), (-1, 1), (1, 1), (1, 0)] {
        text += &format!("v {x} {y} -1\nv {x} {y} 1\n");
    }
    text += "f 1 2 4 3\nf 3 4 6 5\nf 5 6 8 7\n";
    std::fs::write(&path, text).unwrap();
    let form = Form::read(&path).unwrap();
    Shape::Mesh(Form::decode(form.bytes().to_vec()).unwrap().into())
}

#[test]
fn every_shape_falls_by_gravity_and_rests_on_the_ground() {
    let shapes = [Shape::Box, Shape::Ball, Shape::Barrier, Shape::Stall, table()];
    for fit in FITS {
        let mut things = Things::new(town(), fit);
        for (shape, id) in shapes.iter().zip(0..) {
            things.add(thing(id, shape.clone(), dvec3(0.0, id as f64 * 5.0, 6.0))).unwrap();
        }
        things.advance(0.5);
        assert!(
            places(&things).iter().all(|at| (6.0 - at.z - 9.81 / 8.0).abs() < 0.06),
            "{:?}",
            places(&things)
        );
        things.advance(8.0);
        for thing in things.all() {
            let gap = thing.position.z - f64::from(thing.half_size().z);
            assert!(
                thing.is_resting && gap.abs() < 0.03,
                "{fit:?} {} {}",
                thing.shape.name(),
                thing.position
            );
        }
    }
}

#[test]
fn boxes_stack_and_fall_when_the_lowest_is_taken() {
    for fit in FITS {
        let mut things = Things::new(town(), fit);
        (0..5).for_each(|id| {
            things.add(thing(id, Shape::Box, dvec3(0.0, 0.0, 0.5 + id as f64))).unwrap()
        });
        for count in [5.0, 4.0] {
            things.advance(4.0);
            assert!(
                (places(&things).last().unwrap().z - (count - 0.5) * 0.79).abs() < 0.1,
                "{:?}",
                places(&things)
            );
            assert!(things.all().all(|it| it.is_resting));
            things.remove(ThingId(0));
        }
    }
}

#[test]
fn the_fastest_small_ball_passes_neither_a_wall_nor_a_barrier_nor_the_ground() {
    for fit in FITS {
        for start in [0.0, 0.4, 0.8, 1.2] {
            let mut things = Things::new(town(), fit);
            things.add(thing(0, Shape::Barrier, dvec3(0.0, 0.0, 0.5))).unwrap();
            things.advance(1.0);
            let shots = [
                (dvec3(15.0, 5.0, 8.0), Vec3::X),
                (dvec3(0.0, -4.0, 0.6), Vec3::Y),
                (dvec3(9.0, 9.0, 9.0), Vec3::NEG_Z),
            ];
            for ((from, way), id) in shots.into_iter().zip(1..) {
                let mut ball = thing(id, Shape::Ball, from + way.as_dvec3() * start);
                (ball.scale, ball.velocity) = (0.15, way * Thing::FASTEST);
                things.add(ball).unwrap();
            }
            things.advance(0.15);
            let [barrier, at_wall, at_barrier, at_ground] = places(&things)[..] else { panic!() };
            assert!(
                at_wall.x < 20.0 && at_barrier.y < barrier.y && at_ground.z > 0.0,
                "{fit:?} {:?}",
                places(&things)
            );
        }
    }
}

#[test]
fn only_an_exact_fit_lets_a_ball_roll_under_a_table() {
    let passes = FITS.map(|fit| {
        let mut things = Things::new(town(), fit);
        things.add(thing(0, table(), dvec3(0.0, 0.0, 0.52))).unwrap();
        let mut ball = thing(1, Shape::Ball, dvec3(0.0, -2.0, 0.11));
        (ball.scale, ball.velocity) = (0.25, Vec3::Y * 10.0);
        things.add(ball).unwrap();
        things.advance(2.0);
        places(&things)[1].y > places(&things)[0].y + 1.0
    });
    assert_eq!(passes, [false, true]);
}

#[test]
fn a_box_on_a_roof_is_in_nobodys_way_until_the_house_is_pulled_down() {
    let mut things = Things::new(town(), Fit::Exact);
    things.add(thing(0, Shape::Box, dvec3(27.0, 0.0, 16.0))).unwrap();
    things.advance(4.0);
    assert!(places(&things)[0].z > 9.0 && things.obstacles().is_empty());
    things.set_city(Arc::new(City::build(&square()).unwrap()));
    for _ in 0..10_000 {
        things.advance(TICK);
        if let [obstacle] = &things.obstacles()[..] {
            return assert!(obstacle.outline.contains(places(&things)[0].truncate()));
        }
        std::thread::sleep(std::time::Duration::from_millis(2));
    }
    panic!("it never fell");
}

#[test]
fn people_walk_round_a_row_of_dropped_barriers() {
    let mut plan = square();
    let mut source = Source::default();
    source.count = 30;
    plan.add(Zone::new(ZoneRole::Source(source), rectangle([-4.0, -30.0, 4.0, -24.0])));
    plan.add(Zone::new(ZoneRole::Exit, rectangle([-2.0, 20.0, 2.0, 22.0])));
    let city = Arc::new(City::build(&plan).unwrap());
    let (mut things, mut simulation) = (
        Things::new(city.clone(), Fit::Exact),
        Simulation::new(city, &Options::default()).unwrap(),
    );
    (0..8).for_each(|id| {
        things.add(thing(id, Shape::Barrier, dvec3(id as f64 * 2.05 - 7.2, 0.0, 1.5))).unwrap()
    });
    things.advance(1.0);
    let goes_round =
        |simulation: &Simulation| simulation.route(1).unwrap().iter().any(|at| at.x.abs() > 8.0);
    assert!(!goes_round(&simulation));
    things.update_obstacles(simulation.world_mut());
    simulation.tick();
    assert!(goes_round(&simulation));
    while !simulation.is_finished() {
        simulation.tick();
        assert!(simulation.time() < 120.0);
        assert!(
            simulation.people().all(|it| it.position.y.abs() > 0.25 || it.position.x.abs() > 8.0)
        );
    }
}

#[test]
fn what_is_astray_outsize_or_damaged_is_refused() {
    let mut things = Things::new(town(), Fit::Exact);
    let mut add = |change: fn(&mut Thing)| {
        let mut thing = thing(0, Shape::Box, DVec3::Z);
        change(&mut thing);
        things.add(thing)
    };
    assert!(matches!(add(|it| it.position.x = 5e3), Err(Error::Astray)));
    assert!(matches!(add(|it| it.velocity = Vec3::NAN), Err(Error::Astray)));
    assert!(matches!(add(|it| it.rotation = Quat::NAN), Err(Error::Astray)));
    assert!(matches!(add(|it| it.scale = 100.0), Err(Error::Size(_))));
    assert!(matches!(add(|it| it.scale = f32::NAN), Err(Error::Size(_))));
    assert!(matches!(Form::decode(vec![0]), Err(Error::Unsound)));
    assert!(matches!(Form::decode(vec![1, 2, 3]), Err(Error::Unsound)));
    assert!(matches!(Form::decode(vec![0xff, 0xff, 0x7f]), Err(Error::TooFine(_))));
}

#[test]
fn what_is_dropped_upright_lands_upright_wherever_the_ground_has_its_seams() {
    for fit in FITS {
        let mut things = Things::new(town(), fit);
        for id in 0..100_u32 {
            let shape = if id % 2 == 0 { Shape::Barrier } else { Shape::Stall };
            let cell = DVec3::from([id % 10, id / 10, id % 7].map(f64::from));
            things
                .add(thing(
                    id.into(),
                    shape,
                    cell * dvec3(5.1, 7.1, 0.6) + dvec3(-35.0, -35.0, 3.0),
                ))
                .unwrap();
        }
        things.advance(5.0);
        assert!(things.all().all(|it| (it.rotation * Vec3::Z).z > 0.99), "{fit:?}");
    }
}
