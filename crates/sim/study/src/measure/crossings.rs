//! How long people wait at each crossing.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use flaneur_city::{City, CrossingId, Owner};
use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};
use flaneur_sim::Person;
use serde::{Deserialize, Serialize};

/// Waiting within this many metres of a crossing's centre line counts as waiting for that crossing.
const AT_KERB: f64 = 5.0;

/// One person's state near a crossing.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Approach {
    /// The last crossing that the person was on, while still near it.
    crossed: Option<CrossingId>,
    /// The seconds waited near a crossing that are not yet attributed to one.
    waited: f32,
}

/// A crossing's number of users, and their total and longest wait in seconds.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct Waits {
    pub people: u32,
    pub total: f64,
    pub longest: f64,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Crossings {
    pub used: BTreeMap<CrossingId, Waits>,
    #[serde(skip)]
    index: OnceLock<BoundsIndex<CrossingId>>,
}

impl Crossings {
    /// Records one sample of a person, who has waited `waited` seconds since the last sample.
    pub(super) fn record(
        &mut self,
        city: &City,
        person: &Person,
        waited: f32,
        approach: &mut Approach,
    ) {
        let index = self.index.get_or_init(|| {
            let all = city.crossings().iter().enumerate();
            all.filter_map(|(n, it)| {
                Some((Bounds::of(it.line.iter().copied())?.grown(AT_KERB), CrossingId::new(n)))
            })
            .collect()
        });
        let at = person.position.truncate();
        let near = index.touching(Bounds::around(at, 0.0)).map(|&id| &city[id]);
        let distances = near
            .filter(|it| it.level == person.level)
            .map(|it| (polyline::distance(&it.line, at), it.width));
        let Some((distance, width)) =
            distances.filter(|it| it.0 < AT_KERB).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            *approach = Approach::default();
            return;
        };
        approach.waited += waited;
        let region = (distance <= width / 2.0).then(|| city.region_at(at, person.level)).flatten();
        if let Some(Owner::Crossing(id)) = region.map(|region| city[region].owner) {
            let (waits, waited) =
                (self.used.entry(id).or_default(), f64::from(std::mem::take(&mut approach.waited)));
            waits.people += u32::from(approach.crossed.replace(id) != Some(id));
            waits.total += waited;
            waits.longest = waits.longest.max(waited);
        }
    }
}

/// Names a crossing by its street and position, so that edits elsewhere do not change the name.
pub(crate) fn crossing_name(city: &City, id: CrossingId) -> String {
    let crossing = &city[id];
    let at = polyline::point_at(&crossing.line, polyline::length(&crossing.line) / 2.0)
        .unwrap_or_default()
        .round()
        + 0.0;
    let crossed = crossing.crosses.iter().find_map(|(link, _)| city[*link].name.clone());
    let street = crossed.or_else(|| Some(format!("Beside {}", nearest_street(city, at)?)));
    format!("{} at {}, {}", street.as_deref().unwrap_or("Crossing"), at.x, at.y)
}

/// The name of the nearest road that has one.
fn nearest_street(city: &City, at: DVec2) -> Option<&str> {
    /// How far away a name is looked for, in metres.
    const REACH: f64 = 100.0;
    let named = city.regions_touching(Bounds::around(at, REACH)).filter_map(|id| {
        let Owner::Lane(lane) = city[id].owner else { return None };
        let name = city[lane.link].name.as_deref()?;
        Some((city[id].polygon.distance(at).to_bits(), name))
    });
    named.min().map(|it| it.1)
}
