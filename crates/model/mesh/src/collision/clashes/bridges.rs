//! Bridges that leave too little headroom over the way below.

use flaneur_city::{City, Link};
use flaneur_geom::polyline;
use flaneur_plan::{Building, Problem, Structure};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::roadway::{CLEARANCE_M, Strip, driven, link_bounds};
use super::{name, touching};
use crate::collision::collider::Collider;

/// The spacing of the rays that are cast up from the road below, in metres.
const RAY_SPACING_M: f64 = 0.5;

pub(super) fn clashes(city: &City) -> Vec<Problem> {
    let bridges: Vec<&Link> = city
        .links()
        .iter()
        .filter(|link| link.level > 0 && link.structure != Structure::Passage && !link.internal)
        .collect();
    if bridges.is_empty() {
        return Vec::new();
    }
    let pairs =
        touching(bridges.iter().map(|it| link_bounds(it)), city.links().iter().map(link_bounds));
    let clash = |[bridge, below]: [usize; 2]| {
        let (bridge, below) = (bridges[bridge], &city.links()[below]);
        let meet =
            below.ends.iter().any(|end| bridge.ends.iter().any(|it| it.junction == end.junction));
        let joins = |path: &Link, street: &Link| {
            path.street_meetings.iter().any(|it| city[it.street].road == street.road)
        };
        if meet
            || joins(bridge, below)
            || joins(below, bridge)
            || !(0..bridge.level).contains(&below.level)
            || !crosses(bridge, below)
        {
            return None;
        }
        let needed =
            if driven(below).next().is_some() { CLEARANCE_M[1] } else { Building::HEADROOM };
        let (at, headroom) = least_headroom(city, bridge, below).filter(|it| it.1 < needed)?;
        let message = format!(
            "the bridge leaves {:.1} m over {}, which needs {needed:.1} m",
            (headroom.max(0.0) * 10.0).floor() / 10.0,
            name(city, below.road)
        );
        Some((headroom - needed, Problem::of(city.plan(), bridge.road, Some(at), &message)))
    };
    let mut found: Vec<(f64, Problem)> = pairs.into_par_iter().filter_map(clash).collect();
    found.sort_by(|a, b| a.1.element.cmp(&b.1.element).then(a.0.total_cmp(&b.0)));
    found.dedup_by_key(|(_, problem)| problem.element);
    found.into_iter().map(|(_, problem)| problem).collect()
}

fn centre_line(link: &Link, step: f64) -> impl Iterator<Item = (f64, DVec2)> + '_ {
    let (length, steps) = (link.skeleton.length(), (link.skeleton.length() / step).ceil().max(1.0));
    let alongs = (0..=steps as usize).map(move |it| length * it as f64 / steps);
    alongs.map(|along| (along, link.skeleton.point_at(along)))
}

/// Whether the centre lines cross. A ramp beside a road may overlap it only because their widths
/// were guessed.
fn crosses(bridge: &Link, below: &Link) -> bool {
    let [upper, lower] =
        [bridge, below].map(|it| centre_line(it, 4.0).map(|it| it.1).collect::<Vec<_>>());
    polyline::segments(&upper)
        .any(|a| polyline::segments(&lower).any(|b| polyline::crossing(a, b).is_some()))
}

fn least_headroom(city: &City, bridge: &Link, below: &Link) -> Option<(DVec2, f64)> {
    /// Rays start this far below the road, in metres, so that they also hit a deck that lies on or
    /// in the road.
    const DEPTH_M: f64 = 2.0;
    let deck = Strip::of_link(city, bridge, |along| bridge.sides(along));
    let underside = Collider::new(deck.triangles(-crate::ground::DECK_DEPTH_M))?;
    let headroom = |(along, at): (f64, DVec2)| {
        let from = at.extend(city.link_height(below, along) - DEPTH_M);
        Some((at, underside.cast(from, DVec3::Z)?.1 - DEPTH_M))
    };
    centre_line(below, RAY_SPACING_M).filter_map(headroom).min_by(|a, b| a.1.total_cmp(&b.1))
}
