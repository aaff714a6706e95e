//! The files that a run writes, for `run` and for each run of `compare` and `sweep`.

use std::fs::File;
use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError};
use flaneur_sim::{Scenario, TICK};
use flaneur_study::{Figures, Format, Run, Trajectories};
use serde_json::json;

use super::outputs::{self, Outputs, for_spreadsheets};
use crate::terminal;

#[derive(clap::Args, Clone, Default)]
pub struct Recording {
    /// Write everyone's positions, as text that PedPy opens or as Parquet
    #[arg(long, value_name = "FILE.txt|FILE.parquet")]
    trajectories: Option<PathBuf>,
    /// Frames per second in that file [default: 10]
    #[arg(long, value_name = "HZ", requires = "trajectories", allow_negative_numbers = true)]
    #[arg(value_parser = super::within(Trajectories::<AtomicFile>::RATES))]
    trajectory_rate: Option<f64>,
    /// Write a page with maps, flows, times and the worst spots
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the report's numbers
    #[arg(long, value_name = "FILE.json|FILE.csv")]
    pub figures: Option<PathBuf>,
    /// Write a row for each completed trip
    #[arg(long, value_name = "FILE.csv")]
    trips: Option<PathBuf>,
    /// Save the run as it is at the end, to resume it
    #[arg(long, value_name = "FILE")]
    pub save: Option<PathBuf>,
}

impl Recording {
    pub fn asks_for_measures(&self) -> bool {
        [&self.report, &self.figures, &self.trips].iter().any(|path| path.is_some())
    }

    /// The outputs of one run among many. Each name gets `-tag` before its extension, and a name
    /// without a folder goes into `folder`.
    pub fn tagged(&self, tag: &str, folder: &Path) -> Self {
        let tagged = |path: &Option<PathBuf>| {
            let path = path.as_ref()?;
            let mut name = path.file_stem().unwrap_or_default().to_owned();
            name.push(format!("-{tag}"));
            if let Some(ending) = path.extension() {
                name.extend([".".as_ref(), ending]);
            }
            Some(path.parent().filter(|it| *it != Path::new("")).unwrap_or(folder).join(name))
        };
        Self {
            trajectories: tagged(&self.trajectories),
            trajectory_rate: self.trajectory_rate,
            report: tagged(&self.report),
            figures: tagged(&self.figures),
            trips: tagged(&self.trips),
            save: tagged(&self.save),
        }
    }

    /// Each requested file, with a description that changes whenever its content would.
    pub fn listed(&self) -> impl Iterator<Item = (&Path, String)> {
        let trajectories = format!("trajectories at {} Hz", self.rate());
        let files = [
            (&self.trajectories, trajectories),
            (&self.report, "report".into()),
            (&self.figures, "figures".into()),
            (&self.trips, "trips".into()),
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
    pub fn begin(&self, scenario: &Scenario) -> anyhow::Result<Files> {
        let mut outputs = Outputs::apart_from([scenario]);
        let mut begin = |path: &Option<PathBuf>, endings| {
            path.as_ref().map(|path| outputs.begin(path, endings)).transpose()
        };
        let record = |(file, ending): (AtomicFile, &str)| {
            let path = file.path().to_owned();
            let format = if ending == "txt" { Format::Text } else { Format::Parquet };
            let trajectories = Trajectories::new(file, format, self.rate());
            trajectories.map_err(|cause| FileError::io(&path, &cause)).map(|it| (path, it))
        };
        Ok(Files {
            trajectories: begin(&self.trajectories, &["txt", "parquet"])?
                .map(record)
                .transpose()?,
            report: begin(&self.report, &["html", "htm"])?.map(|(file, _)| file),
            figures: begin(&self.figures, &["json", "csv"])?,
            trips: begin(&self.trips, &["csv"])?.map(|(file, _)| file),
            save: begin(&self.save, &[])?.map(|(file, _)| file),
        })
    }
}

/// A run's output files, created and not yet committed.
pub struct Files {
    trajectories: Option<(PathBuf, Trajectories<AtomicFile>)>,
    report: Option<AtomicFile>,
    /// The file and its extension.
    figures: Option<(AtomicFile, &'static str)>,
    trips: Option<AtomicFile>,
    save: Option<AtomicFile>,
}

impl Files {
    /// Resumes a run from the bytes of the file `saved`. If the trajectory file exists, the new one
    /// also gets the frames from before the run was saved.
    pub fn resume(&mut self, run: Run, saved: &Path, bytes: &[u8]) -> Result<Run, FileError> {
        let has_content =
            |path: &Path| path.metadata().is_ok_and(|it| it.is_file() && it.len() > 0);
        let Some((path, trajectories)) = self.trajectories.as_mut().filter(|it| has_content(&it.0))
        else {
            return run.resume(bytes).map_err(|cause| FileError::new(saved, cause));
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
            set_aside(path)?;
        } else {
            let earlier = File::open(&*path).map_err(failed)?;
            trajectories.continue_from(earlier, run.simulation()).map_err(|cause| {
                let cause = failed(cause).cause;
                FileError::new(
                    &*path,
                    format!("the resumed run cannot continue this file: {cause}"),
                )
            })?;
        }
        Ok(run)
    }

    /// Runs to the end, recording trajectories and calling `watch` after each tick.
    pub fn play(&mut self, run: &mut Run, watch: impl Fn(&Run)) -> Result<(), FileError> {
        self.record(run)?;
        while !run.is_over() {
            run.tick();
            self.record(run)?;
            watch(run);
        }
        Ok(())
    }

    fn record(&mut self, run: &Run) -> Result<(), FileError> {
        let Some((path, trajectories)) = &mut self.trajectories else { return Ok(()) };
        trajectories.record(run.simulation()).map_err(|cause| FileError::io(&*path, &cause))
    }

    pub fn finish(self, run: &Run, figures: Option<&Figures>) -> Result<(), FileError> {
        if let Some((path, trajectories)) = self.trajectories {
            trajectories.finish().map_err(|cause| FileError::io(path, &cause))?.commit()?;
        }
        if let Some(file) = self.report {
            outputs::write(file, run.report().unwrap_or_default().as_bytes())?;
        }
        if let Some(((file, ending), figures)) = self.figures.zip(figures) {
            let as_json = || format!("{:#}\n", json!(figures)).into_bytes();
            outputs::write(
                file,
                &if ending == "csv" { for_spreadsheets(figures.to_csv()) } else { as_json() },
            )?;
        }
        if let Some(file) = self.trips {
            outputs::write(file, &for_spreadsheets(run.trips_csv().unwrap_or_default()))?;
        }
        self.save.map_or(Ok(()), |file| outputs::write(file, &run.save()))
    }
}

/// Copies a trajectory file to `NAME.earlier-N.EXTENSION`, with the first number that is free.
fn set_aside(path: &Path) -> Result<(), FileError> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names =
        (1..u32::MAX).map(|number| path.with_extension(format!("earlier-{number}.{extension}")));
    let copy = names.find(|name| !name.exists()).unwrap_or_default();
    AtomicFile::write_with(&copy, |file| std::io::copy(&mut File::open(path)?, file).map(drop))?;
    terminal::note(format_args!(
        "{} is written again from the start; the other version's frames are in {}",
        path.display(),
        copy.display()
    ));
    Ok(())
}
