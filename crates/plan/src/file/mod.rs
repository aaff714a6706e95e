//! Reading and writing files: the plan's own, and what every other format needs too.

mod atomic;
mod error;
mod format;
mod numbers;
mod read;
mod rows;
mod url;

pub use atomic::AtomicFile;
pub use error::{FileError, Place};
pub use format::FORMAT_VERSION;
pub use numbers::read_numbers;
pub use read::{decode_text, read_bytes, read_text};
pub use rows::csv_rows;
pub use url::{as_url, without_secret};
