//! Objects in small cities, checked against mechanics.
#![cfg(test)]

use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_physics::{Error, Fit, Form, LooseObject, LooseObjectId, Physics, Shape};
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

fn object(id: u64, shape: Shape, position: DVec3) -> LooseObject {
    LooseObject::new(LooseObjectId(id), shape, position)
}

fn places(physics: &Physics) -> Vec<DVec3> {
    physics.all().map(|it| it.position).collect()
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
        let mut physics = Physics::new(town(), fit);
        for (shape, id) in shapes.iter().zip(0..) {
            physics.add(object(id, shape.clone(), dvec3(0.0, id as f64 * 5.0, 6.0))).unwrap();
        }
        physics.advance(0.5);
        assert!(
            places(&physics).iter().all(|at| (6.0 - at.z - 9.81 / 8.0).abs() < 0.06),
            "{:?}",
            places(&physics)
        );
        physics.advance(8.0);
        for object in physics.all() {
            let gap = object.position.z - f64::from(object.half_size().z);
            assert!(
                object.is_resting && gap.abs() < 0.03,
                "{fit:?} {} {}",
                object.shape.name(),
                object.position
            );
        }
    }
}

#[test]
fn boxes_stack_and_fall_when_the_lowest_is_taken() {
    for fit in FITS {
        let mut physics = Physics::new(town(), fit);
        (0..5).for_each(|id| {
            physics.add(object(id, Shape::Box, dvec3(0.0, 0.0, 0.5 + id as f64))).unwrap()
        });
        for count in [5.0, 4.0] {
            physics.advance(4.0);
            assert!(
                (places(&physics).last().unwrap().z - (count - 0.5) * 0.79).abs() < 0.1,
                "{:?}",
                places(&physics)
            );
            assert!(physics.all().all(|it| it.is_resting));
            physics.remove(LooseObjectId(0));
        }
    }
}

#[test]
fn the_fastest_small_ball_passes_neither_a_wall_nor_a_barrier_nor_the_ground() {
    for fit in FITS {
        for start in [0.0, 0.4, 0.8, 1.2] {
            let mut physics = Physics::new(town(), fit);
            physics.add(object(0, Shape::Barrier, dvec3(0.0, 0.0, 0.5))).unwrap();
            physics.advance(1.0);
            let shots = [
                (dvec3(15.0, 5.0, 8.0), Vec3::X),
                (dvec3(0.0, -4.0, 0.6), Vec3::Y),
                (dvec3(9.0, 9.0, 9.0), Vec3::NEG_Z),
            ];
            for ((from, way), id) in shots.into_iter().zip(1..) {
                let mut ball = object(id, Shape::Ball, from + way.as_dvec3() * start);
                (ball.scale, ball.velocity) = (0.15, way * LooseObject::FASTEST);
                physics.add(ball).unwrap();
            }
            physics.advance(0.15);
            let [barrier, at_wall, at_barrier, at_ground] = places(&physics)[..] else { panic!() };
            assert!(
                at_wall.x < 20.0 && at_barrier.y < barrier.y && at_ground.z > 0.0,
                "{fit:?} {:?}",
                places(&physics)
            );
        }
    }
}

#[test]
fn only_an_exact_fit_lets_a_ball_roll_under_a_table() {
    let passes = FITS.map(|fit| {
        let mut physics = Physics::new(town(), fit);
        physics.add(object(0, table(), dvec3(0.0, 0.0, 0.52))).unwrap();
        let mut ball = object(1, Shape::Ball, dvec3(0.0, -2.0, 0.11));
        (ball.scale, ball.velocity) = (0.25, Vec3::Y * 10.0);
        physics.add(ball).unwrap();
        physics.advance(2.0);
        places(&physics)[1].y > places(&physics)[0].y + 1.0
    });
    assert_eq!(passes, [false, true]);
}

#[test]
fn a_box_on_a_roof_is_in_nobodys_way_until_the_house_is_pulled_down() {
    let mut physics = Physics::new(town(), Fit::Exact);
    physics.add(object(0, Shape::Box, dvec3(27.0, 0.0, 16.0))).unwrap();
    physics.advance(4.0);
    assert!(places(&physics)[0].z > 9.0 && physics.obstacles().is_empty());
    physics.set_city(Arc::new(City::build(&square()).unwrap()));
    for _ in 0..10_000 {
        physics.advance(TICK);
        if let [obstacle] = &physics.obstacles()[..] {
            return assert!(obstacle.outline.contains(places(&physics)[0].truncate()));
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
    let (mut physics, mut simulation) = (
        Physics::new(city.clone(), Fit::Exact),
        Simulation::new(city, &Options::default()).unwrap(),
    );
    (0..8).for_each(|id| {
        physics.add(object(id, Shape::Barrier, dvec3(id as f64 * 2.05 - 7.2, 0.0, 1.5))).unwrap()
    });
    physics.advance(1.0);
    let goes_round =
        |simulation: &Simulation| simulation.route(1).unwrap().iter().any(|at| at.x.abs() > 8.0);
    assert!(!goes_round(&simulation));
    physics.update_obstacles(simulation.world_mut());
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
fn misplaced_oversized_or_damaged_objects_are_refused() {
    let mut physics = Physics::new(town(), Fit::Exact);
    let mut add = |change: fn(&mut LooseObject)| {
        let mut object = object(0, Shape::Box, DVec3::Z);
        change(&mut object);
        physics.add(object)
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
fn an_object_dropped_upright_lands_upright_wherever_the_ground_has_its_seams() {
    for fit in FITS {
        let mut physics = Physics::new(town(), fit);
        for id in 0..100_u32 {
            let shape = if id % 2 == 0 { Shape::Barrier } else { Shape::Stall };
            let cell = DVec3::from([id % 10, id / 10, id % 7].map(f64::from));
            physics
                .add(object(
                    id.into(),
                    shape,
                    cell * dvec3(5.1, 7.1, 0.6) + dvec3(-35.0, -35.0, 3.0),
                ))
                .unwrap();
        }
        physics.advance(5.0);
        assert!(physics.all().all(|it| (it.rotation * Vec3::Z).z > 0.99), "{fit:?}");
    }
}
