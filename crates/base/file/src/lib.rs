//! What all file formats share: one error type, text decoding, CSV tables, version checks and
//! atomic writes.
//!
//! ```
//! use flaneur_file::{AtomicFile, read_numbers};
//!
//! let folder = tempfile::tempdir()?;
//! let path = folder.path().join("points.csv");
//! AtomicFile::write_whole(&path, b"Y;X\r\n2,5;1\r\n")?;
//! assert_eq!(read_numbers(&path, ["x", "y"])?, [[1.0, 2.5]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod atomic;
mod documents;
mod error;
mod fields;
mod folders;
mod format;
mod json;
mod name;
mod numbers;
mod read;
mod table;
mod temp_file;
mod vocabulary;

pub use atomic::AtomicFile;
pub use documents::{refuse_to_replace_document, refuse_to_replace_input};
pub use error::{FileError, Place};
pub use fields::outermost_fields;
pub use folders::{cache_folder, state_folder};
pub use format::StoredFormat;
pub use json::parse_json;
pub use name::{as_url, has_extension, named_beside, without_secret};
pub use numbers::{parse_number, read_numbers};
pub use read::{decode_text, read_bytes, read_text};
pub use table::{Row, line_of_record, read_csv};
pub use vocabulary::{Field, match_fields};
