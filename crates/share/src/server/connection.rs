//! The server's thread for one client. All work that a client can make slow happens here.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

use tungstenite::Message;

use super::Shared;
use super::sequencer::{DecodedChange, Outbound, SequencerRequest, Submission};
use crate::change::{AssetContents, Change, Digest, Patch};
use crate::message::{ClientMessage, Hello, ServerMessage, Token};
use crate::socket::{Socket, TimedStream, decode};
use crate::tick::Frame;
use crate::{Error, PROTOCOL_VERSION, Peer, PeerId, TickState, limits, lock};

/// The most unacknowledged frames. The limit keeps frames from queuing ahead of an edit.
const FRAMES_AHEAD: u32 = 3;
/// How often a client is sent its peers' presence.
const PEERS_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Connection<'a> {
    socket: Socket<TimedStream>,
    shared: &'a Shared,
    sequencer: mpsc::Sender<SequencerRequest>,
    may_edit: bool,
    /// What peers see of this client. It is set after the welcome, if the client has a name.
    peer: Option<Peer>,
    /// The hashes of the content that the client has.
    known: HashSet<Digest>,
    /// The assets that the client has sent for its next change.
    uploads: AssetContents,
    /// Whether the sequencer has yet to answer a change from this client.
    is_waiting: bool,
    /// The rate limit's token bucket: the messages left, and when it was last refilled.
    allowance: (f64, Instant),
    shown: Arc<TickState>,
    unseen_frames: u32,
    shown_peers: (BTreeMap<PeerId, Arc<Peer>>, Instant),
}

impl<'a> Connection<'a> {
    pub fn serve(
        socket: Socket<TimedStream>,
        may_edit: bool,
        shared: &'a Shared,
        sequencer: mpsc::Sender<SequencerRequest>,
    ) {
        let (peer, known, uploads, is_waiting, shown, unseen_frames) = Default::default();
        let (allowance, shown_peers) =
            ((f64::INFINITY, Instant::now()), (BTreeMap::new(), Instant::now()));
        let mut connection = Self {
            socket,
            shared,
            sequencer,
            may_edit,
            peer,
            known,
            uploads,
            is_waiting,
            allowance,
            shown,
            unseen_frames,
            shown_peers,
        };
        let reason = match connection.exchange_messages() {
            Err(Error::Refused(reason) | Error::Busy(reason)) => Some(reason),
            Err(fault @ Error::Malformed(_)) => Some(fault.to_string()),
            _ => None,
        };
        if let Some(peer) = &connection.peer {
            lock(&shared.peers).remove(&peer.id);
            shared.log(format!(
                "{} left{}",
                peer.name,
                reason.as_ref().map_or(String::new(), |it| format!(": {it}"))
            ));
        }
        connection.socket.close(reason.as_deref());
    }

    fn exchange_messages(&mut self) -> Result<(), Error> {
        let hello = self.hello()?;
        let (outbox, outbound) = mpsc::sync_channel(limits::BACKLOG);
        let name = hello.name.as_deref().map(sanitize);
        let (token, may_edit) = (hello.token, self.may_edit && name.is_some());
        self.to_sequencer(SequencerRequest::Join { token, may_edit, has: hello.has, outbox })?;
        let Ok(Outbound::Welcome(mut welcome, plan)) = outbound.recv() else { return Ok(()) };
        if let Some(plan) = plan {
            let patch =
                Patch::whole(&plan, &mut AssetContents::default()).map_err(Error::Malformed)?;
            self.send_contents(patch.digests())?;
            welcome.plan = Some(patch);
        }
        self.may_edit = may_edit;
        self.peer = name.map(|name| Peer {
            id: welcome.peer,
            name,
            may_edit,
            presence: Default::default(),
        });
        self.socket.send(&ServerMessage::Welcome(*welcome))?;
        self.publish();
        self.peer.iter().for_each(|peer| self.shared.log(format!("{} joined", peer.name)));
        while !self.shared.is_stopping() {
            if let Some(message) = self.socket.receive()? {
                self.handle(&message, token)?;
            }
            self.forward(&outbound)?;
            self.send_peers()?;
            self.send_frame()?;
            if self.socket.needs_heartbeat() {
                self.socket.send(&ServerMessage::Heartbeat)?;
            }
        }
        Ok(())
    }

    fn hello(&mut self) -> Result<Hello, Error> {
        let start = Instant::now();
        while start.elapsed() < limits::HANDSHAKE_TIMEOUT {
            let Some(message) = self.socket.receive()? else { continue };
            let bytes = message.into_data();
            return match postcard::from_bytes::<u32>(&bytes) {
                Ok(version) if version != PROTOCOL_VERSION => Err(Error::Refused(format!(
                    "it uses version {PROTOCOL_VERSION} of the protocol, and this client version {version}"
                ))),
                _ => decode(&bytes),
            };
        }
        Err(Error::Refused("the client did not say who it is".into()))
    }

    fn to_sequencer(&self, to_sequencer: SequencerRequest) -> Result<(), Error> {
        self.sequencer.send(to_sequencer).map_err(|_| Error::Busy("it is stopping".into()))
    }

    fn handle(&mut self, message: &Message, token: Token) -> Result<(), Error> {
        let (rate, (left, counted)) = (f64::from(limits::MESSAGES_PER_SECOND), self.allowance);
        self.allowance =
            ((left + rate * counted.elapsed().as_secs_f64()).min(2.0 * rate) - 1.0, Instant::now());
        if self.allowance.0 < 0.0 {
            return Err(Error::Refused(format!(
                "a client may send {rate} messages a second at most"
            )));
        }
        let bytes = match message {
            Message::Binary(bytes) => bytes,
            Message::Text(_) => return Err(Error::Malformed("it is text".into())),
            _ => return Ok(()),
        };
        match decode(bytes)? {
            ClientMessage::Asset(_) | ClientMessage::Submit { .. } if !self.may_edit => {
                return Err(Error::Refused("this URL is for watching only".into()));
            }
            ClientMessage::Asset(content) => {
                let digest = self.uploads.insert(content);
                self.known.insert(digest);
                if self.uploads.bytes.values().map(|it| it.len()).sum::<usize>()
                    > limits::MESSAGE_BYTES
                {
                    let most = limits::MESSAGE_BYTES >> 20;
                    return Err(Error::Refused(format!(
                        "an edit may bring {most} MiB of assets at most"
                    )));
                }
            }
            ClientMessage::Submit { .. } if self.is_waiting => {
                return Err(Error::Malformed("a change came before the last was done".into()));
            }
            ClientMessage::Submit { number, change } => {
                self.submit(token, number, change.into_owned())?
            }
            ClientMessage::Presence(presence) => {
                self.peer.iter_mut().for_each(|peer| peer.presence = presence.clone().sanitized());
                self.publish();
            }
            ClientMessage::FrameAck => self.unseen_frames = self.unseen_frames.saturating_sub(1),
            ClientMessage::Heartbeat => {}
        }
        Ok(())
    }

    fn publish(&self) {
        lock(&self.shared.peers)
            .extend(self.peer.iter().map(|peer| (peer.id, Arc::new(peer.clone()))));
    }

    fn submit(&mut self, token: Token, number: u64, change: Change) -> Result<(), Error> {
        let stored = Arc::clone(&lock(&self.shared.contents));
        let mut contents = AssetContents::clone(&stored);
        contents.bytes.extend(std::mem::take(&mut self.uploads).bytes);
        let read = match &change {
            Change::Plan(patch) => patch
                .read(&contents, limits::MESSAGE_BYTES)
                .map(|it| DecodedChange::Plan(it.into())),
            Change::Objects(commands) if commands.len() > 2 * flaneur_physics::Physics::MOST => {
                Err(flaneur_physics::Error::TooMany.to_string())
            }
            Change::Objects(commands) => commands
                .iter()
                .map(|it| it.read(&mut contents))
                .collect::<Result<_, _>>()
                .map(DecodedChange::Objects),
        };
        match read {
            Ok(read) => {
                self.is_waiting = true;
                self.to_sequencer(SequencerRequest::Submit(Submission {
                    token,
                    number,
                    change,
                    read,
                    contents,
                }))
            }
            Err(refusal) => {
                self.socket.send(&ServerMessage::Done { number, refusal: Some(refusal) })
            }
        }
    }

    fn forward(&mut self, outbound: &Receiver<Outbound>) -> Result<(), Error> {
        loop {
            match outbound.try_recv() {
                Ok(Outbound::Edited(patch)) => {
                    self.send_contents(patch.digests())?;
                    self.socket.send(&ServerMessage::Edited(Cow::Borrowed(&patch)))?;
                }
                Ok(Outbound::Done(number, refusal)) => {
                    self.is_waiting = false;
                    self.socket.send(&ServerMessage::Done { number, refusal })?;
                }
                Ok(Outbound::Welcome(..)) | Err(TryRecvError::Empty) => return Ok(()),
                Err(TryRecvError::Disconnected) if self.shared.is_stopping() => return Ok(()),
                Err(TryRecvError::Disconnected) => {
                    return Err(Error::Busy(
                        "this client fell too far behind, or has joined again".into(),
                    ));
                }
            }
        }
    }

    fn send_contents(&mut self, digests: impl Iterator<Item = Digest>) -> Result<(), Error> {
        for digest in digests.filter(|digest| self.known.insert(*digest)) {
            let contents = Arc::clone(&lock(&self.shared.contents));
            self.socket
                .send(&ServerMessage::Asset(contents.get(&digest).map_err(Error::Malformed)?))?;
        }
        Ok(())
    }

    fn send_peers(&mut self) -> Result<(), Error> {
        let Some(own) =
            self.peer.as_ref().filter(|_| self.shown_peers.1.elapsed() >= PEERS_INTERVAL)
        else {
            return Ok(());
        };
        let mut now = lock(&self.shared.peers).clone();
        now.remove(&own.id);
        let before = &self.shown_peers.0;
        let is_new =
            |peer: &&Arc<Peer>| !before.get(&peer.id).is_some_and(|old| Arc::ptr_eq(old, peer));
        let changed: Vec<Peer> = now.values().filter(is_new).map(|it| Peer::clone(it)).collect();
        let gone: Vec<PeerId> = before.keys().filter(|id| !now.contains_key(id)).copied().collect();
        self.shown_peers = (now, Instant::now());
        if changed.is_empty() && gone.is_empty() {
            Ok(())
        } else {
            self.socket.send(&ServerMessage::Peers(changed, gone))
        }
    }

    fn send_frame(&mut self) -> Result<(), Error> {
        let Some(view) = self.peer.as_ref().and_then(|peer| peer.presence.view) else {
            return Ok(());
        };
        let tick = Arc::clone(&lock(&self.shared.latest_tick));
        if Arc::ptr_eq(&tick, &self.shown) || self.unseen_frames >= FRAMES_AHEAD {
            return Ok(());
        }
        let frame = Frame::of(&tick, &view, &self.shown.objects);
        (self.shown, self.unseen_frames) = (tick, self.unseen_frames + 1);
        self.send_contents(frame.digests())?;
        self.socket.send(&ServerMessage::Frame(frame.into()))
    }
}

/// Truncates a name and removes control characters, so that it is safe to print.
fn sanitize(name: &str) -> String {
    let name: String =
        name.trim().chars().filter(|it| !it.is_control()).take(limits::NAME_CHARS).collect();
    if name.is_empty() { "Guest".into() } else { name }
}
