//! Input that no answer can be given for.

/// Why a mesh, a box or a pose is refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A mesh has no triangles.
    #[error("the mesh has no triangles")]
    Empty,
    /// A vertex, by its place in the list, is not a number or is out of reach.
    #[error("vertex {0} is not a number, or lies beyond {max:e}", max = crate::pose::REACH)]
    Vertex(usize),
    /// A triangle, by its place in the list, names a vertex that is not there.
    #[error("triangle {0} names a vertex that the mesh does not have")]
    Triangle(usize),
    /// A deformed mesh has another number of vertices.
    #[error("the mesh has {0} vertices, not {1}")]
    VertexCount(usize, usize),
    /// A box or its motion, by its place in the list, is not made of numbers or is inside out.
    #[error("box {0} is not made of numbers, or is inside out")]
    Box(usize),
    /// A pose is not made of numbers, is out of reach, or has no rotation.
    #[error("a pose needs a translation within {max:e} and a quaternion that is not zero", max = crate::pose::REACH)]
    Pose,
    /// Two trees were built with different values of k.
    #[error("the two trees must have the same k")]
    OtherK,
}
