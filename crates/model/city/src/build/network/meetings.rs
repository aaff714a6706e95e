//! Finds where roads share a point, cross, or pass over one another.

use std::cmp::Reverse;

use flaneur_geom::{DVec2, GridPoint, Skeleton};
use flaneur_plan::{ElementId, Road, RoadClass};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::System;
use super::hairpins::{self, Hairpins};
use super::index::{Chord, SkeletonIndex};
use crate::build::input::BuildInput;

/// An intersection within this distance of a shared point, in metres along both roads, is that
/// point.
const SAME_MEETING: f64 = 1.5;
/// A drawn road that ends within this distance of another's edge, in metres, is extended to join
/// it.
const MAX_UNDERSHOOT: f64 = 1.0;
/// How far such an undershooting road is extended in search of the other, in metres.
const UNDERSHOOT_SEARCH: f64 = 15.0;
/// An end within this distance of another road's centre line lies on it, in metres.
const ON_LINE: f64 = 1e-3;

/// A road of the plan with its skeleton.
pub(super) struct Line<'a> {
    pub id: ElementId,
    pub road: &'a Road,
    pub system: System,
    pub skeleton: Skeleton,
    /// The distance along the skeleton of each of the road's points.
    pub knots: Vec<f64>,
    pub hairpins: Hairpins,
}

/// A point where two or more lines meet. Each visit is a line's index and the distance along it.
pub(super) struct Meeting {
    pub at: DVec2,
    pub visits: SmallVec<[(usize, f64); 4]>,
    /// The level on which the lines join; `None` where one passes over the other.
    pub level: Option<i8>,
}

pub(super) fn find<'a>(input: &mut BuildInput<'a>) -> (Vec<Line<'a>>, Vec<Meeting>) {
    let lines = lines(input);
    let mut meetings = shared_points(&lines);
    let mut known: Vec<Vec<(f64, usize)>> = vec![Vec::new(); lines.len()];
    for (index, meeting) in meetings.iter().enumerate() {
        meeting.visits.iter().for_each(|&(line, along)| known[line].push((along, index)));
    }
    let axes = SkeletonIndex::new(lines.iter().map(|line| &line.skeleton));
    let search = Search { lines: &lines, axes: &axes, shared: &meetings, known: &known };
    let found: Vec<Meeting> =
        (0..lines.len()).into_par_iter().flat_map_iter(|i| search.meetings_of(i)).collect();
    // An end that lies on another road may be found as an intersection too.
    let mut seen = FxHashSet::default();
    meetings.extend(found.into_iter().filter(|Meeting { at, visits, .. }| {
        let (a, b) = (visits[0].0, visits[1].0);
        seen.insert((a.min(b), a.max(b), GridPoint::nearest(*at)))
    }));
    (lines, meetings)
}

fn lines<'a>(input: &mut BuildInput<'a>) -> Vec<Line<'a>> {
    // Corner rounding must not move a point at which the road will be split.
    let mut visits: FxHashMap<(GridPoint, System), u32> = FxHashMap::default();
    for (_, road) in &input.roads {
        for &point in &road.points {
            *visits.entry((GridPoint::nearest(point), System::of(road.class))).or_default() += 1;
        }
    }
    let mut lines = Vec::new();
    for (id, road) in std::mem::take(&mut input.roads) {
        let system = System::of(road.class);
        let is_node = |point: usize| visits[&(GridPoint::nearest(road.points[point]), system)] > 1;
        match road.skeleton(is_node) {
            Some(_) if road.lanes.is_empty() => {
                input.report(id, None, "left out: the road has no lanes")
            }
            Some((skeleton, knots)) => {
                let hairpins = match road.class {
                    RoadClass::Footway | RoadClass::Steps => {
                        hairpins::find(&road.points, &skeleton, road.width())
                    }
                    _ => Hairpins::default(),
                };
                lines.push(Line { id, road, system, skeleton, knots, hairpins });
            }
            None => input.report(id, None, "left out: the road has no length"),
        }
    }
    lines
}

fn shared_points(lines: &[Line]) -> Vec<Meeting> {
    let mut points: Vec<(GridPoint, usize, f64)> = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let knots = line.road.points.iter().zip(&line.knots);
        points.extend(knots.map(|(&point, &along)| (GridPoint::nearest(point), index, along)));
    }
    points.dedup();
    points.sort_by_key(|&(point, ..)| point);
    let meeting = |same: &[(GridPoint, usize, f64)]| {
        // Take the level of a road of the highest system. Prefer one that runs through, and then
        // the one nearest to the ground.
        let claim = |&(_, index, along): &(GridPoint, usize, f64)| {
            let Line { road, system, skeleton, .. } = &lines[index];
            let ends_here = along <= 0.0 || along >= skeleton.length();
            (Reverse(*system), ends_here, road.level.unsigned_abs(), road.level)
        };
        Meeting {
            at: same[0].0.metres(),
            visits: same.iter().map(|&(_, line, along)| (line, along)).collect(),
            level: same.iter().map(claim).min().map(|claim| claim.3),
        }
    };
    points.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1).map(meeting).collect()
}

struct Search<'s, 'a> {
    lines: &'s [Line<'a>],
    axes: &'s SkeletonIndex,
    shared: &'s [Meeting],
    /// For each line, its shared points as distance along the line and index of the meeting.
    known: &'s [Vec<(f64, usize)>],
}

impl Search<'_, '_> {
    /// The intersections of a line with itself and with later lines, and the roads that its
    /// dangling ends join.
    fn meetings_of(&self, index: usize) -> Vec<Meeting> {
        let line = &self.lines[index];
        let mut found = Vec::new();
        for chord in Chord::of(index, &line.skeleton) {
            for (other, own_share, other_share) in self.axes.crossed(chord.ends) {
                let (along, there) = (chord.along_at(own_share), other.along_at(other_share));
                let is_later = (other.skeleton, there) > (index, along + SAME_MEETING);
                if is_later && !self.is_shared((index, along), (other.skeleton, there)) {
                    let at = chord.ends[0].lerp(chord.ends[1], own_share);
                    found.push(self.meeting(at, (index, along), (other.skeleton, there)));
                }
            }
        }
        if line.road.provenance.source.is_none() {
            let ends = [(0.0, -1.0), (line.skeleton.length(), 1.0)];
            found.extend(
                ends.into_iter()
                    .filter_map(|(end, outward)| self.extend_dangling_end(index, end, outward)),
            );
        }
        found
    }

    fn is_shared(&self, own: (usize, f64), other: (usize, f64)) -> bool {
        let near = |a: f64, b: f64| (a - b).abs() < SAME_MEETING;
        let mut here = self.known[own.0].iter().filter(|&&(along, _)| near(along, own.1));
        here.any(|&(_, meeting)| {
            self.shared[meeting]
                .visits
                .iter()
                .any(|&(line, along)| line == other.0 && near(along, other.1))
        })
    }

    /// The meeting with the road that a dangling end points at and nearly touches. It must touch
    /// the centre line of a road of another system.
    fn extend_dangling_end(&self, index: usize, end: f64, outward: f64) -> Option<Meeting> {
        let line = &self.lines[index];
        if self.known[index].iter().any(|&(along, _)| (along - end).abs() < SAME_MEETING) {
            return None;
        }
        let (start, length) = (end - outward * ON_LINE, outward * UNDERSHOOT_SEARCH);
        let ray = [start, start + length].map(|along| line.skeleton.point_at(along));
        let joins = |&(chord, ..): &(&Chord, f64, f64)| {
            let other = &self.lines[chord.skeleton];
            let reach = match other.system == line.system {
                true => other.road.width() / 2.0 + MAX_UNDERSHOOT,
                false => 0.0,
            };
            chord.skeleton != index
                && other.road.level == line.road.level
                && other.skeleton.distance(ray[0]) <= reach + 2.0 * ON_LINE
        };
        let (chord, share, there) =
            self.axes.crossed(ray).filter(joins).min_by(|a, b| a.1.total_cmp(&b.1))?;
        let along = start + length * share;
        Some(self.meeting(
            ray[0].lerp(ray[1], share),
            (index, along),
            (chord.skeleton, chord.along_at(there)),
        ))
    }

    fn meeting(&self, at: DVec2, a: (usize, f64), b: (usize, f64)) -> Meeting {
        let [first, second] = [a, b].map(|(line, _)| self.lines[line].road.level);
        Meeting {
            at,
            visits: [a, b].into_iter().collect(),
            level: (first == second).then_some(first),
        }
    }
}
