//! How soon a dragged junction is shown rebuilt, and what a frame costs while the map pans.
//!
//! `cargo bench -p flaneur-editor -- CITY`, where CITY is an absolute path or `demo`. A frame
//! is all of the editor's work and egui's tessellation, without the graphics device.

use std::error::Error;
use std::time::{Duration, Instant};

use egui::{Event, Modifiers, PointerButton, Pos2, RawInput, Rect};
use flaneur_editor::Editor;
use flaneur_geom::{Bounds, DVec2, polyline};

const WINDOW: egui::Vec2 = egui::vec2(1920.0, 1080.0);
const JUNCTIONS: usize = 12;
const MOVES: u32 = 8;
const PAN_FRAMES: u32 = 240;
/// The pause between frames, in which the other threads work.
const FRAME: Duration = Duration::from_millis(16);

struct Window {
    context: egui::Context,
    editor: Editor,
    opened: Instant,
}

/// How long this thread has waited for a core so far. Only Linux says; elsewhere it counts as work.
fn time_in_queue() -> Duration {
    let statistics = std::fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let nanoseconds = statistics.split_whitespace().nth(1).and_then(|field| field.parse().ok());
    Duration::from_nanos(nanoseconds.unwrap_or(0))
}

impl Window {
    /// Runs a frame, and returns the CPU time that it took.
    fn frame(&mut self, events: Vec<Event>) -> Duration {
        let (start, time) = (Instant::now(), Some(self.opened.elapsed().as_secs_f64()));
        let queued = time_in_queue();
        let screen_rect = Some(Rect::from_min_size(Pos2::ZERO, WINDOW));
        let input = RawInput {
            events,
            time,
            screen_rect,
            max_texture_side: Some(8192),
            ..Default::default()
        };
        let mut output = self.context.run_ui(input, |ui| self.editor.ui(ui));
        output.textures_delta.clear();
        std::hint::black_box(self.context.tessellate(output.shapes, output.pixels_per_point));
        let waited = time_in_queue() - queued;
        start.elapsed().saturating_sub(waited)
    }

    fn button(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.frame(vec![Event::PointerMoved(pos)]);
        self.frame(vec![Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE }]);
    }

    /// Runs a frame whenever the editor asks for one, as a window does.
    fn wait(&mut self, is_done: impl Fn(&Editor) -> bool) {
        let (waker, woken) = std::sync::mpsc::channel();
        let ui_thread = std::thread::current().id();
        self.context.set_request_repaint_callback(move |_| {
            if std::thread::current().id() != ui_thread {
                let _ = waker.send(());
            }
        });
        while !is_done(&self.editor) {
            let _ = woken.recv_timeout(FRAME);
            self.frame(Vec::new());
        }
    }

    /// The time from each move of the pointer to the frame that shows its junction.
    fn drag(&mut self, node: DVec2, on_road: DVec2) -> Vec<Duration> {
        self.editor.look_at(Bounds::around(node, 100.0));
        for pressed in [true, false] {
            self.button(self.editor.screen_position(on_road), PointerButton::Primary, pressed);
        }
        let (mut pointer, mut delays) = (self.editor.screen_position(node), Vec::new());
        let before = self.editor.plan().clone();
        self.button(pointer, PointerButton::Primary, true);
        for _ in 0..MOVES {
            let (start, last) = (Instant::now(), self.editor.plan().clone());
            pointer += egui::vec2(7.0, 3.0);
            self.frame(vec![Event::PointerMoved(pointer)]);
            self.wait(|editor| editor.shown().is_some());
            let delay = start.elapsed();
            delays.extend((!self.editor.plan().changed_since(&last).is_empty()).then_some(delay));
        }
        self.button(pointer, PointerButton::Primary, false);
        self.wait(|editor| editor.city().is_some());
        let is_road = |id| matches!(before.get(id), Some(flaneur_plan::Element::Road(_)));
        if self.editor.plan().changed_since(&before).into_iter().any(is_road) {
            delays
        } else {
            Vec::new()
        }
    }

    fn pan(&mut self, view: Bounds) -> Vec<Duration> {
        self.editor.look_at(view);
        let middle = self.editor.screen_position(view.centre());
        self.button(middle, PointerButton::Middle, true);
        let frames = (0..PAN_FRAMES).map(|step| {
            let round = egui::Vec2::angled(step as f32 * 0.05) * 450.0;
            let spent = self.frame(vec![Event::PointerMoved(middle + round)]);
            std::thread::sleep(FRAME.saturating_sub(spent));
            spent
        });
        let frames = frames.collect();
        self.button(middle, PointerButton::Middle, false);
        frames
    }
}

fn report(what: &str, mut times: Vec<Duration>) {
    times.sort_unstable();
    let at = |share: f64| times.get((times.len() as f64 * share) as usize).or(times.last());
    let [median, high, worst] =
        [0.5, 0.95, 1.0].map(|it| at(it).map_or(f64::NAN, |it| it.as_secs_f64() * 1e3));
    println!(
        "{what}: median {median:.1} ms, 95% within {high:.1} ms, worst {worst:.1} ms, of {}",
        times.len()
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let name = std::env::args().skip(1).find(|it| !it.starts_with('-')).unwrap_or("demo".into());
    let editor = Editor::new(flaneur_pipeline::open(name)?.plan, None, None);
    let mut window = Window { context: egui::Context::default(), editor, opened: Instant::now() };
    window.wait(|editor| editor.city().is_some());
    let city = window.editor.city().ok_or("the plan gives no city")?.clone();

    let extent = city.extent();
    for side in [200.0, 600.0, 1500.0, 3000.0, extent.size().max_element()] {
        let frames = window.pan(Bounds::around(extent.centre(), side / 2.0));
        report(&format!("panning with {side:.0} m in view"), frames);
    }

    // The crossroads nearest the middle, where a map is densest.
    let is_crossroads =
        |it: &&flaneur_city::Junction| it.arms.len() > 3 && city[it.arms[0].link].class.is_street();
    let mut junctions: Vec<_> = city.junctions().iter().filter(is_crossroads).collect();
    junctions.sort_by_key(|junction| junction.at.distance(extent.centre()) as u64);
    let mut delays = Vec::new();
    for junction in junctions.into_iter().take(JUNCTIONS) {
        let arm = junction.arms[0];
        let mut axis = city[arm.link].skeleton.flatten(0.0, 0.1);
        if arm.end == flaneur_city::End::Finish {
            axis.reverse();
        }
        let on_road = polyline::point_at(&axis, polyline::length(&axis) * 0.4)
            .ok_or("a link has no length")?;
        delays.extend(window.drag(axis[0], on_road));
    }
    report("dragging a junction", delays);
    Ok(())
}
