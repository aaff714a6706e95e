//! The viewer: a lit city with its crowd, an orbit camera, and a clock that can be stopped.
//!
//! [`Viewer::ui`] fills any `egui::Ui`, so the editor and the tests embed it as the window does.
//!
//! ```no_run
//! # fn city() -> std::sync::Arc<flaneur_city::City> { unreachable!() }
//! flaneur_viewer::run(city(), flaneur_sim::Options::default())?;
//! # Ok::<(), flaneur_viewer::WindowError>(())
//! ```

mod controls;
mod measures;
mod orbit;
mod overlay;
mod playback;
mod scenery;
mod screen;
mod viewer;
mod window;

pub use screen::Screen;
pub use viewer::Viewer;
pub use window::{WindowError, open_window, run};
