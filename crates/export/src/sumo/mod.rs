//! SUMO's plain XML: nodes, edges and connections, and the `.netccfg` that names them.

mod network;

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use flaneur_city::{City, End, LaneId, Link};
use flaneur_geom::DVec2;
use flaneur_plan::{AtomicFile, CrossingKind, Direction, FileError, LaneKind, Mode, RoadClass};

use crate::strips::{EXPORTED_HOUR, Strip, on_the_right};
use crate::xml::Xml;
use network::{Edge, Network};

/// SUMO's vehicle classes for each mode.
const CLASSES: [(Mode, &str); 6] = [
    (Mode::Foot, "pedestrian"),
    (Mode::Bicycle, "bicycle"),
    (Mode::Car, "passenger taxi delivery emergency motorcycle moped"),
    (Mode::Truck, "truck trailer"),
    (Mode::Bus, "bus coach"),
    (Mode::Tram, "tram"),
];
/// On a slope, a shape has a point at least this often, in metres.
const SLOPE_STEP: f64 = 10.0;

type Part = fn(&City, &Network, &mut AtomicFile) -> io::Result<()>;

/// Each file beside the configuration: its option, its ending, and what writes it.
const PARTS: [(&str, &str, Part); 3] = [
    ("node-files", "nod.xml", write_nodes),
    ("edge-files", "edg.xml", write_edges),
    ("connection-files", "con.xml", write_connections),
];

/// Writes all four files, and puts none in place until all are whole.
pub(crate) fn write(city: &City, path: &Path) -> Result<(), FileError> {
    let network = Network::new(city);
    // SUMO would read these characters as the end of a name, or as an escape.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace([',', ';', '%'], "_");
    let mut files = Vec::new();
    for (_, ending, write_part) in PARTS {
        let path = path.with_file_name(format!("{stem}.{ending}"));
        let mut file = AtomicFile::create(&path)?;
        write_part(city, &network, &mut file).map_err(|cause| FileError::io(&path, &cause))?;
        files.push(file);
    }
    let mut file = AtomicFile::create(path)?;
    write_configuration(city, &stem, &mut file).map_err(|cause| FileError::io(path, &cause))?;
    files.into_iter().chain([file]).try_for_each(AtomicFile::commit)
}

fn write_configuration(city: &City, stem: &str, out: impl Write) -> io::Result<()> {
    Xml::document(out, "netconvertConfiguration", &[], |xml| {
        let inputs = PARTS.into_iter().map(|(option, ending, _)| (option, ending));
        for (option, ending) in inputs.chain([("output-file", "net.xml")]) {
            xml.empty(option, &[("value", &format_args!("{stem}.{ending}"))])?;
        }
        xml.empty("lefthand", &[("value", &(on_the_right(city) == Direction::Backward))])?;
        xml.empty("offset.disable-normalization", &[("value", &true)])?;
        xml.empty("no-turnarounds", &[("value", &true)])?;
        xml.empty("output.street-names", &[("value", &true)])
    })
}

fn write_nodes(city: &City, network: &Network, out: &mut AtomicFile) -> io::Result<()> {
    Xml::document(out, "nodes", &[], |xml| {
        if let Some(projection) = city.projection() {
            let corners = [city.extent().min, city.extent().max];
            let boundary = |[a, b]: [DVec2; 2]| format!("{},{},{},{}", a.x, a.y, b.x, b.y);
            let in_degrees = |corner| {
                projection.unproject(corner).map_or(corner, |it| DVec2::new(it.lon, it.lat))
            };
            xml.empty(
                "location",
                &[
                    ("netOffset", &"0,0"),
                    ("convBoundary", &boundary(corners)),
                    ("origBoundary", &boundary(corners.map(in_degrees))),
                    ("projParameter", &projection.definition()),
                ],
            )?;
        }
        network.nodes.iter().try_for_each(|(id, node)| {
            let [x, y, z] = [node.at.x, node.at.y, city.height_on(node.level, node.at)]
                .map(|metres| format!("{metres:.2}"));
            let kind = if node.signalled { "traffic_light" } else { "priority" };
            xml.empty("node", &[("id", id), ("x", &x), ("y", &y), ("z", &z), ("type", &kind)])
        })
    })
}

fn write_edges(city: &City, network: &Network, out: &mut AtomicFile) -> io::Result<()> {
    Xml::document(out, "edges", &[], |xml| {
        for edge in network.edges.values().flatten() {
            let link = &city[edge.link];
            let outermost = [edge.lanes[0], edge.lanes[edge.lanes.len() - 1]];
            let middle = |along| outermost.iter().map(|it| it.middle(link, along) / 2.0).sum();
            xml.element(
                "edge",
                &[
                    ("id", &edge.id),
                    ("from", &edge.nodes[0]),
                    ("to", &edge.nodes[1]),
                    ("name", &link.name.as_deref().unwrap_or_default()),
                    ("priority", &priority(link)),
                    ("speed", &format!("{:.2}", link.speed)),
                    ("numLanes", &edge.lanes.len()),
                    ("spreadType", &"center"),
                    ("shape", &shape(city, edge, middle)),
                ],
                |xml| {
                    let mut lanes = edge.lanes.iter().enumerate();
                    lanes.try_for_each(|(index, strip)| write_lane(xml, city, edge, index, strip))
                },
            )?;
        }
        Ok(())
    })
}

fn write_lane(
    xml: &mut Xml<impl Write>,
    city: &City,
    edge: &Edge,
    index: usize,
    strip: &Strip,
) -> io::Result<()> {
    let link = &city[edge.link];
    let admitted = CLASSES.iter().filter(|(mode, _)| link.admits(strip.lane, *mode, EXPORTED_HOUR));
    let mut classes: Vec<&str> = admitted.map(|(_, classes)| *classes).collect();
    classes.extend((strip.kind == LaneKind::Rail).then_some("rail rail_electric rail_urban"));
    let permission = match classes.is_empty() {
        true => ("disallow", "all".to_owned()),
        false => ("allow", classes.join(" ")),
    };
    let width = strip.width(link, link.span().start.midpoint(link.span().end));
    xml.empty(
        "lane",
        &[
            ("index", &index),
            (permission.0, &permission.1),
            ("width", &format!("{:.2}", width.max(0.01))),
            ("shape", &shape(city, edge, |along| strip.middle(link, along))),
        ],
    )
}

/// The greater has the right of way.
fn priority(link: &Link) -> u8 {
    match link.class {
        _ if link.roundabout => 10,
        class if class.is_street() => 9 - class as u8,
        RoadClass::Railway => 12,
        _ => 11,
    }
}

/// The line at an offset, in the direction of travel.
fn shape(city: &City, edge: &Edge, offset: impl Fn(f64) -> f64) -> String {
    let link = &city[edge.link];
    let mut frames = link.frames(edge.along.clone());
    let steps = ((edge.along.end - edge.along.start) / SLOPE_STEP) as u32;
    let between = (1..steps).map(|step| edge.along.start + f64::from(step) * SLOPE_STEP);
    for frame in between.map(|along| link.skeleton.frame(along)) {
        let place = frames.partition_point(|other| other.along < frame.along - 1.0);
        let bounds = flaneur_geom::Bounds::around(frame.origin, SLOPE_STEP);
        if !city.is_flat(link.level, bounds) && frames[place].along > frame.along + 1.0 {
            frames.insert(place, frame);
        }
    }
    if edge.direction == Direction::Backward {
        frames.reverse();
    }
    let point = |frame: &flaneur_geom::Frame| {
        let DVec2 { x, y } = frame.at(offset(frame.along));
        format!("{x:.2},{y:.2},{:.2}", city.height_on(link.level_at(frame.along), frame.origin))
    };
    frames.iter().map(point).collect::<Vec<_>>().join(" ")
}

fn write_connections(city: &City, network: &Network, out: &mut AtomicFile) -> io::Result<()> {
    let find = |lane: LaneId, direction: Direction, end: End| {
        let edge = network.edge_at(lane.link, direction, end)?;
        Some((&edge.id, edge.lanes.iter().position(|strip| strip.is(lane, direction))?))
    };
    let mut pairs = Vec::new();
    for way in city.junctions().iter().flat_map(|junction| &junction.lane_links) {
        let from = find(way.from, way.from_end.arriving(), way.from_end);
        pairs.extend(from.zip(find(way.to, way.to_end.opposite().arriving(), way.to_end)));
    }
    let parts = network.edges.values().flat_map(|edges| edges.windows(2));
    for part in parts.filter(|part| part[0].direction == part[1].direction) {
        let driven = (0..part[0].lanes.len()).filter(|&it| !part[0].lanes[it].kind.is_raised());
        pairs.extend(driven.map(|lane| ((&part[0].id, lane), (&part[1].id, lane))));
    }
    Xml::document(out, "connections", &[], |xml| {
        for ((from, from_lane), (to, to_lane)) in &pairs {
            xml.empty(
                "connection",
                &[("from", from), ("to", to), ("fromLane", from_lane), ("toLane", to_lane)],
            )?;
        }
        // SUMO would guess the turns of an edge that is not named at all.
        let named: BTreeSet<&String> = pairs.iter().map(|pair| pair.0.0).collect();
        for edge in network.edges.values().flatten().filter(|edge| !named.contains(&edge.id)) {
            xml.empty("connection", &[("from", &edge.id)])?;
        }
        network.crossings.iter().try_for_each(|crossing| {
            let is_protected =
                crossing.kind != CrossingKind::Unmarked || network.nodes[&crossing.node].signalled;
            xml.empty(
                "crossing",
                &[
                    ("node", &crossing.node),
                    ("edges", &crossing.edges.join(" ")),
                    ("priority", &is_protected),
                    ("width", &format!("{:.2}", crossing.width)),
                ],
            )
        })
    })
}
