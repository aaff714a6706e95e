//! Snaps the pointer, in order of priority, to a point, a line, an angle or the grid.

use flaneur_city::{Function, Region, RegionKind};
use flaneur_edit::shape;
use flaneur_geom::{Bounds, DVec2, polyline, to_millimetre};
use flaneur_plan::{Element, ElementId};

use super::Canvas;

/// Directions snap to multiples of this angle, in radians.
const ANGLE_STEP: f64 = 15f64.to_radians();
/// A direction snaps from within this angle.
const ANGLE_REACH: f64 = 2.5f64.to_radians();

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Snapping {
    pub points: bool,
    pub lines: bool,
    pub angles: bool,
    pub grid: bool,
    /// The grid's step, in metres.
    pub step: f64,
}

impl Default for Snapping {
    fn default() -> Self {
        Self { points: true, lines: true, angles: true, grid: false, step: 5.0 }
    }
}

/// What a tool's points snap to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SnapTarget {
    /// The points and axes of roads.
    Roads,
    /// The corners of outlines and the edges of streets.
    Outlines,
    /// Those corners, and every border.
    Borders,
}

#[derive(Clone, Copy)]
pub(crate) struct Snapped {
    pub at: DVec2,
    /// What it has snapped to, in a word.
    pub to: Option<&'static str>,
}

impl Canvas<'_> {
    /// Snaps `at`. `drawn` holds the sketch's earlier points, and `skip` selects elements to
    /// ignore.
    pub(super) fn snap(
        &self,
        at: DVec2,
        target: SnapTarget,
        drawn: &[DVec2],
        skip: &dyn Fn(ElementId) -> bool,
    ) -> Snapped {
        let Snapping { points, lines, angles, grid, step } = self.snapping;
        let within = |point: &DVec2| point.distance(at) < self.pick_radius();
        let elements = || {
            let is_candidate = move |element: &Element| match element {
                Element::Road(_) => target == SnapTarget::Roads,
                Element::Object(_) | Element::Model(_) => false,
                _ => target != SnapTarget::Roads,
            };
            self.near(at)
                .filter(move |&(id, element)| !skip(id) && is_candidate(element))
                .map(|it| it.1)
        };
        let on_point = || shape::nearest(elements().flat_map(Element::points), at).filter(within);
        let on_line = || {
            let own = elements()
                .filter(|element| !matches!(element, Element::Group(_)))
                .flat_map(shape::lines);
            let edges =
                self.regions_near(at, target).filter_map(|it| it.polygon.nearest_on_outline(at));
            let feet = own.filter_map(|line| shape::nearest_on(&line, at)).chain(edges);
            shape::nearest(feet, at).filter(within)
        };
        let at_angle = || snap_to_angle(drawn, at, self.pick_radius());
        let on_grid = || Some((at / step).round() * step);
        let ways = [
            (points, "point", &on_point as &dyn Fn() -> Option<DVec2>),
            (lines, if target == SnapTarget::Roads { "road" } else { "edge" }, &on_line),
            (angles && !grid, "angle", &at_angle),
            (grid, "grid", &on_grid),
        ];
        let mut open = ways.into_iter().filter(|way| way.0 && !self.modifiers().alt);
        let found = open.find_map(|(_, name, find)| Some((find()?, name)));
        Snapped { at: to_millimetre(found.map_or(at, |it| it.0)), to: found.map(|it| it.1) }
    }

    /// The regions near a point whose borders `target` snaps to.
    pub(super) fn regions_near(
        &self,
        at: DVec2,
        target: SnapTarget,
    ) -> impl Iterator<Item = &Region> {
        let clings = move |region: &&Region| match target {
            SnapTarget::Roads => false,
            SnapTarget::Outlines => {
                region.function != Function::Free
                    && region.function != Function::Building
                    && !region.sunken
            }
            SnapTarget::Borders => {
                !matches!(region.kind, RegionKind::Ground | RegionKind::Obstacle)
            }
        };
        let near = Bounds::around(at, self.pick_radius());
        let all = self
            .city
            .into_iter()
            .flat_map(move |city| city.regions_touching(near).map(|id| &city[id]));
        all.filter(clings).filter(|region| self.style.shows(region.level))
    }

    /// The path from one point to another: along a border that both lie on, or else straight.
    pub(super) fn along_border(&self, from: DVec2, to: DVec2) -> Vec<DVec2> {
        /// A snapped point is rounded to the millimetre, and so lies this close to its border.
        const ON_IT_M: f64 = 0.01;
        let rings = self.regions_near(from, SnapTarget::Borders).flat_map(|it| it.polygon.rings());
        let ways = rings.flat_map(|ring| {
            let edge = |point| {
                polyline::ring_segments(ring)
                    .position(|it| polyline::distance_to_segment(it, point) < ON_IT_M)
            };
            let edges = edge(from).zip(edge(to));
            edges.into_iter().flat_map(move |(first, last)| {
                let between = |a: usize, b: usize| {
                    let count = (b + ring.len() - a) % ring.len();
                    (1..=count).map(move |step| ring[(a + step) % ring.len()])
                };
                [between(first, last).collect::<Vec<_>>(), between(last, first).rev().collect()]
            })
        });
        let lines = ways.map(|corners| [&[from][..], &corners, &[to]].concat());
        let mut line = lines
            .min_by(|a, b| polyline::length(a).total_cmp(&polyline::length(b)))
            .unwrap_or(vec![from, to]);
        line.dedup();
        line
    }
}

/// Snaps to the nearest multiple of [`ANGLE_STEP`] from the previous segment. It also snaps to the
/// point level with the first one, which is how a rectangle closes.
fn snap_to_angle(drawn: &[DVec2], at: DVec2, pick_radius: f64) -> Option<DVec2> {
    let (&last, earlier) = drawn.split_last()?;
    let base = earlier.last().map_or(0.0, |&before| (last - before).to_angle());
    let turn = (at - last).to_angle() - base;
    let round = (turn / ANGLE_STEP).round() * ANGLE_STEP;
    let direction = DVec2::from_angle(base + round);
    let foot = |point: DVec2| last + (point - last).project_onto_normalized(direction);
    let level = drawn.first().filter(|_| drawn.len() > 2).map(|&first| foot(first));
    let snapped = level.filter(|level| level.distance(at) < pick_radius).unwrap_or(foot(at));
    ((turn - round).abs() < ANGLE_REACH && snapped.distance(at) < pick_radius).then_some(snapped)
}
