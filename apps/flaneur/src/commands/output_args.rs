//! The flags for a run's output files, which `run`, `compare` and `sweep` share.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use flaneur_file::AtomicFile;
use flaneur_study::{Outputs, Subjects, Trajectories};

#[derive(clap::Args, Clone, Default)]
pub struct OutputArgs {
    /// Write everyone's positions, as text that PedPy opens or as Parquet
    #[arg(long, value_name = "FILE.txt|FILE.parquet")]
    trajectories: Option<PathBuf>,
    /// Frames per second in that file [default: 10]
    #[arg(long, value_name = "HZ", requires = "trajectories", allow_negative_numbers = true)]
    #[arg(value_parser = super::within(Trajectories::<AtomicFile>::RATES))]
    trajectory_rate: Option<f64>,
    /// Whose positions that file holds [default: people]
    #[arg(long, value_name = "WHO", requires = "trajectories", value_parser = subjects())]
    trajectories_of: Option<Subjects>,
    /// Write a report with maps, flows, travel times and the most crowded places
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    /// Write the report's numbers
    #[arg(long, value_name = "FILE.json|FILE.csv")]
    figures: Option<PathBuf>,
    /// Write a row for each trip that a person completed
    #[arg(long, value_name = "FILE.csv")]
    trips: Option<PathBuf>,
    /// Write a GIS layer of the people and vehicles on each street and path
    #[arg(long, value_name = "FILE.geojson")]
    footfall: Option<PathBuf>,
    /// Save the run as it is at the end, to resume it
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
}

fn subjects() -> impl TypedValueParser<Value = Subjects> {
    PossibleValuesParser::new(Subjects::CHOICES.iter().map(|it| it.name()))
        .map(|name| Subjects::named(&name).unwrap_or_default())
}

impl OutputArgs {
    pub fn outputs(&self) -> Outputs {
        let mut outputs = Outputs::default();
        outputs.trajectories.clone_from(&self.trajectories);
        outputs.trajectory_rate = self.trajectory_rate;
        outputs.trajectories_of = self.trajectories_of.unwrap_or_default();
        outputs.report.clone_from(&self.report);
        outputs.figures.clone_from(&self.figures);
        outputs.trips.clone_from(&self.trips);
        outputs.footfall.clone_from(&self.footfall);
        outputs.save.clone_from(&self.save);
        outputs
    }
}
