//! Two editors on one plan.

use egui::{Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Building, Road};

use crate::user::User;

/// A host with a block of streets, and a guest who has joined by URL 0 (editing) or 1 (watching).
fn host_and_guest(url: usize) -> [User; 2] {
    let [mut host, mut guest] = [User::in_block(), User::new(None)];
    host.choose("Share");
    host.type_into("Your name", "Host");
    host.choose("Host this plan");
    host.wait_until(|it| it.state().urls().is_some());
    guest.choose("Share");
    guest.choose("Join…");
    guest.enter(&host.0.state().urls().unwrap()[url]);
    let plan = host.plan();
    guest.wait_until(|it| *it.state().plan() == plan);
    guest.0.state_mut().look_at(Bounds::around(DVec2::ZERO, 90.0));
    guest.0.run_steps(2);
    [host, guest]
}

fn catch_up(user: &mut User, other: &User) {
    let plan = other.plan();
    user.wait_until(|it| *it.state().plan() == plan);
}

#[test]
fn each_sees_the_others_edits_and_undoes_only_their_own() {
    let [mut host, mut guest] = host_and_guest(0);
    host.draw(Key::R, &[(-30.0, 0.0), (-10.0, 0.0)]);
    guest.draw(Key::B, &[(20.0, 10.0), (40.0, 10.0), (40.0, 25.0), (20.0, 25.0)]);
    guest.wait_until(|it| it.state().plan().roads().count() == 5);
    catch_up(&mut host, &guest);
    let counts = |user: &User| (user.all::<Road>().len(), user.all::<Building>().len());
    assert_eq!(counts(&host), (5, 1));

    (0..3).for_each(|_| host.press(Modifiers::COMMAND, Key::Z));
    catch_up(&mut guest, &host);
    assert_eq!(counts(&guest), (4, 1));
    guest.press(Modifiers::COMMAND, Key::Z);
    catch_up(&mut host, &guest);
    assert_eq!(counts(&host), (4, 0));
}

#[test]
fn a_guest_follows_the_hosts_view_and_a_watchers_edit_is_taken_back() {
    let [mut host, mut guest] = host_and_guest(1);
    guest.draw(Key::R, &[(-30.0, 0.0), (-10.0, 0.0)]);
    guest.wait_for_text("this URL is for watching only");
    catch_up(&mut guest, &host);

    // A tool's panels take room from the map, and the two maps are compared by the pixel.
    [&mut host, &mut guest].into_iter().for_each(|user| user.key(Key::V));
    let place = DVec2::new(60.0, 40.0);
    host.0.state_mut().look_at(Bounds::around(place, 20.0));
    host.0.run_steps(2);
    guest.wait_until(|it| it.query_by_label("Host").is_some());
    guest.choose("Host");
    let [there, beside] = [place, place + 10.0].map(|it| host.0.state().screen_position(it));
    guest.wait_until(|it| {
        let [here, next] = [place, place + 10.0].map(|at| it.state().screen_position(at));
        here.distance(there) < 2.0 && next.distance(beside) < 3.0
    });

    host.choose("Share");
    host.choose("Stop hosting");
    guest.wait_for_text("Rejoining…");
}

#[test]
fn a_click_in_the_3d_pane_selects_the_building_under_it() {
    let mut plan = flaneur_plan::Plan::default();
    plan.add(Building::new(flaneur_geom::Polygon::regular(DVec2::new(0.0, -10.0), 60.0, 8), 9.0));
    let mut user = User::with(plan);
    user.key(Key::F3);
    for pressed in [true, false] {
        user.button_at(egui::pos2(880.0, 470.0), pressed);
    }
    user.wait_for_text("Storeys");
    user.key(Key::Delete);
    assert!(user.plan().is_empty());
}
