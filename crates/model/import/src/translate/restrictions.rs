//! Turn restrictions, with the modes and the times that they bind.

use flaneur_geom::{Bounds, DVec2, polyline};
use flaneur_plan::{
    Access, AccessRule, Element, ElementId, Mode, Permission, Plan, Problem, Turn, TurnRestriction,
};
use rustc_hash::FxHashMap;

use super::access::{Condition, MODE_KEYS, conditional};
use super::reader::Reader;
use crate::layer::{Feature, Geometry};
use crate::osm::Restriction;

/// A junction lies on a road if it is within this distance of it, in metres.
const ON_ROAD: f64 = 0.01;

/// Gives each restriction to the road that it starts from.
pub(super) fn add(plan: &mut Plan, restrictions: Vec<Restriction>, kept: Bounds) -> Vec<Problem> {
    let mut roads: FxHashMap<String, Vec<(ElementId, Vec<DVec2>)>> = FxHashMap::default();
    for (id, road) in plan.roads() {
        let source = road.provenance.source.clone().unwrap_or_default();
        roads.entry(source).or_default().push((id, road.points.clone()));
    }
    let nearest = |source: &String, at: DVec2| {
        let parts = roads.get(source)?.iter().map(|(id, it)| (polyline::distance(it, at), *id));
        parts.min_by(|a, b| a.0.total_cmp(&b.0))
    };
    let mut problems = Vec::new();
    for Restriction { source, tags, from, to, at, via, is_connected } in restrictions {
        let end = via.last().copied().unwrap_or(at);
        let ends = nearest(&from, at).zip(nearest(&to, end));
        let is_kept = via.iter().all(|&point| kept.contains(point));
        let Some(((away, from), (_, to))) = ends.filter(|_| is_kept) else { continue };
        let feature = Feature { source, tags, geometry: Geometry::Point(at) };
        let mut reader = Reader::new(&feature);
        match plan.get_mut(from) {
            Some(Element::Road(road)) if is_connected && away < ON_ROAD => {
                let mut template = TurnRestriction::ban(at, to);
                template.via = via;
                let mut rules = read(&mut reader, &template);
                // Nobody turns round within one road anyway.
                rules.retain(|it| from != to || !it.via.is_empty() || it.turn != Some(Turn::Back));
                road.restrictions.extend(rules);
            }
            _ => reader.report("a turn restriction's ways do not join; it was left out".into()),
        }
        problems.extend(reader.finish(Vec::new()).1);
    }
    problems
}

/// A copy of `template` for each value of the `restriction` keys.
fn read(reader: &mut Reader, template: &TurnRestriction) -> Vec<TurnRestriction> {
    let tags = reader.tags;
    let modes_of = |name: &str| MODE_KEYS.iter().find(|it| it.0 == name.trim()).map(|it| it.1);
    let for_all = tags.value("type").strip_prefix("restriction:").and_then(modes_of);
    let keys =
        MODE_KEYS.iter().skip(1).map(|&(name, modes)| (format!("restriction:{name}"), modes));
    let mut found: Vec<TurnRestriction> = Vec::new();
    for (key, modes) in
        [("restriction".to_owned(), for_all.unwrap_or(Mode::VEHICLES))].into_iter().chain(keys)
    {
        let plain = tags.get(&key).map(|value| (value, Condition::default()));
        for (value, condition) in plain.into_iter().chain(conditional(reader, &key)) {
            let rules = |permission| condition.rules(&AccessRule::new(modes, permission));
            let restriction = match value {
                "none" => None,
                // These say how to turn at a red light.
                _ if matches!(value, "give_way" | "stop") || value.ends_with("on_red") => continue,
                _ if value.starts_with("no_") || value.starts_with("only_") => {
                    Some(of_value(value, template))
                }
                _ => {
                    reader.report(format!(
                        "{key}={value} is not a known restriction, and was left out"
                    ));
                    continue;
                }
            };
            // A later value overrules the earlier ones, for its modes and at its times.
            for earlier in &mut found {
                rules(Permission::Open).into_iter().for_each(|rule| earlier.except.push(rule));
            }
            let Some(mut restriction) = restriction else { continue };
            if modes != Mode::VEHICLES || condition.times.is_some() || !condition.size.is_empty() {
                let exempt = AccessRule::new(Mode::VEHICLES, Permission::Open);
                restriction.except =
                    Access::from([vec![exempt], rules(Permission::Closed)].concat());
            }
            found.push(restriction);
        }
    }
    if ["hour_on", "day_on"].iter().any(|key| tags.has(key)) {
        reader.report("hour_on and day_on are not read, so the restriction always holds".into());
    }
    for modes in tags.value("except").split([';', ',']).filter_map(modes_of) {
        found.iter_mut().for_each(|restriction| restriction.except.set(modes, true, None));
    }
    found
}

fn of_value(value: &str, template: &TurnRestriction) -> TurnRestriction {
    const TURNS: [(&str, Turn); 4] = [
        ("left", Turn::Left),
        ("right", Turn::Right),
        ("straight", Turn::Straight),
        ("u_turn", Turn::Back),
    ];
    let mut restriction = template.clone();
    restriction.turn = TURNS.into_iter().find(|(word, _)| value.contains(word)).map(|it| it.1);
    restriction.only = value.starts_with("only");
    restriction
}
