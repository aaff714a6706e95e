//! A client: the handle that an app holds, and the state that it shares with its connection.

mod link;
mod replica;

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard};

use flaneur_physics::{Thing, ThingId};
use flaneur_plan::Plan;

use crate::change::Order;
use crate::{Error, Moment, Peer, PeerId, Presence, lock};
use link::Link;
pub use replica::Foreign;
use replica::Replica;

/// The moments that are kept for an app that has not taken them.
const MOST_MOMENTS: usize = 4;

/// How a client stands with its server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// All is well.
    #[default]
    Connected,
    /// The connection is lost, for this reason. Edits are kept until it is back.
    Rejoining(Error),
    /// The server will not have it back.
    Ended(Error),
}

#[derive(Default)]
struct State {
    replica: Replica,
    status: Status,
    presence: Presence,
    peers: BTreeMap<PeerId, Peer>,
    /// The latest last.
    moments: VecDeque<Arc<Moment>>,
    refusals: Vec<String>,
    wake: Option<Arc<dyn Fn() + Send + Sync>>,
}

/// A member of a shared city. Copies share one connection, which ends with the last of them.
#[derive(Clone)]
pub struct Client(Arc<Mutex<State>>);

/// The plan that a server has now, with its assets. Either of its URLs will do.
pub fn fetch(url: &str) -> Result<Plan, Error> {
    let state = Arc::default();
    Link::new(url, None, &state)?.connect()?.close(None);
    Ok(lock(&state).replica.take_whole())
}

impl Client {
    /// Connects, and waits for the plan. If the connection drops later, it rejoins by itself.
    pub fn join(url: &str, name: &str) -> Result<Self, Error> {
        let state = Arc::default();
        let mut link = Link::new(url, Some(name.to_owned()), &state)?;
        let socket = link.connect()?;
        std::thread::spawn(move || link.run(socket));
        Ok(Self(state))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    /// Has `wake` called, from another thread, whenever something has come from the server.
    pub fn on_news(&self, wake: impl Fn() + Send + Sync + 'static) {
        self.state().wake = Some(Arc::new(wake));
    }

    /// How it stands with the server.
    pub fn status(&self) -> Status {
        self.state().status.clone()
    }

    /// Whether its URL is the one for editing.
    pub fn may_edit(&self) -> bool {
        self.state().replica.may_edit()
    }

    /// The plan to begin with. What is added to it gets ids that nobody else gives.
    pub fn plan(&self) -> Plan {
        self.state().replica.take_whole()
    }

    /// Sends whatever has changed in the plan since it was last given or submitted.
    pub fn submit(&self, plan: &Plan) {
        self.state().replica.submit(plan);
    }

    /// Brings a plan, all of whose changes have been submitted, up to date with the others' edits,
    /// and takes back those of its own that were refused.
    pub fn receive(&self, plan: &mut Plan) -> Foreign {
        self.state().replica.receive(plan)
    }

    /// Whether there may be something for [`Client::receive`].
    pub fn has_edits(&self) -> bool {
        self.state().replica.has_edits()
    }

    /// Whether the server has answered all its changes: they are on disk, or refused.
    pub fn is_saved(&self) -> bool {
        self.state().replica.is_saved()
    }

    /// Why changes have been refused since the last call.
    pub fn take_refusals(&self) -> Vec<String> {
        std::mem::take(&mut self.state().refusals)
    }

    /// An id for a new object.
    pub fn new_id(&self) -> ThingId {
        self.state().replica.new_id()
    }

    /// Lets an object go. It takes the place of any that has its id.
    pub fn put(&self, thing: Thing) {
        self.state().replica.order(Order::Put(thing));
    }

    /// Takes an object away.
    pub fn remove(&self, id: ThingId) {
        self.state().replica.order(Order::Remove(id));
    }

    /// Tells the others what this client is at, and the server which crowd to send.
    pub fn set_presence(&self, presence: Presence) {
        self.state().presence = presence.tamed();
    }

    /// The others.
    pub fn peers(&self) -> Vec<Peer> {
        self.state().peers.values().cloned().collect()
    }

    /// The last few moments, the latest last.
    pub fn moments(&self) -> Vec<Arc<Moment>> {
        self.state().moments.iter().cloned().collect()
    }
}
