//! Characters for crowds, after McDonnell, Dobbyn and O'Sullivan: a skinned body with looping
//! clips, a garment that is simulated offline, and impostors for the distance.
//!
//! ```
//! use flaneur_character::{Character, Garment};
//!
//! let mut woman = Character::built_in_body("woman").ok_or("no such body")?;
//! woman.dress(&Garment::built_in("skirt").ok_or("no such garment")?)?;
//! woman.bake(&flaneur_gpu::Gpu::open()?, &|_, _| {})?;
//! assert!(woman.impostors.is_some());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod body;
mod built_in;
mod character;
mod character_set;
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

pub use character::{Character, Kind};
pub use character_set::{CharacterInstance, CharacterSet, Gait};
pub use clip::{Clip, Motion};
pub use cloth::Garment;
pub use error::Error;
pub use export::ActorExporter;
pub use import::ImportOptions;
pub use impostor::Impostors;
pub use mesh::{Mesh, Vertex};
pub use outfit::{Dye, Pattern, Swatch};
pub use rig::{Joint, Pose, RigidTransform};

// The items that only the renderer needs.
#[doc(hidden)]
pub use {
    impostor::{Cell, ImpostorClip, PAINT_SHADER},
    textures::upload_textures,
};
