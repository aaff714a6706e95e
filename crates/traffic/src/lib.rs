//! Vehicles: they drive on a city's lanes and turns, obey its signs and lights, and give way to
//! people.
//!
//! A vehicle drives only where it has a claim, and a claim always ends where it can stand without
//! being in anyone's way. Claims are served in the order in which they were made. So nobody waits
//! inside a junction for someone who waits for them, and nobody has to be taken off the road.
//!
//! ```
//! # fn drive(city: std::sync::Arc<flaneur_city::City>) -> Option<()> {
//! use flaneur_traffic::{Kind, Nobody, Traffic};
//!
//! let mut traffic = Traffic::new(city);
//! let from = traffic.network().entries().next()?;
//! let to = traffic.network().exits().last()?;
//! let trip = traffic.plan(Kind::Car, from, to)?;
//! traffic.enter(&trip, &Nobody)?;
//! while !traffic.is_empty() {
//!     traffic.step(&Nobody);
//! }
//! # Some(()) }
//! ```

mod course;
mod kind;
mod network;
mod people;
mod route;
mod traffic;
mod vehicle;

pub use kind::{Kind, Section};
pub use network::{Network, Place};
pub use people::{Nobody, Pedestrian, People};
pub use route::{Halt, Service, Trip};
pub use traffic::{Arrival, STEP, State, Traffic};
pub use vehicle::{Vehicle, VehicleId};
