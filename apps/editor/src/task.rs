//! Work that runs off the UI thread.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

/// A result on its way. Dropping it lets the work finish unheard.
pub(crate) struct Task<T>(Receiver<T>);

impl<T: Send + 'static> Task<T> {
    /// The UI is woken when the work is done.
    pub fn spawn(context: &egui::Context, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let ((sender, receiver), context) = (channel(), context.clone());
        std::thread::spawn(move || {
            // Nobody may be listening any more, which is no fault.
            let _ = sender.send(work());
            context.request_repaint();
        });
        Self(receiver)
    }

    /// Takes the task out of `slot` if it has ended. Work that panicked gives an error, so that a
    /// fault in it never costs the open plan.
    pub fn finished(slot: &mut Option<Self>) -> Option<Result<T, String>> {
        let outcome = match slot.as_ref()?.0.try_recv() {
            Err(TryRecvError::Empty) => return None,
            outcome => outcome.map_err(|_| "the work stopped on an internal fault".to_owned()),
        };
        *slot = None;
        Some(outcome)
    }
}
