//! Accepts connections, and admits those whose URL has a valid secret.

use std::collections::VecDeque;
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::Ordering;
use std::sync::{Arc, Weak, mpsc};
use std::time::Duration;

use tungstenite::handshake::server::{Callback, ErrorResponse, Request, Response};
use tungstenite::http::StatusCode;

use super::Shared;
use super::connection::Connection;
use super::sequencer::SequencerRequest;
use crate::limits;
use crate::socket::{Socket, TimedStream, config_with_limit, finish_handshake};

/// How often the listener is polled for a new connection.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The most connections that have not yet shown a secret. At the limit, the oldest is closed.
const MAX_UNAUTHENTICATED: usize = 128;

pub(super) struct Acceptor {
    listener: TcpListener,
    /// The hashes of the editing and the watching secret. Hashes compare in constant time.
    secrets: [blake3::Hash; 2],
    sequencer: mpsc::Sender<SequencerRequest>,
}

/// One of the [`limits::CLIENTS`] slots. Dropping it frees the slot.
struct ClientSlot {
    shared: Arc<Shared>,
    may_edit: bool,
}

impl Drop for ClientSlot {
    fn drop(&mut self) {
        self.shared.clients.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Authorizer<'a> {
    secrets: [blake3::Hash; 2],
    shared: &'a Arc<Shared>,
    slot: &'a mut Option<ClientSlot>,
}

impl Acceptor {
    pub fn new(
        listener: TcpListener,
        secrets: &[String; 2],
        sequencer: mpsc::Sender<SequencerRequest>,
    ) -> Self {
        Self {
            listener,
            secrets: secrets.each_ref().map(|it| blake3::hash(it.as_bytes())),
            sequencer,
        }
    }

    pub fn run(self, shared: &Arc<Shared>) {
        let mut unauthenticated: VecDeque<Weak<TcpStream>> = VecDeque::new();
        while !shared.is_stopping() {
            let Ok((stream, _)) = self.listener.accept() else {
                std::thread::sleep(POLL_INTERVAL);
                continue;
            };
            unauthenticated.retain(|stream| stream.strong_count() > 0);
            if unauthenticated.len() >= MAX_UNAUTHENTICATED {
                unauthenticated
                    .pop_front()
                    .and_then(|it| it.upgrade())
                    .map(|it| it.shutdown(Shutdown::Both));
            }
            let stream = Arc::new(stream);
            unauthenticated.push_back(Arc::downgrade(&stream));
            let (secrets, shared, sequencer) =
                (self.secrets, Arc::clone(shared), self.sequencer.clone());
            // If no thread can be started, the connection is dropped and its client tries again.
            let _ = std::thread::Builder::new()
                .spawn(move || greet(stream, secrets, &shared, sequencer));
        }
    }
}

fn greet(
    stream: Arc<TcpStream>,
    secrets: [blake3::Hash; 2],
    shared: &Arc<Shared>,
    sequencer: mpsc::Sender<SequencerRequest>,
) -> Option<()> {
    let (timed, mut slot) = (stream.try_clone().and_then(TimedStream::new).ok()?, None);
    let (last_received, check) =
        (timed.last_received(), Authorizer { secrets, shared, slot: &mut slot });
    let socket = finish_handshake(tungstenite::accept_hdr_with_config(
        timed,
        check,
        config_with_limit(limits::MESSAGE_BYTES),
    ))
    .ok()?;
    drop(stream);
    let slot = slot?;
    Connection::serve(Socket::new(socket, last_received), slot.may_edit, shared, sequencer);
    Some(())
}

impl Callback for Authorizer<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let given = blake3::hash(request.uri().path().rsplit('/').next().unwrap_or("").as_bytes());
        let [may_edit, may_watch] = self.secrets.map(|secret| secret == given);
        let (status, reason) = if request.headers().contains_key("origin") {
            // Every browser sends this header, and any open web page can connect to loopback.
            (StatusCode::FORBIDDEN, "web pages may not connect".to_owned())
        } else if !(may_edit || may_watch) {
            (StatusCode::FORBIDDEN, "the secret in the URL is wrong".to_owned())
        } else {
            let slot = ClientSlot { shared: Arc::clone(self.shared), may_edit };
            if self.shared.clients.fetch_add(1, Ordering::Relaxed) < limits::CLIENTS {
                *self.slot = Some(slot);
                return Ok(response);
            }
            (
                StatusCode::SERVICE_UNAVAILABLE,
                format!("it has {} clients, which is the limit", limits::CLIENTS),
            )
        };
        let length = reason.len();
        let mut refusal = ErrorResponse::new(Some(reason));
        *refusal.status_mut() = status;
        refusal.headers_mut().insert("content-length", length.into());
        Err(refusal)
    }
}
