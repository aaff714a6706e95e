//! Gives each region its heights, and finds the retaining walls between regions.

use flaneur_geom::{DVec2, Polygon, polyline, to_millimetre};
use flaneur_plan::Element;
use rayon::prelude::*;

use crate::{Border, Carrier, City, Closure, Function, Owner, Passage, RegionId, RegionKind};

/// A greater difference in height between two neighbours is a wall, in metres.
const HIGHEST_STEP: f64 = 0.4;
/// The distance between the places at which a border is tested, in metres.
const SAMPLE_SPACING: f64 = 1.0;
/// A new corner keeps this distance from the other edges of its regions, in metres, so that its
/// rounding to the grid cannot make them cross.
const CORNER_CLEARANCE: f64 = 0.003;

pub(super) fn assign_carriers(city: &mut City) {
    if !city.heights.is_solved {
        return;
    }
    let ids = || (0..city.regions.len()).into_par_iter().map(RegionId::new);
    let own: Vec<Option<Carrier>> = ids().map(|id| own_carrier(city, id)).collect();
    // What stands on another region has the carrier of its longest neighbour.
    let inherited = |id: RegionId| {
        let borders = city.borders_of(id).iter().map(|&border| &city[border]);
        let beyond = borders.filter_map(|border| {
            let other = border.beyond(id).filter(|&it| city[it].function != Function::Building)?;
            Some((own[other.index()]?, border.length()))
        });
        beyond.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(Carrier::Level, |it| it.0)
    };
    city.heights.carriers =
        ids().map(|id| own[id.index()].unwrap_or_else(|| inherited(id))).collect();
}

fn own_carrier(city: &City, id: RegionId) -> Option<Carrier> {
    match city[id].owner {
        Owner::Lane(lane) => Some(Carrier::Link(lane.link)),
        Owner::Junction(junction) => Some(Carrier::Junction(junction)),
        Owner::Crossing(crossing) => {
            let inside = city[id].polygon.interior_point();
            let links = city[crossing]
                .crosses
                .iter()
                .map(|it| (it.0, city[it.0].skeleton.distance(inside)));
            links.min_by(|a, b| a.1.total_cmp(&b.1)).map(|it| Carrier::Link(it.0))
        }
        Owner::Object(_) => None,
        _ if is_connector(city, id) => None,
        Owner::Area(_) if city[id].kind == RegionKind::Water && city[id].level == 0 => {
            Some(of_water(city, &city[id].polygon))
        }
        Owner::Area(area) => {
            Some(city.heights.decks.get(&area).map_or(Carrier::Level, |&it| Carrier::Deck(it)))
        }
        _ => Some(Carrier::Level),
    }
}

/// A pool is flat, a stream runs in the ground, and open water keeps the terrain's height.
fn of_water(city: &City, water: &Polygon) -> Carrier {
    /// The greatest diagonal of a pool, in metres.
    const LARGEST_POOL: f64 = 60.0;
    /// The greatest mean width of a stream, in metres.
    const WIDEST_STREAM: f64 = 5.0;
    match water.outer.iter().map(|&it| city.ground_height(it)).reduce(f64::min) {
        Some(lowest) if water.bounds().size().length() < LARGEST_POOL => Carrier::Deck(lowest),
        _ if 2.0 * water.area() < WIDEST_STREAM * water.perimeter() => Carrier::Level,
        _ => Carrier::Terrain,
    }
}

fn is_connector(city: &City, id: RegionId) -> bool {
    matches!(city[id].owner, Owner::Area(it) if matches!(city.plan.get(it), Some(Element::Connector(_))))
}

/// Closes the parts of borders whose two sides differ in height.
pub(super) fn close_drops(city: &mut City) {
    if !city.heights.is_solved {
        return;
    }
    let found: Vec<_> = city.borders.par_iter().map(|border| find_drops(city, border)).collect();
    for (index, segments) in found.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
        let whole = city.borders[index].clone();
        let mut parts: Vec<Border> = Vec::new();
        for runs in segments {
            for Run { ends, is_drop } in split_regions(city, &whole, runs) {
                match parts.last_mut() {
                    Some(last) if (last.closure == Some(Closure::Drop)) == is_drop => {
                        last.points.push(ends[1])
                    }
                    _ if is_drop => parts.push(Border {
                        passage: Passage::Impassable,
                        closure: Some(Closure::Drop),
                        points: ends.into(),
                        ..whole
                    }),
                    _ => parts.push(Border { points: ends.into(), ..whole }),
                }
            }
        }
        city.borders[index] = parts.remove(0);
        city.borders.extend(parts);
    }
}

/// A part of a straight segment of a border.
#[derive(Clone, Copy)]
struct Run {
    ends: [DVec2; 2],
    is_drop: bool,
}

/// The runs of each segment of a border; nothing if the border has no drop.
fn find_drops(city: &City, border: &Border) -> Vec<Vec<Run>> {
    let Some(right) = border.right.filter(|_| border.closure.is_none()) else { return Vec::new() };
    let [own, other] = [border.left, right].map(|it| city.heights.carriers[it.index()]);
    let is_flat = flaneur_geom::Bounds::of(border.points.iter().copied()).is_some_and(|bounds| {
        [border.left, right].iter().all(|&it| city.is_flat(city[it].level, bounds))
    });
    let stands_on =
        |it: RegionId| is_connector(city, it) || matches!(city[it].owner, Owner::Object(_));
    if own == other || is_flat || stands_on(border.left) || stands_on(right) {
        return Vec::new();
    }
    let runs = |[a, b]: [DVec2; 2]| {
        let count = (a.distance(b) / SAMPLE_SPACING).ceil().max(1.0);
        let mut runs: Vec<Run> = Vec::new();
        for step in (0..count as u32).map(f64::from) {
            let middle = a.lerp(b, (step + 0.5) / count);
            let is_drop = (city.height(border.left, middle) - city.height(right, middle)).abs()
                > HIGHEST_STEP;
            if runs.last().is_none_or(|last| last.is_drop != is_drop) {
                let start = if step == 0.0 { a } else { to_millimetre(a.lerp(b, step / count)) };
                runs.last_mut().into_iter().for_each(|last| last.ends[1] = start);
                runs.push(Run { ends: [start, b], is_drop });
            }
        }
        runs
    };
    let segments: Vec<Vec<Run>> = polyline::segments(&border.points).map(runs).collect();
    if segments.iter().flatten().any(|run| run.is_drop) { segments } else { Vec::new() }
}

/// Adds the corners between the runs of one segment to both its regions, and returns the runs. Where
/// that is unsafe, the segment stays whole, and is what most of it is.
fn split_regions(city: &mut City, border: &Border, runs: Vec<Run>) -> Vec<Run> {
    let (Some(right), [first, .., last]) = (border.right, &runs[..]) else { return runs };
    let ends @ [a, b] = [first.ends[0], last.ends[1]];
    let corners: Vec<DVec2> = runs[1..].iter().map(|run| run.ends[0]).collect();
    let has_room = |polygon: &Polygon| {
        polygon.edges().filter(|&edge| edge != [a, b] && edge != [b, a]).all(|edge| {
            (ends.contains(&edge[0])
                || polyline::distance_to_segment(ends, edge[0]) > CORNER_CLEARANCE)
                && corners
                    .iter()
                    .all(|&it| polyline::distance_to_segment(edge, it) > CORNER_CLEARANCE)
        })
    };
    if !has_room(&city[border.left].polygon) || !has_room(&city[right].polygon) {
        let dropping =
            runs.iter().filter(|it| it.is_drop).map(|it| it.ends[0].distance(it.ends[1]));
        return vec![Run { ends, is_drop: 2.0 * dropping.sum::<f64>() > a.distance(b) }];
    }
    let backwards = corners.iter().rev().copied().collect();
    for (region, edge, corners) in [(border.left, ends, corners), (right, [b, a], backwards)] {
        let Polygon { outer, holes } = &mut city.regions[region.index()].polygon;
        for ring in std::iter::once(outer).chain(holes) {
            let position = polyline::ring_segments(ring).position(|it| it == edge);
            if let Some(position) = position {
                ring.splice(position + 1..position + 1, corners.iter().copied());
            }
        }
    }
    runs
}
