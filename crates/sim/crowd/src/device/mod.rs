//! The crowd on a graphics device.
//!
//! The device keeps the surface, the walkers and the next part of each corridor. It bins the
//! walkers, steps them, and steers those that only have to walk on. The host reads the walkers
//! after each step, since vehicles, gates, doors and measurements need them, and steers the rest.
//! It uploads only the walkers that it has changed.

mod copy;
mod layout;
mod paged;
mod passes;

use std::sync::{Arc, OnceLock};

use flaneur_gpu::{Gpu, GpuError};
use flaneur_nav::Quad;
use rayon::prelude::*;

use crate::journey::{Journey, SteeringContext};
use crate::{Exit, Walker};
pub use copy::DeviceWalkers;
use passes::Passes;

#[derive(Debug)]
pub(crate) struct Adapter {
    gpu: Gpu,
    /// The size limit of one buffer.
    page_bytes: u64,
    pub fault: OnceLock<GpuError>,
}

impl Adapter {
    /// An adapter whose buffers are no larger than `page_bytes`, or than the device allows.
    pub(crate) fn new(gpu: Gpu, page_bytes: u64) -> Self {
        /// Indices within a page then fit 32 bits with room to spare.
        const LARGEST: u64 = 1 << 31;
        let limits = gpu.device().limits();
        let allowed = limits.max_buffer_size.min(limits.max_storage_buffer_binding_size);
        Self { gpu, page_bytes: page_bytes.min(allowed).min(LARGEST), fault: OnceLock::new() }
    }
}

/// One crowd's share of an adapter.
pub(crate) struct Device {
    adapter: Arc<Adapter>,
    passes: Option<Passes>,
    /// For each exit, where its edges lie.
    outlines: Vec<[u32; 2]>,
    /// The device's walkers, by slot, as they were last read.
    read: Vec<Quad>,
    /// The slots of the walkers who have left since the last upload.
    pub vacated: Vec<u32>,
}

impl Device {
    pub(crate) fn new(adapter: Arc<Adapter>) -> Self {
        Self { adapter, passes: None, outlines: Vec::new(), read: Vec::new(), vacated: Vec::new() }
    }

    /// Writes the next state of `walkers` to `next`. A walker that the host must steer has
    /// `steering_timer` zero. Once the device has failed, this always returns false.
    pub(crate) fn step(
        &mut self,
        walkers: &[Walker],
        journeys: &[Journey],
        context: SteeringContext,
        next: &mut [Walker],
    ) -> bool {
        if self.adapter.fault.get().is_none()
            && let Err(fault) = self.try_step(walkers, journeys, context, next)
        {
            self.adapter.fault.get_or_init(|| fault);
        }
        self.adapter.fault.get().is_none()
    }

    fn try_step(
        &mut self,
        walkers: &[Walker],
        journeys: &[Journey],
        context: SteeringContext,
        next: &mut [Walker],
    ) -> Result<(), GpuError> {
        let passes = match self.passes.take().filter(|it| it.slots >= journeys.len()) {
            Some(passes) => passes,
            None => self.make_room(journeys.len(), context)?,
        };
        self.send_changes(&passes, walkers, journeys, context);
        self.read = passes.step(journeys.len(), context.side)?;
        self.passes = Some(passes);
        let records = self.read.as_chunks().0;
        let pairs = next.par_iter_mut().zip(walkers).with_min_len(4096);
        pairs.for_each(|(new, old)| *new = layout::walker(&records[old.slot()]));
        Ok(())
    }

    /// Uploads the host's changes. Returns the slots of the walkers that were sent.
    fn send_changes(
        &mut self,
        passes: &Passes,
        walkers: &[Walker],
        journeys: &[Journey],
        context: SteeringContext,
    ) -> Vec<usize> {
        /// Changes are gathered for this many walkers at a time, which bounds their memory.
        const BATCH: usize = 1 << 18;
        let vacancies: Vec<_> = self.vacated.drain(..).map(layout::vacancy).collect();
        passes.apply_patches(&vacancies);
        let known = self.read.as_chunks().0;
        let is_changed =
            |walker: &&Walker| known.get(walker.slot()) != Some(&layout::record(walker));
        let patch = |walker: &Walker| {
            layout::patch(walker, &journeys[walker.slot()], &self.outlines, context.now)
        };
        let mut sent = Vec::new();
        for some in walkers.chunks(BATCH) {
            let patches: Vec<_> =
                some.par_iter().with_min_len(1024).filter(is_changed).map(patch).collect();
            passes.apply_patches(&patches);
            sent.extend(patches.iter().map(layout::slot_of));
        }
        sent
    }

    /// Creates empty buffers with room to grow. Every walker then counts as changed.
    fn make_room(&mut self, slots: usize, context: SteeringContext) -> Result<Passes, GpuError> {
        /// The spare slots. Growing compiles the shaders again, so a small crowd gets many at once.
        const LEAST: usize = 4096;
        let mut surface = context.navigation.surface().packed();
        layout::declare_constants(&mut surface);
        let outline = |exit: &Exit| match exit {
            Exit::Area(area) => surface.add_outline(area),
            Exit::Door(_) => [0; 2],
        };
        self.outlines = context.exits.all().iter().map(outline).collect();
        self.forget();
        Passes::new(&self.adapter, surface, LEAST + slots + slots / 8)
    }

    /// Has a walker sent again in the next step, after a change to its journey alone.
    pub(crate) fn forget_walker(&mut self, slot: u32) {
        if let Some(record) = self.read.as_chunks_mut().0.get_mut(slot as usize) {
            *record = layout::Record::default();
        }
    }

    /// Drops what the device holds.
    pub(crate) fn forget(&mut self) {
        (self.passes, self.read, self.vacated) = (None, Vec::new(), Vec::new());
    }
}
