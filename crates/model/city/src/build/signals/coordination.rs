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
const MAX_SHARED_LINK: f64 = 22.0;
/// The greatest distance across the junctions of one controller, in metres.
const MAX_SPREAD: f64 = 80.0;
/// Junctions are synchronised if a link shorter than this joins them, in metres.
const MAX_SYNCHRONISED_LINK: f64 = 60.0;

#[derive(Default)]
pub(super) struct Coordination {
    /// For each signalled junction, the representative junction of its controller.
    pub representative: BTreeMap<JunctionId, JunctionId>,
    /// For each representative, all junctions of its controller.
    pub members: BTreeMap<JunctionId, Vec<JunctionId>>,
    /// For each signalled junction, the junction that its timing is synchronised with.
    pub synchronised_with: BTreeMap<JunctionId, JunctionId>,
    /// The links that have no lights, since they lie between junctions of one controller.
    pub inner: BTreeSet<LinkId>,
}

/// Groups the signalled junctions. A junction whose lights the plan states represents its
/// controller, and two such junctions never share one.
pub(super) fn junctions<'a>(
    network: &Network,
    stated: impl Iterator<Item = &'a Site>,
) -> Coordination {
    let stated: BTreeSet<&Site> = stated.collect();
    let is_stated = |id: JunctionId| stated.contains(&Site::Junction(id));
    // Sort by position, so that no choice depends on the order of the plan.
    let all = (0..network.junctions.len()).map(JunctionId::new);
    let mut signalled: Vec<JunctionId> =
        all.filter(|id| network.junctions[id.index()].signalled).collect();
    signalled.sort_by_key(|&id| (!is_stated(id), &network.junctions[id.index()].key));
    let places: BTreeMap<JunctionId, usize> = signalled.iter().copied().zip(0..).collect();
    let mut links: Vec<(f64, [usize; 2], LinkId)> = (network.links.iter().enumerate())
        .filter_map(|(index, link)| {
            let ends = [*places.get(&link.ends[0].junction)?, *places.get(&link.ends[1].junction)?];
            (!link.internal)
                .then(|| (link.span().end - link.span().start, ends, LinkId::new(index)))
        })
        .collect();
    links.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));

    let (mut shared, mut synchronised) =
        (UnionFind::new(signalled.len()), UnionFind::new(signalled.len()));
    let mut spreads: Vec<Bounds> =
        signalled.iter().map(|id| Bounds::around(network.junctions[id.index()].at, 0.0)).collect();
    let mut joined = Coordination::default();
    for (length, ends, link) in links.into_iter().take_while(|it| it.0 < MAX_SYNCHRONISED_LINK) {
        synchronised.union(ends[0], ends[1]);
        let [a, b] = ends.map(|end| shared.find(end));
        let spread = spreads[a].union(spreads[b]);
        let may_join = spread.size().length() < MAX_SPREAD
            && !(is_stated(signalled[a]) && is_stated(signalled[b]));
        if length < MAX_SHARED_LINK && (a == b || may_join) {
            shared.union(a, b);
            spreads[shared.find(a)] = spread;
            joined.inner.insert(link);
        }
    }
    let [shared, synchronised] = [shared, synchronised].map(least_members);
    for (place, &id) in signalled.iter().enumerate() {
        let representative = signalled[shared[place]];
        joined.representative.insert(id, representative);
        joined.members.entry(representative).or_default().push(id);
        joined.synchronised_with.insert(id, signalled[synchronised[place]]);
    }
    joined
}
