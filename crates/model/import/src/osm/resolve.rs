//! Follows references: ways to their nodes, and relations to their rings and turns.

use flaneur_geom::DVec2;
use flaneur_plan::Problem;
use rustc_hash::FxHashMap;

use super::{ATTRIBUTION, Member, Objects, is_on_earth, multipolygon};
use crate::cut_area::CutArea;
use crate::layer::{Feature, Geometry, Layer};
use crate::tags::Tags;
use crate::translate;

struct Resolver<'a> {
    positions: FxHashMap<i64, DVec2>,
    ways: FxHashMap<i64, &'a [i64]>,
    layer: Layer,
}

/// The features of objects that [`merge`](super::merge()) has sorted.
pub(crate) fn features(objects: Objects) -> Layer {
    let mut resolver = Resolver {
        positions: objects.positions.into_iter().filter(|&(_, place)| is_on_earth(place)).collect(),
        ways: objects.ways.iter().map(|(id, _, nodes)| (*id, nodes.as_slice())).collect(),
        layer: Layer {
            bounds: objects.bounds,
            attribution: Some(ATTRIBUTION.into()),
            ..Layer::default()
        },
    };
    for (id, tags, nodes) in objects.ways.iter().filter(|way| translate::is_wanted(&way.1)) {
        resolver.way(format!("way/{id}"), tags, nodes);
    }
    // An outline that only tells of a use builds nothing, so a broken one is no problem.
    let is_only_a_use = |tags: &Tags| !translate::is_wanted(tags) && translate::states_a_use(tags);
    for (id, tags, nodes) in objects.ways.iter().filter(|way| is_only_a_use(&way.1)) {
        if nodes.iter().all(|node| resolver.positions.contains_key(node)) {
            resolver.way(format!("way/{id}"), tags, nodes);
        }
    }
    for pair in
        objects.ways.windows(2).filter(|it| it[0].0 == it[1].0 && translate::is_wanted(&it[0].1))
    {
        let message = "the files hold parts of it that do not meet; each part was read";
        resolver.report(format!("way/{}", pair[0].0), &pair[0].2, message.into());
    }
    for (id, tags, members) in &objects.relations {
        match tags.value("type") {
            "multipolygon" if translate::is_wanted(tags) => {
                resolver.multipolygon(format!("relation/{id}"), tags, members)
            }
            "multipolygon" if is_only_a_use(tags) => {
                let (rings, _) = multipolygon::read(members, &resolver.positions, &resolver.ways);
                let outer = rings.into_iter().filter(|it| it.is_closed && !it.is_inner);
                let geometry = Geometry::Rings(outer.map(|it| it.points).collect());
                let (source, tags) = (format!("relation/{id}"), tags.clone());
                resolver.layer.features.push(Feature { source, tags, geometry });
            }
            kind if kind.starts_with("restriction") => {
                resolver.layer.restrictions.extend(super::restriction::read(
                    format!("relation/{id}"),
                    tags,
                    members,
                    &resolver.positions,
                    &resolver.ways,
                ))
            }
            "route"
                if matches!(tags.value("route"), "bus" | "trolleybus" | "tram" | "light_rail") =>
            {
                let route = super::route::read(
                    format!("relation/{id}"),
                    tags,
                    members,
                    &resolver.positions,
                    &resolver.ways,
                );
                resolver.layer.routes.extend(route);
            }
            _ => {}
        }
    }
    for (id, tags) in objects.nodes {
        let feature = |&at: &DVec2| Feature {
            source: format!("node/{id}"),
            tags,
            geometry: Geometry::Point(at),
        };
        resolver.layer.features.extend(resolver.positions.get(&id).map(feature));
    }
    resolver.layer
}

impl Resolver<'_> {
    fn report<'n>(
        &mut self,
        source: String,
        nodes: impl IntoIterator<Item = &'n i64>,
        message: String,
    ) {
        let at = nodes.into_iter().find_map(|node| self.positions.get(node)).copied();
        self.layer.problems.push(Problem::new(message, Some(source), at));
    }

    fn way(&mut self, source: String, tags: &Tags, nodes: &[i64]) {
        let positions: Vec<Option<DVec2>> =
            nodes.iter().map(|node| self.positions.get(node).copied()).collect();
        let missing = positions.iter().filter(|place| place.is_none()).count();
        if missing > 0 {
            let cause = format!("{missing} of its {} nodes are missing", nodes.len());
            if nodes.first() == nodes.last() && translate::is_area(tags) {
                let (tags, boundaries) =
                    (tags.clone(), multipolygon::boundaries(nodes, false, &self.positions));
                if boundaries.is_empty() {
                    return self.report(source, nodes, cause + "; it was left out");
                }
                return self.layer.cut_areas.push(CutArea {
                    source,
                    tags,
                    boundaries,
                    lacks_members: true,
                    cause,
                });
            }
            self.report(source.clone(), nodes, cause + "; only the rest was read");
        }
        for run in positions.split(Option::is_none).filter(|run| run.len() > 1) {
            let geometry = Geometry::Line(run.iter().flatten().copied().collect());
            self.layer.features.push(Feature {
                source: source.clone(),
                tags: tags.clone(),
                geometry,
            });
        }
    }

    fn multipolygon(&mut self, source: String, tags: &Tags, members: &[Member]) {
        let (boundaries, lacks_members) = multipolygon::read(members, &self.positions, &self.ways);
        let tags = tags.clone();
        if lacks_members || boundaries.iter().any(|it| !it.is_closed) {
            let cause = "a ring is missing or does not close".into();
            self.layer.cut_areas.push(CutArea { source, tags, boundaries, lacks_members, cause });
        } else if boundaries.iter().any(|it| !it.is_inner) {
            let geometry = Geometry::Rings(boundaries.into_iter().map(|it| it.points).collect());
            self.layer.features.push(Feature { source, tags, geometry });
        }
    }
}
