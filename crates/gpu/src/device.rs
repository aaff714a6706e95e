//! Opening a device.

use std::sync::{Arc, OnceLock};

/// Why the graphics device cannot be used.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum GpuError {
    /// The machine has no driver that wgpu can use.
    #[error(
        "no graphics adapter was found: install a Vulkan, Metal or DirectX 12 driver \
         (on Debian and Ubuntu, mesa-vulkan-drivers works without a graphics card)"
    )]
    NoAdapter,
    /// The device refused some work, ran out of memory or was lost.
    #[error("the graphics device failed: {0}")]
    Failed(String),
}

/// A device and its queue. Clones share them.
#[derive(Clone, Debug)]
pub struct Gpu {
    device: wgpu::Device,
    queue: wgpu::Queue,
    info: wgpu::AdapterInfo,
    first_fault: Arc<OnceLock<String>>,
}

impl Gpu {
    /// Opens the fastest adapter, without a window; a software one if there is no other.
    /// `WGPU_BACKEND` and `WGPU_POWER_PREF` steer the choice.
    pub fn open() -> Result<Self, GpuError> {
        let instance =
            wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let options = wgpu::RequestAdapterOptions {
            power_preference: wgpu::PowerPreference::from_env()
                .unwrap_or(wgpu::PowerPreference::HighPerformance),
            ..Default::default()
        };
        let adapter = pollster::block_on(instance.request_adapter(&options))
            .map_err(|_| GpuError::NoAdapter)?;
        let (device, queue) =
            pollster::block_on(adapter.request_device(&Self::descriptor(&adapter)))
                .map_err(|error| GpuError::Failed(error.to_string()))?;
        Ok(Self::adopt(device, queue))
    }

    /// Asks for all that the adapter allows. For a window system that opens the device itself.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("flaneur"),
            required_limits: adapter.limits(),
            required_features: adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE,
            ..Default::default()
        }
    }

    /// Uses a device that is already open. Its errors no longer panic; [`Gpu::check`] has them.
    pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let first_fault = Arc::new(OnceLock::new());
        let fault = Arc::clone(&first_fault);
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            fault.get_or_init(|| error.to_string());
        }));
        let fault = Arc::clone(&first_fault);
        device.set_device_lost_callback(move |_, message| {
            fault.get_or_init(|| format!("it was lost ({message})"));
        });
        Self { info: device.adapter_info(), device, queue, first_fault }
    }

    /// Creates resources, and knows the limits.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// Takes uploads and work.
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// The adapter's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether the adapter draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// The first thing that went wrong on the device, if anything has.
    pub fn check(&self) -> Result<(), GpuError> {
        self.first_fault.get().map_or(Ok(()), |fault| Err(GpuError::Failed(fault.clone())))
    }

    /// Waits until all submitted work is done.
    pub fn finish(&self) -> Result<(), GpuError> {
        let waited = self.device.poll(wgpu::PollType::wait_indefinitely());
        self.check()?;
        waited.map(drop).map_err(|error| GpuError::Failed(error.to_string()))
    }
}
