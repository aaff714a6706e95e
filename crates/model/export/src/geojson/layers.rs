//! The features of each layer, with their properties.

use flaneur_city::{Border, City, Closure, LaneId, LaneLink, Link, Owner, RegionId};
use flaneur_plan::Mode;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::{Feature, Geometry};
use crate::strips::{Strip, on_the_right, traveller};

/// The greatest distance between a flattened curve and the true one, in metres.
const TOLERANCE: f64 = 0.02;

/// A GeoJSON layer: one kind of feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Layer {
    /// A polygon for each region.
    Regions,
    /// A line for each part of a border.
    Borders,
    /// A line for the skeleton of each link.
    Skeletons,
    /// A line for each segment and parabola of the free regions' Voronoi skeletons.
    Voronoi,
    /// A line for each edge of the free regions' visibility graphs.
    Visibility,
    /// A line for each lane link, which connects two lanes through a junction.
    LaneLinks,
    /// A point for each object, sign and door.
    Objects,
}

impl Layer {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Regions => "regions",
            Self::Borders => "borders",
            Self::Skeletons => "skeletons",
            Self::Voronoi => "voronoi",
            Self::Visibility => "visibility",
            Self::LaneLinks => "lane-links",
            Self::Objects => "objects",
        }
    }

    pub(super) fn features(self, city: &City) -> Box<dyn Iterator<Item = Feature<'_>> + '_> {
        let regions = (0..city.regions().len()).map(RegionId::new);
        match self {
            Self::Regions => Box::new(
                regions.map(|id| (Geometry::Area(&city[id].polygon), region_properties(city, id))),
            ),
            Self::Voronoi => Box::new(regions.flat_map(|id| voronoi(city, id))),
            Self::Visibility => Box::new(regions.flat_map(|id| visibility(city, id))),
            Self::Borders => Box::new(city.borders().iter().map(|it| border(city, it))),
            Self::Skeletons => Box::new(city.links().iter().map(|it| skeleton(city, it))),
            Self::LaneLinks => Box::new(city.junctions().iter().flat_map(move |junction| {
                junction.lane_links.iter().map(move |it| lane_link(city, &junction.key, it))
            })),
            Self::Objects => Box::new(objects(city)),
        }
    }
}

/// Returns the members of a JSON object that are not null.
fn non_null(object: Value) -> Map<String, Value> {
    let Value::Object(mut members) = object else { return Map::new() };
    members.retain(|_, value| !value.is_null());
    members
}

/// Returns a variant's name in snake case: `GiveWay` becomes `give_way`.
pub(crate) fn snake_case_name(variant: impl Serialize) -> String {
    let name = match json!(variant) {
        Value::Object(members) => members.keys().next().cloned().unwrap_or_default(),
        plain => plain.as_str().unwrap_or_default().to_owned(),
    };
    let words = name.chars().flat_map(|letter| {
        letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase())
    });
    words.skip(1).collect()
}

pub(crate) fn region_properties(city: &City, id: RegionId) -> Map<String, Value> {
    let region = &city[id];
    let building = if let Owner::Building(building) = region.owner {
        Some(&city[building].building)
    } else {
        None
    };
    let mut spaces = city.hierarchy().spaces_of(id).map(|space| &city.hierarchy()[space].name);
    non_null(json!({ "id": region.key,
        "function": region.function,
        "kind": region.kind,
        "surface": region.surface,
        "level": region.level,
        "walk": region.walk,
        "access": region.access.as_ref().map(|it| snake_case_name(it.permission(traveller(Mode::Foot)))),
        "name": region.element.and_then(|element| city.plan().get(element)?.name()),
        "part_of": spaces.next(),
    "quarter": spaces.next(),
    "source": city.source(id),
        "height": building.map(|building| building.height),
        "use": building.map(|building| snake_case_name(building.function)),
    }))
}

fn border<'a>(city: &City, border: &Border) -> Feature<'a> {
    let closure = border.closure.map(|closure| {
        if let Closure::Barrier(kind) = closure {
            snake_case_name(kind)
        } else {
            snake_case_name(closure)
        }
    });
    let properties = json!({
        "left": city[border.left].key,
        "right": border.right.map(|right| &city[right].key),
        "level": city[border.left].level,
        "passage": border.passage,
        "closure": closure,
    });
    (Geometry::Line(border.points.clone()), non_null(properties))
}

fn skeleton<'a>(city: &City, link: &Link) -> Feature<'a> {
    let lanes: Vec<String> = link
        .lanes
        .iter()
        .map(|lane| format!("{} {:.2}", snake_case_name(lane.kind), lane.width))
        .collect();
    let strips = Strip::of(link, on_the_right(city));
    let is_limited = |mode: &&Mode| strips.iter().any(|it| it.is_destination_only(link, **mode));
    let limited: Vec<String> = Mode::ALL.iter().filter(is_limited).map(snake_case_name).collect();
    let properties = json!({
        "id": link.key,
        "name": link.name,
        "class": snake_case_name(link.class),
        "level": link.level,
        "from": city[link.ends[0].junction].key,
        "to": city[link.ends[1].junction].key,
        "lanes": lanes.join(" | "),
        "destination_only": (!limited.is_empty()).then(|| limited.join(" ")),
        "source": city.plan().get(link.road).map(|road| &road.provenance().source),
    });
    (Geometry::Line(link.skeleton.flatten(0.0, TOLERANCE)), non_null(properties))
}

fn voronoi(city: &City, region: RegionId) -> impl Iterator<Item = Feature<'_>> {
    /// The approximate distance between the points of a flattened parabola, in metres.
    const SPACING: f64 = 1.0;
    city.voronoi(region).into_iter().flat_map(|diagram| diagram.edges()).map(move |edge| {
        let is_curved = edge.parabola().is_some();
        let points =
            if is_curved { edge.flatten(SPACING) } else { vec![edge.point(0.0), edge.point(1.0)] };
        let clearance = (edge.least_clearance() * 1e3).round() / 1e3;
        let properties =
            json!({ "region": city[region].key, "parabola": is_curved, "clearance": clearance });
        (Geometry::Line(points), non_null(properties))
    })
}

fn visibility(city: &City, region: RegionId) -> impl Iterator<Item = Feature<'_>> {
    city.visibility_graph(region).into_iter().flat_map(move |graph| {
        let nodes: Vec<_> = graph.nodes().collect();
        graph.edges().map(move |ends| {
            let points = ends.map(|node| nodes[node]).into();
            (Geometry::Line(points), non_null(json!({ "region": city[region].key })))
        })
    })
}

fn lane_link<'a>(city: &City, junction: &str, link: &LaneLink) -> Feature<'a> {
    let lane = |lane: LaneId| format!("{}/{}", city[lane.link].key, lane.index);
    let properties = json!({ "junction": junction, "from": lane(link.from), "to": lane(link.to), "turn": snake_case_name(link.turn) });
    (Geometry::Line(link.curve.flatten(TOLERANCE)), non_null(properties))
}

fn objects(city: &City) -> impl Iterator<Item = Feature<'_>> {
    let heading = |facing: flaneur_geom::DVec2| facing.to_angle().to_degrees().round();
    let objects = city.objects().iter().map(move |it| {
        let affords: Vec<String> = it.kind.affordances().iter().map(snake_case_name).collect();
        let region = it.region.map(|region| &city[region].key);
        let name = city.plan().get(it.element).and_then(|element| element.name());
        let (kind, heading) = (snake_case_name(it.kind), heading(it.facing));
        (it.at, json!({ "kind": kind, "name": name, "affords": affords.join(" "), "heading": heading, "level": it.level, "region": region }))
    });
    let signs = city.signs().iter().map(move |it| {
        let (sign, heading) = (snake_case_name(it.sign), heading(it.facing));
        (it.at, json!({ "kind": "sign", "sign": sign, "heading": heading, "level": it.level, "link": city[it.link].key }))
    });
    let doors = city.doors().iter().map(move |it| {
        let (heading, origin) = (heading(it.outward), snake_case_name(it.origin));
        (it.at, json!({ "kind": "door", "heading": heading, "level": 0, "region": city[it.outside].key, "origin": origin }))
    });
    objects
        .chain(signs)
        .chain(doors)
        .map(|(at, properties)| (Geometry::Point(at), non_null(properties)))
}
