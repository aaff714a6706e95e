//! Merges slivers, which are patches too small or thin to be regions, into a suitable neighbour.

use flaneur_geom::arrangement::Arrangement;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::label::Stack;
use super::shapes::Way;
use crate::components::least_members;
use crate::{RegionKind, Walk};

/// A patch smaller than this, in m², is a sliver.
const MIN_AREA: f64 = 0.25;
/// A patch whose mean width is below this, in metres, is a sliver.
const MIN_WIDTH: f64 = 0.08;
/// Unclaimed ground whose mean width is below this, in metres, is a sliver.
const MIN_GROUND_WIDTH: f64 = 0.45;
/// A piece of verge smaller than this, in m², is a sliver. Such pieces lie between a crossing and its
/// junction.
const MIN_VERGE_AREA: f64 = 4.0;
/// An isolated patch inside a roadway is a sliver up to this area, in m². Such patches arise where
/// guessed widths do not quite meet.
const MAX_ISOLATED_AREA: f64 = 25.0;
/// The least fraction of a sliver's outline that the absorbing neighbour must share, to avoid
/// spikes.
const LEAST_SHARE: f64 = 0.2;

#[derive(Clone, Default)]
struct Patch {
    area: f64,
    outline: f64,
    /// Whether a seam or barrier touches the patch, which may then be larger than it seems or need
    /// to stay separate.
    is_constrained: bool,
    /// Whether the patch touches anything other than plain roadway.
    touches_non_roadway: bool,
}

/// Gives each sliver's faces the stack of a neighbour. `stack_of` holds each face's index into
/// `stacks`.
pub(super) fn absorb(cut: &Arrangement, stacks: &[Stack], stack_of: &mut [u32]) {
    let mut sets = UnionFind::new(stack_of.len());
    for edge in &cut.edges {
        if let [Some(a), Some(b)] = edge.faces
            && stack_of[a as usize] == stack_of[b as usize]
        {
            sets.union(a as usize, b as usize);
        }
    }
    let patch_of = least_members(sets);
    let stack = |patch: usize| &stacks[stack_of[patch] as usize];
    let is_roadway = |patch: usize| {
        let label = stack(patch).labels.first();
        label.is_some_and(|label| {
            label.attributes.sunken && label.attributes.kind != RegionKind::Crossing
        })
    };
    let mut patches = vec![Patch::default(); stack_of.len()];
    let mut shared: FxHashMap<(usize, usize), f64> = FxHashMap::default();
    for edge in &cut.edges {
        let sides = edge.faces.map(|face| face.map(|face| patch_of[face as usize]));
        let [a, b] = edge.ends.map(|end| end.metres());
        for (own, other, sign) in [(sides[0], sides[1], 0.5), (sides[1], sides[0], -0.5)] {
            let Some(own) = own.filter(|&own| Some(own) != other) else { continue };
            patches[own].area += sign * a.perp_dot(b);
            patches[own].outline += a.distance(b);
            patches[own].is_constrained |= other.is_none() || !edge.lines.is_empty();
            patches[own].touches_non_roadway |= !other.is_some_and(is_roadway);
            *shared.entry((own, other.unwrap_or(own))).or_default() += a.distance(b);
        }
    }

    let plain = |patch: usize| match stack(patch).labels[..] {
        [label] if label.attributes.walk != Walk::No => Some(label),
        _ => None,
    };
    let is_sliver = |patch: usize| {
        let Patch { area, outline, is_constrained, touches_non_roadway } = patches[patch];
        plain(patch).is_some_and(|label| {
            let narrowest = if label.attributes.kind == RegionKind::Ground {
                MIN_GROUND_WIDTH
            } else {
                MIN_WIDTH
            };
            let is_stray = !touches_non_roadway
                && !is_roadway(patch)
                && area < MAX_ISOLATED_AREA
                && label.attributes.kind != RegionKind::Green;
            let least =
                if label.attributes.kind == RegionKind::Verge { MIN_VERGE_AREA } else { MIN_AREA };
            !is_constrained && (is_stray || area < least || 2.0 * area / outline < narrowest)
        })
    };
    let mut best: FxHashMap<usize, (bool, u64, usize)> = FxHashMap::default();
    for (&(scrap, other), &length) in
        shared.iter().filter(|(pair, _)| is_sliver(pair.0) && !is_sliver(pair.1))
    {
        let (Some(own), Some(label)) = (plain(scrap), plain(other)) else { continue };
        // The ground beside a gate is small, but must not become a way round it.
        let opens_gap = own.attributes.way == Way::None
            && own.restriction.is_some()
            && label.restriction.is_none()
            && 2.0 * patches[scrap].area / patches[scrap].outline >= MIN_WIDTH;
        let fits = !opens_gap
            && label.level == own.level
            && label.under == own.under
            && stack(other).marks == stack(scrap).marks;
        if fits
            && (length >= LEAST_SHARE * patches[scrap].outline
                || !patches[scrap].touches_non_roadway)
        {
            let offer = (label.attributes.sunken == own.attributes.sunken, length.to_bits(), other);
            best.entry(scrap).and_modify(|best| *best = offer.max(*best)).or_insert(offer);
        }
    }
    for face in 0..stack_of.len() {
        if let Some(&(.., other)) = best.get(&patch_of[face]) {
            stack_of[face] = stack_of[other];
        }
    }
}
