//! The height of each level above the ground.

use crate::Settings;

impl Settings {
    /// The default of [`Settings::storey_height`], in metres.
    pub(crate) const USUAL_STOREY_HEIGHT: f64 = 4.0;

    /// The height of a level's floor above level 0, in metres.
    ///
    /// Levels between two with a known elevation are evenly spaced. Beyond the highest and the
    /// lowest of those, levels are one storey height apart.
    pub fn elevation(&self, level: i8) -> f64 {
        let known = || self.elevations.iter().map(|(&level, &z)| (level, z)).chain([(0, 0.0)]);
        let below = known().filter(|it| it.0 <= level).max_by_key(|it| it.0);
        let above = known().filter(|it| it.0 > level).min_by_key(|it| it.0);
        let storeys = |from: i8, to: i8| f64::from(to) - f64::from(from);
        let height = match below.zip(above) {
            Some((below, above)) => (above.1 - below.1) / storeys(below.0, above.0),
            None => self.storey_height,
        };
        let (base, elevation) = below.or(above).unwrap_or_default();
        elevation + storeys(base, level) * height
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_without_an_elevation_are_interpolated_or_a_storey_apart() {
        let elevations = [(-1, -5.0), (2, 9.0)].into();
        let settings = Settings { storey_height: 3.0, elevations, ..Settings::default() };
        let heights = [-2, -1, 0, 1, 2, 3].map(|level| settings.elevation(level));
        assert_eq!(heights, [-8.0, -5.0, 0.0, 4.5, 9.0, 12.0]);
        assert_eq!([-2, 0, 3].map(|it| Settings::default().elevation(it)), [-8.0, 0.0, 12.0]);
    }

    #[test]
    fn elevations_must_rise_with_the_level() {
        for elevations in [[(1, 4.0), (2, 3.0)], [(-1, 1.0), (1, 4.0)], [(0, 1.0), (1, 4.0)]] {
            let settings = Settings { elevations: elevations.into(), ..Settings::default() };
            assert!(settings.validate().unwrap_err().contains("level"), "{elevations:?}");
        }
    }
}
