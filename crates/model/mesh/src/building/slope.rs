//! Extends a wall down a hillside.
//!
//! A building's floor is at the highest ground under it. Where the ground is lower, the wall
//! follows it in steps. Each step has a street-level storey on the local ground, and extra storeys
//! between that and the building's upper floors. On a cliff it has a blank plinth instead, so that the
//! building keeps its number of storeys.

use std::ops::Range;

use flaneur_plan::Building;
use glam::DVec2;

use super::facade::Storeys;
use super::outline::Wall;

/// Where the ground drops by less than this, in metres, the wall gets only a plinth.
const PLINTH_M: f64 = 0.5;
/// Where the ground drops by more than this, in metres, the wall gets a plinth again.
const CLIFF_M: f64 = 6.5;
/// The width of a step in bays. Whole bays keep the windows aligned with those above.
const BAYS_PER_STEP: usize = 2;

pub(super) struct Step {
    /// The range of distances along the wall that the step covers.
    pub span: Range<f64>,
    /// The lowest ground height under the step.
    pub lowest: f64,
    pub street: Storeys,
    /// The storeys between the street-level storey and the top of the building's ground floor.
    pub above: Storeys,
}

pub(super) fn steps(
    wall: &Wall,
    ground: &dyn Fn(DVec2) -> f64,
    [own, upper]: [Storeys; 2],
) -> Vec<Step> {
    let (length, ground) = (wall.length(), |along: f64| ground(wall.at(along, 0.0)));
    let height = if upper.count > 0 { upper.height } else { Building::STOREY_HEIGHT };
    let step = |span: Range<f64>| {
        let [start, end] = [span.start, span.end].map(ground);
        let drop = Some(own.floor - start.max(end))
            .filter(|drop| (PLINTH_M..CLIFF_M).contains(drop))
            .unwrap_or(0.0);
        let count = (drop / height) as usize;
        Step {
            span,
            lowest: start.min(end).min(own.floor),
            street: Storeys { floor: own.floor - drop, ..own },
            above: Storeys { floor: own.top() - count as f64 * height, height, count },
        }
    };
    let along = [0.0, 0.5, 1.0].map(|fraction| ground(fraction * length));
    if along.iter().all(|it| (it - along[0]).abs() < PLINTH_M) {
        return vec![step(0.0..length)];
    }
    let bays = Storeys { height, ..upper }.bays_in(length) as usize;
    let edge = |bay: usize| length * bay.min(bays) as f64 / bays as f64;
    (0..bays).step_by(BAYS_PER_STEP).map(|bay| step(edge(bay)..edge(bay + BAYS_PER_STEP))).collect()
}

#[cfg(test)]
mod tests {
    use flaneur_geom::Polygon;

    use super::super::{Frontage, Outline, Site};
    use super::*;

    #[test]
    fn the_street_storey_stays_on_the_ground_down_a_slope_and_a_cliff_gets_a_plinth() {
        let (footprint, ground) =
            (Polygon::rectangle(DVec2::ZERO, DVec2::new(36.0, 10.0)), |at: DVec2| at.x / 3.0);
        let frontage = |_, _| Frontage::Street;
        let site = Site {
            footprint: &footprint,
            base: 12.0,
            ground: &ground,
            frontage: &frontage,
            southern: false,
            doors: &[],
            passages: &[],
        };
        let storeys = [
            Storeys { floor: 12.0, height: 3.6, count: 1 },
            Storeys { floor: 15.6, height: 3.0, count: 4 },
        ];
        for wall in &Outline::new(&footprint, &site).walls {
            for Step { lowest, street, above, .. } in steps(wall, &ground, storeys) {
                // Two bays are 6 m wide, and the ground falls by 2 m over that distance.
                let is_plinth = street.floor == 12.0 && above.count == 0;
                assert!(if lowest < 3.4 {
                    is_plinth
                } else {
                    is_plinth || street.floor - lowest < 2.01
                });
                assert!(!is_plinth || !(5.5..9.5).contains(&lowest));
                assert!((-1e-9..3.0).contains(&(above.floor - street.top())));
                assert!((above.top() - 15.6).abs() < 1e-9);
            }
        }
    }
}
