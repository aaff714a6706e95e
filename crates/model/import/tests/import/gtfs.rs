//! Timetables from GTFS feeds.

use std::io::{Cursor, Write};

use flaneur_import::{Imported, Options};
use flaneur_plan::{FileError, Mode, TrainStop, TransitLine};

use crate::{assert_near, import_files};

/// A street along the equator, in a map that reaches from longitude 0 to 0.01, with a bus line.
const MAP: &str = "<osm version='0.6'><bounds minlon='0' maxlon='0.01' minlat='-0.001' maxlat='0.001'/>
    <node id='1' lon='0' lat='0'/><node id='2' lon='0.01' lat='0'/>
    <way id='1'><nd ref='1'/><nd ref='2'/><tag k='highway' v='primary'/><tag k='maxweight' v='7.5'/></way>
    <relation id='1'><member type='way' ref='1' role=''/><tag k='type' v='route'/><tag k='route' v='bus'/></relation></osm>";

/// The stops lie at even distances, and the outer two are as far from the map's edges as the inner ones.
const FEED: [(&str, &str); 7] = [
    ("stops.txt", "stop_id,stop_name,stop_lat,stop_lon\nw,West,0,-0.0025\na,Anvil,0,0.0025\nb,Bell,0,0.0075\ne,East,0,0.0125\nnode,,,\n"),
    ("routes.txt", "route_id,route_short_name,route_type\nbus,7,704\nrail,R,109\n"),
    ("trips.txt", "route_id,service_id,trip_id,trip_headsign\nbus,week,day,East\nbus,week,night,East\nbus,extra,shuttle,West\nrail,week,train,\n"),
    ("calendar.txt", "service_id,monday,tuesday,wednesday,thursday,friday,saturday,sunday,start_date,end_date\nweek,1,1,1,1,1,0,0,20260101,20261231\n"),
    ("calendar_dates.txt", "service_id,date,exception_type\nweek,20260107,2\nextra,20260107,1\n"),
    ("frequencies.txt", "trip_id,start_time,end_time,headway_secs\nshuttle,10:00:00,11:00:00,1200\n"),
    ("stop_times.txt", "trip_id,arrival_time,departure_time,stop_id,stop_sequence
day,8:00:00,8:00:00,w,1\nday,08:06:00,08:06:00,e,10\nday,08:02:00,08:02:00,a,2\nday,,,b,3
night,24:30:00,24:30:00,w,1\nnight,24:32:00,24:32:00,a,2\nnight,24:34:00,24:34:00,b,3\nnight,24:36:00,24:36:00,e,4
shuttle,00:00:00,00:00:00,b,1\nshuttle,00:03:00,00:03:00,a,2
train,09:00:00,09:00:00,a,1\ntrain,09:04:00,09:05:00,b,2\ntrain,09:09:00,09:09:00,e,3\n"),
];

/// Imports the map and the feed, with `change` applied to each table's name and text.
fn import_with(
    date: &str,
    change: impl Fn(&str, &str) -> (String, String),
) -> Result<Imported, FileError> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in FEED.map(|(name, text)| change(name, text)) {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).expect("a new name");
        archive.write_all(text.as_bytes()).expect("room in memory");
    }
    let feed = archive.finish().expect("room in memory").into_inner();
    let mut options = Options::default();
    options.date = date.parse().ok();
    import_files(&[("feed.zip", &feed), ("map.osm", MAP.as_bytes())], options)
}

fn import_on(date: &str) -> Result<Imported, FileError> {
    import_with(date, |name, text| (name.into(), text.into()))
}

fn lines(date: &str) -> Vec<TransitLine> {
    import_on(date)
        .expect("a sound feed")
        .plan
        .all::<TransitLine>()
        .map(|it| it.1.clone())
        .collect()
}

/// The departures of all lines, in minutes after midnight.
fn minutes(date: &str) -> Vec<u32> {
    lines(date).iter().flat_map(|it| &it.departures).map(|it| (it + 30) / 60).collect()
}

#[test]
fn a_line_leaves_the_maps_edge_at_the_interpolated_time_and_replaces_the_mapped_one() {
    let [line] = &lines("2026-01-05")[..] else { panic!("one line") };
    assert_eq!(
        (line.name.as_deref(), line.mode, line.stops.len()),
        (Some("7: East"), Mode::Bus, 2)
    );
    assert_near(line.departures[0].into(), 8.0 * 3600.0 + 60.0, 1.5);
    for (point, expected) in line.timing_points.iter().zip([60.0, 180.0]) {
        assert_near(point.1.into(), expected, 1.5);
    }
}

#[test]
fn a_day_has_its_own_trips_and_those_that_run_past_the_midnight_before() {
    let (day, night) = (8 * 60 + 1, 31);
    assert_eq!(minutes("2026-01-05"), [day]);
    assert_eq!(minutes("2026-01-06"), [night, day]);
    // On this holiday only the shuttle runs, every 20 minutes.
    assert_eq!(minutes("2026-01-07"), [night, 600, 620, 640]);
    assert_eq!(minutes("2026-01-08"), [day]);
}

#[test]
fn trains_arrive_at_each_stop_in_the_map_but_their_first() {
    let plan = import_on("2026-01-05").unwrap().plan;
    let stops: Vec<_> =
        plan.all::<TrainStop>().map(|(_, it)| (it.name.clone(), it.arrivals.clone())).collect();
    assert_eq!(stops, [(Some("Bell".to_owned()), vec![9 * 3600 + 240])]);
}

#[test]
fn a_feed_as_a_spreadsheet_saves_it_gives_the_same_plan() {
    let messy = import_with("2026-01-06", |name, text| {
        let text = text
            .replace(",,,\n", "\n")
            .replace(',', ", ")
            .replace(":00:00", ":00")
            .replace('\n', "\r\n\r\n");
        (format!("Feed/{}", name.to_uppercase()), format!("\u{feff}{text}"))
    });
    let [messy, clean] = [messy, import_on("2026-01-06")].map(|it| it.unwrap().plan);
    assert!(messy.elements().eq(clean.elements()));
}

#[test]
fn a_stop_time_of_a_mistyped_trip_is_listed_and_those_of_other_days_are_not() {
    let listed = |typed: &str| {
        let change = |name: &str, text: &str| (name.into(), text.replace("day,,,b", typed));
        let sources = import_with("2026-01-06", change).unwrap().problems.into_iter();
        Vec::from_iter(sources.filter_map(|it| it.source).filter(|it| it.starts_with("trip/")))
    };
    assert_eq!((listed("dya,,,b"), listed("day,,,b")), (vec!["trip/dya".to_owned()], vec![]));
}

#[test]
fn a_missing_date_and_a_faulty_row_are_named() {
    for date in ["", "2027-06-01"] {
        assert!(
            import_on(date).unwrap_err().to_string().contains("covers 2026-01-01 to 2026-12-31")
        );
    }
    for (old, new, expected) in [
        ("08:02:00,a", "8.02,a", "stop_times.txt: line 4: \"8.02\" is not a time"),
        ("day,,,b", "day,,,x", "stop_times.txt: line 5: \"x\" is not in stops.txt"),
        (",1200", ",0", "frequencies.txt: line 2"),
    ] {
        let error = import_with("2026-01-07", |name, text| (name.into(), text.replace(old, new)));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn a_weight_limit_on_a_bus_line_stops_only_other_vehicles() {
    let plan = import_on("2026-01-05").unwrap().plan;
    let (_, street) = plan.roads().next().unwrap();
    assert!(street.access.always_bans(Mode::Truck) && !street.access.always_bans(Mode::Bus));
}
