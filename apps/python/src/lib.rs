//! `flaneur._core`, the native module of the Python package.
//!
//! The package in `flaneur/` is the public interface: it has the defaults and the docstrings, and
//! turns shapely's geometry and pandas' tables into what this module takes. Structured values cross
//! as JSON, and bulk data as NumPy arrays. `flaneur/_core.pyi` lists the calls.

mod arrays;
mod city;
mod error;
mod job;
mod people;
mod results;
mod setup;
mod simulation;
mod studies;
mod threads;

/// Mimalloc requests huge pages. Without them a large crowd stalls on TLB misses.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[pyo3::pymodule]
mod _core {
    use std::ffi::OsString;
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::city::City;
    #[pymodule_export]
    use crate::people::People;
    #[pymodule_export]
    use crate::results::{Calibration, Comparison, Run};
    #[pymodule_export]
    use crate::setup::Setup;
    #[pymodule_export]
    use crate::simulation::{Goal, Simulation, Stage};
    #[pymodule_export]
    use crate::studies::{calibrate, compare, run, sweep};
    #[pymodule_export]
    use crate::threads::set_threads;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const STEP: f64 = flaneur_world::STEP;

    /// Runs the `flaneur` command, and returns its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| flaneur::main(arguments))
    }

    #[pyfunction]
    fn is_scenario(path: PathBuf) -> bool {
        flaneur_sim::Scenario::is_file(&path)
    }

    /// Removes the unfinished files of interrupted calls, before the interpreter ends.
    #[pyfunction]
    fn abandon_files() {
        flaneur_file::AtomicFile::abandon_all(|| {});
    }
}
