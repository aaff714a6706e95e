//! Finds the boxes that touch, by sweep and prune.
//!
//! A sweep along one axis alone would compare each box with all others in its slice of the scene.
//! So the other two axes are divided into columns, which are swept separately and in parallel. Each
//! column keeps its sorted list from one call to the next. While boxes move little, few change
//! columns and an insertion sort has little to do.

use glam::{U16Vec2, Vec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use crate::pose::is_in_range;
use crate::{Aabb, Error};

/// The least column width, in mean box sizes, so that few boxes lie in several columns.
const COLUMN_WIDTH: f32 = 5.0;
/// The least mean number of boxes per column, which bounds the number of columns.
const BOXES_PER_COLUMN: usize = 32;
/// The least number of boxes that is worth a parallel task.
const BOXES_PER_THREAD: usize = 4096;

/// A collision between two moving boxes.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// Their indices, the lesser first.
    pub pair: [u32; 2],
    /// The fraction of the motion at which they first touch.
    pub time: f32,
}

/// A box with its axes permuted so that x is the sweep axis.
#[derive(Clone, Copy)]
struct Entry {
    bounds: Aabb,
    index: u32,
}

/// The first and the last of the columns that a box lies in, on each of two axes.
type Span = [U16Vec2; 2];

const NOWHERE: Span = [U16Vec2::ONE, U16Vec2::ZERO];

fn includes([low, high]: Span, cell: U16Vec2) -> bool {
    (low.cmple(cell) & cell.cmple(high)).all()
}

/// A broad phase with temporal coherence. Keep one per scene, and pass the boxes in the same order
/// each time.
#[derive(Default)]
pub struct BroadPhase {
    grid: Grid,
    /// The columns that each box lies in.
    spans: Vec<Span>,
    /// The indices of each column's boxes, sorted by their minimum on the sweep axis.
    columns: Vec<Vec<u32>>,
}

/// The layout of the columns. A box outside it belongs to the nearest column, so any grid gives
/// correct pairs.
#[derive(Clone, Copy, Default)]
struct Grid {
    /// The axis that is swept.
    axis: usize,
    corner: Vec2,
    per_metre: Vec2,
    count: U16Vec2,
}

impl Grid {
    fn new(scene: Aabb, mean_size: Vec3, boxes: usize, axis: usize) -> Self {
        let turning = Self { axis, ..Self::default() };
        let (scene, mean_size) = (turning.turned(&scene), turning.turn(mean_size));
        let (size, most) = ((scene.max - scene.min).yz(), (boxes / BOXES_PER_COLUMN).max(1) as f32);
        let width = (mean_size.yz() * COLUMN_WIDTH).max(size / most).max(Vec2::splat(1e-30));
        let wanted = (size / width).max(Vec2::ONE);
        let count = (wanted / (wanted.element_product() / most).sqrt().max(1.0))
            .max(Vec2::ONE)
            .as_u16vec2();
        let per_metre = count.as_vec2() / size.max(Vec2::splat(1e-30));
        Self { axis, corner: scene.min.yz(), per_metre, count }
    }

    /// Whether its columns are close enough to those of `better` to be kept.
    fn is_close_to(&self, better: &Self) -> bool {
        let is_near = |ratio: Vec2| ratio.max(ratio.recip()).max_element() < 1.25;
        let shift = (better.corner - self.corner).abs() * self.per_metre / self.count.as_vec2();
        self.axis == better.axis
            && is_near(self.count.as_vec2() / better.count.as_vec2())
            && is_near(self.per_metre / better.per_metre)
            && shift.max_element() < 0.1
    }

    #[inline]
    fn turn(&self, point: Vec3) -> Vec3 {
        match self.axis {
            0 => point,
            1 => point.yzx(),
            _ => point.zxy(),
        }
    }

    #[inline]
    fn turned(&self, bounds: &Aabb) -> Aabb {
        Aabb { min: self.turn(bounds.min), max: self.turn(bounds.max) }
    }

    #[inline]
    fn cell(&self, point: Vec3) -> U16Vec2 {
        ((point.yz() - self.corner) * self.per_metre).as_u16vec2().min(self.count - 1)
    }
}

impl BroadPhase {
    /// The indices of each pair of boxes that touch, once, with the lesser first. Fails on an
    /// invalid box.
    pub fn pairs(&mut self, boxes: &[Aabb]) -> Result<Vec<[u32; 2]>, Error> {
        self.update_grid(boxes)?;
        self.enter_columns(boxes);
        let Self { grid, spans, columns } = self;
        let sweep = |(mut pairs, mut entries): (Vec<[u32; 2]>, Vec<Entry>),
                     (number, column): (usize, &mut Vec<u32>)| {
            let width = usize::from(grid.count.x);
            let cell = U16Vec2::new((number % width) as u16, (number / width) as u16);
            column.retain(|&index| {
                spans.get(index as usize).is_some_and(|&span| includes(span, cell))
            });
            entries.clear();
            entries.extend(
                column
                    .iter()
                    .map(|&index| Entry { bounds: grid.turned(&boxes[index as usize]), index }),
            );
            sort(&mut entries);
            for (place, a) in entries.iter().enumerate() {
                column[place] = a.index;
                for b in
                    entries[place + 1..].iter().take_while(|b| b.bounds.min.x <= a.bounds.max.x)
                {
                    // Report a pair only in the column that contains the corner of its overlap.
                    if a.bounds.touches(&b.bounds)
                        && grid.cell(a.bounds.min.max(b.bounds.min)) == cell
                    {
                        pairs.push([a.index.min(b.index), a.index.max(b.index)]);
                    }
                }
            }
            (pairs, entries)
        };
        // A small scene is not worth waking another thread for.
        let least = columns.len() * BOXES_PER_THREAD / boxes.len().max(1);
        let found = columns
            .par_iter_mut()
            .enumerate()
            .with_min_len(least.max(1))
            .fold(Default::default, sweep);
        Ok(found.map(|(pairs, _)| pairs).collect::<Vec<_>>().concat())
    }

    /// Validates the boxes, and starts a new grid if the old one no longer suits them.
    fn update_grid(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        let mut scene = boxes.first().copied().unwrap_or(Aabb { min: Vec3::ZERO, max: Vec3::ZERO });
        let mut sizes = Vec3::ZERO;
        for (index, it) in boxes.iter().enumerate() {
            check(index, it)?;
            (scene, sizes) = (scene.union(*it), sizes + (it.max - it.min));
        }
        // Prefer the current axis, or in a square scene the longest axis would change on every
        // call.
        let size = scene.max - scene.min;
        let is_long = size[self.grid.axis] > 0.8 * size.max_element();
        let axis = if is_long { self.grid.axis } else { size.max_position() };
        let better = Grid::new(scene, sizes / boxes.len().max(1) as f32, boxes.len(), axis);
        if self.columns.is_empty() || !self.grid.is_close_to(&better) {
            let columns = vec![Vec::new(); better.count.as_usizevec2().element_product()];
            *self = Self { grid: better, spans: Vec::new(), columns };
        }
        self.spans.resize(boxes.len(), NOWHERE);
        Ok(())
    }

    /// Adds each box to the columns that it has entered. The sweep removes it from those that it
    /// has left.
    fn enter_columns(&mut self, boxes: &[Aabb]) {
        let grid = self.grid;
        for ((bounds, old), index) in boxes.iter().zip(&mut self.spans).zip(0..) {
            let span @ [low, high] = [bounds.min, bounds.max].map(|it| grid.cell(grid.turn(it)));
            if span == *old {
                continue;
            }
            let cells =
                (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| U16Vec2::new(x, y)));
            for cell in cells.filter(|&cell| !includes(*old, cell)) {
                self.columns[usize::from(cell.y) * usize::from(grid.count.x) + usize::from(cell.x)]
                    .push(index);
            }
            *old = span;
        }
    }

    /// Each pair of boxes that touch during their straight motions, earliest first. Fails on an
    /// invalid box.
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

/// Insertion sort, which switches to a general sort if the entries are far from sorted.
fn sort(entries: &mut [Entry]) {
    let mut moves_left = 16 * entries.len();
    for next in 1..entries.len() {
        let (entry, mut place) = (entries[next], next);
        while place > 0 && entries[place - 1].bounds.min.x > entry.bounds.min.x {
            entries[place] = entries[place - 1];
            place -= 1;
        }
        entries[place] = entry;
        let Some(left) = moves_left.checked_sub(next - place) else {
            return entries.sort_by(|a, b| a.bounds.min.x.total_cmp(&b.bounds.min.x));
        };
        moves_left = left;
    }
}

#[inline]
fn check(index: usize, it: &Aabb) -> Result<(), Error> {
    let is_sound = is_in_range(it.min) && is_in_range(it.max) && it.min.cmple(it.max).all();
    if is_sound { Ok(()) } else { Err(Error::Box(index)) }
}
