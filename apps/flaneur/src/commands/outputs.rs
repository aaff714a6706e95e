//! The files that a simulating command writes.

use std::path::Path;

use anyhow::{Context, ensure};
use flaneur_file::{AtomicFile, FileError, refuse_to_replace_document};
use flaneur_sim::Scenario;

/// The outputs of a command. Each is begun before the work, so that a bad name is told at once.
pub struct Outputs(Vec<std::path::PathBuf>);

impl Outputs {
    /// None may replace a file of these scenarios, another output, or any plan, scenario or floor scene.
    pub fn apart_from<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Self {
        Self(scenarios.into_iter().flat_map(Scenario::files).collect())
    }

    /// Begins a file whose name has one of `endings`, if any are given, and says which.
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

/// Fills a file that was begun, and gives it its name.
pub fn write(mut file: AtomicFile, bytes: &[u8]) -> Result<(), FileError> {
    std::io::Write::write_all(&mut file, bytes)
        .map_err(|cause| FileError::io(file.path(), &cause))?;
    file.commit()
}

/// Text that is not ASCII gets a byte order mark, without which Excel misreads it.
pub fn for_spreadsheets(csv: Vec<u8>) -> Vec<u8> {
    if csv.is_ascii() { csv } else { ["\u{feff}".as_bytes(), &csv].concat() }
}
