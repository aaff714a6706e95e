//! Who must give way at a junction that has no traffic lights.

use std::collections::BTreeSet;

use flaneur_plan::{Direction, Sign};

use super::{Arm, City, End};

/// A stop sign within this distance of a junction applies to that junction, in metres.
const SIGN_REACH: f64 = 25.0;

impl City {
    /// Whether the traffic that arrives by an arm gives way to that of the arms that do not.
    pub fn gives_way(&self, arm: Arm) -> bool {
        let end = self[arm.link].end(arm.end);
        end.stop_line.is_some() && !self[end.junction].signalled
    }

    /// The arms whose traffic must come to a halt before it gives way.
    pub fn arms_with_stop_sign(&self) -> BTreeSet<Arm> {
        let signs = self.signs().iter().filter(|sign| sign.sign == Sign::Stop);
        let arms = signs.filter_map(|sign| {
            let end = if sign.traffic == Direction::Forward { End::Finish } else { End::Start };
            let is_near = self[sign.link].distance_from_end(end, sign.position.along) < SIGN_REACH;
            is_near.then_some(Arm { link: sign.link, end })
        });
        arms.filter(|&arm| self.gives_way(arm)).collect()
    }
}
