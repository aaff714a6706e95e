//! One wanderer's step, by the paper's two strategies.

use glam::{IVec2, Vec2};

use super::collision::CollisionMap;
use super::prefetch::prefetch;
use super::{Strategy, Walker};
use crate::Cursor;
use crate::tile::Tile;

/// The cosine and sine of the small angle that a blocked wanderer tries again at: 12 degrees.
const TURN: Vec2 = Vec2::new(0.978_147_6, 0.207_911_7);
/// The turns that make a whole circle.
const CIRCLE: u32 = 30;

/// The maps, as one thread sees them. Places are metres from the height map's first cell.
pub(super) struct Ground<'a> {
    pub cursor: Cursor<'a>,
    pub first: IVec2,
    pub size: Vec2,
    pub per_metre: f32,
    /// In millimetres.
    pub stride: i32,
    pub collisions: Option<&'a CollisionMap>,
}

impl Ground<'_> {
    /// Asks for the cells that a wanderer's step will most likely read.
    #[inline(always)]
    pub fn prepare(&mut self, walker: &Walker, strategy: Strategy) {
        let to = (walker.at + walker.stride).max(Vec2::ZERO);
        self.prepare_floor(to);
        if let Strategy::LookAhead(steps) = strategy {
            self.prepare_floor(walker.at + walker.stride * f32::from(steps));
        }
        self.collisions.inspect(|map| map.prepare(map.cell_of(to)));
    }

    #[inline(always)]
    fn prepare_floor(&mut self, at: Vec2) {
        let cell = self.cell_of(at);
        self.cursor.tile(cell).planes.get(Tile::place_of(cell)).inspect(|layer| prefetch(*layer));
    }

    #[inline(always)]
    pub fn step(&mut self, walker: &mut Walker, strategy: Strategy) {
        if let Strategy::LookAhead(steps) = strategy {
            self.look_ahead(walker, steps);
        }
        walker.is_moving = false;
        for _ in 0..CIRCLE {
            let to = walker.at + walker.stride;
            if let Some(height) = self.walk(walker.at, walker.height, to)
                && (height - walker.height).abs() <= self.stride
                && self
                    .collisions
                    .is_none_or(|map| map.shift((walker.at, walker.height), (to, height)))
            {
                (walker.at, walker.height, walker.is_moving) = (to, height, true);
                break;
            }
            walker.turn();
        }
    }

    /// Tests the last of some steps from the place predicted for the one before. If that fails the
    /// wanderer turns a little, and then tests all of them until the way is clear again.
    #[inline(always)]
    fn look_ahead(&mut self, walker: &mut Walker, steps: u8) {
        let end = walker.at + walker.stride * f32::from(steps);
        walker.ahead = match walker.ahead {
            Some(height) => self.walk(end - walker.stride, height, end),
            None => self.walk(walker.at, walker.height, end),
        };
        if walker.ahead.is_none() {
            walker.turn();
        }
    }

    /// The height at the end of a straight walk, if every cell on the way passes the step test.
    #[inline(always)]
    fn walk(&mut self, from: Vec2, mut height: i32, to: Vec2) -> Option<i32> {
        if !(to.cmpge(Vec2::ZERO) & to.cmplt(self.size)).all() {
            return None;
        }
        // Samples less than a cell apart cannot pass a wall, whose cells join side to side.
        let cells = (to - from).abs().max_element() * self.per_metre;
        if cells >= 1.0 {
            let count = cells as u32 + 1;
            for sample in 1..count {
                let cell = self.cell_of(from.lerp(to, sample as f32 / count as f32));
                height = self.cursor.step_onto(cell, height, self.stride)?;
            }
        }
        self.cursor.step_onto(self.cell_of(to), height, self.stride)
    }

    #[inline(always)]
    pub fn cell_of(&self, at: Vec2) -> IVec2 {
        self.first + super::whole(at * self.per_metre)
    }
}

impl Walker {
    /// Each keeps to one way of turning, and so gets out of any corner.
    #[inline(always)]
    fn turn(&mut self) {
        let side = if self.id.is_multiple_of(2) { 1.0 } else { -1.0 };
        self.stride = (TURN * Vec2::new(1.0, side)).rotate(self.stride);
        self.ahead = None;
    }
}
