//! The viewer driven by pointer and keys, without a window.

use std::sync::Arc;
use std::time::Duration;

use egui::{Key, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Building, Plan, Road, RoadClass, Side};
use flaneur_viewer::Viewer;
use glam::DVec2;

const FRAME_S: f32 = 0.05;

/// Twelve people on a street with so many houses that every trip is between two of them.
fn street() -> Harness<'static, Viewer> {
    let mut plan = Plan::default();
    plan.add(Road::new(
        vec![DVec2::X * -10.0, DVec2::X * 160.0],
        RoadClass::Residential,
        Side::Right,
    ));
    for corner in (0..50).map(|house| DVec2::new(f64::from(house) * 3.0, 6.0)) {
        plan.add(Building::new(Polygon::rectangle(corner, corner + 3.0), 9.0));
    }
    let mut options = flaneur_sim::Options::default();
    options.people = Some(12);
    let viewer = Viewer::new(Arc::new(City::build(&plan).expect("a sound plan")), options, None);
    let mut harness = Harness::builder()
        .with_size([1000.0, 700.0])
        .with_step_dt(FRAME_S)
        .build_ui_state(|ui, viewer| viewer.ui(ui), viewer);
    wait_until(&mut harness, |viewer| viewer.time() > 0.0);
    harness
}

/// The simulation has its own thread, so frames run until it has answered.
fn wait_until(harness: &mut Harness<Viewer>, done: impl Fn(&Viewer) -> bool) {
    for _ in 0..6000 {
        if done(harness.state()) {
            return;
        }
        harness.step();
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("the viewer never got there");
}

fn choose_in_turn(harness: &mut Harness<Viewer>, labels: &[&str]) {
    for label in labels {
        harness.get_by_label(label).click();
        harness.run_steps(3);
    }
}

#[test]
fn pausing_stops_the_clock_and_a_higher_speed_takes_longer_steps() {
    let mut harness = street();
    harness.key_press(Key::Space);
    harness.run_steps(2);
    let stopped_at = harness.state().time();
    harness.run_steps(10);
    assert_eq!(harness.state().time(), stopped_at);

    choose_in_turn(&mut harness, &["Speed: 1×", "10×"]);
    harness.get_by_label("Resume").click();
    let (last, longest) = (std::cell::Cell::new(stopped_at), std::cell::Cell::new(0.0_f64));
    wait_until(&mut harness, |viewer| {
        longest.set(longest.get().max(viewer.time() - last.replace(viewer.time())));
        viewer.time() > stopped_at + 5.0
    });
    assert!((longest.get() - 10.0 * f64::from(FRAME_S)).abs() < 0.11, "{longest:?}");
}

#[test]
fn clicking_a_person_shows_their_route_even_while_paused() {
    let mut harness = street();
    harness.get_by_label("Pause").click();
    harness.run_steps(2);
    let (id, pos) = harness.state().people_on_screen().next().unwrap();
    for pressed in [true, false] {
        harness.event(egui::Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Default::default(),
        });
    }
    wait_until(&mut harness, |viewer| !viewer.route().is_empty());
    harness.get_by_label(&format!("Person {id}"));
    // Every trip ends at a door, and all doors are on the line of the house fronts.
    let route = harness.state().route();
    assert!((route.last().unwrap().y - 6.0).abs() < 1.0, "{route:?}");
}

#[test]
fn the_density_map_lies_under_the_people_once_it_is_switched_on() {
    let mut harness = street();
    assert!(harness.state().density_map().is_empty());
    choose_in_turn(&mut harness, &["Show", "Crowding"]);
    wait_until(&mut harness, |viewer| !viewer.density_map().is_empty());
    assert!(harness.state().density_map().iter().all(|patch| patch.middle.y.abs() < 8.0));
}

fn click(harness: &mut Harness<Viewer>, pos: egui::Pos2) {
    for pressed in [true, false] {
        let (button, modifiers) = (PointerButton::Primary, Default::default());
        harness.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
    }
    harness.run_steps(2);
}

/// Pauses, and selects a person.
fn choose(harness: &mut Harness<Viewer>) -> u64 {
    harness.get_by_label("Pause").click();
    harness.run_steps(2);
    let (id, pos) = harness.state().people_on_screen().next().expect("somebody in view");
    click(harness, pos);
    id
}

fn position(viewer: &Viewer, id: u64) -> glam::DVec3 {
    viewer.people().iter().find(|it| it.id == id).expect("they are still there").position
}

#[test]
fn a_step_is_one_tick_and_rewinding_shows_the_same_people_again() {
    let mut harness = street();
    wait_until(&mut harness, |viewer| viewer.time() > 1.0);
    // A running clock would move on in the frame that brings the key.
    harness.key_press(Key::Space);
    harness.run_steps(2);
    let mut step = |key: Key, ticks: f64| {
        let wanted =
            ((harness.state().time() / flaneur_sim::TICK).round() + ticks) * flaneur_sim::TICK;
        harness.key_press(key);
        harness.run_steps(2);
        wait_until(&mut harness, |viewer| (viewer.time() - wanted).abs() < 1e-6);
        harness.state().people().iter().map(|it| it.position).collect::<Vec<_>>()
    };
    let [first, second, back] =
        [(Key::Period, 1.0), (Key::Period, 1.0), (Key::Comma, -1.0)].map(|it| step(it.0, it.1));
    assert_ne!(first, second);
    assert!(first.iter().zip(back).all(|(a, b)| a.distance(b) < 1e-6));
    harness.get_by_label("Rewind").click();
    wait_until(&mut harness, |viewer| viewer.time() == 0.0);
}

#[test]
fn one_sees_through_a_persons_eyes_and_steers_them_where_the_camera_looks() {
    let mut harness = street();
    let id = choose(&mut harness);
    choose_in_turn(&mut harness, &["Camera", "Through their eyes"]);
    let (camera, feet) = (harness.state().camera(), position(harness.state(), id));
    assert!(
        camera.eye.truncate().distance(feet.truncate()) < 0.01
            && (1.2..1.9).contains(&(camera.eye.z - feet.z))
    );

    harness.get_by_label("Steer").click();
    harness.run_steps(2);
    harness.key_down(Key::S);
    let start = harness.state().time();
    wait_until(&mut harness, |viewer| viewer.time() > start + 3.0);
    let ahead = (camera.target - camera.eye).normalize();
    assert!((position(harness.state(), id) - feet).dot(ahead) < -1.5);
}

#[test]
fn a_flight_goes_where_it_looks_and_a_saved_viewpoint_brings_it_back() {
    let mut harness = street();
    let start = harness.state().camera();
    choose_in_turn(&mut harness, &["Camera", "Save this view", "Fly"]);
    harness.key_down(Key::W);
    harness.run_steps(4);
    harness.key_up(Key::W);
    harness.run_steps(2);
    let flown = harness.state().camera().eye - start.eye;
    assert!(
        flown.length() > 1.0 && flown.angle_between(start.target - start.eye) < 0.01,
        "{flown}"
    );
    choose_in_turn(&mut harness, &["Camera", "view 1"]);
    assert!(harness.state().camera().eye.distance(start.eye) < 1e-6);
}

#[test]
fn the_crowd_walks_on_through_a_window_of_no_size() {
    let mut harness = street();
    let camera = harness.state().camera();
    harness.set_size(egui::Vec2::ZERO);
    let start = harness.state().time();
    wait_until(&mut harness, |viewer| viewer.time() > start + 0.5);
    harness.set_size(egui::vec2(800.0, 600.0));
    harness.run_steps(2);
    assert_eq!(harness.state().camera(), camera);
}
