//! Moves ways and areas to level 0 if they have a layer or a storey but pass over or under nothing.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Polygon, polyline};
use flaneur_plan::{
    AreaKind, Attribute, BuildingFunction, Element, ElementId, Origin, Plan, Road, RoadClass,
    Structure,
};

use super::{Spans, Ways, is_below, middle, road, set_level};

/// A tunnel with no layer that is shorter than this, in metres, may be a passage through a
/// building.
const LONGEST_PASSAGE: f64 = 80.0;
/// A track or a path within this distance of an area, in metres, belongs with it.
const BESIDE: f64 = 3.0;
/// A smaller building over the end of some steps is their shelter, in square metres.
const LARGEST_SHELTER: f64 = 100.0;
/// The least length of the steps under a shelter, in metres.
const SHELTERED_STEPS: f64 = 1.5;

fn buildings(plan: &Plan, is_station: bool) -> BoundsIndex<&Polygon> {
    let wanted =
        plan.buildings().filter(|it| (it.1.function == BuildingFunction::Station) == is_station);
    wanted.map(|(_, it)| (it.outline.bounds(), &it.outline)).collect()
}

fn covers(outlines: &BoundsIndex<&Polygon>, at: DVec2) -> bool {
    outlines.touching(Bounds::around(at, 0.0)).any(|outline| outline.contains(at))
}

/// Whether a road's level may say no more than that it is a little higher or lower than the street.
fn is_doubtful(road: &Road) -> bool {
    match road.structure {
        _ if road.level == 0 => false,
        Structure::Tunnel => {
            road.provenance.origin(Attribute::Level) == Origin::Guessed
                && polyline::length(&road.points) < LONGEST_PASSAGE
        }
        Structure::Bridge => false,
        Structure::Passage => {
            road.class == RoadClass::Railway || road.storey.is_none_or(|it| it.abs() < 1.0)
        }
        // Some countries count the storey of the street as 1.
        _ => road.storey.is_none_or(|it| it < 2.0),
    }
}

/// Lets the paths of a station pass through its buildings, which are mostly halls and roofs. A path
/// that has a storey passes through any building, and steps pass through a shelter over their end.
pub(super) fn open_stations(plan: &mut Plan) {
    let (stations, others) = (buildings(plan, true), buildings(plan, false));
    let is_inside = |road: &Road| {
        let mut middles = polyline::segments(&road.points).map(|[a, b]| a.midpoint(b));
        let is_sheltered = |at: DVec2| {
            let mut near = others.touching(Bounds::around(at, 0.0));
            near.any(|it| it.contains(at) && it.area() < LARGEST_SHELTER)
        };
        let inside_ends = [SHELTERED_STEPS, polyline::length(&road.points) - SHELTERED_STEPS];
        let mut inside_ends =
            inside_ends.into_iter().filter_map(|it| polyline::point_at(&road.points, it));
        road.class.is_for_walking()
            && road.structure == Structure::Open
            && (middles
                .any(|it| covers(&stations, it) || (road.storey.is_some() && covers(&others, it)))
                || (road.class == RoadClass::Steps && inside_ends.any(is_sheltered)))
    };
    let inside: Vec<ElementId> = plan.roads().filter(|it| is_inside(it.1)).map(|it| it.0).collect();
    for id in inside {
        if let Some(Element::Road(road)) = plan.get_mut(id) {
            road.structure = Structure::Passage;
            road.provenance.guessed.insert(Attribute::Level);
        }
    }
}

/// A way or an area that may be moved to the ground.
struct Candidate {
    id: ElementId,
    level: i8,
    /// It is moved only once one of these lies on the ground; `None` if it needs none.
    anchors: Option<Vec<ElementId>>,
    /// The roads that it crosses.
    crossed: Vec<ElementId>,
}

pub(super) fn ground_needless_layers(plan: &mut Plan, spans: &Spans) {
    let mut candidates = candidates(plan);
    // What lies below goes first, since a way above it then has something to pass over.
    candidates.sort_by_key(|it| (it.level > 0, it.level.unsigned_abs()));
    loop {
        let count = candidates.len();
        candidates.retain(|candidate| {
            let is_grounded = |id: &ElementId| {
                plan.get(*id).and_then(super::placement).is_some_and(|it| it.0 == 0)
            };
            let moves = candidate.anchors.as_ref().is_none_or(|it| it.iter().any(is_grounded))
                && !candidate.crossed.iter().any(|&other| must_pass(plan, spans, candidate, other));
            if moves {
                set_level(plan, candidate.id, 0);
                if let Some(Element::Road(road @ Road { structure: Structure::Tunnel, .. })) =
                    plan.get_mut(candidate.id)
                {
                    road.structure = Structure::Passage;
                }
            }
            !moves
        });
        if candidates.len() == count {
            return;
        }
    }
}

/// Whether a candidate's level is what keeps it apart from a road that it crosses.
fn must_pass(plan: &Plan, spans: &Spans, candidate: &Candidate, other: ElementId) -> bool {
    let spans = spans.get(&candidate.id).zip(spans.get(&other));
    let (Some(own), Some(other)) = (road(plan, candidate.id), road(plan, other)) else {
        return false;
    };
    let is_between =
        (own.level.min(0)..=own.level.max(0)).contains(&other.level) && other.level != own.level;
    // A way of a higher storey that is on the ground can be raised instead, if both lie below the street.
    let storeys_agree = spans.is_none_or(|(&own_span, &other_span)| match own.level {
        ..0 => is_below(own_span, other_span) && other_span[0] >= 0.0,
        _ => is_below(other_span, own_span),
    });
    storeys_agree && (is_between || (own.level > 0 && other.level < 0 && is_doubtful(other)))
}

fn candidates(plan: &Plan) -> Vec<Candidate> {
    let areas = || {
        plan.areas()
            .filter(|it| it.1.level != 0 && it.1.provenance.guessed.contains(&Attribute::Level))
    };
    if areas().next().is_none() && plan.roads().all(|it| it.1.level == 0) {
        return Vec::new();
    }
    let (ways, stations, others) = (Ways::of(plan), buildings(plan, true), buildings(plan, false));
    let mut candidates = Vec::new();
    // A platform and the tracks and paths of its level go to the ground together.
    let mut companions = Vec::new();
    for (id, area) in areas() {
        let beside = ways.near(&area.outline, BESIDE).into_iter();
        let beside = beside.filter_map(|way| Some((way, road(plan, way)?)));
        let (own, others): (Vec<_>, Vec<_>) = beside.partition(|it| it.1.level == area.level);
        let is_track = |it: &&(_, &Road)| it.1.class == RoadClass::Railway;
        if own.iter().filter(is_track).any(|it| it.1.structure == Structure::Bridge) {
            continue;
        }
        let mut near: Vec<ElementId> = own.iter().map(|it| it.0).collect();
        companions.extend(near.iter().map(|&way| (way, id)));
        // On an embankment, a platform has an upper storey and its tracks often have none.
        if area.kind == AreaKind::Platform && area.level > 0 && !own.iter().any(|it| is_track(&it))
        {
            near.extend(others.iter().filter(is_track).map(|it| it.0));
        }
        let is_alone = near.is_empty() && area.level > 0 && area.kind != AreaKind::Platform;
        candidates.push(Candidate {
            id,
            level: area.level,
            anchors: (!is_alone).then_some(near),
            crossed: Vec::new(),
        });
    }
    for (id, own) in plan.roads() {
        let is_in_station =
            || own.structure == Structure::Passage && covers(&stations, middle(own));
        let is_on_platform = || companions.iter().any(|it| it.0 == id);
        // A covered way outside a building is a tunnel, and an open one inside is on some floor.
        let is_plausible = || {
            own.class == RoadClass::Railway
                || is_in_station()
                || covers(&others, middle(own)) == (own.structure != Structure::Open)
        };
        let is_needless = own.level != 0
            && ((is_doubtful(own) && is_plausible()) || (is_in_station() && is_on_platform()));
        // In a cutting, a path follows the others of its storey even into a building.
        let is_sunken = own.level < 0 && own.structure != Structure::Tunnel && own.storey.is_some();
        if is_needless || is_sunken {
            let joined = own.points.iter().flat_map(|&point| ways.at(point));
            let joined = joined.filter(|&it| {
                is_needless || road(plan, it).is_some_and(|it| it.storey == own.storey)
            });
            let platforms = companions.iter().filter(|it| it.0 == id).map(|it| it.1);
            let is_track = own.class == RoadClass::Railway && own.structure != Structure::Tunnel;
            let anchors = (!is_track).then(|| joined.chain(platforms).collect());
            candidates.push(Candidate {
                id,
                level: own.level,
                anchors,
                crossed: ways.crossing(own),
            });
        }
    }
    candidates
}
