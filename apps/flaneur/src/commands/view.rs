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
    /// What loose objects collide as [default: exact]
    #[arg(long, value_parser = super::one_of(super::serve::FITS))]
    fit: Option<flaneur_loose::Fit>,
    /// What the others in a shared city call you [default: the name of your account]
    #[arg(long)]
    name: Option<String>,
}

impl Args {
    pub fn of(city: &str) -> Self {
        Self { city: city.into(), ..Self::default() }
    }
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    if let Some(url) = flaneur_file::as_url(&args.city) {
        return join(url, args);
    }
    let scenario = flaneur_sim::Scenario::open(&args.city, &args.overrides)?;
    let (city, mut options) = super::demand::stage(scenario, &args.city.units)?;
    (options.people, options.seed) = (args.people, args.seed.unwrap_or(options.seed));
    options.vehicles = args.vehicles;
    args.wandering.apply(&mut options);
    let mut setup = flaneur_viewer::Setup::default();
    setup.cast = args.casting.own()?;
    setup.viewpoints = Some(flaneur_pipeline::Viewpoints::beside(&args.city)?);
    setup.fit = args.fit.unwrap_or_default();
    setup.stand = args.casting.stand(&city)?;
    Ok(flaneur_viewer::run(city, options, setup)?)
}

fn join(url: &str, args: &Args) -> anyhow::Result<()> {
    let mut own = flaneur_sim::Options::default();
    args.wandering.apply(&mut own);
    let is_plain = own.wanderers == 0 && args.overrides.is_empty() && args.fit.is_none();
    anyhow::ensure!(
        is_plain && args.people.or(args.vehicles).is_none() && args.seed.is_none(),
        "a shared city has one simulation for everybody; give its flags to `flaneur serve`"
    );
    let client = super::serve::join(url, args.name.as_deref())?;
    let city = flaneur_pipeline::with_floors(flaneur_city::City::build(&client.plan())?.into())?;
    let mut setup = flaneur_viewer::Setup::default();
    (setup.cast, setup.stand) = (args.casting.own()?, args.casting.stand(&city)?);
    Ok(flaneur_viewer::show(&format!("{} - Flaneur", args.city.display()), |screen| {
        let mut viewer = flaneur_viewer::Viewer::deserted(city, Some(screen));
        viewer.set_up(setup);
        viewer.join(client);
        viewer
    })?)
}
