//! A batch of walkers as columns: what the vectors read, and what they write back.

use flaneur_nav::{Facets, Fixed, GroundType, Spot, Surface};
use glam::Vec2;

use super::model::IN_FILE;
use super::walls::Walls;
use super::{BATCH, ground};
use crate::walker::Flag;
use crate::{Activity, Walker};

/// One number for each walker of a batch.
pub(super) type Column = [f32; BATCH];

#[repr(C, align(64))]
pub(super) struct Batch {
    pub free_speed: Column,
    pub clearance: Column,
    pub rebound: Column,
    /// The factor on the speed that a gap allows, for walking in single file.
    pub in_file: Column,
    pub heading: [Column; 2],
    pub pace: Column,
    /// See [`ground::top_speed`]. It is set once the walkers have turned, as is the next.
    pub top_speed: Column,
    /// See [`ground::spacing_factor`].
    pub spacing_factor: Column,
    /// The velocity of the step. It is set last, as are the next two.
    pub velocity: [Column; 2],
    /// The x and the y that the velocity leads to.
    pub to: [[i32; BATCH]; 2],
    pub activity: [i32; BATCH],
    pub facets: Facets<BATCH>,
    pub spots: [Spot; BATCH],
}

impl Default for Batch {
    fn default() -> Self {
        let zeros = [0.0; BATCH];
        Self {
            free_speed: zeros,
            clearance: zeros,
            rebound: zeros,
            in_file: zeros,
            heading: [zeros; 2],
            pace: zeros,
            top_speed: zeros,
            spacing_factor: zeros,
            velocity: [zeros; 2],
            to: [[0; BATCH]; 2],
            activity: [0; BATCH],
            facets: Facets::default(),
            spots: [Spot::default(); BATCH],
        }
    }
}

impl Batch {
    /// Fills the columns with some walkers, in an `order` of their indices.
    #[inline(always)]
    pub(super) fn read(&mut self, walkers: &[Walker], order: &[u8], surface: &Surface) {
        for (n, &index) in order.iter().enumerate().take(BATCH) {
            let walker = &walkers[usize::from(index)];
            (self.spots[n], self.pace[n]) = (walker.spot, walker.pace);
            (self.heading[0][n], self.heading[1][n]) = walker.heading.into();
            self.free_speed[n] = walker.free_speed;
            self.facets.set(n, surface, walker.spot);
            (self.clearance[n], self.rebound[n]) = (walker.clearance(), walker.rebound());
            self.in_file[n] =
                std::hint::select_unpredictable(walker.is(Flag::InFile), IN_FILE, 1.0);
        }
    }

    /// Looks up how the ground slows the first `count` walkers.
    #[inline(always)]
    pub(super) fn feel_ground(&mut self, count: usize, surface: &Surface) {
        let mut grades = [0.0; BATCH];
        for (n, grade) in grades.iter_mut().enumerate() {
            *grade = self.facets.get(n).grade(Vec2::new(self.heading[0][n], self.heading[1][n]));
        }
        for (n, &spot) in self.spots.iter().enumerate().take(count) {
            self.top_speed[n] = ground::top_speed(spot, grades[n], self.free_speed[n], surface);
            self.spacing_factor[n] = ground::spacing_factor(spot, surface);
        }
    }

    /// Writes the `old` walkers, who were [read](Self::read), to `new` as they are after the step.
    #[inline(always)]
    pub(super) fn write(
        &self,
        (old, new): (&[Walker], &mut [Walker]),
        order: &[u8],
        walls: &Walls,
        surface: &Surface,
    ) {
        let to = |n: usize| Fixed { x: self.to[0][n], y: self.to[1][n] };
        let (mut stays_within, mut heights) = ([false; BATCH], [0.0; BATCH]);
        for n in 0..BATCH {
            let facet = self.facets.get(n);
            (stays_within[n], heights[n]) = (facet.contains(to(n)), facet.height(to(n)));
        }
        for (n, &index) in order.iter().enumerate().take(BATCH) {
            let walker = &mut new[usize::from(index)];
            *walker = old[usize::from(index)];
            walker.heading = Vec2::new(self.heading[0][n], self.heading[1][n]);
            walker.pace = self.pace[n];
            walker.activity =
                Activity::ALL[(self.activity[n] as usize).min(Activity::Wait as usize)];
            let velocity = Vec2::new(self.velocity[0][n], self.velocity[1][n]);
            if stays_within[n] && surface.ground_type(self.spots[n]) != GroundType::Lift {
                (walker.spot.at, walker.height, walker.velocity) = (to(n), heights[n], velocity);
            } else {
                ground::take_step(walker, velocity, to(n), surface);
            }
            walker.note_wedging(self.top_speed[n], walls.of(n));
        }
    }
}
