//! Driving along a road: speed limits, car following, overtaking and rails.

use flaneur_traffic::{Kind, Nobody, Pedestrian, People, Traffic};
use glam::DVec2;

use crate::{ONCE, drive, position, roads, trip};

pub const TWO_LANES: &str = "Road(class: Primary, points: [(0, 0), (900, 0)], lanes: [
    (kind: Car, width: 3.25, direction: Forward, marking: Dashed), (kind: Car, width: 3.25, direction: Forward)])";

#[test]
fn a_car_has_slowed_to_a_lower_limit_when_it_gets_there() {
    let mut traffic = roads(&[
        "Road(class: Tertiary, speed_kmh: 72, points: [(0, 0), (400, 0)])",
        "Road(class: Tertiary, speed_kmh: 18, points: [(400, 0), (500, 0)])",
    ]);
    let trips = [(trip(&traffic, Kind::Car, (0.0, 0.0), (500.0, 0.0)).unwrap(), ONCE)];
    let mut fastest = [0.0_f32; 2];
    let arrived = drive(&mut traffic, &trips, 70.0, |_, all| {
        for car in all {
            let part = &mut fastest[usize::from(position(car).x > 400.0)];
            *part = part.max(car.speed);
        }
    });
    assert_eq!(arrived, [1]);
    assert!((fastest[0] - 20.0).abs() < 0.1 && (fastest[1] - 5.0).abs() < 0.5, "{fastest:?}");
}

#[test]
fn a_car_passes_a_slow_truck_where_the_line_is_dashed_and_follows_it_where_it_is_solid() {
    for (marking, passes) in [("Dashed", true), ("Solid", false)] {
        let mut traffic = roads(&[&TWO_LANES.replace("Dashed", marking)]);
        let whole = |kind| trip(&traffic, kind, (0.0, 0.0), (900.0, 0.0)).unwrap();
        let (truck, car) = (whole(Kind::Truck).with_speed_factor(0.5), whole(Kind::Car));
        // The first car takes the free lane, so that the second has to enter behind the truck.
        drive(&mut traffic, &[(truck, ONCE), (car.clone(), ONCE)], 12.0, |_, _| {});
        let mut lead = f64::MIN;
        drive(&mut traffic, &[(car, ONCE)], 45.0, |_, all| {
            let [truck, car] = [1, 3].map(|id| all.iter().find(|it| it.id.0 == id).unwrap());
            lead = position(car).x - position(truck).x;
        });
        assert_eq!(lead > 0.0, passes, "{marking}: {lead} m");
    }
}

#[test]
fn a_car_overtakes_a_cyclist_unless_the_line_is_solid_or_traffic_is_oncoming() {
    for (marking, oncoming, passes) in
        [("Dashed", ONCE, true), ("Solid", ONCE, false), ("Dashed", 6.0, false)]
    {
        let mut traffic = roads(&[&format!(
            "Road(class: Tertiary, points: [(0, 0), (400, 0)], lanes: [
                (kind: Car, width: 3, direction: Backward, marking: {marking}), (kind: Car, width: 3, direction: Forward)])"
        )]);
        let east = |kind| (trip(&traffic, kind, (0.0, 0.0), (400.0, 0.0)).unwrap(), ONCE);
        let west = (trip(&traffic, Kind::Car, (400.0, 0.0), (0.0, 0.0)).unwrap(), oncoming);
        let trips = [west, east(Kind::Bike), east(Kind::Car)];
        drive(&mut traffic, &trips[..1], 29.0, |_, _| {});
        let (mut has_passed, mut least_clearance, mut slowest) = (false, f64::MAX, f32::MAX);
        drive(&mut traffic, &trips, 70.0, |_, all| {
            let eastbound =
                |kind| all.iter().find(|it| it.kind == kind && it.sections[0].heading.x > 0.0);
            if let Some((bike, car)) = eastbound(Kind::Bike).zip(eastbound(Kind::Car)) {
                let apart = position(car) - position(bike);
                has_passed |= apart.x > 10.0 && apart.y.abs() < 0.1;
                slowest = slowest.min(bike.speed);
                if apart.x.abs() < 3.1 {
                    least_clearance = least_clearance.min(apart.y.abs() - 1.2);
                }
            }
        });
        assert_eq!(has_passed, passes, "{marking}, oncoming every {oncoming} s");
        assert!(least_clearance >= 1.5 && slowest > 4.0, "{least_clearance} m, {slowest} m/s");
    }
}

#[test]
fn overtaking_in_mixed_traffic_holds_up_no_cyclist_and_is_soon_over() {
    let mut traffic = roads(&["Road(class: Tertiary, points: [(0, 0), (600, 0)], lanes: [
        (kind: Car, width: 3, direction: Backward), (kind: Car, width: 3, direction: Forward)])"]);
    let east = |kind| trip(&traffic, kind, (0.0, 0.0), (600.0, 0.0)).unwrap();
    let west = trip(&traffic, Kind::Car, (600.0, 0.0), (0.0, 0.0)).unwrap();
    let trips =
        [(east(Kind::Bike), 19.0), (east(Kind::Bike), 53.0), (east(Kind::Car), 11.0), (west, 37.0)];
    let (mut slowest, mut seconds_outside) = (f32::MAX, std::collections::BTreeMap::new());
    let mut longest = 0.0_f64;
    drive(&mut traffic, &trips, 900.0, |_, all| {
        for vehicle in
            all.iter().filter(|it| it.sections[0].heading.x > 0.0 && position(it).x > 40.0)
        {
            let seconds = seconds_outside.entry(vehicle.id).or_insert(0.0);
            *seconds =
                if position(vehicle).y > 0.0 { *seconds + flaneur_traffic::STEP } else { 0.0 };
            (longest, slowest) = (longest.max(*seconds), slowest.min(vehicle.speed));
        }
    });
    assert!(slowest > 3.0 && (3.0..20.0).contains(&longest), "{slowest} m/s, {longest} s");
}

#[test]
fn a_queue_leaves_a_green_light_at_1700_to_2000_vehicles_an_hour() {
    let mut traffic = roads(&[
        "Road(class: Tertiary, points: [(-500, 0), (300, 0)])",
        "Road(class: Tertiary, points: [(0, -60), (0, 60)])",
        r#"Signals(at: (0, 0), plans: [(stages: [
            (green: ["north", "south"], seconds: 115), (green: ["west", "east"], seconds: 55)])])"#,
    ]);
    let trips = [(trip(&traffic, Kind::Car, (-500.0, 0.0), (300.0, 0.0)).unwrap(), 0.0)];
    let mut passed = Vec::new();
    drive(&mut traffic, &trips, 200.0, |time, all| {
        let beyond = all.iter().filter(|it| position(it).x > 0.0).map(|it| it.id.0 as usize).max();
        passed.extend(beyond.filter(|&count| count > passed.len()).map(|_| time));
    });
    // Green lasts from 120 to 175 s. The first four are left out, as the Highway Capacity Manual
    // does.
    let (first, last) = (passed[0], passed[passed.len() - 1]);
    assert!(first > 120.0 && (170.0..180.0).contains(&last), "from {first} to {last} s");
    let hourly = 3600.0 * (passed.len() - 4) as f64 / (last - passed[3]);
    println!("{hourly:.0} vehicles per hour");
    assert!((1700.0..=2000.0).contains(&hourly), "{hourly}");
}

#[test]
fn a_tram_bends_and_keeps_each_section_over_its_rails() {
    let mut traffic = roads(&[
        "Road(class: Tramway, smooth: true, points: [(-150, 0), (-60, 0), (-8, 8), (0, 60), (0, 150)])",
    ]);
    assert!(traffic.network().entries().all(|it| traffic.network().lanes_for(it, Kind::Car) == 0));
    let rails = traffic.network().city().links()[0].skeleton.clone();
    let trips = [(trip(&traffic, Kind::Tram, (-150.0, 0.0), (0.0, 150.0)).unwrap(), ONCE)];
    let mut bend = 0.0_f32;
    let arrived = drive(&mut traffic, &trips, 90.0, |_, all| {
        for tram in all.iter().filter(|it| position(it).y < 140.0) {
            for at in tram.sections.iter().map(|it| it.position.truncate()) {
                assert!(rails.point_at(rails.nearest(at)).distance(at) < 0.3);
            }
            bend = bend.max(tram.sections[0].heading.angle_to(tram.sections[3].heading).abs());
        }
    });
    assert!(arrived == [1] && bend > 0.3, "{arrived:?}, {bend}");
}

struct OnePedestrian(Pedestrian);

impl People for OnePedestrian {
    fn near(&self, bounds: flaneur_geom::Bounds, visit: &mut dyn FnMut(Pedestrian)) {
        if bounds.contains(self.0.position.truncate()) {
            visit(self.0);
        }
    }

    fn is_empty(&self) -> bool {
        false
    }
}

#[test]
fn a_pedestrian_inside_a_car_counts_as_one_collision_and_one_beside_it_as_none() {
    for (aside, collisions) in [(0.8, 1), (1.3, 0)] {
        let mut traffic = roads(&[TWO_LANES]);
        traffic.enter(&trip(&traffic, Kind::Car, (0.0, 0.0), (900.0, 0.0)).unwrap(), &Nobody);
        for _ in 0..5 {
            let mut person = Pedestrian::default();
            person.position = (position(&traffic.vehicles().next().unwrap()), 0.0).into();
            (person.position.y, person.radius) = (person.position.y + aside, 0.2);
            traffic.step(&OnePedestrian(person));
        }
        assert_eq!(traffic.collisions(), collisions, "{aside} m from its middle");
    }
}

#[test]
fn a_bus_blocked_by_a_pedestrian_near_its_stop_opens_its_doors_or_creeps_forward() {
    let stop = "TransitLine(mode: Bus, points: [(0, 0), (900, 0)], stops: [(60, -5)])";
    let empty = roads(&[TWO_LANES, stop]);
    let city = empty.network().city();
    let line = city.plan().elements().find_map(|(_, it)| it.try_into().ok()).unwrap();
    let service = empty.services(line).remove(0);
    for tenths in -10..30 {
        let (mut traffic, mut person) = (Traffic::new(city.clone()), Pedestrian::default());
        person.position = service.stops[0].at.extend(0.0).with_x(60.0 + f64::from(tenths) / 10.0);
        person.radius = 0.2;
        traffic.enter(&service.trip, &Nobody).unwrap();
        let gets_on = (0..600).any(|_| {
            traffic.step(&OnePedestrian(person));
            traffic.calls().next().is_some() || traffic.footprints(false)[0].insists_for.is_some()
        });
        assert!(gets_on, "with someone at {}", person.position);
    }
}

#[test]
fn a_car_backs_away_from_a_pedestrian_who_stays_at_its_bumper() {
    let mut traffic = roads(&[TWO_LANES]);
    let car = trip(&traffic, Kind::Car, (0.0, 0.0), (900.0, 0.0)).unwrap();
    traffic.enter(&car.begun(traffic.network(), 0.1), &Nobody).unwrap();
    let centre = |traffic: &Traffic| position(&traffic.vehicles().next().unwrap());
    let mut person = Pedestrian::default();
    (person.position, person.radius) = ((centre(&traffic) + 20.0 * DVec2::X).extend(0.0), 0.2);
    (0..100).for_each(|_| _ = traffic.step(&OnePedestrian(person)));
    let start = centre(&traffic);
    person.position.x = start.x + 2.5;
    let mut farthest_back = 0.0_f64;
    for _ in 0..900 {
        traffic.step(&OnePedestrian(person));
        farthest_back = farthest_back.max(start.x - centre(&traffic).x);
    }
    assert!((0.8..1.3).contains(&farthest_back), "{farthest_back} m");
    assert_eq!(traffic.collisions(), 0);
}

#[test]
fn no_vehicle_enters_a_narrow_street_that_an_oncoming_truck_is_in() {
    let narrow = "Road(class: Residential, points: [(0, 0), (400, 0)], lanes: [
        (kind: Car, width: 2.0, direction: Backward), (kind: Car, width: 2.0, direction: Forward)])";
    let mut traffic = roads(&[narrow]);
    traffic
        .enter(&trip(&traffic, Kind::Truck, (0.0, 0.0), (400.0, 0.0)).unwrap(), &Nobody)
        .unwrap();
    drive(&mut traffic, &[], 2.0, |_, _| {});
    let car = trip(&traffic, Kind::Car, (400.0, 0.0), (0.0, 0.0)).unwrap();
    let car = car.begun(traffic.network(), 0.3);
    assert_eq!(traffic.enter(&car, &Nobody), None);
    assert_eq!(drive(&mut traffic, &[(car, ONCE)], 200.0, |_, _| {}), [2]);
}
