//! Finds which heights must be solved. With terrain, all must. Without it, only those that are within
//! a ramp's length of a bridge, a tunnel, a deck or a stated height.

use flaneur_geom::{Bounds, BoundsIndex, polyline};
use flaneur_plan::{Incline, MarkerKind};
use rayon::prelude::*;

use super::standards::Standard;
use super::{Site, decks};
use crate::Link;
use crate::build::input::BuildInput;
use crate::build::network::{LinkDraft, Network};

/// The height that a ramp to another level is expected to gain, in metres.
pub(super) const RAMP_RISE: f64 = 7.0;
/// The same for a ramp to a tunnel for people.
const UNDERPASS_DEPTH: f64 = 4.5;
/// A mapped altitude that is farther from the ground is a mistake, in metres.
pub(super) const PLAUSIBLE: f64 = 20.0;
/// The range of the distances within which links are solved, in metres. Even steps may end on ramps.
const REACHES: [f64; 2] = [50.0, 1000.0];

impl LinkDraft<'_> {
    /// The heights that are set on the link, each with its distance along the link.
    pub(super) fn heights(&self) -> impl Iterator<Item = (f64, f64)> {
        self.markers.iter().filter_map(|&(along, marker)| match marker.kind {
            MarkerKind::Height(height) => Some((along, height)),
            _ => None,
        })
    }
}

/// The mapped altitudes of a link, each with its distance along the link.
pub(super) fn altitudes<'a>(draft: &'a LinkDraft) -> impl Iterator<Item = (f64, f64)> + 'a {
    draft.markers.iter().filter_map(|&(along, marker)| match marker.kind {
        MarkerKind::Altitude(altitude) => Some((along, altitude)),
        _ => None,
    })
}

/// The median of the mapped altitudes.
pub(super) fn datum(network: &Network) -> f64 {
    let mut all: Vec<f64> = network.link_drafts.iter().flat_map(altitudes).map(|it| it.1).collect();
    all.sort_by(f64::total_cmp);
    all.get(all.len() / 2).copied().unwrap_or_default()
}

/// For each link, how far its own attributes may take it from the ground, in metres.
pub(super) fn rises(input: &BuildInput, network: &Network, datum: f64) -> Vec<f64> {
    let rise = |(link, draft): (&Link, &LinkDraft)| {
        let is_underpass = link.level < 0 && link.class.is_for_walking();
        let of_level = f64::from(link.level.clamp(-2, 2))
            * if is_underpass { UNDERPASS_DEPTH } else { RAMP_RISE };
        let of_incline = match draft.road.incline {
            Some(Incline::Percent(percent)) => percent * link.skeleton.length() / 100.0,
            _ => 0.0,
        };
        let of_storey = draft.road.storey.unwrap_or(0.0) * input.plan.settings.storey_height;
        // A stated height needs room for its vertical curves too.
        let drawn = draft.road.heights().map(|it| 1.5 * it.1);
        let mapped = altitudes(draft).map(|it| it.1 - datum).filter(|it| it.abs() < PLAUSIBLE);
        [of_level, of_incline, of_storey]
            .into_iter()
            .chain(drawn)
            .chain(mapped)
            .map(f64::abs)
            .fold(0.0, f64::max)
    };
    let mut rises: Vec<f64> = network.links.iter().zip(&network.link_drafts).map(rise).collect();
    for [lower, _] in network.flyovers.iter().filter(|it| is_at_street_level(network, it[1].link)) {
        rises[lower.link] = rises[lower.link].max(RAMP_RISE);
    }
    rises
}

/// Whether a link is known to lie no higher than the street, so that what it crosses is in a cutting.
pub(super) fn is_at_street_level(network: &Network, link: usize) -> bool {
    network.link_drafts[link].road.storey.is_some_and(|storey| storey <= 0.0)
}

/// Marks the links that get stations. They include the flat ones that lie beside a ramp.
pub(super) fn solved_links(input: &BuildInput, network: &Network, rises: &[f64]) -> Vec<bool> {
    if input.terrain.is_some() {
        return vec![true; network.links.len()];
    }
    let pieces = |link: &Link| -> Vec<Bounds> {
        polyline::segments(&link.skeleton.flatten(0.0, 1.0))
            .map(|[a, b]| Bounds::new(a, b))
            .collect()
    };
    let ramps =
        network.links.iter().zip(rises).filter(|it| *it.1 > 0.0).flat_map(|(link, rise)| {
            let reach = (rise / Standard::of(link).usual_grade).clamp(REACHES[0], REACHES[1]);
            pieces(link).into_iter().map(move |it| it.grown(reach))
        });
    let decks = input.areas.iter().filter(|it| decks::is_deck(it.element));
    let decks = decks.map(|it| it.element.outline.bounds().grown(REACHES[0]));
    let reaches: BoundsIndex<()> = ramps.chain(decks).map(|it| (it, ())).collect();
    let is_near =
        |link: &Link| pieces(link).into_iter().any(|it| reaches.touching(it).next().is_some());
    network.links.par_iter().map(is_near).collect()
}

impl Site<'_> {
    /// Marks the variables that may leave zero.
    pub(super) fn free_variables(&self, rises: &[f64]) -> Vec<bool> {
        let links = self.stations.of_link.iter().zip(rises).filter(|it| *it.1 > 0.0);
        let stations =
            links.flat_map(|(chain, &rise)| chain.iter().map(move |it| (it.variable, rise)));
        let decks = self.decks.iter().map(|deck| (deck.variable, RAMP_RISE));
        let mut is_free = vec![self.heights.terrain.is_some(); self.stations.places.len()];
        if self.heights.terrain.is_none() {
            self.stations
                .within_rise(stations.chain(decks), |_| true)
                .into_iter()
                .for_each(|it| is_free[it] = true);
        }
        is_free
    }
}
