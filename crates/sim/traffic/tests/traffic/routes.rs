//! Route choice.

use flaneur_city::LinkId;
use flaneur_traffic::{Kind, Nobody, Traffic};

use crate::{ONCE, drive, position, roads, trip};

/// A straight road in three parts, with a longer bypass to the north of the middle part. The
/// arguments are extra RON fields for the middle part and for the first part.
pub fn bypassed(middle: &str, first: &str) -> Traffic {
    roads(&[
        &format!("Road(class: Tertiary, points: [(-200, 0), (0, 0)], {first})"),
        &format!(r#"Road(name: "Middle", class: Tertiary, points: [(0, 0), (300, 0)], {middle})"#),
        "Road(class: Tertiary, points: [(300, 0), (400, 0)])",
        "Road(class: Tertiary, points: [(0, 0), (0, 60), (300, 60), (300, 0)])",
    ])
}

pub fn takes_bypass(traffic: &mut Traffic, kind: Kind) -> bool {
    let trips = [(trip(traffic, kind, (-200.0, 0.0), (400.0, 0.0)).unwrap(), ONCE)];
    let mut is_on_bypass = false;
    let arrived = drive(traffic, &trips, 200.0, |_, all| {
        is_on_bypass |= all.iter().any(|it| position(it).y > 50.0)
    });
    assert_eq!(arrived, [1]);
    is_on_bypass
}

#[test]
fn a_banned_turn_and_an_access_rule_divert_only_the_vehicles_that_they_apply_to() {
    assert!(!takes_bypass(&mut bypassed("", ""), Kind::Car));
    assert!(takes_bypass(&mut bypassed("", "restrictions: [(at: (0, 0), to: 2)]"), Kind::Car));
    let mut traffic = bypassed("access: [(modes: [Truck], allowed: false, hours: (7, 19))]", "");
    assert!(takes_bypass(&mut traffic, Kind::Truck) && !takes_bypass(&mut traffic, Kind::Car));
    traffic.set_clock(22.0 * 3600.0);
    assert!(!takes_bypass(&mut traffic, Kind::Truck));
}

#[test]
fn a_car_takes_a_detour_when_a_street_closes_ahead_of_it() {
    let mut traffic = bypassed("", "");
    let links = traffic.network().city().links();
    let middle = LinkId::new(links.iter().position(|it| it.name.is_some()).unwrap());
    traffic
        .enter(&trip(&traffic, Kind::Car, (-200.0, 0.0), (400.0, 0.0)).unwrap(), &Nobody)
        .unwrap();
    drive(&mut traffic, &[], 3.0, |_, _| {});
    traffic.set_closed(&[middle], true);
    while !traffic.is_empty() {
        assert!(
            traffic.step(&Nobody).iter().all(|it| !it.is_diverted)
                && traffic.clock() < 12.1 * 3600.0
        );
    }
    assert!(traffic.passes().all(|(link, count)| link != middle || count == 0));
    traffic.set_closed(&[middle], false);
    assert!(!takes_bypass(&mut traffic, Kind::Car));
}

#[test]
fn new_trips_avoid_a_street_that_is_jammed() {
    let mut traffic = roads(&[
        "Road(class: Tertiary, points: [(-200, 0), (400, 0)], markers: [(at: (260, 0), kind: Crossing(Signalled))])",
        "Road(class: Tertiary, points: [(0, 0), (0, 90), (300, 90), (300, 0)])",
        r#"Signals(at: (260, 0), plans: [(stages: [(green: ["walk"], seconds: 80), (green: ["west", "east"], seconds: 10)])])"#,
    ]);
    let plan = |traffic: &Traffic| trip(traffic, Kind::Car, (-200.0, 0.0), (400.0, 0.0)).unwrap();
    let trips = [(plan(&traffic), 12.0)];
    drive(&mut traffic, &trips, 300.0, |_, all| {
        assert!(all.iter().all(|it| position(it).y < 50.0))
    });
    let (later, mut is_on_bypass) = ([(plan(&traffic), ONCE)], false);
    drive(&mut traffic, &later, 90.0, |_, all| {
        is_on_bypass |= all.iter().any(|it| position(it).y > 50.0)
    });
    assert!(is_on_bypass);
}

#[test]
fn a_tram_line_keeps_to_its_own_track_where_that_has_more_parts_than_the_other() {
    // Each part ends a little before one of the line's points.
    let ends = [0, 25, 75, 125, 175, 225, 275, 300];
    let part = |it: &[i32]| {
        format!(
            "Road(class: Tramway, name: \"{0}\", points: [({0}, 0), ({1}, 0)])",
            it[0] - 5,
            it[1] - 5
        )
    };
    let mut elements: Vec<String> = ends.windows(2).map(part).collect();
    elements.push("Road(class: Tramway, points: [(-5, 3.2), (295, 3.2)])".into());
    let traffic = roads(&elements.iter().map(String::as_str).collect::<Vec<_>>());
    let points = [-5.0, 40.0, 90.0, 140.0, 190.0, 240.0, 295.0].map(|x| glam::dvec2(x, 0.0));
    let mut line = flaneur_plan::TransitLine::new(flaneur_plan::Mode::Tram, points.into());
    line.stops = vec![points[3]];
    let stop = traffic.services(&line)[0].stops[0].at;
    assert!(stop.distance(points[3]) < 0.1, "{stop}");
}

#[test]
fn a_cycleway_with_corners_joins_the_streets_at_both_of_its_ends() {
    for (first_leg, step) in
        (20..70).step_by(5).flat_map(|leg| [20, 40, 50, 80].map(|it| (leg, it)))
    {
        let traffic = roads(&[
            "Road(class: Tertiary, points: [(-50, 0), (200, 0)])",
            "Road(class: Residential, points: [(-50, -100), (200, -100)])",
            &format!(
                "Road(class: Cycleway, points: [(0, 0), (0, -{first_leg}), ({step}, -{first_leg}), ({step}, -100)])"
            ),
        ]);
        for [from, to] in [[0.0, -100.0], [-100.0, 0.0]] {
            assert!(
                trip(&traffic, Kind::Bike, (-50.0, from), (-50.0, to)).is_some(),
                "{first_leg}, {step}"
            );
        }
    }
}
