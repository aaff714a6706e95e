//! Hands the locomotion of a step to a graphics device, if the crowd has one.

use super::Crowd;
use crate::{Backend, Walker};

#[cfg(feature = "gpu")]
pub(super) type Device = Option<crate::device::Device>;
#[cfg(not(feature = "gpu"))]
pub(super) type Device = ();

#[cfg(feature = "gpu")]
impl Crowd {
    /// Sets the backend that steps the crowd.
    pub fn on(mut self, backend: &Backend) -> Self {
        self.device = backend.adapter.clone().map(crate::device::Device::new);
        self
    }

    /// Copies the [`walkers`](Self::walkers) to a buffer on the device that steps them. Returns
    /// `None` if no device does, or if one buffer cannot hold them.
    pub fn walkers_on_device(&mut self) -> Option<crate::DeviceWalkers> {
        let mut device = self.device.take()?;
        let copy = device.copy(&self.state.walkers, &self.state.journeys, self.context());
        self.device = Some(device);
        copy
    }

    /// Moves the walkers on the device. Returns false if there is none, or it has failed.
    pub(super) fn move_on_device(&mut self, next: &mut [Walker]) -> bool {
        let Some(mut device) = self.device.take() else { return false };
        let has_moved =
            device.step(&self.state.walkers, &self.state.journeys, self.context(), next);
        self.device = has_moved.then_some(device);
        has_moved
    }

    pub(super) fn clear_from_device(&mut self, slot: u32) {
        if let Some(device) = &mut self.device {
            device.vacated.push(slot);
        }
    }

    pub(super) fn send_to_device(&mut self, slot: u32) {
        self.device.iter_mut().for_each(|device| device.forget_walker(slot));
    }

    pub(super) fn clear_device(&mut self) {
        self.device.iter_mut().for_each(crate::device::Device::forget);
    }
}

#[cfg(not(feature = "gpu"))]
impl Crowd {
    /// Sets the backend that steps the crowd.
    pub fn on(self, _: &Backend) -> Self {
        self
    }

    pub(super) fn move_on_device(&mut self, _: &mut [Walker]) -> bool {
        let () = self.device;
        false
    }

    pub(super) fn clear_from_device(&mut self, _: u32) {}

    pub(super) fn send_to_device(&mut self, _: u32) {}

    pub(super) fn clear_device(&mut self) {}
}
