//! The columns of origin-destination tables, and how their fractions become whole trips.

use std::collections::BTreeMap;

use flaneur_sim::Scenario;
use flaneur_sim::scenario::Source;

use crate::files::flows;
use crate::{floors, name, watch};

fn with_table(table: &str) -> Scenario {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("od.csv"), table).unwrap();
    let text = r#"(city: "demo", start: "08:00", table: "od.csv")"#;
    Scenario::from_text(text, &folder.path().join("a.ron")).unwrap().with(&[]).unwrap()
}

/// The trips of these rows, added up by a key that is made of a source and its window's start.
fn totals<K: Ord>(rows: &str, key: impl Fn(&Source, String) -> K) -> BTreeMap<K, u32> {
    let mut totals = BTreeMap::new();
    for source in with_table(&format!("from,to,count,start,end,profile\n{rows}")).rows {
        for batch in &source.timetable {
            *totals.entry(key(&source, batch.at.to_string())).or_default() += batch.count;
        }
    }
    totals
}

/// The rows of every pair of 30 origins and 30 destinations.
fn all_pairs(rows: impl Fn(String, u32) -> String) -> String {
    (0..900).map(|n| rows(format!("o{},d{}", n / 30, n % 30), n)).collect()
}

#[test]
fn each_pair_and_profile_keeps_its_total_in_one_source() {
    let rows = "A,B,0.4,08:00,08:10,\nB,A,0.6,08:00,08:10,\na,b,0.07,08:00,08:10,child\n";
    let read = flows(format!("from,to,count,start,end,profile\n{}", rows.repeat(100)).as_bytes());
    assert_eq!(read.unwrap(), ["A>B 40 0+600", "B>A 60 0+600", "a>b 7 0+600"]);
}

#[test]
fn a_matrix_may_have_counts_with_exponents() {
    let plain = flows(b",B,C\nA,4,0\nB,0,12\n").unwrap();
    assert_eq!(flows(b",B,C\nA,4E+00,0\nB,0.0e+00,1.2e1\n").unwrap(), plain);
    assert_eq!(plain.len(), 2);
}

#[test]
fn a_matrix_of_small_fractions_keeps_its_total_and_favours_no_place() {
    let rows = all_pairs(|pair, _| format!("{pair},0.3\n"));
    assert!(totals(&rows, |it, _| it.from.clone()).into_values().eq([9; 30]));
    let arriving = totals(&rows, |it, _| it.to.0[0].clone());
    // Chance alone gives 9 with a standard deviation of 2.5.
    assert!(
        arriving.len() == 30 && arriving.values().all(|it| it.abs_diff(9) <= 7),
        "{arriving:?}"
    );
}

#[test]
fn trips_do_not_drift_from_one_window_to_another() {
    let (morning, evening) = ("08:00,09:00", "17:00,18:00");
    let in_each_pair =
        |a: f64, b: f64| all_pairs(|it, _| format!("{it},{a},{morning}\n{it},{b},{evening}\n"));
    let by_pair = all_pairs(|it, n| match n % 2 {
        0 => format!("{it},0.4,{morning}\n"),
        _ => format!("{it},0.2,{evening}\n"),
    });
    for (rows, expected) in [
        (in_each_pair(0.7, 0.3), [630, 270]),
        (in_each_pair(0.1, 0.2), [90, 180]),
        (in_each_pair(2.0, 0.4), [1800, 360]),
        (by_pair, [180, 90]),
    ] {
        let found = totals(&rows, |_, start| start);
        assert!(found["0"].abs_diff(expected[0]) <= 2, "{found:?}");
        assert_eq!(found["0"] + found["32400"], expected[0] + expected[1]);
    }
}

#[test]
fn single_trips_of_many_pairs_fill_their_window() {
    let mut plan = floors(&[([0.0, 0.0, 40.0, 10.0], 0)]);
    name(&mut plan, "end", [0.0, 9.0, 40.0, 10.0], 0);
    let mut table = "from,to,count,start,end\n".to_owned();
    for number in 0..20 {
        let west = 2.0 * f64::from(number);
        name(&mut plan, &format!("p{number}"), [west, 0.0, west + 2.0, 2.0], 0);
        table += &format!("p{number},end,1,0,100 s\n");
    }
    let city = flaneur_city::City::build(&plan).unwrap();
    let options = flaneur_sim::Options::of(with_table(&table));
    let mut simulation = flaneur_sim::Simulation::new(city.into(), &options).unwrap();
    let mut starts = BTreeMap::new();
    watch(&mut simulation, 200.0, |time, people| {
        people.iter().for_each(|person| _ = starts.entry(person.id).or_insert(time));
    });
    let mut quarters = [0_u32; 4];
    starts.values().for_each(|time| quarters[(time / 25.0) as usize] += 1);
    assert!(starts.len() == 20 && quarters.iter().all(|it| it.abs_diff(5) <= 1), "{quarters:?}");
}

#[test]
fn a_column_that_means_one_of_ours_is_read_or_refused_by_name() {
    let read = |headings: &str, cells: &str| {
        flows(format!("id,origin,destination,trips,{headings}\n1,a,b,5,{cells}\n").as_bytes())
    };
    for heading in ["departure_time", "Depart", "StartTime"] {
        assert_eq!(read(heading, "08:30").unwrap(), ["a>b 5 1800+0"]);
    }
    assert_eq!(read("notes,date,travel_time,time", "x,1 May,4,").unwrap(), ["a>b 5 0+3600"]);
    assert!(with_table("from,to,count,profiles\na,b,1,child").rows[0].mix.contains_key("child"));
    for (headings, cells, cause) in [
        ("strat", "08:30", "\"strat\" is not read; did you mean \"start\""),
        ("start,duration", "08:30,60", "\"duration\" is not read; did you mean \"end\""),
        ("start,departure", "08:30,08:40", "both mean \"start\""),
        ("speed", "1.1", "no column \"speed\""),
    ] {
        let refusal = read(headings, cells).unwrap_err();
        assert!(refusal.starts_with("line 1: ") && refusal.contains(cause), "{refusal}");
    }
    assert!(flows(b"orgin,to,count\na,b,5").unwrap_err().contains("\"orgin\" is not read"));
}
