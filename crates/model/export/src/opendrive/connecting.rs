//! The connecting roads inside a junction: one for each lane link, one lane wide.

use std::io::{self, Write};

use flaneur_city::{Arm, City, JunctionId};
use flaneur_geom::{Bezier, DVec2};
use flaneur_plan::Direction;

use super::{END_NAMES, contact, height, profile, rule, section::lane_type};
use crate::strips::{Strip, on_the_right};
use crate::xml::Xml;

/// A lane's end at a junction.
#[derive(Clone, Copy)]
pub(super) struct Mouth {
    pub arm: Arm,
    pub number: isize,
    pub strip: Strip,
}

/// A lane link, by the numbers of its lanes.
pub(super) struct Connection {
    /// The id of its connecting road.
    pub road: usize,
    pub from: Mouth,
    pub to: Mouth,
}

/// The number of a connecting road's one lane, which is driven from its start.
fn lane_number(city: &City) -> isize {
    if on_the_right(city) == Direction::Forward { -1 } else { 1 }
}

impl Connection {
    /// Writes the junction's entry for it.
    pub fn write_entry(&self, xml: &mut Xml<impl Write>, city: &City) -> io::Result<()> {
        xml.element(
            "connection",
            &[
                ("id", &self.road),
                ("incomingRoad", &self.from.arm.link.index()),
                ("connectingRoad", &self.road),
                ("contactPoint", &"start"),
            ],
            |xml| xml.empty("laneLink", &[("from", &self.from.number), ("to", &lane_number(city))]),
        )
    }

    pub fn write_road(
        &self,
        xml: &mut Xml<impl Write>,
        city: &City,
        (junction, junction_id): (JunctionId, usize),
    ) -> io::Result<()> {
        /// OpenDRIVE has no road of no length, in metres.
        const SHORTEST: f64 = 0.01;
        let mouths = [self.from, self.to];
        let [(start, back), (end, onward)] =
            mouths.map(|mouth| mouth.strip.mouth(&city[mouth.arm.link], mouth.arm));
        let end = if start.distance(end) < SHORTEST { start - back * SHORTEST } else { end };
        let curve = Bezier::between(start, -back, end, onward);
        let length = curve.length();
        let at_ends = |value: &dyn Fn(&flaneur_city::Link, f64, Strip) -> f64| {
            let values = mouths.map(|Mouth { arm, strip, .. }| {
                value(&city[arm.link], city[arm.link].end(arm.end).along, strip)
            });
            [0.0, length].into_iter().zip(values)
        };
        let widths = || at_ends(&|link, along, strip| strip.width(link, along).max(0.0));
        let ends = END_NAMES.into_iter().zip(mouths);
        let attributes: crate::xml::Attributes = &[
            ("id", &self.road),
            ("name", &city[junction].key),
            ("length", &length),
            ("junction", &junction_id),
            ("rule", &rule(city)),
        ];
        xml.element("road", attributes, |xml| {
            xml.element("link", &[], |xml| {
                ends.clone().try_for_each(|(name, mouth)| contact(xml, name, mouth.arm))
            })?;
            xml.element("planView", &[], |xml| write_curve(xml, curve, -back, length))?;
            xml.element("elevationProfile", &[], |xml| {
                let heights = at_ends(&|link, along, _| height(city, link, along));
                profile::write(xml, ["elevation", "s"], heights)
            })?;
            xml.element("lanes", &[], |xml| {
                // The curve runs down the middle of the lane.
                let number = lane_number(city);
                let offsets = widths().map(|(along, width)| (along, width / -2.0 * number as f64));
                profile::write(xml, ["laneOffset", "s"], offsets)?;
                let kind = lane_type(&city[self.from.arm.link], &self.from.strip);
                let lane = |xml: &mut Xml<_>| {
                    xml.element("lane", &[("id", &number), ("type", &kind)], |xml| {
                        xml.element("link", &[], |xml| {
                            let mut ends = ends.clone();
                            ends.try_for_each(|(name, it)| xml.empty(name, &[("id", &it.number)]))
                        })?;
                        profile::write(xml, ["width", "sOffset"], widths())
                    })
                };
                xml.element("laneSection", &[("s", &0)], |xml| {
                    if number > 0 {
                        xml.element("left", &[], lane)?;
                    }
                    xml.element("center", &[], |xml| {
                        xml.empty("lane", &[("id", &0), ("type", &"none")])
                    })?;
                    if number < 0 { xml.element("right", &[], lane) } else { Ok(()) }
                })
            })
        })
    }
}

/// Writes a Bezier curve as a cubic in the frame of its start.
fn write_curve(
    xml: &mut Xml<impl Write>,
    Bezier(points): Bezier,
    heading: DVec2,
    length: f64,
) -> io::Result<()> {
    let local_from_world = DVec2::new(heading.x, -heading.y);
    let [_, p, q, r] = points.map(|point| local_from_world.rotate(point - points[0]));
    let [b, c, d] = [3.0 * p, 3.0 * q - 6.0 * p, r - 3.0 * q + 3.0 * p];
    super::geometry(xml, 0.0, points[0], heading, length, |xml| {
        xml.empty(
            "paramPoly3",
            &[
                ("aU", &0),
                ("bU", &b.x),
                ("cU", &c.x),
                ("dU", &d.x),
                ("aV", &0),
                ("bV", &b.y),
                ("cV", &c.y),
                ("dV", &d.y),
                ("pRange", &"normalized"),
            ],
        )
    })
}
