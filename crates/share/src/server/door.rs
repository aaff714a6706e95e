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
use super::hub::Call;
use crate::limits;
use crate::socket::{Line, Socket, shake_hands, taking};

/// How often the listener is polled for a new connection.
const GLANCE: Duration = Duration::from_millis(10);
/// The most connections that have not yet shown a secret. At the limit, the oldest is closed.
const MOST_UNKNOWN: usize = 128;

pub(super) struct Door {
    listener: TcpListener,
    /// The hashes of the editing and the watching secret. Hashes compare in constant time.
    secrets: [blake3::Hash; 2],
    hub: mpsc::Sender<Call>,
}

/// One of the [`limits::CLIENTS`] slots. Dropping it frees the slot.
struct Seat {
    shared: Arc<Shared>,
    may_edit: bool,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.shared.clients.fetch_sub(1, Ordering::Relaxed);
    }
}

struct Check<'a> {
    secrets: [blake3::Hash; 2],
    shared: &'a Arc<Shared>,
    seat: &'a mut Option<Seat>,
}

impl Door {
    pub fn new(listener: TcpListener, secrets: &[String; 2], hub: mpsc::Sender<Call>) -> Self {
        Self { listener, secrets: secrets.each_ref().map(|it| blake3::hash(it.as_bytes())), hub }
    }

    pub fn run(self, shared: &Arc<Shared>) {
        let mut unknown: VecDeque<Weak<TcpStream>> = VecDeque::new();
        while !shared.is_stopping() {
            let Ok((stream, _)) = self.listener.accept() else {
                std::thread::sleep(GLANCE);
                continue;
            };
            unknown.retain(|stream| stream.strong_count() > 0);
            if unknown.len() >= MOST_UNKNOWN {
                unknown
                    .pop_front()
                    .and_then(|it| it.upgrade())
                    .map(|it| it.shutdown(Shutdown::Both));
            }
            let stream = Arc::new(stream);
            unknown.push_back(Arc::downgrade(&stream));
            let (secrets, shared, hub) = (self.secrets, Arc::clone(shared), self.hub.clone());
            // If no thread can be started, the connection is dropped and its client tries again.
            let _ = std::thread::Builder::new().spawn(move || greet(stream, secrets, &shared, hub));
        }
    }
}

fn greet(
    stream: Arc<TcpStream>,
    secrets: [blake3::Hash; 2],
    shared: &Arc<Shared>,
    hub: mpsc::Sender<Call>,
) -> Option<()> {
    let (line, mut seat) = (stream.try_clone().and_then(Line::new).ok()?, None);
    let (heard, check) = (line.heard(), Check { secrets, shared, seat: &mut seat });
    let socket = shake_hands(tungstenite::accept_hdr_with_config(
        line,
        check,
        taking(limits::MESSAGE_BYTES),
    ))
    .ok()?;
    drop(stream);
    let seat = seat?;
    Connection::serve(Socket::new(socket, heard), seat.may_edit, shared, hub);
    Some(())
}

impl Callback for Check<'_> {
    fn on_request(self, request: &Request, response: Response) -> Result<Response, ErrorResponse> {
        let given = blake3::hash(request.uri().path().rsplit('/').next().unwrap_or("").as_bytes());
        let [may_edit, may_watch] = self.secrets.map(|secret| secret == given);
        let (status, reason) = if request.headers().contains_key("origin") {
            // Every browser sends this header, and any open web page can connect to loopback.
            (StatusCode::FORBIDDEN, "web pages may not connect".to_owned())
        } else if !(may_edit || may_watch) {
            (StatusCode::FORBIDDEN, "the secret in the URL is wrong".to_owned())
        } else {
            let seat = Seat { shared: Arc::clone(self.shared), may_edit };
            if self.shared.clients.fetch_add(1, Ordering::Relaxed) < limits::CLIENTS {
                *self.seat = Some(seat);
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
