//! A scenario and the city that it runs on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, ensure};
use flaneur_file::FileError;
use flaneur_pipeline::Opened;
use flaneur_plan::Problem;
use flaneur_sim::{Options, Scenario};
use pyo3::prelude::*;

use crate::city::City;
use crate::error::guarded;
use crate::job::{self, Monitor};

#[pyclass(frozen, module = "flaneur._core", from_py_object)]
#[derive(Clone)]
pub struct Setup {
    pub scenario: Scenario,
    /// The city before the scenario's changes.
    unchanged: City,
    /// The city after them.
    #[pyo3(get)]
    pub city: City,
}

fn read(file: &Path) -> Result<Scenario, FileError> {
    Scenario::from_text(&flaneur_file::read_text(file)?, file)
}

#[pymethods]
impl Setup {
    /// The scenario of a `file` or else of some JSON `fields`, on `city`.
    #[new]
    fn new(
        py: Python,
        city: City,
        file: Option<PathBuf>,
        fields: String,
        overrides: Vec<String>,
    ) -> PyResult<Self> {
        job::run(py, move |monitor| {
            let mut scenario = match file {
                Some(file) => read(&file)?,
                None => serde_json::from_value(serde_json::from_str(&fields)?)
                    .context("the scenario")?,
            };
            let named = Scenario::of_city(&city.opened.path);
            if !scenario.has_file() {
                scenario.city = named.city;
            } else if scenario.city_path() != city.opened.path {
                scenario.city = named.moved_to(&scenario.path).city;
            }
            let scenario = scenario.with(&overrides)?;
            Ok(Self { city: changed(&city, &scenario, monitor)?, unchanged: city, scenario })
        })
    }

    /// The path of the city that a scenario's file names.
    #[staticmethod]
    fn city_of(file: PathBuf) -> PyResult<PathBuf> {
        guarded(|| {
            let (scenario, name) = (read(&file)?, file.display());
            ensure!(!scenario.city.is_empty(), "{name}: it names no `city`");
            ensure!(
                !Scenario::is_file(&scenario.city_path()),
                "{name}: `city` names a scenario, not a city"
            );
            Ok(scenario.city_path())
        })
    }
}

impl Setup {
    /// Builds the city, and returns it with the simulation's options.
    pub fn prepare(&self, monitor: &Monitor) -> anyhow::Result<(Arc<flaneur_city::City>, Options)> {
        Ok((self.city.build(monitor)?, Options::of(self.scenario.clone())))
    }

    /// The city of a variant of its scenario, with the changes that this makes.
    pub fn city_of_variant(&self, variant: &Scenario, monitor: &Monitor) -> anyhow::Result<City> {
        if variant.city != self.scenario.city {
            let other = City::of(flaneur_pipeline::open(variant.city_path())?, Vec::new());
            changed(&other, variant, monitor)
        } else if variant.changes != self.scenario.changes {
            changed(&self.unchanged, variant, monitor)
        } else {
            Ok(self.city.clone())
        }
    }
}

/// A city with the changes of a scenario.
fn changed(city: &City, scenario: &Scenario, monitor: &Monitor) -> anyhow::Result<City> {
    if scenario.changes.is_empty() {
        return Ok(city.clone());
    }
    monitor.begin("Changing streets")?;
    let changed = Opened::clone(&city.opened).with_changes(scenario)?;
    for Problem { source, message, .. } in &changed.problems[city.opened.problems.len()..] {
        let part = source.as_ref().map(|it| format!(" ({it})")).unwrap_or_default();
        monitor.warn(format!("{message}{part}"));
    }
    Ok(City::of(changed, city.inputs.clone()))
}
