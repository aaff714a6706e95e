//! The connecting roads inside a junction: one for each lane link, one lane wide.

use std::io::{self, Write};

use flaneur_city::{Arm, City, JunctionId};
use flaneur_geom::{Bezier, DVec2, polyline};
use flaneur_plan::{Direction, Turn};

use super::signals::Signals;
use super::{END_NAMES, profile, rule, section::lane_type, write_contact};
use crate::strips::{Strip, on_the_right};
use crate::xml::Xml;

/// The end of a lane at a junction.
#[derive(Clone, Copy)]
pub(super) struct LaneEnd {
    pub arm: Arm,
    pub number: isize,
    pub strip: Strip,
}

/// A lane link, with the OpenDRIVE ids of its lanes.
pub(super) struct Connection {
    /// The id of its connecting road.
    pub road: usize,
    pub from: LaneEnd,
    pub to: LaneEnd,
    pub turn: Turn,
}

/// Returns the id of a connecting road's only lane, which is driven from the road's start.
pub(super) fn lane_number(city: &City) -> isize {
    if on_the_right(city) == Direction::Forward { -1 } else { 1 }
}

/// Writes a `priority` for each two connections of a junction that merge or cross, if only one gives
/// way.
pub(super) fn write_priorities(
    xml: &mut Xml<impl Write>,
    city: &City,
    connections: &[Connection],
) -> io::Result<()> {
    let (minor, major): (Vec<_>, Vec<_>) =
        connections.iter().partition(|it| city.gives_way(it.from.arm));
    let chord = |it: &Connection| {
        [it.from, it.to].map(|end| end.strip.lane_end(&city[end.arm.link], end.arm).0)
    };
    for (high, low) in major.iter().flat_map(|high| minor.iter().map(move |low| (high, low))) {
        let merge = (high.to.arm, high.to.number) == (low.to.arm, low.to.number);
        if merge || polyline::crossing(chord(high), chord(low)).is_some() {
            xml.empty("priority", &[("high", &high.road), ("low", &low.road)])?;
        }
    }
    Ok(())
}

impl Connection {
    /// Writes the `connection` element that lists this connection in its junction.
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
        signals: &Signals,
    ) -> io::Result<()> {
        /// The least length of a connecting road, in metres. OpenDRIVE does not allow a length of
        /// zero.
        const MIN_LENGTH: f64 = 0.01;
        let lane_ends = [self.from, self.to];
        let [(start, back), (end, onward)] = lane_ends
            .map(|lane_end| lane_end.strip.lane_end(&city[lane_end.arm.link], lane_end.arm));
        let end = if start.distance(end) < MIN_LENGTH { start - back * MIN_LENGTH } else { end };
        let curve = Bezier::between(start, -back, end, onward);
        let length = curve.length();
        let at_ends = |value: &dyn Fn(&flaneur_city::Link, f64, Strip) -> f64| {
            let values = lane_ends.map(|LaneEnd { arm, strip, .. }| {
                value(&city[arm.link], city[arm.link].end(arm.end).along, strip)
            });
            [0.0, length].into_iter().zip(values)
        };
        let widths = || at_ends(&|link, along, strip| strip.width(link, along).max(0.0));
        let ends = END_NAMES.into_iter().zip(lane_ends);
        let attributes: crate::xml::Attributes = &[
            ("id", &self.road),
            ("name", &city[junction].key),
            ("length", &length),
            ("junction", &junction_id),
            ("rule", &rule(city)),
        ];
        xml.element("road", attributes, |xml| {
            xml.element("link", &[], |xml| {
                ends.clone().try_for_each(|(name, lane_end)| write_contact(xml, name, lane_end.arm))
            })?;
            xml.element("planView", &[], |xml| write_curve(xml, curve, -back, length))?;
            xml.element("elevationProfile", &[], |xml| {
                let heights = at_ends(&|link, along, _| city.link_height(link, along));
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
            })?;
            signals.write_references(xml, self)
        })
    }
}

/// Writes a Bézier curve as a `paramPoly3` in the frame of its start point.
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
