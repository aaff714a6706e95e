//! Compares the CPU and GPU bakers with Recast's rasteriser, on one mesh at one cell size.
//!
//! `FLANEUR_MESH` names a glTF or OBJ file, such as one that `flaneur export` wrote.

use std::error::Error;
use std::time::Instant;

use flaneur_asset::Scene;
use flaneur_geom::Bounds;
use flaneur_heightmap::{Baker, Geometry, HeightMap, Settings, Soup, Triangle};
use glam::DVec2;
use rayon::prelude::*;
use rerecast::{Aabb3d, AreaType, HeightfieldBuilder, TriMesh};

/// The side of a Recast tile, in cells.
const RECAST_TILE: f64 = 256.0;
/// The height of a Recast voxel, in metres.
const RECAST_HEIGHT: f64 = 0.05;

/// Rasterises one tile into a Recast heightfield, without filtering or compacting it.
fn recast(
    soup: &Soup,
    tile: Bounds,
    settings: Settings,
) -> Result<(), Box<dyn Error + Send + Sync>> {
    let corners: Vec<_> = soup.triangles(tile).iter().flat_map(Triangle::corners).collect();
    let y_up = |it: glam::DVec3| [it.x as f32, it.z as f32, -it.y as f32];
    let mut mesh = TriMesh {
        vertices: corners.iter().map(|&corner| y_up(corner).into()).collect(),
        indices: (0..corners.len() as u32)
            .step_by(3)
            .map(|it| [it, it + 1, it + 2].into())
            .collect(),
        area_types: vec![AreaType::NOT_WALKABLE; corners.len() / 3],
    };
    mesh.mark_walkable_triangles(settings.slope_deg.to_radians() as f32);
    let [low, high] =
        [f64::min, f64::max].map(|pick| corners.iter().map(|it| it.z).reduce(pick).unwrap_or(0.0));
    let [_, south_east, _, north_west] = tile.corners();
    let aabb = Aabb3d {
        min: y_up(north_west.extend(low)).into(),
        max: y_up(south_east.extend(high + 1.0)).into(),
    };
    let builder = HeightfieldBuilder {
        aabb,
        cell_size: settings.cell as f32,
        cell_height: RECAST_HEIGHT as f32,
    };
    Ok(builder.build()?.rasterize_triangles(&mesh, (settings.step / RECAST_HEIGHT) as u16)?)
}

fn main() -> Result<(), Box<dyn Error + Send + Sync>> {
    let Some(path) = std::env::var_os("FLANEUR_MESH") else {
        println!("bake: not measured, because FLANEUR_MESH names no mesh");
        return Ok(());
    };
    let (triangles, settings) =
        (Triangle::of_scene(&Scene::read(path.as_ref())?), Settings::default());
    let gpu = flaneur_gpu::Gpu::open()?;
    for (name, baker) in [("CPU", Baker::cpu()), (gpu.name(), Baker::gpu(&gpu))] {
        let map = HeightMap::new(Soup::new(triangles.clone()), settings, baker)?;
        let start = Instant::now();
        map.bake_all(&|_, _| {})?;
        println!(
            "{} triangles, {:?} cells, {name}: {:.2?}",
            triangles.len(),
            map.size(),
            start.elapsed()
        );
    }

    let (soup, side) = (Soup::new(triangles), RECAST_TILE * settings.cell);
    let count = (soup.bounds().size() / side).ceil().as_uvec2();
    let start = Instant::now();
    (0..count.element_product()).into_par_iter().try_for_each(|index| {
        let corner = soup.bounds().min
            + DVec2::new((index % count.x).into(), (index / count.x).into()) * side;
        recast(&soup, Bounds::new(corner, corner + side), settings)
    })?;
    println!("rerecast: {:.2?}", start.elapsed());
    Ok(())
}
