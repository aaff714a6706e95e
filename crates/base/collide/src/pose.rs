//! The position and orientation of a rigid mesh.

use glam::{Affine3A, Quat, Vec3};

use crate::Error;

/// The limit on coordinates, so that sums of a few cannot overflow.
pub(crate) const MAX_COORDINATE: f32 = 1e12;

pub(crate) fn is_in_range(point: Vec3) -> bool {
    point.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// A rotation and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose(pub(crate) Affine3A);

impl Pose {
    /// The quaternion is normalised. Fails if it is zero, or if the translation is out of range.
    pub fn new(translation: Vec3, rotation: Quat) -> Result<Self, Error> {
        let unit = glam::Vec4::from(rotation).try_normalize().filter(|_| is_in_range(translation));
        let rotation = Quat::from_vec4(unit.ok_or(Error::Pose)?);
        Ok(Self(Affine3A::from_rotation_translation(rotation, translation)))
    }

    /// Its translation and its rotation.
    pub fn parts(&self) -> (Vec3, Quat) {
        (self.0.translation.into(), Quat::from_mat3a(&self.0.matrix3))
    }

    /// Transforms a point. All queries are exact for the points that this returns.
    #[inline]
    pub fn place(&self, point: Vec3) -> Vec3 {
        self.0.transform_point3(point)
    }
}
