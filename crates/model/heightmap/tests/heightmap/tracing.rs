use flaneur_geom::Polygon;
use flaneur_heightmap::{Baker, Walkable};
use glam::DVec2;

use crate::{block, floor, map_of, ramp, stairs_and_deck, wall};

fn area(walkable: &Walkable) -> f64 {
    walkable.levels.iter().flat_map(|level| &level.polygons).map(Polygon::area).sum()
}

fn levels_at(walkable: &Walkable, x: f64, y: f64) -> usize {
    let polygons = walkable.levels.iter().flat_map(|level| &level.polygons);
    polygons.filter(|polygon| polygon.contains(DVec2::new(x, y))).count()
}

#[test]
fn the_surface_keeps_its_radius_from_edges_and_a_thin_wall_parts_it() {
    let map =
        map_of(&[floor(5.0, 0.0), wall([-6.0, -3.0], [6.0, 2.0], [0.0, 1.0])], 0.1, Baker::cpu());
    let walkable = map.trace(0.5).unwrap();
    let [level] = &walkable.levels[..] else { panic!("{} levels", walkable.levels.len()) };
    assert_eq!(level.polygons.len(), 2);
    // Each polygon is about a quadrilateral: no staircase is left on its slanted side.
    assert!(level.polygons.iter().all(|polygon| polygon.outer.len() <= 6));
    // A square of side 9 m, minus a band along the wall that is 1 m plus one or two cells wide.
    assert!((69.0..72.0).contains(&area(&walkable)), "{}", area(&walkable));
}

#[test]
fn a_slope_or_a_step_beyond_the_agent_s_limits_is_not_walkable() {
    let pieces = |part| {
        map_of(&[ramp([-5.0, 0.0, 0.0], [0.0, 4.0, 0.0]), part], 0.1, Baker::cpu())
            .trace(0.1)
            .unwrap()
    };
    let is_joined = |part| {
        pieces(part).levels[0]
            .polygons
            .iter()
            .any(|it| [-2.0, 2.0].iter().all(|&x| it.contains(DVec2::new(x, 2.0))))
    };
    assert!(
        is_joined(ramp([0.0, 0.0, 0.0], [4.0, 4.0, 3.5]))
            && !is_joined(ramp([0.0, 0.0, 0.0], [4.0, 4.0, 4.5]))
    );
    assert!(
        is_joined(block([0.0, 0.0, 0.0], [4.0, 4.0, 0.35]))
            && !is_joined(block([0.0, 0.0, 0.0], [4.0, 4.0, 0.45]))
    );
}

#[test]
fn a_deck_over_the_ground_is_another_level_that_joins_it_at_the_stairs() {
    let walkable =
        map_of(&[floor(10.0, 0.0), stairs_and_deck()], 0.1, Baker::cpu()).trace(0.1).unwrap();
    assert_eq!([levels_at(&walkable, 0.0, 6.0), levels_at(&walkable, 1.0, 1.0)], [2, 1]);
    assert!(!walkable.joints.is_empty());
    for joint in &walkable.joints {
        let (middle, [from, to]) = (joint.ends[0].midpoint(joint.ends[1]), joint.ends);
        assert!((0.0..3.0).contains(&middle.x) && (0.0..2.0).contains(&middle.y), "{middle}");
        for (level, side) in joint.levels.into_iter().zip([0.01, -0.01]) {
            let beside = middle + (to - from).normalize().perp() * side;
            assert!(walkable.levels[level].polygons.iter().any(|polygon| polygon.contains(beside)));
        }
    }
}

#[test]
fn on_a_ground_only_what_can_be_reached_from_it_is_kept() {
    let (plinth, roof) =
        (block([-6.0, -2.0, 0.0], [-2.0, 2.0, 0.2]), block([2.0, -2.0, 0.0], [6.0, 2.0, 5.0]));
    let walkable = map_of(&[floor(10.0, 0.0), plinth, roof], 0.1, Baker::cpu())
        .trace_on(0.1, &|_| 0.0)
        .unwrap();
    assert_eq!([levels_at(&walkable, -4.0, 0.0), levels_at(&walkable, 4.0, 0.0)], [1, 0]);
    assert!((walkable.raised.iter().map(Polygon::area).sum::<f64>() - 16.0).abs() < 0.01);
}
