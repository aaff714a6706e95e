//! Labels for the components of a union-find.

use petgraph::unionfind::UnionFind;

/// The least member of each index's set. Unlike the union-find's own representative, this label
/// does not depend on the order of the unions, so ids and tie-breaks may use it.
pub(crate) fn least_members(sets: UnionFind<usize>) -> Vec<usize> {
    let roots = sets.into_labeling();
    let mut least = vec![None; roots.len()];
    roots.iter().enumerate().map(|(member, &root)| *least[root].get_or_insert(member)).collect()
}
