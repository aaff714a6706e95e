//! The people who are drawn straight from the GPU that simulates them.

use flaneur_gpu::Gpu;
use flaneur_render::{Easing, Person, Tracks};
use flaneur_sim::DeviceWalkers;
use glam::DVec2;

use super::Relief;

/// The routed walkers of a keyframe, who come first in its list of people.
#[derive(Clone, Debug)]
pub(super) struct OnDevice {
    pub tracks: Tracks,
    /// Each walker's slot in the GPU buffer, sorted by walker id.
    pub slots: Vec<u32>,
    /// The version of the height map that the walkers were last snapped to, if they have been.
    stood_on: Option<Option<(DVec2, usize)>>,
}

impl OnDevice {
    pub fn following(last: Option<&Self>, walkers: DeviceWalkers, easing: Easing) -> Option<Self> {
        let last = last.filter(|it| it.is_on(&walkers.gpu));
        let last = last.map_or_else(|| Tracks::new(&walkers.gpu), |it| it.tracks.clone());
        let tracks = last.follow(&walkers.buffer, walkers.origin, easing)?;
        Some(Self { tracks, slots: walkers.slots, stood_on: None })
    }

    pub fn is_on(&self, gpu: &Gpu) -> bool {
        self.tracks.gpu() == gpu
    }

    /// Uploads each person's floor height and kind, unless they are up to date.
    pub fn stand(&mut self, people: &[Person], relief: &Relief) {
        if self.stood_on.replace(relief.edition()) != Some(relief.edition()) {
            let mut floor_under = relief.floors();
            let footing = |(&slot, it): (&u32, &Person)| (slot, floor_under(it.position), it.kind);
            self.tracks.stand(self.slots.iter().zip(people).map(footing));
        }
    }
}
