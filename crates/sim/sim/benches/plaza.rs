//! The cost of a step in a two-way crowd at 0.5 persons/m², by its size and by the number of
//! threads. Run it with `cargo bench -p flaneur-sim --bench plaza -- [PEOPLE]...`.

use std::error::Error;
use std::sync::Arc;
use std::time::Instant;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan, Source, Zone, ZoneRole};
use flaneur_sim::{Options, Simulation};
use glam::dvec2;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const DENSITY: f64 = 0.5;
/// The exits are this many metres off, so that nobody leaves while the clock runs.
const MARGIN: f64 = 100.0;
/// People need a few seconds to get up to speed and meet.
const WARM_UP_TICKS: u32 = 30;
const TIMED_TICKS: u32 = 100;

fn plaza(people: u32) -> Plan {
    let side = (f64::from(people) / DENSITY).sqrt();
    let strip = |west, east| Polygon::rectangle(dvec2(west, 0.0), dvec2(east, side));
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, strip(-MARGIN, side + MARGIN)));
    for (name, x) in [("west", -MARGIN), ("east", side + MARGIN - 1.0)] {
        let (mut exit, mut source) =
            (Zone::new(ZoneRole::Exit, strip(x, x + 1.0)), Source::default());
        (exit.name, source.to, source.count) =
            (Some(name.to_owned()), Some(name.to_owned()), people / 2);
        plan.add(exit);
        plan.add(Zone::new(ZoneRole::Source(source), strip(0.0, side)));
    }
    plan
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("{:>9} {:>8} {:>10} {:>16}", "people", "threads", "ns a step", "steps a second");
    let sizes: Vec<u32> = std::env::args().filter_map(|it| it.parse().ok()).collect();
    for people in if sizes.is_empty() { vec![10_000, 50_000, 1_000_000] } else { sizes } {
        let mut simulation =
            Simulation::new(Arc::new(City::build(&plaza(people))?), &Options::default())?;
        (0..WARM_UP_TICKS).for_each(|_| simulation.tick());
        for threads in [1, rayon::current_num_threads()] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
            let start = Instant::now();
            pool.install(|| (0..TIMED_TICKS).for_each(|_| simulation.tick()));
            let seconds =
                start.elapsed().as_secs_f64() / (f64::from(people) * f64::from(TIMED_TICKS));
            println!("{people:>9} {threads:>8} {:>10.0} {:>16.0}", seconds * 1e9, 1.0 / seconds);
        }
    }
    Ok(())
}
