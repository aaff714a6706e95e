//! Picking by ray, and physics objects, locally and in a shared city.
#![cfg(test)]

use std::sync::Arc;
use std::time::Duration;

use egui::{Key, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Building, Plan};
use flaneur_share::{Client, Server, ServerOptions};
use flaneur_viewer::Viewer;
use glam::DVec2;

type Window = Harness<'static, Viewer>;

fn square() -> Plan {
    let mut plan = Plan::default();
    plan.add(Area::new(AreaKind::Square, Polygon::regular(DVec2::ZERO, 60.0, 4)));
    plan
}

fn window(plan: &Plan, prepare: impl FnOnce(&mut Viewer)) -> Window {
    let mut viewer = Viewer::without_crowd(Arc::new(City::build(plan).unwrap()), None);
    viewer.look_at(DVec2::ZERO, 30.0);
    prepare(&mut viewer);
    Harness::builder()
        .with_size([1000.0, 700.0])
        .with_step_dt(0.05)
        .build_ui_state(|ui, it| it.ui(ui), viewer)
}

#[track_caller]
fn until(windows: &mut [&mut Window], done: impl Fn(&Window) -> bool) {
    for _ in 0..6000 {
        windows.iter_mut().for_each(|window| window.step());
        if done(windows[0]) {
            return;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    panic!("the viewer never got there");
}

/// Clicks near the centre of the picture.
fn click(window: &mut Window) {
    for pressed in [true, false] {
        let (pos, button, modifiers) =
            (egui::pos2(500.0, 335.0), PointerButton::Primary, Modifiers::NONE);
        window.event(egui::Event::PointerButton { pos, button, pressed, modifiers });
    }
    window.run_steps(10);
}

fn choose(window: &mut Window, label: &str) {
    window.get_by_label(label).click();
    window.run_steps(2);
}

fn resting(window: &Window) -> Option<usize> {
    let things = window.state().objects();
    things.iter().all(|it| it.is_resting).then_some(things.len())
}

#[test]
fn a_click_on_a_building_names_it() {
    let (mut plan, mut hall) =
        (square(), Building::new(Polygon::regular(DVec2::ZERO, 8.0, 4), 9.0));
    hall.name = Some("Market Hall".into());
    plan.add(hall);
    let mut window = window(&plan, |_| {});
    click(&mut window);
    until(&mut [&mut window], |it| it.query_by_label("Market Hall").is_some());
}

#[test]
fn alone_a_stall_is_dropped_removed_and_brought_back() {
    let mut window = window(&square(), |_| {});
    ["Objects", "Stall"].into_iter().for_each(|it| choose(&mut window, it));
    click(&mut window);
    until(&mut [&mut window], |it| resting(it) == Some(1));
    let at = window.state().objects()[0].position;
    assert!(at.truncate().length() < 2.0 && (at.z - 1.2).abs() < 0.02, "{at}");
    ["Objects", "Remove"].into_iter().for_each(|it| choose(&mut window, it));
    click(&mut window);
    until(&mut [&mut window], |it| resting(it) == Some(0));
    window.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    until(&mut [&mut window], |it| resting(it) == Some(1));
}

#[test]
fn in_company_both_see_the_crowd_a_dropped_box_and_an_edit_and_one_follows_the_other() {
    let folder = tempfile::tempdir().unwrap();
    let mut hosting = ServerOptions::new(folder.path());
    hosting.simulation.people = Some(30);
    let server = Server::start(square(), hosting).unwrap();
    let join = |name| {
        let client = Client::join(&server.url(), name).unwrap();
        window(&client.plan(), |viewer| viewer.join(client))
    };
    let [mut first, mut second] = ["First", "Second"].map(join);
    ["Objects", "Box"].into_iter().for_each(|it| choose(&mut first, it));
    click(&mut first);
    until(&mut [&mut second, &mut first], |it| {
        resting(it) == Some(1) && it.state().people().len() > 20
    });

    let editor = Client::join(&server.url(), "Editor").unwrap();
    let (mut plan, place) = (editor.plan(), DVec2::new(20.0, 5.0));
    plan.add(Building::new(Polygon::regular(place, 6.0, 4), 9.0));
    editor.submit(&plan);
    first.state_mut().look_at(place, 50.0);
    choose(&mut second, "First");
    until(&mut [&mut second, &mut first], |it| {
        it.state().camera().target.truncate().distance(place) < 0.1
    });
    let has_house = |window: &mut Window| {
        click(window);
        window.query_by_label("Building, 9 m high").is_some()
    };
    assert!((0..2000).any(|_| has_house(&mut second)));
}
