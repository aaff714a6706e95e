//! Triangle meshes, materials and scenes, read from and written to glTF, GLB and OBJ.
//!
//! In memory, everything is in metres with z up. The files are Y-up. Readers and writers rotate the
//! axes and do not move the origin.
//!
//! ```
//! use flaneur_asset::{Format, Material, Mesh, Node, Primitive, Scene, Vertex};
//! use glam::{Vec2, Vec3};
//!
//! let mut scene = Scene::default();
//! let mut floor = Primitive::new(scene.add_material(Material::new("slate", [0.1, 0.1, 0.1])));
//! floor.vertices = [Vec3::ZERO, Vec3::X, Vec3::Y].map(|p| Vertex::new(p, Vec3::Z, Vec2::ZERO)).into();
//! floor.triangles = vec![[0, 1, 2]];
//! let mesh = scene.add_mesh(Mesh::new("floor", vec![floor]));
//! scene.nodes.push(Node::with_mesh("floor", mesh));
//!
//! let mut file = Vec::new();
//! scene.write(Format::Glb, "floor", &mut file)?;
//! assert!(file.starts_with(b"glTF"));
//! # Ok::<(), std::io::Error>(())
//! ```

mod animated;
mod axes;
mod faces;
mod file;
mod gltf;
mod lightmap;
mod material;
mod mesh;
mod obj;
mod picture;
mod scene;
mod tangents;
mod texture;

pub use crate::gltf::{Rigged, RiggedAnimation, RiggedMaterial, RiggedPart};
pub use animated::{Actor, AnimatedScene, SkinnedModel, SkinnedPart, Track};
pub use faces::clip_face;
pub use file::{Companion, Format};
pub use flaneur_file::FileError;
pub use material::{Alpha, MapKind, Material, MaterialId, linear_from_srgb};
pub use mesh::{Bounds, Mesh, Primitive, Vertex};
pub use picture::decode_picture;
pub use scene::{MeshId, Node, Placement, Scene};
pub use texture::{Texture, TextureMap, Wrap};
