//! Meshes whole cities and checks geometric invariants.

use std::collections::HashMap;

use flaneur_asset::{Mesh, Primitive};
use flaneur_city::{City, RegionKind};
use flaneur_geom::{Bounds, Polygon};
use flaneur_mesh::{Detail, Layer, Mesher, Tile};
use flaneur_plan::{
    Area, AreaKind, Asset, Barrier, BarrierKind, Building, CrossingKind, Edit, Elevation, Marker,
    MarkerKind, Model, Object, ObjectKind, Plan, Road, RoadClass, RoofShape, Side, Structure,
};
use glam::{DVec2, DVec3};

const ROOFS: [RoofShape; 4] =
    [RoofShape::Flat, RoofShape::Gabled, RoofShape::Hipped, RoofShape::Pyramidal];

fn points(list: &[(f64, f64)]) -> Vec<DVec2> {
    list.iter().map(|&point| point.into()).collect()
}

fn rectangle(a: (f64, f64), b: (f64, f64)) -> Polygon {
    Polygon::rectangle(a.into(), b.into())
}

fn road(list: &[(f64, f64)], class: RoadClass) -> Road {
    Road::new(points(list), class, Side::Right)
}

/// A rectangle, an L, a block with a courtyard and a pentagon.
fn footprints() -> [Polygon; 4] {
    let mut court = rectangle((0.0, 0.0), (30.0, 26.0));
    court.holes.push(rectangle((9.0, 9.0), (21.0, 17.0)).outer);
    let ell =
        Polygon::new(points(&[(0., 0.), (24., 0.), (24., 9.), (9., 9.), (9., 22.), (0., 22.)]));
    [rectangle((0.0, 0.0), (16.0, 9.0)), ell, court, Polygon::regular(DVec2::splat(10.0), 9.0, 5)]
}

/// A town with most kinds of element, covering several tiles, on flat or hilly ground.
fn town(hilly: bool) -> Plan {
    let mut plan = Plan::default();
    plan.settings.extent = Some(Bounds::around(DVec2::ZERO, 150.0));
    let mut avenue = road(&[(-140.0, -20.0), (0.0, 0.0), (140.0, -30.0)], RoadClass::Primary);
    avenue.smooth = true;
    avenue
        .markers
        .push(Marker::new(DVec2::new(60.0, -8.0), MarkerKind::Crossing(CrossingKind::Zebra)));
    plan.add(avenue);
    plan.add(road(&[(0.0, -140.0), (0.0, 0.0), (5.0, 140.0)], RoadClass::Residential));
    plan.add(road(&[(-140.0, -70.0), (140.0, -70.0)], RoadClass::Tramway));
    plan.add(Area::new(AreaKind::Wood, rectangle((-130.0, 20.0), (-20.0, 120.0))));
    plan.add(Area::new(AreaKind::Water, Polygon::regular(DVec2::new(-70.0, 70.0), 20.0, 12)));
    plan.add(Barrier::new(BarrierKind::Hedge, points(&[(20.0, -100.0), (90.0, -110.0)])));
    plan.add(Object::new(ObjectKind::Fountain, DVec2::new(40.0, -45.0)));
    for ((mut outline, roof), corner) in footprints().into_iter().zip(ROOFS).zip(points(&[
        (12., 14.),
        (40., 14.),
        (12., 50.),
        (80., 90.),
    ])) {
        outline.points_mut().for_each(|point| *point += corner);
        let mut building = Building::new(outline, 15.0);
        building.roof = roof;
        plan.add(building);
    }
    if hilly {
        let heights = (0..33 * 33)
            .map(|cell: i32| 6.0 * ((cell % 33) as f32 * 0.3).sin() + 0.5 * (cell / 33) as f32);
        let terrain =
            Elevation::new(DVec2::splat(-160.0), DVec2::splat(10.0), 33, heights.collect())
                .expect("a whole grid");
        plan.settings.terrain = Some(Asset::new("terrain.asc", terrain.to_ascii().into_bytes()));
    }
    plan
}

fn mesher(plan: &Plan) -> Mesher<City> {
    Mesher::new(City::build(plan).expect("a sound plan")).expect("readable models")
}

fn tiles(mesher: &Mesher<City>, detail: Detail) -> Vec<Tile> {
    mesher.keys().map(|key| mesher.tile(key, detail)).collect()
}

/// Returns the triangles of one layer in the city's frame.
fn triangles(tiles: &[Tile], layer: Layer) -> Vec<[DVec3; 3]> {
    let of_tile = |tile: &Tile| {
        let corners = tile.layer(layer).primitives.iter().flat_map(Primitive::corners);
        corners
            .map(|corners| corners.map(|corner| tile.key.origin() + corner.as_dvec3()))
            .collect::<Vec<_>>()
    };
    tiles.iter().flat_map(of_tile).collect()
}

/// The distance to the first triangle on a ray, and whether the ray meets its front.
fn cast(triangles: &[[DVec3; 3]], from: DVec3, direction: DVec3) -> Option<(f64, bool)> {
    let hit = |&[a, b, c]: &[DVec3; 3]| {
        let normal = (b - a).cross(c - a);
        let distance = (a - from).dot(normal) / direction.dot(normal);
        let at = from + direction * distance;
        let inside =
            [[a, b], [b, c], [c, a]].iter().all(|[p, q]| (q - p).cross(at - p).dot(normal) >= 0.0);
        // Where a face is double-sided, prefer its front.
        let front = direction.dot(normal) < 0.0;
        (distance > 0.0 && inside).then_some((distance - if front { 1e-6 } else { 0.0 }, front))
    };
    triangles.iter().filter_map(hit).min_by(|a, b| a.0.total_cmp(&b.0))
}

fn assert_valid(mesh: &Mesh) {
    for primitive in &mesh.primitives {
        assert!(
            primitive
                .vertices
                .iter()
                .all(|vertex| vertex.normal.is_normalized() && vertex.uv.is_finite())
        );
        for triangle in &primitive.triangles {
            let [a, b, c] = triangle.map(|index| primitive.vertices[index as usize]);
            let across = (b.position - a.position).cross(c.position - a.position);
            assert!(
                across.length() > 0.0,
                "{}: a triangle without area at {}",
                mesh.name,
                a.position
            );
            assert!(
                across.dot(a.normal + b.normal + c.normal) > 0.0,
                "{}: normals against the winding",
                mesh.name
            );
        }
    }
}

#[test]
fn no_triangle_is_degenerate_and_normals_agree_with_the_winding() {
    for mesher in [false, true].map(|hilly| mesher(&town(hilly))) {
        mesher.library().props.iter().for_each(assert_valid);
        let counts = [Detail::Low, Detail::Medium, Detail::High].map(|detail| {
            let tiles = tiles(&mesher, detail);
            let meshes =
                || tiles.iter().flat_map(|tile| Layer::ALL.iter().map(|&layer| tile.layer(layer)));
            meshes().for_each(assert_valid);
            meshes().map(Mesh::triangle_count).sum::<usize>()
        });
        assert!(0 < counts[0] && counts[0] < counts[1] && counts[1] < counts[2], "{counts:?}");
    }
}

/// Returns the midpoints of the cracks in the ground, and the area that the ground covers.
///
/// In a watertight surface, every edge is used once in each direction. Edges on the city's boundary
/// or next to another level are exempt. Vertical edges, where three heights meet, are compared by
/// the sum of their signed lengths.
fn cracks_and_area(mesher: &Mesher<City>) -> (Vec<DVec2>, f64) {
    const STEPS_PER_METRE: f64 = 16384.0;
    let details = mesher.keys().zip(Detail::ALL.iter().copied().cycle());
    let tiles: Vec<_> = details.map(|(key, detail)| mesher.tile(key, detail)).collect();
    let (mut balances, mut area) = (HashMap::new(), 0.0);
    for [a, b, c] in triangles(&tiles, Layer::Ground) {
        area += (b - a).cross(c - a).z.abs() / 2.0;
        for [from, to] in [[a, b], [b, c], [c, a]] {
            let [p, q] =
                [from, to].map(|end| (end * STEPS_PER_METRE).round().as_i64vec3().to_array());
            let (edge, change) = if p[..2] == q[..2] {
                ([[p[0], p[1], 0]; 2], q[2] - p[2])
            } else {
                ([p.min(q), p.max(q)], if p < q { 1 } else { -1 })
            };
            balances.entry(edge).or_insert((0, from.midpoint(to).truncate())).0 += change;
        }
    }
    let city = mesher.city();
    let has_free_edges = |at: DVec2| {
        let mut near = city.regions_touching(Bounds::around(at, 0.01)).map(|id| &city[id]);
        !city.extent().grown(-0.002).contains(at)
            || near.any(|region| region.level != 0 && region.polygon.distance(at) < 0.01)
    };
    let open = balances.into_values().filter(|&(balance, at)| balance != 0 && !has_free_edges(at));
    (open.map(|(_, at)| at).collect(), area)
}

#[test]
fn the_ground_is_watertight_across_tiles_of_different_detail() {
    for hilly in [false, true] {
        let (cracks, area) = cracks_and_area(&mesher(&town(hilly)));
        assert_eq!(cracks, [], "hilly: {hilly}");
        assert!((area - 300.0 * 300.0).abs() < 0.1, "{area}");
    }
}

#[test]
#[ignore = "needs FLANEUR_CORPUS"]
fn real_districts_have_valid_triangles_and_a_watertight_ground() {
    let corpus = std::path::PathBuf::from(std::env::var_os("FLANEUR_CORPUS").unwrap());
    for (map, elevation) in [
        ("it_rome_esquilino", None),
        ("fi_helsinki", None),
        ("mc_monaco", Some("monaco_srtm3.asc")),
    ] {
        let mut options = flaneur_import::Options::default();
        options.elevation = elevation.map(|name| corpus.join("elevation").join(name));
        let imported = flaneur_import::import(
            &[corpus.join(format!("osm/districts/{map}.osm.pbf"))],
            &options,
        );
        let mesher = mesher(&imported.unwrap().plan);
        let (cracks, _) = cracks_and_area(&mesher);
        assert!(
            cracks.is_empty(),
            "{map}: {} cracks, as at {:?}",
            cracks.len(),
            &cracks[..cracks.len().min(8)]
        );
        for tile in mesher.keys().map(|key| mesher.tile(key, Detail::High)) {
            Layer::ALL.iter().for_each(|&layer| assert_valid(tile.layer(layer)));
        }
    }
}

#[test]
fn every_roof_on_every_footprint_shows_only_its_outside_and_is_as_high_as_planned() {
    for (footprint, roof) in
        footprints().iter().flat_map(|footprint| ROOFS.map(|roof| (footprint, roof)))
    {
        let mut plan = Plan::default();
        let mut building = Building::new(footprint.clone(), 15.0);
        building.roof = roof;
        plan.add(building);
        let mesher = mesher(&plan);
        for &detail in Detail::ALL {
            let triangles = triangles(&tiles(&mesher, detail), Layer::Buildings);
            let mut hits = 0;
            for ray in (0..600).map(f64::from) {
                let target = DVec3::new(
                    (ray * 0.618).fract() * 30.0,
                    (ray * 0.414).fract() * 26.0,
                    0.5 + (ray * 0.732).fract() * 14.0,
                );
                let back = DVec2::from_angle(ray).extend((ray * 0.277).fract() * 1.5).normalize();
                if let Some((distance, front)) = cast(&triangles, target + back * 80.0, -back) {
                    let at = target + back * (80.0 - distance);
                    assert!(front || at.z < 0.0, "{roof:?} {detail:?}: an inside shows at {at}");
                    hits += 1;
                }
            }
            assert!(hits > 100);
            let top = triangles.iter().flatten().map(|corner| corner.z).fold(0.0, f64::max);
            assert!(detail != Detail::Low || (top - 15.0).abs() < 0.01, "{roof:?}: {top}");
        }
    }
}

#[test]
fn a_kerb_is_a_step_high_and_drops_at_a_crossing_whose_stripes_lie_on_the_road() {
    let mut plan = Plan::default();
    let mut street = road(&[(-50.0, 0.0), (50.0, 0.0)], RoadClass::Residential);
    street.markers.push(Marker::new(DVec2::ZERO, MarkerKind::Crossing(CrossingKind::Zebra)));
    plan.add(street);
    let mesher = mesher(&plan);
    assert!(mesher.city().regions().iter().any(|region| region.kind == RegionKind::Crossing));
    let tiles = tiles(&mesher, Detail::Low);
    let height = |layer, x, y| {
        cast(&triangles(&tiles, layer), DVec3::new(x, y, 1.0), DVec3::NEG_Z)
            .map(|(distance, _)| 1.0 - distance)
    };
    let kerb =
        |x| height(Layer::Ground, x, 3.01).unwrap() - height(Layer::Ground, x, 2.99).unwrap();
    assert!(
        (0.1..0.16).contains(&kerb(20.0)) && (0.0..0.03).contains(&kerb(0.1)),
        "{} {}",
        kerb(20.0),
        kerb(0.1)
    );

    let paint: Vec<_> = (0..120)
        .filter_map(|step| height(Layer::Markings, 0.1, -2.975 + f64::from(step) * 0.05))
        .collect();
    assert!((50..=70).contains(&paint.len()), "half of a zebra is white");
    assert!(
        paint.iter().all(
            |paint| (0.005..0.02).contains(&(paint - height(Layer::Ground, 0.1, 0.2).unwrap()))
        )
    );
}

#[test]
fn one_sees_through_a_passage_and_under_a_bridge() {
    let mut plan = Plan::default();
    plan.add(Building::new(rectangle((-10.0, 0.0), (10.0, 12.0)), 15.0));
    let mut passage = road(&[(0.0, -20.0), (0.0, 30.0)], RoadClass::Footway);
    passage.structure = Structure::Passage;
    plan.add(passage);
    let mut bridge = road(&[(-60.0, 20.0), (60.0, 20.0)], RoadClass::Footway);
    (bridge.level, bridge.structure) = (1, Structure::Bridge);
    plan.add(bridge);
    let tiles = tiles(&mesher(&plan), Detail::Medium);
    let solid =
        [Layer::Buildings, Layer::Structures].map(|layer| triangles(&tiles, layer)).concat();
    assert_eq!(cast(&solid, DVec3::new(0.1, -15.0, 1.7), DVec3::Y), None);
    assert!(cast(&solid, DVec3::new(5.0, -15.0, 1.7), DVec3::Y).is_some());
    for (y, direction) in [(6.0, DVec3::Z), (6.0, DVec3::X), (20.1, DVec3::Z)] {
        assert!(
            cast(&solid, DVec3::new(0.1, y, 1.7), direction)
                .is_some_and(|(distance, front)| front && distance < 6.0),
            "{y} {direction}"
        );
    }
}

#[test]
fn an_edit_changes_the_fingerprints_of_the_tiles_that_it_changes_and_of_few_others() {
    let plan = town(false);
    let before = mesher(&plan);
    let (id, building) = plan.buildings().last().unwrap();
    let mut taller = building.clone();
    taller.height += 3.0;
    let edits = [
        Edit::replace(&plan, id, taller.into()),
        Edit::remove([id]),
        Edit::add(&plan, [Building::new(rectangle((28.0, 14.0), (36.0, 23.0)), 20.0).into()]),
        Edit::add(&plan, [road(&[(100.0, -120.0), (100.0, -90.0)], RoadClass::Service).into()]),
    ];
    for edit in edits {
        let mut edited = plan.clone();
        edited.apply(edit);
        let after = mesher(&edited);
        let (same, changed): (Vec<_>, Vec<_>) =
            after.keys().partition(|&key| before.fingerprint(key) == after.fingerprint(key));
        assert!((1..=3).contains(&changed.len()), "{changed:?}");
        for key in same {
            let [old, new] = [&before, &after].map(|mesher| mesher.tile(key, Detail::High));
            assert!(
                old.props == new.props
                    && Layer::ALL.iter().all(|&layer| old.layer(layer) == new.layer(layer))
            );
        }
    }
}

#[test]
fn a_placed_mesh_stands_where_the_plan_says_and_a_damaged_one_is_named() {
    let place = |content: &str| {
        let mut plan = Plan::default();
        let mut model =
            Model::new(Asset::new("spire.obj", content.as_bytes()), DVec2::new(30.0, 40.0));
        (model.scale, model.heading_deg) = (10.0, 90.0);
        plan.add(model);
        Mesher::new(City::build(&plan).unwrap())
    };
    let mesher = place("mtllib gone.mtl\nv 0 0 0\nv 0 1 0\nv 1 2 0\nf 1 2 3\n").unwrap();
    let mut props = tiles(&mesher, Detail::Low).into_iter().flat_map(|tile| tile.props);
    let prop =
        props.find(|prop| mesher.library().props[prop.mesh.0 as usize].name == "spire").unwrap();
    let tip = mesher.library().props[prop.mesh.0 as usize].bounds().max.as_dvec3();
    assert!(
        prop.placement
            .parent_from_object()
            .transform_point3(tip)
            .distance(DVec3::new(30.0, 50.0, 20.0))
            < 1e-4
    );
    assert!(
        place("v 0 0 zero")
            .err()
            .unwrap()
            .to_string()
            .starts_with("spire.obj: line 1: expected three numbers")
    );
}

#[test]
fn stairs_rise_evenly_through_a_well_in_the_upper_floor() {
    use flaneur_plan::{Connector, ConnectorKind};
    let mut plan = Plan::default();
    plan.settings.ground = false;
    for level in [0, 1] {
        let mut floor = Area::new(AreaKind::Square, rectangle((0., 0.), (20., 10.)));
        floor.level = level;
        plan.add(floor);
    }
    let ends = [DVec2::new(14.0, 5.0), DVec2::new(6.0, 5.0)];
    plan.add(Connector::new(ConnectorKind::Stairs, ends, 2.0, [1, 0]));
    let mesher = mesher(&plan);
    let tiles = tiles(&mesher, Detail::High);
    let all = [Layer::Ground, Layer::Structures].map(|layer| triangles(&tiles, layer)).concat();
    let storey = mesher.city().height_on(1, ends[0]);
    for x in [7.01, 10.01, 13.01] {
        let (distance, _) = cast(&all, DVec3::new(x, 5.1, 10.0), DVec3::NEG_Z).unwrap();
        assert!((10.0 - distance - storey * (x - 6.0) / 8.0).abs() < 0.1, "{x}: {distance}");
    }
    tiles.iter().for_each(|tile| assert_valid(tile.layer(Layer::Structures)));
}

#[test]
fn a_guard_rail_is_a_row_of_instanced_panels_from_end_to_end() {
    let mut plan = Plan::default();
    let line = points(&[(0., 0.), (6., 8.)]);
    plan.add(flaneur_plan::Barrier::new(flaneur_plan::BarrierKind::Rail, line));
    let mesher = mesher(&plan);
    let props = tiles(&mesher, Detail::Medium).into_iter().flat_map(|tile| tile.props);
    let panels: Vec<_> = props
        .filter(|it| mesher.library().props[it.mesh.0 as usize].name == "guard_rail")
        .collect();
    assert_eq!(panels.len(), 5);
    for placement in panels.iter().map(|panel| panel.placement) {
        let half = placement.rotation * (glam::Vec3::Y * placement.scale);
        assert!((half.abs() - glam::Vec3::new(0.6, 0.8, 0.0)).length() < 1e-4, "{half}");
        assert!(placement.translation.truncate().perp_dot(DVec2::new(0.6, 0.8)).abs() < 1e-3);
    }
}
