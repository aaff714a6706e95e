//! Who sets out, when, and where to.

mod door_to_door;
mod places;
mod sources;

pub(crate) use door_to_door::DoorToDoor;
pub(crate) use sources::Sources;

/// Nobody steps out within this many metres of someone else, who may be one step nearer by then.
const ROOM_TO_ENTER: f32 = 0.55;
