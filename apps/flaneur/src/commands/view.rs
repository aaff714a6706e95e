//! `flaneur view`

use super::simulation_args::Backend;

const EXAMPLES: &str = "\
Examples:
  flaneur view demo --people 3000
  flaneur view district.osm.pbf --people 5000 --vehicles 200";

#[derive(clap::Args, Default)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    city: super::CityArgument,
    #[command(flatten)]
    population_args: super::PopulationArgs,
    #[command(flatten)]
    wanderer_args: super::WandererArgs,
    #[command(flatten)]
    character_args: super::character_args::CharacterArgs,
    /// Where the crowd is simulated. With gpu, it is also drawn from the GPU's buffers
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    /// The collision shapes of dropped objects [default: exact]
    #[arg(long, value_parser = super::one_of(super::serve::FITS))]
    fit: Option<flaneur_physics::Fit>,
    /// Your name in a shared city [default: the name of your account]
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
    let scenario = args.population_args.scenario(&args.city)?;
    let (own, path) = (scenario.clone(), scenario.city_path());
    let (city, mut options) = super::simulation_args::prepare(scenario, &args.city.units)?;
    args.population_args.apply(&mut options);
    args.wanderer_args.apply(&mut options);
    let mut viewer_options = flaneur_viewer::ViewerOptions::default();
    viewer_options.character_set = args.character_args.own()?;
    viewer_options.viewpoints = Some(flaneur_scene::Viewpoints::beside(&args.city)?);
    viewer_options.fit = args.fit.unwrap_or_default();
    viewer_options.grandstand = args.character_args.grandstand(&city)?;
    let is_plan_file = flaneur_file::has_extension(&path, &["ron"]) && own.changes.is_empty();
    Ok(flaneur_viewer::show("Flaneur", |screen| {
        if args.backend == Backend::Gpu {
            options.backend = flaneur_sim::Backend::gpu(screen.gpu().clone());
        }
        let mut editor = flaneur_editor::Editor::new(
            city.plan().clone(),
            is_plan_file.then_some(path),
            Some(screen),
        );
        editor.open_scenario(own.has_file().then_some(own));
        editor.watch(city, options, viewer_options);
        editor.with_stored_state()
    })?)
}

fn join(url: &str, args: &Args) -> anyhow::Result<()> {
    let mut own = flaneur_sim::Options::default();
    args.wanderer_args.apply(&mut own);
    anyhow::ensure!(
        args.backend == Backend::Cpu,
        "a shared city is stepped by its server, so --backend does not apply"
    );
    anyhow::ensure!(
        own.wanderers == 0 && args.fit.is_none() && args.population_args == Default::default(),
        "a shared city has one simulation for everybody; give its flags to `flaneur serve`"
    );
    let client = super::serve::join(url, args.name.as_deref())?;
    let city = flaneur_floors::with_floors(flaneur_city::City::build(&client.plan())?.into())?;
    let mut viewer_options = flaneur_viewer::ViewerOptions::default();
    (viewer_options.character_set, viewer_options.grandstand) =
        (args.character_args.own()?, args.character_args.grandstand(&city)?);
    Ok(flaneur_viewer::show(&format!("{} - Flaneur", args.city.display()), |screen| {
        let mut viewer = flaneur_viewer::Viewer::without_crowd(city, Some(screen));
        viewer.configure(viewer_options);
        viewer.join(client);
        viewer
    })?)
}
