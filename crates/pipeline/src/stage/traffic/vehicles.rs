//! The meshes of vehicles. Each stands on its origin and fits its kind's size.

use flaneur_render::{Paint, PropMesh};
use glam::{Vec3, vec3};

use super::solids::{BODY, GLASS, METAL, TRIM, WHITE, across, axle, hoop, hull, pair, rod, rods};

/// The bits of a vehicle's lamps.
pub(super) const RUNNING: u8 = 0;
pub(super) const BRAKING: u8 = 1;

const HEADLAMP: Paint = Paint::lamp([255, 248, 225], RUNNING);
const BRAKE_LAMP: Paint = Paint::lamp([255, 30, 20], BRAKING);
const TAIL: Paint = Paint::matt([150, 20, 18]).glossy(0.6);
const DESTINATION: Paint = Paint::lamp([255, 170, 40], RUNNING);

/// What tells one body of car from another.
pub(super) struct Coachwork {
    /// The heights of the window sills and the roof.
    heights: [f32; 2],
    /// Where the windscreen's foot, the roof's two ends and the rear window's foot lie.
    cabin: [f32; 4],
}

pub(super) const SALOON: Coachwork =
    Coachwork { heights: [0.92, 1.42], cabin: [1.0, 0.3, -0.85, -1.55] };
pub(super) const HATCHBACK: Coachwork =
    Coachwork { heights: [0.94, 1.46], cabin: [1.05, 0.3, -1.45, -2.05] };
pub(super) const ESTATE: Coachwork =
    Coachwork { heights: [1.0, 1.5], cabin: [0.95, 0.35, -1.9, -2.13] };

pub(super) fn car(&Coachwork { heights: [sill, roof], cabin }: &Coachwork) -> PropMesh {
    let [scuttle, brow, nape, boot] = cabin;
    let shell = |mesh: &mut PropMesh| {
        let outline = [
            [2.12, 0.2, 0.84],
            [2.19, 0.5, 0.84],
            [2.08, sill - 0.17, 0.84],
            [scuttle, sill, 0.86],
            [-2.13, sill, 0.86],
            [-2.19, 0.55, 0.86],
            [-2.1, 0.22, 0.86],
        ];
        hull(mesh, &outline, BODY);
        hull(
            mesh,
            &[
                [scuttle, sill, 0.82],
                [brow, roof - 0.04, 0.64],
                [nape, roof - 0.04, 0.64],
                [boot, sill, 0.82],
            ],
            GLASS,
        );
        hull(
            mesh,
            &[
                [brow + 0.04, roof - 0.05, 0.66],
                [brow - 0.2, roof, 0.6],
                [nape + 0.15, roof, 0.6],
                [nape - 0.04, roof - 0.05, 0.66],
            ],
            BODY,
        );
    };
    let mut distant = PropMesh::default();
    shell(&mut distant);
    let mut mesh = distant.clone();
    [1.35, -1.3]
        .into_iter()
        .for_each(|x| across(&mut distant, [x - 0.3, x + 0.3], 0.88, [0.0, 0.58], TRIM));

    let middle = brow.midpoint(nape.max(-1.0));
    for (foot, top) in [(scuttle, brow), (middle, middle), (boot, nape)] {
        rods(&mut mesh, [vec3(foot, 0.81, sill - 0.01), vec3(top, 0.635, roof - 0.05)], 0.04, BODY);
    }
    [1.35, -1.3].into_iter().for_each(|x| axle(&mut mesh, x, 0.885, 0.32));
    across(&mut mesh, [2.1, 2.2], 0.55, [0.27, 0.47], TRIM);
    across(&mut mesh, [2.1, 2.175], 0.38, [0.55, 0.66], TRIM);
    across(&mut mesh, [-2.19, -2.05], 0.8, [0.2, 0.38], TRIM);
    [[2.19, 2.205], [-2.205, -2.17]]
        .into_iter()
        .for_each(|x| across(&mut mesh, x, 0.26, [0.42, 0.53], WHITE));
    pair(&mut mesh, [2.0, 0.48, 0.58], [2.17, 0.8, 0.69], HEADLAMP);
    pair(&mut mesh, [-2.185, 0.5, sill - 0.24], [-2.05, 0.87, sill - 0.16], TAIL);
    pair(&mut mesh, [-2.175, 0.5, sill - 0.16], [-2.05, 0.87, sill - 0.08], BRAKE_LAMP);
    pair(&mut mesh, [scuttle - 0.3, 0.8, sill], [scuttle - 0.2, 0.97, sill + 0.11], BODY);
    mesh.with_distant(distant)
}

pub(super) fn truck() -> PropMesh {
    let mut distant = PropMesh::default();
    hull(
        &mut distant,
        &[
            [3.98, 0.5, 1.12],
            [3.98, 1.6, 1.12],
            [3.78, 2.6, 1.12],
            [2.2, 2.7, 1.12],
            [2.2, 0.5, 1.12],
        ],
        BODY,
    );
    hull(
        &mut distant,
        &[[3.99, 1.65, 1.0], [3.83, 2.45, 1.0], [3.7, 2.45, 1.0], [3.7, 1.65, 1.0]],
        GLASS,
    );
    across(&mut distant, [-4.0, 2.1], 1.2, [1.05, 3.3], WHITE);
    across(&mut distant, [-3.9, 2.2], 0.9, [0.35, 1.05], TRIM);
    let mut mesh = distant.clone();
    across(&mut mesh, [2.85, 3.7], 1.13, [1.7, 2.4], GLASS);
    across(&mut mesh, [-3.7, 1.8], 1.205, [1.35, 1.7], BODY);
    across(&mut mesh, [3.85, 4.0], 1.14, [0.35, 0.7], TRIM);
    across(&mut mesh, [3.9, 3.995], 0.65, [0.85, 1.4], TRIM);
    across(&mut mesh, [-4.005, -3.99], 0.015, [1.1, 3.25], METAL);
    [2.9, -2.2].into_iter().for_each(|x| axle(&mut mesh, x, 1.16, 0.46));
    pair(&mut mesh, [3.9, 0.72, 0.8], [3.995, 1.05, 0.98], HEADLAMP);
    pair(&mut mesh, [-4.0, 0.7, 0.8], [-3.85, 1.1, 0.96], BRAKE_LAMP);
    pair(&mut mesh, [3.65, 1.13, 1.85], [3.73, 1.3, 2.25], TRIM);
    mesh.with_distant(distant)
}

/// A coach body between two values of x: a coloured skirt, a band of windows and a pale roof. `rake`
/// is how far each end leans back.
fn coach(mesh: &mut PropMesh, [back, front]: [f32; 2], half: f32, roof: f32, rake: [f32; 2]) {
    let (sill, lintel) = (1.2, roof - 0.5);
    let (top_back, top_front) = (back + rake[0], front - rake[1]);
    hull(
        mesh,
        &[
            [front - 0.08, 0.28, half],
            [front, sill, half],
            [back, sill, half],
            [back + 0.08, 0.28, half],
        ],
        BODY,
    );
    let inset = half - 0.02;
    hull(
        mesh,
        &[
            [front, sill, inset],
            [top_front, lintel, inset],
            [top_back, lintel, inset],
            [back, sill, inset],
        ],
        GLASS,
    );
    let cap = [
        [top_front, lintel, half],
        [top_front - 0.25, roof, half - 0.15],
        [top_back + 0.2, roof, half - 0.15],
        [top_back, lintel, half],
    ];
    hull(mesh, &cap, WHITE);
}

/// The posts between windows, and the doors, which are on both sides so as to suit either side of the road.
fn glazing(mesh: &mut PropMesh, posts: &[f32], doors: &[f32], half: f32, lintel: f32) {
    posts.iter().for_each(|&x| across(mesh, [x - 0.05, x + 0.05], half, [1.2, lintel], TRIM));
    for &x in doors {
        across(mesh, [x - 0.65, x + 0.65], half + 0.004, [0.33, lintel], METAL);
        [[-0.6, -0.03], [0.03, 0.6]].into_iter().for_each(|[a, b]| {
            across(mesh, [x + a, x + b], half + 0.01, [0.55, lintel - 0.06], GLASS)
        });
    }
}

pub(super) fn bus() -> PropMesh {
    let mut distant = PropMesh::default();
    coach(&mut distant, [-6.0, 6.0], 1.23, 2.9, [0.05, 0.15]);
    let mut mesh = distant.clone();
    across(&mut distant, [-3.6, 3.8], 1.1, [0.0, 0.3], TRIM);
    glazing(&mut mesh, &[-5.85, -4.5, -3.1, -1.7, 1.2, 2.6, 4.0, 5.8], &[-0.3, 4.9], 1.23, 2.4);
    [3.3, -2.9].into_iter().for_each(|x| axle(&mut mesh, x, 1.245, 0.47));
    across(&mut mesh, [-3.5, -0.8], 0.8, [2.9, 3.1], METAL);
    across(&mut mesh, [5.7, 5.87], 0.8, [2.45, 2.7], DESTINATION);
    across(&mut mesh, [5.85, 5.98], 1.2, [0.28, 0.5], TRIM);
    pair(&mut mesh, [5.9, 0.75, 0.62], [5.995, 1.15, 0.78], HEADLAMP);
    pair(&mut mesh, [-6.0, 0.95, 0.75], [-5.9, 1.17, 1.15], BRAKE_LAMP);
    mesh.with_distant(distant)
}

/// A section of a tram, with a cab at its front or without.
pub(super) fn tram(has_cab: bool) -> PropMesh {
    let mut distant = PropMesh::default();
    let front = if has_cab { 3.4 } else { 3.1 };
    coach(&mut distant, [-3.1, front], 1.14, 3.1, [0.0, if has_cab { 0.55 } else { 0.0 }]);
    // The bellows reach into the next section, so that no gap opens in a bend.
    across(&mut distant, [-3.6, if has_cab { 0.0 } else { 3.6 }], 1.0, [0.35, 2.95], TRIM);
    across(&mut distant, [-1.4, 1.4], 0.85, [0.0, 0.3], TRIM);
    let mut mesh = distant.clone();
    glazing(&mut mesh, &[-3.05, -0.6, 0.8, 2.2], &[-1.9], 1.14, 2.6);
    across(&mut mesh, [-2.0, 1.0], 0.7, [3.1, 3.35], METAL);
    if has_cab {
        across(&mut mesh, [2.7, 2.86], 0.7, [2.63, 2.85], DESTINATION);
        pair(&mut mesh, [3.3, 0.6, 0.7], [3.395, 0.95, 0.85], HEADLAMP);
    } else {
        rods(&mut mesh, [vec3(0.6, 0.2, 3.35), vec3(-0.5, 0.05, 3.95)], 0.025, TRIM);
        rods(&mut mesh, [vec3(-0.5, 0.05, 3.95), vec3(0.5, 0.45, 4.5)], 0.02, TRIM);
        across(&mut mesh, [0.42, 0.58], 0.65, [4.5, 4.53], TRIM);
    }
    mesh.with_distant(distant)
}

/// A bicycle, and a rider whose jacket takes the tint.
pub(super) fn bike() -> PropMesh {
    const SKIN: Paint = Paint::matt([205, 160, 130]);
    const TROUSERS: Paint = Paint::matt([45, 55, 80]);
    const FRAME: Paint = Paint::matt([40, 90, 110]).glossy(0.5);
    let side = |x: f32, z: f32| vec3(x, 0.0, z);
    let (crank, seat, head) = (side(-0.1, 0.3), side(-0.27, 0.9), side(0.38, 0.88));
    let (hip, shoulders) = (side(-0.28, 0.98), side(-0.02, 1.44));
    let mut distant = PropMesh::default();
    rod(&mut distant, [hip, shoulders], [0.16, 0.19], 8, Paint::TINT);
    rod(&mut distant, [side(0.02, 1.47), side(0.05, 1.62)], [0.07, 0.095], 8, SKIN);
    rod(&mut distant, [side(0.05, 1.61), side(0.05, 1.7)], [0.115, 0.07], 8, WHITE);
    let mut mesh = distant.clone();
    across(&mut distant, [-0.85, 0.85], 0.03, [0.0, 0.6], TRIM);
    across(&mut distant, [-0.3, 0.1], 0.15, [0.35, 1.0], TROUSERS);

    [0.55, -0.55].into_iter().for_each(|x| hoop(&mut mesh, x, 0.34));
    let (back, front) = (side(-0.55, 0.34), side(0.55, 0.34));
    for tube in [
        [crank, seat],
        [crank, head],
        [seat - Vec3::Z * 0.1, head],
        [back, crank],
        [back, seat],
        [front, side(0.33, 1.05)],
    ] {
        rod(&mut mesh, tube, [0.018; 2], 5, FRAME);
    }
    across(&mut mesh, [0.315, 0.345], 0.28, [1.03, 1.06], TRIM);
    let (elbow, hand) = (vec3(0.12, 0.24, 1.18), vec3(0.32, 0.24, 1.07));
    rods(&mut mesh, [vec3(-0.03, 0.19, 1.4), elbow], 0.05, Paint::TINT);
    rods(&mut mesh, [elbow, hand], 0.037, SKIN);
    for (y, knee, foot) in [(0.12, [0.12, 0.82], [0.02, 0.42]), (-0.12, [-0.03, 0.62], [-0.2, 0.2])]
    {
        let [knee, foot] = [knee, foot].map(|[x, z]| vec3(x, y, z));
        rod(&mut mesh, [hip + Vec3::Y * y * 0.7, knee], [0.09, 0.062], 6, TROUSERS);
        rod(&mut mesh, [knee, foot], [0.062, 0.042], 6, TROUSERS);
        mesh.cuboid(foot - vec3(0.06, 0.045, 0.06), foot + vec3(0.17, 0.045, 0.01), TRIM);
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
    across(&mut mesh, [0.02, 0.27], 0.165, [if is_for_people { 2.02 } else { 2.28 }, top], TRIM);
    for ((bit, colour), height) in (0..).zip(lamps).zip(heights) {
        let Some(z) = height else { continue };
        rod(
            &mut mesh,
            [vec3(0.26, 0.0, z), vec3(0.3, 0.0, z)],
            [0.11, 0.095],
            10,
            Paint::lamp(colour, bit),
        );
        across(&mut mesh, [0.27, 0.4], 0.11, [z + 0.11, z + 0.12], TRIM);
    }
    mesh
}
