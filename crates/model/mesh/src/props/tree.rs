//! Trees: a trunk under a crown of irregular spheres, which is darker below and inside.

use glam::{DVec2, DVec3};

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::Finish;
use crate::random::HashRng;

/// The height of a tree as modelled, in metres. Instances are scaled from it.
pub(crate) const HEIGHT_M: f64 = 8.0;

pub(super) fn broadleaf(builder: &mut MeshBuilder, leaves: Finish, detail: Detail) {
    let mut rng = HashRng::new("broadleaf", leaves as u64);
    let crown_centre = DVec3::Z * 5.3;
    if detail == Detail::Low {
        builder.lathe(Finish::Bark, DVec3::ZERO, 3, &[[0.25, -0.3], [0.2, 3.5]]);
        return foliage_sphere(
            builder,
            leaves,
            crown_centre,
            DVec3::new(3.1, 3.1, 2.8),
            crown_centre,
            false,
            &mut rng,
        );
    }
    let fine = detail == Detail::High;
    builder.lathe(
        Finish::Bark,
        DVec3::ZERO,
        if fine { 7 } else { 4 },
        &[[0.3, -0.3], [0.2, 0.5], [0.14, 4.2]],
    );
    foliage_sphere(
        builder,
        leaves,
        crown_centre + DVec3::Z * 0.7,
        DVec3::new(2.2, 2.2, 2.0),
        crown_centre,
        fine,
        &mut rng,
    );
    let boughs = if fine { 6 } else { 4 };
    for bough in 0..boughs {
        let toward = DVec2::from_angle(
            f64::from(bough) / f64::from(boughs) * std::f64::consts::TAU + rng.uniform() * 0.5,
        );
        let centre = (toward * rng.between(1.3, 1.8)).extend(rng.between(4.0, 5.3));
        let radius = rng.between(1.25, 1.6) * if fine { 1.0 } else { 1.2 };
        foliage_sphere(
            builder,
            leaves,
            centre,
            DVec3::new(radius, radius, radius * 0.85),
            crown_centre,
            fine,
            &mut rng,
        );
        if fine && bough % 2 == 0 {
            builder.beam(Finish::Bark, [DVec3::Z * 2.6, centre], 0.13, 0.22);
        }
    }
}

pub(super) fn conifer(builder: &mut MeshBuilder, detail: Detail) {
    let sides = if detail == Detail::Low { 5 } else { 9 };
    builder.lathe(Finish::Bark, DVec3::ZERO, 4, &[[0.22, -0.3], [0.15, 2.2]]);
    for [radius, low, high] in [[2.0, 2.0, 5.2], [1.55, 3.8, 6.6], [1.05, 5.5, HEIGHT_M]] {
        builder.lathe(
            Finish::DarkLeaves,
            DVec3::ZERO,
            sides,
            &[[0.0, low + 0.2], [radius, low], [0.0, high]],
        );
    }
}

pub(super) fn bush(builder: &mut MeshBuilder, detail: Detail) {
    let centre = DVec3::Z * 0.45;
    foliage_sphere(
        builder,
        Finish::DarkLeaves,
        centre,
        DVec3::new(0.9, 0.9, 0.75),
        centre,
        detail == Detail::High,
        &mut HashRng::new("bush", 0),
    );
}

/// Builds one sphere of foliage. Its normals are bent away from `crown_centre`, so that the crown is lit
/// as one mass.
fn foliage_sphere(
    builder: &mut MeshBuilder,
    leaves: Finish,
    centre: DVec3,
    radii: DVec3,
    crown_centre: DVec3,
    fine: bool,
    rng: &mut HashRng,
) {
    let (directions, triangles) = if fine { subdivided(icosahedron()) } else { icosahedron() };
    let points: Vec<_> = directions
        .iter()
        .map(|direction| centre + *direction * radii * rng.between(0.86, 1.1))
        .collect();
    let vertex = |builder: &MeshBuilder, point: DVec3, facing: DVec3, brighter: f64| {
        let normal = ((point - centre).normalize()
            + (point - crown_centre).normalize_or_zero() * 0.6)
            .normalize();
        let mut vertex =
            builder.vertex(point, normal.as_vec3(), builder.uv(point, facing.as_vec3()));
        let light = (0.7 + 0.28 * normal.z + brighter).clamp(0.0, 1.0);
        vertex.tint = [light * light.sqrt(), light, light].map(|part| (part * 255.0) as u8);
        vertex
    };
    if !fine {
        let vertices: Vec<_> =
            points.iter().map(|&point| vertex(builder, point, DVec3::Z, 0.0)).collect();
        return builder.add(leaves, &vertices, triangles);
    }
    for triangle in triangles {
        let corners @ [a, b, c] = triangle.map(|index| points[index as usize]);
        let (middle, facing) = ((a + b + c) / 3.0, (b - a).cross(c - a).normalize());
        let facet = corners.map(|corner| vertex(builder, corner, facing, -0.05));
        builder.add(leaves, &facet, [[0, 1, 2]]);
        // A small quad that stands off the facet softens the silhouette.
        if facing.dot(middle - crown_centre) > 0.0 {
            let along = (a - middle).normalize() * rng.between(0.22, 0.34);
            let (across, lift) = (facing.cross(along) * 0.8, facing * rng.between(0.12, 0.26));
            let brighter = rng.between(-0.05, 0.3);
            let outline = [-along, lift * 0.6 - across, lift * 1.2 + along, lift * 0.6 + across];
            let sprig = outline.map(|corner| vertex(builder, middle + corner, facing, brighter));
            builder.add(leaves, &sprig, [[0, 1, 2], [0, 2, 3]]);
        }
    }
}

/// Returns the vertices and triangles of an icosahedron: two rings of five vertices, and two poles.
fn icosahedron() -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let ring = (0..10).map(|step| {
        let z = if step % 2 == 0 { 0.5 } else { -0.5 };
        DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 10.0).extend(z).normalize()
    });
    let triangles = (0..10).step_by(2).flat_map(|step| {
        let [a, b, c, d] = [0, 1, 2, 3].map(|ahead| (step + ahead) % 10);
        [[10, a, c], [a, b, c], [c, b, d], [11, d, b]]
    });
    (ring.chain([DVec3::Z, DVec3::NEG_Z]).collect(), triangles.collect())
}

fn subdivided((mut points, triangles): (Vec<DVec3>, Vec<[u32; 3]>)) -> (Vec<DVec3>, Vec<[u32; 3]>) {
    let mut middles = std::collections::BTreeMap::new();
    let mut middle = |a: u32, b: u32| {
        *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
            points.push((points[a as usize] + points[b as usize]).normalize());
            points.len() as u32 - 1
        })
    };
    let quarters = triangles.into_iter().flat_map(|[a, b, c]| {
        let [ab, bc, ca] = [middle(a, b), middle(b, c), middle(c, a)];
        [[a, ab, ca], [b, bc, ab], [c, ca, bc], [ab, bc, ca]]
    });
    let quarters = quarters.collect();
    (points, quarters)
}
