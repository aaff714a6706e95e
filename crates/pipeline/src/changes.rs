//! Makes a scenario's changes to the streets of its city.

use flaneur_city::{City, CityBuilder, Link};
use flaneur_edit::{Exceptions, pedestrianised, with_wider_sidewalks};
use flaneur_file::{FileError, Place};
use flaneur_plan::{Attribute, Edit, ElementId, Mode, Plan, Problem, Road};
use flaneur_sim::Scenario;
use flaneur_sim::scenario::Change;

use crate::Opened;

impl Opened {
    /// Makes the scenario's `changes` in the plan, which is then no longer that of its file. A
    /// sidewalk that has no room to be as wide as asked is listed in `problems`. Fails if no street
    /// has a change's name.
    pub fn with_changes(mut self, scenario: &Scenario) -> Result<Self, FileError> {
        if scenario.changes.is_empty() {
            return Ok(self);
        }
        // Only the built city has the widths that were fitted to the buildings.
        let city = CityBuilder::default()
            .build(&self.plan)
            .map_err(|cause| FileError::new(&self.path, cause))?;
        for (number, change) in (1..).zip(&scenario.changes) {
            let parts = parts_of(&city, &change.street).map_err(|cause| {
                FileError::at(scenario.origin(), Place::Part(format!("change {number}")), cause)
            })?;
            for (id, link) in parts {
                self.problems.extend(change_part(&mut self.plan, &city, (id, link), change));
            }
        }
        Ok(Self { is_plan_file: false, ..self })
    }
}

/// The roads of a street, each with its longest link.
fn parts_of<'a>(city: &'a City, street: &str) -> Result<Vec<(ElementId, &'a Link)>, String> {
    /// Names that are less alike than this are not worth suggesting.
    const ALIKE: f64 = 0.7;
    let key = street.trim().to_lowercase();
    let streets = || city.links().iter().filter(|link| link.class.is_street());
    let is_named = |link: &&Link| {
        let source = city.plan().get(link.road).and_then(|it| it.provenance().source.as_deref());
        [link.name.as_deref(), source]
            .into_iter()
            .flatten()
            .any(|it| it.trim().to_lowercase() == key)
    };
    let mut parts: Vec<_> = streets().filter(is_named).map(|link| (link.road, link)).collect();
    parts.sort_by(|a, b| {
        a.0.cmp(&b.0).then(b.1.skeleton.length().total_cmp(&a.1.skeleton.length()))
    });
    parts.dedup_by_key(|it| it.0);
    if !parts.is_empty() {
        return Ok(parts);
    }
    let likeness =
        |name: &'a str| (strsim::normalized_damerau_levenshtein(&key, &name.to_lowercase()), name);
    let names = streets().filter_map(|link| link.name.as_deref()).map(likeness);
    let meant = names.filter(|it| it.0 >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
    let hint = meant.map(|(_, name)| format!("; did you mean {name:?}?")).unwrap_or_default();
    Err(format!("no street with a roadway is named {street:?}{hint}"))
}

/// Changes one road. Returns a problem if its sidewalks fall short.
fn change_part(
    plan: &mut Plan,
    city: &City,
    (id, link): (ElementId, &Link),
    change: &Change,
) -> Option<Problem> {
    let mut road = <&Road>::try_from(plan.get(id)?).ok()?.clone();
    let mut problem = None;
    if change.pedestrianise {
        let exceptions = Exceptions { modes: vec![Mode::Bicycle], deliveries: None };
        road.lanes.clone_from(&link.lanes);
        road = pedestrianised(&road, &exceptions, plan.settings.driving_side);
    } else if let Some(width) = change.sidewalks.filter(|_| road.class.is_street()) {
        let (lanes, short) = with_wider_sidewalks(city, link, width);
        if lanes.len() != link.lanes.len() {
            road.connections.clear();
        }
        // The street's outer edges stay where they are.
        let shift =
            link.sides(link.skeleton.length() / 2.0)[0] - flaneur_plan::Lane::edges(&lanes)[0];
        (road.lanes, road.offset) = (lanes, (shift * 1000.0).round() / 1000.0 + 0.0);
        problem = (short > 0.0).then(|| {
            let message = match width - short {
                0.0 => format!("{} has no sidewalk here to widen", change.street),
                reached => format!(
                    "{} has room here for sidewalks of {reached:.1} m, not {width} m",
                    change.street
                ),
            };
            let middle = link.skeleton.point_at(link.skeleton.length() / 2.0);
            Problem::new(message, road.provenance.source.clone(), Some(middle))
        });
    }
    if change.pedestrianise || change.sidewalks.is_some() {
        road.provenance.guessed.remove(&Attribute::Width);
    }
    if change.close_to_cars {
        road.access.set(&[Mode::Car, Mode::Truck], false, None);
    }
    plan.apply(Edit::replace(plan, id, road.into()));
    problem
}
