//! Converts signal plans to SUMO's traffic light programs. Each signalised node has one program,
//! whose state strings have one letter for each SUMO link: a movement or a crossing.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flaneur_city::{Arm, Aspect, City, Controller};
use flaneur_file::AtomicFile;
use flaneur_plan::{SignalPlan, Turn};

use super::movements::Movement;
use super::network::{Crossing, Network};
use crate::xml::Xml;

/// The program of one signalised node. Link indices count the node's movements first, then its
/// crossings.
pub(super) struct Program<'a> {
    controller: &'a Controller,
    movements: Vec<&'a Movement<'a>>,
    links: Vec<SignalLink>,
}

/// What one letter of a state string stands for.
struct SignalLink {
    /// The signal group that controls it, if any.
    group: Option<usize>,
    /// `None` if it gives way even on green. Otherwise it has priority unless one of these links has
    /// green too.
    rivals: Option<Vec<usize>>,
}

/// The programs, by node id.
pub(super) type Programs<'a> = BTreeMap<&'a str, Program<'a>>;

pub(super) fn programs<'a>(
    city: &'a City,
    network: &'a Network,
    movements: &'a [Movement],
) -> Programs<'a> {
    let mut by_node = BTreeMap::<&str, (Vec<&Movement>, Vec<&Crossing>)>::new();
    movements.iter().for_each(|it| by_node.entry(it.node()).or_default().0.push(it));
    network.crossings.iter().for_each(|it| by_node.entry(&it.node).or_default().1.push(it));
    let programs = by_node.into_iter().filter_map(|(node, (movements, crossings))| {
        let controller = &city.controllers()[network.nodes[node].controller?];
        let rivals = |own: &Movement| {
            let vehicles = movements.iter().map(|it| {
                it.turn == Turn::Straight
                    && group_of(controller, it).is_some()
                    && own.conflicts_with(it, city)
            });
            let people = crossings
                .iter()
                .map(|it| [own.from, own.to].iter().any(|lane| it.edges.contains(&lane.0.id)));
            vehicles.chain(people).enumerate().filter(|it| it.1).map(|it| it.0).collect()
        };
        let driven = movements.iter().map(|it| SignalLink {
            group: group_of(controller, it),
            rivals: (it.turn == Turn::Straight).then(|| rivals(it)),
        });
        let walked = crossings.iter().map(|crossing| SignalLink {
            group: controller.groups.iter().position(|it| it.crossing == Some(crossing.id)),
            rivals: Some(Vec::new()),
        });
        let links: Vec<_> = driven.chain(walked).collect();
        (!movements.is_empty() && links.iter().any(|it| it.group.is_some()))
            .then_some((node, Program { controller, movements, links }))
    });
    programs.collect()
}

fn group_of(controller: &Controller, movement: &Movement) -> Option<usize> {
    let on = |arm: Arm| {
        controller.groups.iter().position(|group| {
            group.approach.is_some_and(|approach| approach.arm == arm)
                && (group.turns.is_empty() || group.turns.contains(&movement.turn))
        })
    };
    // A mid-block crossing near a junction shares the junction's node. Its signal then also stops
    // the vehicles that turn into its street.
    on(movement.from.0.arm())
        .or_else(|| on(movement.to.0.arm()).filter(|_| controller.junctions.is_empty()))
}

impl Program<'_> {
    /// The link index of the node's first crossing.
    pub fn first_crossing(&self) -> usize {
        self.movements.len()
    }

    fn write(
        &self,
        xml: &mut Xml<impl Write>,
        node: &str,
        id: usize,
        plan: &SignalPlan,
    ) -> io::Result<()> {
        let letter = |aspects: &[Aspect], link: &SignalLink| {
            let aspect = |link: &SignalLink| link.group.map(|group| aspects[group]);
            let is_clear = |rivals: &Vec<usize>| {
                rivals.iter().all(|&it| aspect(&self.links[it]) != Some(Aspect::Green))
            };
            match aspect(link) {
                Some(Aspect::Red) => 'r',
                Some(Aspect::Amber) => 'y',
                Some(Aspect::Green) if link.rivals.as_ref().is_some_and(is_clear) => 'G',
                _ => 'g',
            }
        };
        let mut phases: Vec<(f64, String)> = (self.controller.phases(plan).iter())
            .map(|it| {
                (it.seconds, self.links.iter().map(|link| letter(&it.aspects, link)).collect())
            })
            .collect();
        phases.dedup_by(|later, earlier| {
            let is_same = later.1 == earlier.1;
            earlier.0 += if is_same { later.0 } else { 0.0 };
            is_same
        });
        let offset = plan.offset.rem_euclid(plan.cycle());
        xml.element(
            "tlLogic",
            &[("id", &node), ("type", &"static"), ("programID", &id), ("offset", &offset)],
            |xml| {
                phases.iter().try_for_each(|(seconds, state)| {
                    xml.empty("phase", &[("duration", &format!("{seconds:.2}")), ("state", state)])
                })
            },
        )
    }
}

/// Writes the plans that are active at noon, as input for netconvert.
pub(super) fn write_noon(programs: &Programs, out: &mut AtomicFile) -> io::Result<()> {
    Xml::document(out, "tlLogics", &[], |xml| {
        for (node, program) in programs {
            let plans = &program.controller.plans;
            let index = program.controller.plan_at(flaneur_plan::WeekTime::USUAL.hour() * 3600.0);
            program.write(xml, node, 0, &plans[index])?;
        }
        for (node, program) in programs {
            for (index, Movement { from, to, .. }) in program.movements.iter().enumerate() {
                xml.empty(
                    "connection",
                    &[
                        ("from", &from.0.id),
                        ("to", &to.0.id),
                        ("fromLane", &from.1),
                        ("toLane", &to.1),
                        ("tl", node),
                        ("linkIndex", &index),
                    ],
                )?;
            }
        }
        Ok(())
    })
}

/// Writes every plan of the signals that have several, with the times at which they switch. The
/// times assume a run that starts at midnight.
pub(super) fn write_day(programs: &Programs, out: &mut AtomicFile) -> io::Result<()> {
    /// The length of a day, in seconds.
    const DAY: u32 = 24 * 3600;
    Xml::document(out, "additional", &[], |xml| {
        for (node, program) in programs.iter().filter(|(_, it)| it.controller.plans.len() > 1) {
            let mut plans = (1..).zip(&program.controller.plans);
            plans.clone().try_for_each(|(id, plan)| program.write(xml, node, id, plan))?;
            let first = 1 + program.controller.plan_at(0.0);
            xml.element("WAUT", &[("id", node), ("startProg", &first), ("period", &DAY)], |xml| {
                plans.try_for_each(|(id, plan)| {
                    xml.empty(
                        "wautSwitch",
                        &[("time", &(plan.from_hour * 3600.0).round()), ("to", &id)],
                    )
                })
            })?;
            xml.empty("wautJunction", &[("wautID", node), ("junctionID", node)])?;
        }
        Ok(())
    })
}
