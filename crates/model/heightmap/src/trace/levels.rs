//! Partitions the nodes into levels, so that no level overlaps itself in plan view.
//!
//! A patch is a connected set of nodes within one small square. A level grows from patch to patch,
//! and skips any patch that conflicts with it, by lying above, below or close beside one of its
//! floors at another height. So two levels meet only along the straight sides of the squares.

use std::collections::{BTreeSet, VecDeque};

use glam::IVec2;
use petgraph::unionfind::UnionFind;

use super::graph::{DIRECTIONS, Graph, Node, cells};
use crate::Settings;
use crate::settings::millimetres;

/// The side of a patch, in metres. It is too small for a staircase to pass over itself.
const PATCH_SIDE: f64 = 1.2;
/// The least distance between floors of one level at different heights, in cells. It exceeds the
/// tolerance with which outlines are simplified.
const MIN_SEPARATION: i32 = 2;
/// An island with less area than this, in m², is taken to be a ledge or a table, and is dropped.
const MIN_ISLAND_AREA: f64 = 3.0;
/// Marks a node or patch that has no patch or level.
const NONE: u32 = u32::MAX;

#[derive(Default)]
struct Patch {
    cells: usize,
    lowest: i32,
    highest: i32,
    is_grounded: bool,
    neighbours: BTreeSet<u32>,
    conflicts: BTreeSet<u32>,
}

/// Assigns a level to each node, and removes the nodes of small islands from the graph. If
/// `is_ground` is given, the ground is level 0 and only nodes reachable from it are kept.
///
/// Returns the levels, and the height range of the largest island in millimetres.
pub(super) fn assign(
    graph: &mut Graph,
    settings: &Settings,
    is_ground: Option<&[bool]>,
) -> (Vec<u32>, i32) {
    let (patch_of, mut patches) = patches(graph, settings, is_ground);
    link_patches(graph, settings, &patch_of, &mut patches);

    let mut islands = UnionFind::<u32>::new(patches.len());
    for (index, patch) in (0..).zip(&patches) {
        patch.neighbours.iter().for_each(|&other| _ = islands.union(index, other));
    }
    let islands = islands.into_labeling();
    let mut areas = vec![0.0; patches.len()];
    for (patch, &island) in patches.iter().zip(&islands) {
        let counts = is_ground.is_none() || patch.is_grounded;
        areas[island as usize] += f64::from(counts) * patch.cells as f64 * settings.cell.powi(2);
    }
    let largest = (0..areas.len()).max_by(|&a, &b| areas[a].total_cmp(&areas[b]));
    let of_largest = patches.iter().zip(&islands).filter(|it| Some(*it.1 as usize) == largest);
    let spans = of_largest.map(|(patch, _)| [patch.lowest, patch.highest]);
    let [lowest, highest] =
        spans.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
    let mut unassigned: Vec<usize> = (0..patches.len()).collect();
    unassigned.retain(|&patch| areas[islands[patch] as usize] >= MIN_ISLAND_AREA);
    unassigned.sort_by_key(|&patch| (!patches[patch].is_grounded, patches[patch].lowest));

    let mut levels = vec![NONE; patches.len()];
    for level in 0.. {
        // Seed level 0 with all ground patches at once, so that nothing else displaces one.
        let grounded = unassigned.iter().take_while(|&&patch| patches[patch].is_grounded).count();
        let (ground, rest) = unassigned.split_at(if level == 0 { grounded } else { 0 });
        for seeds in [ground].into_iter().chain(rest.chunks(1)) {
            grow(&patches, &mut levels, seeds, level);
        }
        unassigned.retain(|&patch| levels[patch] == NONE);
        if unassigned.is_empty() {
            break;
        }
    }
    let level_of = |&patch: &u32| levels.get(patch as usize).copied().unwrap_or(NONE);
    let of_nodes: Vec<u32> = patch_of.iter().map(level_of).collect();
    graph.is_kept = of_nodes.iter().map(|&level| level != NONE).collect();
    (of_nodes, highest - lowest)
}

fn grow(patches: &[Patch], levels: &mut [u32], seeds: &[usize], level: u32) {
    let mut frontier: VecDeque<usize> = seeds.iter().copied().collect();
    while let Some(index) = frontier.pop_front() {
        let Patch { neighbours, conflicts, .. } = &patches[index];
        if levels[index] == NONE
            && conflicts.iter().all(|&conflict| levels[conflict as usize] != level)
        {
            levels[index] = level;
            frontier.extend(neighbours.iter().map(|&other| other as usize));
        }
    }
}

/// Returns the patch of each node, and the patches.
fn patches(
    graph: &Graph,
    settings: &Settings,
    is_ground: Option<&[bool]>,
) -> (Vec<u32>, Vec<Patch>) {
    let side = IVec2::splat((PATCH_SIDE / settings.cell).max(1.0) as i32);
    let (mut patch_of, mut patches) = (vec![NONE; graph.heights.len()], Vec::new());
    let mut frontier: Vec<(IVec2, Node)> = Vec::new();
    for (first, seed) in graph.nodes() {
        if patch_of[seed] != NONE {
            continue;
        }
        let (number, mut patch) = (
            patches.len() as u32,
            Patch { lowest: i32::MAX, highest: i32::MIN, ..Patch::default() },
        );
        frontier.push((first, seed));
        while let Some((cell, node)) = frontier.pop() {
            if cell / side != first / side
                || patch_of[node] != NONE
                || graph.at(cell).any(|it| patch_of[it] == number)
            {
                continue;
            }
            patch_of[node] = number;
            patch.cells += 1;
            patch.lowest = patch.lowest.min(graph.heights[node]);
            patch.highest = patch.highest.max(graph.heights[node]);
            patch.is_grounded |= is_ground.is_some_and(|is_ground| is_ground[node]);
            frontier.extend(
                DIRECTIONS.iter().filter_map(|it| Some((cell + it, graph.step(node, cell + it)?))),
            );
        }
        patches.push(patch);
    }
    (patch_of, patches)
}

/// Finds the neighbours of each patch, and the patches that cannot share a level with it.
fn link_patches(graph: &Graph, settings: &Settings, patch_of: &[u32], patches: &mut [Patch]) {
    let storey =
        millimetres(settings.headroom * 0.75).max(settings.max_climb() * 2 * MIN_SEPARATION + 1);
    let storey = storey.min(millimetres(settings.headroom));
    for (cell, node) in graph.nodes() {
        let own = patch_of[node];
        let beside = DIRECTIONS.map(|step| graph.step(node, cell + step).map(|it| patch_of[it]));
        let patch = &mut patches[own as usize];
        patch.neighbours.extend(beside.into_iter().flatten().filter(|&other| other != own));
        // A conflicting floor is either directly above or below, or is near the patch's boundary,
        // so interior nodes need no search.
        let radius = if beside == [Some(own); 4] { 0 } else { MIN_SEPARATION };
        let near = cells(IVec2::splat(2 * radius + 1)).flat_map(|it| graph.at(cell + it - radius));
        for other in near.filter(|&it| (graph.heights[it] - graph.heights[node]).abs() >= storey) {
            if patch_of[other] != own {
                patches[own as usize].conflicts.insert(patch_of[other]);
                patches[patch_of[other] as usize].conflicts.insert(own);
            }
        }
    }
}
