//! The messages. Each is one binary WebSocket message in postcard's encoding. A text message from
//! the server says why it hangs up, in every version.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::change::{Change, Patch};
use crate::moment::Frame;
use crate::{Peer, PeerId, Presence};

/// The version of the protocol. A server takes only clients of its own.
pub const PROTOCOL_VERSION: u32 = 1;

/// A client's own secret, by which it is known again when it rejoins.
pub(crate) type Token = [u8; 16];

/// One state of a plan: the run of the server, and the number of edits in that run.
pub(crate) type Revision = ([u8; 8], u64);

/// A client's first message. The version comes first in every version.
#[derive(Serialize, Deserialize)]
pub(crate) struct Hello {
    pub version: u32,
    pub token: Token,
    /// `None` for one that only fetches the plan, and is shown to nobody.
    pub name: Option<String>,
    /// The plan that it has already.
    pub has: Option<Revision>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request<'a> {
    /// Content that the next change names by its hash.
    Asset(#[serde(borrow)] &'a [u8]),
    /// Changes are numbered from 1, and the next is sent only when the last is done.
    Submit {
        number: u64,
        change: Cow<'a, Change>,
    },
    Presence(Presence),
    /// A frame has arrived, so another may be sent.
    Seen,
    /// Nothing has happened, but the client is there.
    Alive,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Welcome {
    pub peer: PeerId,
    /// The first of the ids that it may give to new things; `None` if it only watches.
    pub first_id: Option<u64>,
    /// The number of its last change that is on disk.
    pub done: u64,
    pub revision: Revision,
    /// The whole plan, unless the client has it.
    pub plan: Option<Patch>,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Notice<'a> {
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
    /// Those who came or changed, and those who left.
    Peers(Vec<Peer>, Vec<PeerId>),
    Frame(Box<Frame>),
    Alive,
}
