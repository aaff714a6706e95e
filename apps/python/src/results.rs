//! Finished studies. Their tables and pages are made when they are asked for.

use std::path::PathBuf;

use flaneur_sim::Scenario;
use flaneur_study::{Calibrated, CalibrationFiles, FittedCount, Recording};
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::{Tracks, tracks};
use crate::threads::on_pool;

/// A measured run.
#[pyclass(frozen, module = "flaneur._core")]
pub struct Run {
    pub run: flaneur_study::Run,
    pub recording: Option<Recording>,
    #[pyo3(get)]
    pub summary: String,
    #[pyo3(get)]
    pub figures: String,
}

#[pymethods]
impl Run {
    fn trips(&self, py: Python) -> PyResult<Vec<u8>> {
        on_pool(py, || Ok(self.run.trips_csv().unwrap_or_default()))
    }

    fn footfall(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.run.footfall().unwrap_or_default().to_string()))
    }

    fn report(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.run.report().unwrap_or_default()))
    }

    fn trajectories<'py>(&self, py: Python<'py>) -> Option<(Tracks<'py>, f64)> {
        self.recording.as_ref().map(|it| (tracks(py, it), it.rate()))
    }
}

#[pyclass(frozen, module = "flaneur._core")]
pub struct Comparison(pub flaneur_study::Comparison);

#[pymethods]
impl Comparison {
    fn summary(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.0.to_json().to_string()))
    }

    fn footfall(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.0.footfall().to_string()))
    }

    fn report(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.0.report()))
    }
}

#[pyclass(frozen, module = "flaneur._core")]
pub struct Calibration {
    pub calibrated: Calibrated,
    /// The scenario before the fit.
    pub input: Scenario,
}

#[pymethods]
impl Calibration {
    fn scenario(&self) -> String {
        let mut scenario = self.calibrated.scenario().clone();
        // The table is named from the folder of a file that the fields no longer come with.
        scenario.table = scenario.table_path().map(|it| it.to_string_lossy().into_owned());
        json!(scenario).to_string()
    }

    fn counts(&self) -> String {
        let row = |it: &FittedCount| {
            let mode = if it.count.is_of_vehicles { "vehicles" } else { "people" };
            json!({
                "name": it.count.name, "mode": mode, "x": it.at.x, "y": it.at.y,
                "start_s": it.count.period[0], "end_s": it.count.period[1], "count": it.count.count,
                "before": it.before, "fitted": it.fitted, "left_out": it.left_out, "geh": it.geh(),
            })
        };
        self.calibrated.counts().iter().map(row).collect::<Value>().to_string()
    }

    /// For people and for vehicles: the agreement before the fit, after it, and at left-out sites.
    fn agreement(&self) -> String {
        json!([false, true].map(|it| self.calibrated.agreement(it))).to_string()
    }

    fn report(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(self.calibrated.report()))
    }

    fn save(&self, py: Python, path: PathBuf, report: Option<PathBuf>) -> PyResult<()> {
        on_pool(py, || {
            let files = CalibrationFiles::create(&self.input, &path, report.as_deref())?;
            Ok(files.finish(&self.calibrated)?)
        })
    }
}
