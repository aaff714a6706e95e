//! Islands: the connected components of the surface, for someone on foot.
//!
//! After a rebuild, a breadth-first search starts from each modified triangle. The searches take
//! turns and merge when they meet. One that runs out has found a whole island. The last one left is
//! never finished, so the cost is that of the way round the change, not that of the city.

use std::collections::VecDeque;

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::build::grow;
use super::{Portal, Surface, Triangle, TriangleId};
use crate::Clearance;

/// The island number of a triangle that has none yet.
const NONE: u32 = u32::MAX;

#[derive(Clone, Debug, Default)]
pub(super) struct Islands {
    /// By triangle.
    numbers: Vec<u32>,
    /// By island: how many triangles it had when it was numbered. When islands merge, the largest
    /// keeps its number.
    sizes: Vec<usize>,
}

impl Islands {
    #[inline]
    pub(super) fn of(&self, triangle: TriangleId) -> u32 {
        self.numbers[triangle.0 as usize]
    }

    fn add(&mut self, size: usize) -> u32 {
        self.sizes.push(size);
        self.sizes.len() as u32 - 1
    }
}

#[derive(Default)]
struct Search {
    visited: Vec<TriangleId>,
    frontier: VecDeque<TriangleId>,
}

impl Search {
    fn absorb(&mut self, mut other: Self) {
        if other.visited.len() > self.visited.len() {
            std::mem::swap(self, &mut other);
        }
        self.visited.append(&mut other.visited);
        self.frontier.append(&mut other.frontier);
    }
}

impl Surface {
    pub(super) fn number_islands(&mut self) {
        let (numbers, count) = self.flood(Clearance::ANY, |_, _| true);
        let mut sizes = vec![0; count];
        numbers.iter().for_each(|&island| sizes[island as usize] += 1);
        self.islands = Islands { numbers, sizes };
    }

    /// Brings the island numbers up to date with the `modified` triangles. Returns the triangles
    /// whose number has changed.
    pub(super) fn update_islands(&mut self, modified: &[TriangleId]) -> Vec<TriangleId> {
        grow(&mut self.islands.numbers, self.triangles.len(), NONE);
        let mut renumbered = Vec::new();
        for Search { visited, frontier } in self.search_from(modified) {
            // A modified triangle may still have the number of whatever had its id before.
            let unmodified = visited.iter().filter(|id| modified.binary_search(id).is_err());
            let known = unmodified.map(|&id| self.islands.of(id)).filter(|_| !frontier.is_empty());
            let largest = known.max_by_key(|&island| (self.islands.sizes[island as usize], island));
            let island = largest.unwrap_or_else(|| self.islands.add(visited.len()));
            // Spread that number, as far as the triangles that have it already.
            let mut pending = visited;
            while let Some(id) = pending.pop() {
                let around: SmallVec<[_; 4]> =
                    self.neighbours(id, Clearance::ANY).chain([id]).collect();
                for other in around {
                    if std::mem::replace(&mut self.islands.numbers[other.0 as usize], island)
                        != island
                    {
                        renumbered.push(other);
                        pending.push(other);
                    }
                }
            }
        }
        renumbered
    }

    /// Returns one search for each island that has one of the `seeds`. All but at most one are
    /// finished.
    fn search_from(&self, seeds: &[TriangleId]) -> Vec<Search> {
        let start = |&seed: &TriangleId| Search { visited: vec![seed], frontier: [seed].into() };
        let mut searches: Vec<Search> = seeds.iter().map(start).collect();
        let mut found_by: FxHashMap<TriangleId, usize> = seeds.iter().copied().zip(0..).collect();
        let mut merged = UnionFind::<usize>::new(seeds.len());
        let mut active: Vec<usize> = (0..seeds.len()).collect();
        while active.len() > 1 {
            for &number in &active {
                let Some(id) = searches[number].frontier.pop_front() else { continue };
                for neighbour in self.neighbours(id, Clearance::ANY) {
                    let own = merged.find_mut(number);
                    let Some(other) = found_by.insert(neighbour, own) else {
                        searches[own].visited.push(neighbour);
                        searches[own].frontier.push_back(neighbour);
                        continue;
                    };
                    let other = merged.find_mut(other);
                    if merged.union(own, other) {
                        let root = merged.find_mut(own);
                        let absorbed = std::mem::take(&mut searches[own + other - root]);
                        searches[root].absorb(absorbed);
                    }
                }
            }
            active.retain(|&number| !searches[number].frontier.is_empty());
        }
        // The last search must have seen the neighbours of all its seeds, to know each old island
        // that it joins.
        if let Some(&last) = active.first() {
            let Search { visited, frontier } = &mut searches[last];
            let next = frontier.iter().flat_map(|&id| self.neighbours(id, Clearance::ANY));
            visited.extend(next);
        }
        searches.retain(|search| !search.visited.is_empty());
        searches
    }

    /// The triangles that a body which `needs` a clearance can step into from a triangle.
    pub(crate) fn neighbours(
        &self,
        id: TriangleId,
        needs: Clearance,
    ) -> impl Iterator<Item = TriangleId> + '_ {
        (0..3).filter_map(move |edge| self.pass(Portal::new(id, edge), needs)).map(Portal::triangle)
    }

    /// Numbers the groups of triangles that are joined by edges with the `needed` clearance, where
    /// `joins` agrees. Returns each triangle's number and how many groups there are.
    pub(crate) fn flood(
        &self,
        needed: Clearance,
        joins: impl Fn(&Triangle, &Triangle) -> bool,
    ) -> (Vec<u32>, usize) {
        let mut groups = Vec::new();
        grow(&mut groups, self.triangles.len(), NONE);
        let (mut count, mut pending) = (0, Vec::new());
        for seed in 0..self.triangles.len() {
            if groups[seed] != NONE {
                continue;
            }
            groups[seed] = count;
            pending.push(TriangleId(seed as u32));
            while let Some(id) = pending.pop() {
                for neighbour in self.neighbours(id, needed) {
                    let group = &mut groups[neighbour.0 as usize];
                    if *group == NONE && joins(self.triangle(id), self.triangle(neighbour)) {
                        *group = count;
                        pending.push(neighbour);
                    }
                }
            }
            count += 1;
        }
        (groups, count as usize)
    }
}
