//! Coordinates signalled junctions that lie close together, such as the four where two dual
//! carriageways cross.
//!
//! With independent lights, the short links between them would pass only one or two cars per cycle.
//! So the closest junctions share a controller, which stops traffic only where it enters. Junctions
//! a little farther apart are synchronised.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_geom::Bounds;
use petgraph::unionfind::UnionFind;

use super::Site;
use crate::build::network::Network;
use crate::components::least_members;
use crate::{JunctionId, LinkId};

/// Junctions share a controller if a link shorter than this joins them, in metres.
const SHARED: f64 = 22.0;
/// The greatest distance across the junctions of one controller, in metres.
const WIDEST: f64 = 80.0;
/// Junctions are synchronised if a link shorter than this joins them, in metres.
const IN_STEP: f64 = 60.0;

#[derive(Default)]
pub(super) struct Joined {
    /// For each signalled junction, the representative junction of its controller.
    pub chief: BTreeMap<JunctionId, JunctionId>,
    /// For each representative, all junctions of its controller.
    pub members: BTreeMap<JunctionId, Vec<JunctionId>>,
    /// For each signalled junction, the junction that its timing is synchronised with.
    pub leader: BTreeMap<JunctionId, JunctionId>,
    /// The links that have no lights, since they lie between junctions of one controller.
    pub inner: BTreeSet<LinkId>,
}

/// Groups the signalled junctions. A junction whose lights the plan states represents its
/// controller, and two such junctions never share one.
pub(super) fn junctions<'a>(network: &Network, stated: impl Iterator<Item = &'a Site>) -> Joined {
    let stated: BTreeSet<&Site> = stated.collect();
    let is_stated = |id: JunctionId| stated.contains(&Site::Junction(id));
    // Sort by position, so that no choice depends on the order of the plan.
    let all = (0..network.junctions.len()).map(JunctionId::new);
    let mut lit: Vec<JunctionId> =
        all.filter(|id| network.junctions[id.index()].signalled).collect();
    lit.sort_by_key(|&id| (!is_stated(id), &network.junctions[id.index()].key));
    let places: BTreeMap<JunctionId, usize> = lit.iter().copied().zip(0..).collect();
    let mut links: Vec<(f64, [usize; 2], LinkId)> = (network.links.iter().enumerate())
        .filter_map(|(index, link)| {
            let ends = [*places.get(&link.ends[0].junction)?, *places.get(&link.ends[1].junction)?];
            (!link.internal)
                .then(|| (link.span().end - link.span().start, ends, LinkId::new(index)))
        })
        .collect();
    links.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let (mut shared, mut in_step) = (UnionFind::new(lit.len()), UnionFind::new(lit.len()));
    let mut spreads: Vec<Bounds> =
        lit.iter().map(|id| Bounds::around(network.junctions[id.index()].at, 0.0)).collect();
    let mut joined = Joined::default();
    for (length, ends, link) in links.into_iter().take_while(|it| it.0 < IN_STEP) {
        in_step.union(ends[0], ends[1]);
        let [a, b] = ends.map(|end| shared.find(end));
        let spread = spreads[a].union(spreads[b]);
        let may_join = spread.size().length() < WIDEST && !(is_stated(lit[a]) && is_stated(lit[b]));
        if length < SHARED && (a == b || may_join) {
            shared.union(a, b);
            spreads[shared.find(a)] = spread;
            joined.inner.insert(link);
        }
    }
    let [shared, in_step] = [shared, in_step].map(least_members);
    for (place, &id) in lit.iter().enumerate() {
        let chief = lit[shared[place]];
        joined.chief.insert(id, chief);
        joined.members.entry(chief).or_default().push(id);
        joined.leader.insert(id, lit[in_step[place]]);
    }
    joined
}
