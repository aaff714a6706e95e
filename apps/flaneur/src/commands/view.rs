//! `flaneur view`

use std::sync::Arc;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// How many people walk [default: what suits the city]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    /// Chooses their trips
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), people: None, seed: 0 }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let city = Arc::new(super::build(&args.city)?);
    let mut options = flaneur_sim::Options::default();
    (options.people, options.seed) = (args.people, args.seed);
    Ok(flaneur_viewer::run(city, options)?)
}
