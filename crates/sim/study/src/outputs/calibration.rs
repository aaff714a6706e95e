//! The files that a calibration writes.

use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError, has_extension, refuse_to_replace_input};
use flaneur_sim::Scenario;

use super::guard::OutputGuard;
use super::write;
use crate::Calibrated;

/// A calibration's scenario and report, checked and not yet written.
pub struct CalibrationFiles {
    scenario: PathBuf,
    report: Option<AtomicFile>,
}

impl CalibrationFiles {
    /// Checks the names of the `.ron` or `.json` scenario and of the `.html` report. An existing
    /// scenario is replaced only if it is an earlier result of calibrating.
    pub fn create(
        input: &Scenario,
        output: &Path,
        report: Option<&Path>,
    ) -> Result<Self, FileError> {
        if !has_extension(output, &["ron", "json"]) {
            return Err(FileError::new(output, "the name must end in .ron or .json"));
        }
        input.files().iter().try_for_each(|other| refuse_to_replace_input(output, other))?;
        let is_result =
            || Scenario::load(output, &[]).is_ok_and(|it| it.calibration != Default::default());
        if output.exists() && !is_result() {
            let cause = "this is not a calibrated scenario, and the output would destroy it; choose another name";
            return Err(FileError::new(output, cause));
        }
        // A folder that cannot be written is reported before the work starts.
        drop(AtomicFile::create(output)?);
        let report =
            report.map(|path| OutputGuard::protecting([input]).create(path, &["html", "htm"]));
        Ok(Self { scenario: output.to_owned(), report: report.transpose()?.map(|it| it.0) })
    }

    /// Writes the files.
    pub fn finish(self, calibrated: &Calibrated) -> Result<(), FileError> {
        calibrated.scenario().moved_to(&self.scenario).save(&self.scenario)?;
        self.report.map_or(Ok(()), |file| write(file, calibrated.report().as_bytes()))
    }
}
