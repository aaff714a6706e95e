//! Writes the streets as OpenDRIVE 1.6.
//!
//! A road's id is the index of its link. The ids of junctions come next, and then those of
//! connecting roads. Where one street simply continues as another, the two roads are linked without
//! a junction.

mod connecting;
mod profile;
mod section;
mod signals;

use std::io::{self, Write};

use flaneur_city::{Arm, City, End, JunctionForm, JunctionId, LaneId, Link, LinkId};
use flaneur_geom::DVec2;
use flaneur_plan::{Direction, RoadClass};

use crate::strips::on_the_right;
use crate::xml::Xml;
use connecting::{Connection, LaneEnd};
use section::Section;
use signals::Signals;

/// The distance between samples of the elevation, in metres.
const ELEVATION_STEP: f64 = 4.0;
/// OpenDRIVE's names for the links at a road's start and end.
const END_NAMES: [&str; 2] = ["predecessor", "successor"];

struct Roads<'a> {
    city: &'a City,
    /// The cross-section of each link, or `None` for a link that is not exported.
    sections: Vec<Option<Section>>,
    /// The connections of each junction.
    connections: Vec<Vec<Connection>>,
    signals: Signals<'a>,
}

pub(crate) fn write(city: &City, out: impl Write) -> io::Result<()> {
    let roads = Roads::new(city);
    let junctions = (0..city.junctions().len()).map(JunctionId::new);
    let junctions: Vec<JunctionId> = junctions.filter(|&it| roads.is_junction(it)).collect();
    Xml::document(out, "OpenDRIVE", &[], |xml| {
        write_header(xml, city)?;
        for (index, section) in roads.sections.iter().enumerate() {
            section.iter().try_for_each(|it| roads.write_road(xml, LinkId::new(index), it))?;
        }
        for &junction in &junctions {
            for connection in &roads.connections[junction.index()] {
                connection.write_road(
                    xml,
                    city,
                    (junction, roads.id_of(junction)),
                    &roads.signals,
                )?;
            }
        }
        roads.signals.write_controllers(xml)?;
        let controllers = roads.signals.by_junction();
        junctions.iter().try_for_each(|&junction| {
            let (id, name) = (roads.id_of(junction), &city[junction].key);
            xml.element("junction", &[("id", &id), ("name", name)], |xml| {
                roads.connections[junction.index()]
                    .iter()
                    .try_for_each(|it| it.write_entry(xml, city))?;
                connecting::write_priorities(xml, city, &roads.connections[junction.index()])?;
                let mut own = controllers.get(&junction).into_iter().flatten();
                own.try_for_each(|id| xml.empty("controller", &[("id", id)]))
            })
        })
    })
}

fn write_header(xml: &mut Xml<impl Write>, city: &City) -> io::Result<()> {
    let extent = city.extent();
    xml.element(
        "header",
        &[
            ("revMajor", &1),
            ("revMinor", &6),
            ("name", &city.plan().settings.name.as_deref().unwrap_or_default()),
            ("north", &extent.max.y),
            ("south", &extent.min.y),
            ("east", &extent.max.x),
            ("west", &extent.min.x),
            ("vendor", &"Flaneur"),
        ],
        |xml| {
            city.projection()
                .iter()
                .try_for_each(|it| xml.cdata("geoReference", it.definition()))?;
            let mut credit = city.plan().settings.attribution.iter();
            credit.try_for_each(|it| {
                xml.empty("userData", &[("code", &"attribution"), ("value", it)])
            })
        },
    )
}

impl<'a> Roads<'a> {
    fn new(city: &'a City) -> Self {
        let section = |link: &Link| {
            let is_exported = link.class.is_street() && !link.internal;
            is_exported.then(|| Section::new(link, on_the_right(city)))
        };
        let sections: Vec<_> = city.links().iter().map(section).collect();
        let lane_end = |lane: LaneId, end: End, direction: Direction| {
            let (number, strip) = sections[lane.link.index()].as_ref()?.find(lane, direction)?;
            Some(LaneEnd { arm: Arm { link: lane.link, end }, number, strip })
        };
        let mut road = city.links().len() + city.junctions().len();
        let mut connections: Vec<Vec<Connection>> = Vec::new();
        for junction in city.junctions() {
            let links = junction.lane_links.iter().filter_map(|lane_link| {
                let from =
                    lane_end(lane_link.from, lane_link.from_end, lane_link.from_end.arriving())?;
                let to = lane_end(
                    lane_link.to,
                    lane_link.to_end,
                    lane_link.to_end.opposite().arriving(),
                )?;
                let mode = section::main_mode(&city[lane_link.from.link], &from.strip);
                if mode.is_some_and(|mode| !lane_link.admits(crate::strips::traveller(mode))) {
                    return None;
                }
                road += 1;
                Some(Connection { road, from, to, turn: lane_link.turn })
            });
            connections.push(links.collect());
        }
        let signals = Signals::new(city, &sections, &connections);
        Self { city, sections, connections, signals }
    }

    fn is_junction(&self, junction: JunctionId) -> bool {
        !matches!(self.city[junction].form, JunctionForm::End | JunctionForm::Continuation)
            && !self.connections[junction.index()].is_empty()
    }

    fn id_of(&self, junction: JunctionId) -> usize {
        self.city.links().len() + junction.index()
    }

    /// Returns the arm that continues this one without a junction, if any.
    fn continuation(&self, arm: Arm) -> Option<Arm> {
        let junction = &self.city[self.city[arm.link].end(arm.end).junction];
        let other = junction.arms.iter().find(|&&other| other != arm);
        other.copied().filter(|_| junction.form == JunctionForm::Continuation)
    }

    /// Returns the lanes that continue a lane without a junction, each with the name of its end.
    fn linked_lanes(&self, link: LinkId, number: isize) -> Vec<(&'static str, isize)> {
        let mut linked = Vec::new();
        for arm in End::BOTH.map(|end| Arm { link, end }) {
            let junction = self.city[link].end(arm.end).junction;
            let links = self.connections[junction.index()].iter();
            for (own, other) in links.flat_map(|lane_link| {
                [(lane_link.from, lane_link.to), (lane_link.to, lane_link.from)]
            }) {
                if (own.arm, own.number) == (arm, number) && self.continuation(arm).is_some() {
                    linked.push((END_NAMES[arm.end as usize], other.number));
                }
            }
        }
        linked
    }

    fn write_end(&self, xml: &mut Xml<impl Write>, arm: Arm) -> io::Result<()> {
        let name = END_NAMES[arm.end as usize];
        let junction = self.city[arm.link].end(arm.end).junction;
        match self.continuation(arm) {
            Some(other) => write_contact(xml, name, other),
            None if self.is_junction(junction) => xml
                .empty(name, &[("elementType", &"junction"), ("elementId", &self.id_of(junction))]),
            None => Ok(()),
        }
    }

    fn write_road(
        &self,
        xml: &mut Xml<impl Write>,
        id: LinkId,
        section: &Section,
    ) -> io::Result<()> {
        let (link, span) = (&self.city[id], self.city[id].span());
        let axis = link.skeleton.slice(span.start, span.end);
        let attributes: crate::xml::Attributes = &[
            ("id", &id.index()),
            ("name", &link.name.as_deref().unwrap_or_default()),
            ("length", &axis.length()),
            ("junction", &-1),
            ("rule", &rule(self.city)),
        ];
        xml.element("road", attributes, |xml| {
            xml.element("link", &[], |xml| {
                End::BOTH.into_iter().try_for_each(|end| self.write_end(xml, Arm { link: id, end }))
            })?;
            let kind = if link.class == RoadClass::Motorway { "motorway" } else { "town" };
            xml.element("type", &[("s", &0), ("type", &kind)], |xml| {
                xml.empty("speed", &[("max", &format!("{:.2}", link.speed)), ("unit", &"m/s")])
            })?;
            xml.element("planView", &[], |xml| {
                let mut along = 0.0;
                for piece in axis.primitives() {
                    geometry(xml, along, piece.start, piece.direction, piece.length, |xml| {
                        match piece.is_arc() {
                            true => xml.empty("arc", &[("curvature", &piece.curvature)]),
                            false => xml.empty("line", &[]),
                        }
                    })?;
                    along += piece.length;
                }
                Ok(())
            })?;
            xml.element("elevationProfile", &[], |xml| {
                let steps = (axis.length() / ELEVATION_STEP).ceil();
                let distances =
                    (0..=steps as u32).map(|step| f64::from(step) / steps * axis.length());
                let heights =
                    distances.map(|along| (along, self.city.link_height(link, span.start + along)));
                profile::write(xml, ["elevation", "s"], heights)
            })?;
            xml.element("lanes", &[], |xml| {
                section.write(xml, link, |it| self.linked_lanes(id, it))
            })?;
            self.signals.write_heads(xml, id)?;
            xml.empty("userData", &[("code", &"link"), ("value", &link.key)])
        })
    }
}

fn rule(city: &City) -> &'static str {
    if on_the_right(city) == Direction::Forward { "RHT" } else { "LHT" }
}

/// Writes a `predecessor` or `successor` element that refers to the end of a road.
fn write_contact(xml: &mut Xml<impl Write>, name: &str, arm: Arm) -> io::Result<()> {
    let end = if arm.end == End::Start { "start" } else { "end" };
    xml.empty(
        name,
        &[("elementType", &"road"), ("elementId", &arm.link.index()), ("contactPoint", &end)],
    )
}

fn geometry<W: Write>(
    xml: &mut Xml<W>,
    along: f64,
    start: DVec2,
    heading: DVec2,
    length: f64,
    shape: impl FnOnce(&mut Xml<W>) -> io::Result<()>,
) -> io::Result<()> {
    let heading = heading.to_angle();
    xml.element(
        "geometry",
        &[("s", &along), ("x", &start.x), ("y", &start.y), ("hdg", &heading), ("length", &length)],
        shape,
    )
}
