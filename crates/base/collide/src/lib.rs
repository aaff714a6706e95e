//! Collision detection: a broad phase over boxes, and exact tests between triangle meshes in trees
//! of k-DOPs, after Zhao and Li.
//!
//! ```
//! use flaneur_collide::{K, Pair, Pose, Tree, Update};
//! use glam::{Quat, Vec3};
//!
//! let sail = Tree::new(vec![Vec3::ZERO, Vec3::X, Vec3::Z], vec![[0, 1, 2]], K::default())?;
//! let mut pair = Pair::new(&sail, &sail, Update::default())?;
//! let across = Quat::from_rotation_z(1.5);
//! assert!(pair.hits(&Pose::new(Vec3::new(0.3, -0.2, 0.0), across)?));
//! assert!(!pair.hits(&Pose::new(Vec3::new(0.3, 0.2, 0.0), across)?));
//! # Ok::<(), flaneur_collide::Error>(())
//! ```

mod aabb;
mod broad_phase;
mod dop;
mod error;
mod pair;
mod pose;
mod tree;
mod triangle;

pub use aabb::Aabb;
pub use broad_phase::{BroadPhase, Impact};
pub use dop::K;
pub use error::Error;
pub use pair::{Pair, PairMemory, Update};
pub use pose::Pose;
pub use tree::{RayHit, Tree};
pub use triangle::{Contact, triangles_meet};
