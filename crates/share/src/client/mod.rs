//! A client: the handle that an app holds, and the state that it shares with its connection.

mod connection;
mod replica;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use flaneur_physics::{LooseObject, LooseObjectId};
use flaneur_plan::Plan;

use crate::change::ObjectCommand;
use crate::{Error, Peer, PeerId, Presence, TickState, lock};
use connection::ClientConnection;
pub use replica::RemoteChanges;
use replica::Replica;

/// How many of the latest ticks are kept for the app.
const MAX_TICKS: usize = 4;

/// The state of a client's connection.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The client is connected.
    #[default]
    Connected,
    /// The connection is lost, for this reason. Edits are kept until it is back.
    Rejoining(Error),
    /// The server has refused the client, which will not try again.
    Ended(Error),
}

#[derive(Default)]
struct State {
    replica: Replica,
    status: Status,
    presence: Presence,
    peers: BTreeMap<PeerId, Peer>,
    /// The latest ticks, oldest first.
    ticks: VecDeque<Arc<TickState>>,
    refusals: Vec<String>,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// A member of a shared city. Copies share one connection, which ends with the last of them.
#[derive(Clone)]
pub struct Client(Arc<Mutex<State>>);

/// Downloads a server's current plan, with its assets. The editing and the watching URL both work.
pub fn fetch(url: &str) -> Result<Plan, Error> {
    let state = Arc::default();
    ClientConnection::new(url, None, &state)?.connect()?.close(None);
    Ok(lock(&state).replica.take_whole())
}

impl Client {
    /// Connects, and waits for the plan. If the connection drops later, it rejoins by itself.
    pub fn join(url: &str, name: &str) -> Result<Self, Error> {
        let state = Arc::default();
        let mut connection = ClientConnection::new(url, Some(name.to_owned()), &state)?;
        let socket = connection.connect()?;
        std::thread::spawn(move || connection.run(socket));
        Ok(Self(state))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Sets a callback that runs on another thread whenever a message has come from the server.
    pub fn on_message(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.state().wake = Some(Arc::new(wake));
    }

    /// The state of the connection.
    pub fn status(&self) -> Status {
        self.state().status.clone()
    }

    /// Whether the client joined by the editing URL.
    pub fn may_edit(&self) -> bool {
        self.state().replica.may_edit()
    }

    /// Returns the current plan. Elements added to it get ids from this client's own block.
    pub fn plan(&self) -> Plan {
        self.state().replica.take_whole()
    }

    /// Sends whatever has changed in the plan since it was last given or submitted.
    pub fn submit(&self, plan: &Plan) {
        self.state().replica.submit(plan);
    }

    /// Applies other users' edits to `plan`, and reverts this client's refused edits. All changes
    /// to `plan` must have been submitted first.
    pub fn receive(&self, plan: &mut Plan) -> RemoteChanges {
        self.state().replica.receive(plan)
    }

    /// Whether there may be something for [`Client::receive`].
    pub fn has_edits(&self) -> bool {
        self.state().replica.has_edits()
    }

    /// Whether the server has answered all of this client's changes: each is on disk or refused.
    pub fn is_saved(&self) -> bool {
        self.state().replica.is_saved()
    }

    /// Why changes have been refused since the last call.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.state().refusals)
    }

    /// An id for a new object.
    pub fn new_id(&self) -> LooseObjectId {
        self.state().replica.new_id()
    }

    /// Releases an object. It replaces any object with the same id.
    pub fn put(&self, object: LooseObject) {
        self.state().replica.queue_command(ObjectCommand::Put(object));
    }

    /// Removes an object.
    pub fn remove(&self, id: LooseObjectId) {
        self.state().replica.queue_command(ObjectCommand::Remove(id));
    }

    /// Sets the camera, cursor and selection that peers see. The camera also decides which part of
    /// the crowd the server sends.
    pub fn set_presence(&self, presence: Presence) {
        self.state().presence = presence.sanitized();
    }

    /// The other users.
    pub fn peers(&self) -> Vec<Peer> {
        self.state().peers.values().cloned().collect()
    }

    /// The latest few ticks, oldest first.
    pub fn ticks(&self) -> Vec<Arc<TickState>> {
        self.state().ticks.iter().cloned().collect()
    }
}
