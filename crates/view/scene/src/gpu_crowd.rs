//! The people who are drawn straight from the GPU that simulates them.

use flaneur_gpu::Gpu;
use flaneur_render::{GpuSnapshot, Person, Smoothing};
use flaneur_sim::DeviceWalkers;
use glam::DVec2;

use crate::LocalHeightMap;

/// The routed walkers of a keyframe, who come first in its list of people.
#[derive(Clone, Debug)]
pub(crate) struct GpuCrowd {
    pub tracks: GpuSnapshot,
    /// Each walker's slot in the GPU buffer, sorted by walker id.
    pub slots: Vec<u32>,
    /// The version of the height map that the walkers were last snapped to, if they have been.
    snapped_to: Option<Option<(DVec2, usize)>>,
}

impl GpuCrowd {
    pub fn following(
        last: Option<&Self>,
        walkers: DeviceWalkers,
        smoothing: Smoothing,
    ) -> Option<Self> {
        let last = last.filter(|it| it.is_on(&walkers.gpu));
        let last = last.map_or_else(|| GpuSnapshot::new(&walkers.gpu), |it| it.tracks.clone());
        let tracks = last.advance(&walkers.buffer, walkers.origin, smoothing)?;
        Some(Self { tracks, slots: walkers.slots, snapped_to: None })
    }

    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.tracks.gpu() == gpu
    }

    /// Uploads each person's floor height and kind, unless they are up to date.
    pub fn snap_to_floors(&mut self, people: &[Person], heights: &LocalHeightMap) {
        if self.snapped_to.replace(heights.version()) != Some(heights.version()) {
            let mut floor_under = heights.floors();
            let footing = |(&slot, it): (&u32, &Person)| (slot, floor_under(it.position), it.kind);
            self.tracks.set_ground(self.slots.iter().zip(people).map(footing));
        }
    }
}
