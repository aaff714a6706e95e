//! Draws the floors of placed meshes, and the ground that they block.

use flaneur_geom::DVec2;
use flaneur_plan::AreaKind;

use super::{Attributes, Claim, Drawing, Priority, Role, fingerprint};
use crate::{Floors, Owner};

/// The depth of the gap that a level leaves beside a joint, in metres: less than any height map
/// cell.
const ABUTMENT: f64 = 0.005;

impl Drawing {
    pub(in crate::build) fn floors(
        &mut self,
        Floors { element, blocked, floors, joints }: &Floors,
    ) {
        let mut claim = |part: &str, priority: Priority, order: u64, kind: AreaKind| {
            let piece =
                self.piece(format!("{element}/{part}"), Owner::Model(*element), Some(*element));
            Role::Claim(Claim::new(priority, order, piece, Attributes::of_area(kind)))
        };
        let obstacle = claim("foot", Priority::Solid, 0, AreaKind::Obstacle);
        let floor = claim("floor", Priority::Fork, u64::MAX, AreaKind::Square);
        blocked.iter().for_each(|polygon| self.fill(polygon, 0, obstacle));
        for it in floors {
            it.polygons.iter().for_each(|polygon| self.fill(polygon, it.level, floor));
        }
        for &(levels @ [left, right], ends @ [from, to]) in joints {
            let role = Role::Abutment { joint: fingerprint(&(element, levels)) as u64, width: 0 };
            let leftward = (to - from).normalize_or(DVec2::X).perp() * ABUTMENT;
            self.strip(&ends, &ends.map(|end| end - leftward), left, role);
            self.strip(&ends.map(|end| end + leftward), &ends, right, role);
        }
    }
}
