//! Why an object is refused.

/// Why an object cannot be added, or a mesh cannot be used as one.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The limit on the number of objects is reached.
    #[error("there are {} objects, which is the limit", crate::Physics::MOST)]
    TooMany,
    /// The object is outside the city, or its pose or velocity is not finite or out of range.
    #[error(
        "an object must be over the city, less than 10 km from the ground and slower than {} m/s",
        crate::LooseObject::FASTEST
    )]
    Astray,
    /// The object is too small or too large.
    #[error("an object must be from {least} to {most} m across, and this is {0} m", least = crate::LooseObject::SIZES.start(), most = crate::LooseObject::SIZES.end())]
    Size(f32),
    /// A mesh has too many triangles.
    #[error("a loose mesh may have {most} triangles, and this has {0}", most = crate::Form::MOST_TRIANGLES)]
    TooFine(usize),
    /// A mesh is empty or damaged.
    #[error("the mesh has no triangles, or is damaged")]
    Unsound,
    /// A file cannot be read as a mesh.
    #[error(transparent)]
    Read(#[from] flaneur_asset::FileError),
}
