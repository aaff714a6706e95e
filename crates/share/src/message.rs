//! The protocol's messages. Each is one binary WebSocket message, encoded with postcard. In every
//! version, a text message from the server gives the reason for disconnecting.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Patch};
use crate::tick::Frame;
use crate::{Peer, PeerId, Presence};

/// The version of the protocol. A server accepts only clients of the same version.
pub const PROTOCOL_VERSION: u32 = 2;

/// A client's random secret, by which the server recognises it when it reconnects.
pub(crate) type Token = [u8; 16];

/// Identifies one state of a plan: a random id of the server's run, and the number of edits in that
/// run.
pub(crate) type Revision = ([u8; 8], u64);

/// A client's first message. The version comes first in every version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub version: u32,
    pub token: Token,
    /// `None` for a client that only fetches the plan. Peers do not see such a client.
    pub name: Option<String>,
    /// The revision of the plan that the client already has.
    pub has: Option<Revision>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ClientMessage<'a> {
    /// Content that the next change names by its hash.
    Asset(#[serde(borrow)] &'a [u8]),
    /// Changes are numbered from 1, and the next is sent only when the last is done.
    Submit {
        number: u64,
        change: Cow<'a, Change>,
    },
    Presence(Presence),
    /// Acknowledges a frame, so that another may be sent.
    FrameAck,
    /// Sent when the client has been idle, to keep the connection open.
    Heartbeat,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub peer: PeerId,
    /// The first id of the client's block, or `None` if it only watches.
    pub first_id: Option<u64>,
    /// The number of the client's last change that is on disk.
    pub done: u64,
    pub revision: Revision,
    /// The whole plan, unless the client has it.
    pub plan: Option<Patch>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum ServerMessage<'a> {
    /// Content that a later message names by its hash.
    Asset(#[serde(borrow)] &'a [u8]),
    Welcome(Welcome),
    /// The next edit, whoever made it.
    Edited(Cow<'a, Patch>),
    /// The client's change is on disk, or is refused.
    Done {
        number: u64,
        refusal: Option<String>,
    },
    /// The peers who joined or changed, and those who left.
    Peers(Vec<Peer>, Vec<PeerId>),
    Frame(Box<Frame>),
    Heartbeat,
}
