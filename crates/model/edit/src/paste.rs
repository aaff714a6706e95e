//! Copies the elements of one plan into another, for pasting and importing.

use std::collections::BTreeMap;

use flaneur_geom::{Bounds, DVec2, Projection, to_millimetre};
use flaneur_plan::{Edit, Element, ElementId, Plan};

use crate::draft::turn_targets;

/// Returns the edit that adds all elements of `source`, with each point mapped by `place`. Ids
/// count up from [`Plan::next_id`]. Fails if a moved element is invalid.
pub fn paste(plan: &Plan, source: &Plan, place: impl Fn(DVec2) -> DVec2) -> Result<Edit, String> {
    let ids = source.elements().map(|(id, _)| id);
    let renamed: BTreeMap<ElementId, ElementId> =
        ids.zip((plan.next_id().0..).map(ElementId)).collect();
    let moved = |(_, element): (ElementId, &Element)| {
        let mut element = element.clone();
        element.move_points(&place);
        if let Element::Road(road) = &mut element {
            road.restrictions.retain(|rule| renamed.contains_key(&rule.to));
            road.connections.retain(|rule| renamed.contains_key(&rule.to));
            turn_targets(road).for_each(|(_, to)| *to = renamed[to]);
        }
        element.validate().map(|()| element)
    };
    let elements: Result<Vec<Element>, String> = source.elements().map(moved).collect();
    Ok(Edit::add(plan, elements?))
}

/// Returns the edit that adds an imported map at its position on Earth. A plan without an origin
/// takes the map's. Fails if the map lies too far from the plan.
pub fn merge(plan: &Plan, map: &Plan) -> Result<Edit, String> {
    let frame = |plan: &Plan| Projection::local(plan.settings.origin?).ok();
    let frames = frame(map).zip(frame(plan));
    let place = |point: DVec2| match &frames {
        Some((from, to)) => {
            from.unproject(point).and_then(|it| to.project(it)).unwrap_or(DVec2::MAX)
        }
        None => point,
    };
    let mut settings = plan.settings.clone();
    if plan.is_empty() {
        (settings.driving_side, settings.ground) = (map.settings.driving_side, map.settings.ground);
        settings.storey_height = map.settings.storey_height;
        settings.elevations.clone_from(&map.settings.elevations);
    }
    settings.origin = settings.origin.or(map.settings.origin);
    settings.attribution = match (settings.attribution, map.settings.attribution.clone()) {
        (Some(own), Some(new)) if !own.contains(&new) => Some(format!("{own}; {new}")),
        (own, new) => own.or(new),
    };
    if let Some(extent) = map.settings.extent {
        let own = settings.extent.or_else(|| plan.bounds()).into_iter().flat_map(Bounds::corners);
        settings.extent =
            Bounds::of(own.chain(extent.corners().map(|it| to_millimetre(place(it)))));
    }
    let too_far = |cause: String| format!("it lies too far from this plan ({cause})");
    settings.validate().map_err(too_far)?;
    Ok(paste(plan, map, place).map_err(too_far)?.then(Edit::settings(settings)))
}
