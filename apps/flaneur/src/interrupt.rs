//! Ctrl+C and, on Unix, `kill`: they end the process and leave no half-written file.

use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Mutex, MutexGuard, PoisonError};

use flaneur_file::AtomicFile;

/// The receiver of the next interrupt, if a command has asked for it.
static LISTENER: Mutex<Option<Sender<()>>> = Mutex::new(None);

fn listener() -> MutexGuard<'static, Option<Sender<()>>> {
    LISTENER.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Delivers the next interrupt to the returned receiver instead of ending the process.
pub fn listen() -> Receiver<()> {
    let (sender, receiver) = mpsc::channel();
    *listener() = Some(sender);
    receiver
}

fn handle(exit: impl FnOnce()) {
    let is_told = listener().take().is_some_and(|listener| listener.send(()).is_ok());
    if !is_told {
        AtomicFile::abandon_all(exit);
    }
}

/// Catches interrupts from now on.
#[cfg(unix)]
pub fn catch() -> anyhow::Result<()> {
    use signal_hook::consts::{SIGINT, SIGTERM};

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?;
    std::thread::Builder::new().name("interrupts".into()).spawn(move || {
        for signal in &mut signals {
            // A shell leaves its loop only if the command dies of the signal itself.
            handle(|| _ = signal_hook::low_level::emulate_default_handler(signal));
        }
    })?;
    Ok(())
}

/// Catches interrupts from now on.
#[cfg(not(unix))]
pub fn catch() -> anyhow::Result<()> {
    /// What shells report for a command that was interrupted.
    const INTERRUPTED: i32 = 130;
    Ok(ctrlc::set_handler(|| handle(|| std::process::exit(INTERRUPTED)))?)
}
