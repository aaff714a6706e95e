//! Lights and lines.

use egui::{Key, Modifiers};
use flaneur_geom::DVec2;
use flaneur_plan::{Mode, Plan, Signals, TransitLine};

use crate::user::{User, is_near, street};

/// A street with crossroads at x = -50 and x = 50.
fn at_two_crossroads() -> User {
    let mut plan = Plan::default();
    plan.add(street(&[(-110.0, 0.0), (110.0, 0.0)]));
    for x in [-50.0, 50.0] {
        plan.add(street(&[(x, -50.0), (x, 50.0)]));
    }
    let mut user = User::with(plan);
    user.city();
    user
}

#[test]
fn a_green_that_conflicts_is_marked_in_the_diagram_and_listed_until_it_is_undone() {
    let mut user = at_two_crossroads();
    user.key(Key::G);
    user.click((-50.0, 0.0));
    let city = user.city();
    let first = &city.controllers()[0].plans[0].stages[0].green;
    let crossing = if first.contains(&"west".to_owned()) { "north" } else { "west" };
    assert!(city.problems().is_empty());

    user.0.run_steps(2);
    user.choose(&format!("{crossing} in stage 1"));
    assert!(user.only::<Signals>().plans[0].stages[0].green.contains(&crossing.to_owned()));
    assert!(user.city().problems().iter().any(|it| it.message.contains("conflicting greens")));
    user.press(Modifiers::COMMAND, Key::Z);
    assert!(user.city().problems().is_empty());

    user.choose("Add a plan");
    user.type_into("From hour", "16.5");
    let hours: Vec<f64> = user.only::<Signals>().plans.iter().map(|it| it.from_hour).collect();
    assert_eq!(hours, [0.0, 16.5]);
    let groups = user.city().controllers()[0].groups.len();
    user.0.run_steps(2);
    user.choose("Left");
    let city = user.city();
    assert_eq!((city.controllers()[0].groups.len(), city.problems().len()), (groups + 1, 0));
}

#[test]
fn a_green_wave_offsets_the_second_lights_by_the_time_to_drive_there() {
    let mut user = at_two_crossroads();
    user.key(Key::G);
    for x in [-50.0, 50.0] {
        user.click((x, 0.0));
        user.city();
    }
    user.choose("Green wave");
    user.type_into("At", "36");
    user.trace(&[(-50.0, 0.0), (50.0, 0.0)]);
    let offsets: Vec<f64> = user.all::<Signals>().iter().map(|it| it.plans[0].offset).collect();
    assert_eq!((offsets[1] - offsets[0]).rem_euclid(70.0), 10.0);
}

#[test]
fn a_line_is_drawn_and_given_stops_and_a_headway() {
    let mut user = at_two_crossroads();
    user.draw(Key::H, &[(-100.0, 0.0), (100.0, 0.0)]);
    user.choose("Stops");
    [(0.0, -5.0), (80.0, -5.0), (0.0, -5.0)].into_iter().for_each(|stop| user.click(stop));
    user.type_into("Every", "300");
    let line = user.only::<TransitLine>();
    assert_eq!((line.mode, line.headway, line.stops.len()), (Mode::Bus, 300.0, 1));
    assert!(
        is_near(line.stops[0], (80.0, -5.0)) && line.points[0].distance(DVec2::X * -100.0) < 1.0
    );
}
