use fastrand::Rng;
use flaneur_collide::{Aabb, Error, K, Pair, PairMemory, Pose, Tree, Update, triangles_meet};
use glam::{Quat, Vec2, Vec3};

use crate::{all_pairs, point};

const COUNT: u32 = 90;

/// Small triangles in a cube, some with their corners on a grid and some with no area.
fn soup(rng: &mut Rng) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let triangle = |index: u32| {
        let middle = point(rng, 3.0);
        let [a, b, c] = [0; 3].map(|_| middle + point(rng, 0.9));
        [[a, b, c], [a, b, c].map(Vec3::round), [a, b, b]][index as usize % 3]
    };
    (
        (0..COUNT).flat_map(triangle).collect(),
        (0..COUNT).map(|it| [0, 1, 2].map(|corner| 3 * it + corner)).collect(),
    )
}

/// A sheet of 20 by 8 squares, shaped by a function of the unit square.
fn sheet(shape: impl Fn(Vec2) -> Vec3) -> (Vec<Vec3>, Vec<[u32; 3]>) {
    let vertices = (0..21 * 9_u16)
        .map(|it| shape(Vec2::new(f32::from(it % 21) / 20.0, f32::from(it / 21) / 8.0)));
    let squares = (0..21 * 8).filter(|it| it % 21 < 20);
    (
        vertices.collect(),
        squares.flat_map(|it| [[it, it + 1, it + 22], [it, it + 22, it + 21]]).collect(),
    )
}

fn tree((vertices, triangles): (Vec<Vec3>, Vec<[u32; 3]>), k: K) -> Tree {
    Tree::new(vertices, triangles, k).expect("a sound mesh")
}

/// A smooth path through and past the origin, with jumps and with poses that keep to the grid.
fn pose(frame: u16, rng: &mut Rng) -> Pose {
    let t = f32::from(frame) / 9.0;
    let (at, turn) = match frame % 10 {
        0 => (point(rng, 6.0).round(), Quat::IDENTITY),
        _ => (
            Vec3::new(7.5 * t.cos(), 3.0 * (t * 0.7).sin(), 1.0),
            Quat::from_scaled_axis(Vec3::new(t, 0.3 * t, 1.0)),
        ),
    };
    Pose::new(at, turn).expect("a sound pose")
}

#[test]
fn every_k_and_every_update_finds_the_pairs_of_brute_force() {
    (1..=6).for_each(match_brute_force);
}

fn match_brute_force(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let meshes = [soup(&mut rng), soup(&mut rng)];
    let poses: Vec<Pose> = (0..150).map(|frame| pose(frame, &mut rng)).collect();
    let [fixed, moving] = meshes.clone().map(|mesh| tree(mesh, K::Six));
    let brute = |pose: &Pose| -> Vec<[u32; 2]> {
        let all = (0..COUNT).flat_map(|a| (0..COUNT).map(move |b| [a, b]));
        all.filter(|&[a, b]| {
            triangles_meet(fixed.corners(a), moving.corners(b).map(|it| pose.place(it)))
        })
        .collect()
    };
    let expected: Vec<_> = poses.iter().map(brute).collect();
    assert!((20..130).contains(&expected.iter().filter(|pairs| pairs.is_empty()).count()));
    for (k, &update) in K::ALL.into_iter().flat_map(|k| Update::ALL.iter().map(move |it| (k, it))) {
        let [fixed, moving] = meshes.clone().map(|mesh| tree(mesh, k));
        let mut pair = Pair::new(&fixed, &moving, update).expect("one k");
        for (frame, (pose, expected)) in poses.iter().zip(&expected).enumerate() {
            assert_eq!(pair.hits(pose), !expected.is_empty(), "{k:?}, {update:?}, {seed}, {frame}");
            assert!(
                frame % 3 == 1 || pair.pairs(pose) == *expected,
                "{k:?}, {update:?}, {seed}, {frame}"
            );
        }
    }
}

#[test]
fn a_contact_says_where_how_deep_and_which_way_out() {
    let floor = tree((vec![Vec3::ZERO, Vec3::X * 9.0, Vec3::Y * 9.0], vec![[0, 1, 2]]), K::Six);
    let spike =
        tree((vec![Vec3::ZERO, Vec3::new(0.0, 1.0, 4.0), Vec3::Z * 4.0], vec![[0, 1, 2]]), K::Six);
    let pose = Pose::new(Vec3::new(2.0, 2.0, -0.25), Quat::IDENTITY).unwrap();
    let [contact] = Pair::new(&floor, &spike, Update::Front).unwrap().contacts(&pose)[..] else {
        panic!()
    };
    assert_eq!((contact.normal, contact.depth), (Vec3::Z, 0.25));
    assert!(contact.point.distance(Vec3::new(2.0, 2.03, 0.0)) < 0.04, "{}", contact.point);
}

#[test]
fn a_ray_meets_the_nearest_triangle() {
    let mut rng = Rng::with_seed(2);
    let mesh = soup(&mut rng);
    let alone: Vec<Tree> =
        mesh.1.iter().map(|&it| tree((mesh.0.clone(), vec![it]), K::Six)).collect();
    for k in K::ALL {
        let (whole, mut hits) = (tree(mesh.clone(), k), 0);
        for round in 0..600 {
            let origin = point(&mut rng, 5.0);
            let direction =
                if round % 2 == 0 { point(&mut rng, 2.0) - origin } else { Vec3::AXES[round % 3] };
            let nearest = alone
                .iter()
                .filter_map(|it| Some(it.cast(origin, direction)?.distance))
                .reduce(f32::min);
            assert_eq!(whole.cast(origin, direction).map(|hit| hit.distance), nearest);
            hits += u32::from(nearest.is_some());
        }
        assert!(hits > 30);
        let slope = tree(sheet(|at| at.extend(at.x)), k);
        assert_eq!(slope.cast(Vec3::new(0.5, 0.5, 4.5), Vec3::Z * -2.0).unwrap().distance, 2.0);
    }
}

#[test]
fn a_deforming_sheet_finds_its_own_crossings_as_brute_force_does() {
    let shapes: [fn(Vec2) -> Vec3; 5] = [
        |at| at.extend((at.x * 9.0).sin() * 0.1),
        |at| Vec3::new(at.x + 0.3 * (at.x * 9.0).sin(), at.y, 0.3 * (at.x * 9.0).cos()),
        // A flat spiral: all its normals agree, and it still lies on itself.
        |at| (Vec2::from_angle(at.x * 8.0) * (2.0 - at.y)).extend(0.0),
        |at| Vec3::new((at.x * 12.0).sin(), (at.y * 7.0 + at.x).cos(), (at.x * 9.0).cos()),
        |at| at.extend(0.0),
    ];
    for k in K::ALL {
        let (mut cloth, triangles) =
            (tree(sheet(|at| at.extend(0.0)), k), sheet(|at| at.extend(0.0)).1);
        let outcomes = shapes.map(|shape| {
            cloth.deform(&sheet(shape).0).unwrap();
            let cross = |&[a, b]: &[u32; 2]| {
                let is_shared =
                    triangles[a as usize].iter().any(|it| triangles[b as usize].contains(it));
                !is_shared && triangles_meet(cloth.corners(a), cloth.corners(b))
            };
            let expected: Vec<_> = all_pairs(triangles.len()).filter(cross).collect();
            assert_eq!(cloth.self_collisions(), expected);
            !expected.is_empty()
        });
        assert_eq!(outcomes, [false, true, true, true, false]);
    }
}

#[test]
fn a_tree_is_built_again_only_when_it_has_grown_loose() {
    let mut rng = Rng::with_seed(3);
    let (mesh, scattered) = (soup(&mut rng), soup(&mut rng).0);
    let nudged: Vec<Vec3> = mesh.0.iter().map(|it| it * 2.0 + point(&mut rng, 0.1)).collect();
    let mut tree = tree(mesh, K::Fourteen);
    assert_eq!(
        [&nudged, &scattered, &scattered].map(|it| tree.deform(it).unwrap()),
        [false, true, false]
    );
}

#[test]
fn what_is_empty_or_no_number_is_refused() {
    let new = |vertices: &[Vec3], triangles: &[[u32; 3]], k| {
        Tree::new(vertices.into(), triangles.into(), k)
    };
    assert_eq!(new(&[], &[], K::Six).err(), Some(Error::Empty));
    assert_eq!(new(&[Vec3::X, Vec3::NAN], &[[0, 0, 1]], K::Six).err(), Some(Error::Vertex(1)));
    assert_eq!(new(&[Vec3::X], &[[0, 0, 1]], K::Six).err(), Some(Error::Triangle(0)));
    let [mut a, b] = [K::Six, K::Eight].map(|k| new(&[Vec3::X], &[[0; 3]], k).unwrap());
    assert_eq!(Pair::new(&a, &b, Update::Refit).err(), Some(Error::OtherK));
    assert_eq!(
        [a.deform(&[Vec3::NAN]), a.deform(&[])],
        [Err(Error::Vertex(0)), Err(Error::VertexCount(1, 0))]
    );
    assert_eq!(Pose::new(Vec3::NAN, Quat::IDENTITY), Err(Error::Pose));
    assert_eq!(Pose::new(Vec3::ZERO, Quat::from_array([0.0; 4])), Err(Error::Pose));
}

#[test]
fn a_pairs_memory_outlasts_refits_and_rebuilds() {
    for &update in Update::ALL {
        let mut rng = Rng::with_seed(4);
        let mut trees = [0; 2].map(|_| tree(soup(&mut rng), K::default()));
        let (mut memory, mut found) = (PairMemory::new(update), 0);
        for frame in 0..60 {
            let nudged = trees[frame % 2].vertices().iter().map(|it| it + point(&mut rng, 0.2));
            let nudged = nudged.collect();
            let vertices = if frame % 7 == 6 { soup(&mut rng).0 } else { nudged };
            trees[frame % 2].deform(&vertices).unwrap();
            let ([fixed, moving], pose) = (&trees, pose(frame as u16, &mut rng));
            let all = (0..COUNT).flat_map(|a| (0..COUNT).map(move |b| [a, b]));
            let meet = |&[a, b]: &[u32; 2]| {
                triangles_meet(fixed.corners(a), moving.corners(b).map(|it| pose.place(it)))
            };
            let expected: Vec<_> = all.filter(meet).collect();
            let mut pair = Pair::resume(fixed, moving, memory).unwrap();
            assert_eq!(pair.hits(&pose), !expected.is_empty());
            assert_eq!(pair.pairs(&pose), expected, "{update:?}, frame {frame}");
            (memory, found) = (pair.suspend(), found + expected.len());
        }
        assert!(found > 50);
    }
}

#[test]
fn no_triangle_with_a_point_in_a_box_is_left_out() {
    let mut rng = Rng::with_seed(5);
    for k in K::ALL {
        let tree = tree(soup(&mut rng), k);
        for triangle in 0..COUNT {
            let corner = tree.corners(triangle)[rng.usize(..3)];
            let near = tree.triangles_near(&Aabb { min: corner, max: corner + rng.f32() });
            assert!(near.contains(&triangle) && near.len() < 20);
        }
    }
}
