//! Opening a device.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

/// Part of wgpu's error when a window's surface is configured while another thread submits work.
const SURFACE_INTERRUPTED: &str = "come idle before reconfiguring";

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
    is_surface_stale: Arc<AtomicBool>,
    submit_lock: Arc<Mutex<()>>,
}

/// Two handles are equal if one is a clone of the other.
impl PartialEq for Gpu {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.first_fault, &other.first_fault)
    }
}

impl Gpu {
    /// Opens the fastest adapter without a window, or a software adapter if there is no other.
    /// `WGPU_BACKEND` and `WGPU_POWER_PREF` override the choice.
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

    /// A device descriptor with the adapter's full limits, for a window system that opens the
    /// device itself.
    pub fn descriptor(adapter: &wgpu::Adapter) -> wgpu::DeviceDescriptor<'static> {
        wgpu::DeviceDescriptor {
            label: Some("flaneur"),
            required_limits: adapter.limits(),
            required_features: adapter.features() & wgpu::Features::INDIRECT_FIRST_INSTANCE,
            ..Default::default()
        }
    }

    /// Wraps a device that is already open. Its errors no longer panic; [`Gpu::check`] returns
    /// them.
    pub fn adopt(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let first_fault = Arc::new(OnceLock::new());
        let is_surface_stale = Arc::new(AtomicBool::new(false));
        let (fault, is_stale) = (Arc::clone(&first_fault), Arc::clone(&is_surface_stale));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| {
            let message = error.to_string();
            if message.contains(SURFACE_INTERRUPTED) {
                is_stale.store(true, Ordering::Relaxed);
            } else {
                fault.get_or_init(|| message);
            }
        }));
        let fault = Arc::clone(&first_fault);
        device.set_device_lost_callback(move |_, message| {
            fault.get_or_init(|| format!("it was lost ({message})"));
        });
        Self {
            info: device.adapter_info(),
            device,
            queue,
            first_fault,
            is_surface_stale,
            submit_lock: Arc::default(),
        }
    }

    /// The wgpu device.
    pub fn device(&self) -> &wgpu::Device {
        &self.device
    }

    /// The wgpu queue, for uploads. Submit work through [`Self::submit`].
    pub fn queue(&self) -> &wgpu::Queue {
        &self.queue
    }

    /// Submits commands. Blocks while the queue is held.
    pub fn submit(&self, work: wgpu::CommandEncoder) {
        let (work, _turn) = (work.finish(), self.hold_queue());
        self.queue.submit([work]);
    }

    /// Blocks every [`submit`](Self::submit) until the guard is dropped.
    pub fn hold_queue(&self) -> MutexGuard<'_, ()> {
        self.submit_lock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether configuring a window's surface has failed since the last call, because another
    /// thread submitted work. To recover, configure it again with the queue held before the next
    /// frame.
    pub fn take_stale_surface(&self) -> bool {
        self.is_surface_stale.swap(false, Ordering::Relaxed)
    }

    /// The adapter's name, as its driver gives it.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Whether the adapter draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Fails with the device's first error, if it has had one.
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
