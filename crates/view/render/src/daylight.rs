//! The sun's position and the sky's colours through the day.

use std::f32::consts::TAU;

use glam::Vec3;

/// The sun's declination in late spring, in degrees. At middle latitudes, the sun is then up from
/// about 05:00 to 19:00.
const DECLINATION_DEG: f32 = 15.0;
/// The fixed direction to the moon. It is high enough to light the streets.
const TOWARD_MOON: Vec3 = Vec3::new(-0.36, -0.48, 0.8);

/// The light at one time of day. Colours are linear.
pub(crate) struct Daylight {
    /// The unit vector toward the sun, or toward the moon at night.
    pub toward_light: Vec3,
    pub direct: Vec3,
    pub ambient: Vec3,
    pub zenith: Vec3,
    pub horizon: Vec3,
    /// From 0 by day to 1 at night, when windows are lit.
    pub night: f32,
}

impl Daylight {
    /// Returns the light at a solar time, in which the sun is highest at 12.
    pub fn at(hour: f32, latitude_deg: f32) -> Self {
        let sun = toward_sun(hour, latitude_deg);
        let ramp = |from: f32, to: f32| ((sun.z - from) / (to - from)).clamp(0.0, 1.0);
        let (risen, high) = (ramp(-0.18, 0.04), ramp(0.02, 0.42));
        let blend = |night: [f32; 3], dusk: [f32; 3], day: [f32; 3]| {
            Vec3::from(night).lerp(dusk.into(), risen).lerp(day.into(), high)
        };
        let sunlight =
            Vec3::new(1.7, 0.78, 0.30).lerp(Vec3::new(1.28, 1.08, 0.8), high) * ramp(0.0, 0.08);
        let moonlight = Vec3::new(0.035, 0.05, 0.09) * (1.0 - risen);
        let sun_is_up = sun.z > 0.0;
        Self {
            toward_light: if sun_is_up { sun } else { TOWARD_MOON },
            direct: if sun_is_up { sunlight } else { moonlight },
            ambient: blend([0.10, 0.10, 0.15], [0.33, 0.30, 0.40], [0.37, 0.44, 0.6]),
            zenith: blend([0.003, 0.006, 0.025], [0.10, 0.17, 0.42], [0.11, 0.32, 0.86]),
            horizon: blend([0.02, 0.03, 0.06], [0.95, 0.56, 0.36], [0.68, 0.80, 0.96]),
            night: 1.0 - ramp(-0.05, 0.08),
        }
    }
}

/// Returns the unit vector (east, north, up) toward the sun.
fn toward_sun(hour: f32, latitude_deg: f32) -> Vec3 {
    let (sin_hour, cos_hour) = ((hour - 12.0) / 24.0 * TAU).sin_cos();
    let (sin_lat, cos_lat) = latitude_deg.to_radians().sin_cos();
    let (sin_dec, cos_dec) = DECLINATION_DEG.copysign(latitude_deg).to_radians().sin_cos();
    Vec3::new(
        -cos_dec * sin_hour,
        cos_lat * sin_dec - sin_lat * cos_dec * cos_hour,
        sin_lat * sin_dec + cos_lat * cos_dec * cos_hour,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sun_rises_in_the_east_and_stands_toward_the_equator_at_noon() {
        assert!(toward_sun(7.0, 45.0).x > 0.9);
        assert!(toward_sun(0.0, 45.0).z < 0.0);
        let noon = toward_sun(12.0, 45.0);
        assert!(noon.y < 0.0 && toward_sun(12.0, -45.0).y > 0.0);
        assert!((noon.z.asin().to_degrees() - (90.0 - 45.0 + DECLINATION_DEG)).abs() < 0.01);
    }
}
