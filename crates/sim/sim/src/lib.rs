//! A simulation: the demand and the timed events of a scenario, driving a [`World`].
//!
//! ```
//! use flaneur_sim::{Options, Simulation};
//!
//! let city = flaneur_city::City::build(&flaneur_generate::town(7, 400.0)?)?;
//! let mut options = Options::default();
//! options.people = Some(100);
//! let mut simulation = Simulation::new(city.into(), &options)?;
//! while simulation.time() < 5.0 {
//!     simulation.tick();
//! }
//! assert!(simulation.people().any(|person| person.speed > 1.0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod demand;
mod error;
mod gazetteer;
mod passages;
mod rng;
mod roads;
pub mod scenario;
mod schedule;
mod simulation;
mod summary;
mod timeline;
mod trips;

pub use demand::{Doors, Legend};
pub use error::Error;
#[cfg(feature = "gpu")]
pub use flaneur_world::DeviceWalkers;
pub use flaneur_world::{
    Activity, Backend, Capacity, Counts, Kind, Light, MAX_PEOPLE, Obstacle, PassageKind, Person,
    STEP as TICK, Section, Snapshot, Vehicle, VehicleId, WanderStrategy, World,
};
pub use passages::PassageUse;
pub use roads::{MAX_VEHICLES, VehicleDemand, VehicleDeparture, VehicleTripKey};
pub use scenario::Scenario;
#[doc(hidden)]
pub use simulation::{Assignment, SampledTrip, Timing};
pub use simulation::{
    LONGEST_RUN, Options, PreparedEdit, ScriptedPerson, ScriptedSimulation, Simulation,
};
pub use summary::Summary;
pub use trips::{FinishedTrip, Itinerary, Outcome, TripKey};
