//! Walkers share the corridors of their legs, and get what a search of their own would find.
#![cfg(test)]

use std::collections::HashSet;
use std::sync::Arc;

use flaneur_city::City;
use flaneur_geom::Polygon;
use flaneur_nav::{
    ClosureArea, Corridor, Navigation, Obstacle, ObstacleId, Route, Spot, Temperament,
};
use flaneur_plan::{Area, AreaKind, Plan, Road, RoadClass, Side};
use glam::{DVec2, dvec2};

const WEST: DVec2 = dvec2(2.0, 5.0);
const EAST: DVec2 = dvec2(28.0, 5.0);
const NEAR_DOOR: DVec2 = dvec2(15.0, 5.0);

/// Two rooms, joined by a door straight between `WEST` and `EAST` and by one 6 m to the north. The
/// near door is a closure area.
fn two_doors() -> Navigation {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    let rooms = [[0.0, 0.0, 14.0, 14.0], [16.0, 0.0, 30.0, 14.0]];
    let doors = [[14.0, 4.5, 16.0, 5.5], [14.0, 10.5, 16.0, 11.5]];
    for [west, south, east, north] in rooms.into_iter().chain(doors) {
        let outline = Polygon::rectangle(dvec2(west, south), dvec2(east, north));
        let kind = if north - south < 2.0 { AreaKind::Park } else { AreaKind::Square };
        plan.add(Area::new(kind, outline));
    }
    let city = Arc::new(City::build(&plan).unwrap());
    let door = ClosureArea::new(vec![city.region_at(NEAR_DOOR, 0).unwrap()]);
    Navigation::with_closure_areas(city, vec![door]).unwrap()
}

fn spot(navigation: &Navigation, point: DVec2) -> Spot {
    navigation.surface().locate(point, None, 0.0).unwrap()
}

fn shared(navigation: &Navigation) -> Corridor {
    let [from, to] = [WEST, EAST].map(|point| spot(navigation, point));
    navigation.shared_corridor(from, to, Temperament::ORDINARY).unwrap()
}

fn takes_the_near_door(navigation: &Navigation) -> bool {
    let (surface, corridor) = (navigation.surface(), shared(navigation));
    let points = (0..100_u8).map(|n| corridor.spot_along(surface, 0.5, f32::from(n) / 100.0));
    points.map(|it| surface.point(it.at)).any(|it| it.distance(NEAR_DOOR) < 1.0)
}

#[test]
fn a_shared_corridor_follows_a_closure_and_its_end() {
    let mut navigation = two_doors();
    assert!(takes_the_near_door(&navigation));
    let before = navigation.clone();
    navigation.set_closed(0, true);
    assert!(!takes_the_near_door(&navigation) && takes_the_near_door(&before));
    navigation.set_closed(0, false);
    assert!(takes_the_near_door(&navigation));
}

#[test]
fn a_shared_corridor_goes_round_a_new_obstacle() {
    let mut navigation = two_doors();
    assert!(takes_the_near_door(&navigation));
    let barrier = Obstacle::new(Polygon::rectangle(dvec2(14.5, 4.0), dvec2(15.5, 6.0)), 0);
    navigation.set_obstacles([(ObstacleId(1), Some(barrier))].into());
    assert!(!takes_the_near_door(&navigation));
}

#[test]
fn a_shared_corridor_avoids_a_long_queue_while_it_lasts() {
    let mut navigation = two_doors();
    let (corridor, waiting) = (shared(&navigation), spot(&navigation, dvec2(13.0, 5.0)));
    let held_up = (waiting, navigation.bottleneck(&corridor, 0, waiting.at));
    for (people, is_taken) in [(200, false), (4, true), (300, false), (0, true)] {
        let congestion = navigation.count_congestion(std::iter::repeat_n(held_up, people));
        navigation.set_congestion(congestion);
        assert_eq!(takes_the_near_door(&navigation), is_taken, "{people} people");
    }
}

#[test]
fn routes_that_begin_anywhere_on_a_street_have_the_same_waypoints_farther_on() {
    let mut plan = Plan::default();
    let line = vec![DVec2::ZERO, dvec2(1500.0, 0.0)];
    plan.add(Road::new(line, RoadClass::Footway, Side::Right));
    let navigation = Navigation::new(Arc::new(City::build(&plan).unwrap())).unwrap();
    let route = |x: u8| {
        let [from, to] =
            [10.0 + 7.0 * f64::from(x), 1490.0].map(|x| spot(&navigation, dvec2(x, 0.0)));
        navigation.route(from, to, Temperament::ORDINARY).unwrap()
    };
    let farther_on = |route: Route| -> Vec<Spot> {
        let spots = route.waypoints().map(|it| it.spot);
        spots.filter(|it| navigation.surface().point(it.at).x > 700.0).collect()
    };
    let different: HashSet<_> = (0..30).map(route).map(farther_on).collect();
    assert_eq!(different.len(), 1);
    assert!(different.iter().all(|waypoints| waypoints.len() > 800 / 100));
}
