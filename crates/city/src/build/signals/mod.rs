//! Gives each signalled junction and crossing its groups of lights and its timings.

mod groups;
mod stages;

use std::collections::BTreeMap;

use flaneur_geom::{DVec2, polyline};
use flaneur_plan::{CrossingKind, ElementId, Signals};

use super::intake::Intake;
use super::network::{Network, System};
use crate::sets::Sets;
use crate::{Controller, Crossing, CrossingId, End, JunctionId, LinkId};

/// A plan's lights belong to a junction or crossing within this many metres.
const REACH: f64 = 25.0;
/// A crossing with lights belongs to a signalled junction within this many metres of its mouth.
const CROSSING_REACH: f64 = 20.0;
/// Lights that a shorter link than this lies between, in metres, switch together.
const IN_STEP: f64 = 60.0;

/// What has lights.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    Junction(JunctionId),
    Crossing(CrossingId),
}

/// The plan's lights, by what they stand at.
pub(super) type Stated<'a> = BTreeMap<Site, (ElementId, &'a Signals)>;

fn middle(crossing: &Crossing) -> DVec2 {
    polyline::point_at(&crossing.line, polyline::length(&crossing.line) / 2.0).unwrap_or_default()
}

/// Marks the junction or crossing at each of the plan's lights as signalled.
pub(super) fn install<'a>(
    intake: &mut Intake<'a>,
    network: &mut Network,
    crossings: &mut [Crossing],
) -> Stated<'a> {
    let mut stated = Stated::new();
    for (id, signals) in std::mem::take(&mut intake.signals) {
        let streets = (network.junctions.iter().zip(&network.layouts).enumerate())
            .filter(|(_, (it, layout))| layout.system == System::Street && it.arms.len() > 2)
            .map(|(index, (it, _))| (it.at, Site::Junction(JunctionId::new(index))));
        let across = (crossings.iter().enumerate())
            .map(|(index, it)| (middle(it), Site::Crossing(CrossingId::new(index))));
        let distances = streets.chain(across).map(|(at, site)| (at.distance(signals.at), site));
        match distances.filter(|it| it.0 < REACH).min_by(|a, b| a.0.total_cmp(&b.0)) {
            None => intake.report(id, None, "left out: the lights are at no junction or crossing"),
            Some((_, site)) if stated.contains_key(&site) => {
                intake.report(id, None, "left out: other lights of the plan stand here");
            }
            Some((_, site)) => {
                match site {
                    Site::Junction(id) => network.junctions[id.index()].signalled = true,
                    Site::Crossing(id) => crossings[id.index()].kind = CrossingKind::Signalled,
                }
                stated.insert(site, (id, signals));
            }
        }
    }
    stated
}

pub(super) fn control(
    intake: &mut Intake,
    network: &Network,
    crossings: &[Crossing],
    mut stated: Stated,
) -> Vec<Controller> {
    let mut sites: BTreeMap<Site, Vec<CrossingId>> = (network.junctions.iter().enumerate())
        .filter(|(_, junction)| junction.signalled)
        .map(|(index, _)| (Site::Junction(JunctionId::new(index)), Vec::new()))
        .collect();
    for (index, crossing) in crossings.iter().enumerate() {
        let id = CrossingId::new(index);
        if crossing.kind == CrossingKind::Signalled {
            let site = signalled_junction_of(network, crossing).map(Site::Junction);
            sites.entry(site.unwrap_or(Site::Crossing(id))).or_default().push(id);
        }
    }
    let leaders = leaders(network, crossings, &sites.keys().copied().collect::<Vec<_>>());

    let mut controllers = Vec::new();
    for ((site, own), leader) in sites.into_iter().zip(leaders) {
        let place = groups::Place { network, crossings, site, own };
        let given = stated.remove(&site);
        let mut faults = Vec::new();
        let groups = place.groups(given.map_or(&[], |(_, it)| &it.groups), &mut faults);
        let mut controller = Controller {
            at: site.at(network, crossings),
            junction: if let Site::Junction(id) = site { Some(id) } else { None },
            element: given.map(|(id, _)| id),
            conflicts: place.conflicts(&groups),
            groups,
            plans: given.map(|(_, it)| it.plans.clone()).unwrap_or_default(),
        };
        controller.plans.sort_by(|a, b| a.from_hour.total_cmp(&b.from_hour));
        faults.extend(stages::faults(&controller));
        if controller.plans.is_empty() {
            let rhythm = stages::Rhythm::of(network, crossings, leader);
            controller.plans.push(stages::generate(&controller, network, rhythm));
        }
        if let Some(id) = controller.element {
            faults.iter().for_each(|fault| intake.report(id, Some(controller.at), fault));
        }
        controllers.push(controller);
    }
    for (id, _) in stated.into_values() {
        intake.report(
            id,
            None,
            "left out: the lights of the junction beside it control this crossing",
        );
    }
    controllers
}

impl Site {
    fn at(self, network: &Network, crossings: &[Crossing]) -> DVec2 {
        match self {
            Self::Junction(id) => network.junctions[id.index()].at,
            Self::Crossing(id) => middle(&crossings[id.index()]),
        }
    }
}

fn signalled_junction_of(network: &Network, crossing: &Crossing) -> Option<JunctionId> {
    let ends = crossing.crosses.iter().flat_map(|(id, along)| {
        let link = &network.links[id.index()];
        End::BOTH.map(|end| {
            let inside = link.inside(end, along.start.midpoint(along.end));
            (if link.internal { 0.0 } else { inside }, link.end(end).junction)
        })
    });
    ends.filter(|(inside, id)| *inside < CROSSING_REACH && network.junctions[id.index()].signalled)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, id)| id)
}

/// For each site, the one that it keeps in step with, which may be itself.
fn leaders(network: &Network, crossings: &[Crossing], sites: &[Site]) -> Vec<Site> {
    let place = |id: JunctionId| sites.binary_search(&Site::Junction(id)).ok();
    let mut sets = Sets::new(sites.len());
    let ends =
        |link: LinkId| network.links[link.index()].ends.each_ref().map(|it| place(it.junction));
    for (index, link) in network.links.iter().enumerate() {
        if let [Some(a), Some(b)] = ends(LinkId::new(index))
            && link.span().end - link.span().start < IN_STEP
        {
            let [a, b] = [a, b].map(|site| sets.find(site));
            sets.join(a, b);
        }
    }
    // By place, so that the choice does not depend on the order of the plan.
    let rank = |site: usize| sites[site].at(network, crossings).to_array();
    let mut first: Vec<usize> = (0..sites.len()).collect();
    for site in 0..sites.len() {
        let set = sets.find(site);
        if rank(site) < rank(first[set]) {
            first[set] = site;
        }
    }
    (0..sites.len()).map(|site| sites[first[sets.find(site)]]).collect()
}
