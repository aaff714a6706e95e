//! The physics of a viewer that is not in a shared city. It runs on its own thread, so drawing only
//! copies the objects' poses, however many collide.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flaneur_city::City;
use flaneur_physics::{Fit, Thing, Things};
use flaneur_sim::Simulation;

use super::Order;

/// The most simulated seconds in one update. Time beyond that is dropped.
const MOST_AT_ONCE_S: f64 = 0.5;

enum Errand {
    Order(Order),
    Advance(f64),
}

/// The objects' current state, or why a command was refused.
type Answer = Result<Vec<Thing>, String>;

pub(crate) struct Yard {
    things: Arc<Mutex<Things>>,
    /// The channels to the thread, which starts with the first object and ends when the sender is
    /// dropped.
    line: Option<(Sender<Errand>, Receiver<Answer>)>,
}

fn lock(things: &Mutex<Things>) -> MutexGuard<'_, Things> {
    things.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Yard {
    pub fn new(city: Arc<City>) -> Self {
        Self { things: Arc::new(Mutex::new(Things::new(city, Fit::default()))), line: None }
    }

    /// Moves the objects to a new city. Returns a hook for the new simulation to call after each
    /// tick, which makes people avoid the objects.
    pub fn move_to(&self, city: &Arc<City>) -> impl FnMut(&mut Simulation) + Send + use<> {
        lock(&self.things).set_city(Arc::clone(city));
        let (things, mut is_new) = (Arc::downgrade(&self.things), true);
        move |simulation| {
            let Some(things) = things.upgrade() else { return };
            let mut things = lock(&things);
            if std::mem::take(&mut is_new) {
                things.set_city(Arc::clone(simulation.city()));
                things.forget_crowd();
            }
            // The crowd began in this same city, so on failure it keeps the surface that it has.
            let _ = things.obstruct(simulation);
        }
    }

    pub fn set_fit(&self, fit: Fit) {
        lock(&self.things).set_fit(fit);
    }

    pub fn order(&mut self, order: Order) {
        let (errands, _) = self.line.get_or_insert_with(|| {
            let ((errands, inbox), (outbox, shown), things) =
                (channel(), channel(), Arc::clone(&self.things));
            std::thread::spawn(move || run(&things, &inbox, &outbox));
            (errands, shown)
        });
        // If the thread has panicked, the objects stay where they are.
        let _ = errands.send(Errand::Order(order));
    }

    /// Advances by `seconds` and updates `shown`. Returns the reason if a command was refused.
    pub fn advance(&self, seconds: f64, shown: &mut Vec<Thing>) -> Option<String> {
        let (errands, answers) = self.line.as_ref()?;
        errands.send(Errand::Advance(seconds)).ok()?;
        answers.try_iter().filter_map(|answer| answer.map(|things| *shown = things).err()).last()
    }

    pub fn is_in_use(&self) -> bool {
        self.line.is_some()
    }
}

fn run(things: &Mutex<Things>, inbox: &Receiver<Errand>, outbox: &Sender<Answer>) -> Option<()> {
    while let Ok(first) = inbox.recv() {
        let (mut things, mut seconds) = (lock(things), 0.0);
        for errand in [first].into_iter().chain(inbox.try_iter()) {
            match errand {
                Errand::Advance(more) => seconds += more,
                Errand::Order(Order::Remove(id)) => _ = things.remove(id),
                Errand::Order(Order::Put(thing)) => {
                    if let Err(fault) = things.add(thing) {
                        outbox.send(Err(format!("Not dropped: {fault}"))).ok()?;
                    }
                }
            }
        }
        things.advance(f64::min(seconds, MOST_AT_ONCE_S));
        outbox.send(Ok(things.all().cloned().collect())).ok()?;
    }
    None
}
