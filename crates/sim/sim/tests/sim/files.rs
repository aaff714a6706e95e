//! Scenario files, overrides and origin-destination tables.

use std::path::Path;

use flaneur_sim::Scenario;
use flaneur_sim::scenario::{Spread, Time};

use crate::scenario;

const FULL: &str = r#"start: "07:30", places: {"a": (at: (1, 2.5))}, mix: {"child": 2},
    sources: [(name: "fans", from: "a", to: "b", count: 3, at: "07:31", delay: (min: 0.1, max: 9))],
    events: [(at: 60.5, close: "b"), (at: 0, open: "b")],
    lines: [(name: "l", left: (0, 0), right: (0, 1))]"#;

#[test]
fn a_scenario_comes_back_the_same_from_ron_and_from_json() {
    let (folder, original) = (tempfile::tempdir().unwrap(), scenario(FULL));
    assert_eq!(original.sources[0].delay, Some(Spread::Uniform { min: 0.1, max: 9.0 }));
    for name in ["a.ron", "a.json"] {
        let path = folder.path().join(name);
        original.save(&path).unwrap();
        assert!(Scenario::is_file(&path));
        assert_eq!(Scenario::load(&path, &[]).unwrap().to_ron(), original.to_ron());
    }
}

#[test]
fn a_plan_that_mentions_a_city_is_no_scenario() {
    let file = tempfile::Builder::new().suffix(".ron").tempfile().unwrap();
    std::fs::write(&file, "// city: big\n(version: 1, settings: (name: \"\\\" city: \"))").unwrap();
    assert!(!Scenario::is_file(file.path()));
}

#[test]
fn an_override_finds_its_field_by_name_or_number() {
    let set = |settings: &[&str]| {
        scenario(FULL).with(&settings.iter().map(|it| it.to_string()).collect::<Vec<_>>())
    };
    let changed =
        set(&["sources.fans.count=7", "events.0.at=08:00", "name=12", "daily.scale=2"]).unwrap();
    assert_eq!((changed.sources[0].count, changed.events[0].at), (7, Time::Clock(28_800.0)));
    assert_eq!((changed.name.unwrap(), changed.daily.unwrap().scale), ("12".to_owned(), Some(2.0)));
    for (setting, cause) in [
        ("secnds=1", "unknown field"),
        ("sources.4.count=1", "none of the list's 1"),
        ("groups=2", "from 0 to 1"),
    ] {
        assert!(set(&[setting]).unwrap_err().cause.contains(cause), "{setting}");
    }
}

#[test]
fn a_whole_number_may_have_a_zero_fraction_but_no_other() {
    let ron = r##"(version: 1#, city: "demo", seed: 3#, people: 4#, vehicles: 5#,
        places: {"a": (at: (0, 0), level: -1#)}, events: [(at: 0, empty: "a", count: 6#)],
        sources: [(from: "a", count: 7#, timetable: [(count: 16777217#)])])"##;
    let json = r#"{"city": "demo", "seed": 3#, "people": 4#, "vehicles": null, "sources": [{"count": 7#}]}"#;
    for (text, name) in [(ron, "a.ron"), (json, "a.json")] {
        let read = |end| Scenario::from_text(&text.replace('#', end), Path::new(name));
        assert_eq!(read(".0").unwrap(), read("").unwrap());
        assert_eq!((read(".0").unwrap().seed, read(".0").unwrap().people), (3, Some(4)));
        let fraction = text.replace("4#", "4.5").replace('#', "");
        let refusal = Scenario::from_text(&fraction, Path::new(name)).unwrap_err();
        assert_eq!(refusal.cause, "`people` is 4.5, but must be a whole number");
    }
    let set = |setting: &str| scenario(FULL).with(&[setting.to_owned()]);
    assert_eq!(set("sources.0.count=1e3").unwrap().sources[0].count, 1000);
    assert_eq!(set("seed=18446744073709551615").unwrap().seed, u64::MAX);
    for refused in ["seed=3.5", "seed=-1.0", "seed=1e18"] {
        assert!(set(refused).unwrap_err().cause.starts_with("`seed` is "), "{refused}");
    }
}

#[test]
fn a_fault_is_told_with_its_place() {
    let faults = [
        ("(city: \"demo\",\n sorces: [])", "line 2"),
        ("(city: \"demo\", start: \"25:00\")", "neither a time of day"),
        ("(city: \"demo\", sources: [(from: \"a\", count: 1, delay: (mean: 3))])", "mean and sd"),
        ("(city: \"demo\", events: [(at: 3)])", "event 1: it needs exactly one"),
        ("(city: \"demo\", mix: {\"kid\": 1})", "no profile \"kid\""),
        (r#"(city: "demo", events: [(close: "a")])"#, "`at`"),
        (r#"(city: "demo", events: [(at: "12.30", close: "a")])"#, "may be a time of day"),
        (r#"(city: "demo", lines: [(name: "a", left: (1, 2))])"#, "`right`"),
        (r#"(city: "demo", places: {"a": (at: (0, 0)), "a": (at: (1, 1))})"#, "there twice"),
        (r#"(city: "demo", places: {"a": (at: (0, 0)), "A": (at: (1, 1))})"#, "the same name"),
        ("(people: 3)", "`city` must name"),
    ];
    for (text, told) in faults {
        let fault =
            Scenario::from_text(text, Path::new("a.ron")).and_then(|it| it.with(&[])).unwrap_err();
        assert!(fault.to_string().contains(told), "{fault}");
    }
}

/// Each flow of a table as "from>to count at+over".
pub fn flows(table: &[u8]) -> Result<Vec<String>, String> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("od.csv"), table).unwrap();
    let text = r#"(city: "demo", start: "08:00", table: "od.csv")"#;
    let read = Scenario::from_text(text, &folder.path().join("a.ron")).unwrap().with(&[]);
    let rows = read.map_err(|fault| format!("{}: {}", fault.place.unwrap(), fault.cause))?.rows;
    let told = rows.iter().map(|it| {
        format!(
            "{}>{} {} {}+{}",
            it.from, it.to.0[0], it.timetable[0].count, it.timetable[0].at, it.timetable[0].over
        )
    });
    Ok(told.collect())
}

#[test]
fn a_table_reads_the_same_however_a_spreadsheet_saved_it() {
    let tables: [&[u8]; 5] = [
        "from,to,count\nCafé,Park,1200\nPark,Café,3\n".as_bytes(),
        "\u{feff}sep=;\r\nSurvey;;\r\n;;\r\nOrigin;Destination;Trips (a.m.)\r\nCafé;Park;1.200,0\r\nPark;Café;2,6\r\nTotal;;1202,6\r\n".as_bytes(),
        b"Trips\t To \tFrom\r1 200\tPark\tCaf\xe9\r3\t\"Caf\xe9\"\tPark\r",
        ",Café,Park,Total\nCafé,,\"1,200.00\",1200\nPark,3,0,3\nTotal,3,1200,1203\n".as_bytes(),
        "Counts of May;;\nfrom / to;Café;Park\nCafé;-;1200\nPark;3;-\n".as_bytes(),
    ];
    for table in tables {
        assert_eq!(flows(table).unwrap(), ["Café>Park 1200 0+3600", "Park>Café 3 0+3600"]);
    }
    assert_eq!(
        flows(b"from,to,count,start,end\na,b,5,8:10 AM,08:15:00\n").unwrap(),
        ["a>b 5 600+300"]
    );
}

#[test]
fn a_doubtful_table_is_refused_at_its_line() {
    let refusal = |table: &str| flows(table.as_bytes()).unwrap_err();
    assert!(
        refusal("from;to;count\n\na;b;1.234\n")
            .starts_with("line 3: the count 1.234 may have thousands")
    );
    assert!(refusal("from,to,count\na,b,many\n").starts_with("line 2: the count is \"many\""));
    assert!(
        refusal("from,to,count,start,end\na,b,5,07:00,09:00\n")
            .contains("no earlier than the scenario")
    );
    assert!(refusal("from,to,count\na,b,1,200\n").starts_with("line 2: the row has more numbers"));
    assert!(refusal("here,there,lots\na,b,4\n").contains("columns from, to and count"));
}

#[test]
fn a_time_is_read_as_it_was_meant_or_refused() {
    let read = |heading: &str, times: &str| {
        flows(format!("from;to;count;{heading}\na;b;5;{times}\n").as_bytes()).map(|it| it.concat())
    };
    // The scenario starts at 08:00.
    for (heading, times, seconds) in [
        ("start;end", "0,5;0,5625", "14400+5400"),
        ("start;end", "0830;1230", "1800+14400"),
        ("start;end", "08.30;12.30", "1800+14400"),
        ("start (hh.mm);end (hhmm)", "8.3;845", "1800+900"),
        ("start;end", "8h30;1 PM", "1800+16200"),
        ("start_s;End [min]", "30;2", "30+90"),
        ("start;end", "0;90 s", "0+90"),
    ] {
        assert_eq!(read(heading, times), Ok(format!("a>b 5 {seconds}")), "{times}");
    }
    for doubtful in ["12.30", "1230", "12", "0.5"] {
        let refusal = read("start", doubtful).unwrap_err();
        assert!(refusal.starts_with(&format!("line 2: the time {doubtful} may be")), "{refusal}");
    }
    assert!(read("start (hhmm)", "1290").unwrap_err().contains("is not a time"));
    assert!(read("start", "07:45").unwrap_err().contains("before the scenario starts at 08:00"));
}
