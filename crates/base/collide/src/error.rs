//! Errors for invalid input.

/// Why a mesh, a box or a pose is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh has no triangles.
    #[error("the mesh has no triangles")]
    Empty,
    /// The vertex with this index is not a number or is out of range.
    #[error("vertex {0} is not a number, or lies beyond {max:e}", max = crate::pose::MAX_COORDINATE)]
    Vertex(usize),
    /// The triangle with this index refers to a vertex that does not exist.
    #[error("triangle {0} names a vertex that the mesh does not have")]
    Triangle(usize),
    /// A deformed mesh has a different number of vertices: the expected number, then the given one.
    #[error("the mesh has {0} vertices, not {1}")]
    VertexCount(usize, usize),
    /// The box with this index, or its motion, is not a number, is out of range, or has `min` above
    /// `max`.
    #[error("box {0} is not made of numbers, or is inside out")]
    Box(usize),
    /// A pose is not a number, is out of range, or has a zero quaternion.
    #[error("a pose needs a translation within {max:e} and a quaternion that is not zero", max = crate::pose::MAX_COORDINATE)]
    Pose,
    /// Two trees were built with different values of k.
    #[error("the two trees must have the same k")]
    OtherK,
}
