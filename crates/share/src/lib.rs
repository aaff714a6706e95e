//! One city that several people edit and watch at once.
//!
//! A [`Server`] puts all edits in one order, writes each to disk before it acknowledges it, and runs
//! the one simulation. A [`Client`] shows its own edits at once and takes in the others' as they
//! come. Of two edits to one element the later wins, so all copies converge.
//!
//! ```
//! use flaneur_geom::DVec2;
//! use flaneur_plan::{Object, ObjectKind, Plan};
//! use flaneur_share::{Client, ServerOptions, Server};
//!
//! let folder = tempfile::tempdir()?;
//! let server = Server::start(Plan::default(), ServerOptions::new(folder.path()))?;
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
mod defaults;
mod error;
#[cfg(test)]
mod fuzzing;
pub mod limits;
mod locking;
mod message;
mod presence;
mod server;
mod socket;
mod tick;
mod tokens;

use locking::lock;
use tokens::{hex, random};

pub use client::{Client, RemoteChanges, Status, fetch};
pub use defaults::{default_store, default_user_name};
pub use error::Error;
pub use message::PROTOCOL_VERSION;
pub use presence::{Peer, PeerId, Presence, View};
pub use server::{Server, ServerOptions};
pub use tick::TickState;
