//! Axis-aligned bounding boxes.

use glam::Vec3;

/// An axis-aligned box, including its faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    /// Its least corner.
    pub min: Vec3,
    /// Its greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// Whether two boxes have a point in common.
    #[inline]
    pub fn touches(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    /// The smallest box that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The time of impact, from 0 to 1, of a straight motion against a stationary box. `None` for a
    /// miss.
    pub fn impact(&self, motion: Vec3, other: &Self) -> Option<f32> {
        let (near, far) = (other.min - self.max, other.max - self.min);
        let (mut enter, mut leave) = (0.0_f32, 1.0_f32);
        for axis in 0..3 {
            if motion[axis] != 0.0 {
                let [a, b] = [near[axis], far[axis]].map(|gap| gap / motion[axis]);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if near[axis] > 0.0 || far[axis] < 0.0 {
                return None;
            }
        }
        (enter <= leave).then_some(enter)
    }

    pub(crate) fn of(corners: [Vec3; 3]) -> Self {
        let [a, b, c] = corners;
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// Half its surface area.
    pub(crate) fn area(&self) -> f32 {
        let size = self.max - self.min;
        size.x * size.y + size.y * size.z + size.z * size.x
    }
}
