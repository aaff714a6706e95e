//! Loads the built-in characters in the background, so that a window stays responsive.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use flaneur_character::CharacterSet;
use flaneur_gpu::Gpu;

/// A thread that reads the built-in characters from the cache, or bakes them.
pub struct CharacterLoader {
    work: Option<JoinHandle<Result<CharacterSet, String>>>,
    progress: Arc<Mutex<Option<f32>>>,
}

impl CharacterLoader {
    /// Starts the thread. It bakes on a second device if one can be opened, so that `gpu`'s queue
    /// stays free.
    pub fn start(gpu: &Gpu) -> Self {
        let (progress, gpu) = (Arc::new(Mutex::new(None)), gpu.clone());
        let shared = Arc::clone(&progress);
        let report = move |done: usize, all: usize| {
            if let Ok(mut fraction) = shared.lock() {
                *fraction = Some(done as f32 / all as f32);
            }
        };
        let work = move || {
            let character_set = CharacterSet::built_in(
                &Gpu::open().unwrap_or(gpu),
                CharacterSet::cache_folder().as_deref(),
                &report,
            );
            character_set.map_err(|error| error.to_string())
        };
        Self { work: Some(std::thread::spawn(work)), progress }
    }

    /// Whether [`Self::take`] has not yet returned the result.
    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    /// The fraction that is baked, or `None` when no bake is running.
    pub fn progress(&self) -> Option<f32> {
        self.progress.lock().ok().and_then(|fraction| *fraction).filter(|_| self.is_busy())
    }

    /// Returns the characters or the error once the thread has finished, and `None` on every other
    /// call.
    pub fn take(&mut self) -> Option<Result<CharacterSet, String>> {
        let work = self.work.take_if(|work| work.is_finished())?;
        Some(work.join().unwrap_or_else(|_| Err("the bake stopped".into())))
    }
}
