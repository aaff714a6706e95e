//! Renders city meshes and lists of people into a texture, lit by a sun and a sky.
//!
//! The renderer knows nothing of cities or simulations. It keeps the tiles that it is given. For
//! each frame it gets a list of people, or [`GpuSnapshot`]s of people whose state stays on the GPU. All
//! drawing is relative to the camera, so a view 20 km from the origin is as steady as one at it.
//!
//! ```
//! use flaneur_render::{Camera, Frame, Person, Quality, Renderer};
//! use glam::DVec3;
//!
//! let gpu = flaneur_gpu::Gpu::open()?;
//! let mut renderer = Renderer::new(&gpu, Quality::for_gpu(&gpu));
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
mod dirty_region;
mod frame;
mod gbuffer;
mod materials;
mod models;
mod people;
mod pipelines;
mod props;
mod renderer;
mod samplers;
mod shadows;
mod target;
mod tiles;

pub use camera::Camera;
pub use frame::{Backdrop, Frame, FrameStats, Quality, Sea};
pub use people::{GpuPeople, GpuSnapshot, LodCounts, LodMode, Person, Smoothing};
pub use props::{Paint, Prop, PropId, PropMesh};
pub use renderer::Renderer;
