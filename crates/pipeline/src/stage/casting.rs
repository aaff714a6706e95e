//! Gets the built-in characters ready without holding up a window.

use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use flaneur_character::Cast;
use flaneur_gpu::Gpu;

/// The built-in cast, being read from the cache or baked on a thread of its own.
pub struct Casting {
    work: Option<JoinHandle<Result<Cast, String>>>,
    progress: Arc<Mutex<Option<f32>>>,
}

impl Casting {
    /// Begins. It bakes on a device of its own if it can open one, so that `gpu`'s queue stays free.
    pub fn start(gpu: &Gpu) -> Self {
        let (progress, gpu) = (Arc::new(Mutex::new(None)), gpu.clone());
        let shared = Arc::clone(&progress);
        let report = move |done: usize, all: usize| {
            if let Ok(mut share) = shared.lock() {
                *share = Some(done as f32 / all as f32);
            }
        };
        let work = move || {
            let cast = Cast::built_in(
                &Gpu::open().unwrap_or(gpu),
                Cast::cache_folder().as_deref(),
                &report,
            );
            cast.map_err(|error| error.to_string())
        };
        Self { work: Some(std::thread::spawn(work)), progress }
    }

    /// Whether [`Casting::take`] has yet to give an answer.
    pub fn is_busy(&self) -> bool {
        self.work.is_some()
    }

    /// The share that is baked, while there is baking to do.
    pub fn progress(&self) -> Option<f32> {
        self.progress.lock().ok().and_then(|share| *share).filter(|_| self.is_busy())
    }

    /// The cast or why there is none, once, when it is ready.
    pub fn take(&mut self) -> Option<Result<Cast, String>> {
        let work = self.work.take_if(|work| work.is_finished())?;
        Some(work.join().unwrap_or_else(|_| Err("the bake stopped".into())))
    }
}
