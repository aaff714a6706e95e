//! The choice of what steps a crowd.

/// What steps a crowd: the processor's cores, unless it is made from a graphics device.
#[derive(Clone, Debug, Default)]
pub struct Backend {
    #[cfg(feature = "gpu")]
    pub(crate) adapter: Option<std::sync::Arc<crate::device::Adapter>>,
}

impl Backend {
    /// Locomotion and route following in compute shaders. It agrees with the processor in its
    /// statistics, not to the bit.
    #[cfg(feature = "gpu")]
    pub fn gpu(gpu: flaneur_gpu::Gpu) -> Self {
        Self { adapter: Some(crate::device::Adapter::new(gpu, u64::MAX).into()) }
    }

    /// What went wrong on the device, if anything has. Crowds have then gone on without it.
    pub fn fault(&self) -> Option<String> {
        #[cfg(feature = "gpu")]
        if let Some(adapter) = &self.adapter {
            return adapter.fault.get().map(ToString::to_string);
        }
        None
    }

    fn is_cpu(&self) -> bool {
        #[cfg(feature = "gpu")]
        if self.adapter.is_some() {
            return false;
        }
        true
    }
}

/// Two are equal if they are of one kind.
impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.is_cpu() == other.is_cpu()
    }
}
