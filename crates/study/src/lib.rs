//! Measuring and recording simulations: figures, trajectories, reports, comparisons and sweeps.
//!
//! ```
//! # fn study(city: std::sync::Arc<flaneur_city::City>) -> Result<(), flaneur_sim::Error> {
//! use flaneur_study::Run;
//!
//! let mut run = Run::measured(city, &flaneur_sim::Options::default())?;
//! run.finish();
//! println!("{:?}", run.figures().get("travel_s.p95"));
//! let html = run.report();
//! # Ok(()) }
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
pub use sweep::{Axis, Finished, Grid, Journal, RunId, Series, Study, Sweep, digest};
pub use trajectories::{Format, Trajectories};
pub use verify::{Verdict, verify};
