//! The solids that vehicles are made of. X is forward, Y to the left and Z up, in metres.

use std::f32::consts::TAU;

use flaneur_render::{Paint, PropMesh};
use glam::{Vec3, vec3};

pub(super) const BODY: Paint = Paint::TINT.glossy(0.55);
pub(super) const GLASS: Paint = Paint::matt([30, 40, 50]).glossy(0.95);
pub(super) const TRIM: Paint = Paint::matt([34, 35, 38]);
pub(super) const METAL: Paint = Paint::matt([165, 168, 172]).glossy(0.5);
pub(super) const WHITE: Paint = Paint::matt([226, 226, 222]).glossy(0.2);
const TYRE: Paint = Paint::matt([24, 24, 26]);

/// Extrudes a convex side profile to both sides. Each point is `[x, z, half width]`. The profile
/// starts at the bottom of the front, and runs up and back over the top.
pub(super) fn extrude(mesh: &mut PropMesh, outline: &[[f32; 3]], paint: Paint) {
    let side = |sign: f32| outline.iter().map(move |&[x, z, half]| vec3(x, sign * half, z));
    let (right, left): (Vec<Vec3>, Vec<Vec3>) = (side(-1.0).collect(), side(1.0).collect());
    mesh.face(&right, paint);
    mesh.face(&left.iter().rev().copied().collect::<Vec<_>>(), paint);
    for n in 0..outline.len() {
        let next = (n + 1) % outline.len();
        mesh.face(&[right[n], left[n], left[next], right[next]], paint);
    }
}

/// Lofts a smooth skin over cross-sections, front to back. Each section is the left half, from the
/// centre of the floor to the centre of the roof. `paint` gets the indices of a panel's front
/// section and lower point.
pub(super) fn loft<const N: usize>(
    mesh: &mut PropMesh,
    sections: &[[Vec3; N]],
    paint: impl Fn(usize, usize) -> Paint,
) {
    let panels = (1..sections.len()).flat_map(|span| (1..N).map(move |band| (span - 1, band - 1)));
    let corners =
        |(span, band)| [(span, band), (span + 1, band), (span + 1, band + 1), (span, band + 1)];
    let point = |(section, place): (usize, usize)| sections[section][place];
    let mut normals = vec![[Vec3::ZERO; N]; sections.len()];
    for panel in panels.clone().map(corners) {
        let [a, b, c, d] = panel.map(point);
        // Weighted by area, so that large panels stay flat and small ones round the edges.
        panel.into_iter().for_each(|it| normals[it.0][it.1] += (c - a).cross(d - b));
    }
    for panel in panels {
        for sign in [1.0, -1.0] {
            let [a, b, c, d] = corners(panel).map(|it| {
                let (at, normal) = (point(it), normals[it.0][it.1]);
                let normal = normal.with_y(if at.y > 0.0 { normal.y * sign } else { 0.0 });
                mesh.vertex(at.with_y(at.y * sign), normal, paint(panel.0, panel.1))
            });
            let [b, d] = if sign > 0.0 { [b, d] } else { [d, b] };
            mesh.triangle([a, b, c]);
            mesh.triangle([a, c, d]);
        }
    }
}

/// A box, and its mirror image on the other side.
pub(super) fn mirrored_boxes(mesh: &mut PropMesh, min: [f32; 3], max: [f32; 3], paint: Paint) {
    for mirror in [Vec3::ONE, vec3(1.0, -1.0, 1.0)] {
        mesh.cuboid(Vec3::from(min) * mirror, Vec3::from(max) * mirror, paint);
    }
}

/// A box that extends `half` to either side, between two values of x and two of z.
pub(super) fn centred_box(
    mesh: &mut PropMesh,
    [x0, x1]: [f32; 2],
    half: f32,
    [z0, z1]: [f32; 2],
    paint: Paint,
) {
    mesh.cuboid(vec3(x0, -half, z0), vec3(x1, half, z1), paint);
}

/// A smooth, closed rod with a radius at each end.
pub(super) fn rod(mesh: &mut PropMesh, ends: [Vec3; 2], radii: [f32; 2], sides: u32, paint: Paint) {
    let axis = (ends[1] - ends[0]).normalize();
    let (u, v) = axis.any_orthonormal_pair();
    let outward = |n: u32| {
        let (sin, cos) = (TAU * n as f32 / sides as f32).sin_cos();
        u * cos + v * sin
    };
    let rim = |end: usize| (0..sides).map(move |n| ends[end] + outward(n) * radii[end]);
    let [near, far]: [Vec<u32>; 2] = [0, 1]
        .map(|end| rim(end).zip(0..).map(|(at, n)| mesh.vertex(at, outward(n), paint)).collect());
    for n in 0..near.len() {
        let next = (n + 1) % near.len();
        mesh.triangle([near[n], near[next], far[next]]);
        mesh.triangle([near[n], far[next], far[n]]);
    }
    mesh.face(&rim(0).rev().collect::<Vec<_>>(), paint);
    mesh.face(&rim(1).collect::<Vec<_>>(), paint);
}

/// A rod of one thickness, and its mirror image.
pub(super) fn mirrored_rods(mesh: &mut PropMesh, ends: [Vec3; 2], radius: f32, paint: Paint) {
    for mirror in [Vec3::ONE, vec3(1.0, -1.0, 1.0)] {
        rod(mesh, ends.map(|end| end * mirror), [radius; 2], 5, paint);
    }
}

/// The two wheels of an axle, each under a dark arch. Their outer faces are `half` from the centre
/// line.
pub(super) fn axle(mesh: &mut PropMesh, x: f32, half: f32, radius: f32) {
    for side in [1.0, -1.0] {
        let at = |y: f32, z: f32| vec3(x, side * (half + y), z);
        rod(
            mesh,
            [at(-0.2, radius * 1.17), at(-0.012, radius * 1.17)],
            [radius * 1.1; 2],
            12,
            TRIM,
        );
        rod(mesh, [at(-0.24, radius), at(0.0, radius)], [radius; 2], 14, TYRE);
        rod(mesh, [at(0.0, radius), at(0.012, radius)], [radius * 0.62, radius * 0.55], 10, METAL);
    }
}

/// A thin wheel on the centre plane.
pub(super) fn thin_wheel(mesh: &mut PropMesh, x: f32, radius: f32) {
    const PIECES: u8 = 12;
    let hub = vec3(x, 0.0, radius);
    let rim = |n: u8| {
        let (sin, cos) = (TAU * f32::from(n) / f32::from(PIECES)).sin_cos();
        hub + vec3(cos, 0.0, sin) * (radius - 0.02)
    };
    for n in 0..PIECES {
        rod(mesh, [rim(n), rim(n + 1)], [0.022; 2], 4, TYRE);
    }
    (0..PIECES / 2)
        .step_by(2)
        .for_each(|n| rod(mesh, [rim(n), rim(n + PIECES / 2)], [0.004; 2], 3, METAL));
}
