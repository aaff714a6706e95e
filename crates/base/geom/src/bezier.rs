//! Cubic Bezier curves.

use glam::DVec2;
use kurbo::{CubicBez, ParamCurve, ParamCurveArclen, ParamCurveDeriv};
use serde::Serialize;

/// The accuracy of [`Bezier::length`], in metres.
const LENGTH_ACCURACY: f64 = 1e-3;

/// A cubic Bezier curve, by its four control points.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bezier(pub [DVec2; 4]);

impl Bezier {
    /// The curve that leaves `from` and reaches `to` in the given unit directions. It is close to
    /// a circular arc where the ends allow one.
    pub fn between(from: DVec2, leaving: DVec2, to: DVec2, arriving: DVec2) -> Self {
        let chord = to - from;
        let turn = leaving.angle_to(arriving).abs();
        let arc_handle = chord.length() / (3.0 * (turn / 4.0).cos().powi(2));
        // If the two tangents meet ahead, keep the handles short of that point to avoid
        // overshooting.
        let determinant = leaving.perp_dot(arriving);
        let reach = DVec2::new(chord.perp_dot(arriving), leaving.perp_dot(chord)) / determinant;
        let meet = reach.is_finite() && reach.min_element() > 0.0;
        let handles = if meet {
            reach.clamp(DVec2::splat(arc_handle / 4.0), DVec2::splat(arc_handle))
        } else {
            DVec2::splat(arc_handle)
        };
        Self([from, from + leaving * handles.x, to - arriving * handles.y, to])
    }

    /// The point at parameter `t`, from 0 to 1.
    pub fn point(&self, t: f64) -> DVec2 {
        let point = self.to_kurbo().eval(t);
        DVec2::new(point.x, point.y)
    }

    /// The unit direction at parameter `t`; zero where the derivative vanishes.
    pub fn tangent(&self, t: f64) -> DVec2 {
        let velocity = self.to_kurbo().deriv().eval(t);
        DVec2::new(velocity.x, velocity.y).normalize_or_zero()
    }

    /// The length along the curve.
    pub fn length(&self) -> f64 {
        self.to_kurbo().arclen(LENGTH_ACCURACY)
    }

    /// A polyline from end to end that stays within `tolerance` metres of the curve.
    pub fn flatten(&self, tolerance: f64) -> Vec<DVec2> {
        // Wang's bound on the number of equal steps.
        let [a, b, c, d] = self.0;
        let bend = (a - 2.0 * b + c).length().max((b - 2.0 * c + d).length());
        let steps = (0.75 * bend / tolerance).sqrt().ceil().max(1.0) as u32;
        (0..=steps).map(|i| self.point(f64::from(i) / f64::from(steps))).collect()
    }

    fn to_kurbo(self) -> CubicBez {
        let [a, b, c, d] = self.0.map(|point| (point.x, point.y));
        CubicBez::new(a, b, c, d)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_right_angle_turn_follows_the_quarter_circle() {
        let turn = Bezier::between(DVec2::X * 10.0, DVec2::Y, DVec2::Y * 10.0, DVec2::NEG_X);
        assert!(turn.flatten(0.01).iter().all(|point| (point.length() - 10.0).abs() < 0.01));
        assert!((turn.length() - 5.0 * std::f64::consts::PI).abs() < 0.01);
    }
}
