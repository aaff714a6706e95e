//! Barriers: rails, fences, hedges and walls.

use flaneur_plan::BarrierKind;
use glam::DVec3;

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::Finish;

/// How far a hedge or wall extends into the ground, in metres, so that no gap shows on slopes and
/// kerbs.
const FOOTING_M: f64 = 0.3;

/// Builds one straight segment of a barrier between two points on the ground.
pub(crate) fn barrier(
    builder: &mut MeshBuilder,
    kind: BarrierKind,
    feet: [DVec3; 2],
    detail: Detail,
) {
    let mut solid = |finish: Finish, width: f64, height: f64| {
        builder.beam(finish, feet.map(|foot| foot + DVec3::Z * height), width, height + FOOTING_M);
    };
    match (kind, detail) {
        (BarrierKind::Hedge, _) => solid(Finish::DarkLeaves, 0.6, 1.3),
        (BarrierKind::Wall, _) => solid(Finish::Masonry, 0.3, 1.7),
        (_, Detail::Low) => {}
        (BarrierKind::Fence, Detail::High) => railing(builder, feet, 1.4, 0.25),
        (BarrierKind::Fence, _) => railing(builder, feet, 1.4, 2.0),
        _ => railing(builder, feet, 1.05, 2.0),
    }
}

/// Builds two rails joined by vertical bars about `spacing` metres apart.
pub(crate) fn railing(builder: &mut MeshBuilder, [a, b]: [DVec3; 2], height: f64, spacing: f64) {
    let Some(along) = (b - a).try_normalize() else {
        return;
    };
    let up = |metres: f64| DVec3::Z * metres;
    let sparse = spacing > 1.0;
    let lower = if sparse { height / 2.0 } else { 0.1 };
    for [from, to] in [[height - 0.06, height], [lower, lower + 0.035]] {
        builder
            .double_sided_face(Finish::Iron, &[a + up(from), b + up(from), b + up(to), a + up(to)]);
    }
    let bars = (a.distance(b) / spacing).round().max(1.0);
    let width = along * if sparse { 0.06 } else { 0.03 };
    for foot in (0..bars as usize).map(|bar| a.lerp(b, bar as f64 / bars)) {
        builder.double_sided_face(
            Finish::Iron,
            &[foot, foot + width, foot + width + up(height), foot + up(height)],
        );
    }
}
