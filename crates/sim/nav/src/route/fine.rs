//! The fine search: A* over triangles, for one leg of a route. Each portal is crossed where the
//! line to the goal would cross it.

use std::cell::RefCell;

use super::conditions::QueryFilter;
use super::search::{OpenList, Scratch, squeeze};
use crate::surface::Portal;
use crate::temperament::Costs;
use crate::{Clearance, Fixed, Spot, Surface, TriangleId};

/// The cost of a gap that is narrower than a body, in metres. It is finite so that a walker who was
/// pushed in behind such a gap can get out.
const TOO_NARROW: f32 = 300.0;

#[derive(Clone, Copy)]
struct Visit {
    triangle: TriangleId,
    at: Fixed,
    cost: f32,
    /// The cost plus the estimate; negative once the triangle is settled.
    f_score: f32,
    /// The visit that this one was reached from, and by which portal.
    before: Option<(u32, Portal)>,
}

/// The portals between two spots; `None` if no way is found within `max_visits` triangles.
pub(super) fn search(
    surface: &Surface,
    query_filter: QueryFilter,
    ends: [Spot; 2],
    max_visits: usize,
) -> Option<Vec<Portal>> {
    thread_local!(static SCRATCH: RefCell<Scratch<Visit>> = RefCell::default());
    SCRATCH.with_borrow_mut(|scratch| explore(scratch, surface, query_filter, ends, max_visits))
}

fn explore(
    scratch: &mut Scratch<Visit>,
    surface: &Surface,
    query_filter: QueryFilter,
    [from, to]: [Spot; 2],
    max_visits: usize,
) -> Option<Vec<Portal>> {
    scratch.clear();
    let Scratch { visits, numbers, open_list } = scratch;
    visits.push(Visit {
        triangle: from.triangle,
        at: from.at,
        cost: 0.0,
        f_score: 0.0,
        before: None,
    });
    numbers.of(from.triangle.0);
    open_list.push(0.0, 0);
    let final_cost = query_filter.costs.of(surface.ground_type(to));
    let final_stretch = distance_to_cheaper_ground(surface, query_filter.costs, to);
    let way_out = surface.edge_beside_gap(from, query_filter.needs);
    let way_in = surface.edge_beside_gap(to, query_filter.needs);

    let last = loop {
        let (_, number) = open_list.pop().filter(|_| visits.len() < max_visits)?;
        let visit = visits[number as usize];
        if visit.triangle == to.triangle {
            break visit;
        }
        if visit.f_score < 0.0 {
            continue;
        }
        visits[number as usize].f_score = -1.0;
        let triangle = surface.triangle(visit.triangle);
        let cost_per_metre = query_filter.cost_per_metre(visit.triangle, triangle.ground_type);
        let is_congested = query_filter.may_wait_in(visit.triangle);
        let came_from = visit.before.map(|(_, portal)| portal);
        for edge in 0..3 {
            let Some(beyond) = triangle.beyond(edge).filter(|&beyond| Some(beyond) != came_from)
            else {
                continue;
            };
            let portal = Portal::new(visit.triangle, edge);
            let fits = query_filter.needs == Clearance::ANY
                || surface.clearance(portal) >= query_filter.needs
                || Some(portal) == way_out
                || Some(beyond) == way_in;
            let Some(extra_cost) =
                query_filter.extra_cost(portal, beyond.triangle()).filter(|_| fits)
            else {
                continue;
            };
            let [a, b] = triangle.ends(edge);
            let at = crossing(visit.at, [a, b], to.at, cost_per_metre);
            let pinch =
                if triangle.is_too_narrow(edge) { TOO_NARROW } else { squeeze(a.distance(b)) };
            let wait = if is_congested { query_filter.wait(portal) } else { 0.0 };
            let cost =
                visit.cost + visit.at.distance(at) * cost_per_metre + extra_cost + pinch + wait;
            let left = at.distance(to.at);
            let dear =
                if beyond.triangle() == to.triangle { left } else { left.min(final_stretch) };
            // This estimate must not be inflated. Touching the far end
            // of a long triangle of roadway costs nothing, and would win over the pavement beside it.
            let f_score = cost + left + dear * (final_cost - 1.0);
            let offer = Visit {
                triangle: beyond.triangle(),
                at,
                cost,
                f_score,
                before: Some((number, portal)),
            };
            let known = numbers.of(offer.triangle.0);
            match visits.get_mut(known as usize) {
                None => visits.push(offer),
                Some(old) if f_score < old.f_score => *old = offer,
                Some(_) => continue,
            }
            open_list.push(f_score, known);
            surface.preload_neighbours(beyond.triangle());
        }
    };
    let backward =
        std::iter::successors(last.before, |&(number, _)| visits[number as usize].before);
    let mut portals: Vec<_> = backward.map(|(_, portal)| portal).collect();
    portals.reverse();
    Some(portals)
}

/// A lower bound on the distance from a spot to any ground that is cheaper than its own, in metres.
/// Without it in the estimate, a search for a door in a yard would first try every street nearby.
fn distance_to_cheaper_ground(surface: &Surface, costs: Costs, spot: Spot) -> f32 {
    /// The most triangles to look at.
    const MOST_TRIANGLES: usize = 48;
    let own = costs.of(surface.ground_type(spot));
    if own <= 1.0 {
        return 0.0;
    }
    let (mut seen, mut open_list) = (vec![spot.triangle], OpenList::default());
    let (mut distance, mut triangle) = (0.0, surface.triangle(spot.triangle));
    while costs.of(triangle.ground_type) >= own && seen.len() < MOST_TRIANGLES {
        for (edge, beyond) in (0..3).filter_map(|edge| Some((edge, triangle.beyond(edge)?))) {
            if !seen.contains(&beyond.triangle()) {
                let [a, b] = triangle.ends(edge);
                open_list
                    .push(spot.at.to_segment(a, b).length().max(distance), beyond.triangle().0);
            }
        }
        let Some((reach, next)) = open_list.pop() else { break };
        (distance, triangle) = (reach, surface.triangle(TriangleId(next)));
        seen.push(TriangleId(next));
    }
    distance
}

/// Where the way from `from` to `goal` crosses a portal. The higher the `cost_per_metre` before the
/// portal, the more squarely the way leaves that ground, as light does in Snell's law.
fn crossing(from: Fixed, [a, b]: [Fixed; 2], goal: Fixed, cost_per_metre: f32) -> Fixed {
    let (along, near, far) = (a.to(b), a.to(from), a.to(goal));
    let (before, after) = (along.perp_dot(near).abs(), along.perp_dot(far).abs());
    let meeting = near.lerp(
        far,
        before / (before + after * cost_per_metre * cost_per_metre).max(f32::MIN_POSITIVE),
    );
    a.moved(along * (meeting.dot(along) / along.length_squared()).clamp(0.0, 1.0))
}
