//! What people prefer among routes of about the same length: lively streets, few turns, and a way
//! of their own.
//!
//! Each preference only raises costs, so the landmarks stay valid. Their weights were fitted to
//! counted streets: see `docs/explanation/validation.md`.

use std::hash::BuildHasher;
use std::num::NonZeroU16;

use flaneur_city::City;
use flaneur_plan::RoadClass;
use glam::Vec2;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::{Fixed, Surface};

/// The share by which a street with no shop fronts feels longer than a lively one, on average.
const DULLNESS: f32 = 0.8;
/// The greatest share by which a person's own taste lengthens a street.
const SPREAD: f32 = 1.5;
/// The mean cost of a right-angle turn, in metres.
const TURN_COST: f32 = 60.0;
/// A change of direction counts in full once it has been kept for about this many metres.
const TURN_LENGTH: f32 = 20.0;
/// The side of the cells that liveliness is stored in, in metres.
const CELL: i32 = 15;
/// The side of the cells within which a person's taste is constant, in metres. It is less than a
/// block's, so that the two ways round a block differ.
const TASTE_CELL: i32 = 60;
/// The side of a block, in metres.
const BLOCK: i32 = 120;

/// How lively the streets are.
pub(super) struct Liveliness {
    /// From 0 to 1. Cells that have no entry are dull.
    cells: FxHashMap<[i32; 2], f32>,
    /// The blocks that have a fully lively cell.
    blocks: FxHashSet<[i32; 2]>,
}

fn cell_of(at: Fixed, side: i32) -> [i32; 2] {
    [at.x, at.y].map(|units| units / (side * Fixed::PER_METRE))
}

impl Liveliness {
    pub(super) fn new(city: &City, surface: &Surface) -> Self {
        /// What one shop front adds to its cell and the eight round it.
        const SHOP_FRONT: f32 = 0.34;
        let mut cells: FxHashMap<[i32; 2], f32> = FxHashMap::default();
        let around = |at| {
            let [x, y] = cell_of(surface.fixed(at), CELL);
            (-1..=1).flat_map(move |dx| (-1..=1).map(move |dy| [x + dx, y + dy]))
        };
        for link in city.links().iter().filter(|link| link.class == RoadClass::Pedestrian) {
            let steps = (link.skeleton.length() / f64::from(CELL)).ceil() as i32;
            let points = (0..=steps).map(|it| link.skeleton.point_at(f64::from(it * CELL)));
            cells.extend(points.flat_map(around).map(|cell| (cell, 1.0)));
        }
        let fronts = city.plan().venues().filter(|(_, it)| it.kind.has_shop_front());
        for cell in fronts.flat_map(|(_, it)| around(it.at)) {
            let value = cells.entry(cell).or_default();
            *value = (*value + SHOP_FRONT).min(1.0);
        }
        let lively = cells.iter().filter(|it| *it.1 >= 1.0);
        let blocks = lively.map(|(cell, _)| cell.map(|it| it / (BLOCK / CELL))).collect();
        Self { cells, blocks }
    }
}

/// The preferences of one person.
#[derive(Clone, Copy)]
pub(super) struct Preferences<'a> {
    liveliness: &'a Liveliness,
    seed: NonZeroU16,
    /// This person's own [`DULLNESS`].
    dullness: f32,
    /// This person's own [`TURN_COST`].
    turn_cost: f32,
}

impl<'a> Preferences<'a> {
    /// Those of the person with a seed. Each weight is from nothing to twice its mean.
    pub(super) fn new(liveliness: &'a Liveliness, seed: NonZeroU16) -> Self {
        let mut rng = fastrand::Rng::with_seed(FxBuildHasher.hash_one(seed));
        let [dullness, turn_cost] = [DULLNESS, TURN_COST].map(|mean| 2.0 * mean * rng.f32());
        Self { liveliness, seed, dullness, turn_cost }
    }

    /// The likely ratio of what a way between two points costs this person to the landmarks' bound.
    /// A search that scales its estimate by this visits far fewer entrances, and finds a route that
    /// costs about 2% more than the best.
    pub(super) fn likely_factor(&self, from: Fixed, to: Fixed) -> f32 {
        /// The number of points on the straight line whose blocks are looked at.
        const SAMPLES: u8 = 8;
        /// The factor for the turns, and for what the bound leaves out.
        const TURNS_AND_SLACK: f32 = 1.5;
        let points =
            (0..SAMPLES).map(|it| from.toward(to, (f32::from(it) + 0.5) / f32::from(SAMPLES)));
        let dull =
            points.filter(|&at| !self.liveliness.blocks.contains(&cell_of(at, BLOCK))).count();
        let dullness = self.dullness * (dull as f32 / f32::from(SAMPLES)).powi(2);
        TURNS_AND_SLACK * (1.0 + 0.3 * SPREAD + dullness)
    }

    /// The factor on the cost of walking on from a point. It is at least 1.
    pub(super) fn cost_factor(&self, at: Fixed) -> f32 {
        let lively = self.liveliness.cells.get(&cell_of(at, CELL)).copied().unwrap_or(0.0);
        let hash = FxBuildHasher.hash_one((self.seed, cell_of(at, TASTE_CELL)));
        let taste = fastrand::Rng::with_seed(hash).f32();
        1.0 + self.dullness * (1.0 - lively) + SPREAD * taste
    }

    /// The cost in metres of a step for someone with a heading, and the heading after it. A heading
    /// is the recent mean direction; it is zero at the start.
    pub(super) fn turn(&self, heading: Vec2, step: Vec2) -> (f32, Vec2) {
        let length = step.length();
        let (direction, weight) =
            (step / length.max(f32::EPSILON), length / (length + TURN_LENGTH));
        let bend = heading.length() - heading.dot(direction);
        (self.turn_cost * weight * bend.max(0.0), heading.lerp(direction, weight))
    }
}
