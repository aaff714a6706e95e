//! Places pedestrian crossings: along paths, at markers, and otherwise at junction mouths.

use std::ops::Range;

use flaneur_geom::{Bezier, DVec2, Position};
use flaneur_plan::{CrossingKind, ElementId, Lane, LaneKind, MarkerKind, RoadClass, Side};

use super::network::{ArmGeometry, LinkPosition, Meet, Network, System, half_width_of};
use crate::{Arm, Crossing, End, Junction, LinkId};

/// The width of a crossing, in metres, unless its path is wider.
const WIDTH: f64 = 3.0;
/// How far a crossing extends beyond a kerb, in metres, so that it spans a rounded corner.
const OVERSHOOT: f64 = 2.5;
/// A marker within this distance of a path's crossing, in metres, is the same crossing.
const SAME_CROSSING: f64 = 5.0;
/// A junction mouth gets no crossing if one lies within this distance, in metres.
const NEAR_MOUTH: f64 = 18.0;
/// The gap between a junction and the crossing over its arm, in metres.
const MOUTH_GAP: f64 = 0.3;
/// How far a crossing's line may lie from its path, in metres.
const TOLERANCE: f64 = 0.05;

#[derive(Default)]
pub(super) struct Crossings {
    pub all: Vec<Crossing>,
    /// For each crossing, its id in exports.
    pub keys: Vec<String>,
    /// For each link, the ranges along it where it lies in a street or track, whose surface has
    /// priority.
    pub yielding: Vec<Vec<Range<f64>>>,
    /// For each link, the distances along it at which crossings lie.
    crossed_at: Vec<Vec<f64>>,
}

pub(super) fn find(network: &Network) -> Crossings {
    let count = network.links.len();
    let mut crossings = Crossings {
        yielding: vec![Vec::new(); count],
        crossed_at: vec![Vec::new(); count],
        ..Default::default()
    };
    let mut meets: Vec<Vec<Meet>> = vec![Vec::new(); count];
    for &[path, road] in &network.meets {
        if network.links[path.link].class.is_for_walking()
            && network.links[road.link].class != RoadClass::Railway
        {
            meets[path.link].push([path, road]);
        }
    }
    for (path, meets) in meets.iter_mut().enumerate().filter(|(_, meets)| !meets.is_empty()) {
        meets.sort_by(|a, b| a[0].along.total_cmp(&b[0].along));
        crossings.along_path(network, path, meets);
    }
    (0..count).for_each(|link| crossings.at_markers(network, link));
    let streets = network
        .junctions
        .iter()
        .zip(&network.layouts)
        .filter(|(_, it)| it.system == System::Street);
    let mouths: Vec<_> =
        streets.flat_map(|(junction, _)| crossings.at_mouths(network, junction)).collect();
    mouths.into_iter().for_each(|(key, crossing)| crossings.add(key, crossing));
    crossings
}

impl Crossings {
    fn add(&mut self, key: String, crossing: Crossing) {
        for (link, along) in &crossing.crosses {
            self.crossed_at[link.index()].push(along.start.midpoint(along.end));
        }
        self.keys.push(key);
        self.all.push(crossing);
    }

    fn is_crossed_near(&self, link: usize, along: f64, reach: f64) -> bool {
        self.crossed_at[link].iter().any(|other| (other - along).abs() < reach)
    }

    fn along_path(&mut self, network: &Network, index: usize, meets: &[Meet]) {
        let (path, declared) = (&network.links[index], network.link_drafts[index].road.crossing);
        let length = path.skeleton.length();
        let mut groups: Vec<(Range<f64>, Vec<Meet>)> = Vec::new();
        for &meet in meets {
            let kerb = half_width_of(network.links[meet[1].link].kerbs(meet[1].along));
            let reach = if declared.is_some() { 4.0 * OVERSHOOT } else { OVERSHOOT }
                + network.overlap(meet, kerb);
            let range = (meet[0].along - reach).max(0.0)..(meet[0].along + reach).min(length);
            match groups.last_mut() {
                Some((last, members)) if range.start <= last.end => {
                    *last = last.start.min(range.start)..last.end.max(range.end);
                    members.push(meet);
                }
                _ => groups.push((range, vec![meet])),
            }
        }
        for (range, members) in groups {
            self.yielding[index].push(range.clone());
            if declared.is_none() && !members.iter().any(|&meet| continues_across(network, meet)) {
                continue;
            }
            let marked = members.iter().filter_map(|meet| marked_kind(network, meet[1])).max();
            let drawn = network.link_drafts[index]
                .road
                .provenance
                .source
                .is_none()
                .then_some(CrossingKind::Zebra);
            let width = WIDTH.max(2.0 * half_width_of(path.sides(range.start)));
            let taken = |&[_, road]: &Meet| {
                (LinkId::new(road.link), road.along - width / 2.0..road.along + width / 2.0)
            };
            let drawn_range = to_far_kerbs(network, range.clone(), &members);
            let crossing = Crossing {
                kind: declared.max(marked).or(drawn).unwrap_or(CrossingKind::Unmarked),
                element: Some(path.road),
                level: path.level_at(members[0][0].along),
                line: path
                    .skeleton
                    .slice(drawn_range.start, drawn_range.end)
                    .flatten(0.0, TOLERANCE),
                width,
                crosses: members.iter().map(taken).collect(),
            };
            self.add(format!("{}/crossing+{:.1}", path.key, range.start), crossing);
        }
    }

    fn at_markers(&mut self, network: &Network, index: usize) {
        let link = &network.links[index];
        let has_kerbs = !link.internal && !link.class.is_for_walking();
        for &(along, marker) in network.link_drafts[index].markers.iter().filter(|_| has_kerbs) {
            let MarkerKind::Crossing(kind) = marker.kind else { continue };
            // A crossing that is marked inside a junction lies at its mouth.
            let span = link.span();
            let room = ((span.end - span.start - WIDTH) / 2.0).max(0.0);
            let middle = span.start.midpoint(span.end);
            let placed = along.clamp(middle - room, middle + room);
            if ![along, placed]
                .iter()
                .any(|&along| self.is_crossed_near(index, along, SAME_CROSSING))
            {
                let (key, crossing) = perpendicular_crossing(
                    network,
                    LinkPosition { link: index, along: placed },
                    kind,
                    Some(link.road),
                );
                self.add(key, crossing);
            }
        }
    }

    fn at_mouths(&self, network: &Network, junction: &Junction) -> Vec<(String, Crossing)> {
        let spokes: Vec<ArmGeometry> =
            junction.arms.iter().map(|&arm| ArmGeometry::new(network.link(arm), arm.end)).collect();
        let count = spokes.len();
        let streets = spokes.iter().filter(|spoke| spoke.class < RoadClass::Living).count();
        let mut found = Vec::new();
        for (index, &arm) in junction.arms.iter().enumerate().filter(|_| count > 2) {
            let (link, spoke) = (network.link(arm), &spokes[index]);
            if link.roundabout
                || self.is_crossed_near(arm.link.index(), link.end(arm.end).along, NEAR_MOUTH)
            {
                continue;
            }
            if spoke.roadside(Side::Left) + spoke.roadside(Side::Right) == 0.0 {
                let neighbours =
                    [&spokes[(index + count - 1) % count], &spokes[(index + 1) % count]];
                found.extend(sidewalk_across(network, arm, neighbours));
            } else if streets > 2 && link.class != RoadClass::Motorway {
                found.extend(across_mouth(network, arm));
            }
        }
        found
    }
}

/// Whether a path continues on the far side of the road that it meets.
fn continues_across(network: &Network, [path, road]: Meet) -> bool {
    let length = network.links[path.link].skeleton.length();
    let end = match path.along {
        along if along < 1.0 => End::Start,
        along if along > length - 1.0 => End::Finish,
        _ => return true,
    };
    let heading = network.links[road.link].skeleton.tangent(road.along);
    let side = |arm: &Arm| {
        heading.perp_dot(ArmGeometry::new(network.link(*arm), arm.end).direction()) > 0.0
    };
    let own = Arm { link: LinkId::new(path.link), end };
    network
        .node(own)
        .arms
        .iter()
        .any(|arm| network.link(*arm).class.is_for_walking() && side(arm) != side(&own))
}

/// Extends a crossing to the far kerb of each street in whose middle the mapped path ends.
fn to_far_kerbs(network: &Network, mut range: Range<f64>, meets: &[Meet]) -> Range<f64> {
    for &meet @ [path, road] in meets.iter().filter(|&&meet| !continues_across(network, meet)) {
        let reach =
            network.overlap(meet, half_width_of(network.links[road.link].kerbs(road.along)));
        range = range.start.min(path.along - reach)..range.end.max(path.along + reach);
    }
    range
}

fn marked_kind(network: &Network, spot: LinkPosition) -> Option<CrossingKind> {
    let markers = network.link_drafts[spot.link].markers.iter();
    let mut near = markers.filter(|(along, _)| (along - spot.along).abs() < SAME_CROSSING);
    near.find_map(
        |(_, marker)| if let MarkerKind::Crossing(kind) = marker.kind { Some(kind) } else { None },
    )
}

fn perpendicular_crossing(
    network: &Network,
    spot: LinkPosition,
    kind: CrossingKind,
    element: Option<ElementId>,
) -> (String, Crossing) {
    let (link, along) = (&network.links[spot.link], spot.along);
    let (roadway, is_verge) = (Lane::roadway(&link.lanes), |it: &&Lane| it.kind == LaneKind::Verge);
    let left = link.edge(
        roadway.start - link.lanes[..roadway.start].iter().rev().take_while(is_verge).count(),
        along,
    );
    let right = link
        .edge(roadway.end + link.lanes[roadway.end..].iter().take_while(is_verge).count(), along);
    let ends = [left + OVERSHOOT / 5.0, right - OVERSHOOT / 5.0];
    let crossing = Crossing {
        kind,
        element,
        level: link.level_at(along),
        line: ends.map(|offset| link.skeleton.point(Position { along, offset })).into(),
        width: WIDTH,
        crosses: vec![(LinkId::new(spot.link), along - WIDTH / 2.0..along + WIDTH / 2.0)],
    };
    (format!("{}/across+{along:.1}", link.key), crossing)
}

fn across_mouth(network: &Network, arm: Arm) -> Option<(String, Crossing)> {
    let (link, index) = (network.link(arm), arm.link.index());
    let (span, inset) = (link.span(), MOUTH_GAP + WIDTH / 2.0);
    let along = if arm.end == End::Start { span.start + inset } else { span.end - inset };
    // A link too short for a crossing at each end has one at its start.
    let needed = if arm.end == End::Start { 2.0 * inset } else { 2.0 * inset + NEAR_MOUTH };
    let is_drawn = network.link_drafts[index].road.provenance.source.is_none();
    let kind = if is_drawn { CrossingKind::Zebra } else { CrossingKind::Unmarked };
    (span.end - span.start >= needed)
        .then(|| perpendicular_crossing(network, LinkPosition { link: index, along }, kind, None))
}

/// Continues a street's sidewalk across the mouth of an arm that has no sidewalk.
fn sidewalk_across(
    network: &Network,
    arm: Arm,
    [before, after]: [&ArmGeometry; 2],
) -> Option<(String, Crossing)> {
    /// Two arms are one street if the cosine between their directions is below this.
    const OPPOSITE: f64 = -0.7;
    let width = before.roadside(Side::Left).min(after.roadside(Side::Right));
    if width == 0.0 || before.direction().dot(after.direction()) > OPPOSITE {
        return None;
    }
    let middle = |spoke: &ArmGeometry, offset: f64| -> (DVec2, DVec2) {
        (spoke.point(spoke.setback, offset), spoke.skeleton.tangent(spoke.setback))
    };
    let (from, leaving) = middle(before, before.kerbs[0] + width / 2.0);
    let (to, arriving) = middle(after, after.kerbs[1] - width / 2.0);
    let (link, along) = (network.link(arm), network.link(arm).end(arm.end).along);
    let crossing = Crossing {
        kind: CrossingKind::Unmarked,
        element: None,
        level: network.node(arm).level,
        line: Bezier::between(from, -leaving, to, arriving).flatten(TOLERANCE),
        width,
        crosses: vec![(arm.link, along..along)],
    };
    Some((format!("{}/mouth+{along:.1}", link.key), crossing))
}
