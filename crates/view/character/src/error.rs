//! The crate's error type.

/// Why a character cannot be dressed or baked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A garment or a motion capture was applied to a skeleton that is not humanoid.
    #[error("its skeleton is not that of a human who stands upright on two legs")]
    NotHuman,
    /// A character can wear only one simulated garment.
    #[error("it already wears a garment")]
    AlreadyDressed,
    /// The garment needs too many particles. The fields are that number and the limit.
    #[error("the garment needs {0} particles, and the limit is {1}")]
    TooMuchCloth(usize, usize),
    /// The clips are too long for an atlas.
    #[error("its impostors do not fit 88 MB even with coarse texels; choose shorter clips")]
    TooManyFrames,
    /// The cloth simulation diverged.
    #[error("the cloth cannot be simulated: {0}")]
    Cloth(#[from] flaneur_collide::Error),
    /// The GPU failed while baking the impostors.
    #[error(transparent)]
    Gpu(#[from] flaneur_gpu::GpuError),
}
