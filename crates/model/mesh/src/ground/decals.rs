//! Road markings and other decals: lane lines, zebra crossings, stop lines, arrows and rails.
//!
//! Each decal is a convex polygon that is later clipped to the region's triangles. It therefore
//! follows the ground exactly and never runs over a kerb.

use std::ops::Range;

use flaneur_city::{City, Crossing, End, LaneId, Link, Owner, RegionId, RegionKind};
use flaneur_geom::{Bounds, BoundsIndex, Polygon, Position, polyline};
use flaneur_plan::{CrossingKind, Direction, LaneKind, Marking, Turn};
use glam::DVec2;
use lyon::math::point;
use lyon::path::Path;
use lyon::tessellation::{
    BuffersBuilder, StrokeOptions, StrokeTessellator, StrokeVertex, VertexBuffers,
};

use crate::Detail;
use crate::palette::Finish;

/// The width of a lane line, in metres.
const LINE_WIDTH_M: f64 = 0.12;
/// The length of one dash of a dashed line, in metres.
const DASH_M: f64 = 3.0;
/// The least distance from the start of one dash to the start of the next, in metres.
const DASH_PERIOD_M: f64 = 7.5;
/// The thickness of a stop line, in metres.
const STOP_LINE_M: f64 = 0.4;
/// The width of a zebra stripe, and of the gap between two, in metres.
const STRIPE_M: f64 = 0.5;
/// The distance from the end of a lane back to the tail of its arrow, in metres.
const ARROW_SETBACK_M: f64 = 9.0;
/// The standard track gauge, in metres.
const GAUGE_M: f64 = 1.435;
/// The distance between railway sleepers, in metres.
const SLEEPER_PERIOD_M: f64 = 0.9;
/// The distance between the edges of steps that are drawn as decals, in metres.
const TREAD_M: f64 = 0.4;

#[derive(Debug)]
pub(super) struct Decal {
    /// Convex and anticlockwise.
    pub outline: Vec<DVec2>,
    pub finish: Finish,
    /// The stacking order. A decal with a greater number is drawn above one with a smaller number.
    pub order: u8,
    pub min_detail: Detail,
}

impl Decal {
    fn paint(mut outline: Vec<DVec2>) -> Self {
        if polyline::signed_area(&outline) < 0.0 {
            outline.reverse();
        }
        Self { outline, finish: Finish::RoadPaint, order: 1, min_detail: Detail::Low }
    }

    fn bar(middle: DVec2, axis: DVec2, size: [f64; 2]) -> Self {
        Self::paint(Polygon::oriented_rectangle(middle, axis, size.into()).outer)
    }
}

/// A straight segment of a track's centre line.
struct Track {
    ends: [DVec2; 2],
    level: i8,
}

/// A spatial index of tram and railway tracks. Tracks are not tied to one region, because they
/// continue through junctions and squares.
pub(super) struct Tracks(BoundsIndex<Track>);

impl Tracks {
    pub fn of(city: &City) -> Self {
        let mut tracks = Vec::new();
        for link in city.links() {
            for lane in (0..link.lanes.len())
                .filter(|&lane| matches!(link.lanes[lane].kind, LaneKind::Tram | LaneKind::Rail))
            {
                for pair in link.skeleton.frames(GAUGE_M, 0.04).windows(2) {
                    let ends = [0, 1]
                        .map(|end| pair[end].at(link.lane_centre(lane, pair[end].along).offset));
                    let level = link.level_at(pair[0].along.midpoint(pair[1].along));
                    tracks.push((
                        Bounds::new(ends[0], ends[1]).grown(GAUGE_M),
                        Track { ends, level },
                    ));
                }
            }
        }
        Self(tracks.into_iter().collect())
    }
}

pub(super) fn decals(city: &City, tracks: &Tracks, id: RegionId) -> Vec<Decal> {
    let region = &city[id];
    let bounds = region.polygon.bounds();
    let mut decals = match region.owner {
        Owner::Lane(lane) if region.kind == RegionKind::Steps => nosings(&city[lane.link]),
        Owner::Lane(lane) if region.sunken => lane_paint(city, lane),
        Owner::Crossing(crossing) => stripes(&city[crossing]),
        _ => Vec::new(),
    };
    if !matches!(region.kind, RegionKind::Building | RegionKind::Water) {
        let mut near: Vec<_> = tracks
            .0
            .touching(bounds)
            .filter(|track| track.level == region.level)
            .map(|track| track.ends)
            .collect();
        near.sort_by(|a, b| a[0].x.total_cmp(&b[0].x).then(a[0].y.total_cmp(&b[0].y)));
        decals
            .extend(near.into_iter().flat_map(|ends| rails(ends, region.kind == RegionKind::Rail)));
    }
    decals.retain(|decal| {
        Bounds::of(decal.outline.iter().copied()).is_some_and(|own| own.intersects(bounds))
    });
    decals
}

fn lane_paint(city: &City, id: LaneId) -> Vec<Decal> {
    let (link, index) = (&city[id.link], usize::from(id.index));
    let (lane, span) = (&link.lanes[index], link.span());
    // Each line lies just inside the lane that carries it.
    let line = |along: Range<f64>, inset: f64| {
        let frames = link.frames(along);
        let at = |frame: &flaneur_geom::Frame, side: f64| {
            frame.at(link.edge(index + 1, frame.along) + inset + side * LINE_WIDTH_M)
        };
        let quad = |pair: &[flaneur_geom::Frame]| {
            Decal::paint(vec![
                at(&pair[0], 0.0),
                at(&pair[1], 0.0),
                at(&pair[1], 1.0),
                at(&pair[0], 1.0),
            ])
        };
        frames.windows(2).map(quad).collect::<Vec<_>>()
    };
    let painted =
        link.ends[0].stop_line.unwrap_or(span.start)..link.ends[1].stop_line.unwrap_or(span.end);
    let length = painted.end - painted.start;
    let mut decals = match lane.marking {
        _ if length < 1.0 => Vec::new(),
        Marking::Dashed => {
            let dashes = (length / DASH_PERIOD_M).floor();
            let middles = (0..dashes as usize)
                .map(|dash| painted.start + (dash as f64 + 0.5) * length / dashes);
            middles
                .flat_map(|middle| line(middle - DASH_M / 2.0..middle + DASH_M / 2.0, 0.01))
                .collect()
        }
        Marking::Solid => line(painted, 0.01),
        Marking::Double => [0.01, 2.0 * LINE_WIDTH_M]
            .into_iter()
            .flat_map(|inset| line(painted.clone(), inset))
            .collect(),
        _ => Vec::new(),
    };
    if matches!(lane.kind, LaneKind::Car | LaneKind::Bus) {
        for end in End::BOTH.into_iter().filter(|end| lane.direction == end.arriving()) {
            decals.extend(approach_paint(city, id, end));
        }
    }
    decals
}

/// Returns the stop line and the turn arrows at the end of a lane.
fn approach_paint(city: &City, id: LaneId, end: End) -> Vec<Decal> {
    let (link, index) = (&city[id.link], usize::from(id.index));
    let (lane, link_end) = (&link.lanes[index], link.end(end));
    let onward = if lane.direction == Direction::Forward { 1.0 } else { -1.0 };
    let pose_at = |along: f64| {
        (link.skeleton.point(link.lane_centre(index, along)), link.skeleton.tangent(along) * onward)
    };
    let mut decals = Vec::new();
    if let Some((middle, heading)) =
        link_end.stop_line.map(|along| pose_at(along - onward * STOP_LINE_M / 2.0))
    {
        decals.push(Decal {
            order: 2,
            ..Decal::bar(middle, heading, [STOP_LINE_M, lane.width + 1.0])
        });
    }
    let tail = link_end.stop_line.unwrap_or(link_end.along) - onward * ARROW_SETBACK_M;
    let alongside = link
        .lanes
        .iter()
        .filter(|other| other.kind == LaneKind::Car && other.direction == lane.direction)
        .count();
    let junction = &city[link_end.junction];
    if link.span().contains(&(tail - onward * 4.0))
        && (!lane.turns.is_empty()
            || junction.arms.len() > 2 && (alongside > 1 || junction.signalled))
    {
        let allowed = junction
            .lane_links
            .iter()
            .filter(|lane_link| lane_link.from == id && lane_link.from_end == end)
            .map(|lane_link| lane_link.turn);
        let mut turns: Vec<Turn> =
            if lane.turns.is_empty() { allowed.collect() } else { lane.turns.clone() };
        turns.sort();
        turns.dedup();
        let (origin, heading) = pose_at(tail);
        let placed = |corners: [DVec2; 3]| {
            Decal::paint(corners.map(|corner| origin + heading.rotate(corner)).to_vec())
        };
        decals.extend(
            turns
                .into_iter()
                .flat_map(arrow)
                .map(placed)
                .map(|decal| Decal { min_detail: Detail::Medium, ..decal }),
        );
    }
    decals
}

/// Returns the triangles of an arrow whose tail is at the origin and points along +x.
fn arrow(turn: Turn) -> Vec<[DVec2; 3]> {
    let mut shaft = Path::builder();
    shaft.begin(point(0.0, 0.0));
    let head = match turn {
        Turn::Back => return Vec::new(),
        Turn::Straight => {
            shaft.line_to(point(3.2, 0.0));
            [(3.2, -0.35), (4.6, 0.0), (3.2, 0.35)]
        }
        Turn::Left | Turn::Right => {
            let side: f32 = if turn == Turn::Left { 1.0 } else { -1.0 };
            shaft.line_to(point(1.3, 0.0));
            shaft.quadratic_bezier_to(point(2.1, 0.0), point(2.2, 0.55 * side));
            [(1.6, 0.5 * side), (2.8, 0.5 * side), (2.3, 1.05 * side)]
        }
    };
    shaft.end(false);
    let mut stroke = VertexBuffers::<DVec2, u16>::new();
    let position =
        |vertex: StrokeVertex| DVec2::new(vertex.position().x.into(), vertex.position().y.into());
    let options = StrokeOptions::tolerance(0.05).with_line_width(0.18);
    if StrokeTessellator::new()
        .tessellate_path(&shaft.build(), &options, &mut BuffersBuilder::new(&mut stroke, position))
        .is_err()
    {
        return Vec::new();
    }
    let triangles = stroke
        .indices
        .as_chunks()
        .0
        .iter()
        .map(|corners: &[u16; 3]| corners.map(|index| stroke.vertices[usize::from(index)]));
    triangles.chain([head.map(|corner| glam::Vec2::from(corner).as_dvec2())]).collect()
}

fn stripes(crossing: &Crossing) -> Vec<Decal> {
    let length = polyline::length(&crossing.line);
    let count = if crossing.kind == CrossingKind::Unmarked {
        0.0
    } else {
        (length / (2.0 * STRIPE_M)).floor()
    };
    let stripe = |step: usize| {
        let along = length / 2.0 + (step as f64 - (count - 1.0) / 2.0) * 2.0 * STRIPE_M;
        let [before, after] =
            [-0.5, 0.5].map(|side| polyline::point_at(&crossing.line, along + side * STRIPE_M));
        Some(Decal::bar(
            before?.midpoint(after?),
            (after? - before?).try_normalize()?,
            [STRIPE_M, crossing.width - 0.2],
        ))
    };
    (0..count as usize).filter_map(stripe).collect()
}

fn rails([a, b]: [DVec2; 2], on_sleepers: bool) -> Vec<Decal> {
    let Some(along) = (b - a).try_normalize() else {
        return Vec::new();
    };
    let length = a.distance(b);
    let rail = |side: f64| Decal {
        finish: if on_sleepers { Finish::Steel } else { Finish::Iron },
        order: 3,
        ..Decal::bar(a.midpoint(b) + along.perp() * side * GAUGE_M / 2.0, along, [length, 0.09])
    };
    let sleepers = if on_sleepers { (length / SLEEPER_PERIOD_M).round() } else { 0.0 };
    let sleeper = |step: usize| Decal {
        finish: Finish::Bark,
        min_detail: Detail::High,
        ..Decal::bar(a.lerp(b, (step as f64 + 0.5) / sleepers), along, [0.28, 2.4])
    };
    (0..sleepers as usize).map(sleeper).chain([-1.0, 1.0].map(rail)).collect()
}

/// Returns decals for the edges of treads. On a map without heights, they are all that shows of a
/// flight of steps.
fn nosings(link: &Link) -> Vec<Decal> {
    let nosing = |step: usize| {
        let along = (step as f64 + 0.5) * TREAD_M;
        let [left, right] = link.sides(along);
        let middle = link.skeleton.point(Position { along, offset: left.midpoint(right) });
        Decal {
            finish: Finish::RoofFelt,
            min_detail: Detail::High,
            ..Decal::bar(middle, link.skeleton.tangent(along), [0.09, left - right])
        }
    };
    (0..(link.skeleton.length() / TREAD_M) as usize).map(nosing).collect()
}
