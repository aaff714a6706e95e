//! The names that docs/reference/library.md and docs/explanation/walking.md show, used as a program of 0.1.0 would. This
//! file must keep compiling as it is.

#![cfg(test)]

use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_plan::{Area, AreaKind, Plan};
use glam::{DVec2, Vec3, dvec2};

fn square() -> Arc<City> {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, Polygon::rectangle(DVec2::ZERO, DVec2::splat(40.0))));
    City::build(&plan).unwrap().into()
}

#[test]
fn a_city_is_opened_simulated_and_measured() {
    let city = Arc::new(flaneur_pipeline::open("demo").unwrap().build(&|_, _| {}).unwrap());
    let mut options = flaneur_sim::Options::default();
    (options.people, options.wanderers) = (Some(10), 5);
    let mut simulation: flaneur_sim::Simulation =
        flaneur_pipeline::simulate(city, &options).unwrap();
    simulation.tick();
    assert_eq!(simulation.snapshot().people.len(), 15);

    let mut run = flaneur_study::Run::measured(square(), &options).unwrap();
    run.finish();
    assert!(run.figures().get("travel_s.mean").is_some());
}

#[test]
fn a_walk_is_planned_and_walked() {
    let navigation = flaneur_nav::Navigation::new(square()).unwrap();
    let [from, to] =
        [5.0, 35.0].map(|x| navigation.surface().locate(dvec2(x, 20.0), None, 1.0).unwrap());
    let route = navigation.route(from, to, flaneur_nav::Temperament::ORDINARY).unwrap();
    assert!((navigation.path(from, &route).unwrap().length - 30.0).abs() < 0.01);
    let trip = flaneur_crowd::Trip::new(&navigation, from, route).unwrap();
    let mut crowd = flaneur_crowd::Crowd::new(navigation.into());
    crowd.add(trip);
    assert_eq!((0..300).map(|_| crowd.step().len()).sum::<usize>(), 1);
}

#[test]
fn a_city_gives_its_skeletons_its_sight_and_its_triangles() {
    let (city, middle) = (square(), DVec2::splat(20.0));
    let region = city.region_at(middle, 0).unwrap();
    assert!(city.visibility_graph(region).unwrap().shortest(DVec2::ONE, middle).is_some());
    assert!(!city.voronoi(region).unwrap().edges().is_empty());
    assert!(city.sight(middle, 0, 10.0).unwrap().sees(middle + DVec2::X));
    assert!(flaneur_mesh::Mesher::new(&*city).unwrap().keys().next().is_some());

    let corners = vec![Vec3::ZERO, Vec3::X, Vec3::Z];
    let tree = flaneur_collide::Tree::new(corners, vec![[0, 1, 2]], Default::default()).unwrap();
    assert!(tree.cast(Vec3::new(0.2, -1.0, 0.2), Vec3::Y).is_some());
}
