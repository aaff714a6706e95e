//! `flaneur view`

#[derive(clap::Args, Default)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    /// How many people walk [default: what suits the city]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    /// How many vehicles drive [default: what suits the city, or none if --people is given]
    #[arg(long, value_name = "N")]
    vehicles: Option<usize>,
    #[command(flatten)]
    wandering: super::Wandering,
    #[command(flatten)]
    casting: super::casting::Casting,
    /// Chooses their trips
    #[arg(long, value_name = "K", allow_negative_numbers = true, value_parser = super::demand::seed)]
    seed: Option<u64>,
    /// Override a field of the scenario, such as start=08:00
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
}

impl Args {
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), ..Self::default() }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let scenario = flaneur_sim::Scenario::open(&args.city, &args.overrides)?;
    let (city, mut options) = super::demand::stage(scenario, &args.city.units)?;
    (options.people, options.seed) = (args.people, args.seed.unwrap_or(options.seed));
    options.vehicles = args.vehicles;
    args.wandering.apply(&mut options);
    let mut setup = flaneur_viewer::Setup::default();
    setup.cast = args.casting.own()?;
    setup.viewpoints = Some(flaneur_pipeline::Viewpoints::beside(&args.city)?);
    setup.stand = args.casting.stand(&city)?;
    Ok(flaneur_viewer::run(city, options, setup)?)
}
