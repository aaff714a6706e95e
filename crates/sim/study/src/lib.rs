//! Measuring and recording simulations: figures, trajectories, reports and comparisons.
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

mod compare;
mod figures;
mod measure;
mod page;
mod run;
mod statistics;
mod sweep;
mod tables;
mod trajectories;
mod verify;

pub use compare::{Comparison, Difference};
pub use figures::Figures;
pub use measure::{Counter, Crowding, Gauges, LevelOfService, Patch};
pub use run::Run;
pub use statistics::Estimate;
pub use trajectories::{Format, Trajectories};
pub use verify::{Verdict, verify};

// The parts of `flaneur sweep`.
#[doc(hidden)]
pub use sweep::{Axis, Finished, Grid, Journal, RunId, Series, Study, Sweep, digest};
