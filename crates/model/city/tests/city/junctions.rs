use std::collections::BTreeSet;

use flaneur_city::{City, Function, Junction, JunctionForm, Surface};
use flaneur_geom::DVec2;
use flaneur_plan::{
    Direction, ElementId, Lane, LaneKind, Road, RoadClass, Side, Turn, TurnRestriction,
};

use crate::{assert_near, at, build, plan_of, region, road, street};

fn crossroads() -> [Road; 2] {
    [street(&[(-60.0, 0.0), (60.0, 0.0)]), street(&[(0.0, -60.0), (0.0, 60.0)])]
}

fn star(bearings: &[f64]) -> City {
    let arm = |degrees: &f64| DVec2::from_angle(degrees.to_radians()) * 80.0;
    build(&plan_of(bearings.iter().map(|it| street(&[(0.0, 0.0), arm(it).into()]))))
}

fn middle(city: &City) -> &Junction {
    city.junctions()
        .iter()
        .min_by(|a, b| a.at.length().total_cmp(&b.at.length()))
        .expect("a junction")
}

/// The lanes' offsets and turns of the traffic that comes from the west.
fn turns_from_west(city: &City) -> Vec<(f64, Turn)> {
    let ways = middle(city).lane_links.iter().filter(|way| way.curve.tangent(0.0).x > 0.9);
    let mut turns: Vec<_> = ways.map(|way| (way.curve.0[0].y, way.turn)).collect();
    turns.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    turns
}

/// The paper's figure 5.
#[test]
fn two_six_lane_roads_cross_in_36_regions_whose_surface_follows_priority() {
    use {Direction::*, LaneKind::*};
    let section = [
        (Sidewalk, 3.0, Both),
        (Cycle, 2.0, Backward),
        (Car, 3.0, Backward),
        (Car, 3.0, Forward),
        (Cycle, 2.0, Forward),
        (Sidewalk, 3.0, Both),
    ];
    let mut plan = plan_of(crossroads().map(|mut road| {
        road.lanes = section.map(|(kind, width, way)| Lane::new(kind, width, way)).into();
        road
    }));
    plan.settings.kerb_radius = 0.0;
    let city = build(&plan);

    let cells = city.regions().iter().filter(|region| region.function == Function::Intersection);
    assert_eq!(cells.count(), 36);
    let middles = [6.5, 4.0, 1.5, -1.5, -4.0, -6.5];
    let mut seen = BTreeSet::new();
    for (x, (across, width, _)) in middles.into_iter().zip(section) {
        for (y, (along, height, _)) in middles.into_iter().zip(section) {
            let cell = region(&city, x, y, 0);
            let expected = match [across, along] {
                kinds if kinds.contains(&Car) => Surface::Asphalt,
                kinds if kinds.contains(&Cycle) => Surface::CyclePaint,
                _ => Surface::Paving,
            };
            assert_eq!(city[cell].surface, expected, "{across:?} across {along:?}");
            assert_near(city[cell].polygon.area(), width * height, 0.02);
            assert!(seen.insert(cell));
        }
    }
}

#[test]
fn a_junction_is_named_after_the_figure_that_its_arms_make() {
    for (bearings, form) in [
        (&[0.0, 90.0, 180.0][..], JunctionForm::T),
        (&[90.0, 210.0, 330.0], JunctionForm::Y),
        (&[0.0, 50.0, 180.0, 230.0], JunctionForm::X),
        (&[0.0, 72.0, 144.0, 216.0, 288.0], JunctionForm::Star),
        (&[0.0, 90.0], JunctionForm::Bend),
        (&[0.0, 170.0], JunctionForm::Continuation),
    ] {
        let city = star(bearings);
        assert_eq!(middle(&city).form, form);
        assert_eq!(middle(&city).lane_links.len(), bearings.len() * (bearings.len() - 1));
    }
}

#[test]
fn a_turn_runs_from_lane_end_to_lane_end_on_the_carriageway() {
    let city = star(&[0.0, 50.0, 180.0, 260.0]);
    for way in &middle(&city).lane_links {
        for (lane, end, t) in [(way.from, way.from_end, 0.0), (way.to, way.to_end, 1.0)] {
            let (link, along) = (&city[lane.link], city[lane.link].end(end).along);
            let mouth = link.skeleton.point(link.lane_centre(lane.index.into(), along));
            assert_near(way.curve.point(t).distance(mouth), 0.0, 1e-9);
            assert_near(way.curve.tangent(t).perp_dot(link.skeleton.tangent(along)), 0.0, 1e-9);
        }
        assert!(way.curve.flatten(0.01).iter().all(|it| city[region(&city, it.x, it.y, 0)].sunken));
    }
}

#[test]
fn traffic_keeps_to_the_driving_side() {
    for (side, offset) in [(Side::Right, -1.5), (Side::Left, 1.5)] {
        let mut plan = plan_of(crossroads().map(|it| Road::new(it.points, it.class, side)));
        plan.settings.driving_side = side;
        let expected = [Turn::Left, Turn::Straight, Turn::Right].map(|turn| (offset, turn));
        assert_eq!(turns_from_west(&build(&plan)), expected);
    }
}

#[test]
fn a_restriction_bans_one_turn_or_all_but_one() {
    for (only, expected) in [(false, &[Turn::Straight, Turn::Right][..]), (true, &[Turn::Left])] {
        let mut roads = crossroads();
        let mut restriction = TurnRestriction::ban(DVec2::ZERO, ElementId(2));
        (restriction.turn, restriction.only) = (Some(Turn::Left), only);
        roads[0].restrictions.push(restriction);
        let turns = turns_from_west(&build(&plan_of(roads)));
        assert_eq!(turns.iter().map(|it| it.1).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn a_lane_with_arrows_takes_only_those_turns() {
    let mut avenue = road(RoadClass::Primary, &[(-60.0, 0.0), (0.0, 0.0)]);
    avenue.lanes[3].turns = vec![Turn::Left];
    avenue.lanes[4].turns = vec![Turn::Straight, Turn::Right];
    let onward = street(&[(0.0, 0.0), (60.0, 0.0)]);
    let city = build(&plan_of([avenue, onward, street(&[(0.0, -60.0), (0.0, 60.0)])]));
    let expected = [(-4.875, Turn::Straight), (-4.875, Turn::Right), (-1.625, Turn::Left)];
    assert_eq!(turns_from_west(&city), expected);
}

#[test]
fn a_street_across_a_dual_carriageway_makes_one_junction() {
    let one_way = |points: &[(f64, f64)]| {
        let mut road = street(points);
        road.lanes = vec![Lane::new(LaneKind::Car, 3.5, Direction::Forward)];
        road
    };
    let city = build(&plan_of([
        one_way(&[(-80.0, -4.0), (80.0, -4.0)]),
        one_way(&[(80.0, 4.0), (-80.0, 4.0)]),
        street(&[(0.0, -60.0), (0.0, 60.0)]),
    ]));
    assert_eq!(city.junctions().iter().filter(|junction| junction.arms.len() > 1).count(), 1);
    assert_eq!(middle(&city).arms.len(), 6);
    let turns: Vec<Turn> = turns_from_west(&city).iter().map(|it| it.1).collect();
    assert_eq!(turns, [Turn::Left, Turn::Straight, Turn::Right, Turn::Back]);
}

#[test]
fn a_roundabout_keeps_its_island_and_is_driven_one_way() {
    let on_ring = |step: u32| DVec2::from_angle(f64::from(step % 8 * 45).to_radians()) * 18.0;
    let mut ring = street(&(0..=8).map(|step| on_ring(step).into()).collect::<Vec<_>>());
    (ring.smooth, ring.roundabout) = (true, true);
    ring.lanes = vec![Lane::new(LaneKind::Car, 5.0, Direction::Forward)];
    let arms = [0, 2, 4, 6].map(|it| street(&[on_ring(it).into(), (on_ring(it) * 5.0).into()]));
    let city = build(&plan_of(arms.into_iter().chain([ring])));

    let entries = city.junctions().iter().filter(|it| it.form == JunctionForm::Roundabout);
    assert_eq!(entries.map(|it| it.lane_links.len()).collect::<Vec<_>>(), [3; 4]);
    let island = &city[city.region_at(at(0.0, 0.0), 0).unwrap()];
    assert!(!island.sunken);
    assert_near(island.polygon.area(), std::f64::consts::PI * 15.5 * 15.5, 15.0);
}
