//! Runs the server's simulation and physics in real time, and builds the city of each edited plan.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use flaneur_city::{City, CityBuilder};
use flaneur_geom::Bounds;
use flaneur_physics::{LooseObject, Physics};
use flaneur_plan::Plan;
use flaneur_sim::{Options, PreparedEdit, Simulation, TICK};

use super::sequencer::SequencerRequest;
use super::store::Store;
use super::{ServerOptions, Shared};
use crate::change::ObjectCommand;
use crate::tick::changes;
use crate::{Error, TickState, lock};

/// The most that the simulation may lag the wall clock. Beyond that, the lost time is dropped.
const MAX_LAG: Duration = Duration::from_secs(1);
/// The number of ticks between storing the positions of resting objects.
const SETTLING_TICKS: u64 = 10;

pub(super) enum SimulationInput {
    Orders(Vec<ObjectCommand<LooseObject>>),
    City(Result<Arc<City>, String>),
}

#[derive(Default)]
pub(super) struct Rebuilder {
    builder: CityBuilder,
}

impl Rebuilder {
    fn build(&mut self, plan: &Plan) -> Result<Arc<City>, String> {
        let build = || {
            let city = self.builder.build(plan).map_err(|it| it.to_string())?;
            flaneur_floors::with_floors(Arc::new(city)).map_err(|it| it.to_string())
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(build)).unwrap_or_else(|_| {
            self.builder = CityBuilder::default();
            Err("building it stopped on an internal fault".into())
        })
    }

    /// Builds the latest plan whenever there is a new one. After each build it sleeps for as long
    /// as the build took, up to [`MAX_LAG`], so that a drag does not take a whole core from the
    /// crowd.
    pub fn run(mut self, plans: &Receiver<Plan>, simulation_thread: &Sender<SimulationInput>) {
        while let Ok(first) = plans.recv() {
            let start = Instant::now();
            let city = self.build(&plans.try_iter().last().unwrap_or(first));
            if simulation_thread.send(SimulationInput::City(city)).is_err() {
                return;
            }
            std::thread::sleep(start.elapsed().min(MAX_LAG));
        }
    }
}

pub(super) struct SimulationThread {
    city: Arc<City>,
    options: Options,
    simulation: Option<Simulation>,
    starting: Option<JoinHandle<Result<Simulation, flaneur_sim::Error>>>,
    /// The thread that prepares an edited city for the simulation.
    editing: Option<JoinHandle<Result<PreparedEdit, flaneur_sim::Error>>>,
    /// Whether `city` is newer than the one that the simulation has or is being given.
    has_new_city: bool,
    objects: Physics,
    /// The objects as the store has them, sorted by id.
    stored: Vec<LooseObject>,
    ticks: u64,
    warning: Option<String>,
}

impl SimulationThread {
    pub fn new(store: &Store, options: &ServerOptions) -> Result<(Self, Rebuilder), Error> {
        let mut builder = Rebuilder::default();
        let (city, warning) = match builder.build(&store.plan) {
            Ok(city) => (city, None),
            // Start with an empty city, so that a user can join and undo the edit that broke the
            // plan.
            Err(cause) if store.edits > 0 => {
                (builder.build(&Plan::default()).map_err(Error::City)?, Some(build_failure(&cause)))
            }
            Err(cause) => return Err(Error::City(cause)),
        };
        let (objects, options) =
            (Physics::new(Arc::clone(&city), options.fit), options.simulation.clone());
        let mut simulation_thread = Self {
            city,
            options,
            simulation: None,
            starting: None,
            editing: None,
            has_new_city: false,
            objects,
            stored: Vec::new(),
            ticks: 0,
            warning: None,
        };
        let mut contents = store.contents.clone();
        let objects = store.state.objects.values().filter_map(|it| it.read(&mut contents).ok());
        simulation_thread.apply_commands(objects.map(ObjectCommand::Put).collect());
        simulation_thread.start(Simulation::new(
            Arc::clone(&simulation_thread.city),
            &simulation_thread.options,
        ));
        simulation_thread.warning = warning.or(simulation_thread.warning);
        Ok((simulation_thread, builder))
    }

    pub fn extent(&self) -> Bounds {
        self.city.extent()
    }

    pub fn run(
        mut self,
        shared: &Shared,
        inputs: &Receiver<SimulationInput>,
        sequencer: &Sender<SequencerRequest>,
    ) {
        let mut due = Instant::now();
        while !shared.is_stopping() {
            let warning = self.warning.clone();
            inputs.try_iter().for_each(|news| self.handle(news));
            self.tick();
            (*lock(&shared.extent), *lock(&shared.latest_tick)) =
                (self.extent(), Arc::new(self.tick_state()));
            self.warning
                .iter()
                .filter(|_| self.warning != warning)
                .for_each(|it| shared.log(it.clone()));
            if self.ticks.is_multiple_of(SETTLING_TICKS) {
                self.store_settled(sequencer);
            }
            due += Duration::from_secs_f64(TICK);
            if due.elapsed() > MAX_LAG {
                due = Instant::now();
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    fn handle(&mut self, inputs: SimulationInput) {
        match inputs {
            SimulationInput::Orders(commands) => self.apply_commands(commands),
            SimulationInput::City(Err(cause)) => self.warning = Some(build_failure(&cause)),
            SimulationInput::City(Ok(city)) => {
                self.objects.set_city(Arc::clone(&city));
                (self.city, self.warning, self.has_new_city) = (city, None, true);
                if self.simulation.is_none() {
                    self.restart();
                }
            }
        }
    }

    fn apply_commands(&mut self, commands: Vec<ObjectCommand<LooseObject>>) {
        for command in commands {
            match command {
                ObjectCommand::Put(object) => {
                    match self.stored.binary_search_by_key(&object.id, |it| it.id) {
                        Ok(place) => self.stored[place] = object.clone(),
                        Err(place) => self.stored.insert(place, object.clone()),
                    }
                    // An object outside a shrunken city is refused here, and is then removed from
                    // the store.
                    let _ = self.objects.add(object);
                }
                ObjectCommand::Remove(id) => {
                    self.stored.retain(|object| object.id != id);
                    self.objects.remove(id);
                }
            }
        }
    }

    fn restart(&mut self) {
        let (city, options) = (Arc::clone(&self.city), self.options.clone());
        self.starting = Some(std::thread::spawn(move || Simulation::new(city, &options)));
    }

    fn start(&mut self, started: Result<Simulation, flaneur_sim::Error>) {
        self.warning = started.as_ref().err().map(|cause| format!("there is no crowd: {cause}"));
        self.simulation = started.ok();
        self.objects.forget_world();
        self.editing = None;
        self.has_new_city =
            self.simulation.as_ref().is_some_and(|it| !Arc::ptr_eq(it.city(), &self.city));
    }

    /// Moves the simulation into the latest city, as soon as another thread has prepared that.
    fn follow_edits(&mut self) {
        let Some(simulation) = &mut self.simulation else { return };
        if let Some(Ok(edit)) = self.editing.take_if(|it| it.is_finished()).map(JoinHandle::join)
            && let Err(cause) = edit.and_then(|edit| simulation.apply_edit(edit))
        {
            self.warning = Some(format!("the crowd does not follow the last change: {cause}"));
        }
        if self.editing.is_none() && std::mem::take(&mut self.has_new_city) {
            let prepare = simulation.prepare_edit(Arc::clone(&self.city));
            self.editing = Some(std::thread::spawn(|| on_own_pool(prepare)));
        }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        if let Some(Ok(started)) =
            self.starting.take_if(|it| it.is_finished()).map(JoinHandle::join)
        {
            self.start(started);
        }
        self.objects.advance(TICK);
        self.follow_edits();
        let Some(simulation) = &mut self.simulation else { return };
        let was_finished = simulation.is_finished();
        self.objects.update_obstacles(simulation.world_mut());
        simulation.tick();
        // A finished scenario starts again.
        if simulation.is_finished() && !was_finished {
            self.restart();
        }
    }

    pub fn tick_state(&self) -> TickState {
        let mut snapshot = self.simulation.as_ref().map(Simulation::snapshot).unwrap_or_default();
        snapshot.time = self.ticks as f64 * TICK;
        TickState {
            population: snapshot.people.len(),
            snapshot,
            objects: self.objects.all().cloned().collect(),
            warning: self.warning.clone(),
        }
    }

    fn store_settled(&mut self, sequencer: &Sender<SequencerRequest>) {
        let as_stored = |object: &LooseObject| {
            let stored = self
                .stored
                .binary_search_by_key(&object.id, |it| it.id)
                .map(|place| &self.stored[place]);
            stored.ok().filter(|_| !object.is_resting).unwrap_or(object).clone()
        };
        let settled: Vec<LooseObject> = self.objects.all().map(as_stored).collect();
        let commands: Vec<_> = changes(&self.stored, &settled).map(|it| it.to_record()).collect();
        if !commands.is_empty() && sequencer.send(SequencerRequest::Settled(commands)).is_ok() {
            self.stored = settled;
        }
    }
}

fn build_failure(cause: &str) -> String {
    format!("the plan gives no city: {cause}")
}

/// Does some work on a thread pool of its own. On the crowd's pool, a tick would queue behind it.
fn on_own_pool<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    match rayon::ThreadPoolBuilder::new().build() {
        Ok(pool) => pool.install(work),
        Err(_) => work(),
    }
}
