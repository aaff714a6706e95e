//! Work that runs off the UI thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// A task's progress, and its cancellation flag.
#[derive(Default)]
pub(crate) struct Progress {
    done: AtomicUsize,
    total: AtomicUsize,
    cancelled: AtomicBool,
}

impl Progress {
    pub fn report(&self, done: usize, total: usize) {
        self.done.store(done, Ordering::Relaxed);
        self.total.store(total, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// A background job. Dropping it sets the cancellation flag, which the job may poll.
pub(crate) struct Task<T> {
    result: Receiver<T>,
    progress: Arc<Progress>,
}

impl<T: Send + 'static> Task<T> {
    /// Runs `work` on a new thread, and requests a repaint when it is done.
    pub fn spawn(
        context: &egui::Context,
        work: impl FnOnce(&Progress) -> T + Send + 'static,
    ) -> Self {
        let ((sender, result), context) = (channel(), context.clone());
        let progress = Arc::new(Progress::default());
        let shared = Arc::clone(&progress);
        std::thread::spawn(move || {
            // The task may have been dropped, which is not an error.
            let _ = sender.send(work(&shared));
            context.request_repaint();
        });
        Self { result, progress }
    }

    /// The fraction that is done, if the job has reported it.
    pub fn fraction_done(&self) -> Option<f32> {
        let [done, total] =
            [&self.progress.done, &self.progress.total].map(|it| it.load(Ordering::Relaxed));
        (total > 0).then(|| done as f32 / total as f32)
    }

    /// Takes the task out of `slot` if it has ended. A panic in the job becomes an error, so it
    /// never costs the open plan.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        Self::finished_within(slot, Duration::ZERO)
    }

    pub fn finished_within(
        slot: &mut Option<Self>,
        patience: Duration,
    ) -> Option<Result<T, String>> {
        let outcome = match slot.as_ref()?.result.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => return None,
            outcome => outcome.map_err(|_| "the work stopped on an internal fault".to_owned()),
        };
        *slot = None;
        Some(outcome)
    }

    pub fn wait(self) -> Option<T> {
        self.result.recv().ok()
    }
}

impl<T> Drop for Task<T> {
    fn drop(&mut self) {
        self.progress.cancelled.store(true, Ordering::Relaxed);
    }
}

/// A value that is computed in the background, and again whenever its key changes. One job runs at
/// a time, and the old value stays until the new one is ready.
pub(crate) struct Derived<K, T> {
    pub value: Option<T>,
    /// The key of the last work that was started.
    key: Option<K>,
    task: Option<Task<T>>,
}

impl<K, T> Default for Derived<K, T> {
    fn default() -> Self {
        Self { value: None, key: None, task: None }
    }
}

impl<K: Clone + Send + 'static, T: Send + 'static> Derived<K, T> {
    /// Starts `work` on `wanted`, unless `serves(last key, wanted)` says that the last result will
    /// do.
    pub fn update(
        &mut self,
        context: &egui::Context,
        wanted: K,
        serves: impl FnOnce(&K, &K) -> bool,
        work: impl FnOnce(K) -> T + Send + 'static,
    ) {
        self.receive();
        if self.task.is_none() && !self.key.as_ref().is_some_and(|key| serves(key, &wanted)) {
            self.key = Some(wanted.clone());
            self.task = Some(Task::spawn(context, move |_| work(wanted)));
        }
    }

    pub fn receive(&mut self) {
        if let Some(outcome) = Task::finished(&mut self.task) {
            self.value = outcome.ok();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }
}
