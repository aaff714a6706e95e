//! Tiles, the output of the mesher.

use std::ops::Range;

use flaneur_asset::{MaterialId, Mesh, MeshId, Placement};
use flaneur_city::{BuildingId, RegionId};
use glam::{DVec2, DVec3};

/// A level of detail.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Detail {
    /// For distant views: ground, markings, plain buildings and trees.
    Low,
    /// Adds eaves, chimneys, doors, kerbstones, fences and furniture.
    Medium,
    /// For street views: adds sills, balconies, awnings, dormers and railway sleepers.
    High,
}

impl Detail {
    /// Every level, from the lowest to the highest.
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

    /// The layer's name in exported files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ground => "ground",
            Self::Markings => "markings",
            Self::Buildings => "buildings",
            Self::Structures => "structures",
        }
    }
}

/// A square of the tile grid. An object whose centre is in the square belongs entirely to that
/// tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TileKey {
    /// The index of the square from the origin, eastward.
    pub column: i32,
    /// The index of the square from the origin, northward.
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

    /// The centre of the square at height zero. The tile's meshes are relative to it.
    pub fn origin(self) -> DVec3 {
        ((DVec2::new(self.column.into(), self.row.into()) + 0.5) * Self::SIDE).extend(0.0)
    }
}

/// One instance of a mesh of the [`Library`](crate::Library).
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedProp {
    /// The mesh's id in the library.
    pub mesh: MeshId,
    /// The transform from the mesh's frame to the city's.
    pub placement: Placement,
}

/// The triangles of the ground layer that show one region.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct RegionFaces {
    /// The region.
    pub region: RegionId,
    /// The material, which identifies the primitive: a mesh has one primitive for each material.
    pub material: MaterialId,
    /// The range of that primitive's triangles.
    pub triangles: Range<usize>,
}

/// What a [`Piece`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A region's surface.
    Surface(RegionId),
    /// What goes with a region: its kerbs, its paint, or the bridge that carries it.
    Fittings(RegionId),
    /// A building, or a part of this building.
    Building(BuildingId),
    /// A length of fence, a flight of stairs, an escalator, a lift or a gate.
    Fixture,
}

/// The geometry of one thing in one layer.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Piece {
    /// What it shows.
    pub subject: Subject,
    /// Its layer.
    pub layer: Layer,
    /// The point by which it belongs to its tile.
    pub anchor: DVec2,
    /// Its triangles, relative to the origin of that tile.
    pub mesh: Mesh,
}

/// The geometry of one tile.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tile {
    /// The tile's position in the grid.
    pub key: TileKey,
    /// The tile's trees, furniture, signs and placed meshes.
    pub props: Vec<PlacedProp>,
    /// The triangles of each region in the ground layer.
    pub regions: Vec<RegionFaces>,
    pub(crate) layers: [Mesh; 4],
}

impl Tile {
    /// The mesh of one layer, relative to the key's origin.
    pub fn layer(&self, layer: Layer) -> &Mesh {
        &self.layers[layer as usize]
    }
}
