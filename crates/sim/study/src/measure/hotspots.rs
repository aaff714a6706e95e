//! The most crowded places of a run, with names.

use flaneur_city::City;
use flaneur_geom::Bounds;
use flaneur_plan::Element;
use glam::DVec2;

use super::{CellGrid, CellReading};

/// A place where people were crowded or held up.
pub(crate) struct Hotspot {
    pub name: String,
    pub at: DVec2,
    pub level: i8,
    pub peak_density: f64,
    /// The waiting time within the hotspot's radius, in person-seconds.
    pub waiting: f64,
}

/// The densest places, each outside the radius of the denser ones.
pub(crate) fn hotspots(city: &City, grid: &CellGrid, readings: &[CellReading]) -> Vec<Hotspot> {
    const MAX_HOTSPOTS: usize = 8;
    /// A hotspot's radius, in cells.
    const REACH: f64 = 8.0;
    let mut left = readings.to_vec();
    left.sort_by(|a, b| {
        b.peak_density.total_cmp(&a.peak_density).then(b.waiting.total_cmp(&a.waiting))
    });
    let mut spots = Vec::new();
    while let Some(&worst) = left.first().filter(|_| spots.len() < MAX_HOTSPOTS) {
        let (at, level) = (grid.middle(worst.square), worst.square.0);
        let is_near = |it: &mut CellReading| {
            it.square.0 == level && grid.middle(it.square).distance(at) < REACH * grid.side
        };
        let waiting = left.extract_if(.., is_near).map(|it| it.waiting).sum();
        spots.push(Hotspot {
            name: name_at(city, at, level),
            at,
            level,
            peak_density: worst.peak_density,
            waiting,
        });
    }
    spots
}

/// The nearest street or square that has a name or, indoors, the nearest exit or connector.
fn name_at(city: &City, at: DVec2, level: i8) -> String {
    /// How far away a name is looked for, in metres.
    const REACH: f64 = 60.0;
    /// Within this distance, in metres, the hotspot takes the name without a distance.
    const ON: f64 = 4.0;
    let plan = city.plan();
    let regions = city.regions_touching(Bounds::around(at, REACH)).map(|id| &city[id]);
    let outdoors = regions
        .filter(|region| region.level == level || plan.settings.ground)
        .filter_map(|region| {
            let element = plan
                .get(region.element?)
                .filter(|it| !matches!(it, Element::Building(_) | Element::Object(_)))?;
            Some((region.polygon.distance(at), element.name()?))
        });
    let zones = plan.zones().filter(|(_, zone)| zone.level == level);
    let indoors =
        zones.filter_map(|(_, zone)| Some((zone.outline.distance(at), zone.name.as_deref()?)));
    match outdoors.chain(indoors).min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(b.1))) {
        Some((distance, name)) if distance < ON => name.to_owned(),
        Some((distance, name)) if distance < REACH => format!("{distance:.0} m from {name}"),
        _ => format!("At {:.0}, {:.0}", at.x, at.y),
    }
}
