//! Writes SUMO's plain XML files (nodes, edges, connections and traffic lights) and the `.netccfg`
//! that lists them.

mod lights;
mod movements;
mod network;
mod right_of_way;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::ops::RangeFrom;
use std::path::Path;

use flaneur_city::City;
use flaneur_file::{AtomicFile, FileError};
use flaneur_geom::DVec2;
use flaneur_plan::{CrossingKind, Direction, LaneKind, Mode};

use crate::strips::{Strip, on_the_right};
use crate::xml::{Attributes, Xml};
use lights::Programs;
use movements::Movement;
use network::{Edge, Network};
use right_of_way::RightOfWay;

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

/// What the files are written from.
struct Parts<'a> {
    city: &'a City,
    network: &'a Network,
    movements: &'a [Movement<'a>],
    programs: Programs<'a>,
}

type WriteFile = fn(&Parts, &mut AtomicFile) -> io::Result<()>;

/// The files beside the configuration. Each has the netconvert option that reads it, if any, its
/// extension, and the function that writes it.
const FILES: [(Option<&str>, &str, WriteFile); 5] = [
    (Some("node-files"), "nod.xml", write_nodes),
    (Some("edge-files"), "edg.xml", write_edges),
    (Some("connection-files"), "con.xml", write_connections),
    (Some("tllogic-files"), "tll.xml", |parts, out| lights::write_noon(&parts.programs, out)),
    (None, "add.xml", |parts, out| lights::write_day(&parts.programs, out)),
];

/// Writes all the files. No existing file is replaced until all have been written.
pub(crate) fn write(city: &City, path: &Path) -> Result<(), FileError> {
    let network = &Network::new(city);
    let movements = &movements::all(city, network);
    let parts =
        Parts { city, network, movements, programs: lights::programs(city, network, movements) };
    // SUMO reads these characters as list separators or escapes in a file name.
    let stem = path.file_stem().unwrap_or_default().to_string_lossy().replace([',', ';', '%'], "_");
    let mut files = Vec::new();
    for (_, extension, write_file) in FILES {
        let path = path.with_file_name(format!("{stem}.{extension}"));
        let mut file = AtomicFile::create(&path)?;
        write_file(&parts, &mut file).map_err(|cause| FileError::io(&path, &cause))?;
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
    Parts { city, network, programs, .. }: &Parts,
    out: &mut AtomicFile,
) -> io::Result<()> {
    let types = RightOfWay::of(city).node_types(network, programs);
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
            let kind = types[id.as_str()];
            // Without this, SUMO guesses the main road from the angles of the edges.
            let rule = if kind.starts_with("priority") { "edgePriority" } else { "" };
            xml.empty(
                "node",
                &[
                    ("id", id),
                    ("x", &x),
                    ("y", &y),
                    ("z", &z),
                    ("type", &kind),
                    ("rightOfWay", &rule),
                ],
            )
        })
    })
}

fn write_edges(Parts { city, network, .. }: &Parts, out: &mut AtomicFile) -> io::Result<()> {
    let right_of_way = RightOfWay::of(city);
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
                    ("priority", &right_of_way.priority(edge)),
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
    Parts { network, movements, programs, .. }: &Parts,
    out: &mut AtomicFile,
) -> io::Result<()> {
    Xml::document(out, "connections", &[], |xml| {
        for Movement { from, to, banned, .. } in *movements {
            let banned = classes_of(|mode| banned.contains(&mode)).join(" ");
            xml.empty(
                "connection",
                &[
                    ("from", &from.0.id),
                    ("to", &to.0.id),
                    ("fromLane", &from.1),
                    ("toLane", &to.1),
                    ("disallow", &banned),
                ],
            )?;
        }
        // List the edges that have no connections. SUMO would otherwise guess their turns.
        let named: BTreeSet<&String> = movements.iter().map(|it| &it.from.0.id).collect();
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
