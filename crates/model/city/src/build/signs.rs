//! Places signs beside their links, and derives stop lines and signalled junctions from them.

use flaneur_geom::Position;
use flaneur_plan::{CrossingKind, Direction, Marker, MarkerKind, Side, Sign};

use super::network::{Network, System};
use crate::{Arm, Crossing, End, JunctionForm, Link, LinkId, PlacedSign};

/// A sign or crossing within this distance of a junction, in metres, belongs to it.
const JUNCTION_REACH: f64 = 25.0;
/// The stop line lies before any crossing within this distance of the junction, in metres.
const CROSSING_REACH: f64 = 12.0;
/// The gap between a stop line and what it protects, in metres.
const STOP_GAP: f64 = 1.0;
/// How far behind the kerb a pole stands, in metres.
const POLE_INSET: f64 = 0.4;

pub(super) fn place(
    network: &mut Network,
    crossings: &mut [Crossing],
    driving_side: Side,
) -> Vec<PlacedSign> {
    let mut marked = Vec::new();
    for (index, course) in network.link_drafts.iter().enumerate() {
        for &(along, marker) in &course.markers {
            if let MarkerKind::Sign(sign) = marker.kind {
                marked.push((
                    index,
                    sign,
                    along,
                    addressed_end(network, index, along, marker),
                    marker.side,
                ));
            }
        }
    }
    let mut must_wait = vec![[false; 2]; network.links.len()];
    let mut signs = Vec::new();
    for (index, sign, along, end, side) in marked {
        let link = &network.links[index];
        let junction = &mut network.junctions[link.end(end).junction.index()];
        let governs = junction.arms.len() > 2
            && (link.internal || link.distance_from_end(end, along) < JUNCTION_REACH);
        must_wait[index][end as usize] |= governs && matches!(sign, Sign::Stop | Sign::GiveWay);
        if governs && sign == Sign::Signal {
            junction.signalled = true;
        } else if !link.internal {
            signs.push(place_sign(link, index, sign, along, end, side, driving_side));
        }
    }

    let mut crossed = vec![Vec::new(); network.links.len()];
    for crossing in crossings {
        for (id, along) in &crossing.crosses {
            let link = &network.links[id.index()];
            crossed[id.index()].push(along.clone());
            let has_lights = |end: End| {
                network.junctions[link.end(end).junction.index()].signalled
                    && link.distance_from_end(end, along.start.midpoint(along.end)) < CROSSING_REACH
            };
            if crossing.element.is_none() && End::BOTH.into_iter().any(has_lights) {
                crossing.kind = CrossingKind::Signalled;
            }
        }
    }

    let streets = network
        .junctions
        .iter()
        .zip(&network.layouts)
        .filter(|(_, it)| it.system == System::Street);
    for (junction, _) in streets.filter(|(junction, _)| junction.arms.len() > 2) {
        let mut ranks: Vec<_> =
            junction.arms.iter().map(|arm| network.links[arm.link.index()].class).collect();
        ranks.sort_unstable();
        // Signs on all of the higher road give the right of way to the lower one.
        let has_priority = |arm: &Arm| {
            let link = &network.links[arm.link.index()];
            link.class <= ranks[1]
                && arrives(link, arm.end)
                && !must_wait[arm.link.index()][arm.end as usize]
        };
        let has_signs =
            junction.arms.iter().any(|arm| must_wait[arm.link.index()][arm.end as usize]);
        let goes_by_class = !has_signs || junction.arms.iter().any(has_priority);
        for arm in &junction.arms {
            let (index, end) = (arm.link.index(), arm.end);
            let link = &mut network.links[index];
            let gives_way = match junction.form {
                JunctionForm::Roundabout => !link.roundabout,
                _ => goes_by_class && link.class > ranks[1],
            };
            if !(junction.signalled || gives_way || must_wait[index][end as usize])
                || !arrives(link, end)
            {
                continue;
            }
            let along = stop_line(link, end, &crossed[index]);
            link.ends[end as usize].stop_line = Some(along);
        }
    }
    signs
}

fn arrives(link: &Link, end: End) -> bool {
    link.lanes.iter().any(|lane| !lane.kind.is_raised() && lane.direction.includes(end.arriving()))
}

/// The end that the traffic addressed by a sign is heading for.
fn addressed_end(network: &Network, index: usize, along: f64, marker: &Marker) -> End {
    let link = &network.links[index];
    let is_plain = |end: End| network.junctions[link.end(end).junction.index()].arms.len() < 3;
    let rank = |end: End| {
        (
            link.distance_from_end(end, along) > 0.0 && !arrives(link, end),
            is_plain(end),
            link.distance_from_end(end, along),
        )
    };
    match marker.facing {
        Direction::Forward => End::Finish,
        Direction::Backward => End::Start,
        Direction::Both if rank(End::Start) < rank(End::Finish) => End::Start,
        Direction::Both => End::Finish,
    }
}

fn stop_line(link: &Link, end: End, crossed: &[std::ops::Range<f64>]) -> f64 {
    let span = link.span();
    let far_sides = crossed.iter().map(|range| {
        link.distance_from_end(end, range.start).max(link.distance_from_end(end, range.end))
    });
    let clear = far_sides.filter(|&far| far < CROSSING_REACH).fold(0.0, f64::max);
    let back = (clear + STOP_GAP).min(span.end - span.start);
    if end == End::Start { span.start + back } else { span.end - back }
}

pub(super) fn place_sign(
    link: &Link,
    index: usize,
    sign: Sign,
    along: f64,
    end: End,
    side: Option<Side>,
    driving: Side,
) -> PlacedSign {
    let along = along.clamp(link.span().start, link.span().end);
    let side = side.unwrap_or(if end == End::Finish { driving } else { driving.opposite() });
    let position =
        Position { along, offset: link.kerbs(along)[side as usize] + side.sign() * POLE_INSET };
    let heading = link.skeleton.tangent(along);
    PlacedSign {
        sign,
        link: LinkId::new(index),
        position,
        side,
        traffic: end.arriving(),
        at: link.skeleton.point(position),
        facing: if end == End::Finish { -heading } else { heading },
        level: link.level_at(along),
    }
}
