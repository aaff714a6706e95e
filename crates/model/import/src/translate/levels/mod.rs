//! Finds the level of each way and area, and joins the levels.
//!
//! OpenStreetMap's `layer` gives only the vertical order, and its `level` a storey of some building.
//! A plan's level says what may overlap without meeting. So the tags give a first level, and passes
//! over the whole plan then correct it.

mod flights;
mod grounding;
mod landings;
mod lifts;
mod stacking;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, GridPoint, polyline};
use flaneur_plan::{
    Area, AreaKind, Attribute, Direction, Element, ElementId, Incline, Mode, Plan, Road, RoadClass,
    Structure,
};
use rustc_hash::FxHashMap;

use super::reader::Reader;
use crate::layer::Feature;
use crate::tags::Tags;
use crate::units;
pub(super) use lifts::is_lift;

/// The greatest level and storey that is believed.
const HIGHEST: f64 = 100.0;
/// The height of one step, in metres.
const RISER: f64 = 0.16;
/// The steepest incline that is believed, in percent.
const STEEPEST: f64 = 150.0;
/// The steepest incline that a wheelchair can take, in percent.
const STEEPEST_FOR_WHEELCHAIRS: f64 = 18.0;
/// A way that ends within this distance of a floor, in metres, ends on it.
const FLOOR_REACH: f64 = 0.5;

/// Where the tags put a feature.
pub(super) struct Placement {
    pub level: i8,
    pub structure: Structure,
    pub storey: Option<f64>,
}

pub(super) fn is_indoor(tags: &Tags) -> bool {
    tags.has("indoor") || tags.value("highway") == "corridor"
}

fn plausible_storeys(text: &str) -> Option<[f64; 2]> {
    units::storeys(text).filter(|ends| ends.iter().all(|it| it.abs() <= HIGHEST))
}

/// The lowest and the highest storey of a feature.
fn storeys(tags: &Tags) -> Option<[f64; 2]> {
    plausible_storeys(tags.get("level")?)
}

/// The copies of a floor on the other storeys that its `repeat_on` lists.
pub(super) fn repeat(reader: &mut Reader, floor: &Area) -> Vec<Area> {
    let parse = |text: &str| plausible_storeys(text).and(units::storey_ranges(text));
    let ranges = reader.parsed("repeat_on", parse).unwrap_or_default();
    let each = |[a, b]: [f64; 2]| (0..=(b - a).abs() as u8).map(move |it| a.min(b) + f64::from(it));
    let mut storeys: Vec<f64> = ranges.into_iter().flat_map(each).collect();
    storeys.sort_by(f64::total_cmp);
    storeys.dedup();
    let copy = |storey: f64| {
        let mut copy = floor.clone();
        (copy.level, copy.storey) = (storey.round() as i8, Some(storey));
        copy
    };
    storeys.into_iter().filter(|&it| it != floor.storey.unwrap_or(0.0)).map(copy).collect()
}

pub(super) fn read(reader: &mut Reader) -> Placement {
    let tags = reader.tags;
    let structure = match tags.value("tunnel") {
        "building_passage" | "passage" | "covered" => Structure::Passage,
        _ if tags.has("tunnel") || tags.value("location") == "underground" => Structure::Tunnel,
        _ if tags.has("bridge") => Structure::Bridge,
        _ if tags.has("covered") || is_indoor(tags) => Structure::Passage,
        _ => Structure::Open,
    };
    let plausible = |text: &str| units::storey(text).filter(|level| level.abs() <= HIGHEST);
    let layer = reader.parsed("layer", plausible).filter(|&layer| layer != 0.0);
    let storeys = reader.parsed("level", plausible_storeys);
    // Steps between two storeys take the one that is farther from the street.
    let farthest = storeys.map(|[low, high]| if -low > high { low } else { high });
    let stated = layer.or(farthest).map(|level| level.round() as i8);
    let storey = storeys.filter(|[low, high]| low == high).map(|[storey, _]| storey);
    let implied = match structure {
        Structure::Bridge => 1,
        Structure::Tunnel => -1,
        _ => return Placement { level: stated.unwrap_or(0), structure, storey },
    };
    let stated =
        stated.filter(|&level| level != 0 && (layer.is_some() || level.signum() == implied));
    Placement {
        level: reader.provenance.or_guess(Attribute::Level, stated, implied),
        structure,
        storey,
    }
}

/// Reads how a way climbs, and which way it carries people. `length` is that of the whole way.
pub(super) fn read_slope(reader: &mut Reader, road: &mut Road, length: f64) {
    let parse = |text: &str| match text {
        "up" => Some(Some(Incline::Up)),
        "down" => Some(Some(Incline::Down)),
        "yes" | "no" | "up/down" | "down/up" | "steep" => Some(None),
        _ => units::percent(text)
            .filter(|it| it.abs() <= STEEPEST)
            .map(|it| Some(Incline::Percent(it))),
    };
    let stated = reader.parsed("incline", parse).flatten();
    let count = (road.class == RoadClass::Steps).then(|| reader.number("step_count", 0.0..=5000.0));
    let counted = count.flatten().map(|it| (1e3 * it * RISER / length).round() / 10.0);
    road.incline = match (stated, counted.filter(|&it| it > 0.0 && it <= STEEPEST)) {
        (Some(Incline::Up), Some(percent)) => Some(Incline::Percent(percent)),
        (Some(Incline::Down), Some(percent)) => Some(Incline::Percent(-percent)),
        (None, Some(percent)) => Some(Incline::EitherWay(percent)),
        _ => stated,
    };
    let is_steep =
        matches!(stated, Some(Incline::Percent(it)) if it.abs() > STEEPEST_FOR_WHEELCHAIRS);
    if is_steep && road.class == RoadClass::Footway && !reader.tags.contains("wheelchair") {
        road.access.set(&[Mode::Wheelchair], false, None);
    }
    if reader.tags.contains("repeat_on") {
        reader.report("repeat_on is not read on a way, which was put on one storey".into());
    }
    // An escalator that runs either way, or whose direction is unknown, stays a flight of steps.
    road.conveyor = match (reader.tags.value("conveying"), reader.tags.value("oneway")) {
        _ if !road.class.is_for_walking() => None,
        ("forward", _) | ("yes", "yes") => Some(Direction::Forward),
        ("backward", _) | ("yes", "-1") => Some(Direction::Backward),
        _ => None,
    };
}

/// Corrects the levels of a whole plan, and adds the lifts and landings between them.
pub(super) fn settle(plan: &mut Plan, features: &[Feature], extent: Bounds) {
    let spans = spans(plan, features);
    flights::orient(plan, &spans, features);
    grounding::ground_needless_layers(plan, &spans);
    grounding::open_stations(plan);
    stacking::part_false_junctions(plan, &spans, features);
    let lifts = lifts::find(plan, features, extent);
    stacking::separate_storeys(plan, &spans, &lifts);
    lifts::add(plan, &lifts);
    landings::add(plan, &spans, features, extent);
    drop_implausible_storeys(plan);
}

/// A building's storeys are counted from its own entrance, or from 1. So a storey is kept as a height
/// only if it is on the side of the ground that the level is. In a cutting it may be below level 0.
fn drop_implausible_storeys(plan: &mut Plan) {
    let ids: Vec<ElementId> = plan.elements().map(|(id, _)| id).collect();
    for id in ids {
        let is_wrong = |(level, storey): (i8, Option<f64>)| {
            storey.is_some_and(
                |storey| if level < 0 { storey >= 0.0 } else { level == 0 && storey > 0.0 },
            )
        };
        if plan.get(id).and_then(placement).is_some_and(is_wrong) {
            match plan.get_mut(id) {
                Some(Element::Road(road)) => road.storey = None,
                Some(Element::Area(area)) => area.storey = None,
                _ => {}
            }
        }
    }
}

/// The level and the storey of a road or an area.
fn placement(element: &Element) -> Option<(i8, Option<f64>)> {
    match element {
        Element::Road(road) => Some((road.level, road.storey)),
        Element::Area(area) => Some((area.level, area.storey)),
        _ => None,
    }
}

/// The level of a road or an area.
fn level_of(plan: &Plan, id: ElementId) -> i8 {
    plan.get(id).and_then(placement).map_or(0, |it| it.0)
}

/// Moves a road or an area to a level that its tags do not give.
fn set_level(plan: &mut Plan, id: ElementId, level: i8) {
    let Some(element) = plan.get_mut(id) else { return };
    element.provenance_mut().guessed.insert(Attribute::Level);
    match element {
        Element::Road(road) => road.level = level,
        Element::Area(area) => area.level = level,
        _ => {}
    }
}

/// Whether lifts and steps can lead to an area.
fn is_floor(area: &Area) -> bool {
    matches!(area.kind, AreaKind::Platform | AreaKind::Hall | AreaKind::Square)
}

/// The floors of a plan, by place.
fn floors(plan: &Plan) -> BoundsIndex<(ElementId, &Area)> {
    plan.areas().filter(|it| is_floor(it.1)).map(|it| (it.1.outline.bounds(), it)).collect()
}

/// The floors that lie within `reach` metres of a point, in the plan's order.
fn floors_near<'a>(
    floors: &BoundsIndex<(ElementId, &'a Area)>,
    at: DVec2,
    reach: f64,
) -> Vec<(ElementId, &'a Area)> {
    let near = floors.touching(Bounds::around(at, reach));
    let mut near: Vec<_> = near.filter(|it| it.1.outline.distance(at) < reach).copied().collect();
    near.sort_by_key(|it| it.0);
    near
}

fn middle(road: &Road) -> DVec2 {
    polyline::point_at(&road.points, polyline::length(&road.points) / 2.0).unwrap_or_default()
}

/// The segments of a plan's roads, by place.
struct Ways {
    segments: BoundsIndex<([DVec2; 2], ElementId)>,
}

impl Ways {
    fn of(plan: &Plan) -> Self {
        let all = plan
            .roads()
            .flat_map(|(id, road)| polyline::segments(&road.points).map(move |it| (it, id)));
        Self { segments: all.map(|it| (Bounds::new(it.0[0], it.0[1]), it)).collect() }
    }

    fn sorted(ids: impl Iterator<Item = ElementId>) -> Vec<ElementId> {
        let mut ids: Vec<ElementId> = ids.collect();
        ids.sort_unstable();
        ids.dedup();
        ids
    }

    /// The roads that have a point at a place.
    fn at(&self, point: DVec2) -> Vec<ElementId> {
        let near = self.segments.touching(Bounds::around(point, 1e-3));
        let is_there = |end: DVec2| GridPoint::nearest(end) == GridPoint::nearest(point);
        Self::sorted(near.filter(|it| it.0.into_iter().any(is_there)).map(|it| it.1))
    }

    /// The roads that cross a road where the two share no point.
    fn crossing(&self, road: &Road) -> Vec<ElementId> {
        Self::sorted(polyline::segments(&road.points).flat_map(|own| {
            let near = self.segments.touching(Bounds::new(own[0], own[1]));
            let crosses = move |other: [DVec2; 2]| {
                !own.iter().any(|end| other.contains(end))
                    && polyline::crossing(own, other).is_some()
            };
            near.filter(move |it| crosses(it.0)).map(|it| it.1)
        }))
    }

    /// The roads that come within `reach` metres of a road and share no point with it.
    fn overlapping(&self, road: &Road, reach: f64) -> Vec<ElementId> {
        let joined = Self::sorted(road.points.iter().flat_map(|&point| self.at(point)));
        let near = polyline::segments(&road.points).flat_map(|own| {
            let is_near = move |other: [DVec2; 2]| {
                let reaches = |a: [DVec2; 2], b: [DVec2; 2]| {
                    a.iter().any(|&it| polyline::distance_to_segment(b, it) < reach)
                };
                reaches(own, other) || reaches(other, own)
            };
            let near = self.segments.touching(Bounds::new(own[0], own[1]).grown(reach));
            near.filter(move |it| is_near(it.0)).map(|it| it.1)
        });
        Self::sorted(near.filter(|it| !joined.contains(it)).chain(self.crossing(road)))
    }

    /// The roads that have a segment's end or middle within `reach` metres of an outline's inside.
    fn near(&self, outline: &flaneur_geom::Polygon, reach: f64) -> Vec<ElementId> {
        let near = self.segments.touching(outline.bounds().grown(reach));
        let reaches = |[a, b]: [DVec2; 2]| {
            [a, b, a.midpoint(b)].into_iter().any(|it| outline.distance(it) <= reach)
                || outline
                    .outer
                    .iter()
                    .any(|&it| polyline::distance_to_segment([a, b], it) <= reach)
        };
        Self::sorted(near.filter(|it| reaches(it.0)).map(|it| it.1))
    }
}

fn road(plan: &Plan, id: ElementId) -> Option<&Road> {
    plan.get(id)?.try_into().ok()
}

/// The lowest and the highest storey of each element that has a `level` tag.
type Spans = FxHashMap<ElementId, [f64; 2]>;

fn spans(plan: &Plan, features: &[Feature]) -> Spans {
    let by_source: FxHashMap<&str, [f64; 2]> =
        features.iter().filter_map(|it| Some((it.source.as_str(), storeys(&it.tags)?))).collect();
    let span = |element: &Element| match placement(element)? {
        (_, Some(storey)) => Some([storey; 2]),
        _ => by_source.get(element.provenance().source.as_deref()?).copied(),
    };
    plan.elements().filter_map(|(id, element)| Some((id, span(element)?))).collect()
}

/// Whether the storeys of one element lie clearly below those of another.
fn is_below([low, high]: [f64; 2], other: [f64; 2]) -> bool {
    /// The least difference between their middles, in storeys.
    const CLEARLY: f64 = 0.2;
    high <= other[0] && other[0].midpoint(other[1]) - low.midpoint(high) > CLEARLY
}
