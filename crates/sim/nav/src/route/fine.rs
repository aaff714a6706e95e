//! Search over triangles, for one leg of a route: A*, crossing each portal where the way on to the
//! goal would.

use std::cell::RefCell;

use super::conditions::Outlook;
use super::search::{Scratch, squeeze};
use crate::surface::Portal;

use crate::{Clearance, Fixed, Spot, Surface, TriangleId};

/// The metres of detour that a gap narrower than a body is worth. Routes never plan on one, but
/// someone who was pushed in behind it has to get out.
const TOO_NARROW: f32 = 300.0;

#[derive(Clone, Copy)]
struct Visit {
    triangle: TriangleId,
    at: Fixed,
    cost: f32,
    /// Cost and estimate together; negative once the triangle is settled.
    promise: f32,
    /// The visit that this one was reached from, and by which portal.
    before: Option<(u32, Portal)>,
}

/// The portals between two spots; `None` if none are found among `patience` triangles.
pub(super) fn search(
    surface: &Surface,
    outlook: Outlook,
    ends: [Spot; 2],
    patience: usize,
) -> Option<Vec<Portal>> {
    thread_local!(static SCRATCH: RefCell<Scratch<Visit>> = RefCell::default());
    SCRATCH.with_borrow_mut(|scratch| explore(scratch, surface, outlook, ends, patience))
}

fn explore(
    scratch: &mut Scratch<Visit>,
    surface: &Surface,
    outlook: Outlook,
    [from, to]: [Spot; 2],
    patience: usize,
) -> Option<Vec<Portal>> {
    scratch.clear();
    let Scratch { visits, numbers, frontier } = scratch;
    visits.push(Visit {
        triangle: from.triangle,
        at: from.at,
        cost: 0.0,
        promise: 0.0,
        before: None,
    });
    numbers.of(from.triangle.0);
    frontier.push(0.0, 0);
    let way_out = surface.edge_beside_gap(from, outlook.needs);
    let way_in = surface.edge_beside_gap(to, outlook.needs);

    let last = loop {
        let (_, number) = frontier.pop().filter(|_| visits.len() < patience)?;
        let visit = visits[number as usize];
        if visit.triangle == to.triangle {
            break visit;
        }
        if visit.promise < 0.0 {
            continue;
        }
        visits[number as usize].promise = -1.0;
        let triangle = surface.triangle(visit.triangle);
        let rate = outlook.rate(visit.triangle, triangle.footing);
        let is_jammed = outlook.may_wait_in(visit.triangle);
        let came_from = visit.before.map(|(_, portal)| portal);
        for edge in 0..3 {
            let Some(beyond) = triangle.beyond(edge).filter(|&beyond| Some(beyond) != came_from)
            else {
                continue;
            };
            crate::preload(surface.triangle(beyond.triangle()));
            let portal = Portal::new(visit.triangle, edge);
            let fits = outlook.needs == Clearance::ANY
                || surface.clearance(portal) >= outlook.needs
                || Some(portal) == way_out
                || Some(beyond) == way_in;
            let Some(toll) = outlook.toll(portal, beyond.triangle()).filter(|_| fits) else {
                continue;
            };
            let [a, b] = triangle.ends(edge);
            let at = crossing(visit.at, [a, b], to.at, rate);
            let pinch =
                if triangle.is_too_narrow(edge) { TOO_NARROW } else { squeeze(a.distance(b)) };
            let wait = if is_jammed { outlook.wait(portal) } else { 0.0 };
            let cost = visit.cost + visit.at.distance(at) * rate + toll + pinch + wait;
            let onward = if beyond.triangle() == to.triangle {
                outlook.costs.of(surface.footing(to))
            } else {
                1.0
            };
            // Unlike the coarse search's, this estimate must not be inflated. Touching the far end
            // of a long triangle of roadway costs nothing, and would win over the pavement beside it.
            let promise = cost + at.distance(to.at) * onward;
            let offer = Visit {
                triangle: beyond.triangle(),
                at,
                cost,
                promise,
                before: Some((number, portal)),
            };
            let known = numbers.of(offer.triangle.0);
            match visits.get_mut(known as usize) {
                None => visits.push(offer),
                Some(old) if promise < old.promise => *old = offer,
                Some(_) => continue,
            }
            frontier.push(promise, known);
        }
    };
    let backward =
        std::iter::successors(last.before, |&(number, _)| visits[number as usize].before);
    let mut portals: Vec<_> = backward.map(|(_, portal)| portal).collect();
    portals.reverse();
    Some(portals)
}

/// Where the way from `from` to `goal` crosses a portal. The dearer the ground before it (`rate`),
/// the more squarely it gets off that ground, as light does in Snell's law.
fn crossing(from: Fixed, [a, b]: [Fixed; 2], goal: Fixed, rate: f32) -> Fixed {
    let (along, near, far) = (a.to(b), a.to(from), a.to(goal));
    let (before, after) = (along.perp_dot(near).abs(), along.perp_dot(far).abs());
    let meeting = near.lerp(far, before / (before + after * rate * rate).max(f32::MIN_POSITIVE));
    a.moved(along * (meeting.dot(along) / along.length_squared()).clamp(0.0, 1.0))
}
