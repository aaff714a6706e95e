//! Walkers: people who follow routes over a city's walkable surface, avoid each other and never
//! pass a wall.
//!
//! A step reads the last state and writes the next, and each walker visits its neighbours in a
//! fixed order. So on one machine the result is the same to the bit for any number of threads.
//!
//! ```
//! use flaneur_crowd::{Crowd, STEP, Trip};
//! use flaneur_nav::{Navigation, Temperament};
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use glam::DVec2;
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let navigation = Navigation::new(flaneur_city::City::build(&plan)?.into())?;
//! let on_the_sidewalk = |x| navigation.surface().locate(DVec2::new(x, 4.0), None, 2.0);
//! let (from, to) = on_the_sidewalk(10.0).zip(on_the_sidewalk(90.0)).ok_or("no sidewalk")?;
//! let route = navigation.route(from, to, Temperament::ORDINARY).ok_or("no way")?;
//! let trip = Trip::new(&navigation, from, route).ok_or("no way")?.at_speed(1.6);
//!
//! let (mut crowd, mut seconds) = (Crowd::new(navigation.into()), 0.0);
//! crowd.add(trip);
//! while !crowd.is_empty() {
//!     crowd.step();
//!     seconds += STEP;
//! }
//! assert!((seconds - 80.0 / 1.6).abs() < 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod backend;
mod crowd;
#[cfg(feature = "gpu")]
mod device;
mod exits;
mod journey;
mod kernel;
mod parties;
mod passages;
mod route_queue;
mod rows;
mod service;
mod trip;
mod walker;

pub use backend::Backend;
pub use crowd::{Arrival, Crowd, SavedCrowd};
#[cfg(feature = "gpu")]
pub use device::DeviceWalkers;
pub use exits::{Exit, ExitId, ExitSetId, Exits, Goal, GoalPoint};
pub use journey::WanderStrategy;
pub use kernel::STEP;
pub use passages::{Capacity, Passage, PassageKind};
pub use trip::{Stop, Trip};
pub use walker::{Activity, Walker, WalkerId};
