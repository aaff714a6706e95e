//! The physics of a viewer that is not in a shared city. It runs on its own thread, so drawing only
//! copies the objects' poses, however many collide.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use flaneur_city::City;
use flaneur_physics::{Fit, LooseObject, Physics};
use flaneur_sim::Simulation;

use super::ObjectCommand;

/// The most simulated seconds in one update. Time beyond that is dropped.
const MAX_UPDATE_S: f64 = 0.5;

enum PhysicsRequest {
    ObjectCommand(ObjectCommand),
    Advance(f64),
}

/// The objects' current state, or why a command was refused.
type PhysicsReply = Result<Vec<LooseObject>, String>;

pub(crate) struct PhysicsThread {
    engine: Arc<Mutex<Physics>>,
    /// The channels to the thread, which starts with the first object and ends when the sender is
    /// dropped.
    channels: Option<(Sender<PhysicsRequest>, Receiver<PhysicsReply>)>,
}

fn lock(engine: &Mutex<Physics>) -> MutexGuard<'_, Physics> {
    engine.lock().unwrap_or_else(PoisonError::into_inner)
}

impl PhysicsThread {
    pub fn new(city: Arc<City>) -> Self {
        Self { engine: Arc::new(Mutex::new(Physics::new(city, Fit::default()))), channels: None }
    }

    /// Moves the objects to a new city. Returns a hook for the new simulation to call after each
    /// tick, which makes people avoid the objects.
    pub fn move_to(&self, city: &Arc<City>) -> impl FnMut(&mut Simulation) + Send + use<> {
        lock(&self.engine).set_city(Arc::clone(city));
        let (engine, mut is_new) = (Arc::downgrade(&self.engine), true);
        move |simulation| {
            let Some(engine) = engine.upgrade() else { return };
            let mut engine = lock(&engine);
            if std::mem::take(&mut is_new) {
                engine.set_city(Arc::clone(simulation.city()));
                engine.forget_world();
            }
            engine.update_obstacles(simulation.world_mut());
        }
    }

    pub fn set_fit(&self, fit: Fit) {
        lock(&self.engine).set_fit(fit);
    }

    pub fn send_command(&mut self, send_command: ObjectCommand) {
        let (requests, _) = self.channels.get_or_insert_with(|| {
            let ((requests, inbox), (outbox, shown), engine) =
                (channel(), channel(), Arc::clone(&self.engine));
            std::thread::spawn(move || run(&engine, &inbox, &outbox));
            (requests, shown)
        });
        // If the thread has panicked, the objects stay where they are.
        let _ = requests.send(PhysicsRequest::ObjectCommand(send_command));
    }

    /// Advances by `seconds` and updates `shown`. Returns the reason if a command was refused.
    pub fn advance(&self, seconds: f64, shown: &mut Vec<LooseObject>) -> Option<String> {
        let (requests, answers) = self.channels.as_ref()?;
        requests.send(PhysicsRequest::Advance(seconds)).ok()?;
        answers.try_iter().filter_map(|answer| answer.map(|objects| *shown = objects).err()).last()
    }

    pub fn is_in_use(&self) -> bool {
        self.channels.is_some()
    }
}

fn run(
    engine: &Mutex<Physics>,
    inbox: &Receiver<PhysicsRequest>,
    outbox: &Sender<PhysicsReply>,
) -> Option<()> {
    while let Ok(first) = inbox.recv() {
        let (mut engine, mut seconds) = (lock(engine), 0.0);
        for errand in [first].into_iter().chain(inbox.try_iter()) {
            match errand {
                PhysicsRequest::Advance(more) => seconds += more,
                PhysicsRequest::ObjectCommand(ObjectCommand::Remove(id)) => _ = engine.remove(id),
                PhysicsRequest::ObjectCommand(ObjectCommand::Put(object)) => {
                    if let Err(fault) = engine.add(object) {
                        outbox.send(Err(format!("Not dropped: {fault}"))).ok()?;
                    }
                }
            }
        }
        engine.advance(f64::min(seconds, MAX_UPDATE_S));
        outbox.send(Ok(engine.all().cloned().collect())).ok()?;
    }
    None
}
