//! Stations, in the surveyor's sense: the cross-sections of the road graph whose heights are solved.

use std::collections::BinaryHeap;

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Frame, polyline};
use flaneur_plan::RoadClass;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::solver::Form;
use super::standards::Standard;
use crate::build::network::{LinkPosition, Network, half_width_of};
use crate::{Arm, End};

/// The longest step between two stations, in metres.
const SPACING: f64 = 7.0;
/// The shortest step between two stations, in metres, unless both are at an end of something.
const LEAST_SPACING: f64 = 0.4;
/// Two places on a link that are closer than this, in metres, share a station.
const SAME_PLACE: f64 = 0.02;

/// A cross-section of a link. The links of a node share the variable of their end stations.
#[derive(Clone, Copy)]
pub(super) struct Station {
    pub frame: Frame,
    /// The index of its height among the variables.
    pub variable: usize,
    /// The length of the link that it stands for, in metres.
    pub length: f64,
}

/// The point of a link's centre line that is nearest to some place.
pub(super) struct NearestPoint {
    pub link: usize,
    pub along: f64,
    pub distance: f64,
    /// Whether the place lies beyond an end of the link, and not beside it.
    pub is_beyond_end: bool,
}

pub(super) struct Stations<'a> {
    pub network: &'a Network<'a>,
    /// For each link, its stations in order. A link that is not solved has none.
    pub of_link: Vec<Vec<Station>>,
    /// For each variable, its position.
    pub places: Vec<DVec2>,
    /// For each variable, the adjacent ones, each with the rise that the usual grade allows.
    pub adjacent: Vec<SmallVec<[(u32, f32); 2]>>,
    /// Each step between two stations, as its link and the index of its first station.
    steps: BoundsIndex<(u32, u32)>,
}

impl<'a> Stations<'a> {
    pub fn new(network: &'a Network<'a>, is_solved: &[bool]) -> Self {
        let mut edges = vec![Vec::new(); network.links.len()];
        for &[a, b] in network.meets.iter().chain(&network.flyovers) {
            for pair @ [own, _] in [[a, b], [b, a]] {
                let reach = network.full_overlap(pair);
                edges[own.link].extend([own.along - reach, own.along + reach]);
            }
        }
        let of_link = |(link, edges)| match is_solved[link] {
            true => frames(network, link, edges),
            false => Vec::new(),
        };
        let frames: Vec<Vec<Frame>> = edges.into_par_iter().enumerate().map(of_link).collect();

        let (mut places, mut of_node) = (Vec::new(), FxHashMap::default());
        let (mut of_link, mut steps) = (Vec::new(), Vec::new());
        for (link, frames) in frames.iter().enumerate() {
            let [first, last] = network.link_drafts[link].nodes;
            let station = |(index, &frame): (usize, &Frame)| {
                let mut new = || {
                    places.push(frame.origin);
                    places.len() - 1
                };
                let variable = match index {
                    0 => *of_node.entry(first).or_insert_with(new),
                    _ if index + 1 == frames.len() => *of_node.entry(last).or_insert_with(new),
                    _ => new(),
                };
                let [before, after] = [index.saturating_sub(1), (index + 1).min(frames.len() - 1)];
                Station {
                    frame,
                    variable,
                    length: (frames[after].along - frames[before].along) / 2.0,
                }
            };
            of_link.push(frames.iter().enumerate().map(station).collect());
            for (index, pair) in (0..).zip(frames.windows(2)) {
                let reach = network.paved_half_width(link, pair[0].along);
                let bounds = Bounds::new(pair[0].origin, pair[1].origin).grown(reach);
                steps.push((bounds, (link as u32, index)));
            }
        }
        let adjacent = vec![SmallVec::new(); places.len()];
        let mut stations =
            Self { network, of_link, places, adjacent, steps: steps.into_iter().collect() };
        stations.connect_all();
        stations
    }

    fn connect_all(&mut self) {
        let mut edges = Vec::new();
        for (link, chain) in self.network.links.iter().zip(&self.of_link) {
            let grade = Standard::of(link).usual_grade;
            edges.extend(chain.windows(2).map(|pair| {
                let rise = grade * (pair[1].frame.along - pair[0].frame.along);
                ([pair[0].variable, pair[1].variable], rise)
            }));
        }
        let meets = self.network.meets.iter().map(|meet| meet.map(|it| self.nearest(it)));
        edges.extend(meets.filter_map(|[a, b]| Some(([a?.variable, b?.variable], 0.0))));
        edges.into_iter().for_each(|(ends, rise)| self.connect(ends, rise));
    }

    pub fn connect(&mut self, [a, b]: [usize; 2], rise: f64) {
        for (from, to) in [(a, b), (b, a)] {
            self.adjacent[from].push((to as u32, rise as f32));
        }
    }

    /// Adds a variable that belongs to no link.
    pub fn add_variable(&mut self, at: DVec2) -> usize {
        self.places.push(at);
        self.adjacent.push(SmallVec::new());
        self.places.len() - 1
    }

    pub fn nearest(&self, position: LinkPosition) -> Option<&Station> {
        let away = |station: &&Station| (station.frame.along - position.along).abs();
        self.of_link[position.link].iter().min_by(|a, b| away(a).total_cmp(&away(b)))
    }

    /// The station at the node of an arm, and the next one; `None` if the link is not solved.
    pub fn outward(&self, arm: &Arm) -> Option<[Station; 2]> {
        match (&self.of_link[arm.link.index()][..], arm.end) {
            ([end, next, ..], End::Start) | ([.., next, end], End::Finish) => Some([*end, *next]),
            _ => None,
        }
    }

    /// The stations within `reach` metres of a position, along its link.
    pub fn within(&self, position: LinkPosition, reach: f64) -> impl Iterator<Item = &Station> {
        let is_near =
            move |it: &&Station| (it.frame.along - position.along).abs() <= reach + LEAST_SPACING;
        self.of_link[position.link].iter().filter(is_near)
    }

    /// The height at a position of a link that is solved.
    pub fn height(&self, LinkPosition { link, along }: LinkPosition) -> Form {
        let chain = &self.of_link[link];
        let next = chain.partition_point(|it| it.frame.along < along).clamp(1, chain.len() - 1);
        let [from, to] = [chain[next - 1], chain[next]];
        let share =
            ((along - from.frame.along) / (to.frame.along - from.frame.along)).clamp(0.0, 1.0);
        Form::default().plus(from.variable, 1.0 - share).plus(to.variable, share)
    }

    /// The solved links that have some paving within `bounds`, in order.
    pub fn links_touching(&self, bounds: Bounds) -> Vec<usize> {
        let mut links: Vec<usize> = self.steps.touching(bounds).map(|it| it.0 as usize).collect();
        links.sort_unstable();
        links.dedup();
        links
    }

    /// The nearest point of each link whose paving may be within `reach` metres of a place.
    pub fn nearest_points(&self, at: DVec2, reach: f64) -> SmallVec<[NearestPoint; 6]> {
        let point = |&(link, index): &(u32, u32)| {
            let (chain, index) = (&self.of_link[link as usize], index as usize);
            let [from, to] = [chain[index].frame, chain[index + 1].frame];
            let near = polyline::nearest_on_segment([from.origin, to.origin], at);
            let share = (near.distance(from.origin) / from.origin.distance(to.origin)).min(1.0);
            let passes = |end: DVec2, other: DVec2| (at - end).dot(end - other) > -1e-6;
            NearestPoint {
                link: link as usize,
                along: from.along + (to.along - from.along) * share,
                distance: near.distance(at),
                is_beyond_end: (index == 0 && passes(from.origin, to.origin))
                    || (index + 2 == chain.len() && passes(to.origin, from.origin)),
            }
        };
        let mut nearest_points: SmallVec<[NearestPoint; 6]> =
            self.steps.touching(Bounds::around(at, reach)).map(point).collect();
        nearest_points.sort_by(|a, b| {
            (a.link.cmp(&b.link))
                .then(a.distance.total_cmp(&b.distance))
                .then(a.along.total_cmp(&b.along))
        });
        nearest_points.dedup_by_key(|point| point.link);
        nearest_points
    }

    /// The variables that can be reached from some start before the usual grades have used up that
    /// start's rise, in metres. The search goes on only from those that pass `is_open`.
    pub fn within_rise(
        &self,
        starts: impl IntoIterator<Item = (usize, f64)>,
        is_open: impl Fn(usize) -> bool,
    ) -> FxHashSet<usize> {
        let mut reached = FxHashSet::default();
        // Positive floats sort in the same order as their bits.
        let mut queue: BinaryHeap<_> =
            starts.into_iter().map(|(start, rise)| (rise.to_bits(), start)).collect();
        while let Some((bits, variable)) = queue.pop() {
            if reached.insert(variable) && is_open(variable) {
                let next = self.adjacent[variable].iter();
                let next = next
                    .map(|&(other, rise)| (f64::from_bits(bits) - f64::from(rise), other as usize));
                queue.extend(
                    next.filter(|it| it.0 > 0.0).map(|(left, other)| (left.to_bits(), other)),
                );
            }
        }
        reached
    }
}

impl NearestPoint {
    pub fn position(&self) -> LinkPosition {
        LinkPosition { link: self.link, along: self.along }
    }
}

impl Network<'_> {
    /// How far the whole width of one link covers another to each side of where they cross.
    pub(super) fn full_overlap(&self, pair @ [_, other]: [LinkPosition; 2]) -> f64 {
        self.overlap(pair, half_width_of(self.links[other.link].sides(other.along)))
    }

    /// The half width of a link with the paving beside it.
    pub(super) fn paved_half_width(&self, link: usize, along: f64) -> f64 {
        let [left, right] = self.link_drafts[link].apron;
        half_width_of(self.links[link].sides(along)).max(left).max(right)
    }

    pub(super) fn is_steps(&self, link: usize) -> bool {
        self.links[link].class == RoadClass::Steps
    }
}

/// The frames of a link's stations. They lie at the ends of the link and of its lanes, at stated
/// heights, at its corners, at the `edges` of what it crosses, and evenly in between.
fn frames(network: &Network, index: usize, edges: Vec<f64>) -> Vec<Frame> {
    let (link, draft) = (&network.links[index], &network.link_drafts[index]);
    let (length, span) = (link.skeleton.length(), link.span());
    let mut frames = vec![link.skeleton.frame(0.0), link.skeleton.frame(length)];
    let mut insert = |frame: Frame, spacing: f64| {
        let next = frames.partition_point(|it| it.along < frame.along);
        let is_inside = (1..frames.len()).contains(&next);
        if is_inside
            && frames[next - 1..=next].iter().all(|it| (it.along - frame.along).abs() > spacing)
        {
            frames.insert(next, frame);
        }
    };
    for along in [span.start, span.end].into_iter().chain(draft.heights().map(|it| it.0)) {
        insert(link.skeleton.frame(along), SAME_PLACE);
    }
    link.frames(0.0..length).into_iter().for_each(|frame| insert(frame, LEAST_SPACING));
    edges.into_iter().for_each(|along| insert(link.skeleton.frame(along), LEAST_SPACING));

    let mut spaced = vec![frames[0]];
    for pair in frames.windows(2) {
        let (from, gap) = (pair[0].along, pair[1].along - pair[0].along);
        let count = (gap / SPACING).ceil();
        let between = (1..count as u32).map(|it| from + gap * f64::from(it) / count);
        spaced.extend(between.map(|along| link.skeleton.frame(along)).chain([pair[1]]));
    }
    spaced
}
