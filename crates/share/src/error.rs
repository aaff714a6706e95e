//! Why a city cannot be hosted or joined.

use flaneur_plan::FileError;

/// Why a city cannot be hosted or joined. No message holds a secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text is not the URL of a shared city.
    #[error("a shared city's URL is ws://HOST:PORT/SECRET or wss://HOST/SECRET")]
    Url,
    /// There is no connection, or it broke.
    #[error("the server cannot be reached ({0})")]
    Unreachable(String),
    /// The server refused, and a retry would not help.
    #[error("the server refuses: {0}")]
    Refused(String),
    /// The server refused for now, and a retry may succeed.
    #[error("the server is busy: {0}")]
    Busy(String),
    /// The other side sent something that does not follow the protocol.
    #[error("a garbled message: {0}")]
    Malformed(String),
    /// The address cannot be listened on.
    #[error("cannot listen on {0}: {1}")]
    Listen(String, String),
    /// The store or the plan's file cannot be read or written.
    #[error(transparent)]
    File(#[from] FileError),
    /// The plan cannot be built into a city.
    #[error("{0}")]
    City(String),
    /// The system has no randomness to make a secret from.
    #[error("no secret can be made: {0}")]
    Random(String),
}
