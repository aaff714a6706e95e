//! Hands out the unfinished runs, and records their outcomes.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flaneur_file::{AtomicFile, FileError};

use super::journal::Journal;
use super::results::{RunId, SweepResults};
use super::worker::{Job, Outcome};
use super::{Progress, Sweep, SweepError, SweepOutcome};
use crate::outputs::OutputGuard;
use crate::tables::with_excel_bom;

/// The most runs in a sweep. The figures of all of them are held in memory.
pub(super) const MAX_RUNS: usize = 1_000_000;

/// The tables of a sweep's folder.
const TABLES: [&str; 3] = ["runs.csv", "summary.csv", "failed.csv"];

pub(super) struct Queue<'a> {
    sweep: &'a Sweep,
    progress: Progress<'a>,
    runs: usize,
    kept: usize,
    state: Mutex<State>,
}

struct State {
    /// The runs that have ended, including those that the folder already had.
    done: usize,
    journal: Journal,
    waiting: VecDeque<Job>,
    failed: HashMap<RunId, String>,
    made: Vec<usize>,
    /// The journal's write error, which ends the sweep.
    error: Option<FileError>,
}

impl<'a> Queue<'a> {
    /// Opens the journal and queues the missing runs. A finished run is repeated only if it lacks a
    /// file that is now requested.
    pub fn open(sweep: &'a Sweep, progress: Progress<'a>) -> Result<Self, SweepError> {
        let options = &sweep.options;
        let runs = sweep.scenarios().count() * options.seeds.len();
        if runs > MAX_RUNS {
            return Err(SweepError::TooManyRuns(runs));
        }
        let journal = Journal::open(&options.folder, &sweep.manifest)?;
        let mut outputs = OutputGuard::protecting(sweep.scenarios());
        TABLES
            .iter()
            .try_for_each(|name| outputs.create(&options.folder.join(name), &[]).map(drop))?;

        let jobs = journal.numbers().iter().enumerate().flat_map(|(index, &variant)| {
            options.seeds.iter().map(move |&seed| Job { index, id: RunId { variant, seed } })
        });
        let is_whole = |job: &Job| {
            journal.get(job.id).is_some_and(|run| {
                let is_there = |(path, description): (&std::path::Path, String)| {
                    run.outputs.contains(&description) && path.exists()
                };
                sweep.outputs(job.id).listed().all(is_there)
            })
        };
        let waiting: VecDeque<_> = jobs.filter(|job| !is_whole(job)).collect();
        // Report a bad output name once, and not as the failure of every run.
        if let Some((job, scenario)) = waiting.front().zip(sweep.scenarios().next()) {
            sweep.outputs(job.id).create(scenario)?;
        }

        let kept = runs - waiting.len();
        progress(kept, runs);
        let state = State {
            done: kept,
            journal,
            waiting,
            failed: HashMap::new(),
            made: Vec::new(),
            error: None,
        };
        Ok(Self { sweep, progress, runs, kept, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Assigns the first jobs to ranks with these numbers of slots. Round robin spreads a small
    /// sweep over all ranks.
    pub fn assign_first(&self, slots: &[usize]) -> Vec<Vec<Job>> {
        let (mut state, mut assigned) = (self.state(), vec![Vec::new(); slots.len()]);
        state.made = vec![0; slots.len()];
        for round in 0..slots.iter().copied().max().unwrap_or(0) {
            for (jobs, _) in assigned.iter_mut().zip(slots).filter(|(_, slots)| round < **slots) {
                jobs.extend(state.waiting.pop_front());
            }
        }
        assigned
    }

    /// Records the outcome of a rank's job, and returns its next job.
    pub fn exchange(&self, rank: usize, job: Job, outcome: Outcome) -> Option<Job> {
        let mut state = self.state();
        match outcome {
            // After a write error the journal may end in a partial line, which must stay last.
            Ok(_) if state.error.is_some() => {}
            Ok(run) => {
                state.made[rank] += 1;
                state.error = state.journal.add(job.id, run).err();
            }
            Err(cause) => _ = state.failed.insert(job.id, cause),
        }
        state.done += 1;
        (self.progress)(state.done, self.runs);
        state.waiting.pop_front().filter(|_| state.error.is_none())
    }

    /// Collects the results, and writes the tables.
    pub fn close(self) -> Result<SweepOutcome, SweepError> {
        let State { journal, mut failed, made, error, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        error.map_or(Ok(()), Err)?;
        let outcome = |id| failed.remove(&id).map(Err).or_else(|| journal.get(id).cloned().map(Ok));
        let options = &self.sweep.options;
        let results =
            SweepResults::gather(&options.grid, journal.numbers(), &options.seeds, outcome);
        // runs.csv has no byte order mark, which a script would read as part of the heading `seed`.
        let [summary, failed] = [results.summary_csv(), results.failed_csv()].map(with_excel_bom);
        for (name, table) in TABLES.iter().zip([results.runs_csv(), summary, failed]) {
            AtomicFile::write_whole(&options.folder.join(name), &table)?;
        }
        Ok(SweepOutcome { results, kept: self.kept, made })
    }
}
