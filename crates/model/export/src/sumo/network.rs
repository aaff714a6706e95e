//! The city's streets, paths and tracks as SUMO's nodes, one-way edges and numbered lanes.
//!
//! The city keeps each of those systems apart, while SUMO needs a common node wherever two meet. So
//! the streets are split first, also where a path or a railway meets them. The paths then use those
//! nodes, and the railways the nodes of both.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use flaneur_city::{Arm, City, CrossingId, End, JunctionId, Link, LinkId};
use flaneur_geom::DVec2;
use flaneur_plan::{CrossingKind, Direction, LaneKind, RoadClass};

use crate::strips::{Strip, on_the_right};

/// A crossing or a path within this distance of a node, in metres, uses that node. Any other gets
/// its own.
const MAX_NODE_DISTANCE: f64 = 10.0;
/// The length of the shortest edge, in metres.
const MIN_EDGE_LENGTH: f64 = 1.0;
/// A part of a path or track that returns to its node within this distance, in metres, lies inside
/// that node and is left out.
const MAX_INNER_LENGTH: f64 = 30.0;

pub(super) struct Node {
    pub at: DVec2,
    pub level: i8,
    /// The index in [`City::controllers`] of the signal controller at this node, if any.
    pub controller: Option<usize>,
    /// Whether it was made for a railway to cross a street or a path.
    pub is_level_crossing: bool,
}

/// One direction of a link, or of a part of it.
pub(super) struct Edge {
    pub id: String,
    pub link: LinkId,
    pub direction: Direction,
    pub along: Range<f64>,
    /// The start and the end node, in the direction of travel.
    pub nodes: [String; 2],
    /// Ordered from the kerb to the middle of the road, as SUMO numbers them.
    pub lanes: Vec<Strip>,
}

impl Edge {
    /// Its link, with the end that its traffic drives towards.
    pub fn arm(&self) -> Arm {
        Arm {
            link: self.link,
            end: if self.direction == Direction::Forward { End::Finish } else { End::Start },
        }
    }

    /// The distances along the link of its start and its end, in the direction of travel.
    pub fn ends(&self) -> [f64; 2] {
        let Range { start, end } = self.along;
        if self.direction == Direction::Forward { [start, end] } else { [end, start] }
    }

    /// The arm by which it arrives at a junction, if it is its link's last part.
    pub fn junction_arm(&self, city: &City) -> Option<Arm> {
        Some(self.arm()).filter(|arm| city[arm.link].end(arm.end).along == self.ends()[1])
    }
}

pub(super) struct Crossing {
    pub id: CrossingId,
    pub node: String,
    pub edges: Vec<String>,
    pub kind: CrossingKind,
    pub width: f64,
}

#[derive(Default)]
pub(super) struct Network {
    pub nodes: BTreeMap<String, Node>,
    /// The edges of each link. Those of one direction are in driving order.
    pub edges: BTreeMap<LinkId, Vec<Edge>>,
    pub crossings: Vec<Crossing>,
    /// The nodes of each link that has been added, in order, with their distances along it.
    link_nodes: BTreeMap<LinkId, Vec<(f64, String)>>,
    /// The junctions of paths and railways that lie in another system's node.
    aliases: BTreeMap<JunctionId, String>,
}

/// Why a link needs a node between its ends. The kinds are placed in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Cut {
    Railway,
    Crossing(CrossingId),
    Path,
}

/// Converts a key to a SUMO id, by replacing the characters that SUMO reserves.
fn id(key: &str) -> String {
    key.replace(|letter: char| letter.is_whitespace() || "|\\;,'\"<>&".contains(letter), "_")
}

pub(super) fn is_path(link: &Link) -> bool {
    link.class.is_for_walking() || link.class == RoadClass::Cycleway
}

/// Where a link meets those of the systems before its own: the distance along it, the other link,
/// and the distance along that.
fn meetings(link: &Link) -> impl Iterator<Item = (f64, LinkId, f64)> + '_ {
    let streets = link.street_meetings.iter().map(|it| (it.along, it.street, it.street_along));
    streets.chain(link.level_crossings.iter().map(|it| (it.along, it.way, it.way_along)))
}

/// The cuts of each link. `signals` has the mid-block crossings that have their own.
fn cuts(city: &City, signals: &BTreeMap<CrossingId, usize>) -> BTreeMap<LinkId, Vec<(Cut, f64)>> {
    let mut cuts = BTreeMap::<_, Vec<_>>::new();
    for link in city.links() {
        let cut = if is_path(link) { Cut::Path } else { Cut::Railway };
        meetings(link)
            .for_each(|(_, other, along)| cuts.entry(other).or_default().push((cut, along)));
    }
    for (id, crossing) in
        city.crossings().iter().enumerate().map(|(index, it)| (CrossingId::new(index), it))
    {
        for (link, range) in crossing.crosses.iter().filter(|it| !is_path(&city[it.0])) {
            let own = cuts.entry(*link).or_default();
            let has_path =
                own.iter().any(|(cut, along)| *cut == Cut::Path && range.contains(along));
            if has_path || has_sidewalks(&city[*link]) || signals.contains_key(&id) {
                own.push((Cut::Crossing(id), range.start.midpoint(range.end)));
            }
        }
    }
    cuts.values_mut().for_each(|own| own.sort_by_key(|it| it.0));
    cuts
}

impl Network {
    pub fn new(city: &City) -> Self {
        let controllers = || city.controllers().iter().enumerate();
        let mid_block = controllers().filter(|(_, it)| it.junctions.is_empty());
        let signals = mid_block
            .flat_map(|(number, it)| {
                it.groups.iter().filter_map(move |it| Some((it.crossing?, number)))
            })
            .collect();
        let (mut network, mut cuts) = (Self::default(), cuts(city, &signals));
        let rank = |link: &Link| {
            if link.class == RoadClass::Railway { 2 } else { u8::from(is_path(link)) }
        };
        for system in 0..3 {
            let links =
                (0..city.links().len()).map(LinkId::new).filter(|&it| rank(&city[it]) == system);
            let shared: Vec<_> =
                links.map(|link| (link, network.share_nodes(city, &city[link]))).collect();
            for (link, shared) in shared.into_iter().filter(|it| !city[it.0].internal) {
                let cuts = cuts.remove(&link).unwrap_or_default();
                network.add_link(city, link, shared, &cuts);
                network.add_crossings(city, link, &cuts, &signals);
            }
        }
        for (number, controller) in controllers() {
            for &junction in &controller.junctions {
                network
                    .nodes
                    .entry(id(&city[junction].key))
                    .and_modify(|it| it.controller = Some(number));
            }
        }
        network
    }

    /// Returns the nodes of other systems that a link passes through. One at its end takes the place
    /// of its junction.
    fn share_nodes(&mut self, city: &City, link: &Link) -> Vec<(f64, String)> {
        let mut shared = Vec::new();
        for (along, other, other_along) in meetings(link) {
            let node = match self.node_near(other, other_along) {
                Some((_, node)) => node.clone(),
                None => self.add_junction(city, city[other].end(End::Start).junction),
            };
            let is_at =
                |&end: &End| link.internal || link.distance_from_end(end, along) < MIN_EDGE_LENGTH;
            match End::BOTH.into_iter().find(is_at) {
                Some(end) => _ = self.aliases.entry(link.end(end).junction).or_insert(node),
                None => shared.push((along, node)),
            }
        }
        shared.sort_by(|a, b| a.0.total_cmp(&b.0));
        shared.dedup_by(|later, earlier| later.0 - earlier.0 < MIN_EDGE_LENGTH / 10.0);
        shared
    }

    fn node_near(&self, link: LinkId, along: f64) -> Option<&(f64, String)> {
        self.link_nodes
            .get(&link)?
            .iter()
            .min_by(|a, b| (a.0 - along).abs().total_cmp(&(b.0 - along).abs()))
    }

    fn add_junction(&mut self, city: &City, junction: JunctionId) -> String {
        let flaneur_city::Junction { key, at, level, .. } = &city[junction];
        self.aliases.get(&junction).cloned().unwrap_or_else(|| {
            self.nodes.entry(id(key)).or_insert(Node {
                at: *at,
                level: *level,
                controller: None,
                is_level_crossing: false,
            });
            id(key)
        })
    }

    fn add_link(
        &mut self,
        city: &City,
        link_id: LinkId,
        shared: Vec<(f64, String)>,
        cuts: &[(Cut, f64)],
    ) {
        let link = &city[link_id];
        let [first, last] =
            link.ends.each_ref().map(|end| (end.along, self.add_junction(city, end.junction)));
        // A node that is still to be made has its cut instead of a name.
        let known = [first].into_iter().chain(shared).chain([last]);
        let mut nodes: Vec<(f64, Result<String, Cut>)> =
            known.map(|(along, name)| (along, Ok(name))).collect();
        for &(cut, along) in cuts {
            let index = nodes.partition_point(|it| it.0 < along);
            // SUMO closes a level crossing only if it has a node of its own.
            let room = |other: &Result<String, Cut>| {
                if cut == Cut::Railway && other.is_ok() {
                    MIN_EDGE_LENGTH
                } else {
                    MAX_NODE_DISTANCE
                }
            };
            let neighbours = nodes.get(index.wrapping_sub(1)..index + 1);
            if neighbours
                .is_some_and(|both| both.iter().all(|it| (it.0 - along).abs() > room(&it.1)))
            {
                nodes.insert(index, (along, Err(cut)));
            }
        }
        // SUMO drops an edge that ends where it begins.
        for index in (1..nodes.len()).rev() {
            let (a, b) = (&nodes[index - 1], &nodes[index]);
            if a.1.is_ok() && a.1 == b.1 && (link.class.is_street() || b.0 - a.0 > MAX_INNER_LENGTH)
            {
                nodes.insert(index, (a.0.midpoint(b.0), Err(Cut::Path)));
            }
        }
        let named = nodes.into_iter().enumerate().map(|(index, (along, name))| {
            let name = name.unwrap_or_else(|cut| {
                let (name, at) =
                    (format!("{}.{index}", id(&link.key)), link.skeleton.point_at(along));
                let node = Node {
                    at,
                    level: link.level_at(along),
                    controller: None,
                    is_level_crossing: cut == Cut::Railway,
                };
                self.nodes.insert(name.clone(), node);
                name
            });
            (along, name)
        });
        let nodes: Vec<_> = named.collect();
        self.edges.insert(link_id, edges(city, link_id, &nodes));
        self.link_nodes.insert(link_id, nodes);
    }

    fn add_crossings(
        &mut self,
        city: &City,
        link: LinkId,
        cuts: &[(Cut, f64)],
        signals: &BTreeMap<CrossingId, usize>,
    ) {
        let mut taken = BTreeSet::new();
        for &(cut, along) in cuts {
            let (Cut::Crossing(id), Some((at, node))) = (cut, self.node_near(link, along).cloned())
            else {
                continue;
            };
            // At the link's last node, the edges before it are crossed.
            let is_crossed = |edge: &&Edge| {
                edge.along.start == at || edge.along.end == at && at == city[link].span().end
            };
            let driven =
                self.edges[&link].iter().filter(|edge| edge.lanes.iter().any(Strip::is_driven));
            let edges: Vec<_> = driven.filter(is_crossed).map(|edge| edge.id.clone()).collect();
            let has_path = cuts
                .iter()
                .any(|&(cut, other)| cut == Cut::Path && (other - along).abs() < city[id].width);
            if let Some(node) = self.nodes.get_mut(&node) {
                node.controller = node.controller.or(signals.get(&id).copied());
            }
            if (has_path || has_sidewalks(&city[link]))
                && !edges.is_empty()
                && taken.insert(at.to_bits())
            {
                self.crossings.push(Crossing {
                    id,
                    node,
                    edges,
                    kind: city[id].kind,
                    width: city[id].width,
                });
            }
        }
    }
}

/// Whether a link has a sidewalk on both sides. A SUMO crossing needs those, or paths.
fn has_sidewalks(link: &Link) -> bool {
    link.lanes.iter().filter(|lane| lane.kind == LaneKind::Sidewalk).count() >= 2
}

/// The lanes of one direction of a link, from the kerb inwards.
fn lanes(strips: &[Strip], direction: Direction, right: Direction) -> Vec<Strip> {
    let mut from_kerb = strips.to_vec();
    if direction == right {
        from_kerb.reverse();
    }
    // People walk both ways on an edge, so a footway needs only one.
    if direction == Direction::Backward && !strips.iter().any(Strip::is_driven) {
        return Vec::new();
    }
    // Each direction has the sidewalk at its kerb, even where it has nothing else.
    let raised = from_kerb.iter().take_while(|strip| strip.kind.is_raised() && !strip.is_driven());
    let sidewalk = raised.filter(|strip| strip.kind == LaneKind::Sidewalk).take(1);
    sidewalk.chain(from_kerb.iter().filter(|strip| strip.direction == direction)).copied().collect()
}

fn edges(city: &City, link_id: LinkId, nodes: &[(f64, String)]) -> Vec<Edge> {
    let (link, right) = (&city[link_id], on_the_right(city));
    let (strips, mut edges) = (Strip::of(link, right), Vec::new());
    for direction in [Direction::Forward, Direction::Backward] {
        let (lanes, is_forward) =
            (lanes(&strips, direction, right), direction == Direction::Forward);
        let count = if lanes.is_empty() { 0 } else { nodes.len() - 1 };
        let pieces = (0..count).map(|step| if is_forward { step } else { count - 1 - step });
        for piece in pieces.filter(|&it| nodes[it].1 != nodes[it + 1].1) {
            let sign = if is_forward { "" } else { "-" };
            let part = if count > 1 { format!("#{piece}") } else { String::new() };
            let ends = if is_forward { [piece, piece + 1] } else { [piece + 1, piece] };
            edges.push(Edge {
                id: format!("{sign}{}{part}", id(&link.key)),
                link: link_id,
                direction,
                along: nodes[piece].0..nodes[piece + 1].0,
                nodes: ends.map(|end| nodes[end].1.clone()),
                lanes: lanes.clone(),
            });
        }
    }
    edges
}
