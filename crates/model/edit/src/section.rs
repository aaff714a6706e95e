//! A road's cross-section in the space that it has, and how its sidewalks grow and shrink there.

use flaneur_city::{City, Link};
use flaneur_plan::{Attribute, Lane, LaneKind, Origin, Road};

use crate::is_travelled;
use crate::sidewalks::{SLIVER, clear_parking, narrow, spare};

/// Facades count up to this far from a road's line, in metres.
const REACH: f64 = 30.0;
/// A link of this length, in metres, passes a few buildings, so its room is typical of its street.
const TYPICAL_LENGTH: f64 = 25.0;
/// A guessed sidewalk is never cut to less than this, in metres.
const NARROWEST: f64 = 0.3;

/// Where the room for a wider sidewalk comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Room {
    /// What is left over before the facades, and then as [`Room::Carriageway`].
    #[default]
    LeftOver,
    /// The spare width of the lanes and, if that is too little, parking and verges.
    Carriageway,
    /// Parking and verges first, and then the spare width of the lanes.
    Parking,
    /// The street becomes wider, whatever stands beside it.
    Outside,
}

/// Lanes, and where they lie across the street. Each pair has the left side first.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Section {
    /// From left to right.
    pub lanes: Vec<Lane>,
    /// As [`Road::offset`].
    pub offset: f64,
    /// The metres from the road's line to the facades; infinite where there are none.
    pub facades: [f64; 2],
    /// The same to the first building, water or other road.
    pub limits: [f64; 2],
}

impl Section {
    /// A road's section. With one of its links, it has the street's space, and the widths to which
    /// the city has fitted guessed lanes.
    pub fn of(road: &Road, built: Option<(&City, &Link)>) -> Self {
        let open = [f64::INFINITY; 2];
        let mut section =
            Self { lanes: road.lanes.clone(), offset: road.offset, facades: open, limits: open };
        let Some((city, link)) = built else { return section };
        (section.facades, section.limits) =
            (city.facades(link, REACH), city.free_widths(link, REACH));
        let is_guessed = road.provenance.origin(Attribute::Width) == Origin::Guessed
            || road.lanes.iter().any(|it| it.inferred);
        let as_built = city.plan().get(link.road).and_then(|it| <&Road>::try_from(it).ok());
        if is_guessed && as_built.is_some_and(|it| it.lanes == road.lanes) {
            let [left, right] = link.kerbs(link.skeleton.length() / 2.0);
            (section.lanes, section.offset) = (link.lanes.clone(), left.midpoint(right));
            // A guessed sidewalk runs on under the facades.
            for (side, over) in section.overruns().into_iter().enumerate() {
                let lane = section
                    .sidewalk(side)
                    .map(|it| &mut section.lanes[it])
                    .filter(|it| it.inferred);
                lane.into_iter().for_each(|it| it.width = (it.width - over).max(NARROWEST));
            }
            section.round();
        }
        section
    }

    /// A road's section along the one of its `links` that has the least room. Links that are too short
    /// to be typical count only if there is no other.
    pub fn tightest(road: &Road, city: &City, links: &[&Link]) -> Self {
        let length = |link: &Link| link.span().end - link.span().start;
        let longest = links.iter().map(|it| length(it)).fold(0.0, f64::max);
        let typical = links.iter().filter(|it| length(it) >= longest.min(TYPICAL_LENGTH));
        let room = |it: &Self| it.limits.iter().map(|it| it.min(REACH)).sum::<f64>();
        let sections = typical.map(|&link| Self::of(road, Some((city, link))));
        sections.min_by(|a, b| room(a).total_cmp(&room(b))).unwrap_or_else(|| Self::of(road, None))
    }

    /// The offsets of the lanes' edges to the left of the road's line, in metres.
    pub fn edges(&self) -> Vec<f64> {
        Lane::edges(&self.lanes).into_iter().map(|edge| edge + self.offset).collect()
    }

    /// The metres from the road's line to its outer edges.
    pub fn sides(&self) -> [f64; 2] {
        let edges = self.edges();
        [edges[0], -edges[edges.len() - 1]]
    }

    /// The free metres between each outer edge and the first building, water or other road.
    pub fn left_over(&self) -> [f64; 2] {
        let sides = self.sides();
        [0, 1].map(|side| (self.limits[side] - sides[side]).max(0.0))
    }

    /// The metres by which each outer edge lies under the facades.
    pub fn overruns(&self) -> [f64; 2] {
        let sides = self.sides();
        [0, 1].map(|side| (sides[side] - self.facades[side]).max(0.0))
    }

    /// The index of the sidewalk at the left (0) or the right (1) edge of a street, if there is one.
    pub fn sidewalk(&self, side: usize) -> Option<usize> {
        let index = side * self.lanes.len().checked_sub(1)?;
        let is_street = self.lanes.iter().any(|it| is_travelled(it.kind));
        (is_street && self.lanes[index].kind == LaneKind::Sidewalk).then_some(index)
    }

    /// Gives the sidewalks the widths that are wanted, as far as there is room. Returns the metres by
    /// which the narrower one falls short.
    pub(crate) fn set_sidewalks(&mut self, wanted: [Option<f64>; 2], room: Room) -> f64 {
        let own = [0, 1].map(|side| self.sidewalk(side).zip(wanted[side]));
        let growth = own.map(|it| it.map_or(0.0, |(lane, width)| width - self.lanes[lane].width));
        let (left_over, overruns) = (self.left_over(), self.overruns());
        let outward = [0, 1].map(|side| match room {
            Room::Outside => growth[side],
            // Between facades, a narrower sidewalk leaves its room to the roadway.
            Room::LeftOver if growth[side] < 0.0 && left_over[side].is_finite() => {
                growth[side].max(-overruns[side])
            }
            Room::LeftOver => growth[side].min(left_over[side]),
            Room::Carriageway | Room::Parking => 0.0,
        });
        let (left_edge, inward) =
            (self.sides()[0] + outward[0], [0, 1].map(|side| growth[side] - outward[side]));
        let lacking = self.take_from_roadway(inward[0] + inward[1], inward[1] > inward[0], room);
        let short = inward.map(|it| {
            lacking * it.max(0.0) / (inward[0].max(0.0) + inward[1].max(0.0)).max(f64::MIN_POSITIVE)
        });
        for (side, (lane, width)) in
            own.into_iter().enumerate().filter_map(|(side, it)| Some((side, it?)))
        {
            self.lanes[lane].width = width - short[side];
        }
        self.lanes.retain(|lane| lane.width >= SLIVER);
        self.offset = left_edge - Lane::edges(&self.lanes)[0];
        self.round();
        short[0].max(short[1])
    }

    /// Makes the lanes between the sidewalks narrower by `needed` metres, or wider if that is negative.
    /// Returns the metres that could not be freed.
    fn take_from_roadway(&mut self, needed: f64, is_for_right: bool, room: Room) -> f64 {
        let lanes = &mut self.lanes[..];
        let uses_parking =
            room == Room::Parking || lanes.iter().map(spare).sum::<f64>() + SLIVER < needed;
        let mut lacking = needed;
        if uses_parking {
            lacking -= if is_for_right {
                clear_parking(lanes.iter_mut().rev(), needed)
            } else {
                clear_parking(lanes.iter_mut(), needed)
            };
        }
        lacking -= narrow(lanes, lacking);
        let count = lanes.iter().filter(|it| is_travelled(it.kind)).count() as f64;
        lanes
            .iter_mut()
            .filter(|it| is_travelled(it.kind))
            .for_each(|it| it.width -= lacking.min(0.0) / count);
        lacking.max(0.0)
    }

    /// Rounds the widths to centimetres, and the offset to millimetres.
    fn round(&mut self) {
        self.lanes.iter_mut().for_each(|lane| lane.width = (lane.width * 100.0).round() / 100.0);
        self.offset = (self.offset * 1000.0).round() / 1000.0 + 0.0;
    }
}
