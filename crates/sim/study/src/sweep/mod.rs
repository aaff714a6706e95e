//! Many runs of one scenario: each variant of a grid, under each seed.
//!
//! A queue hands out the runs that the folder's journal lacks, and workers make them: on this
//! machine's cores or, with the feature `mpi`, on all ranks of a cluster.

#[cfg(feature = "mpi")]
mod cluster;
mod grid;
mod journal;
mod launcher;
mod queue;
mod results;
mod worker;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use flaneur_city::City;
use flaneur_file::FileError;
use flaneur_sim::{Backend, Options, Scenario, Simulation};

use crate::Outputs;
pub use grid::{Axis, Grid};
use journal::{Manifest, digest};
use queue::Queue;
use results::RunId;
pub use results::{RunResult, SweepResults, VariantResults};

/// Called with the number of runs that are done, and their total.
type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// What a sweep varies, and where it writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepOptions {
    /// The folder for the journal and the tables. A sweep of the same inputs continues there.
    pub folder: PathBuf,
    /// Each variant is run with each of these seeds.
    pub seeds: Vec<u64>,
    /// The fields to vary.
    pub grid: Grid,
    /// The files that each run writes. Their names get the run's variant and seed.
    pub outputs: Outputs,
    /// The runs at a time in each process. `None` is one per thread.
    pub jobs: Option<usize>,
    /// Starts each run's simulation.
    pub simulate: fn(Arc<City>, &Options) -> Result<Simulation, String>,
    /// Set it to end a sweep on one machine early. The runs that are under way are dropped, and the
    /// finished ones are kept.
    pub stop: Arc<AtomicBool>,
}

impl SweepOptions {
    /// Options that vary only the seed, and write only the tables.
    pub fn new(folder: impl Into<PathBuf>, seeds: Vec<u64>) -> Self {
        Self {
            folder: folder.into(),
            seeds,
            grid: Grid::default(),
            outputs: Outputs::default(),
            jobs: None,
            stop: Arc::default(),
            simulate: |city, options| {
                Simulation::new(city, options).map_err(|error| error.to_string())
            },
        }
    }
}

/// Why a sweep as a whole failed. A run that fails is only listed in the results.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SweepError {
    /// The folder, the journal or an output cannot be used.
    #[error(transparent)]
    File(#[from] FileError),
    /// The sweep has more runs than fit in memory.
    #[error("{0} runs are more than the limit of {limit}", limit = queue::MAX_RUNS)]
    TooManyRuns(usize),
    /// A process could not prepare the sweep, or the processes cannot work together.
    #[error("{0}")]
    Launch(String),
}

/// A sweep that has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SweepOutcome {
    /// Every run, including those of earlier sweeps in the folder.
    pub results: SweepResults,
    /// The number of runs that the folder already had.
    pub kept: usize,
    /// The number of runs that each rank completed.
    pub made: Vec<usize>,
}

/// A sweep whose variants are read and whose cities are built.
pub struct Sweep {
    options: SweepOptions,
    threads: usize,
    /// Each variant's city and options, in the order of the grid.
    variants: Vec<(Arc<City>, Options)>,
    manifest: Manifest,
}

impl Sweep {
    /// Reads every variant of `base`, so that a bad value is reported before any run starts.
    ///
    /// `build` is called once for each city that the variants name, and `configure` adjusts each
    /// variant's options. The runs will use as many threads as the current rayon pool has.
    pub fn prepare<E: From<FileError>>(
        options: SweepOptions,
        base: Scenario,
        mut build: impl FnMut(&Scenario) -> Result<Arc<City>, E>,
        configure: impl Fn(&mut Options),
    ) -> Result<Self, E> {
        let grid = &options.grid;
        let vary = |values: &Vec<String>| base.with(&grid.overrides(values));
        let scenarios: Vec<_> = grid.variants().iter().map(vary).collect::<Result<_, _>>()?;
        let configured = |scenario| {
            let mut options = Options::of(scenario);
            configure(&mut options);
            options
        };
        let (mut cities, mut variants, mut digests) = (BTreeMap::new(), Vec::new(), Vec::new());
        for scenario in scenarios {
            let (city, plan) =
                match cities.entry((scenario.city_path(), format!("{:?}", scenario.changes))) {
                    Entry::Occupied(built) => built.into_mut(),
                    Entry::Vacant(entry) => {
                        let city = build(&scenario)?;
                        let text = city
                            .plan()
                            .to_ron()
                            .map_err(|cause| FileError::new(scenario.origin(), cause))?;
                        entry.insert((city, digest(text)))
                    }
                };
            let options = configured(scenario);
            digests.push(digest((&*plan, inputs(&options))));
            variants.push((Arc::clone(city), options));
        }
        let is_city_varied =
            grid.keys().iter().any(|key| key == "city" || key.starts_with("changes"));
        let plan = cities.values().next().filter(|_| !is_city_varied).map(|(_, plan)| plan);
        let shared = digest((plan, inputs(&configured(base))));
        let manifest = Manifest::new(shared, grid.keys(), grid.variants().into_iter().zip(digests));
        Ok(Self { options, threads: rayon::current_num_threads(), variants, manifest })
    }

    /// Makes the missing runs in this process, and writes `runs.csv`, `summary.csv` and `failed.csv`.
    /// `progress` is called with the number of runs that are done, and their total.
    pub fn run(&self, progress: Progress) -> Result<SweepOutcome, SweepError> {
        let queue = Queue::open(self, progress)?;
        let first = queue.assign_first(&[self.slots()]).concat();
        self.work(first, &|job, outcome| queue.exchange(0, job, outcome));
        queue.close()
    }

    /// Like [`run`](Self::run), but processes that `mpirun` or `srun` started together share the runs.
    ///
    /// Each process calls `prepare`. Only rank 0 returns the outcome, or any rank's error from
    /// `prepare`. Without the feature `mpi`, being one of several processes is an error.
    pub fn launch(
        prepare: impl FnOnce() -> Result<Self, String>,
        progress: Progress,
    ) -> Result<Option<SweepOutcome>, SweepError> {
        match launcher::processes() {
            None => prepare().map_err(SweepError::Launch)?.run(progress).map(Some),
            #[cfg(feature = "mpi")]
            Some(processes) => cluster::take_part(prepare, processes, progress),
            #[cfg(not(feature = "mpi"))]
            Some(processes) => Err(SweepError::Launch(format!(
                "this is one of {processes} processes, but Flaneur was built without MPI; build it with `--features mpi`"
            ))),
        }
    }

    /// The number of runs that this process makes at a time.
    fn slots(&self) -> usize {
        self.options.jobs.unwrap_or(self.threads).max(1)
    }

    fn scenarios(&self) -> impl Iterator<Item = &Scenario> {
        self.variants.iter().map(|(_, options)| &*options.scenario)
    }

    /// The files of one run.
    fn outputs(&self, id: RunId) -> Outputs {
        let SweepOptions { grid, outputs, folder, .. } = &self.options;
        let variant =
            if grid.keys().is_empty() { String::new() } else { format!("v{}-", id.variant) };
        outputs.tagged(&format!("{variant}seed{}", id.seed), folder)
    }
}

/// A digest of everything that decides a run, except its city and its seed. File paths do not count.
fn inputs(options: &Options) -> String {
    let mut scenario = Scenario::clone(&options.scenario);
    (scenario.seed, scenario.city, scenario.path) = (0, String::new(), PathBuf::new());
    let is_on_cpu = options.backend == Backend::default();
    let wandering = options.wandering_for_digests();
    digest((scenario, is_on_cpu, options.people, options.wanderers, format_args!("{wandering}")))
}
