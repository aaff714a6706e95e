//! Measuring and recording simulations: figures, trajectories, reports, comparisons and sweeps.
//!
//! ```
//! use flaneur_study::Run;
//!
//! let city = flaneur_city::City::build(&flaneur_generate::town(7, 400.0)?)?;
//! let mut options = flaneur_sim::Options::default();
//! options.people = Some(100);
//! let mut run = Run::measured(city.into(), &options)?;
//! run.finish();
//! println!("{:?} s a trip", run.figures().get("travel_s.mean"));
//! assert!(run.report().is_some_and(|page| page.contains("<html")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod calibrate;
mod colour_scale;
mod compare;
mod figures;
mod findings;
mod footfall;
mod measure;
mod outputs;
mod page;
mod run;
mod statistics;
mod sweep;
mod tables;
mod trajectories;
mod verify;

pub use calibrate::{Agreement, Calibrated, FittedCount};
pub use colour_scale::{ColourClass, ColourScale};
pub use compare::{Comparison, Difference};
pub use figures::Figures;
pub use findings::{CellFinding, Findings, LinkFlow};
pub use measure::{DensityCell, DensityMap, GaugeReading, Gauges, LevelOfService};
pub use outputs::{CalibrationFiles, ComparisonFiles, OutputFiles, Outputs};
pub use page::city_maps;
pub use run::Run;
pub use statistics::Estimate;
pub use sweep::{
    Axis, Grid, RunResult, Sweep, SweepError, SweepOptions, SweepOutcome, SweepResults,
    VariantResults,
};
pub use trajectories::{Format, Recording, Subjects, Trajectories};
pub use verify::{Verdict, verify};
