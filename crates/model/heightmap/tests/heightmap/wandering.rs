use std::sync::Arc;

use flaneur_heightmap::{
    Baker, Error, HeightMap, Strategy, Triangle, Wanderer, Wanderers, Wandering,
};

use crate::{floor, map_of, ramp, stairs_and_deck, wall};

const STRATEGIES: [Strategy; 2] = [Strategy::NextStep, Strategy::LookAhead(10)];

fn map(parts: &[Vec<Triangle>], cell: f64) -> Arc<HeightMap> {
    Arc::new(map_of(parts, cell, Baker::cpu()))
}

/// Everyone at each step, in the order of their ids.
fn run(
    map: &Arc<HeightMap>,
    count: usize,
    steps: usize,
    wandering: Wandering,
) -> Vec<Vec<Wanderer>> {
    let mut wanderers = Wanderers::new(Arc::clone(map), count, &wandering).expect("there is room");
    let frame = |_| {
        wanderers.step().expect("the map is whole");
        let mut frame: Vec<Wanderer> = wanderers.iter().collect();
        frame.sort_by_key(|wanderer| wanderer.id);
        frame
    };
    (0..steps).map(frame).collect()
}

fn by(strategy: Strategy) -> Wandering {
    let mut wandering = Wandering::default();
    wandering.strategy = strategy;
    wandering
}

fn moves(frames: &[Vec<Wanderer>]) -> impl Iterator<Item = (&Wanderer, &Wanderer)> {
    frames.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]))
}

#[test]
fn nobody_passes_a_thin_wall_or_leaves_the_floor_however_small_the_cells() {
    for (strategy, cell) in STRATEGIES.into_iter().flat_map(|it| [(it, 0.03), (it, 0.3)]) {
        let map = map(&[floor(8.0, 0.0), wall([-9.0, -9.0], [9.0, 9.0], [0.0, 1.0])], cell);
        let frames = run(&map, 60, 600, by(strategy));
        for (a, b) in moves(&frames) {
            assert_eq!(a.position.x > a.position.y, b.position.x > b.position.y);
            assert!(b.position.abs().max_element() <= 8.0 + cell);
        }
        assert!(moves(&frames).filter(|(_, it)| it.speed > 0.0).count() > 60 * 599 * 95 / 100);
    }
}

#[test]
fn they_climb_steps_follow_slopes_and_stop_at_drops() {
    let map =
        map(&[floor(9.0, 0.0), stairs_and_deck(), ramp([-8.0, -8.0, 0.0], [2.0, -5.0, 1.5])], 0.1);
    for strategy in STRATEGIES {
        let frames = run(&map, 80, 3000, by(strategy));
        assert!(moves(&frames).all(|(a, b)| (a.position.z - b.position.z).abs() < 0.41));
        let climbs = |id: usize| {
            frames[0][id].position.z == 0.0 && frames.iter().any(|it| it[id].position.z == 3.0)
        };
        assert!((0..80).any(climbs));
        let on_ramp: Vec<_> = frames
            .iter()
            .flatten()
            .map(|it| it.position)
            .filter(|it| it.y < -5.0 && it.z > 0.0)
            .collect();
        assert!(
            on_ramp.len() > 100
                && on_ramp.iter().all(|it| (it.z - (it.x + 8.0) * 0.15).abs() < 0.01)
        );
    }
}

#[test]
fn looking_ahead_turns_gradually() {
    let map = map(&[floor(15.0, 0.0)], 0.2);
    let [abrupt, gradual] = STRATEGIES.map(|strategy| {
        let mut wandering = by(strategy);
        wandering.spacing = None;
        let frames = run(&map, 100, 1000, wandering);
        moves(&frames[20..]).filter(|(a, b)| a.heading.angle_to(b.heading).abs() > 0.5).count()
    });
    assert!(abrupt > 200 && gradual < abrupt / 10, "{abrupt}, {gradual}");
}

#[test]
fn the_collision_map_keeps_them_apart_but_not_from_those_on_another_floor() {
    let frames =
        run(&map(&[floor(6.0, 0.0), floor(6.0, 4.0)], 0.2), 200, 200, Wandering::default());
    let pairs = || {
        frames.iter().flat_map(|it| {
            (0..200).flat_map(move |a| (0..a).map(move |b| it[a].position - it[b].position))
        })
    };
    assert!(pairs().all(|apart| apart.length() >= 0.3 - 1e-4));
    assert!(pairs().any(|apart| apart.truncate().length() < 0.1));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let map = map(&[floor(50.0, 0.0), stairs_and_deck()], 0.2);
    let [one, four] = [1, 4].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&map, 5000, 100, Wandering::default()))
    });
    assert!(one == four);
}

#[test]
fn more_people_than_fit_are_refused() {
    let refused = Wanderers::new(map(&[floor(2.0, 0.0)], 0.2), 1000, &Wandering::default());
    assert!(matches!(refused, Err(Error::NoRoom { wanted: 1000, found: 10..100 })));
}
