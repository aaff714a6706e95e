//! The flags that `run`, `compare` and `sweep` share, and the scenario that they make.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use anyhow::{Context, ensure};
use flaneur_city::City;
use flaneur_plan::Problem;
use flaneur_sim::{LONGEST_RUN, Options, Scenario};

use super::{CityArgument, Units};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Backend {
    /// The processor's cores
    #[default]
    Cpu,
    /// Compute shaders on the graphics adapter
    Gpu,
}

impl Backend {
    fn open(self) -> anyhow::Result<flaneur_sim::Backend> {
        match self {
            Self::Cpu => Ok(flaneur_sim::Backend::default()),
            #[cfg(feature = "gpu")]
            Self::Gpu => Ok(flaneur_sim::Backend::gpu(flaneur_gpu::Gpu::open()?)),
            #[cfg(not(feature = "gpu"))]
            Self::Gpu => anyhow::bail!("this build has no GPU backend: it needs the feature `gpu`"),
        }
    }
}

#[derive(clap::Args, Default)]
pub struct SimulationArgs {
    /// People kept walking from door to door [default: a map's daily trips, or none if --vehicles is given]
    #[arg(long, value_name = "N")]
    people: Option<usize>,
    /// Vehicles kept driving [default: to suit the city, or none if --people is given]
    #[arg(long, value_name = "N")]
    vehicles: Option<usize>,
    /// Simulated time [default: the scenario's, or until all have left, or a minute of a town]
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = super::within(0.0..=LONGEST_RUN))]
    seconds: Option<f64>,
    /// Override a field of the scenario, such as start=08:00 or sources.0.count=500
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<String>,
    /// The number of threads, which never changes the result [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Where the crowd is simulated
    #[arg(long, value_enum, default_value_t)]
    backend: Backend,
    #[arg(skip)]
    opened: OnceLock<flaneur_sim::Backend>,
}

impl SimulationArgs {
    /// Loads a scenario, or makes the default one for a city, and applies these flags.
    pub fn scenario(&self, path: &Path) -> anyhow::Result<Scenario> {
        let mut scenario = Scenario::open(path, &self.overrides)?;
        scenario.seconds = self.seconds.or(scenario.seconds);
        scenario.people = self.people.or(scenario.people);
        scenario.vehicles = self.vehicles.or(scenario.vehicles);
        Ok(scenario)
    }

    /// Runs `work` on a pool of `--threads` threads. Also fails if the GPU backend failed
    /// meanwhile.
    pub fn on_threads<T: Send>(
        &self,
        work: impl FnOnce() -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.threads.map_or(0, usize::from));
        let outcome = threads.build().context("cannot start the threads")?.install(work)?;
        let fault = self.opened.get().and_then(flaneur_sim::Backend::fault);
        fault.map_or(Ok(outcome), |fault| Err(anyhow::anyhow!(fault)))
    }

    /// The backend of `--backend`, which is opened on the first call.
    pub fn backend(&self) -> anyhow::Result<flaneur_sim::Backend> {
        let backend = self.opened.get().cloned().map_or_else(|| self.backend.open(), Ok)?;
        Ok(self.opened.get_or_init(|| backend).clone())
    }

    /// Like [`prepare`], with the backend of `--backend`.
    pub fn prepare(
        &self,
        scenario: Scenario,
        units: &Units,
    ) -> anyhow::Result<(Arc<City>, Options)> {
        let backend = self.backend()?;
        let (city, mut options) = prepare(scenario, units)?;
        options.backend = backend;
        Ok((city, options))
    }
}

/// Builds a scenario's city, and returns it with the simulation's options.
pub fn prepare(scenario: Scenario, units: &Units) -> anyhow::Result<(Arc<City>, Options)> {
    let city = scenario.city_path();
    ensure!(
        !Scenario::is_file(&city),
        "{}: `city` names a scenario, not a city",
        scenario.origin().display()
    );
    let city = CityArgument::new(city, units.clone());
    if scenario.changes.is_empty() {
        return Ok((Arc::new(super::build(&city)?), Options::of(scenario)));
    }
    let bar = crate::terminal::progress("Building");
    let mut opened = city.open()?;
    opened.problems.clear();
    let changed = opened.with_changes(&scenario)?;
    for Problem { source, message, .. } in &changed.problems {
        let part = source.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        crate::terminal::note(format_args!("note: {message}{part}"));
    }
    Ok((Arc::new(changed.build(&crate::terminal::counter(&bar))?), Options::of(scenario)))
}
