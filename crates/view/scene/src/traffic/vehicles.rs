//! The meshes of vehicles. Each stands on its origin and fits its kind's size.

use flaneur_render::{Paint, PropMesh};
use glam::{Vec3, vec3};

use super::solids::{
    BODY, GLASS, METAL, TRIM, WHITE, axle, centred_box, extrude, loft, mirrored_boxes,
    mirrored_rods, rod,
};

/// The bit of `Prop::lamps` for the head and tail lamps of a vehicle's first section.
pub(super) const RUNNING: u8 = 0;
/// The bit for the brake lamps.
pub(super) const BRAKING: u8 = 1;
/// The bit for the lamps of the later sections.
pub(super) const TRAILING: u8 = 2;

pub(super) const HEADLAMP: Paint = Paint::lamp([255, 248, 225], RUNNING);
const BRAKE_LAMP: Paint = Paint::lamp([255, 30, 20], BRAKING);
pub(super) const TAIL: Paint = Paint::lamp([130, 14, 12], RUNNING);
const DESTINATION: Paint = Paint::lamp([255, 170, 40], RUNNING);

/// The dimensions that distinguish car bodies, in metres.
pub(super) struct CarBody {
    /// The heights of the window sills and the roof.
    heights: [f32; 2],
    /// The x of the windscreen's base, the roof's front and back, and the rear window's base.
    cabin: [f32; 4],
}

pub(super) const SALOON: CarBody =
    CarBody { heights: [0.93, 1.42], cabin: [1.05, 0.3, -0.85, -1.55] };
pub(super) const HATCHBACK: CarBody =
    CarBody { heights: [0.95, 1.46], cabin: [1.1, 0.3, -1.3, -1.98] };
pub(super) const ESTATE: CarBody =
    CarBody { heights: [1.0, 1.5], cabin: [1.0, 0.35, -1.72, -2.03] };

pub(super) fn car(&CarBody { heights: [sill, roof], cabin }: &CarBody) -> PropMesh {
    const AXLES: [f32; 2] = [1.35, -1.3];
    let [scuttle, brow, nape, boot] = cabin;
    let pillar = -0.3;
    // A cross-section from its x, its floor, waist and top heights, and its half width.
    let section = |x: f32, [floor, waist, top]: [f32; 3], half: f32| {
        let eaves = half * 0.93 - (top - waist) * 0.36 * half;
        let outline = [
            (0.0, floor),
            (half * 0.96, floor),
            (half, floor + 0.14),
            (half, waist - 0.17),
            (half * 0.96, waist - 0.03),
            (eaves, (top - 0.07).max(waist - 0.02)),
            (eaves * 0.9, top - 0.02),
            (0.0, top),
        ];
        outline.map(|(y, z)| vec3(x, y, z))
    };
    let (nose, tail) = ([0.27, sill - 0.2, sill - 0.18], [0.3, sill - 0.04, sill - 0.03]);
    let (bonnet, deck) = ([0.2, sill, sill + 0.05], [0.24, sill, sill + 0.04]);
    let cabin = |x: f32, sag: f32| section(x, [0.2, sill, roof - sag], 0.87);
    let sections = [
        section(2.19, nose, 0.0),
        section(2.16, nose, 0.52),
        section(2.02, [0.22, sill - 0.16, sill - 0.12], 0.79),
        section(1.7, [0.2, sill - 0.08, sill - 0.03], 0.87),
        section(scuttle, bonnet, 0.87),
        cabin(brow, 0.03),
        cabin(pillar + 0.05, 0.0),
        cabin(pillar - 0.05, 0.0),
        cabin(nape, 0.03),
        section(boot, deck, 0.86),
        section(-2.08, [0.26, sill - 0.01, sill + 0.02], 0.81),
        section(-2.18, tail, 0.56),
        section(-2.2, tail, 0.0),
    ];
    let mut mesh = PropMesh::default();
    loft(&mut mesh, &sections, |span, band| match (span, band) {
        (_, 0) | (0, 1 | 3) | (6, 4) | (10 | 11, 1) => TRIM,
        (1, 3) => HEADLAMP,
        (11, 3) => TAIL,
        (10, 3) => BRAKE_LAMP,
        (4 | 8, 6) | (4..=7, 4) => GLASS,
        _ => BODY,
    });
    AXLES.into_iter().for_each(|x| axle(&mut mesh, x, 0.89, 0.32));
    centred_box(&mut mesh, [2.15, 2.2], 0.24, [0.42, 0.52], WHITE);
    centred_box(&mut mesh, [-2.205, -2.17], 0.24, [0.56, 0.67], WHITE);
    mirrored_boxes(
        &mut mesh,
        [scuttle - 0.36, 0.8, sill],
        [scuttle - 0.28, 0.98, sill + 0.11],
        BODY,
    );
    for x in [pillar + 0.12, pillar - 0.75] {
        centred_box(&mut mesh, [x, x + 0.16], 0.875, [sill - 0.17, sill - 0.145], TRIM);
    }

    let mut distant = PropMesh::default();
    let lower = [
        [2.15, 0.2, 0.8],
        [2.15, sill - 0.17, 0.8],
        [scuttle, sill, 0.86],
        [-2.15, sill, 0.86],
        [-2.15, 0.2, 0.86],
    ];
    extrude(&mut distant, &lower, BODY);
    extrude(
        &mut distant,
        &[
            [scuttle, sill, 0.82],
            [brow, roof - 0.05, 0.64],
            [nape, roof - 0.05, 0.64],
            [boot, sill, 0.82],
        ],
        GLASS,
    );
    centred_box(&mut distant, [nape, brow], 0.64, [roof - 0.05, roof], BODY);
    AXLES
        .into_iter()
        .for_each(|x| centred_box(&mut distant, [x - 0.3, x + 0.3], 0.88, [0.0, 0.58], TRIM));
    mesh.with_distant(distant)
}

pub(super) fn truck() -> PropMesh {
    let mut distant = PropMesh::default();
    coach(&mut distant, [2.15, 3.98], 1.12, [0.45, 1.65, 2.4, 2.7], [0.0, 0.2], BODY);
    centred_box(&mut distant, [-4.0, 2.1], 1.2, [1.05, 3.3], WHITE);
    centred_box(&mut distant, [-3.9, 2.2], 0.9, [0.35, 1.05], TRIM);
    let mut mesh = distant.clone();
    centred_box(&mut mesh, [2.12, 2.8], 1.125, [1.6, 2.42], BODY);
    centred_box(&mut mesh, [-3.7, 1.8], 1.205, [1.35, 1.7], BODY);
    centred_box(&mut mesh, [3.7, 4.0], 1.1, [0.35, 0.68], TRIM);
    centred_box(&mut mesh, [3.9, 3.995], 0.55, [0.85, 1.4], TRIM);
    centred_box(&mut mesh, [-4.005, -3.99], 0.015, [1.1, 3.25], METAL);
    [2.9, -2.2].into_iter().for_each(|x| axle(&mut mesh, x, 1.16, 0.46));
    mirrored_boxes(&mut mesh, [3.8, 0.62, 0.8], [3.97, 0.92, 0.98], HEADLAMP);
    mirrored_boxes(&mut mesh, [-4.0, 0.7, 0.8], [-3.85, 0.9, 0.96], TAIL);
    mirrored_boxes(&mut mesh, [-4.0, 0.9, 0.8], [-3.85, 1.1, 0.96], BRAKE_LAMP);
    mirrored_boxes(&mut mesh, [3.5, 1.1, 1.85], [3.56, 1.3, 2.25], TRIM);
    mesh.with_distant(distant)
}

/// A coach body with rounded corners between two values of x: a coloured skirt, a band of windows
/// and a roof. `rake` is how far each end leans inward above the sills.
fn coach(
    mesh: &mut PropMesh,
    [back, front]: [f32; 2],
    half: f32,
    [floor, sill, lintel, roof]: [f32; 4],
    rake: [f32; 2],
    cap: Paint,
) {
    /// The outline of a corner: the distance from the end in metres, and the fraction of the width.
    const CORNER: [(f32, f32); 4] = [(0.0, 0.0), (0.04, 0.72), (0.15, 0.93), (0.4, 1.0)];
    let section = |end: f32, inward: f32, rake: f32, (inset, fraction): (f32, f32)| {
        let outline = [
            (0.06, 0.0, floor),
            (0.06, half, floor),
            (0.0, half, sill),
            (rake, half, lintel),
            (rake + 0.05, half - 0.03, roof - 0.14),
            (rake + 0.2, half - 0.2, roof),
            (rake + 0.2, 0.0, roof),
        ];
        outline.map(|(lean, y, z)| vec3(end + inward * (inset + lean), y * fraction, z))
    };
    let fore = CORNER.map(|it| section(front, -1.0, rake[1], it));
    let aft = CORNER.into_iter().rev().map(|it| section(back, 1.0, rake[0], it));
    loft(mesh, &fore.into_iter().chain(aft).collect::<Vec<_>>(), |span, band| match (span, band) {
        (_, 0) | (2 | 4, 2) => TRIM,
        (_, 1) => BODY,
        (_, 2) => GLASS,
        _ => cap,
    });
}

/// The window posts and the doors. Doors are on both sides, to suit left- and right-hand traffic.
fn glazing(mesh: &mut PropMesh, posts: &[f32], doors: &[f32], half: f32, lintel: f32) {
    posts
        .iter()
        .for_each(|&x| centred_box(mesh, [x - 0.05, x + 0.05], half + 0.004, [1.2, lintel], TRIM));
    for &x in doors {
        centred_box(mesh, [x - 0.65, x + 0.65], half + 0.004, [0.33, lintel], METAL);
        [[-0.6, -0.03], [0.03, 0.6]].into_iter().for_each(|[a, b]| {
            centred_box(mesh, [x + a, x + b], half + 0.01, [0.55, lintel - 0.06], GLASS)
        });
    }
}

pub(super) fn bus() -> PropMesh {
    let mut distant = PropMesh::default();
    coach(&mut distant, [-6.0, 6.0], 1.23, [0.28, 1.2, 2.4, 2.9], [0.05, 0.15], WHITE);
    let mut mesh = distant.clone();
    centred_box(&mut distant, [-3.6, 3.8], 1.1, [0.0, 0.3], TRIM);
    glazing(&mut mesh, &[-4.4, -3.1, -1.7, 1.4, 2.7], &[-0.3, 4.75], 1.23, 2.4);
    [3.3, -2.9].into_iter().for_each(|x| axle(&mut mesh, x, 1.245, 0.47));
    centred_box(&mut mesh, [-3.5, -0.8], 0.8, [2.9, 3.1], METAL);
    centred_box(&mut mesh, [5.7, 5.86], 0.8, [2.43, 2.72], TRIM);
    centred_box(&mut mesh, [5.7, 5.865], 0.6, [2.52, 2.63], DESTINATION);
    centred_box(&mut mesh, [5.8, 5.98], 1.0, [0.28, 0.5], TRIM);
    mirrored_boxes(&mut mesh, [5.8, 0.62, 0.62], [5.96, 1.0, 0.76], HEADLAMP);
    mirrored_boxes(&mut mesh, [-5.96, 0.8, 0.92], [-5.8, 1.0, 1.12], BRAKE_LAMP);
    mirrored_boxes(&mut mesh, [-5.96, 0.8, 0.7], [-5.8, 1.0, 0.9], TAIL);
    mesh.with_distant(distant)
}

/// A section of a tram, with a cab at its front or without.
pub(super) fn tram(has_cab: bool) -> PropMesh {
    let mut distant = PropMesh::default();
    let front = if has_cab { 3.4 } else { 3.25 };
    let rake = [0.0, if has_cab { 0.55 } else { 0.0 }];
    coach(&mut distant, [-3.25, front], 1.14, [0.28, 1.2, 2.6, 3.1], rake, WHITE);
    // The bellows reach into the next section, so that no gap opens in a bend.
    centred_box(&mut distant, [-3.6, if has_cab { 0.0 } else { 3.6 }], 1.0, [0.35, 2.95], TRIM);
    centred_box(&mut distant, [-1.4, 1.4], 0.85, [0.0, 0.3], TRIM);
    let mut mesh = distant.clone();
    glazing(&mut mesh, &[-0.1, 1.2], &[-1.9], 1.14, 2.6);
    centred_box(&mut mesh, [-2.0, 1.0], 0.7, [3.1, 3.35], METAL);
    if has_cab {
        centred_box(&mut mesh, [2.7, 2.86], 0.7, [2.63, 2.9], TRIM);
        centred_box(&mut mesh, [2.7, 2.865], 0.5, [2.71, 2.82], DESTINATION);
        mirrored_boxes(&mut mesh, [3.2, 0.55, 0.7], [3.37, 0.85, 0.83], HEADLAMP);
        mirrored_boxes(
            &mut mesh,
            [3.2, 0.55, 0.88],
            [3.385, 0.85, 0.96],
            Paint::lamp([255, 30, 20], TRAILING),
        );
    } else {
        mirrored_rods(&mut mesh, [vec3(0.6, 0.2, 3.35), vec3(-0.5, 0.05, 3.95)], 0.025, TRIM);
        mirrored_rods(&mut mesh, [vec3(-0.5, 0.05, 3.95), vec3(0.5, 0.45, 4.5)], 0.02, TRIM);
        centred_box(&mut mesh, [0.42, 0.58], 0.65, [4.5, 4.53], TRIM);
    }
    mesh.with_distant(distant)
}

/// A signal head on its pole. It covers the unlit one that a city's mesh has there. Its lamps are,
/// from bit 0, red, amber and green.
pub(super) fn signal(is_for_people: bool) -> PropMesh {
    let lamps = [[255, 35, 25], [255, 170, 20], [30, 235, 120]];
    let (heights, top) = match is_for_people {
        true => ([Some(2.42), None, Some(2.17)], 2.58),
        false => ([Some(3.03), Some(2.75), Some(2.47)], 3.22),
    };
    let mut mesh = PropMesh::default();
    rod(&mut mesh, [Vec3::ZERO, Vec3::Z * top], [0.045; 2], 6, TRIM);
    centred_box(
        &mut mesh,
        [0.02, 0.27],
        0.165,
        [if is_for_people { 2.02 } else { 2.28 }, top],
        TRIM,
    );
    for ((bit, colour), height) in (0..).zip(lamps).zip(heights) {
        let Some(z) = height else { continue };
        rod(
            &mut mesh,
            [vec3(0.26, 0.0, z), vec3(0.3, 0.0, z)],
            [0.11, 0.095],
            10,
            Paint::lamp(colour, bit),
        );
        centred_box(&mut mesh, [0.27, 0.4], 0.11, [z + 0.11, z + 0.12], TRIM);
    }
    mesh
}
