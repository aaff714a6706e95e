//! Draws city meshes and plain lists of people, lit by a sun and a sky, into a texture.
//!
//! The renderer knows nothing of cities or simulations. It keeps the tiles it is given and is told
//! each frame where the people are, or given [`Tracks`] of them that never leave the device.
//! All drawing is relative to the camera, so that 20 km from the
//! origin looks as steady as at it.
//!
//! ```
//! use flaneur_render::{Camera, Frame, Person, Quality, Renderer};
//! use glam::DVec3;
//!
//! let gpu = flaneur_gpu::Gpu::open()?;
//! let mut renderer = Renderer::new(&gpu, Quality::suiting(&gpu));
//! let camera = Camera::looking_at(DVec3::new(4.0, 0.0, 1.7), DVec3::Z);
//! let people = [Person::standing(7, DVec3::ZERO)];
//! let mut frame = Frame::new(camera, [640, 360]);
//! frame.people = &people;
//! renderer.draw(&frame);
//! assert_eq!(renderer.read_image()?.dimensions(), (640, 360));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod camera;
mod daylight;
mod frame;
mod materials;
mod people;
mod pipelines;
mod props;
mod renderer;
mod samplers;
mod shadows;
mod stale;
mod stored;
mod target;
mod tiles;

pub use camera::Camera;
pub use frame::{Drawn, Frame, Quality, Sea};
pub use people::{Census, Easing, Forms, Person, Tracked, Tracks};
pub use props::{Paint, Prop, PropId, PropMesh};
pub use renderer::Renderer;
