//! Tecchia and Chrysanthou's two experiments: the cost of a step against the number of wanderers,
//! and against the size of the model.

use std::sync::Arc;
use std::time::Instant;

use flaneur_city::City;
use flaneur_sim::{Options, Simulation, WanderStrategy};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// People need a few seconds to get up to speed.
const WARM_UP_TICKS: usize = 30;
const TIMED_TICKS: usize = 33;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

/// The median milliseconds of a step.
fn step_ms(city: &Arc<City>, wanderers: usize, strategy: WanderStrategy) -> Outcome<f64> {
    let mut options = Options::default();
    (options.people, options.wanderers, options.wander_strategy) = (Some(0), wanderers, strategy);
    let mut simulation = Simulation::new(Arc::clone(city), &options)?;
    let timed_tick = |_| {
        let start = Instant::now();
        simulation.tick();
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut times: Vec<f64> = (0..WARM_UP_TICKS + TIMED_TICKS).map(timed_tick).collect();
    times[WARM_UP_TICKS..].sort_by(f64::total_cmp);
    Ok(times[WARM_UP_TICKS + TIMED_TICKS / 2])
}

fn main() -> Outcome<()> {
    let towns = [(500.0, &[10_000][..]), (2000.0, &[10_000, 100_000, 1_000_000])];
    for (side, crowds) in towns {
        let city = Arc::new(City::build(&flaneur_generate::town(1, side)?)?);
        for &wanderers in crowds {
            print!("{side:>5} m, {wanderers:>7} wanderers");
            for strategy in [WanderStrategy::NextStep, WanderStrategy::LookAhead] {
                let ms = step_ms(&city, wanderers, strategy)?;
                print!("  {strategy:?}: {ms:6.1} ms, {:4.0} ns each", ms * 1e6 / wanderers as f64);
            }
            println!();
        }
    }
    Ok(())
}
