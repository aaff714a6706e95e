//! Bridges that leave too little headroom over the way below, and tunnels that lie too close under
//! the way above.

use flaneur_city::{City, Link};
use flaneur_geom::polyline;
use flaneur_plan::{Building, Problem, Structure};
use glam::DVec2;
use rayon::prelude::*;

use super::roadway::{CLEARANCE_M, driven, link_bounds};
use super::{name, touching};
use crate::ground::DECK_DEPTH_M;

/// The spacing of the places at which the headroom is measured, in metres.
const SPACING_M: f64 = 0.5;

pub(super) fn clashes(city: &City) -> Vec<Problem> {
    let is_structure = |link: &&Link| match link.level {
        ..0 => link.structure == Structure::Tunnel,
        0 => false,
        1.. => link.structure != Structure::Passage,
    };
    let structures: Vec<&Link> =
        city.links().iter().filter(|it| is_structure(it) && !it.internal).collect();
    if structures.is_empty() {
        return Vec::new();
    }
    let pairs =
        touching(structures.iter().map(|it| link_bounds(it)), city.links().iter().map(link_bounds));
    let clash = |[own, other]: [usize; 2]| {
        let (own, other) = (structures[own], &city.links()[other]);
        let (is_passed, [lower, upper], [noun, side, need]) = match own.level {
            ..0 => (other.level == 0, [own, other], ["tunnel", "under", "and needs"]),
            _ => (
                (0..own.level).contains(&other.level),
                [other, own],
                ["bridge", "over", "which needs"],
            ),
        };
        (is_passed && !are_joined(city, own, other)).then_some(())?;
        let needed =
            if driven(lower).next().is_some() { CLEARANCE_M[1] } else { Building::HEADROOM };
        let (at, headroom) = least_headroom(city, lower, upper).filter(|it| it.1 < needed)?;
        let message = format!(
            "the {noun} leaves {:.1} m {side} {}, {need} {needed:.1} m",
            (headroom.max(0.0) * 10.0).floor() / 10.0,
            name(city, other.road)
        );
        Some((headroom - needed, Problem::of(city.plan(), own.road, Some(at), &message)))
    };
    let mut found: Vec<(f64, Problem)> = pairs.into_par_iter().filter_map(clash).collect();
    found.sort_by(|a, b| a.1.element.cmp(&b.1.element).then(a.0.total_cmp(&b.0)));
    found.dedup_by_key(|(_, problem)| problem.element);
    found.into_iter().map(|(_, problem)| problem).collect()
}

fn are_joined(city: &City, a: &Link, b: &Link) -> bool {
    let joins = |path: &Link, street: &Link| {
        path.street_meetings.iter().any(|it| city[it.street].road == street.road)
    };
    a.ends.iter().any(|end| b.ends.iter().any(|it| it.junction == end.junction))
        || joins(a, b)
        || joins(b, a)
}

fn centre_line(link: &Link, step: f64) -> impl Iterator<Item = (f64, DVec2)> + '_ {
    let (length, steps) = (link.skeleton.length(), (link.skeleton.length() / step).ceil().max(1.0));
    let alongs = (0..=steps as usize).map(move |it| length * it as f64 / steps);
    alongs.map(|along| (along, link.skeleton.point_at(along)))
}

/// The place on the lower link that has the least room under the upper one, and that room. Returns
/// `None` unless the centre lines cross: a ramp beside a road may overlap it only because their widths
/// were guessed.
fn least_headroom(city: &City, lower: &Link, upper: &Link) -> Option<(DVec2, f64)> {
    let [below, above] =
        [lower, upper].map(|it| centre_line(it, 4.0).map(|it| it.1).collect::<Vec<_>>());
    polyline::segments(&above)
        .find(|&a| polyline::segments(&below).any(|b| polyline::crossing(a, b).is_some()))?;
    let (bounds, span) = (link_bounds(upper), upper.span());
    let headroom = |(along, at): (f64, DVec2)| {
        let over = bounds.contains(at).then(|| upper.skeleton.nearest(at))?;
        let (frame, [left, right]) = (upper.skeleton.frame(over), upper.sides(over));
        let aside = (at - frame.origin).dot(frame.left.normalize());
        let is_under = span.start < over && over < span.end && (right..=left).contains(&aside);
        let room = city.link_height(upper, over) - DECK_DEPTH_M - city.link_height(lower, along);
        is_under.then_some((at, room))
    };
    centre_line(lower, SPACING_M).filter_map(headroom).min_by(|a, b| a.1.total_cmp(&b.1))
}
