//! What the mesher makes.

use std::ops::Range;

use flaneur_asset::{MaterialId, Mesh, MeshId, Placement};
use flaneur_city::RegionId;
use glam::{DVec2, DVec3};

/// How much geometry is spent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Detail {
    /// For the distance: ground, markings, plain buildings and trees.
    Low,
    /// Adds eaves, chimneys, doors, kerbstones, fences and furniture.
    Medium,
    /// For the street: adds sills, balconies, awnings, dormers and railway sleepers.
    High,
}

impl Detail {
    /// From the least to the most.
    pub const ALL: &[Self] = &[Self::Low, Self::Medium, Self::High];
}

/// A class of geometry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Layer {
    /// The surface of every region, and the faces of the kerbs and banks between them.
    Ground,
    /// Paint, rails and kerbstones, a centimetre above the ground.
    Markings,
    /// Walls and roofs.
    Buildings,
    /// Steps, bridges, tunnels, fences and obstacles.
    Structures,
}

impl Layer {
    /// Every layer.
    pub const ALL: &[Self] = &[Self::Ground, Self::Markings, Self::Buildings, Self::Structures];

    /// Its name in exports.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Markings => "markings",
            Self::Buildings => "buildings",
            Self::Structures => "structures",
        }
    }
}

/// A square of the grid. Whatever has its middle there belongs to the tile, whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// Counts eastward from the origin.
    pub column: i32,
    /// Counts northward from the origin.
    pub row: i32,
}

impl TileKey {
    /// The side of a tile in metres. Every ground texture repeats a whole number of times in it.
    pub const SIDE: f64 = 96.0;

    /// The tile that a point lies in.
    pub fn of(point: DVec2) -> Self {
        let cell = (point / Self::SIDE).floor().as_ivec2();
        Self { column: cell.x, row: cell.y }
    }

    /// The middle of its square at height zero, which its meshes are relative to.
    pub fn origin(self) -> DVec3 {
        ((DVec2::new(self.column.into(), self.row.into()) + 0.5) * Self::SIDE).extend(0.0)
    }
}

/// One instance of a mesh of the [`Library`](crate::Library).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedProp {
    /// Which mesh.
    pub mesh: MeshId,
    /// Where it stands, in the city's frame.
    pub placement: Placement,
}

/// The triangles of the ground layer that show one region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionFaces {
    /// The region.
    pub region: RegionId,
    /// Names the primitive: a mesh has one for each material.
    pub material: MaterialId,
    /// Places in that primitive's triangles.
    pub triangles: Range<usize>,
}

/// The geometry of one tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// Which tile it is.
    pub key: TileKey,
    /// Its trees, furniture, signs and placed meshes.
    pub props: Vec<PlacedProp>,
    /// Where its regions are in the ground layer.
    pub regions: Vec<RegionFaces>,
    pub(crate) layers: [Mesh; 4],
}

impl Tile {
    /// The mesh of one layer, relative to the key's origin.
    pub fn layer(&self, layer: Layer) -> &Mesh {
        &self.layers[layer as usize]
    }

    /// Moves the mesh of one layer out, and leaves an empty one.
    pub fn take_layer(&mut self, layer: Layer) -> Mesh {
        std::mem::take(&mut self.layers[layer as usize])
    }
}
