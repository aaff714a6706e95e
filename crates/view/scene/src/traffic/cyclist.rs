//! A bicycle with one of the generated people on it. Props are rigid, so each pose is a mesh.

use flaneur_character::{Character, Dye, Mesh, Motion};
use flaneur_render::{Paint, PropMesh};
use glam::{Vec3, vec3};

use super::solids::{METAL, TRIM, centred_box, extrude, rod, thin_wheel};
use super::vehicles::{HEADLAMP, TAIL};

/// The built-in characters that ride bicycles.
pub(super) const RIDERS: [&str; 3] = ["student", "woman", "man"];
/// The poses in one turn of the pedals. One more pose has a foot on the ground.
pub(super) const PEDAL_POSES: usize = 12;

/// The meshes of all poses, grouped by rider.
pub(super) fn cyclists() -> impl Iterator<Item = PropMesh> {
    let riders = RIDERS.into_iter().filter_map(Character::cyclist).zip(0..);
    riders.flat_map(|(rider, outfit)| {
        (0..=PEDAL_POSES).map(move |pose| cyclist(&rider, outfit, pose))
    })
}

fn cyclist(rider: &Character, outfit: u32, pose: usize) -> PropMesh {
    let clip = rider.clip(if pose < PEDAL_POSES { Motion::Walk } else { Motion::Idle });
    let phase = (pose % PEDAL_POSES) as f32 / PEDAL_POSES as f32;
    let [fine, coarse] = [&rider.mesh, rider.coarsest_mesh()].map(|body: &Mesh| {
        let mut mesh = PropMesh::default();
        for vertex in rider.posed(body, clip, phase) {
            let dye = Dye::NAMED[usize::from(vertex.dye)].1;
            let color = dye.swatch_of(outfit).color;
            let dyed = [0, 1, 2]
                .map(|it| (u16::from(vertex.color[it]) * u16::from(color[it]) / 255) as u8);
            let paint = if dye == Dye::Top {
                Paint::matt(vertex.color).tinted()
            } else {
                Paint::matt(dyed)
            };
            mesh.vertex(vertex.position, vertex.normal, paint);
        }
        body.faces().into_iter().for_each(|face| mesh.triangle(face));
        bicycle(&mut mesh, phase);
        mesh
    });
    fine.with_distant(coarse.with_distant(distant()))
}

fn side(x: f32, z: f32) -> Vec3 {
    vec3(x, 0.0, z)
}

fn bicycle(mesh: &mut PropMesh, phase: f32) {
    const FRAME: Paint = Paint::matt([40, 90, 110]).glossy(0.5);
    let pedals = Character::pedals(phase);
    let (crank, seat, head) = (pedals[0].midpoint(pedals[1]), side(-0.25, 0.78), side(0.38, 0.84));
    let (back, front) = (side(-0.54, 0.34), side(0.54, 0.34));
    [back, front].into_iter().for_each(|hub| thin_wheel(mesh, hub.x, hub.z));
    for tube in
        [[crank, seat], [crank, head], [seat, head], [back, crank], [back, seat], [front, head]]
    {
        rod(mesh, tube, [0.019; 2], 5, FRAME);
    }
    for post in [[seat, side(-0.28, 0.88)], [head, side(0.32, 1.05)]] {
        rod(mesh, post, [0.013; 2], 5, METAL);
    }
    extrude(
        mesh,
        &[[-0.14, 0.88, 0.02], [-0.14, 0.9, 0.02], [-0.39, 0.92, 0.08], [-0.39, 0.87, 0.08]],
        TRIM,
    );
    rod(mesh, [vec3(0.32, -0.29, 1.05), vec3(0.32, 0.29, 1.05)], [0.015; 2], 5, TRIM);
    for pedal in pedals {
        rod(mesh, [crank, pedal.with_y(pedal.y / 2.0)], [0.012; 2], 4, METAL);
        mesh.cuboid(pedal - vec3(0.04, 0.05, 0.02), pedal + vec3(0.04, 0.05, 0.0), TRIM);
    }
    centred_box(mesh, [0.38, 0.43], 0.03, [0.9, 0.95], HEADLAMP);
    centred_box(mesh, [-0.33, -0.28], 0.025, [0.77, 0.83], TAIL);
}

fn distant() -> PropMesh {
    let mut mesh = PropMesh::default();
    rod(&mut mesh, [side(-0.28, 0.98), side(-0.12, 1.48)], [0.15, 0.19], 6, Paint::TINT);
    rod(
        &mut mesh,
        [side(-0.08, 1.52), side(-0.06, 1.75)],
        [0.09; 2],
        5,
        Paint::matt([150, 110, 90]),
    );
    rod(
        &mut mesh,
        [side(-0.22, 1.0), side(-0.05, 0.3)],
        [0.16, 0.09],
        5,
        Paint::matt([45, 55, 80]),
    );
    [0.54, -0.54].into_iter().for_each(|x| thin_wheel(&mut mesh, x, 0.34));
    mesh
}
