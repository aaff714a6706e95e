//! The viewer: a lit city with its crowd, four cameras, and a clock that can be rewound.
//!
//! [`Viewer::ui`] fills any `egui::Ui`, so the editor and the tests embed it as the window does.
//!
//! ```no_run
//! # fn city() -> std::sync::Arc<flaneur_city::City> { unreachable!() }
//! flaneur_viewer::run(city(), flaneur_sim::Options::default(), Default::default())?;
//! # Ok::<(), flaneur_viewer::WindowError>(())
//! ```

mod camera;
mod choice;
mod company;
mod controls;
mod gamepad;
mod measures;
mod objects;
mod overlay;
mod playback;
mod pointing;
mod regions;
mod scenery;
mod screen;
mod vehicles;
mod viewer;
mod window;

pub use company::{company_row, peer_color, point_out};
pub use screen::Screen;
pub use viewer::{Setup, Viewer};
pub use window::{WindowError, open_window, run, show};
