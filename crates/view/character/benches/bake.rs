//! The first start's work: sewing the built-in people's garments and baking their impostors. Run it
//! with `cargo bench -p flaneur-character`.

use std::error::Error;
use std::time::Instant;

use flaneur_character::{Cast, Impostors};

const TARGET_S: f64 = 60.0;
const TARGET_MB: f64 = 256.0;

fn main() -> Result<(), Box<dyn Error>> {
    let gpu = flaneur_gpu::Gpu::open()?;
    let start = Instant::now();
    let cast = Cast::built_in(&gpu, None, &|_, _| {})?;
    let seconds = start.elapsed().as_secs_f64();

    println!("{:16} {:>9} {:>7} {:>6}", "character", "triangles", "coarse", "MB");
    let mut all_mb = 0.0;
    for character in cast.characters() {
        let megabytes = character.impostors.as_ref().map_or(0, Impostors::bytes) as f64 / 1e6;
        let [fine, coarse] = [&character.mesh, character.lightest()].map(|it| it.triangles.len());
        println!("{:16} {fine:>9} {coarse:>7} {megabytes:>6.1}", character.name);
        all_mb += megabytes;
    }
    println!("{seconds:.1} s on {} (target: {TARGET_S} s on a software adapter)", gpu.name());
    println!("{all_mb:.0} MB of impostors (target: {TARGET_MB} MB)");
    Ok(())
}
