//! A simulation: who sets out when and where to, the tick, and what can be read from it.
//!
//! ```
//! # fn watch(city: std::sync::Arc<flaneur_city::City>) -> Result<(), flaneur_sim::Error> {
//! use flaneur_sim::{Options, Simulation};
//!
//! let mut options = Options::default();
//! options.people = Some(500);
//! let mut simulation = Simulation::new(city, &options)?;
//! while simulation.time() < 60.0 {
//!     simulation.tick();
//! }
//! for person in simulation.snapshot().people {
//!     println!("{} is at {}", person.id, person.position);
//! }
//! # Ok(()) }
//! ```

mod chance;
mod demand;
mod error;
mod events;
mod gazetteer;
mod lights;
mod roads;
pub mod scenario;
mod simulation;
mod snapshot;
mod trips;

pub use demand::{Doors, Legend};
pub use error::Error;
pub use flaneur_crowd::{Activity, Backend};
pub use flaneur_nav::Obstacle;
pub use flaneur_traffic::{Kind, Section, Vehicle, VehicleId};
pub use lights::Light;
pub use roads::MAX_VEHICLES;
pub use scenario::Scenario;
pub use simulation::{LONGEST_RUN, MAX_PEOPLE, Options, Simulation, Successor, TICK};
pub use snapshot::{Counts, Person, Snapshot, Summary};
pub use trips::{Ending, Itinerary, Outcome, TripKey};
