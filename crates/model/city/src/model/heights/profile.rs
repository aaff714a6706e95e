//! The surface of a link: level from side to side, and straight from each cross-section to the next.

use flaneur_geom::{DVec2, Frame, polyline};

/// A link's cross-sections with their heights, in order. It is empty if the link lies at zero.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Profile(Vec<(Frame, f64)>);

impl Profile {
    pub fn new(sections: impl Iterator<Item = (Frame, f64)> + Clone) -> Self {
        let is_flat = sections.clone().all(|it| it.1 == 0.0);
        Self(if is_flat { Vec::new() } else { sections.collect() })
    }

    pub fn sections(&self) -> &[(Frame, f64)] {
        &self.0
    }

    /// The height at a distance along the link.
    pub fn along(&self, along: f64) -> f64 {
        let next = self.0.partition_point(|it| it.0.along < along);
        match (self.0[..next].last(), self.0.get(next)) {
            (Some((from, a)), Some((to, b))) => {
                a + (b - a) * (along - from.along) / (to.along - from.along)
            }
            (Some(end), None) | (None, Some(end)) => end.1,
            (None, None) => 0.0,
        }
    }

    /// The distance along the link of the cross-section through a point.
    pub fn position(&self, point: DVec2) -> f64 {
        let away = |pair: &[(Frame, f64)]| {
            polyline::nearest_on_segment([pair[0].0.origin, pair[1].0.origin], point)
                .distance_squared(point)
        };
        let nearest = self.0.windows(2).map(away).enumerate().min_by(|a, b| a.1.total_cmp(&b.1));
        let Some((mut index, _)) = nearest else { return 0.0 };
        let ahead_of = |index: usize| {
            let Frame { origin, left, .. } = self.0[index].0;
            (point - origin).perp_dot(left)
        };
        if index > 0 && ahead_of(index) < 0.0 {
            index -= 1;
        } else if index + 2 < self.0.len() && ahead_of(index + 1) > 0.0 {
            index += 1;
        }
        let [past, before] = [ahead_of(index), -ahead_of(index + 1)].map(|it| it.max(0.0));
        let [from, to] = [index, index + 1].map(|it| self.0[it].0.along);
        from + (to - from) * past / (past + before).max(f64::MIN_POSITIVE)
    }
}
