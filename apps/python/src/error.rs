//! Turns errors and panics into Python's exceptions.

use std::panic::{AssertUnwindSafe, catch_unwind};

use flaneur_file::FileError;
use flaneur_study::SweepError;
use flaneur_world::Error::{UnknownObstacle, UnknownPerson, UnknownVehicle};
use pyo3::exceptions::{PyKeyError, PyRuntimeError, PyValueError};
use pyo3::{PyErr, PyResult};

/// Does some work. A panic in it becomes a `RuntimeError`.
pub fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> PyResult<T> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(outcome) => outcome.map_err(exception),
        Err(panic) => {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
            Err(PyRuntimeError::new_err(format!("a fault in Flaneur: {text}")))
        }
    }
}

/// An `OSError` if the system refused a file, a `KeyError` for an unknown id, and otherwise a
/// `ValueError`. Its message is that of the command line.
fn exception(error: anyhow::Error) -> PyErr {
    let message = format!("{error:#}");
    let file_error = match error.downcast_ref() {
        Some(SweepError::File(inner)) => Some(inner),
        _ => error.downcast_ref::<FileError>(),
    };
    match (file_error.and_then(|it| it.io_kind), error.downcast_ref()) {
        (Some(kind), _) => std::io::Error::new(kind, message).into(),
        (_, Some(UnknownPerson(_) | UnknownVehicle(_) | UnknownObstacle(_))) => {
            PyKeyError::new_err(message)
        }
        _ => PyValueError::new_err(message),
    }
}
