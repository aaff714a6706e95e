//! One city that several people edit and watch at once.
//!
//! A [`Server`] puts all edits in one order, writes each to disk before it acknowledges it, and runs
//! the one simulation. A [`Client`] shows its own edits at once and takes in the others' as they
//! come. Of two edits to one element the later wins, so all copies converge.
//!
//! ```
//! use flaneur_geom::DVec2;
//! use flaneur_plan::{Object, ObjectKind, Plan};
//! use flaneur_share::{Client, Hosting, Server};
//!
//! let folder = tempfile::tempdir()?;
//! let server = Server::start(Plan::default(), Hosting::new(folder.path()))?;
//! let client = Client::join(&server.url(), "Planner")?;
//! let mut plan = client.plan();
//! plan.add(Object::new(ObjectKind::Bench, DVec2::ZERO));
//! client.submit(&plan);
//! while !client.is_saved() {
//!     std::thread::yield_now();
//! }
//! assert_eq!(flaneur_share::fetch(&server.url())?, plan);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod change;
mod client;
mod error;
#[cfg(test)]
mod fuzzing;
pub mod limits;
mod message;
mod moment;
mod presence;
mod server;
mod socket;

pub use client::{Client, Foreign, Status, fetch};
pub use error::Error;
pub use message::PROTOCOL_VERSION;
pub use moment::Moment;
pub use presence::{Peer, PeerId, Presence, View};
pub use server::{Hosting, Server};

/// A panic in one thread leaves plain data behind, which the others go on with.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

fn random<const N: usize>() -> Result<[u8; N], Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|cause| Error::Random(cause.to_string()))?;
    Ok(bytes)
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
