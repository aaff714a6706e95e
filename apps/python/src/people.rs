//! Everyone at one moment. A column becomes an array only when it is asked for.

use flaneur_world::Person;
use pyo3::prelude::*;

use crate::arrays::{Column, Table, column, id_column, table};

#[pyclass(frozen, module = "flaneur._core")]
pub struct People(pub Vec<Person>);

#[pymethods]
impl People {
    fn id<'py>(&self, py: Python<'py>) -> Column<'py, i64> {
        id_column(py, self.0.iter().map(|it| it.id))
    }

    fn position<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.iter().map(|it| it.position.to_array()))
    }

    fn velocity<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.iter().map(|it| it.velocity.as_dvec2().to_array()))
    }

    fn heading<'py>(&self, py: Python<'py>) -> Table<'py> {
        table(py, self.0.iter().map(|it| it.heading.as_dvec2().to_array()))
    }

    /// Rounded to the centimetres in which the crowd stores it.
    fn radius<'py>(&self, py: Python<'py>) -> Column<'py, f64> {
        column(py, self.0.iter().map(|it| (f64::from(it.radius) * 100.0).round() / 100.0))
    }

    fn level<'py>(&self, py: Python<'py>) -> Column<'py, i64> {
        column(py, self.0.iter().map(|it| it.level.into()))
    }

    fn profile<'py>(&self, py: Python<'py>) -> Column<'py, u8> {
        column(py, self.0.iter().map(|it| it.profile))
    }
}
