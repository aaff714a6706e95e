//! Makes the runs that one process is given.

use std::error::Error;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use serde::{Deserialize, Serialize};

use super::Sweep;
use super::results::{RunId, RunResult};
use crate::Run;

/// A run that is to be made.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Job {
    /// The index of its variant in the grid.
    pub index: usize,
    pub id: RunId,
}

/// A run's results, or its error.
pub(super) type Outcome = Result<RunResult, String>;

/// Reports a run's outcome, and returns the next job if there is one.
pub(super) type Exchange<'a> = dyn Fn(Job, Outcome) -> Option<Job> + Sync + 'a;

impl Sweep {
    /// Runs the `first` jobs in parallel, and after each one the job that `exchange` returns.
    ///
    /// Each run has its own thread pool. In a shared pool, a thread that waits for part of its run
    /// could steal a whole other run in the meantime.
    pub(super) fn work(&self, first: Vec<Job>, exchange: &Exchange) {
        let slots = first.len();
        std::thread::scope(|scope| {
            for (slot, job) in first.into_iter().enumerate() {
                let threads = ((self.threads + slot) / slots).max(1);
                scope.spawn(move || {
                    let mut next = Some(job);
                    while let Some(job) = next {
                        let outcome = self.attempt(job, threads);
                        next = if self.is_stopped() { None } else { exchange(job, outcome) };
                    }
                });
            }
        });
    }

    fn is_stopped(&self) -> bool {
        self.options.stop.load(Ordering::Relaxed)
    }

    /// Makes one run. An error or a panic fails only this run.
    fn attempt(&self, job: Job, threads: usize) -> Outcome {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|cause| format!("cannot start the threads: {cause}"))?;
        match catch_unwind(AssertUnwindSafe(|| pool.install(|| self.make(job)))) {
            Ok(made) => made.map_err(|error| error.to_string()),
            Err(panic) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
                Err(format!("a fault in Flaneur: {text}"))
            }
        }
    }

    fn make(&self, job: Job) -> Result<RunResult, Box<dyn Error + Send + Sync>> {
        let (city, mut options) = self.variants[job.index].clone();
        // A report shows the scenario, which must name the seed that was used.
        (options.seed, Arc::make_mut(&mut options.scenario).seed) = (job.id.seed, job.id.seed);
        let outputs = self.outputs(job.id);
        let mut files = outputs.create(&options.scenario)?;
        let mut run = Run::new((self.options.simulate)(city, &options)?).measuring()?;
        files.try_play::<Box<dyn Error + Send + Sync>>(&mut run, |_| {
            if self.is_stopped() { Err("the sweep was stopped".into()) } else { Ok(()) }
        })?;
        if let Some(fault) = options.backend.fault() {
            return Err(fault.into());
        }
        let figures = run.figures();
        files.finish(&run, Some(&figures))?;
        let written = outputs.listed().map(|(_, description)| description).collect();
        Ok(RunResult::new(run.simulation().summary().state_hash, written, figures))
    }
}
