//! A client's connection thread, which reconnects after a drop.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::net::{TcpStream, ToSocketAddrs};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use flaneur_physics::{LooseObject, LooseObjectId};
use tungstenite::Message;
use tungstenite::http::{StatusCode, Uri};
use tungstenite::stream::MaybeTlsStream;

use super::{MAX_TICKS, State, Status};
use crate::change::{AssetContents, Change, Digest};
use crate::message::{ClientMessage, Hello, Revision, ServerMessage, Token, Welcome};
use crate::socket::{TimedStream, config_with_limit, connection_error, decode, finish_handshake};
use crate::{Error, PROTOCOL_VERSION, Presence, limits, lock};

type Socket = crate::socket::Socket<MaybeTlsStream<TimedStream>>;

/// The least time between changes or assets, which keeps a client within the server's rate limit.
const CHANGE_INTERVAL: Duration = Duration::from_millis(10);
/// The least time between presence updates, for the same reason.
const PRESENCE_INTERVAL: Duration = Duration::from_millis(50);
/// The first and the longest wait before another attempt to reconnect.
const RETRY_DELAYS: [Duration; 2] = [Duration::from_millis(50), Duration::from_secs(2)];
/// An upper bound on the bytes that a message adds to its content.
const ENVELOPE_BYTES: usize = 64;

pub(super) struct ClientConnection {
    uri: Uri,
    token: Token,
    name: Option<String>,
    state: Weak<Mutex<State>>,
    revision: Option<Revision>,
    contents: AssetContents,
    /// The change that awaits an answer. `number` is its number, or the previous change's when
    /// there is none.
    change: Option<Change>,
    number: u64,
    session: Session,
}

/// State that is reset on each reconnection.
#[derive(Default)]
struct Session {
    /// The hashes of the content that the server has.
    known: HashSet<Digest>,
    /// The subset of `known` that the server sent.
    received: HashSet<Digest>,
    objects: BTreeMap<LooseObjectId, LooseObject>,
    /// Whether the pending change has been sent on this connection.
    is_sent: bool,
    sent_at: Option<Instant>,
    presence: Option<(Presence, Instant)>,
}

impl ClientConnection {
    pub fn new(url: &str, name: Option<String>, state: &Arc<Mutex<State>>) -> Result<Self, Error> {
        let uri: Uri = url.trim().trim_end_matches('/').parse().map_err(|_| Error::Url)?;
        if !matches!(uri.scheme_str(), Some("ws" | "wss"))
            || uri.host().is_none()
            || uri.path().len() < 2
        {
            return Err(Error::Url);
        }
        let (revision, contents, change, number, session) = Default::default();
        Ok(Self {
            uri,
            token: crate::random()?,
            name,
            state: Arc::downgrade(state),
            revision,
            contents,
            change,
            number,
            session,
        })
    }

    /// Runs `change` on the shared state. Returns `None` if the app has dropped the client.
    fn with<T>(&self, change: impl FnOnce(&mut State) -> T) -> Option<T> {
        Some(change(&mut lock(&*self.state.upgrade()?)))
    }

    fn wake(&self) {
        self.with(|state| state.wake.clone()).flatten().into_iter().for_each(|wake| wake());
    }

    /// Connects, and waits for the server's welcome.
    pub fn connect(&mut self) -> Result<Socket, Error> {
        let mut socket = self.open()?;
        self.session = Session::default();
        socket.send(&Hello {
            version: PROTOCOL_VERSION,
            token: self.token,
            name: self.name.clone(),
            has: self.revision,
        })?;
        loop {
            match socket.receive()? {
                Some(Message::Text(reason)) => return Err(Error::Refused(sanitize(&reason))),
                Some(Message::Binary(bytes)) if self.handle(decode(&bytes)?, &mut socket)? => {
                    return Ok(socket);
                }
                _ if socket.needs_heartbeat() => socket.send(&ClientMessage::Heartbeat)?,
                _ => {}
            }
        }
    }

    fn open(&self) -> Result<Socket, Error> {
        let unreachable = |cause: std::io::Error| Error::Unreachable(cause.to_string());
        let host = self.uri.host().unwrap_or_default().trim_matches(['[', ']']);
        let port = self.uri.port_u16().unwrap_or(if self.uri.scheme_str() == Some("wss") {
            443
        } else {
            80
        });
        let mut stream = Err(std::io::ErrorKind::AddrNotAvailable.into());
        for address in (host, port).to_socket_addrs().map_err(unreachable)? {
            stream =
                stream.or_else(|_| TcpStream::connect_timeout(&address, limits::HANDSHAKE_TIMEOUT));
        }
        let timed = stream.and_then(TimedStream::new).map_err(unreachable)?;
        let last_received = timed.last_received();
        match finish_handshake(tungstenite::client_tls_with_config(
            &self.uri,
            timed,
            config_with_limit(limits::PLAN_BYTES),
            None,
        )) {
            Ok((socket, _)) => Ok(Socket::new(socket, last_received)),
            Err(tungstenite::Error::Http(response)) => {
                let body = response
                    .body()
                    .as_deref()
                    .map(String::from_utf8_lossy)
                    .filter(|it| !it.is_empty() && !it.contains('<'));
                let reason = body.map_or_else(|| response.status().to_string(), |it| sanitize(&it));
                Err(match response.status() {
                    StatusCode::SERVICE_UNAVAILABLE => Error::Busy(reason),
                    StatusCode::FORBIDDEN => Error::Refused(reason),
                    _ => Error::Unreachable(reason),
                })
            }
            Err(cause) => Err(connection_error(cause)),
        }
    }

    pub fn run(mut self, socket: Socket) {
        let (mut connection, mut wait) = (Ok(socket), RETRY_DELAYS[0]);
        loop {
            let status = match connection {
                Ok(mut socket) => match self.exchange_messages(&mut socket) {
                    Ok(()) => return socket.close(None),
                    Err(fault) => {
                        wait = RETRY_DELAYS[0];
                        Status::Rejoining(fault)
                    }
                },
                Err(fault @ Error::Refused(_)) => Status::Ended(fault),
                Err(fault) => Status::Rejoining(fault),
            };
            let has_ended = matches!(status, Status::Ended(_));
            let is_wanted = self
                .with(|state| (state.status, state.peers) = (status, BTreeMap::new()))
                .is_some();
            self.wake();
            if has_ended || !is_wanted {
                return;
            }
            std::thread::sleep(wait);
            (connection, wait) = (self.connect(), (wait * 2).min(RETRY_DELAYS[1]));
        }
    }

    /// Exchanges messages until the app drops the client or the connection fails.
    fn exchange_messages(&mut self, socket: &mut Socket) -> Result<(), Error> {
        while self.state.strong_count() > 0 {
            match socket.receive()? {
                Some(Message::Text(reason)) => return Err(Error::Busy(sanitize(&reason))),
                Some(Message::Binary(bytes)) => _ = self.handle(decode(&bytes)?, socket)?,
                _ => {}
            }
            self.send_change(socket)?;
            self.send_presence(socket)?;
            if socket.needs_heartbeat() {
                socket.send(&ClientMessage::Heartbeat)?;
            }
        }
        Ok(())
    }

    /// Handles one message, and returns whether it was the welcome.
    fn handle(&mut self, message: ServerMessage, socket: &mut Socket) -> Result<bool, Error> {
        let is_welcome = matches!(message, ServerMessage::Welcome(_));
        match message {
            ServerMessage::Heartbeat => return Ok(false),
            ServerMessage::Asset(content) => {
                let digest = self.contents.insert(content);
                self.session.known.insert(digest);
                self.session.received.insert(digest);
            }
            ServerMessage::Welcome(welcome) => self.take_welcome(welcome)?,
            ServerMessage::Edited(patch) => {
                let excerpt =
                    patch.read(&self.contents, limits::PLAN_BYTES).map_err(Error::Malformed)?;
                self.revision.iter_mut().for_each(|revision| revision.1 += 1);
                self.with(|state| state.replica.edited(&excerpt));
            }
            ServerMessage::Done { number, refusal } if number == self.number => {
                self.finish(refusal)
            }
            // A change that was sent again after a drop can be answered twice.
            ServerMessage::Done { .. } => {}
            ServerMessage::Peers(changed, gone) => {
                _ = self.with(|state| {
                    state.peers.retain(|id, _| !gone.contains(id));
                    state.peers.extend(changed.into_iter().map(|peer| (peer.id, peer)));
                })
            }
            ServerMessage::Frame(frame) => {
                let tick = frame
                    .read(&mut self.session.objects, &mut self.contents)
                    .map_err(Error::Malformed)?;
                self.with(|state| {
                    state.ticks.push_back(Arc::new(tick));
                    state.ticks.drain(..state.ticks.len().saturating_sub(MAX_TICKS));
                });
                socket.send(&ClientMessage::FrameAck)?;
            }
        }
        self.wake();
        Ok(is_welcome)
    }

    fn take_welcome(
        &mut self,
        Welcome { first_id, done, revision, plan, .. }: Welcome,
    ) -> Result<(), Error> {
        let whole = plan
            .map(|it| it.read(&self.contents, limits::PLAN_BYTES))
            .transpose()
            .map_err(Error::Malformed)?;
        self.revision = Some(revision);
        self.with(|state| {
            state.replica.welcome(first_id, whole.map(|it| it.plan));
            state.status = Status::Connected;
        });
        if self.change.is_some() && done >= self.number {
            self.finish(None);
        }
        Ok(())
    }

    fn finish(&mut self, refusal: Option<String>) {
        if refusal.is_some() {
            // The server did not keep the assets of a refused change.
            self.session.known.retain(|digest| self.session.received.contains(digest));
        }
        (self.change, self.session.is_sent) = (None, false);
        self.with(|state| {
            state.replica.done();
            state.refusals.extend(refusal.as_deref().map(sanitize));
        });
        self.wake();
    }

    fn send_change(&mut self, socket: &mut Socket) -> Result<(), Error> {
        if self.session.is_sent
            || self.session.sent_at.is_some_and(|at| at.elapsed() < CHANGE_INTERVAL)
        {
            return Ok(());
        }
        if self.change.is_none() {
            let next = self.with(|state| Some((state.replica.next()?, state.replica.may_edit())));
            let Some((next, may_edit)) = next.flatten() else { return Ok(()) };
            let encoded = if may_edit {
                next.encode(&mut self.contents)
            } else {
                Err("this URL is for watching only".into())
            };
            match encoded.and_then(|change| self.fits(change)) {
                Ok(change) => (self.change, self.number) = (Some(change), self.number + 1),
                Err(refusal) => self.finish(Some(refusal)),
            }
        }
        let Some(change) = &self.change else { return Ok(()) };
        for digest in
            change.digests().into_iter().filter(|digest| self.session.known.insert(*digest))
        {
            socket.send(&ClientMessage::Asset(
                self.contents.get(&digest).map_err(Error::Malformed)?,
            ))?;
            std::thread::sleep(CHANGE_INTERVAL);
        }
        (self.session.is_sent, self.session.sent_at) = (true, Some(Instant::now()));
        socket.send(&ClientMessage::Submit { number: self.number, change: Cow::Borrowed(change) })
    }

    /// Refuses a change that exceeds the message limit. The server would disconnect on it, again
    /// after each reconnection.
    fn fits(&self, change: Change) -> Result<Change, String> {
        let new =
            change.digests().into_iter().filter(|digest| !self.session.known.contains(digest));
        let assets: usize =
            new.filter_map(|digest| Some(self.contents.get(&digest).ok()?.len())).sum();
        let own = postcard::to_stdvec(&change).map_err(|cause| cause.to_string())?.len();
        let fits = assets.max(own) + ENVELOPE_BYTES <= limits::MESSAGE_BYTES;
        fits.then_some(change).ok_or_else(|| {
            format!(
                "an edit, and its assets, may each be {} MiB at most",
                limits::MESSAGE_BYTES >> 20
            )
        })
    }

    fn send_presence(&mut self, socket: &mut Socket) -> Result<(), Error> {
        let last = self.session.presence.as_ref();
        if last.is_some_and(|(_, at)| at.elapsed() < PRESENCE_INTERVAL) {
            return Ok(());
        }
        let changed = self.with(|state| {
            (last.map(|it| &it.0) != Some(&state.presence)).then(|| state.presence.clone())
        });
        let Some(presence) = changed.flatten() else { return Ok(()) };
        self.session.presence = Some((presence.clone(), Instant::now()));
        socket.send(&ClientMessage::Presence(presence))
    }
}

/// Truncates a server's text and removes control characters, so that it is safe to print.
fn sanitize(text: &str) -> String {
    text.trim().chars().filter(|it| !it.is_control()).take(300).collect()
}
