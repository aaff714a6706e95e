//! Every scenario that has pass ranges stays within them.

use flaneur_sim::Scenario;

use crate::{build, data};

fn holds(name: &str) {
    let verdicts =
        flaneur_study::verify(&Scenario::load(&data(name), &[]).unwrap(), &build).unwrap();
    let told: Vec<_> = verdicts.iter().map(ToString::to_string).collect();
    assert!(!verdicts.is_empty() && verdicts.iter().all(|verdict| verdict.holds), "{told:#?}");
}

macro_rules! scenarios {
    ($($test:ident: $file:literal,)*) => {$(
        #[test]
        fn $test() {
            holds($file);
        }
    )*};
}

scenarios! {
    one_person_keeps_their_speed_in_a_corridor: "rimea/01-corridor.ron",
    stairs_are_climbed_at_the_stair_speed: "rimea/02-stairs-up.ron",
    stairs_are_descended_at_the_stair_speed: "rimea/03-stairs-down.ron",
    speed_falls_with_density: "rimea/04-density.ron",
    each_starts_after_their_own_delay: "rimea/05-reaction.ron",
    all_round_a_corner: "rimea/06-corner.ron",
    walked_speeds_are_the_assigned_ones: "rimea/07-speeds.ron",
    the_time_changes_with_each_parameter_as_it_should: "rimea/08-parameters.ron",
    half_the_doors_take_twice_the_time: "rimea/09-doors.ron",
    each_uses_the_assigned_exit: "rimea/10-assigned-exits.ron",
    most_take_the_nearer_exit_and_some_the_farther: "rimea/11-exit-choice.ron",
    the_jam_is_at_the_first_bottleneck_only: "rimea/12-bottlenecks.ron",
    stairs_jam_and_down_is_faster_than_up: "rimea/13-stair-jam.ron",
    the_short_way_by_stairs_is_taken_by_those_who_can: "rimea/14-route-choice.ron",
    a_corner_takes_between_the_short_and_the_long_way: "rimea/15-wide-corner.ron",
    single_file_has_the_measured_speeds: "rimea/16-single-file.ron",
    doors_pass_no_more_than_real_ones: "rimea/door-flow.ron",
    the_station_clears: "scenarios/station.ron",
    the_concert_hall_empties: "scenarios/evacuation.ron",
    traffic_in_paris_keeps_moving: "scenarios/paris.ron",
    the_high_street_is_walked: "scenarios/high-street.ron",
}
