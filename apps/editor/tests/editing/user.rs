//! A simulated user of the editor, who points at positions of the plan.

use std::path::{Path, PathBuf};
use std::time::Duration;

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use flaneur_city::{City, JunctionForm};
use flaneur_editor::Editor;
use flaneur_geom::{Bounds, DVec2};
use flaneur_plan::{Element, Plan, Road, RoadClass, Side};

/// The tolerance for clicked positions, in metres. A screen point is 0.25 m in an empty plan.
pub const CLOSE_M: f64 = 0.3;
/// The time of a frame in seconds: short enough for two clicks to make a double click.
const FRAME_S: f32 = 0.05;

pub type Place = (f64, f64);

pub struct User(pub Harness<'static, Editor>);

pub fn is_near(point: DVec2, place: Place) -> bool {
    point.distance(place.into()) < CLOSE_M
}

pub fn crossroads(city: &City) -> Vec<DVec2> {
    let crossing = city.junctions().iter().filter(|junction| junction.form == JunctionForm::X);
    crossing.map(|junction| junction.at).collect()
}

pub fn street(points: &[Place]) -> Road {
    Road::new(points.iter().map(|&it| it.into()).collect(), RoadClass::Residential, Side::Right)
}

impl User {
    pub fn new(path: Option<PathBuf>) -> Self {
        Self::of(Editor::new(Plan::default(), path, None))
    }

    /// With a plan that fits into 220 by 130 m round the origin.
    pub fn with(plan: Plan) -> Self {
        let mut user = Self::of(Editor::new(plan, None, None));
        user.0.state_mut().look_at(Bounds::new(DVec2::new(-110.0, -90.0), DVec2::new(110.0, 70.0)));
        user.city();
        user
    }

    /// With the plan of some elements in RON.
    pub fn with_elements(elements: &str) -> Self {
        Self::with(
            Plan::from_ron(&format!("(version: 1, elements: {{{elements}}})"), "a.ron".as_ref())
                .unwrap(),
        )
    }

    pub fn sees(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    /// Four streets round 120 by 80 m, that run on for 20 m at each corner.
    pub fn in_block() -> Self {
        let mut plan = Plan::default();
        for x in [-60.0, 60.0] {
            plan.add(street(&[(x, -60.0), (x, -40.0), (x, 40.0), (x, 60.0)]));
        }
        for y in [-40.0, 40.0] {
            plan.add(street(&[(-80.0, y), (-60.0, y), (60.0, y), (80.0, y)]));
        }
        Self::with(plan)
    }

    pub fn of(editor: Editor) -> Self {
        let builder = Harness::builder().with_size([1400.0, 1000.0]).with_step_dt(FRAME_S);
        Self(builder.build_ui_state(|ui, editor| editor.ui(ui), editor))
    }

    pub fn plan(&self) -> Plan {
        self.0.state().plan().clone()
    }

    pub fn all<T: Clone>(&self) -> Vec<T>
    where
        for<'a> &'a T: TryFrom<&'a Element>,
    {
        self.0.state().plan().all::<T>().map(|(_, it)| it.clone()).collect()
    }

    pub fn only<T: Clone>(&self) -> T
    where
        for<'a> &'a T: TryFrom<&'a Element>,
    {
        let mut all = self.all::<T>();
        assert_eq!(all.len(), 1);
        all.remove(0)
    }

    /// The live city, once it is rebuilt.
    pub fn city(&mut self) -> City {
        self.wait_until(|harness| harness.state().city().is_some());
        self.0.state().city().unwrap().clone()
    }

    pub fn screen(&self, place: Place) -> Pos2 {
        self.0.state().screen_position(place.into())
    }

    pub fn hover(&mut self, place: Place) {
        self.0.hover_at(self.screen(place));
        self.0.step();
    }

    pub fn button_at(&mut self, pos: Pos2, pressed: bool) {
        let (button, modifiers) = (PointerButton::Primary, Modifiers::NONE);
        self.0.hover_at(pos);
        self.0.event(Event::PointerButton { pos, button, pressed, modifiers });
        self.0.step();
    }

    pub fn button(&mut self, place: Place, pressed: bool) {
        self.button_at(self.screen(place), pressed);
    }

    /// Clicks, and then pauses so that the next click is not a double click.
    pub fn click(&mut self, place: Place) {
        self.button(place, true);
        self.button(place, false);
        self.0.run_steps(6);
    }

    pub fn double_click(&mut self, place: Place) {
        self.0.run_steps(12);
        [true, false].into_iter().for_each(|pressed| self.button(place, pressed));
        self.click(place);
    }

    pub fn drag_on_screen(&mut self, from: Pos2, to: Pos2) {
        self.button_at(from, true);
        for share in [0.5, 1.0] {
            self.0.hover_at(from.lerp(to, share));
            self.0.step();
        }
        self.button_at(to, false);
        self.0.step();
    }

    pub fn drag(&mut self, from: Place, to: Place) {
        self.drag_on_screen(self.screen(from), self.screen(to));
    }

    pub fn press(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.0.run_steps(3);
    }

    pub fn key(&mut self, key: Key) {
        self.press(Modifiers::NONE, key);
    }

    pub fn enter(&mut self, text: &str) {
        self.0.event(Event::Text(text.into()));
        self.key(Key::Enter);
    }

    /// Clicks the button, menu or entry that has this text.
    pub fn choose(&mut self, label: &str) {
        self.0.get_all_by_label(label).last().unwrap().click();
        self.0.run_steps(3);
    }

    /// Picks an entry of the drop-down list that has this name, or shows this text.
    pub fn pick(&mut self, list: &str, entry: &str) {
        let named = self.0.query_by_role_and_label(Role::ComboBox, list);
        named.unwrap_or_else(|| self.0.get_all_by_value(list).last().unwrap()).click();
        self.0.run_steps(3);
        self.choose(entry);
    }

    /// Types over the number, or into the empty text, that has this name.
    pub fn type_into(&mut self, field: &str, text: &str) {
        let roles = [Role::SpinButton, Role::TextInput].into_iter();
        roles
            .flat_map(|role| self.0.query_all_by_role_and_label(role, field))
            .next()
            .unwrap()
            .focus();
        self.0.run_steps(2);
        self.press(Modifiers::COMMAND, Key::A);
        self.enter(text);
    }

    pub fn select(&mut self, place: Place) {
        self.key(Key::V);
        self.click(place);
    }

    pub fn select_also(&mut self, place: Place) {
        self.0.event(Event::ModifiersChanged(Modifiers::SHIFT));
        self.click(place);
        self.0.event(Event::ModifiersChanged(Modifiers::NONE));
    }

    pub fn trace(&mut self, points: &[Place]) {
        points.iter().for_each(|&point| self.click(point));
        self.key(Key::Enter);
    }

    pub fn draw(&mut self, tool: Key, points: &[Place]) {
        self.key(tool);
        self.trace(points);
    }

    pub fn draw_crossroads_and_block(&mut self) {
        self.draw(Key::R, &[(-60.0, 0.0), (60.0, 0.0)]);
        self.draw(Key::R, &[(10.0, -50.0), (10.0, 50.0)]);
        self.draw(Key::B, &[(20.0, 10.0), (50.0, 10.0), (50.0, 30.0), (20.0, 30.0)]);
    }

    pub fn choose_file(&mut self, shortcut: Key, path: &Path) {
        self.press(Modifiers::COMMAND, shortcut);
        self.enter(&path.display().to_string());
    }

    /// Building and file work have their own threads, so frames run until they are done.
    #[track_caller]
    pub fn wait_until(&mut self, done: impl Fn(&Harness<Editor>) -> bool) {
        for _ in 0..6000 {
            if done(&self.0) {
                return self.0.run_steps(2);
            }
            self.0.step();
            std::thread::sleep(Duration::from_millis(5));
        }
        panic!("the editor never got there");
    }

    #[track_caller]
    pub fn wait_for_text(&mut self, text: &str) {
        self.wait_until(|harness| harness.query_all_by_label_contains(text).next().is_some());
    }
}
