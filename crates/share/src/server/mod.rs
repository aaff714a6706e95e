//! The server, and the state that its threads share.
//!
//! - The acceptor gives each connection a thread that reads, validates and encodes.
//! - The sequencer orders the clients' changes and writes them to the store.
//! - The rebuilder builds the city of each edited plan.
//! - The simulation thread steps the crowd and the objects in real time.
//! - The plan writer keeps the plan's file up to date.
//!
//! Only a client's own thread ever waits for that client.

mod connection;
mod door;
mod hub;
mod journal;
mod saver;
mod store;
mod world;

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;

use flaneur_city::City;
use flaneur_geom::Bounds;
use flaneur_physics::Fit;
use flaneur_plan::Plan;

use crate::change::Contents;
use crate::{Error, Moment, Peer, PeerId, lock};
use store::Store;

/// The options of a [`Server`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hosting {
    /// The folder that keeps the edits, the objects and the secrets. A server that is restarted
    /// with the same folder and plan continues where the last one stopped.
    pub store: PathBuf,
    /// The address to listen on. `None` is loopback, on the previous port if that is free.
    pub listen: Option<SocketAddr>,
    /// A plan's file to keep up to date.
    pub file: Option<PathBuf>,
    /// Whether to replace the store's secrets with new ones, so that no earlier URL works.
    pub renews_secrets: bool,
    /// What is simulated.
    pub options: flaneur_sim::Options,
    /// The collision shapes of physics objects.
    pub fit: Fit,
    /// Gives a built city the floors of its placed meshes.
    pub finish: fn(Arc<City>) -> Result<Arc<City>, String>,
}

impl Hosting {
    /// Options for listening on loopback, with the default crowd.
    pub fn new(store: impl Into<PathBuf>) -> Self {
        let (listen, file, renews_secrets, options, fit) = Default::default();
        Self { store: store.into(), listen, file, renews_secrets, options, fit, finish: Ok }
    }
}

struct Shared {
    store: Mutex<Store>,
    /// A copy of the store's asset content. It is replaced whole, so readers never hold the lock
    /// for long.
    contents: Mutex<Arc<Contents>>,
    extent: Mutex<Bounds>,
    moment: Mutex<Arc<Moment>>,
    peers: Mutex<BTreeMap<PeerId, Arc<Peer>>>,
    clients: AtomicUsize,
    notes: Mutex<Vec<String>>,
    /// Why the server has stopped by itself.
    fault: Mutex<Option<Error>>,
    is_stopping: AtomicBool,
}

impl Shared {
    fn is_stopping(&self) -> bool {
        self.is_stopping.load(Ordering::Relaxed)
    }

    fn fail(&self, fault: Error) {
        lock(&self.fault).get_or_insert(fault);
        self.is_stopping.store(true, Ordering::Relaxed);
    }

    fn note(&self, note: String) {
        /// Bounds the log's memory, in case the host never reads it.
        const MOST_KEPT: usize = 1000;
        let mut notes = lock(&self.notes);
        if notes.len() < MOST_KEPT {
            notes.push(note);
        }
    }
}

/// A hosted city. Dropping it stops it.
pub struct Server {
    shared: Arc<Shared>,
    address: SocketAddr,
    /// The editing and the watching secret.
    secrets: [String; 2],
    threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Builds the city, starts its crowd and listens. If the store holds edits of this plan, the
    /// server continues from them.
    pub fn start(plan: Plan, hosting: Hosting) -> Result<Self, Error> {
        let (mut store, notes) = Store::open(plan, &hosting)?;
        let listener = listen(hosting.listen, store.state.port)?;
        let address = listener
            .local_addr()
            .map_err(|it| Error::Listen("this port".into(), it.to_string()))?;
        let (world, builder) = world::World::new(&store, &hosting)?;
        store.state.port = address.port();
        store.compact()?;
        let (peers, clients, fault, is_stopping) = Default::default();
        let secrets = store.state.secrets.clone();
        let shared = Arc::new(Shared {
            contents: Mutex::new(Arc::new(store.contents.clone())),
            extent: Mutex::new(world.extent()),
            moment: Mutex::new(Arc::new(world.moment())),
            store: Mutex::new(store),
            notes: Mutex::new(notes),
            peers,
            clients,
            fault,
            is_stopping,
        });
        let ((to_hub, calls), (to_world, orders), (to_builder, plans)) =
            (mpsc::channel(), mpsc::channel(), mpsc::channel());
        let hub = hub::Hub::new(to_world.clone(), to_builder)?;
        let (door, saver) = (
            door::Door::new(listener, &secrets, to_hub.clone()),
            hosting.file.map(saver::Saver::new),
        );
        // On the global pool, a tick would queue behind the build of an edited city.
        let pool = rayon::ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|cause| Error::City(cause.to_string()))?;
        let mut server = Self { shared, address, secrets, threads: Vec::new() };
        server.spawn(move |shared| door.run(shared));
        server.spawn(move |shared| hub.run(shared, &calls));
        server.spawn(move |shared| pool.install(move || world.run(shared, &orders, &to_hub)));
        server.spawn(move |_| builder.run(&plans, &to_world));
        saver.into_iter().for_each(|saver| server.spawn(move |shared| saver.run(shared)));
        Ok(server)
    }

    fn spawn(&mut self, work: impl FnOnce(&Arc<Shared>) + Send + 'static) {
        let shared = Arc::clone(&self.shared);
        self.threads.push(std::thread::spawn(move || {
            if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| work(&shared))).is_err() {
                shared.fail(Error::City("the server stopped on an internal fault".into()));
            }
        }));
    }

    /// The address that the server listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL for editing. If the server listens on all addresses, the URL names loopback.
    pub fn url(&self) -> String {
        self.url_with(&self.secrets[0])
    }

    /// The URL for watching only.
    pub fn watching_url(&self) -> String {
        self.url_with(&self.secrets[1])
    }

    fn url_with(&self, secret: &str) -> String {
        let host = match self.address.ip() {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            host => host,
        };
        format!("ws://{}/{secret}", SocketAddr::new(host, self.address.port()))
    }

    /// The state of the whole city at the latest tick.
    pub fn moment(&self) -> Arc<Moment> {
        Arc::clone(&lock(&self.shared.moment))
    }

    /// Takes the log lines since the last call: who joined and left, and what went wrong.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.shared.notes))
    }

    /// Why the server has stopped by itself, as it does when the store cannot be written.
    pub fn fault(&self) -> Option<Error> {
        lock(&self.shared.fault).clone()
    }

    /// Stops the server, updates the plan's file, and returns the last log lines.
    pub fn stop(mut self) -> Vec<String> {
        self.halt();
        self.take_notes()
    }

    fn halt(&mut self) {
        self.shared.is_stopping.store(true, Ordering::Relaxed);
        self.threads.drain(..).for_each(|thread| drop(thread.join()));
        lock(&self.shared.store).release();
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.halt();
    }
}

fn listen(wanted: Option<SocketAddr>, last_port: u16) -> Result<TcpListener, Error> {
    let loopback = |port| SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let address = wanted.unwrap_or(loopback(0));
    let again =
        (address.port() == 0).then(|| TcpListener::bind((address.ip(), last_port)).ok()).flatten();
    let listener = again.map_or_else(|| TcpListener::bind(address), Ok);
    let listener = listener.and_then(|it| it.set_nonblocking(true).map(|()| it));
    listener.map_err(|cause| Error::Listen(address.to_string(), cause.to_string()))
}
