//! The experiment of Zhao and Li's paper on k-DOPs: two cars crash and crumple, with collision,
//! self-collision and response in every frame.
//!
//! ```
//! use flaneur_collide::{K, Update};
//!
//! let mut crash = flaneur_crash::Crash::new(1000, K::default(), Update::default())?;
//! while crash.contacts().is_empty() {
//!     crash.step()?;
//! }
//! # Ok::<(), flaneur_collide::Error>(())
//! ```

mod body;
mod crash;
mod shape;

pub use body::Car;
pub use crash::Crash;
pub use shape::Part;
