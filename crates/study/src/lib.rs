//! Measuring and recording a simulation.
//!
//! ```
//! # fn record(mut simulation: flaneur_sim::Simulation) -> std::io::Result<()> {
//! use flaneur_study::Trajectories;
//!
//! let mut trajectories = Trajectories::new(Vec::new(), 10.0)?;
//! trajectories.record(&simulation)?;
//! while simulation.time() < 60.0 {
//!     simulation.tick();
//!     trajectories.record(&simulation)?;
//! }
//! let text = trajectories.into_inner();
//! # Ok(()) }
//! ```

mod trajectories;

pub use trajectories::Trajectories;
