//! Obstacles, indexed by the tracks that pass near them.
//!
//! The index only says where to look. Whether a vehicle would hit an obstacle is decided by moving
//! its real body along its course, so lane changes and wide turns need no special case.

use std::collections::BTreeMap;
use std::ops::Range;

use flaneur_geom::{Bounds, Polygon, Rectangle};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::network::{EdgeId, Network, Track, TrackId};
use crate::vehicle::Driver;

/// No part of a vehicle is farther than this from the centre line of its track, in metres.
const MAX_BODY_OFFSET: f64 = 4.0;
/// An obstacle this far above or below a track is on another level, in metres.
const LEVEL_SEPARATION: f64 = 2.0;
/// The distance that a vehicle keeps from an obstacle beside it, in metres.
const CLEARANCE: f64 = 0.08;
/// The distance at which a vehicle stops before an obstacle, in metres.
const STOPPING_GAP: f64 = 1.0;
/// The distance between the positions at which a body is tested, in metres.
const SAMPLE_SPACING: f64 = 0.25;
/// How far a vehicle that cannot brake in time may pass its stopping position, in metres.
pub(crate) const MAX_OVERSHOOT: f64 = STOPPING_GAP - SAMPLE_SPACING;

/// All obstacles. Both maps are ordered, so that equal states serialise to equal bytes.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Obstacles {
    by_key: BTreeMap<u64, Obstacle>,
    /// Each list is sorted by key, and none is empty.
    by_track: BTreeMap<TrackId, Vec<NearbyObstacle>>,
}

/// One obstacle, with what it affects.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Obstacle {
    #[serde(with = "PolygonFields")]
    pub outline: Polygon,
    pub level: i8,
    /// The tracks whose vehicles may hit it; empty if it lies on no roadway.
    pub tracks: Vec<TrackId>,
    /// The edges of the links on whose lanes it lies.
    pub blocked_edges: Vec<EdgeId>,
}

/// Serialises every field of a polygon. `Polygon` itself omits an empty list of holes, which a
/// format without field names cannot read back.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Polygon")]
struct PolygonFields {
    outer: Vec<DVec2>,
    holes: Vec<Vec<DVec2>>,
}

/// An obstacle as listed with a track. Positions are in metres from the track's start.
#[derive(Clone, Serialize, Deserialize)]
struct NearbyObstacle {
    key: u64,
    /// The stretch on which a part of a vehicle may hit the obstacle.
    near: Range<f64>,
    /// The stretch that the obstacle takes up, if it lies on the track itself.
    covered: Option<Range<f64>>,
}

impl Obstacles {
    /// Whether no obstacle lies on a roadway.
    fn is_off_road(&self) -> bool {
        self.by_track.is_empty()
    }

    /// Every obstacle, in the order of the keys.
    pub fn iter(&self) -> impl Iterator<Item = (u64, &Obstacle)> {
        self.by_key.iter().map(|(&key, obstacle)| (key, obstacle))
    }

    /// Adds an obstacle under a key that is not in use.
    pub fn insert(
        &mut self,
        network: &Network,
        key: u64,
        outline: Polygon,
        level: i8,
    ) -> &Obstacle {
        let nearby = nearby_tracks(network, key, &outline, level);
        let mut blocked_edges: Vec<EdgeId> = (nearby.iter())
            .filter(|(id, it)| it.covered.is_some() && network[*id].lane_index().is_some())
            .flat_map(|&(id, _)| network.edges_of(network[network[id].edge].arm.link))
            .collect();
        blocked_edges.sort_unstable();
        blocked_edges.dedup();
        let tracks = nearby.iter().map(|&(id, _)| id).collect();
        for (id, entry) in nearby {
            let list = self.by_track.entry(id).or_default();
            list.insert(list.partition_point(|other| other.key < key), entry);
        }
        self.by_key.entry(key).or_insert(Obstacle { outline, level, tracks, blocked_edges })
    }

    pub fn remove(&mut self, key: u64) -> Option<Obstacle> {
        let obstacle = self.by_key.remove(&key)?;
        for id in &obstacle.tracks {
            let list = self.by_track.entry(*id).or_default();
            list.retain(|it| it.key != key);
            if list.is_empty() {
                self.by_track.remove(id);
            }
        }
        Some(obstacle)
    }

    fn near(&self, track: TrackId) -> &[NearbyObstacle] {
        self.by_track.get(&track).map_or(&[], Vec::as_slice)
    }

    /// The stretches of a track that obstacles take up, in metres from its start.
    pub fn covering(&self, track: TrackId) -> impl Iterator<Item = &Range<f64>> {
        self.near(track).iter().filter_map(|it| it.covered.as_ref())
    }

    /// The obstacles that a vehicle may hit while its front is in `fronts`, each with the part of
    /// `fronts` where it may. An obstacle may be listed once for each leg.
    fn along<'a>(
        &'a self,
        driver: &'a Driver,
        fronts: Range<f64>,
    ) -> impl Iterator<Item = (&'a Polygon, Range<f64>)> {
        let (length, Range { start, end }) = (driver.trip.kind.length(), fronts);
        let legs = driver.course.legs.iter().take_while(move |leg| leg.from <= end);
        legs.flat_map(move |leg| {
            self.near(leg.track).iter().filter_map(move |it| {
                let first = (leg.start + it.near.start).max(leg.from).max(start);
                let last = ((leg.start + it.near.end).min(leg.to) + length).min(end);
                (first <= last).then(|| (&self.by_key[&it.key].outline, first..last))
            })
        })
    }

    /// Whether a vehicle with its front at `front` stands on an obstacle.
    pub fn is_under(&self, network: &Network, driver: &Driver, front: f64) -> bool {
        self.along(driver, front..front)
            .any(|(outline, _)| body_touches(network, driver, front, outline))
    }

    /// Where a vehicle's front must stop for the first obstacle ahead of `front`, if that is before
    /// `to`. The result may lie behind `front`, if the obstacle is very close.
    pub fn stopping_position(
        &self,
        network: &Network,
        driver: &Driver,
        front: f64,
        to: f64,
    ) -> Option<f64> {
        if self.is_off_road() {
            return None;
        }
        let end = (to + STOPPING_GAP).min(driver.finish.unwrap_or(driver.course.last().to));
        let contacts = self.along(driver, front..end).filter_map(|(outline, fronts)| {
            // The samples are fixed to the odometer, so the result stays the same during the
            // approach.
            let [first, last] = [fronts.start, fronts.end].map(|at| (at / SAMPLE_SPACING).ceil());
            let mut samples = (first as i64..=last as i64).map(|n| n as f64 * SAMPLE_SPACING);
            // A vehicle may pull away from an obstacle that has fallen against its side or its
            // rear.
            match body_touches(network, driver, front, outline) {
                true => samples.find(|&at| overlaps(&bumper(network, driver, at), outline)),
                false => samples.find(|&at| body_touches(network, driver, at, outline)),
            }
        });
        contacts.reduce(f64::min).map(|contact| contact - STOPPING_GAP).filter(|&stop| stop < to)
    }
}

/// Whether a vehicle with its front at `front` is within [`CLEARANCE`] of an outline.
fn body_touches(network: &Network, driver: &Driver, front: f64, outline: &Polygon) -> bool {
    let kind = driver.trip.kind;
    kind.sections(|at| driver.course.point(network, at), front).any(|section| {
        let body = kind.ground(&section);
        overlaps(&Rectangle { half: body.half + CLEARANCE, ..body }, outline)
    })
}

/// The foremost part of a vehicle's body, which is long enough for successive samples to overlap.
fn bumper(network: &Network, driver: &Driver, front: f64) -> Rectangle {
    let kind = driver.trip.kind;
    let first = kind.sections(|at| driver.course.point(network, at), front).next();
    let body = kind.ground(&first.unwrap_or_default());
    let centre = body.at(DVec2::X * (body.half.x - SAMPLE_SPACING));
    Rectangle { centre, half: body.half.with_x(SAMPLE_SPACING), ..body }
}

fn overlaps(rectangle: &Rectangle, outline: &Polygon) -> bool {
    let enters = |[a, b]: [DVec2; 2]| {
        rectangle.crossed_by(a, b - a, 0.0).is_some_and(|[enters, _]| enters <= 1.0)
    };
    outline.edges().any(enters) || outline.contains(rectangle.centre)
}

/// The tracks near an outline, in the order of their ids; none if it lies on no roadway.
fn nearby_tracks(
    network: &Network,
    key: u64,
    outline: &Polygon,
    level: i8,
) -> Vec<(TrackId, NearbyObstacle)> {
    /// An obstacle that reaches less than this over a lane's side is beside the lane, in metres.
    const SIDE_TOLERANCE: f64 = 0.02;
    if !outline.rings().flatten().all(|corner| corner.is_finite()) {
        return Vec::new();
    }
    let entry = |id: TrackId| {
        let track = &network[id];
        let near = stretch_near(network, track, outline, level, DVec2::splat(MAX_BODY_OFFSET))?;
        // A turn has no width of its own.
        let width = match track.turn() {
            Some(_) => Kind::Bike.section_size().y,
            None => track.width.into(),
        };
        let margin = DVec2::Y * (width / 2.0 - SIDE_TOLERANCE);
        let covered = stretch_near(network, track, outline, level, margin);
        Some((id, NearbyObstacle { key, near, covered }))
    };
    let bounds = outline.bounds().grown(2.0 * MAX_BODY_OFFSET);
    let mut nearby: Vec<_> = network.tracks_touching(bounds).filter_map(entry).collect();
    nearby.sort_unstable_by_key(|&(id, _)| id);

    let city = network.city();
    let is_on_carriageway =
        |&at: &DVec2| city.region_at(at, level).is_some_and(|id| city[id].sunken);
    let is_on_roadway = nearby.iter().any(|(_, it)| it.covered.is_some())
        || (!nearby.is_empty() && outline.outer.iter().any(is_on_carriageway));
    if is_on_roadway { nearby } else { Vec::new() }
}

/// A stretch of a track that includes every position from which an outline is within `margin`: `x`
/// metres along the track and `y` metres to the side.
fn stretch_near(
    network: &Network,
    track: &Track,
    outline: &Polygon,
    level: i8,
    margin: DVec2,
) -> Option<Range<f64>> {
    let bounds = outline.bounds();
    let stretches = track.line.points().windows(2).filter_map(|pair| {
        let [(from, a), (to, b)] = [pair[0], pair[1]];
        let (axis, length) = ((b - a).truncate() / (to - from), to - from);
        let half = DVec2::X * length / 2.0 + margin;
        let strip = Rectangle { centre: a.midpoint(b).truncate(), axis, half };
        if !strip.bounds().intersects(bounds) || !overlaps(&strip, outline) {
            return None;
        }
        let extent = Bounds::of(outline.outer.iter().map(|&corner| strip.local(corner)))?;
        let [first, last] = [extent.min.x - margin.x, extent.max.x + margin.x]
            .map(|along| (along + length / 2.0).clamp(0.0, length));
        let point = a.lerp(b, first.midpoint(last) / length);
        let height = network.city().height_on(level, point.truncate());
        ((height - point.z).abs() < LEVEL_SEPARATION).then_some(from + first..from + last)
    });
    stretches.reduce(|all, next| all.start..next.end)
}
