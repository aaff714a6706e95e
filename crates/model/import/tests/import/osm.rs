use flaneur_geom::{LonLat, polyline};
use flaneur_import::{Imported, Options};
use flaneur_plan::{
    Attribute, Direction, LaneKind, Mode, Origin, Permission, Road, Side, Structure, Traveller,
    Turn, WeekTime,
};

use crate::{assert_near, import_files};

/// A map at 45° north, with nodes 1 to 9 on a grid of a thousandth of a degree, row by row.
pub fn map(lon: f64, objects: &str) -> String {
    let node = |id: u8| {
        let (lon, lat) =
            (lon + f64::from((id - 1) % 3) / 1e3, 45.0 + f64::from((id - 1) / 3) / 1e3);
        format!("<node id='{id}' lat='{lat}' lon='{lon}'/>\n")
    };
    let nodes: String = (1..=9).map(node).collect();
    format!("<?xml version='1.0' encoding='UTF-8'?>\n<osm version='0.6'>\n{nodes}{objects}</osm>\n")
}

pub fn tags(tags: &str) -> String {
    let pairs = tags.split('&').filter_map(|pair| pair.split_once('='));
    pairs.map(|(key, value)| format!("<tag k='{key}' v=\"{value}\"/>")).collect()
}

pub fn way(id: i64, nodes: &[i64], pairs: &str) -> String {
    let nodes: String = nodes.iter().map(|node| format!("<nd ref='{node}'/>")).collect();
    format!("<way id='{id}'>{nodes}{}</way>\n", tags(pairs))
}

pub fn read(objects: &[String]) -> Imported {
    let text = map(5.0, &objects.concat());
    import_files(&[("map.osm", text.as_bytes())], Options::default()).expect("a sound map")
}

#[test]
fn a_street_has_the_lanes_of_its_tags_and_knows_what_was_guessed() {
    let pairs = "highway=primary&lanes=3&lanes:forward=2&turn:lanes:forward=left|through;right\
        &width=9,6 m&sidewalk=right&maxspeed=30 mph";
    let plan = read(&[way(1, &[1, 2], pairs), way(2, &[4, 5], "highway=residential")]).plan;
    let [(_, mapped), (_, bare)] = plan.roads().collect::<Vec<_>>()[..] else { panic!() };
    let lanes = mapped.lanes.iter().map(|it| (it.kind, it.width, it.direction, &it.turns[..]));
    let expected = [
        (LaneKind::Car, 3.2, Direction::Backward, &[][..]),
        (LaneKind::Car, 3.2, Direction::Forward, &[Turn::Left]),
        (LaneKind::Car, 3.2, Direction::Forward, &[Turn::Straight, Turn::Right]),
        (LaneKind::Sidewalk, 2.5, Direction::Both, &[]),
    ];
    assert_eq!(lanes.collect::<Vec<_>>(), expected);
    assert_near(mapped.speed_kmh.unwrap(), 48.28, 0.3);
    assert_near(polyline::length(&mapped.points), 78.85, 0.02);
    for attribute in [Attribute::Width, Attribute::Lanes, Attribute::Sidewalks, Attribute::Speed] {
        let origins = [mapped, bare].map(|road| road.provenance.origin(attribute));
        assert_eq!(origins, [Origin::Mapped, Origin::Guessed]);
    }
}

#[test]
fn the_driving_side_comes_from_the_place() {
    // France, and Hokkaido.
    for (lon, side) in [(5.0, Side::Right), (142.0, Side::Left)] {
        let text = map(lon, &way(1, &[1, 2], "highway=residential"));
        let plan = import_files(&[("map.osm", text.as_bytes())], Options::default()).unwrap().plan;
        assert_eq!(plan.settings.driving_side, side);
        let leftmost = plan.roads().next().unwrap().1.lanes[1].direction;
        assert_eq!(leftmost == Direction::Forward, side == Side::Left);
    }
}

#[test]
fn a_multipolygon_of_split_ways_is_a_building_with_a_courtyard() {
    let court = [(11, 5.0005, 45.0005), (12, 5.0015, 45.0005), (13, 5.001, 45.0015)];
    let members = [(1, "outer"), (2, "outer"), (3, "inner")]
        .map(|(id, role)| format!("<member type='way' ref='{id}' role='{role}'/>"));
    let plan = read(&[
        court.map(|(id, lon, lat)| format!("<node id='{id}' lon='{lon}' lat='{lat}'/>")).concat(),
        way(1, &[1, 3, 9], ""),
        way(2, &[1, 7, 9], ""),
        way(3, &[11, 12, 13, 11], ""),
        format!("<relation id='7'>{}", members.concat()),
        tags("type=multipolygon&building=yes&height=23'") + "</relation>",
    ])
    .plan;
    let (_, building) = plan.buildings().next().unwrap();
    assert_near(building.outline.area(), 157.69 * 222.26 * 7.0 / 8.0, 10.0);
    assert_near(building.height, 7.01, 0.01);
    assert_eq!(building.provenance.source.as_deref(), Some("relation/7"));
}

#[test]
fn a_turn_restriction_and_a_bridge_reach_the_plan() {
    let members = [("way", 1, "from"), ("node", 2, "via"), ("way", 2, "to")]
        .map(|(kind, id, role)| format!("<member type='{kind}' ref='{id}' role='{role}'/>"));
    let plan = read(&[
        way(1, &[1, 2], "highway=residential"),
        way(2, &[2, 8], "highway=residential&bridge=yes&layer=2"),
        format!("<relation id='1'>{}", members.concat()),
        tags("type=restriction&restriction=no_left_turn") + "</relation>",
    ])
    .plan;
    let [(_, from), (id, to)] = plan.roads().collect::<Vec<_>>()[..] else { panic!() };
    let rules: Vec<_> = from.restrictions.iter().map(|it| (it.to, it.turn, it.only)).collect();
    assert_eq!(rules, [(id, Some(Turn::Left), false)]);
    assert_eq!((to.level, to.structure), (2, Structure::Bridge));
}

#[test]
fn a_missing_node_or_an_odd_tag_is_a_problem_of_that_object_alone() {
    let imported = read(&[
        way(1, &[1, 2], "highway=residential"),
        way(2, &[4, 404], "highway=residential"),
        way(3, &[7, 8], "highway=residential&width=wide"),
    ]);
    assert_eq!(imported.plan.roads().count(), 2);
    let sources: Vec<_> = imported.problems.iter().map(|it| it.source.as_deref()).collect();
    assert_eq!(sources, [Some("way/2"), Some("way/3")]);
}

#[test]
fn josm_overpass_and_windows_save_the_same_map() {
    let street = way(-5, &[1, 2], "highway=residential&name=Rue de l’Été");
    let clean = map(5.0, &street);
    let deleted = way(6, &[4, 5], "highway=primary").replace("<way ", "<way action='delete' ");
    let overpass = "<note>Made by Overpass</note><meta osm_base='2024-01-01T00:00:00Z'/>";
    let utf16 = std::iter::once(0xfeff).chain(clean.encode_utf16()).flat_map(u16::to_le_bytes);
    let forms: [Vec<u8>; 4] = [
        map(5.0, &(street.clone() + &deleted)).replace("'1'", "'-1'").into(),
        map(5.0, "").replacen("<node", &format!("{overpass}{street}<node"), 1).into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        utf16.collect(),
    ];
    let plan = |bytes: &[u8]| import_files(&[("a.OSM", bytes)], Options::default()).unwrap().plan;
    let expected = plan(clean.as_bytes());
    assert_eq!(expected.roads().next().unwrap().1.name.as_deref(), Some("Rue de l’Été"));
    forms.iter().for_each(|form| assert_eq!(plan(form), expected));
}

#[test]
fn a_bbox_is_the_extent_and_leaves_out_what_lies_beyond() {
    let text =
        map(5.0, &(way(1, &[1, 3], "highway=primary") + &way(2, &[7, 9], "highway=primary")));
    let mut options = Options::default();
    options.bbox = Some([LonLat { lon: 5.0, lat: 44.9995 }, LonLat { lon: 5.001, lat: 45.0005 }]);
    let plan = import_files(&[("map.osm", text.as_bytes())], options).unwrap().plan;
    assert_eq!(plan.roads().count(), 1);
    assert_near(plan.settings.extent.unwrap().size().y, 111.13, 0.02);
    assert!(polyline::length(&plan.roads().next().unwrap().1.points) < 120.0);
}

#[test]
fn a_route_relation_is_a_line_along_its_ways_whichever_way_they_are_drawn() {
    let members = "<member type='node' ref='2' role='stop'/><member type='way' ref='1' role=''/>\
        <member type='way' ref='2' role=''/>";
    let route = tags("type=route&route=bus&ref=7&interval=00:12");
    let plan = read(&[
        way(1, &[3, 2, 1], "highway=residential"),
        way(2, &[9, 6, 3], "highway=residential"),
        format!("<relation id='1'>{members}{route}</relation>"),
    ])
    .plan;
    let [(_, line)] = plan.all::<flaneur_plan::TransitLine>().collect::<Vec<_>>()[..] else {
        panic!()
    };
    assert_eq!((line.name.as_deref(), line.headway, line.stops.len()), (Some("7"), 720.0, 1));
    assert_near(polyline::length(&line.points), 2.0 * (78.85 + 111.13), 0.5);
    assert!(line.points[0].x < line.stops[0].x && line.points[0].y < line.points[4].y);
}

#[test]
fn lines_with_no_interval_that_share_a_street_come_every_two_minutes_between_them() {
    let headways = |count: u32| {
        let route = |id| {
            let route = tags("type=route&route=bus");
            format!("<relation id='{id}'><member type='way' ref='1' role=''/>{route}</relation>")
        };
        let street = way(1, &[1, 2, 3], "highway=residential");
        let plan = read(&[street, (1..=count).map(route).collect()]).plan;
        plan.all::<flaneur_plan::TransitLine>().map(|(_, line)| line.headway).collect::<Vec<_>>()
    };
    assert_eq!(headways(2), [600.0; 2]);
    assert_eq!(headways(20), [20.0 * 120.0; 20]);
}

#[test]
fn a_service_road_for_buses_has_a_lane_each_way() {
    let lanes = |tags| {
        let plan = read(&[way(1, &[1, 2, 3], tags)]).plan;
        plan.roads().next().unwrap().1.lanes.len()
    };
    assert_eq!(["highway=service", "highway=service&access=no&psv=yes"].map(lanes), [1, 2]);
}

pub fn road_of(pairs: &str) -> Road {
    read(&[way(1, &[1, 2], pairs)]).plan.roads().next().expect("a road").1.clone()
}

#[test]
fn access_for_destinations_is_neither_open_nor_closed() {
    use Permission::{Closed, DestinationOnly as Local, Open};
    // The permissions of cars and of bicycles.
    for (pairs, expected) in [
        ("highway=service&access=private", [Some(Local), Some(Local)]),
        ("highway=service&access=customers&bicycle=yes", [Some(Local), Some(Open)]),
        ("highway=residential&motor_vehicle=destination", [Some(Local), None]),
        ("highway=residential&access=no&motorcar=delivery", [Some(Local), Some(Closed)]),
        ("highway=residential&access=no&vehicle=destination", [Some(Local), Some(Local)]),
        ("highway=footway&access=private&motor_vehicle=private", [None, None]),
        ("highway=cycleway&foot=yes&access=destination", [None, Some(Local)]),
    ] {
        let access = road_of(pairs).access;
        let found = [Mode::Car, Mode::Bicycle]
            .map(|mode| access.permission(Traveller::new(mode, WeekTime::USUAL)));
        assert_eq!(found, expected, "{pairs}");
    }
}

#[test]
fn cycle_lanes_run_as_the_wiki_says() {
    // From left to right: `c` is a cycle lane and `M` a motor lane, and `>` is the way's direction.
    for (pairs, expected) in [
        ("oneway=yes&oneway:bicycle=no", "c< M>"),
        ("oneway=yes&cycleway=opposite", "c< M>"),
        ("oneway=yes&cycleway=opposite_lane", "c< M>"),
        ("oneway=-1&oneway:bicycle=no", "M< c>"),
        ("oneway=yes&cycleway:left=lane", "c> M>"),
        ("oneway=yes&cycleway:left=lane&cycleway:left:oneway=-1", "c< M>"),
        ("oneway=yes&cycleway:both=lane&oneway:bicycle=no", "c< M> c>"),
        ("oneway=yes&cycleway=lane&oneway:bicycle=no", "c< M> c>"),
        ("oneway=yes&cycleway:right=track&cycleway:right:oneway=no", "M> c<>"),
        ("oneway=yes&cycleway:left=separate&oneway:bicycle=no", "M>"),
        ("cycleway=lane&oneway:bicycle=no", "c< M< M> c>"),
    ] {
        let road = road_of(&format!("highway=residential&sidewalk=no&{pairs}"));
        let lanes = road.lanes.iter().map(|lane| {
            let kind = if lane.kind == LaneKind::Cycle { "c" } else { "M" };
            kind.to_owned() + [">", "<", "<>"][lane.direction as usize]
        });
        assert_eq!(lanes.collect::<Vec<_>>().join(" "), expected, "{pairs}");
    }
    let [plain, contraflow] = ["", "&oneway:bicycle=no"]
        .map(|more| road_of(&format!("highway=residential&oneway=yes{more}")).width());
    assert_near(contraflow, plain, 1e-9);
    let shared = road_of("highway=cycleway&foot=designated&oneway=yes");
    assert_eq!(shared.lanes[0].direction, Direction::Forward);
}

#[test]
fn a_tram_track_is_one_way_in_its_preferred_direction() {
    let direction = |value: &str| {
        road_of(&format!("railway=tram&railway:preferred_direction={value}")).lanes[0].direction
    };
    let expected = [Direction::Forward, Direction::Backward, Direction::Both];
    assert_eq!(["forward", "backward", "both"].map(direction), expected);
}

#[test]
fn shops_become_venues_and_with_the_land_use_tell_what_a_building_is_for() {
    use flaneur_plan::{BuildingFunction, VenueKind};
    let node = |id: u8, lon: f64, pairs: &str| {
        format!("<node id='{id}' lat='45.0005' lon='{lon}'>{}</node>", tags(pairs))
    };
    let plan = read(&[
        node(10, 5.0005, "amenity=cafe&name=Corner"),
        node(11, 5.0006, "shop=vacant"),
        node(12, 5.0007, "shop=supermarket"),
        way(1, &[1, 2, 5, 4, 1], "building=yes"),
        way(2, &[2, 3, 6, 5, 2], "building=yes"),
        way(3, &[4, 5, 8, 7, 4], "building=apartments"),
        way(4, &[5, 6, 9, 8, 5], "tourism=museum"),
        way(5, &[1, 3, 9, 7, 1], "landuse=commercial"),
    ])
    .plan;
    let venues: Vec<_> =
        plan.venues().map(|(_, it)| (it.kind, it.name.as_deref(), it.floor_area)).collect();
    let expected = [
        (VenueKind::Sight, None, None),
        (VenueKind::Restaurant, Some("Corner"), None),
        (VenueKind::Shop, None, Some(800.0)),
    ];
    assert_eq!(venues, expected);
    let functions: Vec<_> = plan.buildings().map(|(_, it)| it.function).collect();
    assert_eq!(
        functions,
        [BuildingFunction::Shop, BuildingFunction::Office, BuildingFunction::Apartments]
    );
}
