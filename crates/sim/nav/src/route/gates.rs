//! The coarse graph: the accessibility graph, contracted where regions are alike and cut where they
//! are long.
//!
//! A patch is ground of one footing within one cell of a grid, all of which the widest body can
//! reach. Where two patches touch, one portal stands for their whole border: a gate. Each patch holds
//! the distances between its gates, so a temperament only scales them and needs no graph of its own.

use flaneur_city::RegionId;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::search::{Frontier, squeeze};
use crate::surface::{Portal, Triangle, next};
use crate::{Clearance, Fixed, Footing, Spot, Surface, TriangleId};

/// The side of a cell, in metres: about the distance between two places worth crossing a street at.
const CELL: i32 = 40;

pub(super) struct Gate {
    pub at: Fixed,
    /// The patch on each side, and this gate's place among that patch's.
    pub sides: [(u32, u32); 2],
    /// As the first side sees it.
    pub portal: Portal,
    /// That of the widest gap in the border.
    pub clearance: Clearance,
    /// Its middle on each side, with the free region there.
    middles: [(Spot, Option<RegionId>); 2],
}

pub(super) struct Patch {
    pub footing: Footing,
    /// Any one of its triangles.
    pub triangle: TriangleId,
    first_gate: u32,
    gates: u32,
    first_length: u32,
}

/// A gate of a patch, with all that a search needs in order to go on beyond it.
#[derive(Clone, Copy)]
pub(super) struct Member {
    pub gate: u32,
    pub beyond: Entrance,
}

/// A patch, as entered by one of its gates.
#[derive(Clone, Copy)]
pub(super) struct Entrance {
    pub patch: u32,
    pub footing: Footing,
    /// How many gates the patch has; the first of them, and of the metres to them from this one.
    pub gates: u32,
    first_gate: u32,
    first_length: u32,
}

pub(super) struct Gates {
    pub gates: Vec<Gate>,
    pub patches: Vec<Patch>,
    patch_of: Vec<u32>,
    /// The gates of each patch, one patch after another.
    members: Vec<Member>,
    /// For each patch, a square table of the metres between its gates.
    lengths: Vec<f32>,
}

impl Gates {
    pub(super) fn new(surface: &Surface) -> Self {
        let cell = |triangle: &Triangle| {
            let centre = triangle.centre();
            [centre.x, centre.y].map(|units| units / (CELL * Fixed::PER_METRE))
        };
        // A patch is closed, or a conveyance, as a whole or not at all.
        let rules = |triangle: &Triangle| {
            let sheet = surface.sheet_of(triangle);
            (sheet.conveyance(), &sheet.closables)
        };
        let (patch_of, count) = surface.flood(Clearance::AMPLE, |a, b| {
            a.footing == b.footing
                && cell(a) == cell(b)
                && (a.sheet == b.sheet || rules(a) == rules(b))
        });
        let mut patches: Vec<_> = (0..count)
            .map(|_| Patch {
                footing: Footing::Pavement,
                triangle: TriangleId(0),
                first_gate: 0,
                gates: 0,
                first_length: 0,
            })
            .collect();
        for (index, &patch) in patch_of.iter().enumerate() {
            let (patch, triangle) = (&mut patches[patch as usize], TriangleId(index as u32));
            (patch.footing, patch.triangle) = (surface.triangle(triangle).footing, triangle);
        }

        let mut gates = Vec::new();
        for border in borders(surface, &patch_of).chunk_by(|a, b| a.0 == b.0) {
            let portals = border.iter().map(|&(_, portal)| portal);
            let clearances = portals.clone().map(|portal| surface.clearance(portal));
            let clearance = clearances.fold(Clearance::ANY, Clearance::max);
            let portal =
                most_central(surface, portals.filter(|&it| surface.clearance(it) == clearance));
            let sides = border[0].0.map(|patch| {
                patches[patch as usize].gates += 1;
                (patch, patches[patch as usize].gates - 1)
            });
            let middles = [portal, surface.twin(portal).unwrap_or(portal)]
                .map(|side| (surface.spot_on(side, 0.5), surface.free_region(side.triangle())));
            gates.push(Gate { at: middle(surface, portal), sides, portal, clearance, middles });
        }
        let (mut first_gate, mut first_length) = (0, 0);
        for patch in &mut patches {
            (patch.first_gate, patch.first_length) = (first_gate, first_length);
            first_gate += patch.gates;
            first_length += patch.gates * patch.gates;
        }
        let mut members = vec![None; first_gate as usize];
        for (gate, &Gate { sides: [one, other], .. }) in (0..).zip(&gates) {
            for [(near, place), (patch, far_place)] in [[one, other], [other, one]] {
                let Patch { footing, gates, first_gate, first_length, .. } =
                    patches[patch as usize];
                let first_length = first_length + far_place * gates;
                let beyond = Entrance { patch, footing, gates, first_gate, first_length };
                members[(patches[near as usize].first_gate + place) as usize] =
                    Some(Member { gate, beyond });
            }
        }
        let members = members.into_iter().flatten().collect();

        let mut graph = Self { gates, patches, patch_of, members, lengths: Vec::new() };
        let rows = (0..count as u32).into_par_iter().flat_map_iter(|patch| {
            let graph = &graph;
            graph
                .of(patch)
                .iter()
                .flat_map(move |it| graph.reach(surface, graph.both_sides(it.gate, patch)[0].0))
        });
        graph.lengths = rows.collect();
        graph
    }

    pub(super) fn patch_at(&self, spot: Spot) -> u32 {
        self.patch_of[spot.triangle.0 as usize]
    }

    /// The gates of a patch.
    #[inline]
    pub(super) fn of(&self, patch: u32) -> &[Member] {
        let patch = &self.patches[patch as usize];
        &self.members[patch.first_gate as usize..][..patch.gates as usize]
    }

    /// The gates of a patch, and the metres to each from the one that it is entered by.
    #[inline]
    pub(super) fn beyond(&self, entrance: Entrance) -> (&[Member], &[f32]) {
        let count = entrance.gates as usize;
        let lengths = &self.lengths[entrance.first_length as usize..][..count];
        (&self.members[entrance.first_gate as usize..][..count], lengths)
    }

    /// Asks for those to be brought into the cache.
    #[inline]
    pub(super) fn preload(&self, entrance: Entrance) {
        let (members, lengths) = self.beyond(entrance);
        members.first().into_iter().chain(members.last()).for_each(crate::preload);
        lengths.first().into_iter().for_each(crate::preload);
    }

    /// A gate's portal, as `patch` sees it.
    pub(super) fn portal_from(&self, surface: &Surface, gate: u32, patch: u32) -> Portal {
        let gate = &self.gates[gate as usize];
        surface.twin(gate.portal).filter(|_| gate.sides[0].0 != patch).unwrap_or(gate.portal)
    }

    /// The middle of a gate and the free region there: on the side of `patch`, then on the other.
    #[inline]
    pub(super) fn both_sides(&self, gate: u32, patch: u32) -> [(Spot, Option<RegionId>); 2] {
        let Gate { sides, middles, .. } = &self.gates[gate as usize];
        let near = usize::from(sides[0].0 != patch);
        [middles[near], middles[1 - near]]
    }

    /// The metres from a spot to each gate of its patch, without leaving the patch.
    pub(super) fn reach(&self, surface: &Surface, from: Spot) -> SmallVec<[f32; 16]> {
        let patch = self.patch_at(from);
        let mut entered: SmallVec<[Entry; 32]> = SmallVec::new();
        let mut offers: SmallVec<[Entry; 64]> = SmallVec::new();
        offers.push(Entry {
            triangle: from.triangle,
            at: from.at,
            pivot: from.at,
            to_pivot: 0.0,
            length: 0.0,
        });
        let mut frontier = Frontier::with_capacity(16);
        frontier.push(0.0, 0);
        while let Some((_, offer)) = frontier.pop() {
            let entry = offers[offer as usize];
            if entered.iter().any(|known| known.triangle == entry.triangle) {
                continue;
            }
            entered.push(entry);
            let triangle = surface.triangle(entry.triangle);
            for edge in 0..3 {
                if let Some(beyond) = triangle.open(edge)
                    && self.patch_of[beyond.triangle().0 as usize] == patch
                    && !entered.iter().any(|known| known.triangle == beyond.triangle())
                {
                    let onward = entry.through(
                        beyond.triangle(),
                        [triangle.corners[edge], triangle.corners[next(edge)]],
                    );
                    frontier.push(onward.length, offers.len() as u32);
                    offers.push(onward);
                }
            }
        }
        let to_gate = |&Member { gate, .. }: &Member| {
            let inside = self.both_sides(gate, patch)[0].0.triangle;
            let gate = &self.gates[gate as usize];
            let [a, b] = surface.ends(gate.portal);
            let entry = entered.iter().find(|entry| entry.triangle == inside);
            entry.map_or(f32::INFINITY, |entry| entry.length_to(gate.at) + squeeze(a.distance(b)))
        };
        self.of(patch).iter().map(to_gate).collect()
    }
}

/// A way into a triangle: straight from a pivot, where it last had to turn.
#[derive(Clone, Copy)]
struct Entry {
    triangle: TriangleId,
    at: Fixed,
    pivot: Fixed,
    to_pivot: f32,
    length: f32,
}

impl Entry {
    /// On through a portal, at its nearest point to where this way came in.
    fn through(self, triangle: TriangleId, [a, b]: [Fixed; 2]) -> Entry {
        let at = self.at.moved(self.at.to_segment(a, b));
        let toll = squeeze(a.distance(b));
        let length = self.length_to(at) + toll;
        let (pivot, to_pivot) =
            if self.runs_on_to(at) { (self.pivot, self.to_pivot) } else { (self.at, self.length) };
        Entry { triangle, at, pivot, to_pivot: to_pivot + toll, length }
    }

    /// Whether the way bends so little that the straight line from the pivot measures it better.
    fn runs_on_to(self, point: Fixed) -> bool {
        /// A line that passes the entry this closely, in metres, is taken to be unobstructed.
        const LEEWAY: f32 = 3.0;
        self.at.to_segment(self.pivot, point).length_squared() < LEEWAY * LEEWAY
    }

    fn length_to(self, point: Fixed) -> f32 {
        if self.runs_on_to(point) {
            self.to_pivot + self.pivot.distance(point)
        } else {
            self.length + self.at.distance(point)
        }
    }
}

/// Every open portal between two patches, seen from the lower-numbered one, sorted by the pair.
fn borders(surface: &Surface, patch_of: &[u32]) -> Vec<([u32; 2], Portal)> {
    let ids = (0..surface.triangle_count() as u32).into_par_iter().map(TriangleId);
    let mut portals: Vec<_> = ids
        .flat_map_iter(|id| {
            (0..3).filter_map(move |edge| {
                let beyond = surface.triangle(id).open(edge)?;
                let pair = [id, beyond.triangle()].map(|triangle| patch_of[triangle.0 as usize]);
                (pair[0] < pair[1]).then_some((pair, Portal::new(id, edge)))
            })
        })
        .collect();
    portals.par_sort_unstable();
    portals
}

fn middle(surface: &Surface, portal: Portal) -> Fixed {
    let [a, b] = surface.ends(portal);
    a.toward(b, 0.5)
}

/// The portal of a border, which has at least one, that is nearest its middle and not a squeeze.
fn most_central(surface: &Surface, border: impl Iterator<Item = Portal> + Clone) -> Portal {
    let width = |portal| {
        let [a, b] = surface.ends(portal);
        a.distance(b)
    };
    let first = border.clone().next().expect("a border has a portal");
    let origin = middle(surface, first);
    let moment: glam::Vec2 =
        border.clone().map(|portal| origin.to(middle(surface, portal)) * width(portal)).sum();
    let centre = origin.moved(moment / border.clone().map(width).sum::<f32>());
    let remoteness = |&portal: &Portal| {
        (centre.distance(middle(surface, portal)) + 4.0 * squeeze(width(portal))).to_bits()
    };
    border.min_by_key(remoteness).unwrap_or(first)
}
