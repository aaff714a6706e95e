//! The error type for any file that cannot be read or written.

use std::fmt::{self, Write};
use std::io::ErrorKind;
use std::path::PathBuf;

use crate::without_secret;

/// The most characters of a cause that are shown.
const MAX_CAUSE_CHARS: usize = 1000;

/// Where in a file a fault lies.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A line, counted from 1.
    Line(usize),
    /// A line and a column, counted from 1.
    Column(usize, usize),
    /// An offset in bytes.
    Byte(u64),
    /// A named part, such as `feature 12`.
    Part(String),
}

impl Place {
    /// The line and column of a byte offset into a text.
    pub fn in_text(text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line = before.rsplit('\n').next().unwrap_or(before);
        Self::Column(before.matches('\n').count() + 1, line.chars().count() + 1)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(line) => write!(formatter, "line {line}"),
            Self::Column(line, column) => write!(formatter, "line {line}, column {column}"),
            Self::Byte(offset) => write!(formatter, "byte {offset}"),
            Self::Part(name) => formatter.write_str(name),
        }
    }
}

/// A file, a place in it, and what is wrong there.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub struct FileError {
    /// The file.
    pub path: PathBuf,
    /// The place, or `None` if the fault concerns the whole file.
    pub place: Option<Place>,
    /// What is wrong.
    pub cause: String,
    /// The operating system's error, or `None` if the fault lies in the content or the name.
    pub io_kind: Option<ErrorKind>,
}

impl FileError {
    /// A fault of the whole file.
    pub fn new(path: impl Into<PathBuf>, cause: impl ToString) -> Self {
        Self { path: path.into(), place: None, cause: cause.to_string(), io_kind: None }
    }

    /// A fault at one place.
    pub fn at(path: impl Into<PathBuf>, place: Place, cause: impl ToString) -> Self {
        Self { place: Some(place), ..Self::new(path, cause) }
    }

    /// An error from the operating system.
    pub fn io(path: impl Into<PathBuf>, cause: &std::io::Error) -> Self {
        let error = match cause.kind() {
            ErrorKind::NotFound => Self::new(path, "no such file or folder"),
            ErrorKind::IsADirectory => Self::new(path, "this is a folder, not a file"),
            ErrorKind::PermissionDenied => Self::new(path, "permission denied"),
            ErrorKind::ReadOnlyFilesystem => Self::new(path, "the disk is read-only"),
            ErrorKind::StorageFull => Self::new(path, "the disk is full"),
            ErrorKind::QuotaExceeded => Self::new(path, "the disk quota is used up"),
            ErrorKind::FileTooLarge => Self::new(path, "the disk takes no file so large"),
            _ => Self::new(path, cause),
        };
        Self { io_kind: Some(cause.kind()), ..error }
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: ", without_secret(&self.path).display())?;
        if let Some(place) = &self.place {
            write!(formatter, "{place}: ")?;
        }
        // A cause may quote its file. Strip control characters and limit the length, to protect the
        // terminal.
        let mut letters = self.cause.chars().map(|it| if it.is_control() { ' ' } else { it });
        letters.by_ref().take(MAX_CAUSE_CHARS).try_for_each(|it| formatter.write_char(it))?;
        letters.next().map_or(Ok(()), |_| formatter.write_str("..."))
    }
}
