//! The paper's two experiments: the cost of a step against the number of people, and against the
//! size of the model and of its map.

use std::sync::Arc;
use std::time::Instant;

use flaneur_heightmap::{
    Baker, Error, HeightMap, Settings, Soup, Strategy, Triangle, Wanderers, Wandering,
};
use glam::{DVec2, DVec3};

const CELL: f64 = 0.2;
/// Streets and houses repeat every so many metres.
const BLOCK: f64 = 51.2;
const STRATEGIES: [Strategy; 2] = [Strategy::NextStep, Strategy::LookAhead(10)];

/// A town of `blocks` by `blocks` houses on rolling ground, with about so many triangles.
fn town(blocks: u32, triangles: u32) -> Result<Arc<HeightMap>, Error> {
    let side = f64::from(blocks) * BLOCK - CELL / 2.0;
    let quad = |[a, b, c, d]: [DVec3; 4]| [[a, b, c], [a, c, d]].map(Triangle::new);
    let squares = |count: u32| {
        (0..count * count).map(move |it| DVec2::new((it % count).into(), (it / count).into()))
    };
    let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
    let across = (triangles.saturating_sub(8 * blocks * blocks) / 2).isqrt().max(1);
    let ground = |at: DVec2| at.extend((at.x / 30.0).sin() + (at.y / 40.0).cos());
    let mut all: Vec<Triangle> = squares(across)
        .flat_map(|square| quad(corners.map(|it| ground((square + it) * side / f64::from(across)))))
        .collect();
    for block in squares(blocks) {
        let house = corners.map(|it| (block + 0.3 + it * 0.4) * BLOCK);
        for (a, b) in house.into_iter().zip(house.into_iter().cycle().skip(1)) {
            all.extend(quad([a.extend(-3.0), b.extend(-3.0), b.extend(12.0), a.extend(12.0)]));
        }
    }
    let map = HeightMap::new(Soup::new(all), Settings::with_cell(CELL), Baker::cpu())?;
    Ok(Arc::new(map.with_budget(usize::MAX)))
}

/// The median milliseconds of a step.
fn step_ms(map: &Arc<HeightMap>, people: usize, wandering: Wandering) -> Result<f64, Error> {
    let mut wanderers = Wanderers::new(Arc::clone(map), people, &wandering)?;
    let mut times = Vec::new();
    for _ in 0..33 {
        let start = Instant::now();
        wanderers.step()?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[times.len() / 2])
}

fn row(
    label: &str,
    map: &Arc<HeightMap>,
    people: usize,
    spacing: Option<f64>,
) -> Result<(), Error> {
    print!("{label:>30}");
    for strategy in STRATEGIES {
        let mut wandering = Wandering::default();
        (wandering.strategy, wandering.spacing) = (strategy, spacing);
        let ms = step_ms(map, people, wandering)?;
        print!("  {strategy:?}: {ms:6.2} ms, {:4.1} ns each", ms * 1e6 / people as f64);
    }
    println!();
    Ok(())
}

fn main() -> Result<(), Error> {
    println!("People in 4.2 km2, with the collision map (target: a million in 30 ms)");
    let map = town(40, 32_000)?;
    for people in [10_000, 100_000, 1_000_000] {
        row(&people.to_string(), &map, people, Wandering::default().spacing)?;
    }
    println!("Triangles, for 100,000 people with no collision map (target: flat within 2x)");
    for triangles in [267, 32_000, 1_000_000] {
        row(&triangles.to_string(), &town(4, triangles)?, 100_000, None)?;
    }
    println!("Cells, likewise (target: flat within 2x, caches aside)");
    for blocks in [1, 4, 16, 64] {
        let map = town(blocks, 64_000)?;
        row(&format!("{0} x {0}", map.size()[0]), &map, 100_000, None)?;
    }
    Ok(())
}
