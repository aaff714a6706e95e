//! Baking, storing, tracing and wandering, on shapes whose heights geometry gives.

mod baking;
mod storing;
mod tracing;

use std::sync::LazyLock;

use flaneur_asset::{MaterialId, Mesh, Primitive, Vertex};
use flaneur_heightmap::{Baker, HeightMap, Settings, Soup, Triangle};
use glam::{DVec2, DVec3, Vec2, Vec3};

fn bakers() -> [Baker; 2] {
    static GPU: LazyLock<Baker> =
        LazyLock::new(|| Baker::gpu(&flaneur_gpu::Gpu::open().expect("a graphics adapter")));
    [Baker::cpu(), GPU.clone()]
}

fn map_of(parts: &[Vec<Triangle>], cell: f64, baker: Baker) -> HeightMap {
    HeightMap::new(Soup::new(parts.concat()), Settings::with_cell(cell), baker)
        .expect("a small map")
}

/// The heights of the open floors at a point.
fn open_floors(map: &HeightMap, x: f64, y: f64) -> Vec<f64> {
    let floors = map.cursor().floors(DVec2::new(x, y)).expect("the tile bakes");
    floors.iter().filter(|floor| floor.is_open).map(|floor| floor.height).collect()
}

fn quad([a, b, c, d]: [DVec3; 4]) -> Vec<Triangle> {
    vec![Triangle::new([a, b, c]), Triangle::new([a, c, d])]
}

/// An upward-facing rectangle between two corners, which rises from west to east.
fn ramp([west, south, low]: [f64; 3], [east, north, high]: [f64; 3]) -> Vec<Triangle> {
    quad(
        [[west, south, low], [east, south, high], [east, north, high], [west, north, low]]
            .map(DVec3::from),
    )
}

fn floor(half_side: f64, height: f64) -> Vec<Triangle> {
    ramp([-half_side, -half_side, height], [half_side, half_side, height])
}

/// A wall with no thickness.
fn wall(from: [f64; 2], to: [f64; 2], [low, high]: [f64; 2]) -> Vec<Triangle> {
    quad(
        [(from, low), (to, low), (to, high), (from, high)].map(|(at, z)| DVec2::from(at).extend(z)),
    )
}

/// A closed box between two corners.
fn block(low: [f32; 3], high: [f32; 3]) -> Vec<Triangle> {
    let corner = |bits: u32| {
        Vec3::from(std::array::from_fn(|axis| [low, high][bits as usize >> axis & 1][axis]))
    };
    let mut faces = Primitive::new(MaterialId(0));
    faces.vertices = (0..8).map(|bits| Vertex::new(corner(bits), Vec3::Z, Vec2::ZERO)).collect();
    let sides =
        [[0, 2, 3, 1], [4, 5, 7, 6], [0, 1, 5, 4], [2, 6, 7, 3], [0, 4, 6, 2], [1, 3, 7, 5]];
    faces.triangles = sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Triangle::of_mesh(&Mesh::new("block", vec![faces]))
}

/// Ten steps of 0.3 m by 0.3 m that rise eastward from (0, 0), 2 m wide. A deck at their top
/// extends back over the ground to their north.
fn stairs_and_deck() -> Vec<Triangle> {
    let step =
        |step: u8| block([f32::from(step) * 0.3, 0.0, 0.0], [3.0, 2.0, f32::from(step + 1) * 0.3]);
    let deck = [block([3.0, 0.0, 2.8], [7.0, 8.0, 3.0]), block([-4.0, 4.0, 2.8], [3.0, 8.0, 3.0])];
    (0..10).map(step).chain(deck).flatten().collect()
}
