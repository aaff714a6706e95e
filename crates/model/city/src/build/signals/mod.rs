//! Builds a controller, with signal groups and timings, for each signalled junction and crossing.

mod coordination;
mod groups;
mod stages;

use std::collections::BTreeMap;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, polyline};
use flaneur_plan::{CrossingKind, ElementId, Sign, Signals};

use super::input::BuildInput;
use super::network::{Network, System};

use crate::{Approach, Controller, Crossing, CrossingId, End, JunctionId, PlacedSign};

/// A plan's lights belong to a junction or crossing within this many metres.
const REACH: f64 = 25.0;
/// A crossing with lights belongs to a signalled junction within this many metres of its mouth.
const CROSSING_REACH: f64 = 20.0;

/// A junction or crossing that has lights.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Site {
    Junction(JunctionId),
    Crossing(CrossingId),
}

/// The plan's `Signals` elements, by site.
pub(super) type Stated<'a> = BTreeMap<Site, (ElementId, &'a Signals)>;

fn middle(crossing: &Crossing) -> DVec2 {
    polyline::point_at(&crossing.line, polyline::length(&crossing.line) / 2.0).unwrap_or_default()
}

/// Marks the junction or crossing at each of the plan's lights as signalled.
pub(super) fn mark_signalled<'a>(
    input: &mut BuildInput<'a>,
    network: &mut Network,
    crossings: &mut [Crossing],
) -> Stated<'a> {
    let mut stated = Stated::new();
    for (id, signals) in std::mem::take(&mut input.signals) {
        let streets = (network.junctions.iter().zip(&network.layouts).enumerate())
            .filter(|(_, (it, layout))| layout.system == System::Street && it.arms.len() > 2)
            .map(|(index, (it, _))| (it.at, Site::Junction(JunctionId::new(index))));
        let across = (crossings.iter().enumerate())
            .map(|(index, it)| (middle(it), Site::Crossing(CrossingId::new(index))));
        let distances = streets.chain(across).map(|(at, site)| (at.distance(signals.at), site));
        match distances.filter(|it| it.0 < REACH).min_by(|a, b| a.0.total_cmp(&b.0)) {
            None => input.report(id, None, "left out: the lights are at no junction or crossing"),
            Some((_, site)) if stated.contains_key(&site) => {
                input.report(id, None, "left out: other lights of the plan stand here");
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

pub(super) fn build_controllers(
    input: &mut BuildInput,
    network: &Network,
    crossings: &[Crossing],
    mut stated: Stated,
    signs: &mut Vec<PlacedSign>,
) -> Vec<Controller> {
    let mut joined = coordination::junctions(network, stated.keys());
    let mut sites: BTreeMap<Site, Vec<CrossingId>> =
        joined.members.keys().map(|&id| (Site::Junction(id), Vec::new())).collect();
    for (index, crossing) in crossings.iter().enumerate() {
        let id = CrossingId::new(index);
        if crossing.kind == CrossingKind::Signalled {
            let site = signalled_junction_of(network, crossing)
                .map(|it| Site::Junction(joined.representative[&it]));
            sites.entry(site.unwrap_or(Site::Crossing(id))).or_default().push(id);
        }
    }
    // Drop mapped signal markers near a controller. Its lights are placed at the stop lines below.
    let places: BoundsIndex<()> =
        sites.keys().map(|site| (Bounds::around(site.at(network, crossings), REACH), ())).collect();
    signs.retain(|it| {
        it.sign != Sign::Signal || places.touching(Bounds::around(it.at, 0.0)).next().is_none()
    });

    let mut controllers = Vec::new();
    for (site, own) in sites {
        let (junctions, leader) = match site {
            Site::Junction(id) => (
                joined.members.remove(&id).unwrap_or_default(),
                Site::Junction(joined.synchronised_with[&id]),
            ),
            Site::Crossing(_) => (Vec::new(), site),
        };
        let place = groups::ControllerSite {
            network,
            crossings,
            site,
            junctions: &junctions,
            inner: &joined.inner,
            own,
        };
        let given = stated.remove(&site);
        let mut faults = Vec::new();
        let groups = place.groups(given.map_or(&[], |(_, it)| &it.groups), &mut faults);
        let mut controller = Controller {
            at: site.at(network, crossings),

            element: given.map(|(id, _)| id),
            conflicts: place.conflicts(&groups),
            junctions,
            groups,
            plans: given.map(|(_, it)| it.plans.clone()).unwrap_or_default(),
        };
        controller.plans.sort_by(|a, b| a.from_hour.total_cmp(&b.from_hour));
        faults.extend(stages::faults(&controller));
        if controller.plans.is_empty() {
            let rhythm = stages::SharedTiming::of(network, crossings, leader);
            controller.plans.push(stages::generate(&controller, network, rhythm));
        }
        if let Some(id) = controller.element {
            faults.iter().for_each(|fault| input.report(id, Some(controller.at), fault));
        }
        let mut approaches: Vec<Approach> =
            controller.groups.iter().filter_map(|it| it.approach).collect();
        approaches.sort_by_key(|it| it.arm);
        approaches.dedup();
        let side = input.plan.settings.driving_side;
        signs.extend(approaches.into_iter().map(|Approach { arm, along }| {
            super::signs::place_sign(
                network.link(arm),
                arm.link.index(),
                Sign::Signal,
                along,
                arm.end,
                None,
                side,
            )
        }));
        controllers.push(controller);
    }
    for (id, _) in stated.into_values() {
        input.report(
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
            let inside = link.distance_from_end(end, along.start.midpoint(along.end));
            (if link.internal { 0.0 } else { inside }, link.end(end).junction)
        })
    });
    ends.filter(|(inside, id)| *inside < CROSSING_REACH && network.junctions[id.index()].signalled)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, id)| id)
}
