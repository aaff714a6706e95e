//! Sidewalks that were drawn wider than the buildings beside them allow.

use flaneur_city::{City, Link};
use flaneur_plan::{Attribute, Lane, LaneKind, Origin, Problem, Structure};
use rayon::prelude::*;

/// A sidewalk may reach this far under a facade, in metres, so that an uneven one leaves no gap.
const TOLERANCE_M: f64 = 0.55;

pub(super) fn clashes(city: &City) -> Vec<Problem> {
    let is_drawn = |link: &&Link| {
        let origin =
            city.plan().get(link.road).map(|it| it.provenance().origin(Attribute::Sidewalks));
        link.class.is_street()
            && link.structure == Structure::Open
            && !link.internal
            && origin == Some(Origin::Edited)
    };
    city.links().par_iter().filter(is_drawn).filter_map(|link| clash(city, link)).collect()
}

fn clash(city: &City, link: &Link) -> Option<Problem> {
    let middle = link.span().start.midpoint(link.span().end);
    let sides = link.sides(middle).map(f64::abs);
    let (outer, facades) =
        ([link.lanes.first()?, link.lanes.last()?], city.facades(link, sides[0].max(sides[1])));
    let is_stated = |lane: &Lane| lane.kind == LaneKind::Sidewalk && !lane.inferred;
    let side =
        (0..2).find(|&side| is_stated(outer[side]) && sides[side] - facades[side] > TOLERANCE_M)?;
    let (width, hidden) = (outer[side].width, sides[side] - facades[side]);
    let message = format!(
        "the sidewalk is {width:.1} m wide, but buildings leave {:.1} m",
        (width - hidden).max(0.0)
    );
    Some(Problem::of(city.plan(), link.road, Some(link.skeleton.point_at(middle)), &message))
}
