//! Selecting, moving, copying and undoing.

use egui::{Event, Key, Modifiers};
use egui_kittest::kittest::Queryable;
use flaneur_city::City;
use flaneur_geom::DVec2;
use flaneur_plan::{Plan, Road};

use crate::user::{CLOSE_M, User, crossroads, is_near};

#[test]
fn two_crossing_roads_and_a_block_are_saved_with_their_junction() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("town.ron");
    let mut user = User::new(Some(path.clone()));
    user.draw_crossroads_and_block();
    user.press(Modifiers::COMMAND, Key::S);
    user.wait_for_text("Saved");

    let saved = Plan::load(&path).unwrap();
    let roads: Vec<_> = saved.roads().map(|(_, road)| &road.points).collect();
    assert_eq!((roads.len(), roads[0].len(), roads[1].len()), (2, 3, 3));
    assert_eq!(roads[0][1], roads[1][1]);
    assert!((saved.buildings().next().unwrap().1.outline.area() - 600.0).abs() < 15.0);
    let junctions = crossroads(&City::build(&saved).unwrap());
    assert!(
        junctions.len() == 1 && junctions[0].distance(DVec2::new(10.0, 0.0)) < CLOSE_M,
        "{junctions:?}"
    );
}

#[test]
fn dragging_a_shared_point_moves_the_junction_in_the_live_city_and_is_one_step_to_undo() {
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    let before = user.plan();
    user.press(Modifiers::NONE, Key::V);
    user.click((-30.0, 0.0));
    user.drag((10.0, 0.0), (0.0, -10.0));
    user.wait_until(|harness| harness.state().city().is_some());
    let junctions = crossroads(user.0.state().city().unwrap());
    assert!(
        junctions.len() == 1 && junctions[0].distance(DVec2::new(0.0, -10.0)) < CLOSE_M,
        "{junctions:?}"
    );

    let after = user.plan();
    user.press(Modifiers::COMMAND, Key::Z);
    assert_eq!(user.plan(), before);
    user.press(Modifiers::COMMAND | Modifiers::SHIFT, Key::Z);
    assert_eq!(user.plan(), after);
}

#[test]
fn a_selected_block_moves_and_is_deleted_and_a_cancelled_sketch_leaves_nothing() {
    let mut user = User::new(None);
    user.draw(Key::B, &[(0.0, 0.0), (20.0, 0.0), (20.0, 20.0), (0.0, 20.0)]);
    user.click((40.0, 40.0));
    user.press(Modifiers::NONE, Key::Escape);
    user.press(Modifiers::NONE, Key::V);
    user.click((10.0, 10.0));
    user.drag((10.0, 10.0), (-30.0, 15.0));
    assert!(user.plan().bounds().unwrap().centre().distance(DVec2::new(-30.0, 15.0)) < CLOSE_M);
    user.press(Modifiers::NONE, Key::Delete);
    assert!(user.plan().is_empty());
}

#[test]
fn dragging_the_ground_pans_and_scrolling_zooms_about_the_pointer() {
    let mut user = User::new(None);
    let at = |user: &User, x: f64| user.0.state().screen_position(DVec2::X * x);
    let start = at(&user, 0.0);
    user.button((0.0, 0.0), true);
    user.0.hover_at(start + egui::vec2(10.0, 5.0));
    user.0.step();
    let end = start + egui::vec2(110.0, 55.0);
    user.button_at(end, false);
    let (anchor, span) = (at(&user, 0.0), at(&user, 10.0).distance(at(&user, 0.0)));
    assert!(anchor.x > start.x + 99.0);
    user.0.hover_at(anchor);
    user.0.event(Event::Zoom(2.0));
    user.0.step();
    assert!(at(&user, 0.0).distance(anchor) < 0.01);
    assert!((at(&user, 10.0).distance(anchor) - 2.0 * span).abs() < 0.01);
}

#[test]
fn a_box_selects_what_it_holds_and_a_copy_lands_under_the_pointer() {
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.key(Key::V);
    user.0.event(Event::ModifiersChanged(Modifiers::SHIFT));
    user.drag((15.0, 5.0), (55.0, 35.0));
    user.0.event(Event::ModifiersChanged(Modifiers::NONE));
    user.0.event(Event::Copy);
    user.hover((-35.0, 25.0));
    user.press(Modifiers::COMMAND, Key::V);
    let plan = user.plan();
    let centres: Vec<DVec2> = plan.buildings().map(|(_, it)| it.outline.centroid()).collect();
    assert_eq!((plan.roads().count(), centres.len()), (2, 2));
    assert!(is_near(centres[1], (-35.0, 25.0)), "{centres:?}");

    // Another window gets the text alone.
    let mut other = User::new(None);
    other.0.event(Event::Paste(plan.to_ron().unwrap()));
    other.0.run_steps(2);
    assert_eq!(other.plan().elements().count(), 4);
}

#[test]
fn a_middle_handle_adds_a_point_and_a_double_click_removes_it() {
    let mut user = User::new(None);
    user.draw(Key::R, &[(-60.0, 0.0), (60.0, 0.0)]);
    user.select((-30.0, 0.0));
    user.drag((0.0, 0.0), (0.0, 20.0));
    assert!(is_near(user.only::<Road>().points[1], (0.0, 20.0)));
    user.double_click((0.0, 20.0));
    assert_eq!(user.only::<Road>().points.len(), 2);
}

#[test]
fn a_road_that_is_moved_whole_takes_its_junctions_along() {
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.select((10.0, -35.0));
    user.drag((10.0, -35.0), (-10.0, -35.0));
    let junctions = crossroads(&user.city());
    assert!(junctions.len() == 1 && is_near(junctions[0], (-10.0, 0.0)), "{junctions:?}");
}

#[test]
fn any_pointing_and_typing_undone_restores_the_same_bytes_and_redone_the_last() {
    use Key::*;
    let tools = [V, V, V, R, O, X, C, S, T, B, F, N, Z, D, W, U];
    let keys = [Enter, Enter, Delete, J, PageUp, PageDown, OpenBracket, Escape];
    let mut edited = 0;
    for seed in 0..8 {
        let (mut random, mut user) = (fastrand::Rng::with_seed(seed), User::in_block());
        let first = user.plan().to_ron();
        // On a coarse lattice the pointer often meets what is there.
        let place = |random: &mut fastrand::Rng| {
            (f64::from(random.i32(-8..9)) * 10.0, f64::from(random.i32(-4..6)) * 10.0)
        };
        for _ in 0..25 {
            user.key(tools[random.usize(..tools.len())]);
            let at = place(&mut random);
            user.click(at);
            match random.u8(..4) {
                0 => user.drag(at, place(&mut random)),
                1 => user.press(Modifiers::COMMAND, [C, V, X, R, Z][random.usize(..5)]),
                _ => (0..2).for_each(|_| user.click(place(&mut random))),
            }
            user.key(keys[random.usize(..keys.len())]);
        }
        (0..3).for_each(|_| user.key(Escape));
        (0..30).for_each(|_| user.press(Modifiers::COMMAND, Y));
        let last = user.plan().to_ron();
        edited += usize::from(last != first);
        (0..100).for_each(|_| user.press(Modifiers::COMMAND, Z));
        assert_eq!(user.plan().to_ron(), first, "seed {seed}");
        (0..100).for_each(|_| user.press(Modifiers::COMMAND, Y));
        assert_eq!(user.plan().to_ron(), last, "seed {seed}");
    }
    assert_eq!(edited, 8);
}

#[test]
fn play_runs_a_crowd_on_the_plan_and_escape_returns() {
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.draw(Key::B, &[(-50.0, 10.0), (-20.0, 10.0), (-20.0, 30.0), (-50.0, 30.0)]);
    user.0.get_by_label("Play").click();
    user.wait_for_text("vehicles · 0:00:01");
    user.press(Modifiers::NONE, Key::Escape);
    user.0.get_by_label("Play");
}
