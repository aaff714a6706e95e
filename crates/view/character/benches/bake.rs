//! Measures the work of the first start: simulating the built-in characters' garments and baking
//! their impostors. Run it with `cargo bench -p flaneur-character`.

use std::error::Error;
use std::time::Instant;

use flaneur_character::{CharacterSet, Impostors};

/// The target time on a software adapter, in seconds.
const TARGET_S: f64 = 60.0;
/// The target size of all impostors, in megabytes.
const TARGET_MB: f64 = 256.0;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = flaneur_gpu::Gpu::open()?;
    let start = Instant::now();
    let character_set = CharacterSet::built_in(&gpu, None, &|_, _| {})?;
    let seconds = start.elapsed().as_secs_f64();

    println!("{:16} {:>9} {:>7} {:>6}", "character", "triangles", "coarse", "MB");
    let mut all_mb = 0.0;
    for character in character_set.characters() {
        let megabytes = character.impostors.as_ref().map_or(0, Impostors::bytes) as f64 / 1e6;
        let [fine, coarse] =
            [&character.mesh, character.coarsest_mesh()].map(|it| it.triangles.len());
        println!("{:16} {fine:>9} {coarse:>7} {megabytes:>6.1}", character.name);
        all_mb += megabytes;
    }
    println!("{seconds:.1} s on {} (target: {TARGET_S} s on a software adapter)", gpu.name());
    println!("{all_mb:.0} MB of impostors (target: {TARGET_MB} MB)");
    Ok(())
}
