use flaneur_geom::{DVec2, Polygon, polyline};
use flaneur_plan::{
    Barrier, BarrierKind, Building, Object, ObjectKind, Plan, Road, RoadClass, Side,
};

use crate::City;

fn random_point(rng: &mut fastrand::Rng) -> DVec2 {
    DVec2::new(rng.f64(), rng.f64()) * 150.0
}

#[test]
fn a_point_is_seen_exactly_when_no_opaque_border_of_the_whole_city_lies_between() {
    for seed in 0..4 {
        let (mut plan, mut rng) = (Plan::default(), fastrand::Rng::with_seed(seed));
        for kind in [BarrierKind::Wall, BarrierKind::Fence, BarrierKind::Hedge] {
            plan.add(Road::new(
                vec![random_point(&mut rng), random_point(&mut rng)],
                RoadClass::Residential,
                Side::Right,
            ));
            plan.add(Barrier::new(kind, vec![random_point(&mut rng), random_point(&mut rng)]));
        }
        for _ in 0..30 {
            let (centre, axis) = (random_point(&mut rng), DVec2::from_angle(rng.f64() * 6.0));
            plan.add(Building::new(
                Polygon::oriented_rectangle(centre, axis, DVec2::new(14.0, 8.0)),
                9.0,
            ));
        }
        let city = City::build(&plan).unwrap();
        let opaque = city.borders().iter().filter(|border| city.is_opaque(border));
        let walls: Vec<_> = opaque.flat_map(|border| polyline::segments(&border.points)).collect();
        for _ in 0..20 {
            let eye = random_point(&mut rng);
            let Some(sight) = city.sight(eye, 0, 70.0) else { continue };
            for _ in 0..300 {
                let point = eye + random_point(&mut rng) - 75.0;
                let is_clear =
                    walls.iter().all(|&wall| polyline::crossing([eye, point], wall).is_none());
                assert_eq!(
                    sight.sees(point),
                    is_clear && eye.distance(point) <= 70.0,
                    "seed {seed}: {eye} to {point}"
                );
                if city.extent().contains(point) {
                    assert_eq!(
                        city.is_in_view(eye, point, 0),
                        is_clear,
                        "seed {seed}: {eye} to {point}"
                    );
                }
                assert!(
                    !sight.sees(point)
                        || sight.regions().any(|region| Some(region) == city.region_at(point, 0))
                );
            }
        }
    }
}

#[test]
fn from_a_courtyard_one_sees_its_statue_and_reads_nothing_outside() {
    let square = |half: f64| Polygon::rectangle(DVec2::splat(-half), DVec2::splat(half));
    let (mut plan, mut block) = (Plan::default(), square(20.0));
    block.holes.push(square(10.0).outer);
    plan.add(Building::new(block, 12.0));
    plan.add(Road::new(
        vec![DVec2::new(-50.0, 30.0), DVec2::new(50.0, 30.0)],
        RoadClass::Primary,
        Side::Right,
    ));
    let statue = plan.add(Object::new(ObjectKind::Statue, DVec2::new(5.0, 5.0)));
    plan.add(Object::new(ObjectKind::Statue, DVec2::new(30.0, 0.0)));
    let city = City::build(&plan).unwrap();

    let sight = city.sight(DVec2::new(-3.0, 0.0), 0, 500.0).unwrap();
    assert!((sight.polygon().area() - 400.0).abs() < 0.01);
    assert_eq!(sight.objects().map(|object| city[object].element).collect::<Vec<_>>(), [statue]);
    // The yard and the statue's footprint are read; the building is seen as well.
    assert_eq!((sight.opened, sight.regions().count()), (2, 3));
    assert!(city.sight(DVec2::new(15.0, 0.0), 0, 500.0).is_none());
}
