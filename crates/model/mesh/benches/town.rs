//! Meshes a generated town at each level of detail, on all cores.

use std::error::Error;
use std::time::Instant;

use flaneur_city::City;
use flaneur_mesh::{Detail, Layer, Mesher};
use rayon::prelude::*;

/// The town generator's seed.
const SEED: u64 = 1;
/// The town's side, in metres.
const SIZE: f64 = 1000.0;
/// The number of runs of each measurement.
const REPEATS: usize = 5;

/// Runs `work` several times. Returns the median time in seconds and that run's result.
fn timed<T>(work: impl Fn() -> T) -> (f64, T) {
    let once = |_| {
        let start = Instant::now();
        let made = work();
        (start.elapsed().as_secs_f64(), made)
    };
    let mut runs: Vec<_> = (0..REPEATS).map(once).collect();
    runs.sort_by(|a, b| a.0.total_cmp(&b.0));
    runs.swap_remove(REPEATS / 2)
}

fn main() -> Result<(), Box<dyn Error>> {
    let plan = flaneur_generate::town(SEED, SIZE)?;
    let (seconds, city) = timed(|| City::build(&plan));
    let city = city?;
    println!("build: {} regions in {seconds:.3} s", city.regions().len());
    let (seconds, mesher) = timed(|| Mesher::new(&city));
    let mesher = mesher?;
    let keys: Vec<_> = mesher.keys().collect();
    println!("textures, props and {} tiles prepared in {seconds:.3} s", keys.len());
    for &detail in Detail::ALL {
        let triangles = |&key| {
            let tile = mesher.tile(key, detail);
            Layer::ALL.iter().map(|&layer| tile.layer(layer).triangle_count()).sum::<usize>()
        };
        let (seconds, count) = timed(|| keys.par_iter().map(triangles).sum::<usize>());
        println!("mesh, {detail:?}: {count} triangles in {seconds:.3} s");
    }
    Ok(())
}
