//! The origins and destinations of trips.

use flaneur_city::LinkId;
use flaneur_geom::Bounds;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::{EdgeId, Network, TrackId, get_or_compute};
use crate::Kind;

/// A place on a link, for one direction of travel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub(crate) edge: EdgeId,
    /// The fraction of the edge that lies before the place.
    pub(crate) fraction: f64,
}

impl Network {
    fn edges(&self) -> impl Iterator<Item = EdgeId> + use<> {
        (0..self.edges.len() as u32).map(EdgeId)
    }

    /// The places where roads enter the map. On a drawn road, every loose end is one.
    pub fn entries(&self) -> impl Iterator<Item = Place> + '_ {
        self.edges()
            .filter(|&edge| self[edge].at_boundary[0])
            .map(|edge| Place { edge, fraction: 0.0 })
    }

    /// The places where roads leave the map.
    pub fn exits(&self) -> impl Iterator<Item = Place> + '_ {
        self.edges()
            .filter(|&edge| self[edge].at_boundary[1])
            .map(|edge| Place { edge, fraction: 1.0 })
    }

    /// The middle of each link, in each of its directions.
    pub fn middles(&self) -> impl Iterator<Item = Place> + '_ {
        self.edges().map(|edge| Place { edge, fraction: 0.5 })
    }

    /// The link of a place.
    pub fn link(&self, place: Place) -> LinkId {
        self[place.edge].arm.link
    }

    /// The coordinates of a place, and the unit direction of travel there.
    pub fn locate(&self, place: Place) -> (DVec2, DVec2) {
        let lanes = &self[place.edge].lanes;
        let line = &self[lanes[lanes.len() / 2]].line;
        let along = place.fraction * line.length();
        (line.point(along).truncate(), line.heading(along, 1.0))
    }

    /// The number of lanes at a place that a kind may use at some hour.
    pub fn lanes_for(&self, place: Place, kind: Kind) -> usize {
        self[place.edge].lanes.iter().filter(|&&lane| self[lane].kinds & kind.bit() != 0).count()
    }

    /// Whether a place has a lane that a kind may use and that is wide enough for it.
    pub fn suits(&self, place: Place, kind: Kind) -> bool {
        let suits =
            |&lane: &TrackId| self[lane].kinds & kind.bit() != 0 && self[lane].is_wide_enough(kind);
        self[place.edge].lanes.iter().any(suits)
    }

    /// The nearest place within `reach` metres of a point where a kind can begin or end a trip.
    /// Lanes that are wide enough and can be reached from the main part of the network are
    /// preferred.
    pub fn kerb_near(&self, point: DVec2, kind: Kind, reach: f64) -> Option<Place> {
        let ranked = self.lanes_to_stop_on(point, kind, reach).map(|(lane, along, off)| {
            let is_fit = self[lane].is_wide_enough(kind) && self.is_connected(lane, kind);
            ((!is_fit, off.to_bits(), lane), along)
        });
        let ((.., lane), along) = ranked.min_by_key(|it| it.0)?;
        Some(self.place_on(lane, along))
    }

    /// The places within `reach` metres of a point where a kind can begin or end a trip, one on each
    /// lane, from the nearest.
    pub fn kerbs_near(&self, point: DVec2, kind: Kind, reach: f64) -> Vec<Place> {
        let mut lanes: Vec<_> = self.lanes_to_stop_on(point, kind, reach).collect();
        lanes.sort_unstable_by_key(|&(lane, _, off)| (off.to_bits(), lane));
        lanes.into_iter().map(|(lane, along, _)| self.place_on(lane, along)).collect()
    }

    /// Those of the [`lanes_near`](Self::lanes_near) that are long enough to stop on.
    fn lanes_to_stop_on(
        &self,
        point: DVec2,
        kind: Kind,
        reach: f64,
    ) -> impl Iterator<Item = (TrackId, f64, f64)> + '_ {
        let near = self.lanes_near(point, kind, reach);
        near.filter(move |&(lane, ..)| self[lane].length() > 2.0 * kind.length())
    }

    /// The nearest exit from the map (if `leaves`) or entry to it, within `reach` metres of a
    /// point, that a kind can use and whose direction is within 60° of `heading`.
    pub fn edge_near(
        &self,
        point: DVec2,
        heading: DVec2,
        kind: Kind,
        leaves: bool,
        reach: f64,
    ) -> Option<Place> {
        let edges = self.lanes_near(point, kind, reach).map(|(lane, ..)| self[lane].edge);
        let places = edges
            .filter(|&edge| self[edge].at_boundary[usize::from(leaves)])
            .map(|edge| Place { edge, fraction: f64::from(leaves) });
        let fitting = places
            .map(|place| (self.locate(place), place))
            .filter(|((_, own), _)| own.dot(heading) > 0.5);
        fitting
            .min_by_key(|((at, _), place)| (at.distance(point).to_bits(), place.edge))
            .map(|(_, place)| place)
    }

    /// A kind's lanes within `reach` metres of a point, each with the position of its nearest point
    /// and the distance to that.
    pub(crate) fn lanes_near(
        &self,
        point: DVec2,
        kind: Kind,
        reach: f64,
    ) -> impl Iterator<Item = (TrackId, f64, f64)> + '_ {
        self.index.touching(Bounds::around(point, reach)).filter_map(move |&id| {
            let track = Some(&self[id])
                .filter(|it| it.lane_index().is_some() && it.kinds & kind.bit() != 0)?;
            let (along, off) = track.line.nearest(point);
            (off <= reach).then_some((id, along, off))
        })
    }

    /// Whether a lane can be reached from the main part of the network. A route search for a lane
    /// that cannot would visit the whole network.
    pub(crate) fn is_connected(&self, lane: TrackId, kind: Kind) -> bool {
        /// The number of lanes sampled. The main part is what the best connected of them leads to.
        const SAMPLES: usize = 9;
        let connected = get_or_compute(&self.connected[kind as usize], || {
            let usable = |id: &TrackId| self[*id].kinds & kind.bit() != 0;
            let lanes: Vec<TrackId> = self
                .edges
                .iter()
                .flat_map(|edge| edge.lanes.iter().copied().find(usable))
                .collect();
            let flood = |&start: &TrackId| {
                let (mut seen, mut open) = (vec![false; self.tracks.len()], vec![start]);
                while let Some(id) = open.pop() {
                    if !std::mem::replace(&mut seen[id.0 as usize], true) {
                        let beside = self[self[id].edge]
                            .lanes
                            .iter()
                            .filter(|_| self[id].lane_index().is_some());
                        open.extend(self[id].next.iter().chain(beside).copied().filter(usable));
                    }
                }
                seen
            };
            let floods = lanes.iter().step_by(lanes.len() / SAMPLES + 1).map(flood);
            floods.max_by_key(|seen| seen.iter().filter(|&&it| it).count()).unwrap_or_default()
        });
        connected.get(lane.0 as usize) == Some(&true)
    }
}

impl super::Track {
    pub(crate) fn is_wide_enough(&self, kind: Kind) -> bool {
        kind == Kind::Tram || f64::from(self.width) >= kind.section_size().y + 0.2
    }
}
