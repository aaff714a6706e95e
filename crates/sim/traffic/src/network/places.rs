//! Where trips begin and end.

use flaneur_city::LinkId;
use flaneur_geom::Bounds;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{Network, TrackId, WayId, lazily};
use crate::Kind;

/// A place on a link, for one direction of travel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub(crate) way: WayId,
    /// How much of the way lies behind it.
    pub(crate) share: f64,
}

impl Network {
    fn ways(&self) -> impl Iterator<Item = WayId> + use<> {
        (0..self.ways.len() as u32).map(WayId)
    }

    /// Where roads come on to the map. On a drawn road, that is any loose end.
    pub fn entries(&self) -> impl Iterator<Item = Place> + '_ {
        self.ways().filter(|&way| self[way].at_edge[0]).map(|way| Place { way, share: 0.0 })
    }

    /// Where they leave it.
    pub fn exits(&self) -> impl Iterator<Item = Place> + '_ {
        self.ways().filter(|&way| self[way].at_edge[1]).map(|way| Place { way, share: 1.0 })
    }

    /// The middle of each link, in each of its directions.
    pub fn middles(&self) -> impl Iterator<Item = Place> + '_ {
        self.ways().map(|way| Place { way, share: 0.5 })
    }

    /// The link of a place.
    pub fn link(&self, place: Place) -> LinkId {
        self[place.way].arm.link
    }

    /// Where a place is, and the unit direction of travel there.
    pub fn locate(&self, place: Place) -> (DVec2, DVec2) {
        let lanes = &self[place.way].lanes;
        let line = &self[lanes[lanes.len() / 2]].line;
        let along = place.share * line.length();
        (line.point(along).truncate(), line.heading(along, 1.0))
    }

    /// How many of the lanes at a place a kind may use, at some hour.
    pub fn lanes_for(&self, place: Place, kind: Kind) -> usize {
        self[place.way].lanes.iter().filter(|&&lane| self[lane].kinds & kind.bit() != 0).count()
    }

    /// Whether a kind has a lane of its own width at a place, and need not squeeze past others.
    pub fn suits(&self, place: Place, kind: Kind) -> bool {
        let suits =
            |&lane: &TrackId| self[lane].kinds & kind.bit() != 0 && self[lane].is_wide_enough(kind);
        self[place.way].lanes.iter().any(suits)
    }

    /// The nearest place to a point, within `reach` metres, where a kind can pull in or out. It is
    /// on a lane that suits it and that the rest of the network leads to, if there is one.
    pub fn kerb_near(&self, point: DVec2, kind: Kind, reach: f64) -> Option<Place> {
        let near = self.lanes_near(point, kind, reach);
        let roomy = near.filter(|&(lane, ..)| self[lane].length() > 2.0 * kind.length());
        let ranked = roomy.map(|(lane, along, off)| {
            let is_fit = self[lane].is_wide_enough(kind) && self.is_served(lane, kind);
            ((!is_fit, off.to_bits(), lane), along)
        });
        let ((.., lane), along) = ranked.min_by_key(|it| it.0)?;
        Some(self.place_on(lane, along))
    }

    /// The nearest way on to the map, or off it, that a kind can take in about a direction, within
    /// `reach` metres of a point.
    pub fn edge_near(
        &self,
        point: DVec2,
        heading: DVec2,
        kind: Kind,
        leaves: bool,
        reach: f64,
    ) -> Option<Place> {
        let ways = self.lanes_near(point, kind, reach).map(|(lane, ..)| self[lane].way);
        let places = ways
            .filter(|&way| self[way].at_edge[usize::from(leaves)])
            .map(|way| Place { way, share: f64::from(leaves) });
        let fitting = places
            .map(|place| (self.locate(place), place))
            .filter(|((_, own), _)| own.dot(heading) > 0.5);
        fitting
            .min_by_key(|((at, _), place)| (at.distance(point).to_bits(), place.way))
            .map(|(_, place)| place)
    }

    /// A kind's lanes within `reach` metres of a point, with how far along and how far off it is.
    pub(crate) fn lanes_near(
        &self,
        point: DVec2,
        kind: Kind,
        reach: f64,
    ) -> impl Iterator<Item = (TrackId, f64, f64)> + '_ {
        self.index.touching(Bounds::around(point, reach)).filter_map(move |&id| {
            let track =
                Some(&self[id]).filter(|it| it.place().is_some() && it.kinds & kind.bit() != 0)?;
            let (along, off) = track.line.nearest(point);
            (off <= reach).then_some((id, along, off))
        })
    }

    /// Whether a lane can be reached from the heart of the network. A search for one that cannot
    /// would cover all the rest.
    pub(crate) fn is_served(&self, lane: TrackId, kind: Kind) -> bool {
        /// The heart is whichever of so many lanes leads to the most others.
        const TRIES: usize = 9;
        let served = lazily(&self.served[kind as usize], || {
            let usable = |id: &TrackId| self[*id].kinds & kind.bit() != 0;
            let lanes: Vec<TrackId> =
                self.ways.iter().flat_map(|way| way.lanes.iter().copied().find(usable)).collect();
            let flood = |&start: &TrackId| {
                let (mut seen, mut open) = (vec![false; self.tracks.len()], vec![start]);
                while let Some(id) = open.pop() {
                    if !std::mem::replace(&mut seen[id.0 as usize], true) {
                        let beside =
                            self[self[id].way].lanes.iter().filter(|_| self[id].place().is_some());
                        open.extend(self[id].next.iter().chain(beside).copied().filter(usable));
                    }
                }
                seen
            };
            let floods = lanes.iter().step_by(lanes.len() / TRIES + 1).map(flood);
            floods.max_by_key(|seen| seen.iter().filter(|&&it| it).count()).unwrap_or_default()
        });
        served.get(lane.0 as usize) == Some(&true)
    }
}

impl super::Track {
    pub(crate) fn is_wide_enough(&self, kind: Kind) -> bool {
        kind == Kind::Tram || f64::from(self.width) >= kind.section_size().y + 0.2
    }
}
