//! What people see of one another.

use flaneur_plan::ElementId;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::limits;

/// Names somebody for as long as the server runs.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct PeerId(pub u32);

/// A point of view.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct View {
    /// Where they look from. For a map, that is straight above the target.
    pub eye: DVec3,
    /// The point in the middle of their picture.
    pub target: DVec3,
    /// How far round the target they are sent the crowd, in metres.
    pub reach: f64,
}

impl View {
    /// A view that is sent the crowd from as far as one can make it out.
    pub fn new(eye: DVec3, target: DVec3) -> Self {
        /// From the street one sees down its length.
        const LEAST_M: f64 = 150.0;
        Self { eye, target, reach: LEAST_M + 1.5 * eye.distance(target) }
    }
}

/// What somebody is at.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Presence {
    /// Without one they are sent no crowd and no objects.
    pub view: Option<View>,
    /// The point of the city that they point at.
    pub cursor: Option<DVec3>,
    /// What they have selected.
    pub selection: Vec<ElementId>,
}

impl Presence {
    /// Drops what no view could show.
    pub(crate) fn tamed(mut self) -> Self {
        let is_sound = |point: &DVec3| point.abs().cmplt(DVec3::splat(1e8)).all();
        self.view
            .take_if(|view| !(is_sound(&view.eye) && is_sound(&view.target) && view.reach >= 0.0));
        self.cursor.take_if(|cursor| !is_sound(cursor));
        self.selection.truncate(limits::SELECTED);
        self
    }
}

/// Somebody else in the city.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Peer {
    /// Who they are.
    pub id: PeerId,
    /// What they call themselves.
    pub name: String,
    /// Whether they may edit, or only watch.
    pub may_edit: bool,
    /// What they are at.
    pub presence: Presence,
}

impl Peer {
    /// The sRGB colour that everybody sees them in.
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
