//! A simulation: who sets out when and where to, the tick, and what can be read from it.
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
mod lights;
mod passages;
mod rng;
mod roads;
pub mod scenario;
mod simulation;
mod snapshot;
mod timeline;
mod trips;

pub use demand::{Doors, Legend};
pub use error::Error;
#[cfg(feature = "gpu")]
pub use flaneur_crowd::DeviceWalkers;
pub use flaneur_crowd::{Activity, Backend, Capacity, PassageKind};
pub use flaneur_nav::Obstacle;
pub use flaneur_traffic::{Kind, Section, Vehicle, VehicleId};
pub use lights::Light;
pub use passages::PassageUse;
pub use roads::MAX_VEHICLES;
pub use scenario::Scenario;
pub use simulation::{LONGEST_RUN, MAX_PEOPLE, Options, Simulation, Successor, TICK};
pub use snapshot::{Counts, Person, Snapshot, Summary};
pub use trips::{FinishedTrip, Itinerary, Outcome, TripKey};
