//! The files that a simulating command writes.

use std::path::Path;

use anyhow::{Context, ensure};
use flaneur_file::{AtomicFile, FileError, refuse_to_replace_document};
use flaneur_sim::Scenario;

/// Creates output files, and refuses names that would replace an input or each other.
///
/// Files are created before the work starts, so that a bad name is reported at once.
pub struct Outputs(Vec<std::path::PathBuf>);

impl Outputs {
    /// Protects the files of these scenarios. Plans, scenarios and floor scenes are always
    /// protected.
    pub fn apart_from<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Self {
        Self(scenarios.into_iter().flat_map(Scenario::files).collect())
    }

    /// Creates a file, and returns it with the one of `extensions` that it has. A name without an
    /// extension gets the first. An empty list allows any name.
    pub fn begin(
        &mut self,
        path: &Path,
        endings: &[&'static str],
    ) -> anyhow::Result<(AtomicFile, &'static str)> {
        self.0.iter().try_for_each(|other| super::keep_apart(path, other))?;
        refuse_to_replace_document(path)?;
        let absolute = std::path::absolute(path).map_err(|cause| FileError::io(path, &cause))?;
        ensure!(!self.0.contains(&absolute), "{}: two outputs have this name", path.display());
        self.0.push(absolute);
        let is_own =
            |ending: &&&str| path.extension().is_none_or(|own| own.eq_ignore_ascii_case(ending));
        let ending = endings.iter().find(is_own).or(endings.is_empty().then_some(&""));
        let ending = ending.with_context(|| {
            format!("{}: the name must end in .{}", path.display(), endings.join(" or ."))
        })?;
        Ok((AtomicFile::create(path)?, ending))
    }
}

/// Writes a created file's whole content, and commits it.
pub fn write(mut file: AtomicFile, bytes: &[u8]) -> Result<(), FileError> {
    std::io::Write::write_all(&mut file, bytes)
        .map_err(|cause| FileError::io(file.path(), &cause))?;
    file.commit()
}

/// Adds a byte order mark to CSV that is not ASCII. Excel misreads it otherwise.
pub fn for_spreadsheets(csv: Vec<u8>) -> Vec<u8> {
    if csv.is_ascii() { csv } else { ["\u{feff}".as_bytes(), &csv].concat() }
}
