use fastrand::Rng;
use flaneur_collide::triangles_meet;
use glam::IVec3;

/// Two convex figures are apart if some axis parts them. In whole numbers that is exact, and these
/// axes cover segments and points too.
fn are_apart(a: [IVec3; 3], b: [IVec3; 3]) -> bool {
    let all = [a, b].concat();
    let lines: Vec<IVec3> =
        crate::all_pairs(6).map(|[from, to]| all[to as usize] - all[from as usize]).collect();
    let across = |axes: &[IVec3]| -> Vec<IVec3> {
        axes.iter().flat_map(|axis| lines.iter().map(|it| axis.cross(*it))).collect()
    };
    let normals = across(&lines);
    let parts = |axis: &IVec3| {
        let [a, b] = [a, b].map(|corners| IVec3::from(corners.map(|corner| corner.dot(*axis))));
        a.max_element() < b.min_element() || b.max_element() < a.min_element()
    };
    lines.iter().chain(&normals).any(parts) || across(&normals).iter().any(parts)
}

#[test]
fn touching_coplanar_and_degenerate_triangles_meet_exactly_when_no_axis_parts_them() {
    let (mut rng, mut met) = (Rng::with_seed(1), 0);
    for round in 0..12_000 {
        let shape =
            [IVec3::splat(3), IVec3::new(5, 5, 1), IVec3::new(6, 1, 1), IVec3::new(3, 2, 2)]
                [round % 4];
        let mut corner = |_| {
            let at = IVec3::from(shape.to_array().map(|side| rng.i32(0..side)));
            if round % 8 < 4 { at } else { at + IVec3::new(at.z, at.x, at.x + at.y) }
        };
        let [a, b]: [[IVec3; 3]; 2] = [0; 2].map(|_| [0; 3].map(&mut corner));
        let meet = triangles_meet(a.map(|it| it.as_vec3()), b.map(|it| it.as_vec3()));
        assert_eq!(meet, !are_apart(a, b), "{a:?} and {b:?}");
        met += u32::from(meet);
    }
    assert!((3000..11_000).contains(&met), "{met}");
}
