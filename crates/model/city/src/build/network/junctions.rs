//! Forms junctions from nodes, and trims each link back to where its lanes begin.

use std::f64::consts::PI;

use flaneur_geom::{Bounds, DVec2, Frame};
use flaneur_plan::Lane;
use rayon::prelude::*;

use super::{ArmGeometry, Corner, JunctionLayout, Network, Node, System, cluster, half_width_of};
use crate::{Arm, End, Junction, JunctionForm, JunctionId, Taper};

/// Two streets that turn by less than this at a node, in radians, form a continuation.
const MAX_STREET_DEFLECTION: f64 = 0.6;
/// The same limit for paths. It is greater because paths have no kerbs to round.
const MAX_PATH_DEFLECTION: f64 = 1.7;
/// Two arms that deviate from a straight line by less than this, in radians, are the bar of a T.
const IN_LINE: f64 = PI / 6.0;
/// The length of a taper per metre of change in width, in metres.
const TAPER_RATE: f64 = 8.0;
/// The least fraction of a link's length that trimming leaves to its lanes.
const LEAST_SPAN: f64 = 0.1;
/// Arms of a junction of several nodes are ordered by their points this far out, in metres.
const ORDER_REACH: f64 = 14.0;

pub(super) fn form(network: &mut Network, kerb_radius: f64) {
    let mut setbacks = vec![[0.0; 2]; network.links.len()];
    let alone: Vec<_> =
        network.nodes.par_iter().map(|node| node_setbacks(network, node, kerb_radius)).collect();
    for (arm, setback) in alone.into_iter().flatten() {
        setbacks[arm.link.index()][arm.end as usize] = setback;
    }

    let clusters = cluster::merge_close_nodes(network, &setbacks);
    let used = (0..network.nodes.len()).filter(|&node| !network.nodes[node].arms.is_empty());
    let mut members: Vec<(usize, usize)> = used.map(|node| (clusters[node], node)).collect();
    members.sort_unstable();
    let groups: Vec<Vec<usize>> = members
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| group.iter().map(|it| it.1).collect())
        .collect();
    (network.junctions, network.layouts) =
        groups.into_par_iter().map(|nodes| lay_out(network, nodes, kerb_radius)).unzip();

    for (index, (junction, layout)) in network.junctions.iter().zip(&network.layouts).enumerate() {
        for arm in layout.nodes.iter().flat_map(|&node| &network.nodes[node].arms) {
            network.links[arm.link.index()].ends[arm.end as usize].junction =
                JunctionId::new(index);
        }
        for (first, corner) in layout.corners.iter().enumerate() {
            for (step, need) in corner.setbacks.into_iter().enumerate() {
                let arm = junction.arms[(first + step) % junction.arms.len()];
                let setback = &mut setbacks[arm.link.index()][arm.end as usize];
                *setback = setback.max(need);
            }
        }
    }
    for (link, [start, finish]) in
        network.links.iter_mut().zip(setbacks).filter(|(link, _)| !link.internal)
    {
        let length = link.skeleton.length();
        let scale = (length * (1.0 - LEAST_SPAN) / (start + finish)).min(1.0);
        (link.ends[0].along, link.ends[1].along) = (start * scale, length - finish * scale);
    }
    let is_continuation =
        network.junctions.iter().filter(|junction| junction.form == JunctionForm::Continuation);
    let pairs: Vec<[Arm; 2]> =
        is_continuation.map(|junction| [junction.arms[0], junction.arms[1]]).collect();
    pairs.into_iter().for_each(|pair| join_continuation(network, pair));
}

/// Arms with their geometry, sorted anticlockwise round a centre.
fn in_order(
    network: &Network,
    arms: &[Arm],
    centre: Option<DVec2>,
) -> (Vec<Arm>, Vec<ArmGeometry>) {
    let bearing = |spoke: &ArmGeometry| match centre {
        Some(centre) => (spoke.point(ORDER_REACH, 0.0) - centre).to_angle(),
        None => spoke.direction().to_angle(),
    };
    let mut pairs: Vec<_> =
        arms.iter().map(|&arm| (arm, ArmGeometry::new(network.link(arm), arm.end))).collect();
    pairs.sort_by(|a, b| bearing(&a.1).total_cmp(&bearing(&b.1)));
    pairs.into_iter().unzip()
}

fn corners(spokes: &[ArmGeometry], radius: f64, behind: f64) -> Vec<Corner> {
    let corner =
        |i: usize| Corner::new(&spokes[i], &spokes[(i + 1) % spokes.len()], radius, behind);
    (0..spokes.len()).map(corner).collect()
}

fn is_continuation(system: System, spokes: &[ArmGeometry]) -> bool {
    let [a, b] = spokes else { return false };
    let kink = (-a.skeleton.tangent(0.0)).angle_to(b.skeleton.tangent(0.0)).abs();
    kink < if system == System::Street { MAX_STREET_DEFLECTION } else { MAX_PATH_DEFLECTION }
}

/// The setback of each arm of a node, if the node were a junction by itself.
fn node_setbacks(network: &Network, node: &Node, radius: f64) -> Vec<(Arm, f64)> {
    let (arms, spokes) = in_order(network, &node.arms, None);
    let count = arms.len();
    let setbacks: Vec<f64> = match node.system {
        _ if count < 2 || is_continuation(node.system, &spokes) => Vec::new(),
        System::Street => {
            let corners = corners(&spokes, radius, 0.0);
            (0..count)
                .map(|i| corners[i].setbacks[0].max(corners[(i + count - 1) % count].setbacks[1]))
                .collect()
        }
        System::Path => {
            let others = |own: usize| (0..count).filter(move |&other| other != own);
            let widest = |own: usize| {
                others(own).map(|i| half_width_of(spokes[i].sides)).fold(0.0, f64::max)
            };
            (0..count).map(widest).collect()
        }
        System::Rail | System::Tram => Vec::new(),
    };
    arms.into_iter().zip(setbacks).collect()
}

fn lay_out(network: &Network, nodes: Vec<usize>, radius: f64) -> (Junction, JunctionLayout) {
    let first = &network.nodes[nodes[0]];
    let places = nodes.iter().map(|&node| Bounds::around(network.nodes[node].at, 0.0));
    let spread = places.fold(Bounds::around(first.at, 0.0), Bounds::union);
    let all = nodes.iter().flat_map(|&node| &network.nodes[node].arms);
    let (inner, outer): (Vec<Arm>, Vec<Arm>) = all.partition(|&&arm| network.link(arm).internal);
    let (arms, spokes) = in_order(network, &outer, (nodes.len() > 1).then(|| spread.centre()));

    let circles = inner.iter().chain(&arms).any(|&arm| network.link(arm).roundabout);
    let in_line = |i: usize| {
        (-spokes[i].direction()).angle_to(spokes[(i + 1) % 3].direction()).abs() < IN_LINE
    };
    let form = match arms.len() {
        0 | 1 => JunctionForm::End,
        2 if inner.is_empty() && is_continuation(first.system, &spokes) => {
            JunctionForm::Continuation
        }
        2 => JunctionForm::Bend,
        _ if circles => JunctionForm::Roundabout,
        3 if (0..3).any(in_line) => JunctionForm::T,
        3 => JunctionForm::Y,
        4 => JunctionForm::X,
        _ => JunctionForm::Star,
    };
    let has_corners = first.system == System::Street
        && !matches!(form, JunctionForm::End | JunctionForm::Continuation);
    let corners =
        if has_corners { corners(&spokes, radius, spread.size().length()) } else { Vec::new() };

    let name = match first.system {
        System::Street => "junction",
        System::Path => "fork",
        System::Tram => "tram",
        System::Rail => "rail",
    };
    let level = if first.level == 0 { String::new() } else { format!(",{}", first.level) };
    let key = format!("{name}@{:.3},{:.3}{level}", first.at.x, first.at.y);
    let junction = Junction {
        key,
        at: spread.centre(),
        level: first.level,
        form,
        signalled: false,
        arms,
        lane_links: Vec::new(),
    };
    let internal =
        inner.iter().filter(|arm| arm.end == End::Start).map(|arm| arm.link.index()).collect();
    (junction, JunctionLayout { system: first.system, nodes, internal, corners })
}

/// Mitres two links that continue into each other, and tapers the wider side to the narrower.
fn join_continuation(network: &mut Network, pair: [Arm; 2]) {
    let spokes = pair.map(|arm| ArmGeometry::new(network.link(arm), arm.end));
    for (own, other) in [(0, 1), (1, 0)] {
        let Arm { link, end } = pair[own];
        let link = &mut network.links[link.index()];
        let outward =
            Frame::mitre(-spokes[other].skeleton.tangent(0.0), spokes[own].skeleton.tangent(0.0));
        link.ends[end as usize].mitre = Some(if end == End::Start { outward } else { -outward });

        // The other link's edges, as offsets from this one.
        let seen = |[left, right]: [f64; 2]| {
            if end == End::Start { [-right, -left] } else { [left, right] }
        };
        let (kerbs, sides) = (seen(spokes[other].kerbs), seen(spokes[other].sides));
        let edges = narrowed(&link.edges, Lane::roadway(&link.lanes), kerbs, sides);
        let change = edges.iter().zip(&link.edges).map(|(a, b)| (a - b).abs()).fold(0.0, f64::max);
        let span = link.span();
        if change > 0.01 && link.class.is_street() {
            let length = (change * TAPER_RATE).min((span.end - span.start) / 2.0);
            link.ends[end as usize].taper = Some(Taper { edges, length });
        }
    }
}

/// Clamps lane edges to the `kerbs` and `sides` of a narrower road. Lanes with no room shrink to
/// zero.
fn narrowed(
    edges: &[f64],
    roadway: std::ops::Range<usize>,
    kerbs: [f64; 2],
    sides: [f64; 2],
) -> Vec<f64> {
    let held = |edge: f64| edge.min(kerbs[0]).max(kerbs[1]);
    let beyond = |edge: f64, kerb: f64, side: usize| {
        let room = (sides[side] - kerbs[side]).abs();
        // A sidewalk that does not continue keeps its full width, so that walkers can step off its
        // end.
        let width = if room > 0.0 { (edge - kerb).clamp(-room, room) } else { edge - kerb };
        held(kerb) + width
    };
    let edge = |(index, &edge): (usize, &f64)| match index {
        _ if index < roadway.start => beyond(edge, edges[roadway.start], 0),
        _ if index > roadway.end => beyond(edge, edges[roadway.end], 1),
        _ => held(edge),
    };
    edges.iter().enumerate().map(edge).collect()
}
