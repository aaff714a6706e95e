//! Makes the runs that one process is given.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_plan::FileError;
use flaneur_sim::{Backend, Options, Scenario};
use flaneur_study::{Finished, Run, RunId, Study, digest};
use serde::{Deserialize, Serialize};

use super::Args;

/// A run that is to be made.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    /// The place of its variant in the grid.
    pub index: usize,
    pub id: RunId,
}

/// How a run ended: with its figures, or with the cause of its failure.
pub type Outcome = Result<Finished, String>;

/// Takes a run's outcome, and gives the next job if there is one.
pub type Exchange<'a> = dyn Fn(Job, Outcome) -> Option<Job> + Sync + 'a;

pub struct Worker<'a> {
    args: &'a Args,
    threads: usize,
    /// In the order of the grid.
    variants: Vec<(Arc<City>, Options)>,
    pub study: Study,
}

impl<'a> Worker<'a> {
    /// Reads every variant and builds each city once, so that a bad value is told before any run.
    pub fn prepare(args: &'a Args) -> anyhow::Result<Self> {
        args.demand.on_threads(|| {
            let (grid, base) = (args.grid()?, args.demand.scenario(&args.city)?);
            let vary = |values: &Vec<String>| {
                base.with(&grid.overrides(values)).map_err(|fault| {
                    anyhow::anyhow!(fault.to_string().replacen("--set ", "--vary ", 1))
                })
            };
            let scenarios: Vec<_> = grid.variants().iter().map(vary).collect::<Result<_, _>>()?;

            let (mut cities, mut variants, mut digests) = (BTreeMap::new(), Vec::new(), Vec::new());
            for scenario in scenarios {
                let (city, backend, plan) = match cities.entry(scenario.city_path()) {
                    Entry::Occupied(built) => built.into_mut(),
                    Entry::Vacant(place) => place.insert(build(args, &scenario)?),
                };
                let options = options(args, scenario, backend);
                digests.push(digest((&*plan, inputs(&options))));
                variants.push((Arc::clone(city), options));
            }
            let is_city_varied = grid.keys().iter().any(|key| key == "city");
            let plan = cities.values().next().filter(|_| !is_city_varied).map(|(.., plan)| plan);
            let shared = digest((plan, inputs(&options(args, base, &variants[0].1.backend))));
            let study = Study::new(shared, grid.keys(), grid.variants().into_iter().zip(digests));
            Ok(Self { args, threads: rayon::current_num_threads(), variants, study })
        })
    }

    /// How many runs it makes at a time.
    pub fn slots(&self) -> usize {
        self.args.jobs.map_or(self.threads, usize::from)
    }

    pub fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.variants.iter().map(|(_, options)| &*options.scenario)
    }

    /// Makes the `first` jobs side by side, and after each one whatever `exchange` gives for it.
    ///
    /// Each run has a pool of its own. In a shared one a thread that waits for a part of its run
    /// would take up a whole other run meanwhile.
    pub fn work(&self, first: Vec<Job>, exchange: &Exchange) {
        let slots = first.len();
        std::thread::scope(|scope| {
            for (slot, job) in first.into_iter().enumerate() {
                let threads = ((self.threads + slot) / slots).max(1);
                scope.spawn(move || {
                    let mut next = Some(job);
                    while let Some(job) = next {
                        next = exchange(job, self.attempt(job, threads));
                    }
                });
            }
        });
    }

    /// Whatever goes wrong costs this run alone.
    fn attempt(&self, job: Job, threads: usize) -> Outcome {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| format!("cannot start the threads: {cause}"))?;
        match catch_unwind(AssertUnwindSafe(|| pool.install(|| self.make(job)))) {
            Ok(made) => made.map_err(|error| format!("{error:#}")),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(format!("a fault in Flaneur: {text}"))
            }
        }
    }

    fn make(&self, job: Job) -> anyhow::Result<Finished> {
        let (city, mut options) = self.variants[job.index].clone();
        // A report shows the scenario, which is to name the seed that was used.
        (options.seed, Arc::make_mut(&mut options.scenario).seed) = (job.id.seed, job.id.seed);
        let recording = self.args.recording(job.id);
        let mut files = recording.begin(&options.scenario)?;
        let mut run = Run::new(flaneur_pipeline::simulate(city, &options)?).measuring()?;
        files.play(&mut run, |_| {})?;
        if let Some(fault) = options.backend.fault() {
            anyhow::bail!(fault);
        }
        let figures = run.figures();
        files.finish(&run, Some(&figures))?;
        let outputs = recording.listed().map(|(_, words)| words).collect();
        Ok(Finished::new(run.simulation().summary().state_hash, outputs, figures))
    }
}

/// A scenario's city, what steps its crowd, and a digest of its plan.
fn build(args: &Args, scenario: &Scenario) -> anyhow::Result<(Arc<City>, Backend, String)> {
    let (city, options) = args.demand.stage(scenario.clone(), &args.city.units)?;
    let plan = city.plan().to_ron().map_err(|cause| FileError::new(scenario.origin(), cause))?;
    Ok((city, options.backend, digest(plan)))
}

fn options(args: &Args, scenario: Scenario, backend: &Backend) -> Options {
    let mut options = Options::of(scenario);
    options.backend = backend.clone();
    args.wandering.apply(&mut options);
    options
}

/// All that decides a run but its city and its seed. Where the files lie does not.
fn inputs(options: &Options) -> String {
    let mut scenario = Scenario::clone(&options.scenario);
    (scenario.seed, scenario.city, scenario.path) = (0, String::new(), PathBuf::new());
    let is_on_cpu = options.backend == Backend::default();
    digest((scenario, is_on_cpu, options.people, options.wanderers, options.wandering))
}
