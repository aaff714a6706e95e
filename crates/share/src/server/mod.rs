//! The server, and what its threads share.
//!
//! The door accepts connections, and each has a thread of its own that reads, checks and encodes.
//! The hub orders their changes and writes them to the store. The world runs the simulation. None
//! of them ever waits for a client but that client's own.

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

/// How a city is hosted.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Hosting {
    /// The folder that keeps the edits, the objects and the secrets. A server that is started on
    /// it again, with the same plan, goes on where the last one stopped.
    pub store: PathBuf,
    /// Without one it is loopback, on the port of the last time if that is free.
    pub listen: Option<SocketAddr>,
    /// A plan's file to keep up to date.
    pub file: Option<PathBuf>,
    /// Whether new secrets take the place of the store's, so that no earlier URL works.
    pub renews_secrets: bool,
    /// What is simulated.
    pub options: flaneur_sim::Options,
    /// What objects collide as.
    pub fit: Fit,
    /// Gives a built city the floors of its placed meshes.
    pub finish: fn(Arc<City>) -> Result<Arc<City>, String>,
}

impl Hosting {
    /// On loopback, with the usual crowd.
    pub fn new(store: impl Into<PathBuf>) -> Self {
        let (listen, file, renews_secrets, options, fit) = Default::default();
        Self { store: store.into(), listen, file, renews_secrets, options, fit, finish: Ok }
    }
}

struct Shared {
    store: Mutex<Store>,
    /// All that the store holds. Replaced whole, so that reading it never holds the lock.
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
        /// Nobody may be reading them.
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
    /// For editing, and for watching.
    secrets: [String; 2],
    threads: Vec<JoinHandle<()>>,
}

impl Server {
    /// Builds the city, starts its crowd and listens. If the store holds edits of this plan, it goes
    /// on from those.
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
        // On the common threads, a tick would queue behind the building of an edited city.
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

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The URL to edit by. If it listens on all addresses, this names loopback.
    pub fn url(&self) -> String {
        self.url_with(&self.secrets[0])
    }

    /// The URL to watch by.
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

    /// The whole world at the last tick.
    pub fn moment(&self) -> Arc<Moment> {
        Arc::clone(&lock(&self.shared.moment))
    }

    /// What has happened since the last call that its host should know: who came and left, and
    /// what went wrong.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut lock(&self.shared.notes))
    }

    /// Why it has stopped by itself, as it does when the store cannot be written.
    pub fn fault(&self) -> Option<Error> {
        lock(&self.shared.fault).clone()
    }

    /// Stops it, brings the plan's file up to date, and returns the last notes.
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
