//! Positions and orients elements.

use flaneur_geom::{Bounds, DVec2, Position, Skeleton, to_millimetre};
use flaneur_plan::{Connector, ConnectorKind, Element, Object, ObjectKind, Plan, Underlay};

use crate::shape;

/// The most gaps in one row of objects, however long its line is.
const MAX_GAPS: f64 = 2000.0;

/// The positions of a row of objects, `offset` metres to the left of a line: one at each end, and
/// the rest evenly spaced at about `spacing` metres.
pub fn points_along(line: &[DVec2], spacing: f64, offset: f64) -> Vec<DVec2> {
    let Some(skeleton) = Skeleton::straight(line) else { return Vec::new() };
    let gaps = (skeleton.length() / spacing).round().clamp(1.0, MAX_GAPS);
    let count = gaps as u32 + u32::from(line.first() != line.last());
    let position = |step| Position { along: skeleton.length() * f64::from(step) / gaps, offset };
    (0..count).map(|step| skeleton.point(position(step))).collect()
}

/// Objects at the [points along](points_along) a line. All face the same side of it: that on which
/// most of them have their nearest road.
pub fn row_of(
    plan: &Plan,
    kind: ObjectKind,
    line: &[DVec2],
    spacing: f64,
    offset: f64,
) -> Vec<Object> {
    /// A road counts within this distance of the row's bounds, in metres.
    const REACH: f64 = 25.0;
    let (Some(skeleton), Some(bounds)) =
        (Skeleton::straight(line), Bounds::of(line.iter().copied()))
    else {
        return Vec::new();
    };
    let is_near = |points: &[DVec2]| {
        Bounds::of(points.iter().copied()).is_some_and(|it| it.intersects(bounds.grown(REACH)))
    };
    let axes: Vec<_> =
        plan.roads().filter(|it| is_near(&it.1.points)).map(|it| shape::axis(it.1)).collect();
    let left = |at: DVec2| skeleton.tangent(skeleton.nearest(at)).perp();
    let places = points_along(line, spacing, offset);
    let vote = |&at: &DVec2| {
        Some(
            (shape::nearest(axes.iter().filter_map(|it| shape::nearest_on(it, at)), at)? - at)
                .normalize_or_zero()
                .dot(left(at)),
        )
    };
    let side = if places.iter().filter_map(vote).sum::<f64>() > 0.0 { 1.0 } else { -1.0 };
    let object = |at: DVec2| {
        let mut object = Object::new(kind, to_millimetre(at));
        let is_round = matches!(kind, ObjectKind::Tree | ObjectKind::Bollard);
        object.heading_deg = (!is_round)
            .then(|| (left(at) * side).to_angle().to_degrees().round().rem_euclid(360.0));
        object
    };
    places.into_iter().map(object).collect()
}

/// Rotates an element anticlockwise about `centre`, together with its heading if it has one.
pub fn rotate(element: &mut Element, centre: DVec2, degrees: f64) {
    let rotation = DVec2::from_angle(degrees.to_radians());
    element.move_points(|point| centre + rotation.rotate(point - centre));
    let turned = |heading: f64| (heading + degrees).rem_euclid(360.0);
    match element {
        Element::Object(object) => object.heading_deg = object.heading_deg.map(turned),
        Element::Model(model) => model.heading_deg = turned(model.heading_deg),
        _ => {}
    }
}

/// Moves, rotates and scales an underlay so that its points at `from` land on `to`. The two points
/// of `from` must differ.
pub fn align_underlay(underlay: &mut Underlay, from: [DVec2; 2], to: [DVec2; 2]) {
    let (old, new) = (from[1] - from[0], to[1] - to[0]);
    // As complex numbers, the rotation and scale are `new / old`.
    let factor = DVec2::new(old.dot(new), old.perp_dot(new)) / old.length_squared();
    underlay.corner = to[0] + factor.rotate(underlay.corner - from[0]);
    (underlay.across, underlay.down) =
        (factor.rotate(underlay.across), factor.rotate(underlay.down));
}

/// A connector's levels, corrected if its kind cannot join them: a gate lies on one level, and the
/// others join two.
pub fn valid_levels(connector: &Connector) -> [i8; 2] {
    match (connector.kind, connector.levels) {
        (ConnectorKind::Gate { .. }, [first, _]) => [first; 2],
        (_, [first, second]) if first == second => [first, first.saturating_add(1)],
        (_, levels) => levels,
    }
}
