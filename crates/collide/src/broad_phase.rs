//! Finds the boxes that touch, by sweep and prune.
//!
//! The boxes are kept in order along the scene's longest axis from one call to the next, so that
//! sorting has little to do while they move little. A sweep along one axis alone would compare each
//! box with all in its slice of the scene, so the other two axes are cut into columns, which are
//! swept apart and in parallel.

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::pose::is_within_reach;
use crate::{Aabb, Error};

/// A column is at least this many mean boxes wide, so that few boxes lie in several.
const COLUMN_WIDTH: f32 = 5.0;
/// And there is a column for at most every so many boxes.
const BOXES_PER_COLUMN: usize = 32;

/// Two moving boxes that come to touch.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Their places in the list, the lesser first.
    pub pair: [u32; 2],
    /// The share of the motion at which they first touch.
    pub time: f32,
}

/// A box with its axes turned so that x is swept.
#[derive(Clone, Copy)]
struct Entry {
    bounds: Aabb,
    index: u32,
}

/// Keep one for a scene, and give it the boxes in the same order each time.
#[derive(Default)]
pub struct BroadPhase {
    /// The start of each box along the sweep, and its place in the list.
    order: Vec<(f32, u32)>,
    columns: Vec<Vec<Entry>>,
}

struct Grid {
    corner: Vec2,
    per_metre: Vec2,
    count: UVec2,
}

impl Grid {
    fn new(scene: Aabb, mean_size: Vec3, boxes: usize) -> Self {
        let (size, most) = ((scene.max - scene.min).yz(), (boxes / BOXES_PER_COLUMN).max(1) as f32);
        let wanted = (size
            / (mean_size.yz() * COLUMN_WIDTH).max(size / most).max(Vec2::splat(1e-30)))
        .max(Vec2::ONE);
        let count =
            (wanted / (wanted.element_product() / most).sqrt().max(1.0)).max(Vec2::ONE).floor();
        Self {
            corner: scene.min.yz(),
            per_metre: count / size.max(Vec2::splat(1e-30)),
            count: count.as_uvec2(),
        }
    }

    #[inline]
    fn cell(&self, point: Vec3) -> UVec2 {
        ((point.yz() - self.corner) * self.per_metre).as_uvec2().min(self.count - 1)
    }
}

impl BroadPhase {
    /// Each pair of boxes that touch, once, by their places in the list with the lesser first.
    pub fn pairs(&mut self, boxes: &[Aabb]) -> Result<Vec<[u32; 2]>, Error> {
        let Some(mut scene) = boxes.first().copied() else { return Ok(Vec::new()) };
        let mut sizes = Vec3::ZERO;
        for (index, it) in boxes.iter().enumerate() {
            check(index, it)?;
            (scene, sizes) = (scene.union(*it), sizes + (it.max - it.min));
        }
        let axis = (scene.max - scene.min).max_position();
        let turn = |point: Vec3| [point, point.yzx(), point.zxy()][axis];
        let turned = |it: &Aabb| Aabb { min: turn(it.min), max: turn(it.max) };

        if self.order.len() != boxes.len() {
            self.order = (0..boxes.len() as u32).map(|index| (0.0, index)).collect();
        }
        self.order.iter_mut().for_each(|(start, index)| *start = boxes[*index as usize].min[axis]);
        self.order.par_sort_by(|a, b| a.0.total_cmp(&b.0));

        let grid = Grid::new(turned(&scene), turn(sizes / boxes.len() as f32), boxes.len());
        self.columns.resize_with(grid.count.element_product() as usize, Vec::new);
        self.columns.iter_mut().for_each(Vec::clear);
        for &(_, index) in &self.order {
            let bounds = turned(&boxes[index as usize]);
            let (low, high) = (grid.cell(bounds.min), grid.cell(bounds.max));
            for row in low.y..=high.y {
                let row = &mut self.columns[(row * grid.count.x) as usize..];
                row[low.x as usize..=high.x as usize]
                    .iter_mut()
                    .for_each(|it| it.push(Entry { bounds, index }));
            }
        }
        let sweep = |mut pairs: Vec<[u32; 2]>, (column, entries): (usize, &Vec<Entry>)| {
            let cell = UVec2::new(column as u32 % grid.count.x, column as u32 / grid.count.x);
            for (place, a) in entries.iter().enumerate() {
                for b in
                    entries[place + 1..].iter().take_while(|b| b.bounds.min.x <= a.bounds.max.x)
                {
                    // Of the columns that two boxes share, one holds the corner of their overlap.
                    if a.bounds.touches(&b.bounds)
                        && grid.cell(a.bounds.min.max(b.bounds.min)) == cell
                    {
                        pairs.push([a.index.min(b.index), a.index.max(b.index)]);
                    }
                }
            }
            pairs
        };
        Ok(self.columns.par_iter().enumerate().fold(Vec::new, sweep).collect::<Vec<_>>().concat())
    }

    /// Each pair that touches at any moment while every box makes its straight motion, earliest first.
    pub fn impacts(&mut self, moving: &[(Aabb, Vec3)]) -> Result<Vec<Impact>, Error> {
        let swept = |(index, &(from, motion)): (usize, &(Aabb, Vec3))| {
            let to = Aabb { min: from.min + motion, max: from.max + motion };
            check(index, &from).and(check(index, &to)).map(|()| from.union(to))
        };
        let swept: Vec<Aabb> = moving.iter().enumerate().map(swept).collect::<Result<_, _>>()?;
        let impact = |pair: [u32; 2]| {
            let [(a, a_motion), (b, b_motion)] = pair.map(|index| moving[index as usize]);
            Some(Impact { pair, time: a.impact(a_motion - b_motion, &b)? })
        };
        let mut impacts: Vec<Impact> = self.pairs(&swept)?.into_iter().filter_map(impact).collect();
        impacts.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.pair.cmp(&b.pair)));
        Ok(impacts)
    }
}

#[inline]
fn check(index: usize, it: &Aabb) -> Result<(), Error> {
    let is_sound = is_within_reach(it.min) && is_within_reach(it.max) && it.min.cmple(it.max).all();
    if is_sound { Ok(()) } else { Err(Error::Box(index)) }
}
