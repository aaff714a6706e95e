//! Draws the whole city as overlapping shapes. A priority decides which shape owns each place.

mod access;
mod attributes;
mod blocks;
mod floors;
mod junctions;
mod roads;

use std::hash::Hash;
use std::sync::Arc;

use flaneur_geom::arrangement::Figure;
use flaneur_geom::{DVec2, Polygon};
use flaneur_plan::{BarrierKind, ElementId};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub(super) use access::Restriction;
pub(super) use attributes::{Attributes, Priority, Way};

use super::crossings::Crossings;
use super::input::BuildInput;
use super::network::Network;
use crate::{Heights, Owner, PlacedObject, WalkingAccess};

/// Identifies a piece. It is a hash of the piece's key, so it is the same in every build and chunks
/// can be cached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct PieceId(u64);

/// A source of regions, such as a lane, a junction's corner or a building.
pub(super) struct Piece {
    pub key: String,
    pub owner: Owner,
    pub element: Option<ElementId>,
}

/// A piece's claim on the ground that its shape covers. The greatest rank wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Claim {
    pub rank: (Priority, u64),
    pub piece: PieceId,
    pub attributes: Attributes,
    /// Whether the piece passes through a building instead of ending at its wall.
    pub passes_through_buildings: bool,
    /// The width of its road, in centimetres.
    pub width: u32,
    /// The rules of its road that limit walking.
    pub restriction: Option<Restriction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// The city's extent. Nothing outside it is built.
    Extent,
    Claim(Claim),
    /// A pedestrian crossing, which replaces only surfaces that vehicles drive on.
    Crossing(Claim),
    /// An object's footprint, which replaces only surfaces that vehicles do not drive on.
    Obstacle {
        rank: u64,
        piece: PieceId,
    },
    /// Lane `index` of one of the two streets that divide a junction into cells.
    Band {
        junction: PieceId,
        street: u8,
        index: u8,
        attributes: Attributes,
    },
    /// The strip beside a joint that this level leaves to the other. Only a narrower road stays on
    /// it.
    Abutment {
        joint: u64,
        width: u32,
    },
    /// Where a ramp of another level leaves no headroom.
    Ramp,
    Gate,
    /// The strip across a gate, with the rules for walking through it.
    Gateway(Restriction),
    /// Land with rules for walking on it, which do not apply to its roads and paths.
    RestrictedLand(Restriction),
    Fenced(PieceId, BarrierKind),
    /// A barrier line. If it yields, it is open where it lies on a road or path.
    Barrier {
        kind: BarrierKind,
        yields: bool,
    },
}

#[derive(Debug, Hash)]
pub(super) struct Shape {
    pub figure: Figure,
    pub level: i8,
    pub role: Role,
}

#[derive(Default)]
pub(super) struct Drawing {
    pub shapes: Vec<Shape>,
    pub pieces: FxHashMap<PieceId, Piece>,
    pub accesses: FxHashMap<Restriction, Arc<WalkingAccess>>,
}

pub(super) fn draw(
    input: &BuildInput,
    network: &Network,
    crossings: &Crossings,
    objects: &[PlacedObject],
    heights: &Heights,
) -> Drawing {
    let mut drawing = Drawing::default();
    drawing.ground(input);
    drawing.each(input.buildings.len(), |part, index| part.building(input, index));
    drawing.each(input.areas.len(), |part, index| part.area(&input.areas[index]));
    drawing.each(input.barriers.len(), |part, index| part.barrier(input.barriers[index]));
    drawing.each(input.connectors.len(), |part, index| part.connector(input.connectors[index]));
    drawing.each(objects.len(), |part, index| part.object(network, objects, index));
    drawing.each(network.links.len(), |part, index| part.link(network, crossings, index));
    drawing.each(network.links.len(), |part, index| part.ramps(&network.links[index], heights));
    let decks = input.areas.iter().filter_map(|it| Some((it.element, *heights.decks.get(&it.id)?)));
    let decks = decks.filter(|it| it.0.level != 0).map(|it| (it.0.outline.bounds(), it)).collect();
    drawing.each(network.links.len(), |part, index| part.stairwells(network, index, &decks));
    drawing.each(network.links.len(), |part, index| part.barriers_across(&network.links[index]));
    drawing.each(network.links.len(), |part, index| part.balustrades(&network.links[index]));
    drawing.each(network.joints.len(), |part, index| part.joint(network, &network.joints[index]));
    drawing.each(crossings.all.len(), |part, index| part.crossing(network, crossings, index));
    drawing.each(network.junctions.len(), |part, index| part.junction(network, crossings, index));
    drawing
}

/// A hash that is the same in every build.
pub(super) fn fingerprint(value: &impl Hash) -> u128 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

impl Drawing {
    /// Draws `count` items in parallel, and keeps their shapes in order.
    fn each(&mut self, count: usize, draw: impl Fn(&mut Self, usize) + Sync) {
        let add = |mut part: Self, index: usize| {
            draw(&mut part, index);
            part
        };
        for part in (0..count).into_par_iter().fold(Self::default, add).collect::<Vec<_>>() {
            self.shapes.extend(part.shapes);
            self.pieces.extend(part.pieces);
            self.accesses.extend(part.accesses);
        }
    }

    fn piece(&mut self, key: String, owner: Owner, element: Option<ElementId>) -> PieceId {
        let id = PieceId(xxh3_64(key.as_bytes()));
        self.pieces.insert(id, Piece { key, owner, element });
        id
    }

    fn fill(&mut self, polygon: &Polygon, level: i8, role: Role) {
        self.shapes.push(Shape { figure: Figure::area(polygon), level, role });
    }

    /// Fills the area between two polylines that run in the same direction.
    fn strip(&mut self, left: &[DVec2], right: &[DVec2], level: i8, role: Role) {
        let ring: Vec<DVec2> = right.iter().chain(left.iter().rev()).copied().collect();
        self.fill(&Polygon::new(ring), level, role);
    }
}

impl Claim {
    fn new(priority: Priority, order: u64, piece: PieceId, attributes: Attributes) -> Self {
        Self {
            rank: (priority, order),
            piece,
            attributes,
            passes_through_buildings: false,
            width: u32::MAX,
            restriction: None,
        }
    }
}
