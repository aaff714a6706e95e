//! Why a character cannot be made.

/// A step of the pipeline failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A garment or captured motion was given to something else.
    #[error("its skeleton is not that of a human who stands upright on two legs")]
    NotHuman,
    /// A character wears one simulated garment.
    #[error("it already wears a garment")]
    AlreadyDressed,
    /// A garment has this many particles, and may have that many.
    #[error("the garment needs {0} particles, and the limit is {1}")]
    TooMuchCloth(usize, usize),
    /// The clips are too long for an atlas.
    #[error("its impostors do not fit 88 MB even with coarse texels; choose shorter clips")]
    TooManyFrames,
    /// The cloth flew apart.
    #[error("the cloth cannot be simulated: {0}")]
    Cloth(#[from] flaneur_collide::Error),
    /// The bake failed.
    #[error(transparent)]
    Gpu(#[from] flaneur_gpu::GpuError),
}
