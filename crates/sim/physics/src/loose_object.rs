//! One loose object, as plain data.

use flaneur_collide::Aabb;
use flaneur_geom::Bounds;
use glam::{DVec3, Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::{Error, Shape};

/// The id of an object, which the object's creator chooses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LooseObjectId(pub u64);

/// An object at one moment.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooseObject {
    /// Its id.
    pub id: LooseObjectId,
    /// Its shape.
    pub shape: Shape,
    /// The factor on the shape's own size.
    pub scale: f32,
    /// The sRGB colour of its tinted faces.
    pub color: [u8; 3],
    /// The centre of its bounding box, in the city's metres.
    pub position: DVec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its velocity, in m/s.
    pub velocity: Vec3,
    /// Whether it has come to rest, and so is an obstacle.
    pub is_resting: bool,
}

impl LooseObject {
    /// How far across an object may be, in metres.
    pub const SIZES: std::ops::RangeInclusive<f32> = 0.1..=20.0;
    /// The highest speed at which an object is thrown or falls, in m/s.
    pub const FASTEST: f32 = 100.0;

    /// An upright, motionless object at a point, with its shape's own size and colour.
    pub fn new(id: LooseObjectId, shape: Shape, position: DVec3) -> Self {
        let (color, rotation, velocity) = (shape.usual_color(), Quat::IDENTITY, Vec3::ZERO);
        Self { id, shape, scale: 1.0, color, position, rotation, velocity, is_resting: false }
    }

    /// Half the sides of its box, along its own axes.
    pub fn half_size(&self) -> Vec3 {
        self.shape.half_size() * self.scale
    }

    /// The distance at which a ray hits the object, in multiples of `direction`; `None` if it
    /// misses.
    pub fn cast(&self, from: DVec3, direction: DVec3) -> Option<f64> {
        let [from, direction] = [from - self.position, direction]
            .map(|it| self.rotation.inverse() * it.as_vec3() / self.scale);
        let (bounds, far) = (
            Aabb { min: -self.shape.half_size(), max: self.shape.half_size() },
            from.length() + self.shape.half_size().length(),
        );
        Aabb { min: from, max: from }.impact(direction.normalize_or_zero() * far, &bounds)?;
        let tree =
            crate::hull::tree(self.shape.faces().iter().flat_map(|face| face.corners).collect())?;
        Some(tree.cast(from, direction)?.distance.into())
    }

    /// Checks that the object can be added to a city of this extent. Fails if its size, pose or
    /// velocity is out of range.
    pub fn validate(&self, extent: Bounds) -> Result<(), Error> {
        /// The greatest distance above or below height zero.
        const HIGHEST_M: f64 = 1e4;
        let size = 2.0 * self.shape.half_size().max_element() * self.scale;
        let is_placed =
            extent.contains(self.position.truncate()) && self.position.z.abs() < HIGHEST_M;
        if !Self::SIZES.contains(&size) {
            Err(Error::Size(size))
        } else if is_placed
            && self.rotation.is_normalized()
            && self.velocity.length() <= Self::FASTEST
        {
            Ok(())
        } else {
            Err(Error::Astray)
        }
    }
}
