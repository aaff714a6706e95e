//! The obstacles on the surface, and the cutouts that they make.
//!
//! Obstacles that touch are united into one cutout, since the edges of a tile must not cross. A
//! cutout is a little larger than its obstacles and lies off the city's millimetre grid, so that an
//! obstacle which was drawn along a wall or a kerb shares no edge with it.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_city::City;
use flaneur_geom::{Polygon, overlay};
use glam::Vec2;
use serde::{Deserialize, Serialize};

use super::tiles::Layer;
use super::{Rebuild, Surface, bounds, grown, overlap};
use crate::Fixed;

/// How far a cutout reaches beyond its obstacles, in metres.
const GROWTH: f64 = 0.003;
/// How far a cutout is moved off the millimetre grid, in metres.
const NUDGE: f32 = 0.0008;
/// A cutout that still spoils a tile after this many nudges is left out.
const MOST_NUDGES: u8 = 12;
/// No corner of a cutout lies farther than this from its obstacles, in metres.
const NUDGE_MARGIN: f32 = 0.02;

/// Names an obstacle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ObstacleId(pub u64);

/// Something that people must walk round, and that is no part of the city.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Obstacle {
    /// The ground that it covers.
    pub outline: Polygon,
    /// The level that it stands on.
    pub level: i8,
}

impl Obstacle {
    /// An outline on a level.
    pub fn new(outline: Polygon, level: i8) -> Self {
        Self { outline, level }
    }
}

/// The union of some obstacles that touch.
#[derive(Clone, Debug)]
pub(super) struct Cutout {
    pub level: i8,
    /// Each has the cutout on its left.
    pub sides: Vec<[Fixed; 2]>,
    pub bounds: [Fixed; 2],
    /// The surface's revision when it was made.
    pub revision: u64,
    nudges: u8,
}

impl Cutout {
    /// Moves it to the next of its offsets from the grid.
    fn nudge(&mut self) {
        /// The golden angle, in radians: no two offsets are alike, and none lies along an axis.
        const TURN: f32 = 2.4;
        let offset = |nudges: u8| match nudges {
            0 => Fixed::default(),
            _ => Fixed::default().moved(Vec2::from_angle(TURN * f32::from(nudges)) * NUDGE),
        };
        let (old, new) = (offset(self.nudges), offset(self.nudges + 1));
        for at in self.sides.iter_mut().flatten().chain(&mut self.bounds) {
            *at = Fixed { x: at.x + new.x - old.x, y: at.y + new.y - old.y };
        }
        self.nudges += 1;
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Obstacles {
    /// Each with its bounding box.
    all: BTreeMap<ObstacleId, (Obstacle, [Fixed; 2])>,
    pub cutouts: Vec<Cutout>,
}

impl Obstacles {
    /// The obstacles on a level whose bounding boxes overlap a box.
    pub(super) fn near(&self, level: i8, window: [Fixed; 2]) -> impl Iterator<Item = &Obstacle> {
        let near =
            self.all.values().filter(move |(it, own)| it.level == level && overlap(*own, window));
        near.map(|(obstacle, _)| obstacle)
    }

    /// Nudges some cutouts, and drops those that have been nudged too often.
    /// Returns the obstacles of the dropped ones.
    pub(super) fn nudge(&mut self, cutouts: &BTreeSet<usize>) -> Vec<ObstacleId> {
        cutouts.iter().for_each(|&number| self.cutouts[number].nudge());
        let mut left_out = Vec::new();
        for cutout in self.cutouts.extract_if(.., |it| it.nudges > MOST_NUDGES) {
            let window = grown(cutout.bounds, NUDGE_MARGIN);
            let inside = self.all.iter().filter(|(_, (obstacle, own))| {
                obstacle.level == cutout.level && bounds(window.into_iter().chain(*own)) == window
            });
            left_out.extend(inside.map(|(&id, _)| id));
        }
        left_out
    }
}

impl Surface {
    /// The obstacles on it, in the order of their ids.
    pub fn obstacles(&self) -> impl Iterator<Item = (ObstacleId, &Obstacle)> {
        self.obstacles.all.iter().map(|(&id, (obstacle, _))| (id, obstacle))
    }

    /// The obstacle that has an id.
    pub fn obstacle(&self, id: ObstacleId) -> Option<&Obstacle> {
        self.obstacles.all.get(&id).map(|(obstacle, _)| obstacle)
    }

    /// Adds, replaces or (with `None`) removes obstacles, and rebuilds the tiles that they touch.
    pub(crate) fn set_obstacles(
        &mut self,
        city: &City,
        changes: Vec<(ObstacleId, Option<Obstacle>)>,
    ) -> Rebuild {
        let mut windows = Vec::new();
        for (id, obstacle) in changes {
            let old = self.obstacles.all.remove(&id);
            windows.extend(old.map(|(old, window)| (old.level, window)));
            if let Some(obstacle) = obstacle.filter(|it| !it.outline.outer.is_empty()) {
                let window = bounds(obstacle.outline.outer.iter().map(|&it| self.fixed(it)));
                windows.push((obstacle.level, window));
                self.obstacles.all.insert(id, (obstacle, window));
            }
        }
        let mut tiles = BTreeSet::new();
        for (level, window) in self.renew_cutouts(windows) {
            tiles.extend(self.tiles_cut_by(level, window));
        }
        self.rebuild(city, tiles)
    }

    /// Makes the cutouts again that lie in some boxes, or are linked to one by a chain of overlapping
    /// boxes. Returns all those boxes, with their levels.
    fn renew_cutouts(&mut self, mut windows: Vec<(i8, [Fixed; 2])>) -> Vec<(i8, [Fixed; 2])> {
        let Obstacles { all, cutouts } = &mut self.obstacles;
        let mut others: Vec<_> = all.values().collect();
        let mut outlines = BTreeMap::<i8, Vec<Polygon>>::new();
        let mut next = 0;
        while let Some(&(level, window)) = windows.get(next) {
            next += 1;
            let window = grown(window, 2.0 * NUDGE_MARGIN);
            let stale =
                cutouts.extract_if(.., |it| it.level == level && overlap(it.bounds, window));
            windows.extend(stale.map(|it| (level, it.bounds)));
            let is_near =
                |(it, own): &mut &(Obstacle, _)| it.level == level && overlap(*own, window);
            for (obstacle, own) in others.extract_if(.., is_near) {
                outlines
                    .entry(level)
                    .or_default()
                    .extend(overlay::offset(&obstacle.outline, GROWTH));
                windows.push((level, *own));
            }
        }
        for (level, outlines) in outlines {
            for polygon in overlay::union(&outlines) {
                let sides: Vec<_> =
                    polygon.oriented().edges().map(|it| it.map(|end| self.fixed(end))).collect();
                let (bounds, revision) = (bounds(sides.iter().map(|it| it[0])), self.revision + 1);
                let mut cutout = Cutout { level, sides, bounds, revision, nudges: 0 };
                cutout.nudge();
                self.obstacles.cutouts.push(cutout);
            }
        }
        windows
    }

    /// The tiles that a cutout within a box may take ground from, or whose seams it may split.
    pub(super) fn tiles_cut_by(&self, level: i8, window: [Fixed; 2]) -> impl Iterator<Item = u32> {
        let (floor, window) = (Layer::floor(level), grown(window, NUDGE_MARGIN));
        let tiles = self.tiles_in(window).filter(move |(_, tile)| {
            let mut seams = tile.outline.edges.iter().filter(|edge| edge.beyond == Some(floor));
            tile.outline.rules.layer() == floor || seams.any(|it| overlap(bounds(it.ends), window))
        });
        tiles.map(|(number, _)| number)
    }
}
