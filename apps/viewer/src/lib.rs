//! The viewer: a lit city with its crowd, four cameras, and a clock that can be rewound.
//!
//! [`show`] opens it in a window, and [`Viewer::ui`] fills any `egui::Ui` with it. The picture needs
//! a [`Screen`].
//!
//! ```
//! let city = flaneur_pipeline::open("demo")?.build(&|_, _| {})?;
//! let mut viewer = flaneur_viewer::Viewer::new(city.into(), Default::default(), None);
//! let frame = egui::Context::default().run_ui(Default::default(), |ui| viewer.ui(ui));
//! assert!(!frame.shapes.is_empty());
//! # frame.drop_without_applying_deltas();
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod camera;
mod controls;
mod gamepad;
mod measures;
mod menus;
mod objects;
mod playback;
mod pointing;
mod regions;
mod remote;
mod renderer;
mod screen;
mod selection;
mod vehicles;
mod view_3d;
mod viewer;
mod viewport;
mod window;

pub use controls::SHORTCUTS;
pub use remote::{draw_peer_cursor, peer_color, session_status};
pub use screen::Screen;
pub use viewer::{Viewer, ViewerOptions};
pub use window::{App, WindowError, open_window, show};
