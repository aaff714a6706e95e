//! Splits roads into links, at the nodes of their own system.

use std::hash::BuildHasher;
use std::ops::Range;

use flaneur_geom::GridPoint;
use flaneur_plan::{Access, Attribute, Lane, MarkerKind, Mode, Origin};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;

use super::meetings::{Line, Meeting};
use super::{LinkDraft, LinkPosition, Network, Node, SkeletonIndex, System};
use crate::components::least_members;
use crate::{Arm, End, JunctionId, Link, LinkEnd, LinkId, PointBarrier};

/// Nodes closer than this along a road, in metres, are merged.
const SAME_NODE: f64 = 0.3;
/// The least width of a leg of a switchback ramp, in metres.
const NARROWEST_LEG: f64 = 1.2;
/// One km/h in m/s.
const KMH: f64 = 1.0 / 3.6;

/// Identifies a node. Roads of two levels that share a point use the level of that meeting.
type NodeKey = (System, GridPoint, i8);

pub(super) fn split<'a>(lines: &[Line<'a>], meetings: &[Meeting]) -> Network<'a> {
    let cuts = cuts(lines, meetings);
    let mut keys: Vec<NodeKey> = cuts.iter().flatten().map(|&(_, key)| key).collect();
    keys.sort_unstable();
    keys.dedup();
    let index = |key: NodeKey| keys.partition_point(|&other| other < key);
    let mut same = UnionFind::new(keys.len());
    for pair in cuts.iter().flat_map(|cuts| cuts.windows(2)) {
        if pair[1].0 - pair[0].0 < SAME_NODE {
            same.union(index(pair[0].1), index(pair[1].1));
        }
    }
    let same = least_members(same);

    let node =
        |&(system, at, level): &NodeKey| Node { at: at.metres(), system, level, arms: Vec::new() };
    let mut network = Network {
        nodes: keys.iter().map(node).collect(),
        links: Vec::new(),
        link_drafts: Vec::new(),
        junctions: Vec::new(),
        layouts: Vec::new(),
        meets: Vec::new(),
        flyovers: Vec::new(),
        joints: Vec::new(),
        skeleton_index: SkeletonIndex::default(),
    };
    let mut pieces = LinksByLine(vec![Vec::new(); lines.len()]);
    for (number, (line, cuts)) in lines.iter().zip(&cuts).enumerate() {
        // Of several cuts that merge into one node, the first is used for the links on both sides.
        let distinct: Vec<_> =
            cuts.chunk_by(|a, b| b.0 - a.0 < SAME_NODE).map(|run| run[0]).collect();
        for pair in distinct.windows(2) {
            pieces.0[number].push((network.links.len(), pair[0].0..pair[1].0));
            network.add_link(
                line,
                pair[0].0..pair[1].0,
                [0, 1].map(|end| same[index(pair[end].1)]),
            );
        }
        for marker in &line.road.markers {
            if let Some(spot) = pieces.positions(number, line.skeleton.nearest(marker.at)).next() {
                network.link_drafts[spot.link].markers.push((spot.along, marker));
                add_barrier(&mut network.links[spot.link], spot.along, &marker.kind);
            }
        }
    }
    meetings.iter().for_each(|meeting| network.note_meeting(meeting, lines, &pieces));
    network.skeleton_index = SkeletonIndex::new(network.links.iter().map(|link| &link.skeleton));
    network
}

fn add_barrier(link: &mut Link, along: f64, kind: &MarkerKind) {
    match kind {
        MarkerKind::Gate(access) => link.gates.push(PointBarrier { along, access: access.clone() }),
        MarkerKind::Bollard(exceptions) => {
            let mut access = Access::default();
            access.set(Mode::MOTOR, false, None);
            exceptions.rules().iter().for_each(|rule| access.push(rule.clone()));
            link.bollards.push(PointBarrier { along, access });
        }
        _ => {}
    }
}

/// For each line, the distances at which it is split, in order and including its ends.
fn cuts(lines: &[Line], meetings: &[Meeting]) -> Vec<Vec<(f64, NodeKey)>> {
    let mut cuts: Vec<Vec<(f64, NodeKey)>> = vec![Vec::new(); lines.len()];
    for meeting in meetings {
        let Some(level) = meeting.level else { continue };
        for &(index, along) in &meeting.visits {
            let Line { road, system, .. } = lines[index];
            let alike = meeting.visits.iter().filter(|&&(other, _)| lines[other].system == system);
            if alike.count() > 1 || road.level != level {
                cuts[index].push((along, (system, GridPoint::nearest(meeting.at), level)));
            }
        }
    }
    for (line, cuts) in lines.iter().zip(&mut cuts) {
        let length = line.skeleton.length();
        let loose = [
            cuts.iter().all(|&(along, _)| along >= SAME_NODE).then_some(0.0),
            cuts.iter().all(|&(along, _)| along <= length - SAME_NODE).then_some(length),
        ];
        let is_uncut = |&apex: &f64| cuts.iter().all(|it| (it.0 - apex).abs() > line.road.width());
        let apexes: Vec<f64> = line.hairpins.apexes.iter().copied().filter(is_uncut).collect();
        for along in loose.into_iter().flatten().chain(apexes) {
            cuts.push((
                along,
                (line.system, GridPoint::nearest(line.skeleton.point_at(along)), line.road.level),
            ));
        }
        cuts.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    }
    cuts
}

/// For each line, its links with the distances along it that they cover.
struct LinksByLine(Vec<Vec<(usize, Range<f64>)>>);

impl LinksByLine {
    /// A distance along a line as a position on each link that contains it: two links at a node.
    fn positions(&self, line: usize, along: f64) -> impl Iterator<Item = LinkPosition> + '_ {
        let near = self.0[line].iter().filter(move |(_, range)| {
            (range.start - SAME_NODE..=range.end + SAME_NODE).contains(&along)
        });
        near.map(move |(link, range)| LinkPosition {
            link: *link,
            along: along.clamp(range.start, range.end) - range.start,
        })
    }
}

impl<'a> Network<'a> {
    fn add_link(&mut self, line: &Line<'a>, along: Range<f64>, nodes: [usize; 2]) {
        let (road, link) = (line.road, LinkId::new(self.links.len()));
        let skeleton = line.skeleton.slice(along.start, along.end);
        let mut lanes = road.lanes.clone();
        // The legs of a switchback ramp whose width is a guess lie side by side.
        if let Some(spacing) = line.hairpins.spacing
            && road.provenance.origin(Attribute::Width) == Origin::Guessed
            && (road.level != 0 || road.is_flight())
        {
            let scale = (spacing.max(NARROWEST_LEG) / road.width()).min(1.0);
            lanes.iter_mut().for_each(|lane| lane.width *= scale);
        }
        // Turn arrows apply only at the road's end, not at the junctions along it.
        let inner = [along.start > SAME_NODE, along.end < line.skeleton.length() - SAME_NODE];
        for end in End::BOTH {
            self.nodes[nodes[end as usize]].arms.push(Arm { link, end });
            let arriving = lanes.iter_mut().filter(|lane| lane.direction == end.arriving());
            arriving.filter(|_| inner[end as usize]).for_each(|lane| lane.turns.clear());
        }
        let places = [0.0, 0.5, 1.0]
            .map(|share| GridPoint::nearest(skeleton.point_at(skeleton.length() * share)));
        let order = FxBuildHasher.hash_one(places) as u32;
        self.link_drafts.push(LinkDraft {
            road,
            nodes,
            markers: Vec::new(),
            apron: [0.0; 2],
            order,
        });
        let end = |along: f64| LinkEnd {
            junction: JunctionId::new(0),
            along,
            stop_line: None,
            taper: None,
            mitre: None,
        };
        let speed_kmh = road.speed_kmh.unwrap_or(road.class.usual_speed_kmh());
        self.links.push(Link {
            key: if inner[0] {
                format!("{}+{:.1}", line.id, along.start)
            } else {
                line.id.to_string()
            },
            road: line.id,
            name: road.name.clone(),
            class: road.class,
            level: road.level,
            structure: road.structure,
            conveyor: road.conveyor,
            profile: Default::default(),
            roundabout: road.roundabout,
            speed: speed_kmh * KMH,
            backward_speed: road.backward_speed_kmh.unwrap_or(speed_kmh) * KMH,
            access: road.access.clone(),
            ends: [end(0.0), end(skeleton.length())],
            skeleton,
            edges: Lane::edges(&lanes).into_iter().map(|edge| edge + road.offset).collect(),
            lanes,
            internal: false,
            stretches: Vec::new(),
            bollards: Vec::new(),
            gates: Vec::new(),
            obstacles: Vec::new(),
            street_meetings: Vec::new(),
            level_crossings: Vec::new(),
        });
    }

    fn note_meeting(&mut self, meeting: &Meeting, lines: &[Line], pieces: &LinksByLine) {
        let (list, rank): (_, fn(&Line) -> i16) = match meeting.level {
            Some(_) => (&mut self.meets, |line| line.system as i16),
            None => (&mut self.flyovers, |line| line.road.level.into()),
        };
        for &(low, low_along) in &meeting.visits {
            for &(high, high_along) in &meeting.visits {
                if rank(&lines[low]) < rank(&lines[high]) {
                    for first in pieces.positions(low, low_along) {
                        list.extend(
                            pieces.positions(high, high_along).map(|second| [first, second]),
                        );
                    }
                }
            }
        }
    }
}
