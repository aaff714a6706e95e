//! A snapshot of the walkers on the device, for a renderer or another user of that device.

use flaneur_gpu::Gpu;
use glam::DVec2;
use rayon::prelude::*;
use wgpu::BufferUsages;

use super::Device;
use super::layout::{self, Record};
use crate::Walker;
use crate::journey::{Journey, SteeringContext};

/// A copy of a crowd's walkers that stays on the device that steps them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceWalkers {
    /// That device.
    pub gpu: Gpu,
    /// A storage buffer with 16 words for each [slot](Walker::slot). These may be relied on:
    ///
    /// | Words | Type | Meaning |
    /// |---|---|---|
    /// | 0, 1 | `i32` | East and north of `origin`, in tenths of a millimetre |
    /// | 3 | `f32` | [`Walker::height`] |
    /// | 4, 5 | `f32` | [`Walker::velocity`] |
    /// | 6, 7 | `f32` | [`Walker::heading`] |
    /// | 12 | `u32` | [`Walker::id`]; zero in an empty slot |
    /// | 15 | `u32` | Bit 20 is [`Walker::is_seated`] |
    pub buffer: wgpu::Buffer,
    /// The origin of the positions, in the city's metres.
    pub origin: DVec2,
    /// The walkers' slots, in the order of their ids.
    pub slots: Vec<u32>,
}

const _: () = assert!(16 + crate::walker::Flag::Seated as u32 == 20);

impl Device {
    /// Copies the walkers to a new buffer. Returns `None` if the device has failed, or one buffer
    /// cannot hold them.
    pub(crate) fn copy(
        &mut self,
        walkers: &[Walker],
        journeys: &[Journey],
        context: SteeringContext,
    ) -> Option<DeviceWalkers> {
        let size = (journeys.len().max(1) * size_of::<Record>()) as u64;
        if self.adapter.fault.get().is_some() || size > self.adapter.page_bytes {
            return None;
        }
        let gpu = self.adapter.gpu.clone();
        let buffer = gpu.device().create_buffer(&wgpu::BufferDescriptor {
            label: Some("walkers of a moment"),
            size,
            usage: BufferUsages::STORAGE | BufferUsages::COPY_DST | BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        if let Some(passes) = self.passes.take_if(|it| it.slots >= journeys.len()) {
            // These walkers may change again, even back to what was read, so the next step must
            // resend them.
            for slot in self.send_changes(&passes, walkers, journeys, context) {
                if let Some(known) = self.read.as_chunks_mut().0.get_mut(slot) {
                    *known = Record::default();
                }
            }
            passes.copy_walkers(&buffer);
            self.passes = Some(passes);
        } else {
            // Growing the buffers is left to the next step, so that watching a run does not change
            // it.
            let mut records = vec![Record::default(); journeys.len()];
            walkers.iter().for_each(|it| records[it.slot()] = layout::record(it));
            gpu.queue().write_buffer(&buffer, 0, bytemuck::cast_slice(&records));
        }
        let mut slots: Vec<_> = walkers.iter().map(|it| (it.id, it.slot)).collect();
        slots.par_sort_unstable();
        let origin = context.navigation.surface().point(flaneur_nav::Fixed { x: 0, y: 0 });
        Some(DeviceWalkers { gpu, buffer, origin, slots: slots.iter().map(|it| it.1).collect() })
    }
}
