//! The editor: draw a city on a map that rebuilds as you go.
//!
//! [`Editor::ui`] fills any `egui::Ui`, so the tests drive it as the window does.
//!
//! ```no_run
//! flaneur_editor::run(flaneur_plan::Plan::default(), Some("town.ron".into()), Vec::new(), None)?;
//! # Ok::<(), flaneur_viewer::WindowError>(())
//! ```

mod commands;
mod document;
mod editor;
mod edits;
mod files;
mod map;
mod menus;
mod notice;
mod panels;
mod scenario;
mod shape;
mod share;
mod stage;
mod task;
mod tools;
mod widgets;

pub use editor::{Editor, run, run_shared};
