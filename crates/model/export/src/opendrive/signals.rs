//! Traffic lights: a `signal` for each signal head, and a `controller` for each signal group.
//!
//! OpenDRIVE has no signal timings, so each controller stores them as user data.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flaneur_city::{Aspect, City, Controller, End, JunctionId, LightGroup, LinkId};
use flaneur_plan::SignalPlan;

use crate::xml::Xml;

/// The distance of a pole behind the kerb, in metres.
const INSET: f64 = 0.4;
/// The type of a vehicle signal in OpenDRIVE's own catalogue.
const VEHICLE_SIGNAL: u32 = 1_000_001;
/// The type of a pedestrian signal in that catalogue.
const PEDESTRIAN_SIGNAL: u32 = 1_000_002;

struct Head {
    link: LinkId,
    along: f64,
    offset: f64,
    /// The end of the link that the controlled traffic drives towards. `None` for a pedestrian
    /// signal.
    towards: Option<End>,
    /// An index into [`Signals::groups`].
    group: usize,
}

pub(super) struct Signals<'a> {
    city: &'a City,
    /// The groups that have a head: the city's controller, the group's index in it, and the ids of
    /// its heads. A group's index in this list is its OpenDRIVE controller id.
    groups: Vec<(&'a Controller, usize, Vec<usize>)>,
    /// A head's index in this list is its OpenDRIVE signal id.
    heads: Vec<Head>,
    by_link: BTreeMap<LinkId, Vec<usize>>,
}

fn heads(city: &City, group: &LightGroup, number: usize) -> Vec<Head> {
    let head = |link: LinkId, along: f64, side: flaneur_plan::Side, towards| {
        let offset = city[link].kerbs(along)[side as usize] + side.sign() * INSET;
        Head { link, along, offset, towards, group: number }
    };
    let driving = city.plan().settings.driving_side;
    let for_vehicles = group.approach.map(|it| {
        let side = if it.arm.end == End::Finish { driving } else { driving.opposite() };
        head(it.arm.link, it.along, side, Some(it.arm.end))
    });
    let crossed = group.crossing.into_iter().flat_map(|id| &city[id].crosses);
    let for_people = crossed.flat_map(|(link, along)| {
        [driving, driving.opposite()]
            .map(|side| head(*link, along.start.midpoint(along.end), side, None))
    });
    for_people.chain(for_vehicles).collect()
}

impl<'a> Signals<'a> {
    pub fn new(city: &'a City, is_exported: impl Fn(LinkId) -> bool) -> Self {
        let mut signals =
            Self { city, groups: Vec::new(), heads: Vec::new(), by_link: BTreeMap::new() };
        for controller in city.controllers() {
            for (index, group) in controller.groups.iter().enumerate() {
                let first = signals.heads.len();
                let own = heads(city, group, signals.groups.len());
                for head in own.into_iter().filter(|head| is_exported(head.link)) {
                    signals.by_link.entry(head.link).or_default().push(signals.heads.len());
                    signals.heads.push(head);
                }
                if signals.heads.len() > first {
                    signals.groups.push((
                        controller,
                        index,
                        (first..signals.heads.len()).collect(),
                    ));
                }
            }
        }
        signals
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
                let (controller, index, _) = self.groups[head.group];
                let (orientation, kind) = match head.towards {
                    Some(End::Finish) => ("+", VEHICLE_SIGNAL),
                    Some(End::Start) => ("-", VEHICLE_SIGNAL),
                    None => ("none", PEDESTRIAN_SIGNAL),
                };
                xml.empty(
                    "signal",
                    &[
                        ("s", &(head.along.clamp(span.start, span.end) - span.start)),
                        ("t", &head.offset),
                        ("id", id),
                        ("name", &controller.groups[index].definition.name),
                        ("dynamic", &"yes"),
                        ("orientation", &orientation),
                        ("zOffset", &HEIGHT),
                        ("country", &"OpenDRIVE"),
                        ("type", &kind),
                        ("subtype", &-1),
                    ],
                )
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
