//! A plan that can be edited, and the city that is built from it when first needed.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, anyhow, ensure};
use flaneur_file::{FileError, has_extension, refuse_to_replace_input};
use flaneur_geom::{LonLat, Projection};
use flaneur_nav::{Navigation, Temperament};
use flaneur_pipeline::{Opened, RouteEnd, RoutePlanner};
use flaneur_plan::{Edit, Element, ElementId, Plan, ZoneRole};
use glam::DVec2;
use pyo3::prelude::*;
use serde_json::json;

use crate::arrays::{Points, Rings, Table, points, rings, table};
use crate::error::guarded;
use crate::job::{self, Monitor};
use crate::threads::on_pool;

/// What errors call a city that has no file.
const UNSAVED: &str = "the city";

/// Copies share what is built, until one of them is edited.
#[pyclass(module = "flaneur._core", from_py_object)]
#[derive(Clone)]
pub struct City {
    pub opened: Arc<Opened>,
    /// The files that it was read from, which no output may replace.
    pub inputs: Vec<PathBuf>,
    built: Arc<OnceLock<Arc<flaneur_city::City>>>,
    /// The planner of the last route.
    planner: Option<Arc<RoutePlanner>>,
}

impl City {
    pub fn of(opened: Opened, inputs: Vec<PathBuf>) -> Self {
        Self { opened: Arc::new(opened), inputs, built: Arc::default(), planner: None }
    }

    fn of_plan(plan: Plan) -> Self {
        Self::of(Opened::of_plan(plan, UNSAVED), Vec::new())
    }

    /// The built city. The first call builds it.
    pub fn build(&self, monitor: &Monitor) -> anyhow::Result<Arc<flaneur_city::City>> {
        if let Some(built) = self.built.get() {
            return Ok(Arc::clone(built));
        }
        monitor.begin("Building")?;
        let built = self.opened.build(&|done, all| monitor.advance(done as f64, all as f64))?;
        // A map has many problems, which are listed on request. A mesh's one changes the result.
        if flaneur_asset::Format::of(&self.opened.path).is_some() {
            let all = self.opened.problems.iter().chain(built.problems());
            all.for_each(|it| {
                monitor.warn(format!("{}: {}", self.opened.path.display(), it.message))
            });
        }
        Ok(Arc::clone(self.built.get_or_init(|| Arc::new(built))))
    }

    /// Runs a job on the built city.
    fn read<T: Send + 'static>(
        &self,
        py: Python,
        doing: &'static str,
        read: impl FnOnce(Arc<flaneur_city::City>) -> anyhow::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let city = self.clone();
        job::run(py, move |monitor| {
            let built = city.build(monitor)?;
            monitor.begin(doing)?;
            read(built)
        })
    }

    fn plan_mut(&mut self) -> &mut Plan {
        (self.built, self.planner) = Default::default();
        &mut Arc::make_mut(&mut self.opened).plan
    }

    /// Adds all of some elements or, if one is invalid, none.
    fn add(&mut self, elements: Vec<Element>) -> anyhow::Result<Vec<u64>> {
        elements.iter().try_for_each(Element::validate).map_err(|cause| anyhow!(cause))?;
        let plan = self.plan_mut();
        Ok(elements.into_iter().map(|element| plan.add(element).0).collect())
    }

    fn projection(&self) -> anyhow::Result<Projection> {
        let origin = self.opened.plan.settings.origin.context("this city has no place on Earth")?;
        Ok(Projection::local(origin)?)
    }

    /// Refuses an output that would replace one of its files.
    pub fn protect(&self, output: &Path) -> Result<(), FileError> {
        self.inputs.iter().try_for_each(|input| {
            refuse_to_replace_input(output, input)?;
            self.opened.plan.refuse_to_replace_asset(output, input)
        })
    }
}

fn absolute(paths: &[PathBuf]) -> Vec<PathBuf> {
    paths.iter().filter_map(|it| std::path::absolute(it).ok()).collect()
}

#[pymethods]
impl City {
    #[new]
    fn new(settings: &str) -> PyResult<Self> {
        guarded(|| {
            let mut plan = Plan::default();
            plan.settings = serde_json::from_str(settings)?;
            plan.settings.validate().map_err(|cause| anyhow!(cause))?;
            Ok(Self::of_plan(plan))
        })
    }

    #[staticmethod]
    fn open(py: Python, path: PathBuf, unit_flags: Vec<OsString>) -> PyResult<Self> {
        job::run(py, move |monitor| {
            monitor.begin("Reading")?;
            let opened =
                flaneur_pipeline::open_in(&path, flaneur::flags::mesh_units(&unit_flags)?)?;
            let inputs = absolute(&[opened.path.clone(), path]);
            Ok(Self::of(opened, inputs))
        })
    }

    #[staticmethod]
    fn from_maps(py: Python, paths: Vec<PathBuf>, flags: Vec<OsString>) -> PyResult<Self> {
        job::run(py, move |monitor| {
            monitor.begin("Importing")?;
            let imported =
                flaneur_import::import(&paths, &flaneur::flags::import_options(&flags)?)?;
            let mut opened = Opened::of_plan(imported.plan, UNSAVED);
            opened.problems = imported.problems;
            Ok(Self::of(opened, absolute(&paths)))
        })
    }

    #[staticmethod]
    fn from_floor_scene(py: Python, scene: &str) -> PyResult<Self> {
        on_pool(py, || {
            let scene = serde_json::from_str(scene)?;
            Ok(Self::of_plan(flaneur_import::read_floor_scene(Path::new(UNSAVED), &scene)?))
        })
    }

    #[staticmethod]
    fn generate(py: Python, seed: u64, size: f64) -> PyResult<Self> {
        job::run(py, move |monitor| {
            monitor.begin("Generating")?;
            Ok(Self::of_plan(flaneur_generate::town(seed, size)?))
        })
    }

    fn copy(&self) -> Self {
        self.clone()
    }

    fn add_elements(&mut self, elements: &str) -> PyResult<Vec<u64>> {
        guarded(|| {
            // By way of a value, so that an error names no column of a text that the user never saw.
            let mut elements: Vec<Element> =
                serde_json::from_value(serde_json::from_str(elements)?)?;
            for element in &mut elements {
                if let Element::Road(road) = element
                    && road.lanes.is_empty()
                {
                    road.lanes = road.class.usual_lanes(self.opened.plan.settings.driving_side);
                }
            }
            self.add(elements)
        })
    }

    fn add_floor_feature(&mut self, feature: &str) -> PyResult<Vec<u64>> {
        guarded(|| {
            let label = format!("element/{}", self.opened.plan.next_id());
            let elements =
                flaneur_import::read_floor_feature(&serde_json::from_str(feature)?, &label);
            self.add(elements.map_err(|cause| anyhow!(cause))?)
        })
    }

    fn remove(&mut self, ids: Vec<u64>) -> PyResult<()> {
        let ids = ids.into_iter().map(ElementId);
        if let Some(id) = ids.clone().find(|&id| self.opened.plan.get(id).is_none()) {
            return Err(pyo3::exceptions::PyKeyError::new_err(format!("there is no element {id}")));
        }
        self.plan_mut().apply(Edit::remove(ids));
        Ok(())
    }

    /// Rows of an id, a type, a name and a source.
    fn elements(&self) -> String {
        let row = |(id, element): (ElementId, &Element)| {
            let kind = json!(element).as_object().and_then(|it| it.keys().next().cloned());
            json!([id, kind, element.name(), element.provenance().source])
        };
        self.opened.plan.elements().map(row).collect::<serde_json::Value>().to_string()
    }

    fn save(&mut self, py: Python, path: PathBuf) -> PyResult<()> {
        let plan = &self.opened.plan;
        on_pool(py, || {
            ensure!(
                has_extension(&path, &["ron"]),
                "{}: a plan's name ends in .ron",
                path.display()
            );
            let is_scenario = flaneur_sim::Scenario::is_file(&path);
            ensure!(
                !is_scenario,
                "{}: this is a scenario, and the plan would destroy it",
                path.display()
            );
            Ok(plan.save(&path)?)
        })?;
        self.inputs.extend(std::path::absolute(&path));
        Arc::make_mut(&mut self.opened).path = path;
        Ok(())
    }

    fn export(&self, py: Python, path: PathBuf, flags: Vec<OsString>) -> PyResult<()> {
        let options = guarded(|| {
            let options = flaneur::flags::export_options(&flags)?;
            flaneur_export::check_path(&path)?;
            options.scene.library.iter().try_for_each(|it| refuse_to_replace_input(&path, it))?;
            self.protect(&path)?;
            Ok(options)
        })?;
        self.read(py, "Writing", move |city| Ok(flaneur_export::export(&city, &path, &options)?))
    }

    fn geojson(&self, py: Python, flags: Vec<OsString>) -> PyResult<Vec<u8>> {
        let options = guarded(|| flaneur::flags::export_options(&flags))?;
        self.read(py, "Listing", move |city| Ok(flaneur_export::to_geojson(&city, &options)))
    }

    fn graphml(&self, py: Python, flags: Vec<OsString>) -> PyResult<Vec<u8>> {
        let options = guarded(|| flaneur::flags::export_options(&flags))?;
        self.read(py, "Listing", move |city| Ok(flaneur_export::to_graphml(&city, &options)))
    }

    fn maps(&self, py: Python) -> PyResult<String> {
        self.read(py, "Drawing", |city| Ok(flaneur_study::city_maps(&city)))
    }

    fn problems(&self, py: Python) -> PyResult<String> {
        let opened = Arc::clone(&self.opened);
        self.read(py, "Listing", move |city| {
            Ok(json!([&opened.problems, city.problems()].concat()).to_string())
        })
    }

    fn bounds(&self, py: Python) -> PyResult<(f64, f64, f64, f64)> {
        let bounds = self.read(py, "Listing", |city| Ok(city.extent()))?;
        Ok((bounds.min.x, bounds.min.y, bounds.max.x, bounds.max.y))
    }

    fn levels(&self, py: Python) -> PyResult<Vec<i8>> {
        self.read(py, "Listing", |city| Ok(city.levels().to_vec()))
    }

    fn is_indoors(&self) -> bool {
        !self.opened.plan.settings.ground
    }

    fn elevation(&self, level: i8) -> f64 {
        self.opened.plan.settings.elevation(level)
    }

    /// The outlines of the exits or else of the connectors, on one level or on all.
    fn outlines(&self, kind: &str, level: Option<i8>) -> Vec<Rings> {
        let is_shown = |levels: &[i8]| level.is_none_or(|it| levels.contains(&it));
        let outline = |(_, element): (ElementId, &Element)| match (kind, element) {
            ("exit", Element::Zone(it)) if it.role == ZoneRole::Exit && is_shown(&[it.level]) => {
                Some(rings(&it.outline))
            }
            ("connector", Element::Connector(it)) if is_shown(&it.levels) => {
                Some(rings(&it.outline()))
            }
            _ => None,
        };
        self.opened.plan.elements().filter_map(outline).collect()
    }

    fn name(&self) -> Option<&str> {
        self.opened.plan.settings.name.as_deref()
    }

    fn attribution(&self) -> Option<&str> {
        self.opened.plan.settings.attribution.as_deref()
    }

    fn counts(&self) -> (usize, usize, usize) {
        let plan = &self.opened.plan;
        (plan.roads().count(), plan.buildings().count(), plan.areas().count())
    }

    fn crs(&self) -> Option<String> {
        self.projection().ok().map(|it| it.definition().to_owned())
    }

    /// Converts points to metres or else to degrees.
    fn convert<'py>(
        &self,
        py: Python<'py>,
        given: Points,
        to_metres: bool,
    ) -> PyResult<Table<'py>> {
        let converted = guarded(|| {
            let projection = self.projection()?;
            let convert = |at: DVec2| {
                let result = if to_metres {
                    let place = Some(LonLat { lon: at.x, lat: at.y }).filter(|it| it.is_valid());
                    place.and_then(|it| projection.project(it)).map(|it| it.to_array())
                } else {
                    projection.unproject(at).map(|it| [it.lon, it.lat])
                };
                result
                    .with_context(|| format!("({}, {}) is not a place near this city", at.x, at.y))
            };
            points(&given).into_iter().map(convert).collect::<anyhow::Result<Vec<_>>>()
        })?;
        Ok(table(py, converted.into_iter()))
    }

    /// `habits` are caution, laziness, strolling and avoiding steps.
    fn route(
        slf: &Bound<Self>,
        ends: [([f64; 2], Option<i8>); 2],
        radius: Option<f32>,
        habits: (f32, f32, bool, bool),
    ) -> PyResult<String> {
        let (py, radius) = (slf.py(), radius.unwrap_or(Navigation::BODY_RADIUS));
        let city = slf.borrow().clone();
        let planner = match city.planner.clone().filter(|it| it.radius() == radius) {
            Some(known) => known,
            None => {
                city.read(py, "Preparing", move |it| Ok(Arc::new(RoutePlanner::new(it, radius)?)))?
            }
        };
        if let Ok(mut own) = slf.try_borrow_mut()
            && Arc::ptr_eq(&own.built, &city.built)
        {
            own.planner = Some(Arc::clone(&planner));
        }
        let (caution, laziness, strolls, step_free) = habits;
        let temperament =
            Temperament::new(caution, laziness).strolling(strolls).without_steps(step_free);
        let end =
            |label, (point, level): ([f64; 2], _)| RouteEnd { label, point: point.into(), level };
        let ends = [end("the start", ends[0]), end("the end", ends[1])];
        let (walk, warnings) = on_pool(py, || {
            let mut warnings = Vec::new();
            Ok((planner.plan(ends, temperament, &mut |it| warnings.push(it))?, warnings))
        })?;
        warnings.iter().try_for_each(|it| job::warn(py, it))?;
        Ok(json!(walk).to_string())
    }
}
