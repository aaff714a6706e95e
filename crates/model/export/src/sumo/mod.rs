//! Writes SUMO's plain XML files (nodes, edges, connections and traffic lights) and the `.netccfg`
//! that lists them.

mod lights;
mod network;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeFrom;
use std::path::Path;

use flaneur_city::{City, Link};
use flaneur_file::{AtomicFile, FileError};
use flaneur_geom::DVec2;
use flaneur_plan::{CrossingKind, Direction, LaneKind, Mode, RoadClass};

use crate::strips::{Strip, on_the_right};
use crate::xml::{Attributes, Xml};
use lights::Programs;
use network::{Edge, Movement, Network};

/// SUMO's vehicle classes for each mode.
const CLASSES: [(Mode, &str); 6] = [
    (Mode::Foot, "pedestrian"),
    (Mode::Bicycle, "bicycle"),
    (Mode::Car, "passenger taxi delivery emergency motorcycle moped"),
    (Mode::Truck, "truck trailer"),
    (Mode::Bus, "bus coach"),
    (Mode::Tram, "tram"),
];
/// On uneven ground, the approximate distance between the points of a shape, in metres.
const ELEVATION_STEP: f64 = 10.0;

type WriteFile = fn(&City, &Network, &Programs, &mut AtomicFile) -> io::Result<()>;

/// The files beside the configuration. Each has the netconvert option that reads it, if any, its
/// extension, and the function that writes it.
const FILES: [(Option<&str>, &str, WriteFile); 5] = [
    (Some("node-files"), "nod.xml", write_nodes),
    (Some("edge-files"), "edg.xml", |city, network, _, out| write_edges(city, network, out)),
    (Some("connection-files"), "con.xml", |_, network, programs, out| {
        write_connections(network, programs, out)
    }),
    (Some("tllogic-files"), "tll.xml", |_, _, programs, out| lights::write_noon(programs, out)),
    (None, "add.xml", |_, _, programs, out| lights::write_day(programs, out)),
];

/// Writes all the files. No existing file is replaced until all have been written.
pub(crate) fn write(city: &City, path: &Path) -> Result<(), FileError> {
    let network = Network::new(city);
    let programs = lights::programs(city, &network);
    // SUMO reads these characters as list separators or escapes in a file name.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace([',', ';', '%'], "_");
    let mut files = Vec::new();
    for (_, extension, write_file) in FILES {
        let path = path.with_file_name(format!("{stem}.{extension}"));
        let mut file = AtomicFile::create(&path)?;
        write_file(city, &network, &programs, &mut file)
            .map_err(|cause| FileError::io(&path, &cause))?;
        files.push(file);
    }
    let mut file = AtomicFile::create(path)?;
    write_configuration(city, &stem, &mut file).map_err(|cause| FileError::io(path, &cause))?;
    AtomicFile::commit_all(files.into_iter().chain([file]).map(Ok))
}

fn write_configuration(city: &City, stem: &str, out: impl Write) -> io::Result<()> {
    Xml::document(out, "netconvertConfiguration", &[], |xml| {
        let inputs =
            FILES.into_iter().filter_map(|(option, extension, _)| Some((option?, extension)));
        for (option, extension) in inputs.chain([("output-file", "net.xml")]) {
            xml.empty(option, &[("value", &format_args!("{stem}.{extension}"))])?;
        }
        xml.empty("lefthand", &[("value", &(on_the_right(city) == Direction::Backward))])?;
        xml.empty("offset.disable-normalization", &[("value", &true)])?;
        xml.empty("no-turnarounds", &[("value", &true)])?;
        xml.empty("output.street-names", &[("value", &true)])
    })
}

fn write_nodes(
    city: &City,
    network: &Network,
    programs: &Programs,
    out: &mut AtomicFile,
) -> io::Result<()> {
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
            let kind =
                if programs.contains_key(id.as_str()) { "traffic_light" } else { "priority" };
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
                    ("speed", &format!("{:.2}", link.speed_limit(edge.direction))),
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
    let mut classes = classes_of(|mode| strip.admits(link, mode));
    classes.extend((strip.kind == LaneKind::Rail).then_some("rail rail_electric rail_urban"));
    let permission = match classes.is_empty() {
        true => ("disallow", "all".to_owned()),
        false => ("allow", classes.join(" ")),
    };
    let width = strip.width(link, link.span().start.midpoint(link.span().end));
    let attributes: Attributes = &[
        ("index", &index),
        (permission.0, &permission.1),
        ("width", &format!("{:.2}", width.max(0.01))),
        ("shape", &shape(city, edge, |along| strip.middle(link, along))),
    ];
    // SUMO has no access for destinations only, so the lane is open and a parameter records it.
    let limited = classes_of(|mode| strip.is_destination_only(link, mode));
    if limited.is_empty() {
        return xml.empty("lane", attributes);
    }
    xml.element("lane", attributes, |xml| {
        xml.empty("param", &[("key", &"destination_only"), ("value", &limited.join(" "))])
    })
}

/// The vehicle classes of the modes that `includes` accepts.
fn classes_of(includes: impl Fn(Mode) -> bool) -> Vec<&'static str> {
    CLASSES.into_iter().filter(|&(mode, _)| includes(mode)).map(|(_, classes)| classes).collect()
}

/// Returns an edge's priority. The greater number has the right of way.
fn priority(link: &Link) -> u8 {
    match link.class {
        _ if link.roundabout => 10,
        class if class.is_street() => 9 - class as u8,
        RoadClass::Railway => 12,
        _ => 11,
    }
}

/// Formats the line at a lateral offset as a SUMO shape, in the direction of travel.
fn shape(city: &City, edge: &Edge, offset: impl Fn(f64) -> f64) -> String {
    let link = &city[edge.link];
    let mut frames = link.frames(edge.along.clone());
    let steps = ((edge.along.end - edge.along.start) / ELEVATION_STEP) as u32;
    let between = (1..steps).map(|step| edge.along.start + f64::from(step) * ELEVATION_STEP);
    for frame in between.map(|along| link.skeleton.frame(along)) {
        let index = frames.partition_point(|other| other.along < frame.along - 1.0);
        let bounds = flaneur_geom::Bounds::around(frame.origin, ELEVATION_STEP);
        if !city.is_flat(link.level, bounds) && frames[index].along > frame.along + 1.0 {
            frames.insert(index, frame);
        }
    }
    if edge.direction == Direction::Backward {
        frames.reverse();
    }
    let point = |frame: &flaneur_geom::Frame| {
        let DVec2 { x, y } = frame.at(offset(frame.along));
        format!("{x:.2},{y:.2},{:.2}", city.link_height(link, frame.along))
    };
    frames.iter().map(point).collect::<Vec<_>>().join(" ")
}

fn write_connections(
    network: &Network,
    programs: &Programs,
    out: &mut AtomicFile,
) -> io::Result<()> {
    Xml::document(out, "connections", &[], |xml| {
        for Movement { from, to, banned, .. } in &network.movements {
            let banned = classes_of(|mode| banned.contains(&mode)).join(" ");
            xml.empty(
                "connection",
                &[
                    ("from", &from.0),
                    ("to", &to.0),
                    ("fromLane", &from.1),
                    ("toLane", &to.1),
                    ("disallow", &banned),
                ],
            )?;
        }
        // List the edges that have no connections. SUMO would otherwise guess their turns.
        let named: BTreeSet<&String> = network.movements.iter().map(|it| &it.from.0).collect();
        for edge in network.edges.values().flatten().filter(|edge| !named.contains(&edge.id)) {
            xml.empty("connection", &[("from", &edge.id)])?;
        }
        let mut link_indices: BTreeMap<&str, RangeFrom<usize>> =
            programs.iter().map(|(&node, program)| (node, program.first_crossing()..)).collect();
        network.crossings.iter().try_for_each(|crossing| {
            let link_index = link_indices.get_mut(crossing.node.as_str()).and_then(Iterator::next);
            xml.empty(
                "crossing",
                &[
                    ("node", &crossing.node),
                    ("edges", &crossing.edges.join(" ")),
                    (
                        "priority",
                        &(crossing.kind != CrossingKind::Unmarked || link_index.is_some()),
                    ),
                    ("width", &format!("{:.2}", crossing.width)),
                    ("linkIndex", &link_index.map(|it| it.to_string()).unwrap_or_default()),
                ],
            )
        })
    })
}
