//! The thread pools that calls run on.
//!
//! Rayon's global pool is never used. A process that `multiprocessing` has forked would inherit it
//! without its threads, and a worker that it shared between two Python threads could hold up one
//! call for the whole length of the other.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Context;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::guarded;

/// The threads of a new pool, or 0 for one on each core.
static THREADS: AtomicUsize = AtomicUsize::new(0);

#[pyfunction]
pub fn set_threads(count: usize) {
    THREADS.store(count, Ordering::Relaxed);
}

pub fn new_pool() -> anyhow::Result<ThreadPool> {
    let threads = THREADS.load(Ordering::Relaxed);
    ThreadPoolBuilder::new().num_threads(threads).build().context("cannot start the threads")
}

/// A pool, with the process and the number of threads that it was made for.
struct OwnPool {
    pool: Arc<ThreadPool>,
    process: u32,
    threads: usize,
}

/// The pool of the calling thread.
fn own_pool() -> anyhow::Result<Arc<ThreadPool>> {
    thread_local!(static POOL: RefCell<Option<OwnPool>> = const { RefCell::new(None) });
    let (process, threads) = (std::process::id(), THREADS.load(Ordering::Relaxed));
    POOL.with_borrow_mut(|own| {
        // Dropping an inherited pool would take locks that its lost threads may hold.
        std::mem::forget(own.take_if(|it| it.process != process));
        let pool = match own.take().filter(|it| it.threads == threads) {
            Some(known) => known.pool,
            None => Arc::new(new_pool()?),
        };
        *own = Some(OwnPool { pool: Arc::clone(&pool), process, threads });
        Ok(pool)
    })
}

/// Does a short piece of work on the calling thread's pool, without the GIL.
pub fn on_pool<T: Send>(
    py: Python,
    work: impl FnOnce() -> anyhow::Result<T> + Send,
) -> PyResult<T> {
    py.detach(|| guarded(|| own_pool()?.install(work)))
}
