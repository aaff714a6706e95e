//! How often people look at their route, and how far.

/// The most steps between two looks: among corners, and in a lane or the open.
pub(crate) const LONGEST_GLANCE: f32 = 15.0;
pub(crate) const LONGEST_GLANCE_IN_THE_OPEN: f32 = 40.0;

/// People look again after this share of the way to a corner, and to their aim in a lane.
pub(crate) const TRUST: f32 = 0.3;
pub(crate) const TRUST_IN_LANE: f32 = 0.6;

/// Someone whom nobody has made turn or slow keeps to their line, and looks so many times as seldom.
pub(crate) const UNDISTURBED: f32 = 1.8;

/// However close a corner is, they let so many steps pass.
pub(crate) const SHORTEST_GLANCE: f32 = 3.0;

/// The aim is at least this many metres off, so that it is not reached between two looks.
pub(crate) const NEAREST_AIM: f32 = 1.5;

/// People take note of lights, and join a line, from this many metres.
pub(crate) const NOTICE_LIGHTS: f32 = 3.0;
pub(crate) const NOTICE_LINE: f32 = 7.0;
