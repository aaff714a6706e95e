//! The doors that people come and go by, and how they and the stairs were used.

use flaneur_plan::ObjectKind;
use flaneur_world::PassageKind;
use flaneur_world::walking::Passage;
use glam::DVec2;

/// The kind and clear width of the door that a point stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DoorSize {
    pub kind: PassageKind,
    /// In metres.
    pub width: f32,
}

impl DoorSize {
    /// The door of a point about which nothing more is known.
    pub(crate) const USUAL: Self =
        Self { kind: PassageKind::Door, width: Passage::USUAL_DOOR_WIDTH };

    pub(crate) fn of(door: &flaneur_city::Door) -> Self {
        Self { kind: PassageKind::Door, width: door.width as f32 }
    }

    pub(crate) fn of_object(kind: ObjectKind) -> Self {
        match kind {
            ObjectKind::SubwayEntrance => {
                Self { kind: PassageKind::SubwayEntrance, width: kind.size().min_element() as f32 }
            }
            _ => Self::USUAL,
        }
    }
}

/// A door, exit, opening or stair, and when people went through it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PassageUse<'a> {
    /// What it is.
    pub kind: PassageKind,
    /// The name of its exit or stairs, if it has one.
    pub name: Option<&'a str>,
    /// Where it is, in the city's metres.
    pub at: DVec2,
    /// Its level; 0 is the ground.
    pub level: i8,
    /// Its clear width, in metres.
    pub width: f32,
    /// Its flow by the hand calculation of the SFPE Handbook, in persons/s.
    pub design_flow: f32,
    /// The second at which each person went through, in order.
    pub times: &'a [f32],
}
