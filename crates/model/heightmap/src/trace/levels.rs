//! Shares the nodes out among levels, so that no level lies over itself.
//!
//! The joined nodes of one small square are a patch. A level grows from patch to patch, and leaves
//! out any that lies over or close beside another floor of its own. So two levels only ever meet
//! along the straight sides of those squares.

use std::collections::{BTreeSet, VecDeque};

use glam::IVec2;
use petgraph::unionfind::UnionFind;

use super::graph::{Graph, Node, STEPS, cells};
use crate::Settings;
use crate::settings::millimetres;

/// The side of a patch, in metres: too small for a stair to turn over itself in.
const PATCH: f64 = 1.2;
/// Floors of one level keep this many cells apart, more than their outlines are smoothed by.
const APART: i32 = 2;
/// A piece of floor with less area than this, in square metres, is a ledge or a table.
const SMALLEST: f64 = 3.0;
const NONE: u32 = u32::MAX;

#[derive(Default)]
struct Patch {
    cells: usize,
    lowest: i32,
    highest: i32,
    is_grounded: bool,
    joined: BTreeSet<u32>,
    rivals: BTreeSet<u32>,
}

/// The level of each node that stays kept. With a ground, that is level 0, and only what can be
/// reached from it is kept. Also the millimetres that the largest island spans in height.
pub(super) fn assign(
    graph: &mut Graph,
    settings: &Settings,
    is_ground: Option<&[bool]>,
) -> (Vec<u32>, i32) {
    let (patch_of, mut patches) = patches(graph, settings, is_ground);
    relate(graph, settings, &patch_of, &mut patches);

    let mut islands = UnionFind::<u32>::new(patches.len());
    for (index, patch) in (0..).zip(&patches) {
        patch.joined.iter().for_each(|&other| _ = islands.union(index, other));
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
    let mut waiting: Vec<usize> = (0..patches.len()).collect();
    waiting.retain(|&patch| areas[islands[patch] as usize] >= SMALLEST);
    waiting.sort_by_key(|&patch| (!patches[patch].is_grounded, patches[patch].lowest));

    let mut levels = vec![NONE; patches.len()];
    for level in 0.. {
        // All the ground is taken before anything grows from it.
        let grounded = waiting.iter().take_while(|&&patch| patches[patch].is_grounded).count();
        let (ground, rest) = waiting.split_at(if level == 0 { grounded } else { 0 });
        for seeds in [ground].into_iter().chain(rest.chunks(1)) {
            grow(&patches, &mut levels, seeds, level);
        }
        waiting.retain(|&patch| levels[patch] == NONE);
        if waiting.is_empty() {
            break;
        }
    }
    let level_of = |&patch: &u32| levels.get(patch as usize).copied().unwrap_or(NONE);
    let of_nodes: Vec<u32> = patch_of.iter().map(level_of).collect();
    graph.is_kept = of_nodes.iter().map(|&level| level != NONE).collect();
    (of_nodes, highest - lowest)
}

fn grow(patches: &[Patch], levels: &mut [u32], seeds: &[usize], level: u32) {
    let mut front: VecDeque<usize> = seeds.iter().copied().collect();
    while let Some(index) = front.pop_front() {
        let Patch { joined, rivals, .. } = &patches[index];
        if levels[index] == NONE && rivals.iter().all(|&rival| levels[rival as usize] != level) {
            levels[index] = level;
            front.extend(joined.iter().map(|&other| other as usize));
        }
    }
}

/// The patch of each node, and the patches.
fn patches(
    graph: &Graph,
    settings: &Settings,
    is_ground: Option<&[bool]>,
) -> (Vec<u32>, Vec<Patch>) {
    let side = IVec2::splat((PATCH / settings.cell).max(1.0) as i32);
    let (mut patch_of, mut patches) = (vec![NONE; graph.heights.len()], Vec::new());
    let mut front: Vec<(IVec2, Node)> = Vec::new();
    for (first, seed) in graph.nodes() {
        if patch_of[seed] != NONE {
            continue;
        }
        let (number, mut patch) = (
            patches.len() as u32,
            Patch { lowest: i32::MAX, highest: i32::MIN, ..Patch::default() },
        );
        front.push((first, seed));
        while let Some((cell, node)) = front.pop() {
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
            front.extend(
                STEPS.iter().filter_map(|it| Some((cell + it, graph.step(node, cell + it)?))),
            );
        }
        patches.push(patch);
    }
    (patch_of, patches)
}

/// Finds which patches join, and which cannot be of one level.
fn relate(graph: &Graph, settings: &Settings, patch_of: &[u32], patches: &mut [Patch]) {
    let storey = millimetres(settings.headroom * 0.75).max(settings.stride() * 2 * APART + 1);
    let storey = storey.min(millimetres(settings.headroom));
    for (cell, node) in graph.nodes() {
        let own = patch_of[node];
        let beside = STEPS.map(|step| graph.step(node, cell + step).map(|it| patch_of[it]));
        let patch = &mut patches[own as usize];
        patch.joined.extend(beside.into_iter().flatten().filter(|&other| other != own));
        // A rival is met at a patch's rim at the latest, or else lies right over it.
        let reach = if beside == [Some(own); 4] { 0 } else { APART };
        let near = cells(IVec2::splat(2 * reach + 1)).flat_map(|it| graph.at(cell + it - reach));
        for other in near.filter(|&it| (graph.heights[it] - graph.heights[node]).abs() >= storey) {
            if patch_of[other] != own {
                patches[own as usize].rivals.insert(patch_of[other]);
                patches[patch_of[other] as usize].rivals.insert(own);
            }
        }
    }
}
