//! The files that a run or a comparison writes.

mod calibration;
mod guard;

use std::fs::File;
use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError};
use flaneur_sim::{Scenario, TICK};
use serde_json::json;

use crate::tables::with_excel_bom;
use crate::{Comparison, Figures, Format, Run, Subjects, Trajectories};
pub use calibration::CalibrationFiles;
pub(crate) use guard::OutputGuard;

const GEOJSON: &[&str] = &["geojson"];

/// The files that a run is to write. Each one's extension chooses its format.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outputs {
    /// Everyone's positions: `.txt` for PedPy, or `.parquet`.
    pub trajectories: Option<PathBuf>,
    /// The frames per second of the trajectories. `None` is one frame per tick.
    pub trajectory_rate: Option<f64>,
    /// Whose trajectories are written.
    pub trajectories_of: Subjects,
    /// The report: `.html`.
    pub report: Option<PathBuf>,
    /// The figures: `.json` or `.csv`.
    pub figures: Option<PathBuf>,
    /// A row for each completed trip: `.csv`.
    pub trips: Option<PathBuf>,
    /// The people and vehicles on each street and path: `.geojson`.
    pub footfall: Option<PathBuf>,
    /// The run's final state, from which it can be resumed.
    pub save: Option<PathBuf>,
}

impl Outputs {
    /// Whether any of the files needs a [measured](Run::measuring) run.
    pub fn needs_measurements(&self) -> bool {
        [&self.report, &self.figures, &self.trips, &self.footfall].iter().any(|path| path.is_some())
    }

    /// The outputs of one run among many. Each name gets `-tag` before its extension, and a name
    /// without a folder goes into `folder`.
    pub fn tagged(&self, tag: &str, folder: &Path) -> Self {
        let tagged = |path: &Option<PathBuf>| {
            let path = path.as_ref()?;
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{tag}"));
            if let Some(extension) = path.extension() {
                name.extend([".".as_ref(), extension]);
            }
            Some(path.parent().filter(|it| *it != Path::new("")).unwrap_or(folder).join(name))
        };
        Self {
            trajectories: tagged(&self.trajectories),
            trajectory_rate: self.trajectory_rate,
            trajectories_of: self.trajectories_of,
            report: tagged(&self.report),
            figures: tagged(&self.figures),
            trips: tagged(&self.trips),
            footfall: tagged(&self.footfall),
            save: tagged(&self.save),
        }
    }

    /// Each requested file, with a description that changes whenever its content would.
    pub(crate) fn listed(&self) -> impl Iterator<Item = (&Path, String)> {
        let trajectories = match self.trajectories_of {
            Subjects::People => format!("trajectories at {} Hz", self.rate()),
            subjects => format!("trajectories of {} at {} Hz", subjects.name(), self.rate()),
        };
        let files = [
            (&self.trajectories, trajectories),
            (&self.report, "report".into()),
            (&self.figures, "figures".into()),
            (&self.trips, "trips".into()),
            (&self.footfall, "footfall".into()),
            (&self.save, "saved run".into()),
        ];
        files.into_iter().filter_map(|(path, content)| {
            let path = path.as_deref()?;
            Some((path, format!("{}: {content}", path.file_name()?.display())))
        })
    }

    fn rate(&self) -> f64 {
        self.trajectory_rate.unwrap_or(1.0 / TICK)
    }

    /// Creates the files, so that a bad name is reported before the run starts.
    pub fn create(&self, scenario: &Scenario) -> Result<OutputFiles, FileError> {
        let mut guard = OutputGuard::protecting([scenario]);
        let mut create = |path: &Option<PathBuf>, extensions| {
            path.as_ref().map(|path| guard.create(path, extensions)).transpose()
        };
        let record = |(file, extension): (AtomicFile, &str)| {
            let path = file.path().to_owned();
            let format = if extension == "txt" { Format::Text } else { Format::Parquet };
            let trajectories = Trajectories::of(self.trajectories_of, file, format, self.rate());
            trajectories.map_err(|cause| FileError::io(&path, &cause)).map(|it| (path, it))
        };
        Ok(OutputFiles {
            trajectories: create(&self.trajectories, &["txt", "parquet"])?
                .map(record)
                .transpose()?,
            report: create(&self.report, &["html", "htm"])?.map(|(file, _)| file),
            figures: create(&self.figures, &["json", "csv"])?,
            trips: create(&self.trips, &["csv"])?.map(|(file, _)| file),
            footfall: create(&self.footfall, GEOJSON)?.map(|(file, _)| file),
            save: create(&self.save, &[])?.map(|(file, _)| file),
        })
    }
}

/// A run's output files, created and not yet committed.
pub struct OutputFiles {
    trajectories: Option<(PathBuf, Trajectories<AtomicFile>)>,
    report: Option<AtomicFile>,
    /// The file and its extension.
    figures: Option<(AtomicFile, &'static str)>,
    trips: Option<AtomicFile>,
    footfall: Option<AtomicFile>,
    save: Option<AtomicFile>,
}

impl OutputFiles {
    /// Resumes a run from the bytes of the file `saved`. If the trajectory file exists, the new one
    /// also gets the frames from before the run was saved.
    ///
    /// If another version saved the run, the trajectories are written again from the start. The old
    /// file is then kept as a copy, whose path is returned.
    pub fn resume(
        &mut self,
        run: Run,
        saved: &Path,
        bytes: &[u8],
    ) -> Result<(Run, Option<PathBuf>), FileError> {
        let has_content =
            |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        let Some((path, trajectories)) = self.trajectories.as_mut().filter(|it| has_content(&it.0))
        else {
            return Ok((run.resume(bytes).map_err(|cause| FileError::new(saved, cause))?, None));
        };
        let mut written = Ok(());
        let resumed = run.resume_watching(bytes, |run| {
            if written.is_ok() {
                written = trajectories.record(run.simulation());
            }
        });
        let run = resumed.map_err(|cause| FileError::new(saved, cause))?;
        let failed = |cause| FileError::io(&*path, &cause);
        written.map_err(failed)?;
        if run.is_walked_again() {
            // The other version's frames would not be continuous with this version's.
            return Ok((run, Some(archive(path)?)));
        }
        let earlier = File::open(&*path).map_err(failed)?;
        trajectories.continue_from(earlier, run.simulation()).map_err(|cause| {
            let cause = failed(cause).cause;
            FileError::new(&*path, format!("the resumed run cannot continue this file: {cause}"))
        })?;
        Ok((run, None))
    }

    /// Runs to the end, recording trajectories and calling `watch` after each tick.
    pub fn play(&mut self, run: &mut Run, watch: impl Fn(&Run)) -> Result<(), FileError> {
        self.try_play(run, |run| {
            watch(run);
            Ok(())
        })
    }

    /// Like [`play`](Self::play), but an error of `watch` stops the run.
    pub fn try_play<E: From<FileError>>(
        &mut self,
        run: &mut Run,
        mut watch: impl FnMut(&Run) -> Result<(), E>,
    ) -> Result<(), E> {
        self.record(run)?;
        while !run.is_over() {
            run.tick();
            self.record(run)?;
            watch(run)?;
        }
        Ok(())
    }

    fn record(&mut self, run: &Run) -> Result<(), FileError> {
        let Some((path, trajectories)) = &mut self.trajectories else { return Ok(()) };
        trajectories.record(run.simulation()).map_err(|cause| FileError::io(&*path, &cause))
    }

    /// Writes and commits the files. The figures file is written only if `figures` are given.
    pub fn finish(self, run: &Run, figures: Option<&Figures>) -> Result<(), FileError> {
        if let Some((path, trajectories)) = self.trajectories {
            trajectories.finish().map_err(|cause| FileError::io(path, &cause))?.commit()?;
        }
        if let Some(file) = self.report {
            write(file, run.report().unwrap_or_default().as_bytes())?;
        }
        if let Some(((file, extension), figures)) = self.figures.zip(figures) {
            let as_json = || format!("{:#}\n", json!(figures)).into_bytes();
            write(
                file,
                &if extension == "csv" { with_excel_bom(figures.to_csv()) } else { as_json() },
            )?;
        }
        if let Some(file) = self.trips {
            write(file, &with_excel_bom(run.trips_csv().unwrap_or_default()))?;
        }
        if let Some(file) = self.footfall {
            write(file, run.footfall().unwrap_or_default().to_string().as_bytes())?;
        }
        self.save.map_or(Ok(()), |file| write(file, &run.save()))
    }
}

/// Copies a trajectory file to `NAME.earlier-N.EXTENSION`, with the first number that is free.
fn archive(path: &Path) -> Result<PathBuf, FileError> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names =
        (1..u32::MAX).map(|number| path.with_extension(format!("earlier-{number}.{extension}")));
    let copy = names.find(|name| !name.exists()).unwrap_or_default();
    AtomicFile::write_with(&copy, |file| std::io::copy(&mut File::open(path)?, file).map(drop))?;
    Ok(copy)
}

/// A comparison's page and table of differences, created and not yet committed.
pub struct ComparisonFiles {
    page: AtomicFile,
    /// The file and its extension.
    differences: Option<(AtomicFile, &'static str)>,
    footfall: Option<AtomicFile>,
    guard: OutputGuard,
}

impl ComparisonFiles {
    /// Creates the `.html` page and, if it is wanted, the `.json` or `.csv` file of differences.
    pub fn create(
        scenarios: [&Scenario; 2],
        page: &Path,
        differences: Option<&Path>,
    ) -> Result<Self, FileError> {
        let mut guard = OutputGuard::protecting(scenarios);
        let (page, _) = guard.create(page, &["html", "htm"])?;
        let differences =
            differences.map(|path| guard.create(path, &["json", "csv"])).transpose()?;
        Ok(Self { page, differences, footfall: None, guard })
    }

    /// Creates the `.geojson` layer of the changes on each street too.
    pub fn with_footfall(mut self, path: &Path) -> Result<Self, FileError> {
        self.footfall = Some(self.guard.create(path, GEOJSON)?.0);
        Ok(self)
    }

    /// Writes and commits the files.
    pub fn finish(self, comparison: &Comparison) -> Result<(), FileError> {
        write(self.page, comparison.report().as_bytes())?;
        if let Some(file) = self.footfall {
            write(file, comparison.footfall().to_string().as_bytes())?;
        }
        match self.differences {
            Some((file, "csv")) => write(file, &with_excel_bom(comparison.to_csv())),
            Some((file, _)) => write(file, format!("{:#}\n", comparison.to_json()).as_bytes()),
            None => Ok(()),
        }
    }
}

/// Writes a created file's whole content, and commits it.
fn write(mut file: AtomicFile, bytes: &[u8]) -> Result<(), FileError> {
    std::io::Write::write_all(&mut file, bytes)
        .map_err(|cause| FileError::io(file.path(), &cause))?;
    file.commit()
}
