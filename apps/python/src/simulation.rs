//! A simulation that Python steps.

use std::time::Instant;

use anyhow::{Context, bail, ensure};
use flaneur_file::FileError;
use flaneur_geom::{Polygon, overlay};
use flaneur_plan::Connector;
use flaneur_sim::{Kind, ScriptedPerson, ScriptedSimulation};
use flaneur_study::Recording;
use flaneur_world::{Arrival, Obstacle, ObstacleId, RoadUsers, Vehicle, WanderStrategy, World};
use glam::DVec2;
use pyo3::prelude::*;
use serde_json::{Value, json};

use crate::arrays::{
    self, Column, Ids, Points, Rings, Table, Tracks, id_column, person_ids, polygons,
};
use crate::city::City;
use crate::error::guarded;
use crate::job::{self, POLL_INTERVAL, ProgressLine};
use crate::people::People;
use crate::setup::Setup;
use crate::threads::on_pool;

#[pyclass(frozen, module = "flaneur._core", from_py_object)]
#[derive(Clone, Copy)]
pub struct Goal(flaneur_world::Goal);

#[pymethods]
impl Goal {
    #[staticmethod]
    fn wander() -> Self {
        Self(flaneur_world::Goal::Wander(WanderStrategy::default()))
    }

    #[staticmethod]
    fn stay() -> Self {
        Self(flaneur_world::Goal::Stay)
    }
}

#[pyclass(frozen, module = "flaneur._core", from_py_object)]
#[derive(Clone, Copy)]
pub struct Stage(flaneur_world::Stage);

impl Stage {
    fn all(stages: Vec<Self>) -> Vec<flaneur_world::Stage> {
        stages.into_iter().map(|it| it.0).collect()
    }

    fn queue(self) -> anyhow::Result<flaneur_world::QueueId> {
        let flaneur_world::Stage::Queue(id) = self.0 else { bail!("this is not a queue") };
        Ok(id)
    }
}

/// The level, the profile, the speed and the radius of a person to add.
type Traits = (i8, u8, Option<f32>, Option<f32>);

#[pyclass(module = "flaneur._core")]
pub struct Simulation {
    scripted: ScriptedSimulation,
    recording: Option<Recording>,
    /// Everyone who has arrived, with the number of steps by then.
    arrivals: Vec<(Arrival, u64)>,
    /// How many of those had arrived before the last call of `step`.
    earlier_arrivals: usize,
}

impl Simulation {
    fn of(scripted: ScriptedSimulation) -> Self {
        Self { scripted, recording: None, arrivals: Vec::new(), earlier_arrivals: 0 }
    }

    fn world(&self) -> &World {
        self.scripted.simulation().world()
    }

    fn tick(&mut self) {
        // A frame is recorded as late as can be, so that it has the people who were added at its time.
        self.recording.iter_mut().for_each(|it| it.record(self.scripted.simulation()));
        self.scripted.tick();
        let world = self.scripted.simulation().world();
        self.arrivals.extend(world.events().arrivals.iter().map(|&it| (it, world.steps())));
    }

    /// A level or, without one, that of the ground at a point which is nearest to level 0.
    fn level_at(&self, point: DVec2, level: Option<i8>) -> i8 {
        let surface = self.world().navigation().surface();
        level.or_else(|| Some(surface.level(surface.locate(point, None, 0.0)?))).unwrap_or(0)
    }
}

/// Refuses an obstacle on stairs, an escalator, a lift or a gate, which the world would keep clear.
fn refuse_on_connectors(world: &World, outline: &Polygon, level: i8) -> anyhow::Result<()> {
    /// A smaller overlap is only rounding, in m².
    const NOTICEABLE: f64 = 0.01;
    let outline = world.valid_polygon(outline, "obstacle")?;
    for (id, connector) in world.city().plan().all::<Connector>() {
        let overlap =
            || overlay::intersection(&[connector.outline()], std::slice::from_ref(&outline));
        let is_near = connector.levels.contains(&level)
            && connector.outline().bounds().intersects(outline.bounds());
        ensure!(
            !is_near || overlap().iter().map(Polygon::area).sum::<f64>() < NOTICEABLE,
            "an obstacle cannot stand on the {} of element {id}; close that by its name, or block the floor before it",
            connector.kind.name()
        );
    }
    Ok(())
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(py: Python, setup: Setup) -> PyResult<Self> {
        job::run(py, move |monitor| {
            let (city, options) = setup.prepare(monitor)?;
            monitor.begin("Placing people")?;
            let scripted = ScriptedSimulation::new(city, &options);
            Ok(Self::of(scripted.map_err(|cause| FileError::new(setup.scenario.origin(), cause))?))
        })
    }

    #[staticmethod]
    fn empty(py: Python, city: City, seed: u64) -> PyResult<Self> {
        job::run(py, move |monitor| {
            let built = city.build(monitor)?;
            monitor.begin("Preparing")?;
            Ok(Self::of(ScriptedSimulation::empty(built, seed)?))
        })
    }

    /// Takes `count` steps or, if `until_finished`, stops once everyone has left.
    fn step(&mut self, py: Python, count: u64, until_finished: bool) -> PyResult<()> {
        let (mut line, first) = (ProgressLine::new(py), self.steps());
        let is_over =
            |it: &Self| it.steps() - first >= count || (until_finished && it.is_finished());
        self.earlier_arrivals = self.arrivals.len();
        while !is_over(self) {
            line.update(
                "Walking",
                Some((self.steps() - first) as f64 / count as f64).filter(|_| !until_finished),
            )?;
            on_pool(py, || {
                let started = Instant::now();
                while !is_over(self) && started.elapsed() < POLL_INTERVAL {
                    self.tick();
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    fn steps(&self) -> u64 {
        self.world().steps()
    }

    fn population(&self) -> usize {
        self.world().population()
    }

    fn is_finished(&self) -> bool {
        self.scripted.simulation().is_finished() && self.world().vehicles().next().is_none()
    }

    /// The scenario's duration.
    fn seconds(&self) -> Option<f64> {
        self.scripted.simulation().options().scenario.seconds
    }

    fn summary(&self, py: Python) -> PyResult<String> {
        on_pool(py, || Ok(json!(self.scripted.simulation().summary()).to_string()))
    }

    fn people(&self, py: Python) -> PyResult<People> {
        on_pool(py, || Ok(People(self.world().people_in_order())))
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Table<'py>> {
        let positions = on_pool(py, || Ok(self.world().positions_in_order()))?;
        // This reuses the vector's memory.
        Ok(arrays::table(py, positions.into_iter().map(|it| it.to_array())))
    }

    fn people_in<'py>(
        &self,
        py: Python<'py>,
        parts: Vec<Rings>,
        level: Option<i8>,
    ) -> Column<'py, i64> {
        let mut ids = Vec::new();
        for part in polygons(parts) {
            let on_level = self
                .world()
                .people_in(part.bounds())
                .filter(|it| level.is_none_or(|level| it.level == level));
            ids.extend(on_level.filter(|it| part.contains(it.position.truncate())).map(|it| it.id));
        }
        ids.sort_unstable();
        ids.dedup();
        id_column(py, ids)
    }

    fn arrived<'py>(&self, py: Python<'py>) -> Column<'py, i64> {
        id_column(py, self.arrivals[self.earlier_arrivals..].iter().map(|(it, _)| it.id))
    }

    /// Rows of an id, a number of steps and an exit's name.
    fn arrivals(&self) -> Vec<(u32, u64, Option<&str>)> {
        let exit = |it: &Arrival| self.scripted.name_of_exit(it.exit?);
        self.arrivals.iter().map(|(it, steps)| (it.id, *steps, exit(it))).collect()
    }

    fn route<'py>(&self, py: Python<'py>, id: u32) -> PyResult<Table<'py>> {
        let points = on_pool(py, || {
            self.world().person(id).ok_or(flaneur_world::Error::UnknownPerson(id))?;
            Ok(self.world().route(id).unwrap_or_default())
        })?;
        Ok(arrays::table(py, points.iter().map(|it| it.to_array())))
    }

    fn profiles(&self) -> Vec<String> {
        self.scripted.simulation().legend().profiles.clone()
    }

    fn profile_named(&self, name: &str) -> PyResult<u8> {
        guarded(|| Ok(self.scripted.profile_named(name)?))
    }

    fn add_exit(
        &mut self,
        py: Python,
        parts: Vec<Rings>,
        level: i8,
        name: Option<&str>,
    ) -> PyResult<String> {
        on_pool(py, || Ok(self.scripted.add_exit(&polygons(parts), level, name)?))
    }

    fn goal_named(&mut self, py: Python, names: Vec<String>) -> PyResult<Goal> {
        on_pool(py, || Ok(Goal(self.scripted.goal_named(&names)?)))
    }

    fn goals_at(
        &mut self,
        py: Python,
        points: Points,
        level: Option<i8>,
        stays: bool,
    ) -> PyResult<Vec<Goal>> {
        let points = arrays::points(&points);
        on_pool(py, || {
            self.scripted.world_mut().place_obstacles();
            let goal = |point| {
                let level = self.level_at(point, level);
                let leaving = self.world().goal_at(point, level)?;
                Ok(Goal(if stays {
                    flaneur_world::Goal::standing_at(point, level)
                } else {
                    leaving
                }))
            };
            points.into_iter().map(goal).collect()
        })
    }

    fn waypoint(&self, position: [f64; 2], level: Option<i8>, radius: f64) -> Stage {
        let position = position.into();
        Stage(flaneur_world::Stage::Waypoint {
            position,
            level: self.level_at(position, level),
            radius,
        })
    }

    fn add_queue(
        &mut self,
        places: Points,
        level: i8,
        service_time: Option<f64>,
    ) -> PyResult<Stage> {
        let (journeys, world) = self.scripted.journeys_mut();
        let id = guarded(|| {
            Ok(journeys.add_queue(world, arrays::points(&places), level, service_time)?)
        })?;
        Ok(Stage(flaneur_world::Stage::Queue(id)))
    }

    fn queued<'py>(&mut self, py: Python<'py>, queue: Stage) -> PyResult<Column<'py, i64>> {
        let ids = guarded(|| Ok(self.scripted.journeys_mut().0.queued(queue.queue()?)?))?;
        Ok(id_column(py, ids))
    }

    fn release<'py>(
        &mut self,
        py: Python<'py>,
        queue: Stage,
        count: usize,
    ) -> PyResult<Column<'py, i64>> {
        let (journeys, world) = self.scripted.journeys_mut();
        Ok(id_column(py, guarded(|| Ok(journeys.release(world, queue.queue()?, count)?))?))
    }

    fn free_positions<'py>(
        &mut self,
        py: Python<'py>,
        parts: Vec<Rings>,
        level: i8,
        count: usize,
        spacing: f64,
    ) -> PyResult<Table<'py>> {
        let found = on_pool(py, || {
            Ok(self.scripted.free_positions(&polygons(parts), level, count, spacing)?)
        })?;
        Ok(arrays::table(py, found.iter().map(|it| it.to_array())))
    }

    fn add_people<'py>(
        &mut self,
        py: Python<'py>,
        positions: Points,
        goals: Vec<Goal>,
        traits: Vec<Traits>,
        stages: Vec<Stage>,
    ) -> PyResult<Column<'py, i64>> {
        let person = |((position, goal), traits): ((DVec2, Goal), Traits)| {
            let mut person = ScriptedPerson::new(position, goal.0);
            (person.level, person.profile, person.speed, person.radius) = traits;
            person
        };
        let people: Vec<_> =
            arrays::points(&positions).into_iter().zip(goals).zip(traits).map(person).collect();
        Ok(id_column(
            py,
            on_pool(py, || Ok(self.scripted.add_people(&people, &Stage::all(stages))?))?,
        ))
    }

    fn set_goals(&mut self, ids: Ids, goals: Vec<Goal>, stages: Vec<Stage>) -> PyResult<()> {
        let goals: Vec<_> =
            person_ids(&ids)?.into_iter().zip(goals.iter().map(|it| it.0)).collect();
        let (journeys, world) = self.scripted.journeys_mut();
        guarded(|| Ok(journeys.redirect(world, &goals, &Stage::all(stages))?))
    }

    fn set_speeds(&mut self, ids: Ids, speeds: Vec<f32>) -> PyResult<()> {
        let speeds: Vec<_> = person_ids(&ids)?.into_iter().zip(speeds).collect();
        guarded(|| Ok(self.scripted.world_mut().set_speeds(&speeds)?))
    }

    fn steer(&mut self, ids: Ids, velocities: Option<Points>) -> PyResult<()> {
        let velocities = velocities.as_ref().map(arrays::points);
        let order =
            |(index, id): (usize, _)| (id, velocities.as_ref().map(|it| it[index].as_vec2()));
        let ids = person_ids(&ids)?;
        guarded(|| {
            let orders: Vec<_> = ids.into_iter().enumerate().map(order).collect();
            Ok(self.scripted.world_mut().steer_people(&orders)?)
        })
    }

    fn remove(&mut self, ids: Ids) -> PyResult<()> {
        let ids = person_ids(&ids)?;
        guarded(|| Ok(self.scripted.world_mut().remove_people(&ids)?))
    }

    fn add_obstacles(&mut self, parts: Vec<Rings>, level: i8) -> PyResult<Vec<u64>> {
        guarded(|| {
            ensure!(self.world().city().levels().contains(&level), "the city has no level {level}");
            let parts = polygons(parts);
            for part in &parts {
                refuse_on_connectors(self.world(), part, level)?;
            }
            let obstacles: Vec<_> = parts.into_iter().map(|it| Obstacle::new(it, level)).collect();
            Ok(self.scripted.world_mut().add_obstacles(&obstacles)?.iter().map(|it| it.0).collect())
        })
    }

    fn remove_obstacles(&mut self, ids: Vec<u64>) -> PyResult<()> {
        let ids: Vec<_> = ids.into_iter().map(ObstacleId).collect();
        guarded(|| Ok(self.scripted.world_mut().remove_obstacles(&ids)?))
    }

    fn set_closed(
        &mut self,
        py: Python,
        name: &str,
        only: Option<&str>,
        closed: bool,
    ) -> PyResult<()> {
        on_pool(py, || {
            let users = match only {
                None => RoadUsers::All,
                Some("people") => RoadUsers::People,
                Some("vehicles") => RoadUsers::Vehicles,
                Some(other) => bail!("`only` is {other:?}, but must be \"people\" or \"vehicles\""),
            };
            Ok(self.scripted.set_closed(name, users, closed)?)
        })
    }

    fn add_vehicle(
        &mut self,
        py: Python,
        kind: &str,
        start: [f64; 2],
        end: [f64; 2],
    ) -> PyResult<u32> {
        on_pool(py, || {
            let names = || Kind::ALL.iter().map(|it| it.name()).collect::<Vec<_>>().join(", ");
            let found = Kind::ALL.iter().find(|it| it.name() == kind);
            let &kind =
                found.with_context(|| format!("the kind {kind:?} is none of {}", names()))?;
            Ok(self.scripted.world_mut().add_vehicle(kind, start.into(), end.into())?.0)
        })
    }

    /// Rows of an id, a kind, x, y, z and a speed.
    fn vehicles(&self) -> String {
        let row = |it: Vehicle| {
            let at = it.sections[0].position;
            json!([it.id.0, it.kind.name(), at.x, at.y, at.z, it.speed])
        };
        self.world().vehicles().map(row).collect::<Value>().to_string()
    }

    fn record(&mut self, rate: f64) -> PyResult<()> {
        guarded(|| {
            match &self.recording {
                Some(it) => ensure!(
                    it.rate() == rate,
                    "it is being recorded at the rate {} already",
                    it.rate()
                ),
                None => self.recording = Some(Recording::new(rate)?),
            }
            Ok(())
        })
    }

    fn trajectories<'py>(&self, py: Python<'py>) -> PyResult<Option<(Tracks<'py>, f64)>> {
        let until_now = on_pool(py, || {
            let mut recording = self.recording.clone();
            recording.iter_mut().for_each(|it| it.record(self.scripted.simulation()));
            Ok(recording)
        })?;
        Ok(until_now.map(|it| (arrays::tracks(py, &it), it.rate())))
    }
}
