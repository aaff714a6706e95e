//! The editor: draw a city on a map that rebuilds as you go.
//!
//! [`flaneur_viewer::show`] opens it in a window, and [`Editor::ui`] fills any `egui::Ui` with it.
//!
//! ```
//! let mut editor = flaneur_editor::Editor::new(flaneur_generate::town(7, 400.0)?, None, None);
//! let frame = egui::Context::default().run_ui(Default::default(), |ui| editor.ui(ui));
//! assert!(!frame.shapes.is_empty());
//! # frame.drop_without_applying_deltas();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Each module uses only those in the groups above its own.
mod command;
mod icons;
mod notice;
mod task;
mod widgets;

mod document;
mod fields;

mod map;

mod tools;

mod workspace;

mod help;
mod panels;
mod results;
mod scenario;
mod view_3d;

mod session;

mod files;

mod editor;

pub use editor::Editor;
