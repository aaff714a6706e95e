//! What users see of one another.

use flaneur_plan::ElementId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::limits;

/// Identifies a user for as long as the server runs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct PeerId(pub u32);

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// The camera's position. For a map, it is straight above the target.
    pub eye: DVec3,
    /// The point at the centre of the picture.
    pub target: DVec3,
    /// The radius around the target within which the crowd is sent, in metres.
    pub reach: f64,
}

impl View {
    /// Creates a view whose reach covers the distance at which people can be made out.
    pub fn new(eye: DVec3, target: DVec3) -> Self {
        /// The least reach, in metres, because a camera at street level sees far along the street.
        const MIN_REACH_M: f64 = 150.0;
        Self { eye, target, reach: MIN_REACH_M + 1.5 * eye.distance(target) }
    }
}

/// A user's camera, cursor and selection.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Presence {
    /// The user's camera. Without one, the server sends no crowd and no objects.
    pub view: Option<View>,
    /// The point of the city under the user's pointer.
    pub cursor: Option<DVec3>,
    /// The selected elements.
    pub selection: Vec<ElementId>,
}

impl Presence {
    /// Drops coordinates that are out of range, and truncates the selection.
    pub(crate) fn sanitized(mut self) -> Self {
        let is_valid = |point: &DVec3| point.abs().cmplt(DVec3::splat(1e8)).all();
        self.view
            .take_if(|view| !(is_valid(&view.eye) && is_valid(&view.target) && view.reach >= 0.0));
        self.cursor.take_if(|cursor| !is_valid(cursor));
        self.selection.truncate(limits::SELECTED);
        self
    }
}

/// Another user of the shared city.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peer {
    /// The user's id.
    pub id: PeerId,
    /// The name that the user gave.
    pub name: String,
    /// Whether the user may edit, or only watch.
    pub may_edit: bool,
    /// The user's camera, cursor and selection.
    pub presence: Presence,
}

impl Peer {
    /// The user's sRGB colour, which is the same for all peers.
    pub fn color(&self) -> [u8; 3] {
        const COLORS: [[u8; 3]; 8] = [
            [214, 39, 100],
            [0, 135, 130],
            [125, 70, 200],
            [200, 100, 0],
            [40, 135, 30],
            [25, 100, 215],
            [160, 60, 50],
            [130, 120, 0],
        ];
        COLORS[self.id.0 as usize % COLORS.len()]
    }
}
