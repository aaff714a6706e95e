//! Clash detection and ray casts on small plans whose results follow from geometry.

use flaneur_city::City;
use flaneur_geom::{DVec2, Polygon};
use flaneur_mesh::collision::{Solids, clashes};
use flaneur_plan::{
    Asset, Attribute, Building, ElementId, Model, Object, ObjectKind, Plan, Provenance, Road,
    RoadClass, Side, Structure,
};
use glam::DVec3;

fn road(points: &[(f64, f64)], class: RoadClass) -> Road {
    Road::new(points.iter().map(|&it| it.into()).collect(), class, Side::Right)
}

fn house(plan: &mut Plan) -> ElementId {
    plan.add(Building::new(Polygon::rectangle((20.0, 20.0).into(), (40.0, 40.0).into()), 12.0))
}

fn messages(plan: &Plan) -> Vec<(u64, String)> {
    let problems = clashes(&City::build(plan).expect("a sound plan")).expect("sound meshes");
    problems.into_iter().map(|it| (it.element.map_or(0, |id| id.0), it.message)).collect()
}

/// A pyramid 2 m wide and high.
fn monument(at: (f64, f64), lift: f64) -> Model {
    let obj =
        "v -1 0 -1\nv 1 0 -1\nv 1 0 1\nv -1 0 1\nv 0 2 0\nf 1 5 2\nf 2 5 3\nf 3 5 4\nf 4 5 1\n";
    let mut model = Model::new(Asset::new("monument.obj", obj.as_bytes()), at.into());
    model.lift = lift;
    model
}

#[test]
fn a_lamp_in_a_wall_clashes_and_one_beside_it_or_a_crown_against_it_does_not() {
    let mut plan = Plan::default();
    house(&mut plan);
    for (kind, at) in [
        (ObjectKind::Lamp, (25.0, 19.8)),
        (ObjectKind::Lamp, (30.0, 30.0)),
        (ObjectKind::Lamp, (30.0, 19.4)),
        (ObjectKind::Tree, (35.0, 19.0)),
    ] {
        plan.add(Object::new(kind, at.into()));
    }
    let expected = [
        (2, "the lamp stands in a wall of the building element/1"),
        (3, "the lamp stands inside the building element/1"),
    ];
    assert_eq!(messages(&plan), expected.map(|(id, text)| (id, text.to_owned())));
}

#[test]
fn a_landmark_clashes_with_the_road_only_below_the_height_of_a_lorry() {
    let mut plan = Plan::default();
    plan.add(road(&[(-60.0, 0.0), (60.0, 0.0)], RoadClass::Residential));
    for (at, lift) in
        [((0.0, 1.0), 0.0), ((10.0, 1.5), 1.0), ((20.0, 1.0), 4.5), ((30.0, 9.0), 0.0)]
    {
        plan.add(monument(at, lift));
    }
    let expected = "the mesh stands in the roadway of element/1".to_owned();
    assert_eq!(messages(&plan), [(2, expected.clone()), (3, expected)]);
}

#[test]
fn a_guessed_width_makes_no_clash_with_a_mapped_tree() {
    let mut plan = Plan::default();
    let mut street = road(&[(-60.0, 0.0), (60.0, 0.0)], RoadClass::Residential);
    street.provenance = Provenance::imported("way/1");
    street.provenance.guessed.insert(Attribute::Width);
    plan.add(street);
    for at in [(0.0, 2.0), (20.0, 0.3)] {
        let mut tree = Object::new(ObjectKind::Tree, at.into());
        tree.provenance = Provenance::imported("node/1");
        plan.add(tree);
    }
    assert_eq!(messages(&plan), [(3, "the tree stands in the roadway of way/1".to_owned())]);
}

#[test]
fn a_bridge_with_no_room_for_its_ramps_is_too_low() {
    let with_span = |half: f64| {
        let mut plan = Plan::default();
        plan.add(road(&[(-60.0, 0.0), (60.0, 0.0)], RoadClass::Residential));
        let mut bridge = road(&[(0.0, -half), (0.0, half)], RoadClass::Footway);
        (bridge.level, bridge.structure) = (1, Structure::Bridge);
        plan.add(bridge);
        // A path that crosses the road at grade holds both ends of the bridge at ground level.
        plan.add(road(&[(0.0, half), (3.0, half), (3.0, -half), (0.0, -half)], RoadClass::Footway));
        messages(&plan)
    };
    assert_eq!(with_span(80.0), []);
    let [(2, message)] = &with_span(4.0)[..] else { panic!("{:?}", with_span(4.0)) };
    assert!(message.ends_with("over element/1, which needs 4.0 m"), "{message}");
}

#[test]
fn a_height_that_is_set_too_near_to_a_crossing_road_holds_and_is_listed() {
    for (level, structure, height, expected) in [
        (1, Structure::Bridge, 3.0, "the bridge leaves 2.4 m over"),
        (1, Structure::Bridge, -3.0, "the bridge leaves 0.0 m over"),
        (-1, Structure::Tunnel, -2.0, "the tunnel leaves 1.4 m under"),
    ] {
        let mut plan = Plan::default();
        plan.add(road(&[(-60.0, 0.0), (60.0, 0.0)], RoadClass::Residential));
        let mut other = road(&[(0.0, -120.0), (0.0, 120.0)], RoadClass::Residential);
        (other.level, other.structure) = (level, structure);
        other.markers.push(flaneur_plan::Marker::new(
            (0.0, 0.0).into(),
            flaneur_plan::MarkerKind::Height(height),
        ));
        plan.add(other);
        assert!(
            messages(&plan).iter().any(|it| it.1.starts_with(expected)),
            "{:?}",
            messages(&plan)
        );
        let city = flaneur_city::City::build(&plan).unwrap();
        for y in [-4.0, 4.0] {
            assert!((city.height_on(level, (0.0, y).into()) - height).abs() < 0.3, "{height}");
        }
    }
}

#[test]
fn a_bus_sweeps_a_bollard_on_the_corner_and_not_one_along_the_kerb() {
    let mut plan = Plan::default();
    let main = road(&[(-60.0, 0.0), (0.0, 0.0), (60.0, 0.0)], RoadClass::Tertiary);
    let kerb: f64 =
        main.lanes[flaneur_plan::Lane::roadway(&main.lanes)].iter().map(|it| it.width / 2.0).sum();
    plan.add(main);
    plan.add(road(&[(0.0, 0.0), (0.0, -60.0)], RoadClass::Tertiary));
    // The middle of a rounded kerb lies r (1 - 1 / sqrt 2) from both of the kerb's lines.
    let corner = kerb + plan.settings.kerb_radius * (1.0 - 0.5_f64.sqrt()) + 0.1;
    for at in [DVec2::splat(-corner), DVec2::new(-30.0, -kerb - 0.2), DVec2::splat(-corner - 2.0)] {
        plan.add(Object::new(ObjectKind::Bollard, at));
    }
    let expected =
        "the bollard is in the swept path of a bus that turns from element/1 into element/2";
    assert_eq!(messages(&plan), [(3, expected.to_owned())]);
}

#[test]
fn a_ray_names_the_first_thing_that_it_meets() {
    let mut plan = Plan::default();
    let (house, street) =
        (house(&mut plan), plan.add(road(&[(-60.0, 0.0), (200.0, 0.0)], RoadClass::Residential)));
    let (lamp, mesh) = (
        plan.add(Object::new(ObjectKind::Lamp, (30.0, 15.0).into())),
        plan.add(monument((60.0, 30.0), 0.0)),
    );
    let solids = Solids::new(City::build(&plan).unwrap().into()).unwrap();
    let cast = |from: [f64; 3], direction| {
        solids.cast(from.into(), direction).map(|hit| (hit.element, hit.point))
    };
    let (wall, at) = cast([31.0, -500.0, 5.0], DVec3::Y).unwrap();
    assert!(wall == Some(house) && (at.y - 20.0).abs() < 0.5, "{at}");
    assert_eq!(cast([30.0, -500.0, 2.0], DVec3::Y).unwrap().0, Some(lamp));
    assert_eq!(cast([150.0, 1.0, 300.0], DVec3::NEG_Z).unwrap().0, Some(street));
    let (top, at) = cast([60.0, 30.5, 9.0], DVec3::NEG_Z).unwrap();
    assert!(top == Some(mesh) && (at.z - 1.0).abs() < 1e-3, "{at}");
    assert_eq!(cast([30.0, 30.0, 30.0], DVec3::Z), None);
}

#[test]
fn a_deck_through_a_house_or_a_tree_is_listed_and_one_over_a_shed_is_not() {
    let mut plan = Plan::default();
    let mut bridge = road(&[(30.0, -150.0), (30.0, 150.0)], RoadClass::Residential);
    (bridge.level, bridge.structure, bridge.storey) = (1, Structure::Bridge, Some(1.5));
    plan.add(bridge);
    let (house, tree) =
        (house(&mut plan), plan.add(Object::new(ObjectKind::Tree, (30.0, 70.0).into())));
    plan.add(Building::new(Polygon::rectangle((20.0, -20.0).into(), (40.0, -10.0).into()), 3.0));
    let expected = [
        (house.0, "the deck of element/1 runs into the building".to_owned()),
        (tree.0, "the tree has no room under the deck of element/1".to_owned()),
    ];
    assert_eq!(messages(&plan), expected);
}

#[test]
fn a_passage_is_open_in_the_mesh_at_any_bearing() {
    for step in 0..12 {
        let (mut plan, ahead) = (Plan::default(), DVec2::from_angle(0.13 + 0.26 * f64::from(step)));
        plan.add(Building::new(
            Polygon::oriented_rectangle(DVec2::ZERO, ahead, DVec2::new(16.0, 40.0)),
            12.0,
        ));
        // The passage ends 2 cm inside each wall.
        for pair in [-30.0, -7.98, 7.98, 30.0].windows(2) {
            let mut path =
                road(&[pair[0], pair[1]].map(|it| (ahead * it).into()), RoadClass::Footway);
            path.structure =
                if pair[0] * pair[1] < 0.0 { Structure::Passage } else { Structure::Open };
            plan.add(path);
        }
        let solids = Solids::new(City::build(&plan).unwrap().into()).unwrap();
        let (eye, direction) = ((ahead * -20.0).extend(1.5), ahead.extend(0.0));
        assert!(solids.cast(eye, direction).is_none(), "step {step}");
    }
}
