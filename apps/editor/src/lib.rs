//! The editor: draw roads and blocks on a map of the city, which rebuilds as you go.
//!
//! [`Editor::ui`] fills any `egui::Ui`, so the tests drive it as the window does.
//!
//! ```no_run
//! flaneur_editor::run(flaneur_plan::Plan::default(), Some("town.ron".into()))?;
//! # Ok::<(), flaneur_viewer::WindowError>(())
//! ```

mod chooser;
mod document;
mod editor;
mod files;
mod inspector;
mod joining;
mod map;
mod menus;
mod task;
mod tools;

pub use editor::{Editor, run};
