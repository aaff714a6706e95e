//! Routes and bodies keep to each person's own size.

use flaneur_plan::{Area, AreaKind, Plan};

use crate::{floors, name, play, rectangle, try_to_play, watch};

const START: &str = r#"places: {"start": (outline: [(0, -6), (5, -6), (5, -3), (0, -3)])},
    profiles: {"porter": (radius: 0.38)}"#;

/// A hall that obstacles divide along y = 0, each given by its least and greatest x.
fn divided_hall(obstacles: &[[f64; 2]]) -> Plan {
    let mut plan = floors(&[([0.0, -6.0, 20.0, 6.0], 0)]);
    for &[west, east] in obstacles {
        plan.add(Area::new(AreaKind::Obstacle, rectangle([west, -0.5, east, 0.5])));
    }
    name(&mut plan, "out", [1.0, 5.9, 4.0, 6.0], 0);
    plan
}

fn three_of(profile: &str) -> String {
    format!(r#"{START}, sources: [(from: "start", count: 3, mix: {{{profile:?}: 1}})]"#)
}

/// The least and greatest x at which people of a profile pass the obstacles. All of them must arrive.
fn crossings(plan: &Plan, profile: &str) -> [f64; 2] {
    let mut range = [f64::MAX, f64::MIN];
    let arrivals = watch(&mut play(plan, &three_of(profile)), 200.0, |_, people| {
        for at in people.iter().map(|it| it.position).filter(|at| at.y.abs() < 0.3) {
            range = [range[0].min(at.x), range[1].max(at.x)];
        }
    });
    assert_eq!(arrivals.len(), 3, "{profile}");
    range
}

#[test]
fn each_profile_takes_the_nearest_gap_that_it_fits_through() {
    // The gaps are 0.56, 0.72 and 1.5 m wide. The first lies between a corner and a straight wall.
    let plan = divided_hall(&[[0.56, 8.0], [8.72, 16.0], [17.5, 20.0]]);
    let gaps = [("adult", 0.0, 0.56), ("wheelchair", 8.28, 8.44), ("porter", 16.36, 17.14)];
    for (profile, west, east) in gaps {
        let [least, greatest] = crossings(&plan, profile);
        assert!(west <= least && greatest <= east, "{profile}: from {least} to {greatest}");
    }
}

#[test]
fn a_source_whose_wheelchairs_fit_through_no_gap_is_refused_by_name() {
    let mut narrow_exit = floors(&[([0.0, -6.0, 20.0, 6.0], 0)]);
    name(&mut narrow_exit, "out", [1.0, 5.5, 1.5, 6.0], 0);
    for plan in [divided_hall(&[[0.0, 8.0], [8.5, 20.0]]), narrow_exit] {
        let refusal = try_to_play(&plan, &three_of("wheelchair")).err().unwrap().to_string();
        assert!(refusal.contains("\"wheelchair\"") && refusal.contains("m wide"), "{refusal}");
        assert!(try_to_play(&plan, &three_of("adult")).is_ok());
    }
}
