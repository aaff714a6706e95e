//! How often a walker's steering is updated, and how far ahead it reacts.

/// The most steps between two steering updates among corners.
pub(crate) const MAX_STEERING_INTERVAL: f32 = 15.0;
/// The most steps between two steering updates in a lane or in the open.
pub(crate) const MAX_STEERING_INTERVAL_IN_THE_OPEN: f32 = 40.0;

/// Steering is updated after this share of the way to the next corner.
pub(crate) const UPDATE_SHARE: f32 = 0.3;
/// Steering is updated after this share of the way to an aim in a lane.
pub(crate) const UPDATE_SHARE_IN_LANE: f32 = 0.6;

/// The factor on the interval of a walker whom nobody has slowed or touched.
pub(crate) const UNDISTURBED_FACTOR: f32 = 1.8;

/// The fewest steps between two updates of such a walker, however close a corner is.
pub(crate) const MIN_STEERING_INTERVAL: f32 = 3.0;

/// The least distance to the aim, in metres, so that it is not reached between two updates.
pub(crate) const NEAREST_AIM: f32 = 1.5;

/// The distance from which a walker reacts to lights, in metres.
pub(crate) const LIGHTS_RANGE: f32 = 3.0;
/// The distance from which a walker joins the queue for a gate or lift, in metres.
pub(crate) const QUEUE_RANGE: f32 = 7.0;
