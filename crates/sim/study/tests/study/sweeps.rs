//! Sweeps that a program runs through the library.

use std::sync::atomic::{AtomicUsize, Ordering};

use flaneur_sim::Scenario;
use flaneur_study::{Grid, Sweep, SweepOptions};

use crate::{build, data};

#[test]
fn a_sweep_makes_each_run_once_and_builds_a_shared_city_once() {
    let text = r#"(city: "corridor.geojson", places: {"start": (at: (0, 1))},
        sources: [(from: "start", to: "end", count: 1, rate: 1)])"#;
    let base = Scenario::from_text(text, &data("rimea/test.ron")).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let sweep = |seeds: &[u64]| {
        let mut options = SweepOptions::new(folder.path(), seeds.to_vec());
        options.grid = Grid::new(vec!["sources.0.count=2,3".parse().unwrap()]).unwrap();
        let (mut builds, done) = (0, AtomicUsize::new(0));
        let counted = |scenario: &Scenario| {
            builds += 1;
            build(scenario)
        };
        let sweep = Sweep::prepare(options, base.clone(), counted, |_| {}).unwrap();
        let outcome = sweep.run(&|count, _| done.store(count, Ordering::Relaxed)).unwrap();
        assert_eq!((builds, done.into_inner()), (1, 2 * seeds.len()));
        outcome
    };
    assert_eq!(sweep(&[1]).made, [2]);
    let more = sweep(&[1, 2, 3]);
    assert_eq!((more.kept, more.made), (2, vec![4]));
    for (variant, people) in more.results.variants.iter().zip([2.0, 3.0]) {
        let arrived = variant.finished.iter().map(|(_, run)| run.figures.get("people.arrived"));
        assert_eq!(arrived.collect::<Vec<_>>(), [Some(people); 3]);
    }
    let table = std::fs::read_to_string(folder.path().join("runs.csv")).unwrap();
    assert_eq!(table.lines().count(), 1 + 6);
}
