//! Stations from OpenStreetMap: platforms are reached by the steps, escalators and lifts that are
//! mapped, and by nothing else.

use serde_json::{Value, json};

use crate::Folder;

type Point = (f64, f64);

/// A map of 300 by 300 m at the equator, written in metres.
#[derive(Clone, Default)]
struct Map {
    nodes: Vec<(Point, &'static str)>,
    ways: Vec<(Vec<Point>, &'static str)>,
}

fn tags(pairs: &str) -> String {
    let pairs = pairs.split(' ').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| format!("<tag k='{key}' v='{value}'/>")).collect()
}

impl Map {
    fn way(mut self, points: &[Point], tags: &'static str) -> Self {
        self.ways.push((points.into(), tags));
        self
    }

    fn node(mut self, at: Point, tags: &'static str) -> Self {
        self.nodes.push((at, tags));
        self
    }

    fn text(&self) -> String {
        let mut points: Vec<Point> = Vec::new();
        let mut ways = String::new();
        for (id, (line, pairs)) in (1..).zip(&self.ways) {
            let mut node = |at: &Point| {
                points.extend(Some(*at).filter(|it| !points.contains(it)));
                format!(
                    "<nd ref='{}'/>",
                    points.iter().position(|it| it == at).expect("a listed point") + 1
                )
            };
            ways += &format!(
                "<way id='{id}'>{}{}</way>",
                line.iter().map(&mut node).collect::<String>(),
                tags(pairs)
            );
        }
        let degrees = |(x, y): Point| (x / 111_319.5, y / 110_574.3);
        let node = |(id, &at): (u32, &Point)| {
            let ((lon, lat), pairs) =
                (degrees(at), self.nodes.iter().find(|it| it.0 == at).map_or("", |it| it.1));
            format!("<node id='{id}' lon='{lon:.7}' lat='{lat:.7}'>{}</node>", tags(pairs))
        };
        let (nodes, (east, north)): (String, _) =
            ((1..).zip(&points).map(node).collect(), degrees((150.0, 150.0)));
        let bounds = format!(
            "<bounds minlon='-{east}' minlat='-{north}' maxlon='{east}' maxlat='{north}'/>"
        );
        format!("<osm version='0.6'>{bounds}{nodes}{ways}</osm>")
    }

    fn folder(&self) -> Folder {
        let folder = Folder::new();
        folder.write("map.osm", self.text());
        folder
    }
}

const PLATFORM: [Point; 5] =
    [(-60.0, -4.0), (60.0, -4.0), (60.0, 4.0), (-60.0, 4.0), (-60.0, -4.0)];

/// A street along y = 60, and the platform as way 2.
fn street_and_platform(platform: &'static str) -> Map {
    let street = [(-140.0, 60.0), (0.0, 60.0), (30.0, 60.0), (140.0, 60.0)];
    Map::default().way(&street, "highway=residential").way(&PLATFORM, platform)
}

/// An island platform in a cutting, with a footbridge and steps in two flights.
fn station_in_a_cutting() -> Map {
    street_and_platform("railway=platform area=yes level=-1")
        .way(&[(-140.0, 6.0), (140.0, 6.0)], "railway=rail level=-1")
        .way(&[(-140.0, -6.0), (140.0, -6.0)], "railway=rail level=-1")
        .way(&[(0.0, 60.0), (0.0, 20.0)], "highway=footway")
        .way(&[(0.0, 20.0), (0.0, 0.0)], "highway=footway bridge=yes layer=1 level=0")
        .way(&[(0.0, 0.0), (8.0, 0.0)], "highway=steps level=-0.5;0 incline=down")
        .way(&[(8.0, 0.0), (10.0, 0.0)], "highway=footway level=-0.5")
        .way(&[(10.0, 0.0), (18.0, 0.0)], "highway=steps level=-1;-0.5 incline=down")
}

/// A platform two storeys down, under a corridor that steps lead to from the street.
fn underground_station() -> Map {
    street_and_platform("railway=platform area=yes level=-2 layer=-2 tunnel=yes")
        .way(&[(0.0, 60.0), (0.0, 45.0)], "highway=footway")
        .way(&[(0.0, 45.0), (0.0, 35.0)], "highway=steps level=-1;0 tunnel=yes layer=-1")
        .way(&[(0.0, 35.0), (0.0, 0.0)], "highway=corridor level=-1")
}

fn cut_off(folder: &Folder) -> Vec<String> {
    let problems = folder.json("check map.osm --all")["problems"]
        .as_array()
        .expect("a list of problems")
        .clone();
    problems.iter().map(|it| it["message"].as_str().expect("a message").to_owned()).collect()
}

/// Writes a scenario in which three people of a profile go from the platform to the street.
fn leave_platform(folder: &Folder, profile: &str) -> &'static str {
    let source = json!({"from": "way/2", "to": "street", "count": 3, "mix": {profile: 1}});
    let scenario = json!({"city": "map.osm", "places": {"street": {"at": [-20, 56]}}, "sources": [source], "seconds": 900});
    folder.write("trip.json", scenario.to_string());
    "run trip.json"
}

fn arrivals(folder: &Folder, profile: &str) -> Value {
    folder.json(leave_platform(folder, profile))["people"]["arrived"].clone()
}

#[test]
fn a_platform_with_only_steps_is_cut_off_for_wheelchairs_and_the_break_is_at_the_steps() {
    let folder = station_in_a_cutting().folder();
    assert_eq!(arrivals(&folder, "adult"), 3);
    let [problem] = &cut_off(&folder)[..] else { panic!("{:?}", cut_off(&folder)) };
    assert!(
        problem.starts_with("the platform is cut off from the streets without steps"),
        "{problem}"
    );
    let error = folder.error(leave_platform(&folder, "wheelchair"));
    let (_, place) = error.split_once("the nearest break is at ").expect(&error);
    let x: f64 = place.split(',').next().unwrap().parse().unwrap();
    assert!((16.0..19.0).contains(&x) && error.contains("steps or a steep slope"), "{error}");
}

#[test]
fn a_lift_serves_wheelchairs_whichever_way_its_paths_leave_it() {
    for end in [(-14.0, 0.0), (-8.0, 3.0), (-3.0, -2.0), (-10.0, -2.5)] {
        let map = station_in_a_cutting()
            .way(&[(0.0, 0.0), (-8.0, 0.0)], "highway=footway bridge=yes layer=1 level=0")
            .way(&[(-8.0, 0.0), end], "highway=footway level=-1")
            .node((-8.0, 0.0), "highway=elevator level=-1;0");
        let folder = map.folder();
        assert_eq!(
            (arrivals(&folder, "wheelchair"), cut_off(&folder)),
            (json!(3), vec![]),
            "{end:?}"
        );
    }
}

#[test]
fn a_shaft_with_three_stops_reaches_a_platform_that_has_no_path_on_it() {
    let shaft = [(29.0, -1.0), (30.0, 1.0), (31.0, -1.0), (29.0, -1.0)];
    let map = underground_station()
        .way(&[(30.0, 60.0), (30.0, 1.0)], "highway=footway")
        .way(&[(0.0, 0.0), (29.0, -1.0)], "highway=corridor level=-1")
        .way(&shaft, "highway=elevator level=-2--0");
    let folder = map.folder();
    assert_eq!((arrivals(&folder, "wheelchair"), cut_off(&folder)), (json!(3), vec![]));
}

#[test]
fn an_escalator_carries_people_only_its_own_way() {
    let escalator = |tags| underground_station().way(&[(14.0, 0.0), (0.0, 0.0)], tags).folder();
    let up = escalator("highway=steps conveying=forward indoor=yes level=-2;-1");
    assert_eq!(arrivals(&up, "adult"), 3);
    let down = escalator("highway=steps conveying=backward indoor=yes level=-2;-1");
    assert!(down.error(leave_platform(&down, "adult")).contains("where the way is one-way"));
    for folder in [up, down] {
        assert!(
            cut_off(&folder)
                .iter()
                .any(|it| it.starts_with("the platform is cut off from the streets on foot"))
        );
    }
}

#[test]
fn a_platform_that_nothing_leads_to_is_listed_with_the_gap() {
    let [problem] = &cut_off(&underground_station().folder())[..] else { panic!("one problem") };
    assert!(
        problem.contains("on foot")
            && problem.contains("on level -2")
            && problem.contains("are not joined"),
        "{problem}"
    );
}

/// A station building with a hall on each of two storeys. The upper one is way 2.
fn two_halls(lower: &'static str, upper: &'static str) -> Map {
    let outline = |inset: f64| {
        let (x, [south, north]) = (30.0 - inset, [10.0 + inset, 50.0 - inset]);
        [(0.0, north), (-x, north), (-x, south), (x, south), (x, north), (0.0, north)]
    };
    Map::default()
        .way(&[(-140.0, 60.0), (0.0, 60.0), (140.0, 60.0)], "highway=residential")
        .way(&outline(1.0), upper)
        .way(&outline(0.3), lower)
        .way(&outline(0.0), "building=train_station building:levels=3")
        .way(&[(0.0, 60.0), (0.0, 50.0)], "highway=footway")
        .node((0.0, 50.0), "entrance=main")
}

#[test]
fn a_flight_between_stacked_halls_joins_them_whether_or_not_its_direction_is_mapped() {
    for (tags, length) in [
        ("highway=steps level=0;1 incline=up", 10.0),
        ("highway=steps level=0;1 incline=down indoor=yes", 10.0),
        ("highway=steps level=0,1", 10.0),
        ("highway=footway level=0;1 incline=up indoor=yes", 30.0),
    ] {
        let halls = two_halls("indoor=area level=0", "indoor=area level=1");
        let folder = halls.way(&[(-15.0, 30.0), (length - 15.0, 30.0)], tags).folder();
        assert_eq!(arrivals(&folder, "adult"), 3, "{tags}");
        let route = folder.json("route map.osm --from 0,56 --to -20,20 --to-level 1");
        let top = route["points"].as_array().unwrap().last().unwrap()[2].as_f64().unwrap();
        assert!((3.3..4.5).contains(&top), "{tags}: {top}");
        assert!(cut_off(&folder).iter().all(|it| it.contains("without steps")), "{tags}");
    }
}

#[test]
fn a_hall_and_a_lift_are_repeated_on_the_storeys_that_they_list() {
    let map = two_halls("indoor=area level=0 repeat_on=1;2", "")
        .way(&[(0.0, 40.0), (0.0, 30.0)], "highway=corridor level=0")
        .node((0.0, 30.0), "highway=elevator level=0 repeat_on=1-2");
    let folder = map.folder();
    assert_eq!(cut_off(&folder), [""; 0]);
    let route = folder.json("route map.osm --from 0,56 --to -20,20 --to-level 2 --step-free");
    assert!(route["points"].as_array().unwrap().last().unwrap()[2].as_f64().unwrap() > 6.5);
}

/// An island platform on the ground, with an underpass to its middle.
fn station_with_an_underpass() -> Map {
    street_and_platform("railway=platform area=yes level=0")
        .way(&[(-160.0, 6.0), (160.0, 6.0)], "railway=rail")
        .way(&[(-160.0, -6.0), (160.0, -6.0)], "railway=rail")
        .way(&[(0.0, 60.0), (0.0, 50.0)], "highway=footway")
        .way(&[(0.0, 50.0), (0.0, 40.0)], "highway=steps level=-1;0 incline=down")
        .way(&[(0.0, 40.0), (0.0, 0.0)], "highway=footway tunnel=yes layer=-1 level=-1")
}

#[test]
fn a_path_along_a_platform_lies_on_it() {
    for path in ["highway=footway", "highway=footway level=0"] {
        let folder = station_with_an_underpass()
            .way(&[(0.0, 0.0), (12.0, 0.0)], "highway=steps level=-1;0 incline=up")
            .way(&[(12.0, 0.0), (50.0, 0.0)], path)
            .folder();
        let route = folder.json("route map.osm --from 0,56 --to 20,3 --to-level 0");
        assert!(route["length_m"].as_f64().unwrap() < 80.0, "{path}: {route}");
        assert_eq!(arrivals(&folder, "adult"), 3, "{path}");
    }
}

#[test]
fn the_break_of_an_underpass_with_no_way_up_is_above_its_end() {
    let [problem] = &cut_off(&station_with_an_underpass().folder())[..] else {
        panic!("one problem")
    };
    let (_, place) = problem.split_once("the nearest break is at ").unwrap();
    assert!(place.split(',').next().unwrap().parse::<f64>().unwrap().abs() < 5.0, "{problem}");
}

#[test]
fn a_lift_keeps_its_access_rules() {
    let with_lift = |tags| {
        station_in_a_cutting()
            .way(&[(0.0, 0.0), (-8.0, 0.0)], "highway=footway bridge=yes layer=1 level=0")
            .node((-8.0, 0.0), tags)
            .folder()
    };
    let route = "route map.osm --from 0,56 --to -30,0 --step-free";
    assert!(with_lift("highway=elevator level=-1;0").json(route)["length_m"].is_number());
    for tags in
        ["highway=elevator level=-1;0 wheelchair=no", "highway=elevator level=-1;0 access=no"]
    {
        assert!(with_lift(tags).error(route).contains("no way"), "{tags}");
    }
}

#[test]
fn a_platform_lies_at_the_level_of_its_tracks() {
    for (tracks, level) in [("railway=rail", 0), ("railway=rail bridge=viaduct layer=1", 1)] {
        let folder = street_and_platform("railway=platform area=yes level=1")
            .way(&[(-160.0, 6.0), (160.0, 6.0)], tracks)
            .way(&[(-160.0, -6.0), (160.0, -6.0)], tracks)
            .way(&[(0.0, 60.0), (0.0, 15.0)], "highway=footway")
            .way(
                &[(0.0, 15.0), (0.0, 0.0)],
                ["highway=footway tunnel=yes layer=-1 level=0", "highway=footway"][level],
            )
            .way(&[(0.0, 0.0), (12.0, 0.0)], "highway=steps level=0;1 incline=up")
            .folder();
        let route = format!("route map.osm --from 0,56 --to 40,0 --to-level {level}");
        assert!(folder.json(&route)["length_m"].as_f64().unwrap() < 110.0, "{tracks}");
        assert!(folder.error(&format!("{route} --step-free")).contains("steps"), "{tracks}");
    }
}

#[test]
fn steps_up_from_a_fork_in_a_tunnel_leave_their_platform_whole() {
    let shelter = [(9.0, -1.2), (18.0, -1.2), (18.0, 1.2), (9.0, 1.2), (9.0, -1.2)];
    let folder = station_with_an_underpass()
        .way(&[(0.0, 0.0), (0.0, -30.0)], "highway=footway tunnel=yes layer=-1")
        .way(&[(0.0, 0.0), (18.0, 0.0)], "highway=steps")
        .way(&shelter, "building=yes")
        .folder();
    assert_eq!(arrivals(&folder, "adult"), 3);
    let along = folder.json("route map.osm --from -30,3 --to 30,3 --step-free");
    assert!(along["length_m"].as_f64().unwrap() < 61.0, "{along}");
}

#[test]
fn nobody_climbs_across_the_legs_of_a_switchback_ramp() {
    let ramp = [(0.0, 40.0), (30.0, 40.0), (30.0, 38.4), (2.0, 38.4), (2.0, 36.8), (34.0, 36.8)];
    for tags in ["highway=footway bridge=yes layer=1", "highway=footway incline=up"] {
        let folder = street_and_platform("railway=platform area=yes")
            .way(&[(-160.0, 6.0), (160.0, 6.0)], "railway=rail")
            .way(&[(0.0, 60.0), (0.0, 40.0)], "highway=footway")
            .way(&ramp, tags)
            .way(&[(34.0, 36.8), (34.0, 0.0)], "highway=footway bridge=yes layer=1")
            .folder();
        let route = folder.json("route map.osm --from 0,56 --to 34,10 --to-level 1 --step-free");
        let points: Vec<[f64; 3]> = serde_json::from_value(route["points"].clone()).unwrap();
        assert!(points[points.len() - 1][2] > 5.0, "{tags}");
        for pair in points.windows(2) {
            let run = (pair[1][0] - pair[0][0]).hypot(pair[1][1] - pair[0][1]);
            assert!(pair[1][2] - pair[0][2] < 0.4 + 0.18 * run, "{tags}: {pair:?}");
        }
    }
}

#[test]
fn corridors_of_different_widths_join_at_any_bearing() {
    for step in 0..12 {
        let corner = (20.0 + 0.37 * f64::from(step), 30.0);
        let end = (corner.0 + 20.0 * (0.13 * f64::from(step)).cos(), 29.0 - 1.5 * f64::from(step));
        let folder = underground_station()
            .way(&[(0.0, 35.0), corner], "highway=corridor level=-1 width=3.1")
            .way(&[corner, end], "highway=corridor level=-1 width=1.4")
            .folder();
        let route = format!("route map.osm --from 0,56 --to {},{} --to-level -1", end.0, end.1);
        assert!(folder.json(&route)["length_m"].is_number());
    }
}

#[test]
fn a_platform_and_the_paths_of_its_storey_share_a_level_whatever_their_layers() {
    let folder = street_and_platform("railway=platform area=yes level=-2 layer=-1 tunnel=yes")
        .way(&[(0.0, 60.0), (0.0, 45.0)], "highway=footway")
        .way(&[(0.0, 45.0), (0.0, 25.0)], "highway=steps level=-2;0 tunnel=yes incline=down")
        .way(
            &[(0.0, 25.0), (0.0, 0.0), (0.0, -4.0), (0.0, -20.0)],
            "highway=footway tunnel=yes level=-2",
        )
        .folder();
    assert_eq!(arrivals(&folder, "adult"), 3);
}
