//! The town's own demand: where its trips go, and how many are under way.

use std::collections::BTreeMap;
use std::path::Path;

use flaneur_geom::LonLat;
use flaneur_plan::Plan;
use glam::{DVec2, dvec2};

use crate::{play, run_until, try_to_play, watch};

fn plan(elements: &[String]) -> Plan {
    let elements: String = (1..).zip(elements).map(|(id, it)| format!("{id}: {it},")).collect();
    Plan::from_ron(&format!("(version: 1, elements: {{{elements}}})"), Path::new("test.ron"))
        .unwrap()
}

/// A street along `y` from -400 to 400, with 50 houses on its north side.
fn row_of_houses(y: f64) -> Vec<String> {
    let house = |n: u8| {
        let (x, y) = (-400.0 + 16.0 * f64::from(n), y + 6.0);
        let outline = [(x, y), (x + 12.0, y), (x + 12.0, y + 10.0), (x, y + 10.0)];
        format!("Building(function: House, height: 6.4, outline: (outer: {outline:?}))")
    };
    let street = format!("Road(class: Residential, points: [(-400, {y}), (400, {y})])");
    (0..50).map(house).chain([street]).collect()
}

fn venue(kind: &str, at: DVec2, floor: f64) -> String {
    format!("Venue(kind: {kind}, at: ({}, {}), floor_area: {floor})", at.x, at.y)
}

/// The first and the last position of each person who sets out and arrives within `seconds`.
fn trips(plan: &Plan, fields: &str, seconds: f64) -> Vec<[DVec2; 2]> {
    let (mut simulation, mut ends) = (play(plan, fields), BTreeMap::new());
    let earlier: Vec<u32> = simulation.people().map(|it| it.id).collect();
    watch(&mut simulation, seconds, |_, people| {
        for person in people {
            let at = person.position.truncate();
            ends.entry(person.id).or_insert([at; 2])[1] = at;
        }
    });
    for id in earlier.into_iter().chain(simulation.people().map(|it| it.id)) {
        ends.remove(&id);
    }
    ends.into_values().collect()
}

fn count_near(trips: &[[DVec2; 2]], end: usize, at: DVec2) -> usize {
    trips.iter().filter(|it| it[end].distance(at) < 15.0).count()
}

#[test]
fn daily_demand_starts_with_as_many_people_as_it_later_has() {
    let mut elements = row_of_houses(0.0);
    elements.push(
        "Area(kind: Park, outline: (outer: [(-100, -90), (100, -90), (100, -5), (-100, -5)]))"
            .into(),
    );
    let mut simulation = play(&plan(&elements), "daily: (scale: 250)");
    let at_start = simulation.people().len() as f64;
    let later = [900.0, 1200.0, 1500.0].map(|seconds| {
        run_until(&mut simulation, seconds);
        simulation.people().len() as f64
    });
    let mean = later.iter().sum::<f64>() / 3.0;
    assert!(mean > 200.0 && (at_start / mean - 1.0).abs() < 0.2, "{at_start} and then {later:?}");
}

#[test]
fn a_shop_draws_more_people_than_its_floor_would_as_a_home() {
    let (shop, house) = (dvec2(6.0, 8.0), dvec2(-106.0, 8.0));
    let mut elements = row_of_houses(0.0);
    elements.push(venue("Shop", shop, 240.0));
    let trips = trips(&plan(&elements), "daily: (scale: 40)", 900.0);
    let [to_shop, to_house] = [shop, house].map(|at| count_near(&trips, 1, at));
    assert!(to_shop > 30 && to_shop > 5 * to_house, "{to_shop} and {to_house}");
}

#[test]
fn commuters_come_from_the_station_in_the_morning_and_go_back_in_the_evening() {
    let (station, office) = (dvec2(-60.0, -4.5), dvec2(60.0, -8.0));
    let mut elements = row_of_houses(0.0);
    elements.push(format!("Object(kind: SubwayEntrance, at: ({}, -9))", station.x));
    elements.push(venue("Office", office, 50_000.0));
    let between = |start: &str| {
        let trips = trips(&plan(&elements), &format!("start: {start:?}, daily: (scale: 5)"), 900.0);
        [[station, office], [office, station]].map(|[from, to]| {
            trips
                .iter()
                .filter(|it| it[0].distance(from) < 15.0 && it[1].distance(to) < 15.0)
                .count()
        })
    };
    let [morning, evening] = ["08:00", "17:00"].map(between);
    assert!(
        morning[0] > 5 * (morning[1] + 1) && evening[1] > 5 * (evening[0] + 1),
        "{morning:?} {evening:?}"
    );

    let arriving = |day: &str| {
        let fields = format!(r#"start: "08:00", day: {day}, daily: (scale: 5)"#);
        count_near(&trips(&plan(&elements), &fields, 600.0), 1, office)
    };
    assert!(2 * arriving("Sunday") < arriving("Monday"));
}

#[test]
fn distance_is_measured_along_the_streets_and_not_across_the_river() {
    let mut elements = [row_of_houses(0.0), row_of_houses(60.0)].concat();
    elements.push("Road(class: Residential, points: [(400, 0), (400, 60)])".into());
    elements.push(
        "Area(kind: Water, outline: (outer: [(-600, 20), (390, 20), (390, 50), (-600, 50)]))"
            .into(),
    );
    let mut plan = plan(&elements);
    plan.settings.extent =
        Some(flaneur_geom::Bounds::new(dvec2(-450.0, -50.0), dvec2(450.0, 120.0)));
    let mut simulation = play(&plan, "daily: (scale: 1000)");
    let mut newest = simulation.people().map(|it| it.id).max();
    let mut all = Vec::new();
    while simulation.time() < 200.0 {
        simulation.tick();
        let new = simulation.people().filter(|it| Some(it.id) > newest && it.position.x < -100.0);
        all.extend(new.filter_map(|person| {
            Some((person.position.y > 30.0) != (simulation.route(person.id)?.last()?.y > 30.0))
        }));
        newest = newest.max(simulation.people().map(|it| it.id).max());
    }
    // As the crow flies, half of their destinations are on the other bank.
    let across = all.iter().filter(|&&it| it).count();
    assert!(all.len() > 50 && 4 * across < all.len(), "{across} of {}", all.len());
}

#[test]
fn a_visitor_stays_in_the_park_and_then_walks_home() {
    let mut elements = row_of_houses(0.0);
    elements.push(
        "Area(kind: Park, outline: (outer: [(-60, -70), (60, -70), (60, -5), (-60, -5)]))".into(),
    );
    let fields = r#"daily: (functions: {"park": (trips: 10)})"#;
    let (mut simulation, mut visits) = (play(&plan(&elements), fields), BTreeMap::new());
    let earlier: Vec<u32> = simulation.people().map(|it| it.id).collect();
    watch(&mut simulation, 1800.0, |_, people| {
        for person in people.iter().filter(|it| !earlier.contains(&it.id)) {
            let at = person.position.truncate();
            let (_, last, rested) = visits.entry(person.id).or_insert((at, at, 0.0));
            (*last, *rested) = (at, *rested + 0.1 * f64::from(person.is_resting && at.y < -5.0));
        }
    });
    simulation.people().for_each(|person| _ = visits.remove(&person.id));
    visits.retain(|_, (.., rested)| *rested > 0.0);
    assert!(visits.len() >= 5, "{visits:?}");
    assert!(
        visits.values().all(|(first, last, rested)| first.distance(*last) < 2.0 && *rested > 100.0)
    );
}

#[test]
fn a_park_with_opening_hours_is_visited_only_while_it_is_open() {
    let mut elements = row_of_houses(0.0);
    elements.push(
        "Area(kind: Park, outline: (outer: [(-60, -70), (60, -70), (60, -5), (-60, -5)]),
            access: [(modes: [Foot], allowed: false, days: [Sunday])])"
            .into(),
    );
    let visitors = |day: &str| {
        let fields = format!(r#"day: {day}, daily: (functions: {{"park": (trips: 10)}})"#);
        let mut simulation = play(&plan(&elements), &fields);
        run_until(&mut simulation, 600.0);
        assert_eq!(simulation.summary().impossible, 0);
        simulation.people().filter(|it| it.position.y < -6.0 && it.position.x.abs() < 60.0).count()
    };
    assert!(visitors("Saturday") >= 5);
    assert_eq!(visitors("Sunday"), 0);
}

#[test]
fn a_real_place_has_its_daily_trips_unless_a_number_is_given() {
    let mut plan =
        plan(&[row_of_houses(0.0), vec![venue("Shop", dvec2(6.0, 8.0), 30_000.0)]].concat());
    let population = |plan: &Plan, fields: &str| play(plan, fields).people().len();
    assert_eq!(population(&plan, r#"start: "03:00""#), 4 * 51);
    plan.settings.origin = Some(LonLat { lon: 5.0, lat: 45.0 });
    let [night, noon] = [r#"start: "03:00""#, ""].map(|fields| population(&plan, fields));
    assert!(noon > 3 && 5 * night < noon, "{night} and {noon}");
    assert_eq!(population(&plan, "people: 30"), 30);
}

#[test]
fn a_place_in_degrees_is_where_its_metres_are() {
    let mut plan = plan(&row_of_houses(0.0));
    // At 45° north, a thousandth of a degree of longitude is 78.85 m.
    let fields = r#"places: {"a": (at: (lon: 5.001, lat: 45)), "b": (at: (0, 4))},
        sources: [(from: "a", to: "b", count: 1, rate: 1)]"#;
    let error = try_to_play(&plan, fields).err().unwrap().to_string();
    assert!(error.contains("no place on Earth"), "{error}");
    plan.settings.origin = Some(LonLat { lon: 5.0, lat: 45.0 });
    let [[from, _]] = trips(&plan, fields, 200.0)[..] else { panic!() };
    assert!(from.distance(dvec2(78.85, 0.0)) < 0.5, "{from}");
    let swapped = fields.replace("lon: 5.001, lat: 45", "lon: 45, lat: 5");
    assert!(try_to_play(&plan, &swapped).err().unwrap().to_string().contains("swapped"));
}
