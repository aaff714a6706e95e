//! A `signal` for each signal head, stop sign and give-way sign, and a `controller` for each signal
//! group.
//!
//! OpenDRIVE has no signal timings, so each controller stores them as user data.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flaneur_city::{Arm, Aspect, City, Controller, End, JunctionId, LightGroup, LinkId};
use flaneur_plan::{Controls, Direction, LaneKind, Side, Sign, SignalPlan, Turn};

use super::connecting::{Connection, lane_number};
use super::section::Section;
use crate::xml::Xml;

/// The distance of a pole behind the kerb, in metres.
const INSET: f64 = 0.4;
/// A signal's country, type and subtype.
type Kind = (&'static str, u32, i32);

/// A vehicle signal, in OpenDRIVE's own catalogue.
const VEHICLE_SIGNAL: Kind = ("OpenDRIVE", 1_000_001, -1);
/// A vehicle signal with an arrow to the left.
const LEFT_ARROW: Kind = ("OpenDRIVE", 1_000_011, 10);
/// A vehicle signal with an arrow to the right.
const RIGHT_ARROW: Kind = ("OpenDRIVE", 1_000_011, 20);
/// A pedestrian signal.
const PEDESTRIAN_SIGNAL: Kind = ("OpenDRIVE", 1_000_002, -1);
/// A stop sign. Driving simulators know signs by their numbers in the German road code.
const STOP_SIGN: Kind = ("DE", 206, -1);
/// A give-way sign.
const GIVE_WAY_SIGN: Kind = ("DE", 205, -1);

/// A signal head or a sign.
struct Head<'a> {
    name: &'a str,
    kind: Kind,
    link: LinkId,
    along: f64,
    offset: f64,
    /// The end of the link that the controlled traffic drives towards. `None` for a pedestrian
    /// signal.
    towards: Option<End>,
    /// The lanes that it is valid for.
    lanes: Vec<isize>,
    /// The connecting roads that it controls.
    roads: Vec<usize>,
}

pub(super) struct Signals<'a> {
    city: &'a City,
    /// The groups that have a head: the city's controller, the group's index in it, and the ids of
    /// its heads. A group's index in this list is its OpenDRIVE controller id.
    groups: Vec<(&'a Controller, usize, Vec<usize>)>,
    /// A head's index in this list is its OpenDRIVE signal id.
    heads: Vec<Head<'a>>,
    by_link: BTreeMap<LinkId, Vec<usize>>,
}

/// Finds what each head is valid for. A link that is not exported has no heads.
struct Validity<'a, 'b> {
    city: &'a City,
    sections: &'b [Option<Section>],
    connections: &'b [Vec<Connection>],
}

impl<'a> Validity<'a, '_> {
    /// A head for the traffic that drives towards an arm. If it stands at the junction, it is for the
    /// given turns there, or for all if there are none.
    fn for_vehicles(
        &self,
        (name, kind): (&'a str, Kind),
        arm: Arm,
        [along, offset]: [f64; 2],
        turns: Option<&[Turn]>,
    ) -> Option<Head<'a>> {
        let section = self.sections[arm.link.index()].as_ref()?;
        let all = &self.connections[self.city[arm.link].end(arm.end).junction.index()];
        let is_controlled = |it: &&Connection| {
            it.from.arm == arm
                && turns.is_some_and(|turns| turns.is_empty() || turns.contains(&it.turn))
        };
        let controlled: Vec<_> = all.iter().filter(is_controlled).collect();
        let arriving =
            section.lanes().filter(|it| it.1.direction == arm.end.arriving()).map(|it| it.0);
        let lanes = arriving
            .filter(|&lane| {
                controlled.is_empty() || controlled.iter().any(|it| it.from.number == lane)
            })
            .collect();
        let roads = controlled.iter().map(|it| it.road).collect();
        Some(Head {
            name,
            kind,
            link: arm.link,
            along,
            offset,
            towards: Some(arm.end),
            lanes,
            roads,
        })
    }

    fn of_group(&self, controller: &Controller, group: &'a LightGroup) -> Vec<Head<'a>> {
        let (city, name) = (self.city, group.definition.name.as_str());
        let pole = |link: LinkId, along: f64, side: Side| {
            city[link].kerbs(along)[side as usize] + side.sign() * INSET
        };
        let driving = city.plan().settings.driving_side;
        let for_vehicles = group.approach.and_then(|it| {
            let side = if it.arm.end == End::Finish { driving } else { driving.opposite() };
            let kind = match &group.definition.controls {
                Controls::Vehicles { turns, .. } if *turns == [Turn::Left] => LEFT_ARROW,
                Controls::Vehicles { turns, .. } if *turns == [Turn::Right] => RIGHT_ARROW,
                _ => VEHICLE_SIGNAL,
            };
            let turns = (!controller.junctions.is_empty()).then_some(&group.turns[..]);
            self.for_vehicles(
                (name, kind),
                it.arm,
                [it.along, pole(it.arm.link, it.along, side)],
                turns,
            )
        });
        let crossed = group.crossing.into_iter().flat_map(|id| &city[id].crosses);
        let poles = crossed.flat_map(|(link, along)| {
            [driving, driving.opposite()].map(|side| (*link, along.start.midpoint(along.end), side))
        });
        let for_people = poles.filter_map(|(link, along, side)| {
            let sidewalks = self.sections[link.index()]
                .as_ref()?
                .lanes()
                .filter(|it| it.1.kind == LaneKind::Sidewalk);
            let lanes = sidewalks
                .map(|it| it.0)
                .filter(|&lane| (lane > 0) == (side == Side::Left))
                .collect();
            Some(Head {
                name,
                kind: PEDESTRIAN_SIGNAL,
                link,
                along,
                offset: pole(link, along, side),
                towards: None,
                lanes,
                roads: Vec::new(),
            })
        });
        for_people.chain(for_vehicles).collect()
    }

    fn signs(&self) -> impl Iterator<Item = Head<'a>> {
        self.city.signs().iter().filter_map(|sign| {
            let what = match sign.sign {
                Sign::Stop => ("stop", STOP_SIGN),
                Sign::GiveWay => ("give way", GIVE_WAY_SIGN),
                _ => return None,
            };
            let arm = Arm {
                link: sign.link,
                end: if sign.traffic == Direction::Forward { End::Finish } else { End::Start },
            };
            let turns = self.city.gives_way(arm).then_some(&[][..]);
            self.for_vehicles(what, arm, [sign.position.along, sign.position.offset], turns)
        })
    }
}

/// Writes a `validity` for each lane. Without any, it names the centre line, since a signal with no
/// validity applies to all lanes.
fn write_validity(xml: &mut Xml<impl Write>, lanes: &[isize]) -> io::Result<()> {
    let lanes = if lanes.is_empty() { &[0] } else { lanes };
    lanes.iter().try_for_each(|lane| xml.empty("validity", &[("fromLane", lane), ("toLane", lane)]))
}

impl<'a> Signals<'a> {
    pub fn new(
        city: &'a City,
        sections: &[Option<Section>],
        connections: &[Vec<Connection>],
    ) -> Self {
        let (validity, mut heads, mut groups) =
            (Validity { city, sections, connections }, Vec::new(), Vec::new());
        for controller in city.controllers() {
            for (index, group) in controller.groups.iter().enumerate() {
                let first = heads.len();
                heads.extend(validity.of_group(controller, group));
                if heads.len() > first {
                    groups.push((controller, index, (first..heads.len()).collect()));
                }
            }
        }
        heads.extend(validity.signs());
        let mut by_link = BTreeMap::<_, Vec<_>>::new();
        heads
            .iter()
            .enumerate()
            .for_each(|(id, head)| by_link.entry(head.link).or_default().push(id));
        Self { city, groups, heads, by_link }
    }

    /// Writes the signals beside one road.
    pub fn write_heads(&self, xml: &mut Xml<impl Write>, link: LinkId) -> io::Result<()> {
        /// The height of the bottom of a signal head above the road, in metres.
        const HEIGHT: f64 = 2.2;
        let Some(ids) = self.by_link.get(&link) else { return Ok(()) };
        let span = self.city[link].span();
        xml.element("signals", &[], |xml| {
            ids.iter().try_for_each(|id| {
                let head = &self.heads[*id];
                let orientation = match head.towards {
                    Some(End::Finish) => "+",
                    Some(End::Start) => "-",
                    None => "none",
                };
                let is_light = ![STOP_SIGN, GIVE_WAY_SIGN].contains(&head.kind);
                xml.element(
                    "signal",
                    &[
                        ("s", &(head.along.clamp(span.start, span.end) - span.start)),
                        ("t", &head.offset),
                        ("id", id),
                        ("name", &head.name),
                        ("dynamic", &if is_light { "yes" } else { "no" }),
                        ("orientation", &orientation),
                        ("zOffset", &HEIGHT),
                        ("country", &head.kind.0),
                        ("type", &head.kind.1),
                        ("subtype", &head.kind.2),
                    ],
                    |xml| write_validity(xml, &head.lanes),
                )
            })
        })
    }

    /// Writes a reference to each signal that controls a connecting road.
    pub fn write_references(
        &self,
        xml: &mut Xml<impl Write>,
        connection: &Connection,
    ) -> io::Result<()> {
        let beside = self.by_link.get(&connection.from.arm.link).into_iter().flatten();
        let ids: Vec<_> =
            beside.filter(|&&id| self.heads[id].roads.contains(&connection.road)).collect();
        if ids.is_empty() {
            return Ok(());
        }
        xml.element("signals", &[], |xml| {
            ids.iter().try_for_each(|id| {
                let attributes: crate::xml::Attributes =
                    &[("s", &0), ("t", &0), ("id", id), ("orientation", &"+")];
                xml.element("signalReference", attributes, |xml| {
                    write_validity(xml, &[lane_number(self.city)])
                })
            })
        })
    }

    pub fn write_controllers(&self, xml: &mut Xml<impl Write>) -> io::Result<()> {
        self.groups.iter().enumerate().try_for_each(|(id, (controller, index, heads))| {
            let name = &controller.groups[*index].definition.name;
            xml.element("controller", &[("id", &id), ("name", name)], |xml| {
                heads.iter().try_for_each(|head| xml.empty("control", &[("signalId", head)]))?;
                controller.plans.iter().try_for_each(|plan| {
                    let timing = timing(controller, plan, *index);
                    xml.empty("userData", &[("code", &"timing"), ("value", &timing)])
                })
            })
        })
    }

    /// The ids of the controllers that switch together at each junction.
    pub fn by_junction(&self) -> BTreeMap<JunctionId, Vec<usize>> {
        let mut ids: BTreeMap<JunctionId, Vec<usize>> = BTreeMap::new();
        for (id, (controller, ..)) in self.groups.iter().enumerate() {
            controller.junctions.iter().for_each(|&it| ids.entry(it).or_default().push(id));
        }
        ids
    }
}

/// Formats a group's timing, for example `from_hour=6 offset=12 green=30 amber=3 red=37`.
fn timing(controller: &Controller, plan: &SignalPlan, group: usize) -> String {
    let phases = controller.phases(plan);
    let runs = phases.chunk_by(|a, b| a.aspects[group] == b.aspects[group]).map(|run| {
        let name = match run[0].aspects[group] {
            Aspect::Red => "red",
            Aspect::Amber => "amber",
            Aspect::Green => "green",
        };
        let seconds: f64 = run.iter().map(|phase| phase.seconds).sum();
        format!(" {name}={}", (seconds * 100.0).round() / 100.0)
    });
    format!("from_hour={} offset={}{}", plan.from_hour, plan.offset, runs.collect::<String>())
}
