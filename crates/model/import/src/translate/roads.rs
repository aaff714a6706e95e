//! Streets, paths and tracks, with what is mapped at their points.

use flaneur_geom::DVec2;
use flaneur_plan::{
    AccessRule, Attribute, CrossingKind, Direction, Element, Marker, MarkerKind, Mode, Permission,
    Road, RoadClass, Side, Sign, Structure,
};

use super::reader::Reader;
use super::{Context, access, levels, section};
use crate::tags::Tags;
use crate::units;

/// The width of an escalator that has none mapped, in metres.
const CONVEYOR_WIDTH: f64 = 1.1;

/// The values of `highway` that are not usable ways.
const NOT_ROADS: &[&str] = &[
    "abandoned",
    "bus_stop",
    "construction",
    "disused",
    "elevator",
    "emergency_bay",
    "no",
    "planned",
    "proposed",
    "raceway",
    "razed",
    "rest_area",
    "services",
    "traffic_island",
    "via_ferrata",
];

pub(super) fn is_way(tags: &Tags) -> bool {
    tags.get("highway").is_some_and(|value| !NOT_ROADS.contains(&value)) || class(tags).is_some()
}

pub(crate) fn highway_class(value: &str) -> Option<RoadClass> {
    Some(match value.trim_end_matches("_link") {
        "motorway" => RoadClass::Motorway,
        "trunk" | "primary" => RoadClass::Primary,
        "secondary" => RoadClass::Secondary,
        "tertiary" => RoadClass::Tertiary,
        "residential" | "unclassified" | "road" => RoadClass::Residential,
        "living_street" => RoadClass::Living,
        "service" | "track" | "busway" | "bus_guideway" | "escape" => RoadClass::Service,
        "pedestrian" => RoadClass::Pedestrian,
        "footway" | "path" | "bridleway" | "platform" | "trail" | "crossing" | "corridor" => {
            RoadClass::Footway
        }
        "steps" => RoadClass::Steps,
        "cycleway" => RoadClass::Cycleway,
        _ => return None,
    })
}

/// Whether the feature is a platform or a pier, which is an area if its line is closed.
pub(super) fn is_platform_or_pier(tags: &Tags) -> bool {
    is_platform(tags) || tags.value("man_made") == "pier"
}

pub(super) fn is_platform(tags: &Tags) -> bool {
    ["highway", "railway", "public_transport"].iter().any(|key| tags.value(key) == "platform")
}

fn class(tags: &Tags) -> Option<RoadClass> {
    let is_for_people = matches!(tags.value("foot"), "designated" | "yes" | "permissive");
    match (highway_class(tags.value("highway")), tags.value("railway")) {
        (Some(RoadClass::Cycleway), _) if is_for_people => Some(RoadClass::Footway),
        (Some(RoadClass::Primary), _) if tags.has("motorroad") => Some(RoadClass::Motorway),
        (Some(class), _) => Some(class),
        (None, "tram" | "light_rail") => Some(RoadClass::Tramway),
        (None, "rail" | "narrow_gauge" | "subway" | "funicular") => Some(RoadClass::Railway),
        (None, _) => is_platform_or_pier(tags).then_some(RoadClass::Footway),
    }
}

/// One part of a way whose whole `length` is given, in metres.
pub(super) fn road(
    reader: &mut Reader,
    points: &[DVec2],
    length: f64,
    context: &Context,
) -> Option<Element> {
    let tags = reader.tags;
    let Some(class) = class(tags) else {
        if is_way(tags) {
            reader.report(format!(
                "highway={} is not a known kind of way, and was left out",
                tags.value("highway")
            ));
        }
        return None;
    };
    let mut road = Road::new(points.to_vec(), class, context.driving_side);
    let levels::Placement { level, structure, storey } = levels::read(reader);
    (road.level, road.structure, road.storey) = (level, structure, storey);
    // Underground railways and indoor drives are left out.
    let is_track = matches!(class, RoadClass::Railway | RoadClass::Tramway);
    if (is_track && structure == Structure::Tunnel) || (class.is_street() && tags.has("indoor")) {
        return None;
    }
    road.platform = is_platform(tags) && class.is_for_walking();
    road.name = reader.name();
    // A ring that is only `circular` has no right of way of its own.
    road.roundabout = tags.value("junction") == "roundabout";
    // A roundabout is round, however few points it is mapped with.
    road.smooth = road.roundabout;
    road.access = access::of_road(reader, class);
    levels::read_slope(reader, &mut road, length);
    open_to_traffic(&mut road, context.driving_side);
    let class = road.class;
    road.lanes = section::lanes(reader, &road, context.driving_side);
    if road.conveyor.is_some() && !tags.has("width") {
        road.lanes.iter_mut().for_each(|lane| lane.width = CONVEYOR_WIDTH);
    }
    section::keep_bicycles_out_of_contraflow(tags, &mut road);
    read_speeds(reader, &mut road);
    if road.speed_kmh.is_none() && class.is_street() {
        reader.guess(Attribute::Speed);
    }
    // A footway that is built for bicycles too is ridden as fast as a cycleway.
    let is_built_for_bicycles =
        tags.value("highway") == "cycleway" || tags.value("bicycle") == "designated";
    if road.speed_kmh.is_none() && class == RoadClass::Footway && is_built_for_bicycles {
        road.speed_kmh = Some(RoadClass::Cycleway.usual_speed_kmh());
        reader.guess(Attribute::Speed);
    }
    if class.is_for_walking() {
        road.crossing =
            is_crossing(tags).then(|| crossing_kind(tags).unwrap_or(CrossingKind::Unmarked));
    }
    let tagged = points.iter().filter_map(|&at| Some((at, context.tags_at(at)?)));
    road.markers = tagged.flat_map(|(at, tags)| markers(at, tags, class)).collect();
    let barriers = points.iter().filter_map(|&at| {
        // A kerb is in the way of those who cross there, not of those who go past it.
        let is_passed = access::barriers::is_kerb(context.tags_at(at)?)
            && (class.is_street() || (road.crossing.is_none() && context.is_on_crossing(at)));
        Some(Marker::new(at, context.barrier_at(at).filter(|_| !is_passed)?.marker(class)?))
    });
    road.markers.extend(barriers.collect::<Vec<_>>());
    road.markers.dedup();
    Some(road.into())
}

/// Makes a pedestrian street a shared one if through traffic may ever use it, since only a street has
/// lanes for motor vehicles.
fn open_to_traffic(road: &mut Road, driving_side: Side) {
    let access = &road.access;
    let may_pass =
        |&mode: &Mode| access.cases(mode).any(|it| access.permission(it) == Some(Permission::Open));
    if road.class == RoadClass::Pedestrian && Mode::MOTOR.iter().any(may_pass) {
        let usual = AccessRule::new(Mode::VEHICLES, Permission::Closed);
        road.access = [&[usual], road.access.rules()].concat().into();
        (road.class, road.lanes) = (RoadClass::Living, RoadClass::Living.usual_lanes(driving_side));
    }
}

fn read_speeds(reader: &mut Reader, road: &mut Road) {
    let plausible = |speed: &Option<f64>| speed.is_none_or(|kmh| (1.0..=400.0).contains(&kmh));
    let parse = |text: &str| units::speed_kmh(text).filter(plausible);
    let zones =
        ["zone:maxspeed", "maxspeed:type", "source:maxspeed"].map(|key| reader.tags.get(key));
    let of_zone = zones.into_iter().find_map(|zone| parse(zone?)?);
    let both = reader.parsed("maxspeed", parse).unwrap_or(of_zone);
    let [forward, backward] = ["maxspeed:forward", "maxspeed:backward"]
        .map(|key| reader.parsed(key, parse).unwrap_or(both));
    road.speed_kmh = forward;
    road.backward_speed_kmh =
        (backward != forward).then(|| backward.unwrap_or(road.class.usual_speed_kmh()));
}

pub(super) fn is_crossing(tags: &Tags) -> bool {
    ["footway", "cycleway", "path", "highway"].iter().any(|key| tags.value(key) == "crossing")
}

fn crossing_kind(tags: &Tags) -> Option<CrossingKind> {
    match tags.value("crossing") {
        "no" => None,
        value if value.contains("signals") || tags.has("crossing:signals") => {
            Some(CrossingKind::Signalled)
        }
        "unmarked" | "informal" => Some(CrossingKind::Unmarked),
        _ if tags.value("crossing:markings") == "no" => Some(CrossingKind::Unmarked),
        "" if !tags.has("crossing:markings") && !tags.has("crossing_ref") => {
            Some(CrossingKind::Unmarked)
        }
        _ => Some(CrossingKind::Zebra),
    }
}

fn markers(at: DVec2, tags: &Tags, class: RoadClass) -> Vec<Marker> {
    let is_crossing = tags.value("highway") == "crossing"
        || tags.has("crossing")
        || matches!(tags.value("railway"), "crossing" | "tram_crossing");
    let crossing = crossing_kind(tags)
        .filter(|_| is_crossing && (class.is_street() || class == RoadClass::Tramway));
    let sign = match tags.value("highway") {
        _ if !class.is_street() => None,
        "traffic_signals" => Some(Sign::Signal),
        "stop" => Some(Sign::Stop),
        "give_way" => Some(Sign::GiveWay),
        _ if tags.value("traffic_sign") == "maxspeed" => units::speed_kmh(tags.value("maxspeed"))
            .flatten()
            .filter(|kmh| (1.0..=400.0).contains(kmh))
            .map(Sign::SpeedLimit),
        _ => None,
    };
    let facing = match tags.first(&["traffic_signals:direction", "stop:direction", "direction"]) {
        Some("forward") => Direction::Forward,
        Some("backward") => Direction::Backward,
        _ => Direction::Both,
    };
    let altitude = units::length(tags.value("ele")).filter(|it| (-500.0..=6000.0).contains(it));
    let kinds = [
        crossing.map(MarkerKind::Crossing),
        sign.map(MarkerKind::Sign),
        altitude.map(MarkerKind::Altitude),
    ];
    let marker = |kind: MarkerKind| {
        let mut marker = Marker::new(at, kind);
        marker.facing = facing;
        marker
    };
    kinds.into_iter().flatten().map(marker).collect()
}
