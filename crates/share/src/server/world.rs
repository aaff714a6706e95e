//! Runs the server's simulation and physics in real time, and builds the city of each edited plan.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use flaneur_city::{City, CityBuilder};
use flaneur_geom::Bounds;
use flaneur_physics::{Thing, Things};
use flaneur_plan::Plan;
use flaneur_sim::{Options, Simulation, TICK};

use super::hub::Call;
use super::store::Store;
use super::{Hosting, Shared};
use crate::change::Order;
use crate::moment::changes;
use crate::{Error, Moment, lock};

/// The most that the simulation may lag the wall clock. Beyond that, the lost time is dropped.
const MOST_BEHIND: Duration = Duration::from_secs(1);
/// The number of ticks between storing the positions of resting objects.
const SETTLING_TICKS: u64 = 10;

pub(super) enum News {
    Orders(Vec<Order<Thing>>),
    City(Result<Arc<City>, String>),
}

pub(super) struct Builder {
    builder: CityBuilder,
    finish: fn(Arc<City>) -> Result<Arc<City>, String>,
}

impl Builder {
    fn build(&mut self, plan: &Plan) -> Result<Arc<City>, String> {
        let build =
            || (self.finish)(Arc::new(self.builder.build(plan).map_err(|it| it.to_string())?));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(build)).unwrap_or_else(|_| {
            self.builder = CityBuilder::default();
            Err("building it stopped on an internal fault".into())
        })
    }

    /// Builds the latest plan whenever there is a new one. After each build it sleeps for as long
    /// as the build took, up to [`MAX_LAG`], so that a drag does not take a whole core from the
    /// crowd.
    pub fn run(mut self, plans: &Receiver<Plan>, world: &Sender<News>) {
        while let Ok(first) = plans.recv() {
            let start = Instant::now();
            let city = self.build(&plans.try_iter().last().unwrap_or(first));
            if world.send(News::City(city)).is_err() {
                return;
            }
            std::thread::sleep(start.elapsed().min(MOST_BEHIND));
        }
    }
}

pub(super) struct World {
    city: Arc<City>,
    options: Options,
    simulation: Option<Simulation>,
    starting: Option<JoinHandle<Result<Simulation, flaneur_sim::Error>>>,
    things: Things,
    /// The objects as the store has them, sorted by id.
    stored: Vec<Thing>,
    ticks: u64,
    remark: Option<String>,
}

impl World {
    pub fn new(store: &Store, hosting: &Hosting) -> Result<(Self, Builder), Error> {
        let mut builder = Builder { builder: CityBuilder::default(), finish: hosting.finish };
        let (city, remark) = match builder.build(&store.plan) {
            Ok(city) => (city, None),
            // Start with an empty city, so that a user can join and undo the edit that broke the
            // plan.
            Err(cause) if store.edits > 0 => {
                (builder.build(&Plan::default()).map_err(Error::City)?, Some(no_city(&cause)))
            }
            Err(cause) => return Err(Error::City(cause)),
        };
        let (things, options) =
            (Things::new(Arc::clone(&city), hosting.fit), hosting.options.clone());
        let mut world = Self {
            city,
            options,
            simulation: None,
            starting: None,
            things,
            stored: Vec::new(),
            ticks: 0,
            remark: None,
        };
        let mut contents = store.contents.clone();
        let things = store.state.things.values().filter_map(|it| it.read(&mut contents).ok());
        world.obey(things.map(Order::Put).collect());
        world.start(Simulation::new(Arc::clone(&world.city), &world.options));
        world.remark = remark.or(world.remark);
        Ok((world, builder))
    }

    pub fn extent(&self) -> Bounds {
        self.city.extent()
    }

    pub fn run(mut self, shared: &Shared, news: &Receiver<News>, hub: &Sender<Call>) {
        let mut due = Instant::now();
        while !shared.is_stopping() {
            let remark = self.remark.clone();
            news.try_iter().for_each(|news| self.hear(news));
            self.tick();
            (*lock(&shared.extent), *lock(&shared.moment)) =
                (self.extent(), Arc::new(self.moment()));
            self.remark
                .iter()
                .filter(|_| self.remark != remark)
                .for_each(|it| shared.note(it.clone()));
            if self.ticks.is_multiple_of(SETTLING_TICKS) {
                self.store_settled(hub);
            }
            due += Duration::from_secs_f64(TICK);
            if due.elapsed() > MOST_BEHIND {
                due = Instant::now();
            }
            std::thread::sleep(due.saturating_duration_since(Instant::now()));
        }
    }

    fn hear(&mut self, news: News) {
        match news {
            News::Orders(orders) => self.obey(orders),
            News::City(Err(cause)) => self.remark = Some(no_city(&cause)),
            News::City(Ok(city)) => {
                self.things.set_city(Arc::clone(&city));
                (self.city, self.remark) = (city, None);
                if self.simulation.is_none() {
                    self.restart();
                }
            }
        }
    }

    fn obey(&mut self, orders: Vec<Order<Thing>>) {
        for order in orders {
            match order {
                Order::Put(thing) => {
                    match self.stored.binary_search_by_key(&thing.id, |it| it.id) {
                        Ok(place) => self.stored[place] = thing.clone(),
                        Err(place) => self.stored.insert(place, thing.clone()),
                    }
                    // An object outside a shrunken city is refused here, and is then removed from
                    // the store.
                    let _ = self.things.add(thing);
                }
                Order::Remove(id) => {
                    self.stored.retain(|thing| thing.id != id);
                    self.things.remove(id);
                }
            }
        }
    }

    fn restart(&mut self) {
        let (city, options) = (Arc::clone(&self.city), self.options.clone());
        self.starting = Some(std::thread::spawn(move || Simulation::new(city, &options)));
    }

    fn start(&mut self, started: Result<Simulation, flaneur_sim::Error>) {
        self.remark = started.as_ref().err().map(|cause| format!("there is no crowd: {cause}"));
        self.simulation = started.ok();
        self.things.forget_crowd();
        if self.simulation.as_ref().is_some_and(|it| !Arc::ptr_eq(it.city(), &self.city)) {
            self.things.set_city(Arc::clone(&self.city));
        }
    }

    fn tick(&mut self) {
        self.ticks += 1;
        if let Some(Ok(started)) =
            self.starting.take_if(|it| it.is_finished()).map(JoinHandle::join)
        {
            self.start(started);
        }
        self.things.advance(TICK);
        let Some(simulation) = &mut self.simulation else { return };
        let was_finished = simulation.is_finished();
        simulation.tick();
        if let Err(cause) = self.things.obstruct(simulation) {
            self.remark = Some(format!("the crowd does not follow the last change: {cause}"));
        }
        // A finished scenario starts again.
        if simulation.is_finished() && !was_finished {
            self.restart();
        }
    }

    pub fn moment(&self) -> Moment {
        let mut snapshot = self.simulation.as_ref().map(Simulation::snapshot).unwrap_or_default();
        snapshot.time = self.ticks as f64 * TICK;
        Moment {
            population: snapshot.people.len(),
            snapshot,
            things: self.things.all().cloned().collect(),
            remark: self.remark.clone(),
        }
    }

    fn store_settled(&mut self, hub: &Sender<Call>) {
        let as_stored = |thing: &Thing| {
            let stored = self
                .stored
                .binary_search_by_key(&thing.id, |it| it.id)
                .map(|place| &self.stored[place]);
            stored.ok().filter(|_| !thing.is_resting).unwrap_or(thing).clone()
        };
        let settled: Vec<Thing> = self.things.all().map(as_stored).collect();
        let orders: Vec<_> = changes(&self.stored, &settled).map(|it| it.sketched()).collect();
        if !orders.is_empty() && hub.send(Call::Settled(orders)).is_ok() {
            self.stored = settled;
        }
    }
}

fn no_city(cause: &str) -> String {
    format!("the plan gives no city: {cause}")
}
