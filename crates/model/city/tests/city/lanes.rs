use flaneur_city::{Action, LaneBorder, Passage, RegionKind};
use flaneur_geom::DVec2;
use flaneur_plan::{
    Access, CrossingKind, Direction, Hours, Lane, LaneKind, Marker, MarkerKind, Mode, Object,
    ObjectKind, RoadClass, Side, Sign, Traveller, WeekTime, Weekday,
};

use crate::{assert_near, at, build, plan_of, region, road, street};

#[test]
fn the_routing_matrix_is_the_papers() {
    use LaneBorder::{In, Left, Out, Right};
    for (entry, exits) in [
        (In, [Left, Out, Right]),
        (Out, [Right, In, Left]),
        (Left, [Out, Right, In]),
        (Right, [In, Left, Out]),
    ] {
        assert_eq!([Action::Left, Action::Straight, Action::Right].map(|it| entry.exit(it)), exits);
    }
}

#[test]
fn going_straight_across_a_lane_from_the_kerb_leads_into_the_next_lane() {
    let city = build(&plan_of([street(&[(0.0, 0.0), (50.0, 0.0)])]));
    let [sidewalk, lane, beyond] = [-4.0, -1.5, 1.5].map(|y| region(&city, 25.0, y, 0));
    let mut borders = city.borders_of(lane).iter().copied();
    let kerb = borders.find(|&it| city[it].beyond(lane) == Some(sidewalk)).unwrap();
    assert_eq!(city.lane_border(lane, kerb), Some(LaneBorder::Right));
    let exits = city.exits(lane, kerb, Action::Straight);
    let reached: Vec<_> = exits.map(|it| (city[it].beyond(lane), city[it].passage)).collect();
    assert_eq!(reached, [(Some(beyond), Passage::Passable)]);
    assert_eq!(city.links()[0].lane_border(2, LaneBorder::In), [at(0.0, -3.0), at(0.0, 0.0)]);
}

#[test]
fn a_lane_includes_the_points_of_its_region_round_a_bend() {
    let mut bend = street(&[(0.0, 0.0), (40.0, 15.0), (60.0, 60.0)]);
    bend.smooth = true;
    let city = build(&plan_of([bend]));
    let link = &city.links()[0];
    for along in (1..80).map(f64::from) {
        for lane in 0..link.lanes.len() {
            let point = link.skeleton.point(link.lane_centre(lane, along));
            assert_eq!(link.lane_at(link.skeleton.position(point)), Some(lane));
            let found = &city[region(&city, point.x, point.y, 0)];
            assert_eq!(found.kind == RegionKind::Sidewalk, lane % 3 == 0);
        }
    }
}

#[test]
fn a_wide_road_tapers_into_a_narrow_one() {
    let wide = road(RoadClass::Primary, &[(-100.0, 0.0), (0.0, 0.0)]);
    let city = build(&plan_of([wide, street(&[(0.0, 0.0), (100.0, 0.0)])]));
    let link = city.links().iter().find(|link| link.class == RoadClass::Primary).unwrap();
    assert_eq!([link.kerbs(0.0), link.kerbs(100.0)], [[6.5, -6.5], [3.0, -3.0]]);
    assert!((3.1..6.4).contains(&link.kerbs(90.0)[0]));
}

#[test]
fn an_object_on_a_sidewalk_is_listed_in_lane_coordinates() {
    let mut plan = plan_of([street(&[(0.0, 0.0), (0.0, 50.0)])]);
    plan.add(Object::new(ObjectKind::Tree, at(3.6, 20.0)));
    let city = build(&plan);
    let link = &city.links()[0];
    let [tree] = &link.obstacles[..] else { panic!("{:?}", link.obstacles) };
    assert_eq!(tree.lane, 3);
    assert_near(tree.along.start, 19.75, 0.01);
    assert_near(tree.offset.start, -3.85, 0.01);
}

#[test]
fn a_crossing_is_paved_on_over_a_verge() {
    let mut avenue = street(&[(0.0, 0.0), (50.0, 0.0)]);
    avenue.lanes.insert(1, Lane::new(LaneKind::Verge, 2.0, Direction::Both));
    avenue.markers.push(Marker::new(at(20.0, 0.0), MarkerKind::Crossing(CrossingKind::Zebra)));
    let city = build(&plan_of([avenue]));
    let kinds =
        [(20.0, 2.0), (20.0, 4.9), (30.0, 4.9)].map(|(x, y)| city[region(&city, x, y, 0)].kind);
    assert_eq!(kinds, [RegionKind::Crossing, RegionKind::Sidewalk, RegionKind::Verge]);
}

#[test]
fn a_bollard_stops_motor_vehicles_outside_its_hours() {
    let mut deliveries = Access::default();
    deliveries.set(&[Mode::Truck], true, Some(Hours(6.0, 10.0)));
    let mut closed = street(&[(0.0, 0.0), (50.0, 0.0)]);
    closed.markers.push(Marker::new(at(20.0, 0.0), MarkerKind::Bollard(deliveries)));
    let city = build(&plan_of([closed]));
    let tries = [(Mode::Truck, 8.0), (Mode::Truck, 12.0), (Mode::Car, 8.0), (Mode::Bicycle, 12.0)];
    let admitted = tries.map(|(mode, hour)| {
        city.links()[0].admits(2, Traveller::new(mode, WeekTime::new(Weekday::Monday, hour)))
    });
    assert_eq!(admitted, [true, false, false, true]);
}

#[test]
fn a_sign_stands_on_the_near_side_and_faces_the_traffic_that_it_is_for() {
    let mut side_street = street(&[(0.0, -60.0), (0.0, 0.0)]);
    side_street.markers.push(Marker::new(at(0.0, -15.0), MarkerKind::Sign(Sign::Stop)));
    let city = build(&plan_of([side_street, street(&[(-60.0, 0.0), (60.0, 0.0)])]));
    let sign = city.signs().iter().find(|sign| sign.sign == Sign::Stop).unwrap();
    assert_eq!((sign.side, sign.traffic), (Side::Right, Direction::Forward));
    assert_near(sign.facing.distance(DVec2::NEG_Y), 0.0, 1e-9);
    assert!(sign.at.x > 3.0 && sign.at.x < 5.5, "{}", sign.at);
}

#[test]
fn a_pedestrian_street_of_guessed_width_is_paved_up_to_its_facades() {
    let paved = |is_guessed: bool| {
        let mut mall =
            crate::road(flaneur_plan::RoadClass::Pedestrian, &[(0.0, 0.0), (100.0, 0.0)]);
        mall.provenance.guessed.extend(is_guessed.then_some(flaneur_plan::Attribute::Width));
        let mut plan = crate::plan_of([mall]);
        plan.add(flaneur_plan::Building::new(crate::rectangle((0.0, 14.0), (100.0, 30.0)), 10.0));
        let city = crate::build(&plan);
        [13.0, -13.0].map(|y| {
            city[city.region_at(crate::at(50.0, y), 0).unwrap()].kind
                != flaneur_city::RegionKind::Ground
        })
    };
    assert_eq!([true, false].map(paved), [[true, false], [false, false]]);
}
