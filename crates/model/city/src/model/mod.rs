//! What a city consists of.

mod access;
mod border;
mod building;
mod city;
mod floors;
mod heights;
mod ids;
mod junction;
mod link;
mod object;
mod object_index;
mod passing;
mod region;
mod right_of_way;
mod roadside;
mod signals;
mod slopes;

pub(crate) use access::granted_by_all;
pub use access::{Manoeuvre, WalkingAccess};
pub use border::{Border, Closure, Passage, Topology};
pub use building::{BuildingSite, Door};
pub use city::City;
pub use flaneur_plan::Problem;
pub use floors::{Floor, Floors};
pub(crate) use heights::{Carrier, GroundEdge, Heights, Profile};
pub use ids::{BorderId, BuildingId, CrossingId, DoorId, JunctionId, LinkId, ObjectId, RegionId};
pub use junction::{Arm, Crossing, Junction, JunctionForm, LaneLink};
pub(crate) use link::Taper;
pub use link::{End, LaneId, LaneObstacle, LevelCrossing, Link, LinkEnd, StreetMeeting, Stretch};
pub use object::{PlacedObject, PlacedSign, PointBarrier};
pub use passing::{Action, LaneBorder};
pub use region::{Function, Owner, Region, RegionKind, Surface, Walk};
pub use signals::{Approach, Aspect, Controller, LightGroup, Phase};
