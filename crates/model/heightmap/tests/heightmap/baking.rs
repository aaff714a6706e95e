use fastrand::Rng;
use flaneur_heightmap::{Baker, Error, Floor, HeightMap, Settings, Soup, Triangle};
use glam::{DAffine3, DVec2, DVec3};

use crate::{bakers, block, floor, map_of, open_floors, ramp, wall};

const CELL: f64 = 0.25;

/// A ground with random slopes, walls and blocks on and above it, covering several tiles.
fn random_scene(rng: &mut Rng) -> Vec<Triangle> {
    let mut triangles = floor(50.0, 0.0);
    for _ in 0..25 {
        let mut random_point =
            || [90.0, 90.0, 12.0].map(|size| ((rng.f64() - 0.5) * size * 64.0).round() / 64.0);
        let [a, b, c, d] = [random_point(), random_point(), random_point(), random_point()];
        triangles.push(Triangle::new([a, b, c].map(DVec3::from)));
        triangles.extend(wall([a[0], a[1]], [d[0], d[1]], [b[2], b[2] + 3.0]));
        triangles.extend(block(d.map(|it| it as f32), d.map(|it| it as f32 + 4.0)));
    }
    triangles
}

/// Returns the floors of each cell of a random scene that was translated by `moved`.
fn cells(map: &HeightMap, moved: DVec2) -> Vec<Vec<Floor>> {
    let (mut cursor, range) = (map.cursor(), || (-200..200).map(|it| (f64::from(it) + 0.5) * CELL));
    let points = range().flat_map(|y| range().map(move |x| DVec2::new(x, y) + moved));
    points.map(|point| cursor.floors(point).expect("the tile bakes")).collect()
}

#[test]
fn the_topmost_floor_is_where_a_vertical_ray_first_hits() {
    let triangles = random_scene(&mut Rng::with_seed(1));
    let ray = |point: DVec2| {
        let hit = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners();
            let weight = |(p, q): (DVec3, DVec3)| (q - p).truncate().perp_dot(point - p.truncate());
            let weights = DVec3::from([(b, c), (c, a), (a, b)].map(weight));
            let shares = weights / weights.element_sum();
            let up = (b - a).cross(c - a).normalize().z;
            (shares.is_finite() && shares.min_element() >= 0.0)
                .then(|| (shares.dot(DVec3::new(a.z, b.z, c.z)), up, shares.min_element()))
        };
        triangles.iter().filter_map(hit).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    for baker in bakers() {
        let (map, mut rng, mut compared) =
            (map_of(std::slice::from_ref(&triangles), CELL, baker), Rng::with_seed(2), 0);
        for _ in 0..3000 {
            let point =
                (DVec2::new(rng.i32(-190..190).into(), rng.i32(-190..190).into()) + 0.5) * CELL;
            if let Some((height, 0.75.., 0.001..)) = ray(point) {
                let top = map.cursor().floors(point).unwrap().last().map(|floor| floor.height);
                assert!(
                    top.is_some_and(|top| (top - height).abs() < 0.003),
                    "{point}: {top:?} is not {height}"
                );
                compared += 1;
            }
        }
        assert!(compared > 1000);
    }
}

#[test]
fn the_gpu_bakes_the_floors_that_the_cpu_does() {
    let triangles = [random_scene(&mut Rng::with_seed(3))];
    let [cpu, gpu] = bakers().map(|baker| cells(&map_of(&triangles, CELL, baker), DVec2::ZERO));
    let heights = |floors: &Vec<Floor>| floors.iter().map(|it| it.height).collect::<Vec<_>>();
    assert!(cpu.iter().map(heights).eq(gpu.iter().map(heights)));
    // A wall that only grazes a cell's corner may round either way.
    assert!(cpu.iter().zip(&gpu).filter(|(a, b)| a != b).count() < 10);
}

#[test]
fn it_does_not_matter_where_the_seams_of_tiles_fall() {
    let triangles = random_scene(&mut Rng::with_seed(4));
    let by = DVec2::new(20_000.0 + 37.0 * CELL, -300.0 * CELL);
    let moved =
        triangles.iter().map(|it| it.transformed(&DAffine3::from_translation(by.extend(0.0))));
    let (here, there) = ([triangles.clone()], [moved.collect()]);
    for baker in bakers() {
        assert!(
            cells(&map_of(&here, CELL, baker.clone()), DVec2::ZERO)
                == cells(&map_of(&there, CELL, baker), by)
        );
    }
}

#[test]
fn the_order_of_the_triangles_does_not_matter() {
    let mut rng = Rng::with_seed(5);
    let mut triangles = random_scene(&mut rng);
    for baker in bakers() {
        let files = [0, 1].map(|_| {
            rng.shuffle(&mut triangles);
            let mut file = Vec::new();
            map_of(std::slice::from_ref(&triangles), CELL, baker.clone()).write(&mut file).unwrap();
            file
        });
        assert!(files[0] == files[1]);
    }
}

#[test]
fn a_closed_solid_has_no_floor_inside_and_a_deck_has_one_under_it() {
    let parts = [
        floor(20.0, 0.0),
        block([-9.0, 0.0, -1.0], [-6.0, 3.0, 9.0]),
        block([-4.0, 0.0, 0.0], [-1.0, 3.0, 9.0]),
        block([-3.0, 1.0, 0.0], [-2.0, 2.0, 4.0]),
        block([1.0, 0.0, 3.0], [4.0, 3.0, 3.5]),
        ramp([6.0, 0.0, 3.0], [9.0, 3.0, 3.0]),
        block([11.0, 0.0, 1.9], [14.0, 3.0, 2.5]),
    ];
    for baker in bakers() {
        let map = map_of(&parts, 0.2, baker);
        let found = [-7.5, -2.5, 2.5, 7.5, 12.5].map(|x| open_floors(&map, x, 1.5));
        assert_eq!(found, [vec![9.0], vec![9.0], vec![0.0, 3.5], vec![0.0, 3.0], vec![2.5]]);
    }
}

#[test]
fn a_wall_with_no_thickness_blocks_and_a_kerb_or_a_lintel_does_not() {
    let fences = [(2.03, [0.0, 1.0]), (4.0, [0.0, 3.0]), (6.03, [0.0, 0.15]), (8.03, [2.1, 3.0])];
    let mut parts = fences.map(|(x, heights)| wall([x, -5.0], [x, 5.0], heights)).to_vec();
    parts.push(floor(20.0, 0.0));
    for baker in bakers() {
        let map = map_of(&parts, 0.2, baker);
        let blocked =
            (0..50).filter(|&cell| open_floors(&map, f64::from(cell) * 0.2 + 0.1, 1.0).is_empty());
        assert_eq!(blocked.collect::<Vec<_>>(), [10, 20]);
    }
}

#[test]
fn slabs_4_km_apart_both_keep_their_height_to_the_millimetre() {
    for baker in bakers() {
        let map = map_of(&[floor(3.0, -12.345), floor(3.0, 4000.001)], 0.2, baker);
        assert_eq!(open_floors(&map, 1.0, 1.0), [-12.345, 4000.001]);
    }
}

#[test]
fn one_layer_too_many_is_refused_with_its_position() {
    let tower = |storeys: u16| {
        (0..storeys)
            .map(|it| ramp([5.0, 7.0, f64::from(it) * 3.0], [5.2, 7.2, f64::from(it) * 3.0]))
            .collect::<Vec<_>>()
    };
    for baker in bakers() {
        assert_eq!(open_floors(&map_of(&tower(255), 0.2, baker.clone()), 5.1, 7.1).len(), 255);
        let refused = map_of(&tower(256), 0.2, baker).bake_all(&|_, _| {}).unwrap_err();
        assert_eq!(refused.to_string(), "at 5.1,7.1: more than 255 floors lie one above another");
    }
}

#[test]
fn more_surfaces_than_the_device_s_list_holds_are_drawn_in_parts() {
    let storeys: Vec<_> = (0..14)
        .map(|it| ramp([0.1, 0.1, f64::from(it) * 3.0], [204.0, 204.0, f64::from(it) * 3.0]))
        .collect();
    let [_, gpu] = bakers();
    assert_eq!(open_floors(&map_of(&storeys, 0.2, gpu), 200.0, 100.0).len(), 14);
}

#[test]
fn a_model_beyond_the_limits_is_refused() {
    let refused = |triangles, cell| {
        let map = HeightMap::new(Soup::new(triangles), Settings::with_cell(cell), Baker::cpu());
        matches!(map.and_then(|map| map.bake_all(&|_, _| {})), Err(Error::Limit(_)))
    };
    assert!(refused(floor(50_000.0, 0.0), 0.2) && refused(floor(1e300, 0.0), 0.2));
    assert!(refused(floor(1.0, 2e5), 0.2) && refused(floor(1.0, 0.0), f64::NAN));
}
