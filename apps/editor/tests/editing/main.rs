//! The editor driven by pointer and keys, without a window.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use flaneur_city::{City, JunctionForm};
use flaneur_editor::Editor;
use flaneur_geom::DVec2;
use flaneur_plan::Plan;

/// A point on the screen is a quarter of a metre in an empty plan.
const CLOSE_M: f64 = 0.3;

struct User(Harness<'static, Editor>);

impl User {
    fn new(path: Option<PathBuf>) -> Self {
        let editor = Editor::new(Plan::default(), path, None);
        Self(
            Harness::builder()
                .with_size([1200.0, 800.0])
                .with_max_steps(50)
                .build_ui_state(|ui, editor| editor.ui(ui), editor),
        )
    }

    fn plan(&self) -> Plan {
        self.0.state().plan().clone()
    }

    fn button(&mut self, place: (f64, f64), pressed: bool) {
        let pos = self.0.state().screen_position(place.into());
        self.0.hover_at(pos);
        self.0.event(Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed,
            modifiers: Modifiers::NONE,
        });
        self.0.step();
    }

    fn click(&mut self, place: (f64, f64)) {
        self.button(place, true);
        self.button(place, false);
    }

    fn drag(&mut self, from: (f64, f64), to: (f64, f64)) {
        self.button(from, true);
        for share in [0.5, 1.0] {
            self.0
                .hover_at(self.0.state().screen_position(DVec2::from(from).lerp(to.into(), share)));
            self.0.step();
        }
        self.button(to, false);
    }

    fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    fn draw(&mut self, tool: Key, points: &[(f64, f64)]) {
        self.press(Modifiers::NONE, tool);
        points.iter().for_each(|&point| self.click(point));
        self.press(Modifiers::NONE, Key::Enter);
    }

    fn draw_crossroads_and_block(&mut self) {
        self.draw(Key::R, &[(-60.0, 0.0), (60.0, 0.0)]);
        self.draw(Key::R, &[(10.0, -50.0), (10.0, 50.0)]);
        self.draw(Key::B, &[(20.0, 10.0), (50.0, 10.0), (50.0, 30.0), (20.0, 30.0)]);
    }

    fn choose_file(&mut self, shortcut: Key, path: &Path) {
        self.press(Modifiers::COMMAND, shortcut);
        self.0.event(Event::Text(path.display().to_string()));
        self.press(Modifiers::NONE, Key::Enter);
    }

    /// Building and file work have their own threads, so frames run until they are done.
    fn wait_until(&mut self, done: impl Fn(&Harness<Editor>) -> bool) {
        for _ in 0..6000 {
            if done(&self.0) {
                return;
            }
            self.0.step();
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the editor never got there");
    }

    fn wait_for_text(&mut self, text: &str) {
        self.wait_until(|harness| harness.query_all_by_label_contains(text).next().is_some());
    }
}

fn crossroads(city: &City) -> Vec<DVec2> {
    city.junctions()
        .iter()
        .filter(|junction| junction.form == JunctionForm::X)
        .map(|junction| junction.at)
        .collect()
}

#[test]
fn two_crossing_roads_and_a_block_are_saved_with_their_junction() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("town.ron");
    let mut user = User::new(Some(path.clone()));
    user.draw_crossroads_and_block();
    user.press(Modifiers::COMMAND, Key::S);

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
    user.0.hover_at(start + egui::vec2(100.0, 50.0));
    user.button((25.0, -12.5), false);
    let (anchor, span) = (at(&user, 0.0), at(&user, 10.0).distance(at(&user, 0.0)));
    assert!(anchor.x > start.x + 99.0);
    user.0.hover_at(anchor);
    user.0.event(Event::Zoom(2.0));
    user.0.step();
    assert!(at(&user, 0.0).distance(anchor) < 0.01);
    assert!((at(&user, 10.0).distance(anchor) - 2.0 * span).abs() < 0.01);
}

#[test]
fn typed_paths_save_export_and_open_and_a_damaged_file_keeps_the_plan() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name);
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    let drawn = user.plan();
    user.choose_file(Key::S, &file("my town"));
    assert_eq!(Plan::load(&file("my town.ron")).unwrap(), drawn);

    user.choose_file(Key::E, &file("town.glb"));
    user.wait_for_text("Exported");
    assert!(std::fs::read(file("town.glb")).unwrap().starts_with(b"glTF"));

    std::fs::write(file("damaged.ron"), "(version: 1, elements: [").unwrap();
    user.choose_file(Key::O, &file("damaged.ron"));
    user.wait_until(|harness| harness.query_by_label("OK").is_some());
    user.0.get_by_label_contains("damaged.ron");
    assert_eq!(user.plan(), drawn);

    user.press(Modifiers::NONE, Key::Escape);
    user.press(Modifiers::COMMAND, Key::N);
    assert!(user.plan().is_empty());
    user.choose_file(Key::O, &file("my town.ron"));
    user.wait_until(|harness| *harness.state().plan() == drawn);
}

#[test]
fn neither_unsaved_work_nor_an_existing_file_is_lost_without_a_question() {
    let folder = tempfile::tempdir().unwrap();
    let taken = folder.path().join("taken.ron");
    std::fs::write(&taken, "somebody's work").unwrap();
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.choose_file(Key::S, &taken);
    user.0.get_by_label("Replace");
    user.0.get_by_label("Cancel").click();
    user.0.run_steps(3);
    assert_eq!(std::fs::read(&taken).unwrap(), b"somebody's work");

    user.press(Modifiers::COMMAND, Key::N);
    assert!(!user.plan().is_empty());
    user.0.get_by_label("Discard").click();
    user.0.run_steps(3);
    assert!(user.plan().is_empty());
}

#[test]
fn play_runs_a_crowd_on_the_plan_and_escape_returns() {
    let mut user = User::new(None);
    user.draw_crossroads_and_block();
    user.draw(Key::B, &[(-50.0, 10.0), (-20.0, 10.0), (-20.0, 30.0), (-50.0, 30.0)]);
    user.0.get_by_label("Play").click();
    user.wait_for_text("people · 0:00:01");
    user.press(Modifiers::NONE, Key::Escape);
    user.0.get_by_label("Play");
}
