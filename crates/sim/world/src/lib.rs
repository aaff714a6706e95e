//! The engine: a [`World`] owns the people, vehicles and obstacles in one city, and steps them.
//!
//! It knows no files and no scenarios. Scenarios, the viewer, the server and the physics all drive it
//! through the same calls.
//!
//! ```
//! use flaneur_plan::{Plan, Road, RoadClass, Side};
//! use flaneur_world::{NewPerson, Settings, World};
//! use glam::{DVec2, dvec2};
//!
//! let mut plan = Plan::default();
//! plan.add(Road::new(vec![DVec2::ZERO, DVec2::X * 100.0], RoadClass::Residential, Side::Right));
//! let mut world = World::new(flaneur_city::City::build(&plan)?.into(), Settings::default())?;
//! let goal = world.goal_at(dvec2(90.0, 4.0), 0)?;
//! let id = world.add_person(NewPerson::new(dvec2(10.0, 4.0), goal))?;
//! while world.person(id).is_some() {
//!     world.step();
//! }
//! assert!((world.time() - 80.0 / 1.34).abs() < 2.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod clock;
mod error;
mod events;
mod journeys;
mod pedestrians;
mod ranking;
mod settings;
mod signals;
mod views;
mod world;

pub use clock::STEP;
pub use error::Error;
pub use events::{Arrival, Events};
#[cfg(feature = "gpu")]
pub use flaneur_crowd::DeviceWalkers;
pub use flaneur_crowd::{Activity, Backend, Capacity, ExitId, Goal, PassageKind, WanderStrategy};
pub use flaneur_nav::{ClosureArea, Obstacle, ObstacleId, Temperament};
pub use flaneur_plan::Weekday;
pub use flaneur_traffic::{Kind, Section, Vehicle, VehicleId};
pub use journeys::{Journeys, QueueId, Stage};
pub use settings::Settings;
pub use signals::Light;
pub use views::{Counts, PeopleArrays, Person, PersonId, Snapshot};
pub use world::{Edit, MAX_PEOPLE, NewPerson, RoadUsers, World};

/// The types for planning people's trips yourself, as a demand model does. See
/// [`World::plan_trip`].
pub mod walking {
    pub use flaneur_crowd::{Exit, Exits, Passage, Stop, Trip};
    pub use flaneur_nav::{
        Area, Fixed, GroundType, Navigation, Route, Spot, Surface, USUAL_RADIUS, WALL_CLEARANCE,
        wall_clearance,
    };
}

/// The types for planning vehicles' trips yourself. See [`World::traffic`].
pub mod driving {
    pub use flaneur_traffic::{Arrival, Halt, Network, Place, Removed, Service, Traffic, Trip};
}
