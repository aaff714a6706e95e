//! The server's limits. The limit on objects is [`flaneur_physics::Physics::MOST`].

use std::time::Duration;

/// Clients at once, watchers included.
pub const CLIENTS: usize = 64;
/// The bytes of one message from a client, and of all the assets that come with one edit.
pub const MESSAGE_BYTES: usize = 32 << 20;
/// The bytes of one message from a server, which may hold a whole plan.
pub const PLAN_BYTES: usize = 1 << 30;
/// The bytes of all assets together.
pub const ASSET_BYTES: usize = 1 << 30;
/// Messages per second from one client. A burst may hold two seconds' worth.
pub const MESSAGES_PER_SECOND: u32 = 200;
/// The elements of a plan, beyond which none can be added.
pub const ELEMENTS: usize = 2_000_000;
/// The people that a client is sent: those nearest to the middle of its view.
pub const PEOPLE: usize = 10_000;
/// The farthest distance from the view's centre at which people are sent, in metres.
pub const REACH_M: f64 = 1500.0;
/// The characters of a name.
pub const NAME_CHARS: usize = 40;
/// The selected elements that others are shown.
pub const SELECTED: usize = 1000;
/// The edits that may queue for one client. A client that falls farther behind is dropped, and
/// rejoins.
pub const BACKLOG: usize = 2048;
/// The time limit for connecting, for the WebSocket handshake and for the client's hello, each.
pub const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
/// The time after which a silent or stalled connection is dropped.
pub const IDLE_TIMEOUT: Duration = Duration::from_secs(20);
