//! The choice between the processor and a graphics device.

/// The hardware that steps a crowd. The default is the processor's cores.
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

    /// The device's error, if it has failed. Crowds then continue on the processor.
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

/// Two backends are equal if both use the processor, or both a device.
impl PartialEq for Backend {
    fn eq(&self, other: &Self) -> bool {
        self.is_cpu() == other.is_cpu()
    }
}
