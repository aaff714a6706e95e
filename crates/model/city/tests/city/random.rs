//! What must hold for any plan, tried on seeded random ones that straddle the edges of chunks.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use flaneur_city::{City, CityBuilder, Closure, RegionId};
use flaneur_geom::{Bounds, DVec2, GridPoint, Polygon, overlay, polyline, to_millimetre};
use flaneur_plan::{
    Area, AreaKind, Barrier, BarrierKind, Building, Element, ElementId, Object, ObjectKind, Plan,
    Road, RoadClass, Side, Structure,
};
use geo::Validation;

use crate::{assert_near, build};

const REACH: f64 = 140.0;

fn place(rng: &mut Rng, reach: f64) -> DVec2 {
    let point = (DVec2::new(rng.f64(), rng.f64()) * 2.0 - 1.0) * reach;
    // Round coordinates make edges coincide and corners touch.
    if rng.bool() { (point / 10.0).round() * 10.0 } else { to_millimetre(point) }
}

fn chain(rng: &mut Rng, count: usize, step: f64) -> Vec<DVec2> {
    let start = place(rng, REACH - 30.0);
    (0..count).map(|_| to_millimetre(start + place(rng, step))).collect()
}

fn element(rng: &mut Rng) -> Element {
    use RoadClass::*;
    let count = rng.usize(2..5);
    match rng.u8(0..10) {
        0..5 => {
            let classes = [Primary, Secondary, Residential, Service, Footway, Cycleway, Tramway];
            let mut road = Road::new(
                chain(rng, count, 90.0),
                classes[rng.usize(..classes.len())],
                Side::Right,
            );
            road.smooth = rng.bool();
            if rng.u8(0..6) == 0 {
                (road.level, road.structure) = (1, Structure::Bridge);
            }
            road.into()
        }
        5 | 6 => Building::new(Polygon::new(chain(rng, count + 2, 25.0)), 10.0).into(),
        7 => {
            let kind = [AreaKind::Park, AreaKind::Water, AreaKind::Square][rng.usize(..3)];
            let mut area = Area::new(kind, Polygon::new(chain(rng, count + 2, 50.0)));
            area.fence = rng.bool().then_some(BarrierKind::Hedge);
            area.into()
        }
        8 => Barrier::new(BarrierKind::Wall, chain(rng, count, 40.0)).into(),
        _ => Object::new(ObjectKind::Bench, place(rng, REACH)).into(),
    }
}

fn plan_of(elements: &[Element]) -> Plan {
    let mut plan = Plan::default();
    plan.settings.extent = Some(Bounds::around(DVec2::ZERO, REACH));
    elements.iter().for_each(|element| _ = plan.add(element.clone()));
    plan
}

/// Runs a check on the elements of each of some plans.
fn for_random_plans(check: impl Fn(&mut Rng, Vec<Element>)) {
    let count = std::env::var("FLANEUR_SEEDS").map_or(40, |count| count.parse().expect("a number"));
    for seed in 0..count {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let elements = (0..rng.usize(4..30)).map(|_| element(&mut rng)).collect();
        check(&mut rng, elements);
    }
}

fn is_valid(polygon: &Polygon) -> bool {
    // In whole millimetres, a corner that lies on an edge does so exactly.
    let ring = |ring: &Vec<DVec2>| ring.iter().map(|it| (*it * 1e3).round().to_array()).collect();
    geo::Polygon::new(ring(&polygon.outer), polygon.holes.iter().map(ring).collect()).is_valid()
}

#[test]
fn regions_are_valid_apart_and_cover_the_ground() {
    for_random_plans(|_, elements| {
        let city = build(&plan_of(&elements));
        assert!(city.regions().iter().all(|region| is_valid(&region.polygon)));
        let keys: BTreeSet<&str> = city.regions().iter().map(|it| it.key.as_str()).collect();
        assert_eq!(keys.len(), city.regions().len());
        let area = |polygons: &[Polygon]| polygons.iter().map(Polygon::area).sum::<f64>();
        let [ground, above] = [0, 1].map(|level| {
            let regions = city.regions().iter().filter(|region| region.level == level);
            let polygons: Vec<Polygon> = regions.map(|region| region.polygon.clone()).collect();
            assert_near(area(&polygons), area(&overlay::union(&polygons)), 1e-3);
            polygons
        });
        // A ramp too low to pass under takes the place of the ground.
        let ramps = overlay::difference(&above, &ground);
        // Where the edges of two levels cross, the overlay rounds to the millimetre.
        let rounding: f64 =
            ramps.iter().flat_map(Polygon::edges).map(|[a, b]| a.distance(b) * 1e-3).sum();
        assert_near(area(&ground) + area(&ramps), 4.0 * REACH * REACH, 1e-3 + rounding);
    });
}

#[test]
fn a_border_is_an_edge_of_the_regions_on_both_its_sides() {
    for_random_plans(|_, elements| {
        let city = build(&plan_of(&elements));
        let mut owners = BTreeMap::new();
        for (index, region) in city.regions().iter().enumerate() {
            let edges = region.polygon.edges().map(|edge| edge.map(GridPoint::nearest));
            owners.extend(edges.map(|edge| ((edge, region.level), RegionId::new(index))));
        }
        let mut perimeters = vec![0.0; city.regions().len()];
        for border in city.borders().iter().filter(|border| border.right != Some(border.left)) {
            let is_cut = matches!(border.closure, Some(Closure::Door(_) | Closure::Facade));
            for [a, b] in polyline::segments(&border.points) {
                for (side, edge) in [(Some(border.left), [a, b]), (border.right, [b, a])] {
                    let Some(side) = side else { continue };
                    let owner = owners.get(&(edge.map(GridPoint::nearest), city[side].level));
                    assert!(owner == Some(&side) || is_cut, "{edge:?} of {}", city[side].key);
                    perimeters[side.index()] += a.distance(b);
                }
            }
        }
        for (region, found) in city.regions().iter().zip(perimeters) {
            assert_near(found, region.polygon.edges().map(|[a, b]| a.distance(b)).sum(), 0.01);
        }
    });
}

/// What lies where, without the ids that come from the order of the plan.
fn ground(city: &City) -> BTreeSet<(i8, &'static str, BTreeSet<GridPoint>)> {
    let corners = |polygon: &Polygon| polygon.edges().map(|it| GridPoint::nearest(it[0])).collect();
    city.regions().iter().map(|it| (it.level, it.kind.name(), corners(&it.polygon))).collect()
}

#[test]
fn the_order_of_the_elements_does_not_matter() {
    for_random_plans(|rng, mut elements| {
        let first = ground(&build(&plan_of(&elements)));
        rng.shuffle(&mut elements);
        let second = ground(&build(&plan_of(&elements)));
        let differing = first.symmetric_difference(&second);
        let differing: Vec<_> = differing.map(|it| (it.1, it.2.len(), it.2.first())).collect();
        assert_eq!(differing, []);
    });
}

#[test]
fn a_rebuild_after_an_edit_equals_a_full_build() {
    for_random_plans(|rng, elements| {
        let (mut plan, mut builder) = (plan_of(&elements), CityBuilder::default());
        builder.build(&plan).unwrap();
        for _ in 0..2 {
            let id = ElementId(rng.u64(1..=elements.len() as u64));
            *plan.get_mut(id).unwrap() = element(rng);
            let (again, whole) = (builder.build(&plan).unwrap(), build(&plan));
            assert!(again.regions() == whole.regions() && again.borders() == whole.borders());
            assert!(again.links() == whole.links() && again.junctions() == whole.junctions());
            assert!(again.doors() == whole.doors() && again.crossings() == whole.crossings());
        }
    });
}

#[test]
fn an_edit_far_away_cuts_few_chunks_and_changes_no_id() {
    for_random_plans(|_, elements| {
        let (mut plan, mut builder) = (plan_of(&elements), CityBuilder::default());
        plan.settings.extent = Some(Bounds::around(DVec2::ZERO, 700.0));
        let before = builder.build(&plan).unwrap();
        plan.add(Building::new(crate::rectangle((600.0, 600.0), (620.0, 620.0)), 9.0));
        let after = builder.build(&plan).unwrap();
        assert_eq!(builder.chunks_cut(), (1, 49));
        let keys: BTreeSet<&str> = after.regions().iter().map(|it| it.key.as_str()).collect();
        assert!(before.regions().iter().all(|region| keys.contains(region.key.as_str())));
    });
}
