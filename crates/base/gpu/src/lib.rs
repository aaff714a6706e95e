//! Adapter choice, limits and read-back: what every user of wgpu needs first.
//!
//! ```
//! let gpu = flaneur_gpu::Gpu::open()?;
//! println!("{}, in software: {}", gpu.name(), gpu.is_software());
//! # Ok::<(), flaneur_gpu::GpuError>(())
//! ```

mod device;
mod read_back;
mod upload;

pub use device::{Gpu, GpuError};
