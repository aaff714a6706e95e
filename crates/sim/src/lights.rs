//! The lights of signalled crossings, as people see them: one fixed cycle for all.

use flaneur_city::{City, Crossing, CrossingId, End};
use flaneur_crowd::Crowd;
use flaneur_plan::CrossingKind;
use xxhash_rust::xxh3::xxh3_64;

/// In seconds. The two streets of a junction each get half the cycle, less the time to clear.
const CYCLE: f64 = 60.0;
const GREEN: f64 = 26.0;

/// Each signalled crossing, with the second of the cycle at which it turns green.
pub(crate) struct Lights(Vec<(CrossingId, f64)>);

impl Lights {
    pub(crate) fn new(city: &City) -> Self {
        let all = city.crossings().iter().enumerate();
        let signalled = all.filter(|(_, crossing)| crossing.kind == CrossingKind::Signalled);
        Self(
            signalled
                .filter_map(|(n, it)| Some((CrossingId::new(n), green_from(city, it)?)))
                .collect(),
        )
    }

    pub(crate) fn switch(&self, time: f64, crowd: &mut Crowd) {
        for &(crossing, green_from) in &self.0 {
            crowd.set_red(crossing, (time - green_from).rem_euclid(CYCLE) >= GREEN);
        }
    }
}

/// Crossings over one street of a junction turn green together, and those over the other half a
/// cycle later. Junctions are not in step.
fn green_from(city: &City, crossing: &Crossing) -> Option<f64> {
    let (link, along) = crossing.crosses.first()?;
    let link = &city[*link];
    let end = if along.start < link.skeleton.length() / 2.0 { End::Start } else { End::Finish };
    let junction = &city[link.end(end).junction];
    let arm = junction.arms.first()?;
    let main = &city[arm.link].skeleton;
    let axis = main.tangent(if arm.end == End::Start { 0.0 } else { main.length() });
    let is_over_main =
        link.skeleton.tangent(along.start).dot(axis).abs() > std::f64::consts::FRAC_1_SQRT_2;
    let offset = (xxh3_64(junction.key.as_bytes()) % CYCLE as u64) as f64;
    Some(if is_over_main { offset } else { offset + CYCLE / 2.0 })
}
