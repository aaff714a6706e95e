//! Microscopic road traffic. Vehicles drive on a city's lanes and turns, obey its signs and
//! signals, and yield to pedestrians.
//!
//! A vehicle drives only on road that it has reserved, and a reservation always ends where the
//! vehicle can stand without blocking cross traffic. Where reservations overlap, the earlier one
//! goes first. To avoid deadlock, a reservation is granted only if a search finds that the vehicle
//! can be cleared away afterwards, as in the banker's algorithm. No vehicle is teleported or removed
//! to clear a jam.
//!
//! ```
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use flaneur_traffic::{Kind, Nobody, Traffic};
//! use glam::DVec2;
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let mut traffic = Traffic::new(flaneur_city::City::build(&plan)?.into());
//! let from = traffic.network().entries().next().ok_or("no way in")?;
//! let trip = traffic.network().exits().find_map(|to| traffic.plan(Kind::Car, from, to));
//! traffic.enter(&trip.ok_or("no way out")?, &Nobody).ok_or("no room")?;
//! while !traffic.is_empty() {
//!     traffic.step(&Nobody);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod course;
mod kind;
mod network;
mod obstacle;
mod people;
mod route;
mod traffic;
mod vehicle;

pub use kind::{Kind, Section};
pub use network::{Network, Place};
pub use people::{Nobody, Pedestrian, People};
pub use route::{Halt, Service, Trip};
pub use traffic::{Arrival, Removed, STEP, State, Traffic};
pub use vehicle::{Vehicle, VehicleId};
