//! The tables of a GTFS feed, as rows.

use std::path::{Path, PathBuf};

use flaneur_file::{FileError, Place, decode_text, line_of_record, read_bytes};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::unpack;

pub(super) struct Archive<'a> {
    path: &'a Path,
    files: Vec<(PathBuf, Vec<u8>)>,
}

/// Seconds after the midnight at which a service day begins. It may exceed a day.
#[derive(Clone, Copy)]
pub(super) struct Time(pub u32);

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Times are below this many hours.
        const HOUR_LIMIT: u32 = 240;
        let text = <&str>::deserialize(deserializer)?;
        let parts: Option<Vec<u32>> = text.split(':').map(|it| it.parse().ok()).collect();
        match parts.as_deref() {
            Some(&[hours @ ..HOUR_LIMIT, minutes @ ..60, ref seconds @ ..])
                if matches!(seconds, [] | [..60]) =>
            {
                Ok(Self(3600 * hours + 60 * minutes + seconds.iter().sum::<u32>()))
            }
            _ => Err(D::Error::custom(format!("{text:?} is not a time such as 07:45:00"))),
        }
    }
}

/// Whether a file of an archive has a name, in any folder and letter case.
pub(super) fn is_named(file: &Path, name: &str) -> bool {
    file.file_name().is_some_and(|it| it.eq_ignore_ascii_case(name))
}

impl<'a> Archive<'a> {
    pub fn open(path: &'a Path) -> Result<Self, FileError> {
        Ok(Self { path, files: unpack::unzip(&read_bytes(path)?, &["txt"], path)? })
    }

    /// Calls `read` with each row of a table that the feed must have.
    pub fn required<T: DeserializeOwned>(
        &self,
        name: &str,
        read: impl FnMut(T) -> Result<(), String>,
    ) -> Result<(), FileError> {
        if !self.files.iter().any(|it| is_named(&it.0, name)) {
            return Err(FileError::new(self.path, format!("the feed has no {name}")));
        }
        self.optional(name, read)
    }

    /// Calls `read` with each row of a table, if the feed has it. An error from `read` is given the
    /// row's line.
    pub fn optional<T: DeserializeOwned>(
        &self,
        name: &str,
        mut read: impl FnMut(T) -> Result<(), String>,
    ) -> Result<(), FileError> {
        let file = self.files.iter().find(|it| is_named(&it.0, name));
        let Some((_, bytes)) = file.filter(|it| !it.1.trim_ascii().is_empty()) else {
            return Ok(());
        };
        let text = decode_text(bytes, &self.path.join(name))?;
        let fault = |row: &csv::StringRecord, cause: String| {
            FileError::at(self.path.join(name), Place::Line(line_of_record(&text, row)), cause)
        };
        // The format has commas, but a spreadsheet may save other separators.
        let separator = text.bytes().find(|it| b",;\t".contains(it)).unwrap_or(b',');
        let mut builder = csv::ReaderBuilder::new();
        builder.delimiter(separator);
        let mut reader = builder.flexible(true).has_headers(false).from_reader(text.as_bytes());
        let (mut row, mut headings) = (csv::StringRecord::new(), None::<csv::StringRecord>);
        while reader.read_record(&mut row).map_err(|cause| fault(&row, cause.to_string()))? {
            let mut cells = row.clone();
            cells.trim();
            match &headings {
                _ if cells.iter().all(str::is_empty) => {}
                None => headings = Some(cells.iter().map(str::to_lowercase).collect()),
                Some(headings) => {
                    // A spreadsheet leaves out the empty cells at the end of a row.
                    cells.extend(std::iter::repeat_n(
                        "",
                        headings.len().saturating_sub(cells.len()),
                    ));
                    let parsed =
                        cells.deserialize(Some(headings)).map_err(|it| describe(&it, headings));
                    parsed.and_then(&mut read).map_err(|cause| fault(&row, cause))?;
                }
            }
        }
        Ok(())
    }
}

/// The cause of an error in a row, with the heading of its column.
fn describe(error: &csv::Error, headings: &csv::StringRecord) -> String {
    let csv::ErrorKind::Deserialize { err, .. } = error.kind() else { return error.to_string() };
    match err.field().and_then(|index| headings.get(index as usize)) {
        Some(heading) => format!("{heading}: {}", err.kind()),
        None => err.kind().to_string(),
    }
}
