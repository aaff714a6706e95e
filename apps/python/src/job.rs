//! Long calls: they run on threads of their own, while the caller shows their progress and listens
//! for Ctrl+C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::error::guarded;
use crate::threads::new_pool;

/// The time between two looks for Ctrl+C.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);
/// A call that ends sooner than this shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);
/// How long an interrupted call waits for its job to stop. A job that takes longer, such as the
/// reading of a large map, ends in the background, and its result is dropped.
const GRACE_TIME: Duration = Duration::from_secs(1);

/// The Python module that shows progress and warnings.
const NOTICES: &str = "flaneur._notices";

/// Shows a call's progress, and clears it when dropped.
pub struct ProgressLine<'py> {
    py: Python<'py>,
    started: Instant,
    is_shown: bool,
}

impl<'py> ProgressLine<'py> {
    pub fn new(py: Python<'py>) -> Self {
        Self { py, started: Instant::now(), is_shown: false }
    }

    /// Shows what is being done, and the share of it that is done. Fails on Ctrl+C.
    pub fn update(&mut self, doing: &str, share: Option<f64>) -> PyResult<()> {
        self.py.check_signals()?;
        if self.started.elapsed() >= QUIET_TIME {
            self.is_shown = true;
            self.py.import(NOTICES)?.call_method1("show_progress", (doing, share))?;
        }
        Ok(())
    }
}

impl Drop for ProgressLine<'_> {
    fn drop(&mut self) {
        if self.is_shown {
            // A stream that fails here has nothing left to clear.
            let _ = self.py.import(NOTICES).and_then(|it| it.call_method0("clear_progress"));
        }
    }
}

pub fn warn(py: Python, message: &str) -> PyResult<()> {
    py.import(NOTICES)?.call_method1("warn", (message,)).map(drop)
}

#[derive(Default)]
struct Status {
    doing: &'static str,
    share: Option<f64>,
    warnings: Vec<String>,
}

/// What a job and its caller share.
#[derive(Default)]
pub struct Monitor {
    /// Whether the caller has been interrupted.
    pub stop: Arc<AtomicBool>,
    status: Mutex<Status>,
}

impl Monitor {
    fn status(&self) -> MutexGuard<'_, Status> {
        self.status.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Begins a part of the job. Fails if the caller has been interrupted.
    pub fn begin(&self, doing: &'static str) -> anyhow::Result<()> {
        let mut status = self.status();
        (status.doing, status.share) = (doing, None);
        self.check()
    }

    /// Says how much of that part is done.
    pub fn advance(&self, done: f64, all: f64) {
        self.status().share = (all > 0.0).then(|| (done / all).min(1.0));
    }

    /// Fails if the caller has been interrupted.
    pub fn check(&self) -> anyhow::Result<()> {
        anyhow::ensure!(!self.stop.load(Ordering::Relaxed), "interrupted");
        Ok(())
    }

    /// Has the caller raise a warning when the job ends.
    pub fn warn(&self, message: String) {
        self.status().warnings.push(message);
    }
}

/// Runs a job to its end, or until Ctrl+C.
pub fn run<T: Send + 'static>(
    py: Python,
    job: impl FnOnce(&Monitor) -> anyhow::Result<T> + Send + 'static,
) -> PyResult<T> {
    let (monitor, (sender, receiver)) = (Arc::new(Monitor::default()), mpsc::channel());
    let shared = Arc::clone(&monitor);
    let pool = guarded(new_pool)?;
    pool.spawn(move || drop(sender.send(guarded(|| job(&shared)))));

    let (mut line, mut receiver) = (ProgressLine::new(py), receiver);
    let mut wait = |time| {
        let receiver = &mut receiver;
        py.detach(move || receiver.recv_timeout(time))
    };
    let outcome = loop {
        match wait(POLL_INTERVAL) {
            Ok(outcome) => break outcome,
            Err(RecvTimeoutError::Timeout) => {}
            Err(lost) => break Err(PyRuntimeError::new_err(format!("a fault in Flaneur: {lost}"))),
        }
        let (doing, share) = {
            let status = monitor.status();
            (status.doing, status.share)
        };
        if let Err(interrupt) = line.update(doing, share) {
            monitor.stop.store(true, Ordering::Relaxed);
            drop(wait(GRACE_TIME));
            return Err(interrupt);
        }
    };
    drop(line);
    let warnings = std::mem::take(&mut monitor.status().warnings);
    warnings.iter().try_for_each(|message| warn(py, message))?;
    outcome
}
