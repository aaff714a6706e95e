//! Characters for crowds, after McDonnell, Dobbyn and O'Sullivan: a skinned body with looping clips,
//! a garment that is simulated ahead of time, and impostors for the distance.
//!
//! ```no_run
//! use flaneur_character::{Character, Garment};
//!
//! let mut woman = Character::built_in_body("woman").ok_or("no such body")?;
//! woman.dress(&Garment::load("poncho.ron".as_ref())?)?;
//! woman.bake(&flaneur_gpu::Gpu::open()?, &|_, _| {})?;
//! woman.save("woman.character".as_ref())?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod built_in;
mod cast;
mod character;
mod clip;
mod cloth;
mod error;
mod export;
mod file;
mod gait;
mod humanoid;
mod import;
mod impostor;
mod mesh;
mod occlusion;
mod outfit;
mod rig;
mod textures;

pub use cast::{Cast, Gait, Role};
pub use character::{Character, Kind};
pub use clip::{Clip, Motion};
pub use cloth::Garment;
pub use error::Error;
pub use export::Director;
pub use import::Import;
pub use impostor::{Cell, Impostors, PAINT_SHADER, Reel};
pub use mesh::{Mesh, Vertex};
pub use outfit::{Dye, Pattern, Swatch};
pub use rig::{Joint, Pose, Turn};
pub use textures::upload_textures;
