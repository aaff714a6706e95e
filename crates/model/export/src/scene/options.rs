//! The options of a glTF, GLB or OBJ export.

use std::path::PathBuf;

use flaneur_geom::Bounds;
use flaneur_mesh::Detail;

/// How the city's geometry is grouped into nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grouping {
    /// One node for everything.
    Merged,
    /// One node each for ground, markings, buildings and structures.
    Class,
    /// Those four nodes for each tile, so that an engine can cull them.
    #[default]
    Tile,
    /// A node for each building, road and junction, and tiles for the terrain.
    Object,
}

/// Which materials the generated geometry has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Materials {
    /// At most ten, by means of atlases and vertex colours.
    #[default]
    Shared,
    /// One for each kind and colour of surface.
    Separate,
}

/// How generated trees and furniture are written. A user's own meshes are always instances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Props {
    /// Merged if the nodes are tiles, and otherwise instances.
    #[default]
    Auto,
    /// Fused, as the other classes are. That needs few draw calls but a larger file.
    Merged,
    /// A node for each, which share their meshes.
    Instances,
}

/// Options for a glTF, GLB or OBJ export.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneOptions {
    /// The level of detail.
    pub detail: Detail,
    /// Adds the lower levels of detail, as `MSFT_lod`.
    pub lods: bool,
    /// How the geometry is grouped into nodes.
    pub grouping: Grouping,
    /// The side of a tile, in metres. It must be positive.
    pub tile_size: f64,
    /// Which materials there are. An OBJ file always has separate ones.
    pub materials: Materials,
    /// How trees and furniture are written.
    pub props: Props,
    /// Adds a second set of texture coordinates, in which no two triangles of a mesh overlap.
    pub lightmap_uvs: bool,
    /// Compresses the meshes with `EXT_meshopt_compression`.
    pub compress: bool,
    /// Only what lies in this box, in local metres.
    pub within: Option<Bounds>,
    /// Only the streets, buildings, areas, blocks and quarters of these names, if there are any.
    pub only: Vec<String>,
    /// Adds the walkable surface, which Godot imports as a navigation mesh.
    pub walkable: bool,
    /// Adds simplified meshes that Godot imports as static bodies.
    pub collision: bool,
    /// Adds an empty node at each door.
    pub doors: bool,
    /// A mesh file whose materials and meshes replace the generated ones of the same names.
    pub library: Option<PathBuf>,
}

impl SceneOptions {
    /// The default side of a tile, in metres.
    pub const TILE_SIZE: f64 = 192.0;

    /// The levels of detail that are written, the finest first.
    pub(super) fn details(&self) -> impl Iterator<Item = Detail> + '_ {
        Detail::ALL
            .iter()
            .rev()
            .copied()
            .filter(|&it| it == self.detail || self.lods && it < self.detail)
    }

    pub(super) fn merges_props(&self) -> bool {
        self.props == Props::Merged || self.props == Props::Auto && self.grouping == Grouping::Tile
    }
}

impl Default for SceneOptions {
    fn default() -> Self {
        Self {
            detail: Detail::Medium,
            lods: false,
            grouping: Grouping::default(),
            tile_size: Self::TILE_SIZE,
            materials: Materials::default(),
            props: Props::default(),
            lightmap_uvs: false,
            compress: false,
            within: None,
            only: Vec::new(),
            walkable: false,
            collision: false,
            doors: false,
            library: None,
        }
    }
}
