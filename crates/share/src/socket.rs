//! A WebSocket that one thread both reads and writes. A read gives up quickly, so that writes are not
//! delayed. The socket is non-blocking, because Winsock leaves one unusable after a timeout.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use tungstenite::handshake::{HandshakeError, HandshakeRole};
use tungstenite::protocol::WebSocketConfig;
use tungstenite::{Message, WebSocket};

use crate::{Error, limits, lock};

/// How long a read waits for bytes, which is also the longest that a message waits to be sent.
const POLL_INTERVAL: Duration = Duration::from_millis(4);
/// The idle time after which a side sends a heartbeat.
const HEARTBEAT: Duration = Duration::from_secs(2);

/// A TCP stream that records when bytes last arrived, because one large message can take longer
/// than the idle timeout.
pub(crate) struct TimedStream {
    stream: TcpStream,
    last_received: Arc<Mutex<Instant>>,
}

impl TimedStream {
    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nonblocking(true)?;
        stream.set_nodelay(true)?;
        Ok(Self { stream, last_received: Arc::new(Mutex::new(Instant::now())) })
    }

    pub fn last_received(&self) -> Arc<Mutex<Instant>> {
        Arc::clone(&self.last_received)
    }
}

/// Repeats an operation while it would block, for at most `patience`. Then it fails with `failure`.
fn retry(
    patience: Duration,
    failure: ErrorKind,
    mut operation: impl FnMut() -> io::Result<usize>,
) -> io::Result<usize> {
    let start = Instant::now();
    loop {
        match operation() {
            Err(cause)
                if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            result => return result,
        }
        if start.elapsed() >= patience {
            return Err(failure.into());
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}

impl Read for TimedStream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = retry(POLL_INTERVAL, ErrorKind::WouldBlock, || self.stream.read(buffer))?;
        *lock(&self.last_received) = Instant::now();
        Ok(count)
    }
}

impl Write for TimedStream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        retry(limits::IDLE_TIMEOUT, ErrorKind::TimedOut, || self.stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.stream.flush()
    }
}

pub(crate) fn config_with_limit(bytes: usize) -> Option<WebSocketConfig> {
    /// The read buffer's size. It is small because each read zeroes it first.
    const READ_BYTES: usize = 16 << 10;
    let config = WebSocketConfig::default().read_buffer_size(READ_BYTES);
    Some(config.max_message_size(Some(bytes)).max_frame_size(Some(bytes)))
}

/// Continues a handshake until it ends or times out.
pub(crate) fn finish_handshake<Role: HandshakeRole>(
    mut state: Result<Role::FinalResult, HandshakeError<Role>>,
) -> tungstenite::Result<Role::FinalResult> {
    let start = Instant::now();
    loop {
        match state {
            Ok(done) => return Ok(done),
            Err(HandshakeError::Failure(cause)) => return Err(cause),
            Err(_) if start.elapsed() > limits::HANDSHAKE_TIMEOUT => {
                return Err(io::Error::from(ErrorKind::TimedOut).into());
            }
            Err(HandshakeError::Interrupted(rest)) => state = rest.handshake(),
        }
    }
}

pub(crate) struct Socket<S> {
    inner: WebSocket<S>,
    last_received: Arc<Mutex<Instant>>,
    last_sent: Instant,
}

impl<S: Read + Write> Socket<S> {
    pub fn new(inner: WebSocket<S>, last_received: Arc<Mutex<Instant>>) -> Self {
        Self { inner, last_received, last_sent: Instant::now() }
    }

    /// Returns the next message, or `None` if none arrives within [`POLL_INTERVAL`].
    pub fn receive(&mut self) -> Result<Option<Message>, Error> {
        match self.inner.read() {
            Ok(Message::Close(_)) => Err(Error::Unreachable("it has hung up".into())),
            Ok(message) => Ok(Some(message)),
            Err(tungstenite::Error::Io(cause)) if cause.kind() == ErrorKind::WouldBlock => {
                let is_silent = lock(&self.last_received).elapsed() > limits::IDLE_TIMEOUT;
                if is_silent {
                    Err(Error::Unreachable("it does not answer".into()))
                } else {
                    Ok(None)
                }
            }
            Err(tungstenite::Error::Capacity(_)) => {
                let most = self.inner.get_config().max_message_size.unwrap_or(0) >> 20;
                Err(Error::Refused(format!("a message may be {most} MiB long at most")))
            }
            Err(cause) => Err(connection_error(cause)),
        }
    }

    pub fn send(&mut self, message: &impl Serialize) -> Result<(), Error> {
        let bytes =
            postcard::to_stdvec(message).map_err(|cause| Error::Malformed(cause.to_string()))?;
        self.last_sent = Instant::now();
        self.inner.send(Message::Binary(bytes.into())).map_err(connection_error)
    }

    pub fn needs_heartbeat(&self) -> bool {
        self.last_sent.elapsed() > HEARTBEAT
    }

    /// Sends the reason, if there is one, and disconnects.
    pub fn close(mut self, reason: Option<&str>) {
        /// How long to drain incoming bytes. Closing with bytes unread would reset the connection
        /// and lose the reason.
        const LINGER: Duration = Duration::from_secs(1);
        let start = Instant::now();
        // Errors are ignored, because the other side may be gone already.
        let _ = (reason.map(|reason| self.inner.send(reason.into())), self.inner.close(None));
        let mut unread = vec![0; 64 << 10];
        while reason.is_some() && start.elapsed() < LINGER {
            match self.inner.get_mut().read(&mut unread) {
                Ok(1..) => {}
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => {}
                _ => break,
            }
        }
    }
}

pub(crate) fn connection_error(cause: tungstenite::Error) -> Error {
    match cause {
        tungstenite::Error::Io(cause) => Error::Unreachable(cause.to_string()),
        cause => Error::Unreachable(cause.to_string()),
    }
}

pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    match postcard::take_from_bytes(bytes) {
        Ok((message, [])) => Ok(message),
        _ => Err(Error::Malformed("it is not a message of this protocol".into())),
    }
}
