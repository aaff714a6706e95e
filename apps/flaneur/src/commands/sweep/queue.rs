//! Hands out the unfinished runs, and records their outcomes.

use std::collections::{HashMap, VecDeque};
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::ensure;
use flaneur_plan::FileError;
use flaneur_study::{Journal, RunId, Sweep};
use indicatif::ProgressBar;

use super::Args;
use super::worker::{Job, Outcome, Worker};
use crate::commands::outputs::Outputs;
use crate::terminal;

/// The most runs in a sweep. The figures of all of them are held in memory.
const MOST_RUNS: usize = 1_000_000;

/// The tables of a sweep's folder.
pub const TABLES: [&str; 3] = ["runs.csv", "summary.csv", "failed.csv"];

/// A sweep that has ended.
pub struct Tally {
    pub sweep: Sweep,
    /// The runs that were finished before it began.
    pub kept: usize,
    /// Those that each rank finished.
    pub made: Vec<usize>,
}

pub struct Queue<'a> {
    args: &'a Args,
    bar: ProgressBar,
    kept: usize,
    state: Mutex<State>,
}

struct State {
    journal: Journal,
    waiting: VecDeque<Job>,
    failed: HashMap<RunId, String>,
    made: Vec<usize>,
    /// The journal's write error, which ends the sweep.
    fault: Option<FileError>,
}

impl<'a> Queue<'a> {
    /// Opens the journal and queues the missing runs. A finished run is repeated only if it lacks a
    /// file that is now requested.
    pub fn open(args: &'a Args, worker: &Worker) -> anyhow::Result<Self> {
        let runs = worker.scenarios().count() * args.seeds.0.len();
        ensure!(runs <= MOST_RUNS, "{runs} runs are more than the limit of {MOST_RUNS}");
        let journal = Journal::open(&args.output, &worker.study)?;
        let mut outputs = Outputs::apart_from(worker.scenarios());
        TABLES.iter().try_for_each(|name| outputs.begin(&args.output.join(name), &[]).map(drop))?;

        let jobs = journal.numbers().iter().enumerate().flat_map(|(index, &variant)| {
            args.seeds.0.iter().map(move |&seed| Job { index, id: RunId { variant, seed } })
        });
        let is_whole = |job: &Job| {
            journal.get(job.id).is_some_and(|run| {
                let is_there = |(path, words): (&std::path::Path, String)| {
                    run.outputs.contains(&words) && path.exists()
                };
                args.recording(job.id).listed().all(is_there)
            })
        };
        let waiting: VecDeque<_> = jobs.filter(|job| !is_whole(job)).collect();
        // Report a bad output name once, and not as the failure of every run.
        if let Some((job, scenario)) = waiting.front().zip(worker.scenarios().next()) {
            args.recording(job.id).begin(scenario)?;
        }

        let (bar, kept) = (terminal::progress("Walking"), runs - waiting.len());
        terminal::counter(&bar)(kept, runs);
        let state =
            State { journal, waiting, failed: HashMap::new(), made: Vec::new(), fault: None };
        Ok(Self { args, bar, kept, state: Mutex::new(state) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Assigns the first jobs to ranks with these numbers of slots. Round robin spreads a small
    /// sweep over all ranks.
    pub fn deal(&self, slots: &[usize]) -> Vec<Vec<Job>> {
        let (mut state, mut hands) = (self.state(), vec![Vec::new(); slots.len()]);
        state.made = vec![0; slots.len()];
        for round in 0..slots.iter().copied().max().unwrap_or(0) {
            for (hand, _) in hands.iter_mut().zip(slots).filter(|(_, slots)| round < **slots) {
                hand.extend(state.waiting.pop_front());
            }
        }
        hands
    }

    /// Records the outcome of a rank's job, and returns its next job.
    pub fn exchange(&self, rank: usize, job: Job, outcome: Outcome) -> Option<Job> {
        let mut state = self.state();
        match outcome {
            // After a write error the journal may end in a partial line, which must stay last.
            Ok(_) if state.fault.is_some() => {}
            Ok(run) => {
                state.made[rank] += 1;
                state.fault = state.journal.add(job.id, run).err();
            }
            Err(cause) => _ = state.failed.insert(job.id, cause),
        }
        self.bar.inc(1);
        state.waiting.pop_front().filter(|_| state.fault.is_none())
    }

    pub fn close(self) -> anyhow::Result<Tally> {
        let State { journal, mut failed, made, fault, .. } =
            self.state.into_inner().unwrap_or_else(PoisonError::into_inner);
        fault.map_or(Ok(()), Err)?;
        let outcome = |id| failed.remove(&id).map(Err).or_else(|| journal.get(id).cloned().map(Ok));
        let sweep =
            Sweep::gather(&self.args.grid()?, journal.numbers(), &self.args.seeds.0, outcome);
        Ok(Tally { sweep, kept: self.kept, made })
    }
}
