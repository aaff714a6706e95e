//! The part of a moment's people that is drawn from the device that steps them.

use flaneur_gpu::Gpu;
use flaneur_render::{Easing, Person, Tracks};
use flaneur_sim::DeviceWalkers;
use glam::DVec2;

use super::Relief;

/// The first people of a moment: those who have routes.
#[derive(Clone, Debug)]
pub(super) struct OnDevice {
    pub tracks: Tracks,
    /// In the order of their ids.
    pub slots: Vec<u32>,
    /// The edition of the relief that they stand on, once they have been stood.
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

    /// Tells the device the floors and kinds of the moment's people, unless it knows them.
    pub fn stand(&mut self, people: &[Person], relief: &Relief) {
        if self.stood_on.replace(relief.edition()) != Some(relief.edition()) {
            let mut floor_under = relief.floors();
            let footing = |(&slot, it): (&u32, &Person)| (slot, floor_under(it.position), it.kind);
            self.tracks.stand(self.slots.iter().zip(people).map(footing));
        }
    }
}
