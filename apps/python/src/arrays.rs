//! Conversions between NumPy's arrays and the engine's types. The Python side checks the shapes.

use flaneur_geom::Polygon;
use flaneur_study::Recording;
use flaneur_world::PersonId;
use glam::{DVec2, dvec2};
use numpy::ndarray::Array2;
use numpy::{Element, IntoPyArray, PyArray1, PyArray2, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;

pub type Column<'py, T> = Bound<'py, PyArray1<T>>;
pub type Table<'py> = Bound<'py, PyArray2<f64>>;
pub type Ids<'py> = PyReadonlyArray1<'py, i64>;
pub type Points<'py> = PyReadonlyArray2<'py, f64>;
/// A polygon: its outer ring, and then its holes.
pub type Rings = Vec<Vec<[f64; 2]>>;
/// The ids, the frames and the positions of some trajectories.
pub type Tracks<'py> = (Column<'py, i64>, Column<'py, i64>, Table<'py>);

pub fn column<T: Element>(py: Python<'_>, values: impl Iterator<Item = T>) -> Column<'_, T> {
    values.collect::<Vec<_>>().into_pyarray(py)
}

pub fn table<const N: usize>(py: Python<'_>, rows: impl Iterator<Item = [f64; N]>) -> Table<'_> {
    let values = rows.collect::<Vec<_>>().into_flattened();
    let table = Array2::from_shape_vec((values.len() / N, N), values);
    table.expect("each row has N values").into_pyarray(py)
}

pub fn id_column(py: Python<'_>, ids: impl IntoIterator<Item = PersonId>) -> Column<'_, i64> {
    column(py, ids.into_iter().map(i64::from))
}

pub fn tracks<'py>(py: Python<'py>, recording: &Recording) -> Tracks<'py> {
    let signed = |values: &[u64]| column(py, values.iter().map(|it| it.cast_signed()));
    let positions = table(py, recording.positions.iter().map(|it| it.to_array()));
    (signed(&recording.ids), signed(&recording.frames), positions)
}

pub fn person_ids(ids: &Ids) -> PyResult<Vec<PersonId>> {
    let unknown = |id| PyKeyError::new_err(format!("there is no person {id}"));
    ids.as_array().iter().map(|&id| id.try_into().map_err(|_| unknown(id))).collect()
}

pub fn points(points: &Points) -> Vec<DVec2> {
    points.as_array().outer_iter().map(|row| dvec2(row[0], row[1])).collect()
}

pub fn polygons(parts: Vec<Rings>) -> Vec<Polygon> {
    let polygon = |rings: Rings| {
        let mut rings = rings.into_iter().map(|ring| ring.into_iter().map(DVec2::from).collect());
        Polygon { outer: rings.next().unwrap_or_default(), holes: rings.collect() }
    };
    parts.into_iter().map(polygon).collect()
}

pub fn rings(polygon: &Polygon) -> Rings {
    polygon.rings().map(|ring| ring.iter().map(|it| it.to_array()).collect()).collect()
}
