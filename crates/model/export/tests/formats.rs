//! Exports each text format and reads it back as another program would.

use std::collections::{BTreeMap, BTreeSet};

use flaneur_city::City;
use flaneur_export::{Layer, Options, export};
use flaneur_geom::{DVec2, LonLat, Polygon};
use flaneur_plan::{
    AccessRule, Area, AreaKind, Building, Mode, Permission, Plan, Road, RoadClass, Side,
    SignalPlan, SignalStage, Signals,
};
use quick_xml::events::Event;
use quick_xml::{Reader, XmlVersion};
use serde_json::Value;

const NAME: &str = "\"Rue\" <d'Été> & 渋谷 \\";

/// Two streets that cross, one of them with an awkward name, and a building.
fn crossroads(side: Side) -> City {
    let mut plan = Plan::default();
    (plan.settings.driving_side, plan.settings.origin) =
        (side, Some(LonLat { lon: 7.0, lat: 45.0 }));
    for axis in [DVec2::X, DVec2::Y] {
        let mut road = Road::new(vec![axis * -60.0, axis * 60.0], RoadClass::Residential, side);
        road.name = (axis == DVec2::X).then(|| NAME.into());
        plan.add(road);
    }
    plan.add(Building::new(Polygon::rectangle(DVec2::splat(10.0), DVec2::splat(30.0)), 9.0));
    City::build(&plan).expect("a small plan")
}

/// Exports a city to the file `name`, and returns the text of the file `read`.
fn exported(city: &City, name: &str, read: &str) -> String {
    let folder = tempfile::tempdir().expect("a temporary folder");
    export(city, &folder.path().join(name), &Options::default()).expect("a writable folder");
    std::fs::read_to_string(folder.path().join(read)).expect("the file was written")
}

#[derive(Default)]
struct Element {
    name: String,
    attributes: BTreeMap<String, String>,
    children: Vec<Element>,
}

impl Element {
    fn parse(text: &str) -> Self {
        let (mut reader, mut open) = (Reader::from_str(text), vec![Self::default()]);
        reader.config_mut().expand_empty_elements = true;
        loop {
            match reader.read_event().expect("well-formed XML") {
                Event::Start(tag) => {
                    let attributes = tag.attributes().flatten().map(|it| {
                        let value = it.normalized_value(XmlVersion::Implicit1_0).expect("text");
                        (it.key.0.to_owned(), value.into_owned())
                    });
                    let name = tag.name().0.to_owned();
                    open.push(Self { name, attributes: attributes.collect(), children: vec![] });
                }
                Event::End(_) => {
                    let last = open.len() - 1;
                    let closed = open.remove(last);
                    open[last - 1].children.push(closed);
                }
                Event::Eof => return open.remove(0),
                _ => {}
            }
        }
    }

    fn all(&self, name: &str) -> Vec<&Self> {
        let below = self.children.iter().flat_map(|child| child.all(name));
        (self.name == name).then_some(self).into_iter().chain(below).collect()
    }

    fn get(&self, key: &str) -> &str {
        self.attributes.get(key).map_or("", String::as_str)
    }

    fn number(&self, key: &str) -> f64 {
        self.get(key).parse().expect("a number")
    }
}

#[test]
fn geojson_is_in_degrees_with_anticlockwise_rings_and_names_as_text() {
    let city = crossroads(Side::Right);
    let json: Value = serde_json::from_str(&exported(&city, "a.geojson", "a.geojson")).unwrap();
    let features = json["features"].as_array().unwrap();
    assert_eq!(features.len(), city.regions().len());
    assert!(features.iter().any(|feature| feature["properties"]["name"] == NAME));
    for feature in features {
        let ring: Vec<DVec2> =
            serde_json::from_value(feature["geometry"]["coordinates"][0].clone()).unwrap();
        assert_eq!(ring.first(), ring.last());
        let near: Vec<DVec2> = ring.iter().map(|point| *point - DVec2::new(7.0, 45.0)).collect();
        assert!(near.iter().all(|point| point.length() < 0.003));
        assert!(flaneur_geom::polyline::signed_area(&near) > 0.0);
    }
}

#[test]
fn the_skeletons_of_a_square_room_are_its_diagonals_and_the_lines_round_its_pillar() {
    let lines = |plan: &Plan, layer| {
        let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
        options.layers = vec![layer];
        let path = folder.path().join("a.geojson");
        export(&City::build(plan).unwrap(), &path, &options).unwrap();
        let json: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        json["features"].as_array().unwrap().len()
    };
    let square = |half: f64| Polygon::rectangle(DVec2::splat(-half), DVec2::splat(half));
    let mut plan = Plan::default();
    plan.settings.ground = false;
    plan.add(Area::new(AreaKind::Square, square(10.0)));
    assert_eq!([lines(&plan, Layer::Voronoi), lines(&plan, Layer::Visibility)], [4, 0]);
    plan.add(Building::new(square(1.0), 3.0));
    assert_eq!(lines(&plan, Layer::Visibility), 4);
}

#[test]
fn the_graphs_hold_each_region_once_and_names_as_text() {
    let city = crossroads(Side::Right);
    let text = exported(&city, "a.graphml", "a.graphml");
    let graph = Element::parse(&text);
    let merged = text
        .split(r#"<data key="merged">"#)
        .skip(1)
        .flat_map(|it| it.split('<').next().unwrap().split(' '));
    let merged: Vec<_> = merged.map(|it| quick_xml::escape::unescape(it).unwrap()).collect();
    for region in city.regions() {
        let is_node = graph.all("node").iter().any(|node| node.get("id") == region.key);
        let is_merged = merged.iter().any(|it| *it == region.key);
        assert!(is_node != is_merged && (is_node || region.polygon.area() < 1.0), "{}", region.key);
    }
    assert!(text.contains(&*quick_xml::escape::escape(NAME)));
    assert!(exported(&city, "a.dot", "a.dot").contains(r#"name="\"Rue\" <d'Été> & 渋谷 \\""#));
}

#[test]
fn an_edge_is_as_long_as_the_walk_and_as_wide_as_the_opening_also_across_a_sliver() {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    // Two rooms of 10 m by 4 m, and between them a threshold of 0.4 m by 2 m.
    let parts = [
        (AreaKind::Square, [0.0, 0.0], [10.0, 4.0]),
        (AreaKind::Square, [10.4, 0.0], [20.4, 4.0]),
        (AreaKind::Park, [10.0, 1.0], [10.4, 3.0]),
    ];
    for (kind, min, max) in parts {
        plan.add(Area::new(kind, Polygon::rectangle(min.into(), max.into())));
    }
    let text = exported(&City::build(&plan).unwrap(), "a.dot", "a.dot");
    let lines: Vec<&str> = text.lines().collect();
    let [_, first, second, edge, _] = lines[..] else { panic!("two nodes and an edge: {text}") };
    assert!([first, second].iter().any(|it| it.contains(r#"merged="3""#)), "{text}");
    assert!(edge.ends_with(r#"[passage="passable", length="10.4", width="2"];"#), "{text}");
}

#[test]
fn an_escalator_joins_two_floors_one_way_and_only_at_its_ends() {
    use flaneur_plan::{Connector, ConnectorKind};
    let mut plan = Plan::default();
    plan.settings.ground = false;
    // Two floors, and a ledge that touches only the side of the escalator.
    let floors = [
        ([0.0, 0.0], [10.0, 2.0], 0),
        ([20.0, 0.0], [30.0, 2.0], 1),
        ([12.0, 2.0], [18.0, 4.0], 0),
    ];
    let [lower, upper, ledge] = floors.map(|(min, max, level)| {
        let mut floor = Area::new(AreaKind::Square, Polygon::rectangle(min.into(), max.into()));
        floor.level = level;
        plan.add(floor)
    });
    let ends = [DVec2::new(10.0, 1.0), DVec2::new(20.0, 1.0)];
    let id = plan.add(Connector::new(ConnectorKind::ESCALATOR, ends, 2.0, [0, 1]));
    let city = City::build(&plan).unwrap();

    let text = exported(&city, "a.graphml", "a.graphml");
    assert_eq!(text.matches(r#"<data key="connector">escalator<"#).count(), 2);
    let edges: Vec<&str> = text.split("<edge ").skip(1).collect();
    let way = [lower.to_string(), format!("{id}/0"), format!("{id}/1"), upper.to_string()];
    for step in way.windows(2) {
        let joins = |edge: &&&str| step.iter().all(|key| edge.contains(&format!("\"{key}\"")));
        let edge = edges.iter().find(joins).expect("an edge for each step");
        assert!(edge.contains(&format!(r#"key="from">{}<"#, step[0])), "{edge}");
        assert!(edge.contains(r#"key="by">escalator<"#) && edge.contains(">passable<"), "{edge}");
    }
    assert!(edges.len() == 3 && text.contains(&format!(r#"<node id="{ledge}""#)));
}

#[test]
fn the_model_is_the_same_in_json_and_ron() {
    let city = crossroads(Side::Right);
    let json: Value = serde_json::from_str(&exported(&city, "a.json", "a.json")).unwrap();
    assert_eq!(json["borders"].as_array().unwrap().len(), city.borders().len());
    assert_eq!(json["elements"][0]["name"], NAME);
    let ron: ron::Value = ron::from_str(&exported(&city, "a.ron", "a.ron")).unwrap();
    assert_eq!(serde_json::to_value(ron).unwrap()["elements"][0]["name"], NAME);
}

#[test]
fn the_walkable_area_has_a_hole_for_the_building() {
    let text = exported(&crossroads(Side::Right), "a.wkt", "a.wkt");
    assert!(text.starts_with("POLYGON((") && text.matches('(').count() == 3, "{text}");
}

#[test]
fn the_walkable_area_has_every_room_unless_only_the_largest_is_asked_for() {
    let mut plan = Plan::default();
    plan.settings.ground = false;
    for (west, east) in [(0.0, 9.0), (20.0, 30.0)] {
        let room = Polygon::rectangle(DVec2::new(west, 0.0), DVec2::new(east, 10.0));
        plan.add(Area::new(AreaKind::Square, room));
    }
    let city = City::build(&plan).unwrap();
    let text = exported(&city, "a.wkt", "a.wkt");
    let (large, small) = text.strip_prefix("MULTIPOLYGON(((").unwrap().split_once(")),((").unwrap();
    assert!(large.contains("29.99 9.99") && small.contains("8.99 9.99"), "{text}");

    let (folder, mut options) = (tempfile::tempdir().unwrap(), Options::default());
    options.largest = true;
    export(&city, &folder.path().join("a.wkt"), &options).unwrap();
    let text = std::fs::read_to_string(folder.path().join("a.wkt")).unwrap();
    assert_eq!(text, format!("POLYGON(({large}))\n"));
}

#[test]
fn sumo_s_lanes_lie_on_the_driving_side_and_each_arm_has_three_turns() {
    for (side, sign) in [(Side::Right, -1.0), (Side::Left, 1.0)] {
        let city = crossroads(side);
        let [configuration, edges, connections] = ["a,b.netccfg", "a_b.edg.xml", "a_b.con.xml"]
            .map(|name| Element::parse(&exported(&city, "a,b.netccfg", name)));
        assert_eq!(configuration.all("edge-files")[0].get("value"), "a_b.edg.xml");
        assert_eq!(configuration.all("lefthand")[0].get("value") == "true", side == Side::Left);

        let edges = edges.all("edge");
        assert_eq!(edges.len(), 8);
        let from_west = edges.iter().find(|edge| edge.get("shape").starts_with("-60.00")).unwrap();
        assert_eq!(from_west.get("name"), NAME);
        let offset =
            |lane: &&Element| lane.get("shape").split(',').nth(1).unwrap().parse().unwrap();
        let offsets: Vec<f64> = from_west.all("lane").iter().map(offset).collect();
        assert_eq!(offsets, [4.25 * sign, 1.5 * sign]);
        assert_eq!(from_west.all("lane")[0].get("allow"), "pedestrian");

        let mut turns = connections.all("connection");
        turns.retain(|it| it.get("from") == from_west.get("id"));
        let reached: BTreeSet<&str> = turns.iter().map(|it| it.get("to")).collect();
        assert_eq!(reached.len(), 3);
        let starts_there = |id: &&str| {
            edges.iter().any(|it| it.get("id") == *id && it.get("from") == from_west.get("to"))
        };
        assert!(reached.iter().all(starts_there));
    }
}

/// Returns the centre of an OpenDRIVE lane next to the centre line, at one end of a straight road.
fn lane_end(road: &Element, end: &str, lane: f64) -> DVec2 {
    let line = road.all("geometry")[0];
    let heading = DVec2::from_angle(line.number("hdg"));
    let along = if end == "start" { 0.0 } else { road.number("length") };
    let lane_element = road.all("lane").into_iter().find(|it| it.number("id") == lane);
    let width = lane_element.expect("the lane exists").all("width")[0].number("a");
    let offset = road.all("laneOffset")[0].number("a") + lane * width / 2.0;
    DVec2::new(line.number("x"), line.number("y")) + heading * along + heading.perp() * offset
}

#[test]
fn opendrive_s_connecting_roads_begin_and_end_on_the_lanes_that_they_name() {
    for side in [Side::Right, Side::Left] {
        let file = Element::parse(&exported(&crossroads(side), "a.xodr", "a.xodr"));
        let (plain, connecting): (Vec<&Element>, Vec<&Element>) =
            file.all("road").into_iter().partition(|road| road.get("junction") == "-1");
        assert_eq!((plain.len(), connecting.len(), file.all("connection").len()), (4, 12, 12));
        assert!(plain.iter().any(|road| road.get("name") == NAME));
        for road in connecting {
            let (start, cubic) = (road.all("geometry")[0], road.all("paramPoly3")[0]);
            let sum =
                |axis| ["b", "c", "d"].iter().map(|it| cubic.number(&format!("{it}{axis}"))).sum();
            let first = DVec2::new(start.number("x"), start.number("y"));
            let chord =
                DVec2::from_angle(start.number("hdg")).rotate(DVec2::new(sum("U"), sum("V")));
            for (name, point) in [("predecessor", first), ("successor", first + chord)] {
                let [contact, lane] = road.all(name)[..] else { panic!("a road and a lane") };
                let other =
                    plain.iter().find(|it| it.get("id") == contact.get("elementId")).unwrap();
                let expected = lane_end(other, contact.get("contactPoint"), lane.number("id"));
                assert!(point.distance(expected) < 1e-6, "{point} is not {expected}");
            }
        }
    }
}

/// A crossroads whose signals give 30 s of green to the street along x and 20 s to the other. From
/// 16:00, each gets 10 s.
fn with_lights() -> City {
    let mut plan = crossroads(Side::Right).plan().clone();
    let stages = |[first, second]: [f64; 2]| {
        let stage =
            |names: [&str; 2], seconds| SignalStage::new(names.map(String::from).into(), seconds);
        SignalPlan::new(vec![stage(["west", "east"], first), stage(["north", "south"], second)])
    };
    let mut signals = Signals::new(DVec2::ZERO);
    signals.plans = vec![stages([30.0, 20.0]), stages([10.0, 10.0])];
    (signals.plans[0].offset, signals.plans[1].from_hour) = (7.0, 16.0);
    plan.add(signals);
    City::build(&plan).expect("a small plan")
}

#[test]
fn sumo_s_programs_give_each_connection_the_green_of_its_street() {
    let city = with_lights();
    let [edges, noon, day] = ["a.edg.xml", "a.tll.xml", "a.add.xml"]
        .map(|name| Element::parse(&exported(&city, "a.netccfg", name)));
    let [program] = noon.all("tlLogic")[..] else { panic!("one junction") };
    assert_eq!((program.number("offset"), noon.all("connection").len()), (7.0, 12));
    for connection in noon.all("connection") {
        let seconds = |letters: &str| -> f64 {
            let index = connection.number("linkIndex") as usize;
            let phases = program.all("phase").into_iter();
            let showing = phases.filter(|it| letters.contains(&it.get("state")[index..=index]));
            showing.map(|it| it.number("duration")).sum()
        };
        let edge = edges.all("edge").into_iter().find(|it| it.get("id") == connection.get("from"));
        let green = if edge.unwrap().get("name") == NAME { 30.0 } else { 20.0 };
        assert_eq!([seconds("Gg"), seconds("y"), seconds("r")], [green, 3.0, 57.0 - green]);
    }
    let switches: Vec<f64> = day.all("wautSwitch").iter().map(|it| it.number("time")).collect();
    assert_eq!((switches, day.all("tlLogic").len()), (vec![0.0, 57_600.0], 2));
}

#[test]
fn opendrive_has_a_signal_before_each_stop_line_and_its_timings() {
    let file = Element::parse(&exported(&with_lights(), "a.xodr", "a.xodr"));
    let west = file
        .all("road")
        .into_iter()
        .find(|it| it.all("signal").iter().any(|it| it.get("name") == "west"));
    let head =
        west.unwrap().all("signal").into_iter().find(|it| it.get("type") == "1000001").unwrap();
    assert!(head.get("orientation") == "+" && head.number("t") < -3.0);
    assert!((45.0..57.0).contains(&head.number("s")));
    let controls =
        |it: &&Element| it.all("control").iter().any(|it| it.get("signalId") == head.get("id"));
    let controller = file.all("controller").into_iter().find(controls).unwrap();
    assert_eq!(
        controller.all("userData")[0].get("value"),
        "from_hour=0 offset=7 green=30 amber=3 red=27"
    );
    assert!(
        file.all("junction")[0]
            .all("controller")
            .iter()
            .any(|it| it.get("id") == controller.get("id"))
    );
}

#[test]
fn a_street_for_destinations_only_is_exported_as_such() {
    let mut road =
        Road::new(vec![DVec2::ZERO, DVec2::X * 90.0], RoadClass::Residential, Side::Right);
    road.access.push(AccessRule::new(&[Mode::Car], Permission::DestinationOnly));
    let mut plan = Plan::default();
    plan.add(road);
    let city = City::build(&plan).unwrap();

    let edges = Element::parse(&exported(&city, "a.netccfg", "a.edg.xml"));
    let lanes = edges.all("lane").into_iter().filter(|it| it.get("allow").contains("passenger"));
    let limited: Vec<_> = lanes.map(|lane| lane.all("param")[0].get("value")).collect();
    assert!(limited.len() == 2 && limited.iter().all(|it| it.starts_with("passenger ")));
    assert!(limited.iter().all(|it| !it.contains("truck")));

    let roads = Element::parse(&exported(&city, "a.xodr", "a.xodr"));
    let rules = roads.all("access").into_iter().map(|it| [it.get("rule"), it.get("restriction")]);
    assert_eq!(rules.collect::<Vec<_>>(), [["deny", "throughTraffic"]; 2]);
}

#[test]
fn sumo_gets_limits_by_size_and_direction_and_the_exceptions_of_a_turn_restriction() {
    let text = "(version: 1, elements: {
        1: Road(class: Tertiary, points: [(-90, 0), (0, 0)], speed_kmh: 36, backward_speed_kmh: 18,
            restrictions: [(at: (0, 0), to: 2, except: [(modes: [Bus], allowed: true)])]),
        2: Road(class: Tertiary, points: [(0, 0), (0, 90)],
            access: [(modes: [Car, Truck], allowed: false, direction: Forward, size: [Over(Weight, 7.5)])]),
        3: Road(class: Tertiary, points: [(0, 0), (90, 0)])})";
    let city = City::build(&Plan::from_ron(text, "a.ron".as_ref()).unwrap()).unwrap();
    let file = Element::parse(&exported(&city, "a.netccfg", "a.edg.xml"));
    let edge = |id: &str| file.all("edge").into_iter().find(|it| it.get("id") == id).unwrap();
    assert_eq!(["1", "-1"].map(|id| edge(id).get("speed")), ["10.00", "5.00"]);
    let has_trucks = |id| edge(id).all("lane").iter().any(|it| it.get("allow").contains("truck"));
    assert_eq!(["2", "-2"].map(has_trucks), [false, true]);
    let roads = Element::parse(&exported(&city, "a.xodr", "a.xodr"));
    let denied: Vec<_> = roads.all("access").into_iter().map(|it| it.get("restriction")).collect();
    assert_eq!(denied, ["truck"]);

    let file = Element::parse(&exported(&city, "a.netccfg", "a.con.xml"));
    let turns = file.all("connection");
    let left = turns.iter().find(|it| (it.get("from"), it.get("to")) == ("1", "2")).unwrap();
    assert!(left.get("disallow").contains("passenger") && !left.get("disallow").contains("bus"));
}

/// A primary road along y with stop signs, which a residential street crosses. A railway and a
/// cycleway cross that street farther east.
fn with_stop_signs() -> City {
    let text = "(version: 1, elements: {
        1: Road(class: Residential, points: [(-60, 0), (0, 0), (150, 0)]),
        2: Road(class: Primary, points: [(0, -60), (0, 0), (0, 60)], markers: [
            (at: (0, -12), kind: Sign(Stop), facing: Forward), (at: (0, 12), kind: Sign(Stop), facing: Backward)]),
        3: Road(class: Railway, points: [(60, -60), (60, 60)]),
        4: Road(class: Cycleway, points: [(100, -60), (100, 60)]),
        5: Road(class: Footway, points: [(125, 0), (125, 60)])})";
    let plan = Plan::from_ron(text, "a.ron".as_ref()).expect("a valid plan");
    City::build(&plan).expect("a small plan")
}

#[test]
fn sumo_gets_the_city_s_right_of_way_its_level_crossings_and_its_paths() {
    let city = with_stop_signs();
    let [nodes, edges, turns] = ["a.nod.xml", "a.edg.xml", "a.con.xml"]
        .map(|name| Element::parse(&exported(&city, "a.netccfg", name)));
    let at = |x: f64| {
        nodes
            .all("node")
            .into_iter()
            .find(|it| (it.number("x") - x).hypot(it.number("y")) < 1.0)
            .unwrap()
    };
    let arriving =
        |x: f64| edges.all("edge").into_iter().filter(move |it| it.get("to") == at(x).get("id"));
    let road = |id: &str| id.trim_start_matches('-')[..1].to_owned();
    let priorities = |x: f64| {
        BTreeSet::from_iter(arriving(x).map(|it| (it.number("priority") as i8, road(it.get("id")))))
    };
    let order = |x: f64| Vec::from_iter(priorities(x).into_iter().map(|it| it.1));

    assert_eq!(
        [0.0, 60.0, 100.0].map(|x| at(x).get("type")),
        ["priority_stop", "rail_crossing", "priority"]
    );
    assert_eq!([0.0, 60.0, 100.0].map(order), [["2", "1"], ["1", "3"], ["4", "1"]]);
    let onto_street = |it: &&Element| {
        !it.get("to").is_empty() && [road(it.get("from")), road(it.get("to"))] == ["4", "1"]
    };
    assert_eq!(turns.all("connection").into_iter().filter(onto_street).count(), 4);
    let footway = edges.all("edge").into_iter().find(|it| it.get("id") == "5").unwrap();
    assert_eq!(
        (footway.get("from"), footway.all("lane")[0].get("allow")),
        (at(125.0).get("id"), "pedestrian")
    );
}

#[test]
fn only_one_of_two_lanes_that_merge_on_green_may_have_priority() {
    let text = "(version: 1, elements: {
        1: Road(class: Primary, points: [(-90, 0), (0, 0)], lanes: [(kind: Car, width: 3, direction: Forward), (kind: Car, width: 3, direction: Forward)]),
        2: Road(class: Primary, points: [(0, 0), (90, 0)], lanes: [(kind: Car, width: 3, direction: Forward)]),
        3: Road(class: Primary, points: [(0, -90), (0, 0), (0, 90)]),
        4: Signals(at: (0, 0))})";
    let city = City::build(&Plan::from_ron(text, "a.ron".as_ref()).unwrap()).unwrap();
    let file = Element::parse(&exported(&city, "a.netccfg", "a.tll.xml"));
    let mut priorities = 0;
    for phase in file.all("phase") {
        let has_priority =
            |it: &&Element| phase.get("state").as_bytes()[it.number("linkIndex") as usize] == b'G';
        let targets = Vec::from_iter(
            file.all("connection")
                .into_iter()
                .filter(has_priority)
                .map(|it| (it.get("to"), it.get("toLane"))),
        );
        assert_eq!(BTreeSet::from_iter(&targets).len(), targets.len(), "{targets:?}");
        priorities += targets.len();
    }
    assert!(priorities >= 2);
}

#[test]
fn opendrive_has_stop_signs_for_their_lanes_and_the_priorities_that_follow() {
    let file = Element::parse(&exported(&with_stop_signs(), "a.xodr", "a.xodr"));
    let signs: Vec<_> =
        file.all("signal").into_iter().filter(|it| it.get("type") == "206").collect();
    let lanes = Vec::from_iter(signs.iter().map(|it| {
        (it.get("orientation"), it.all("validity").iter().all(|it| it.number("fromLane") < 0.0))
    }));
    assert_eq!(lanes, [("+", true), ("-", false)]);
    let must_stop = |id: &str| {
        let road = file.all("road").into_iter().find(|it| it.get("id") == id).unwrap();
        road.all("signalReference")
            .iter()
            .any(|it| signs.iter().any(|sign| sign.get("id") == it.get("id")))
    };
    let priorities = file.all("priority");
    assert!(
        priorities.len() >= 4
            && priorities.iter().all(|it| must_stop(it.get("low")) && !must_stop(it.get("high")))
    );
}
