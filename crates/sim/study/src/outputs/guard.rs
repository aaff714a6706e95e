//! Keeps outputs from replacing inputs or each other.

use std::path::Path;

use flaneur_file::{AtomicFile, FileError, refuse_to_replace_document, refuse_to_replace_input};
use flaneur_sim::Scenario;

/// Creates output files, and refuses names that would replace an input or each other.
///
/// Files are created before the work starts, so that a bad name is reported at once.
pub(crate) struct OutputGuard(Vec<std::path::PathBuf>);

impl OutputGuard {
    /// Protects the files of these scenarios. Plans, scenarios and floor scenes are always
    /// protected.
    pub fn protecting<'a>(scenarios: impl IntoIterator<Item = &'a Scenario>) -> Self {
        Self(scenarios.into_iter().flat_map(Scenario::files).collect())
    }

    /// Creates a file, and returns it with the one of `extensions` that it has. A name without an
    /// extension gets the first. An empty list allows any name.
    pub fn create(
        &mut self,
        path: &Path,
        extensions: &[&'static str],
    ) -> Result<(AtomicFile, &'static str), FileError> {
        self.0.iter().try_for_each(|other| refuse_to_replace_input(path, other))?;
        refuse_to_replace_document(path)?;
        let absolute = std::path::absolute(path).map_err(|cause| FileError::io(path, &cause))?;
        if self.0.contains(&absolute) {
            return Err(FileError::new(path, "two outputs have this name"));
        }
        self.0.push(absolute);
        let is_own = |extension: &&&str| {
            path.extension().is_none_or(|own| own.eq_ignore_ascii_case(extension))
        };
        let extension = extensions.iter().find(is_own).or(extensions.is_empty().then_some(&""));
        let extension = extension.ok_or_else(|| {
            FileError::new(path, format!("the name must end in .{}", extensions.join(" or .")))
        })?;
        Ok((AtomicFile::create(path)?, extension))
    }
}
