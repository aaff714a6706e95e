//! The viewer: a lit city with its crowd, four cameras, and a clock that can be rewound.
//!
//! [`run`] opens it in a window, and [`Viewer::ui`] fills any `egui::Ui` with it. The picture needs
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
mod scene;
mod scenery;
mod screen;
mod vehicles;
mod viewer;
mod window;

pub use screen::Screen;
pub use viewer::{Setup, Viewer};
pub use window::{WindowError, run, show};

// What the editor shares.
#[doc(hidden)]
pub use {
    company::{company_row, peer_color, point_out},
    window::open_window,
};
