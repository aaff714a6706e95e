//! Fits guessed road widths to the space that is mapped beside the road.
//!
//! Rays are cast at right angles to each link, every few metres. Each records the first wall and
//! the first parallel footway, cycleway and street. A guessed carriageway is fitted between those.
//! An inferred sidewalk is dropped where a footway is mapped, and otherwise widened to the facades.

use flaneur_geom::{Bounds, BoundsIndex, DVec2, Position, polyline};
use flaneur_plan::{Attribute, Direction, Lane, Origin, RoadClass, Side, Structure};
use rayon::prelude::*;

use super::{Network, half_width_of};
use crate::Link;
use crate::build::input::BuildInput;

/// Metres between rays.
const RAY_SPACING: f64 = 6.0;
/// No ray is cast this close to a node, in metres, where it would see the cross street.
const NODE_CLEARANCE: f64 = 7.0;
/// How far beyond the kerb, in metres, a footway still counts as the road's sidewalk.
const SIDEWALK_REACH: f64 = 9.0;
/// Two roads are parallel if the cosine between their directions is above this.
const PARALLEL: f64 = 0.85;
/// The least and greatest factor by which a guessed carriageway width may be scaled.
const CARRIAGEWAY_SCALE: (f64, f64) = (0.6, 1.4);
/// How narrow and how wide an inferred sidewalk may become, in metres.
const SIDEWALK_WIDTH: (f64, f64) = (1.4, 6.0);
/// Paving extends this far under a wall, in metres, so that an uneven facade leaves no gap.
const UNDER_WALL: f64 = 0.5;
/// A pedestrian street is paved up to facades within this distance of its centre line, in metres.
const FACADE_REACH: f64 = 22.0;
/// A gap under this, in metres, between a one-way street and the next is a median.
const WIDEST_MEDIAN: f64 = 7.0;

/// The distances to what one ray hit, in metres; infinite for no hit. Paths are measured to their
/// edge.
#[derive(Clone, Copy)]
struct RayHits {
    wall: f64,
    footway: f64,
    cycleway: f64,
    street: f64,
    street_kerb: f64,
}

struct WidthFitter<'s, 'a> {
    network: &'s Network<'a>,
    walls: BoundsIndex<[DVec2; 2]>,
}

pub(super) fn fit_widths(network: &mut Network, input: &BuildInput) {
    let solid = input.buildings.iter().filter(|building| building.element.takes_ground());
    let walls = solid.flat_map(|building| &building.polygons).flat_map(|polygon| polygon.edges());
    let fitter =
        WidthFitter { network, walls: walls.map(|[a, b]| (Bounds::new(a, b), [a, b])).collect() };
    let indices = || (0..network.links.len()).into_par_iter();
    let sections: Vec<_> = indices().map(|link| fitter.cross_section(link)).collect();
    let aprons: Vec<_> = indices().map(|link| fitter.apron(link)).collect();
    for (index, (section, apron)) in sections.into_iter().zip(aprons).enumerate() {
        network.link_drafts[index].apron = apron;
        if let Some(section) = section {
            (network.links[index].lanes, network.links[index].edges) = section;
        }
    }
}

impl WidthFitter<'_, '_> {
    fn is_guessed(&self, link: usize) -> bool {
        self.network.link_drafts[link].road.provenance.origin(Attribute::Width) == Origin::Guessed
    }

    /// A street's fitted lanes and their edge offsets; `None` if nothing about them was guessed.
    fn cross_section(&self, index: usize) -> Option<(Vec<Lane>, Vec<f64>)> {
        let link = &self.network.links[index];
        let guessed = self.is_guessed(index);
        let is_placed = self.network.link_drafts[index].road.offset != 0.0;
        if !link.class.is_street()
            || is_placed
            || !(guessed || link.lanes.iter().any(|lane| lane.inferred))
        {
            return None;
        }
        let half = link.kerbs(0.0)[0];
        let mut lanes = link.lanes.clone();
        let kerbs = [Side::Left, Side::Right].map(|side| {
            let hits = self.cast_rays(index, side, half + SIDEWALK_REACH);
            let outer = if side == Side::Left { 0 } else { lanes.len() - 1 };
            let kerb = if guessed { fitted_kerb(link, &hits, lanes[outer].inferred) } else { half };
            if lanes[outer].inferred && lanes.len() > 1 {
                match sidewalk_width(link, &hits, kerb, lanes[outer].width) {
                    Some(width) => lanes[outer].width = width,
                    None => drop(lanes.remove(outer)),
                }
            }
            kerb
        });
        let roadway = Lane::roadway(&lanes);
        lanes[roadway]
            .iter_mut()
            .for_each(|lane| lane.width *= (kerbs[0] + kerbs[1]) / (2.0 * half));
        let shift = (kerbs[0] - kerbs[1]) / 2.0;
        let edges = Lane::edges(&lanes).into_iter().map(|edge| edge + shift).collect();
        Some((lanes, edges))
    }

    /// How far paving extends on each side of a mapped sidewalk of guessed width: to its street and
    /// to the facades. A pedestrian street of guessed width is paved from facade to facade.
    fn apron(&self, index: usize) -> [f64; 2] {
        let link = &self.network.links[index];
        let is_paved = matches!(link.class, RoadClass::Footway | RoadClass::Pedestrian);
        if !is_paved || link.level != 0 || !self.is_guessed(index) {
            return [0.0; 2];
        } else if link.class == RoadClass::Pedestrian {
            return [Side::Left, Side::Right].map(|side| {
                let hits = self.cast_rays(index, side, FACADE_REACH);
                let wall = quantile(&hits, 0.55, |it| {
                    if it.street < it.wall { f64::INFINITY } else { it.wall }
                });
                if wall.is_finite() { wall + UNDER_WALL } else { 0.0 }
            });
        }
        let hits =
            [Side::Left, Side::Right].map(|side| self.cast_rays(index, side, 2.0 * SIDEWALK_REACH));
        let by_street =
            |hits: &[RayHits]| quantile(hits, 0.6, |it| it.street_kerb) < SIDEWALK_WIDTH.1;
        if !hits.iter().any(|sights| by_street(sights)) {
            return [0.0; 2];
        }
        hits.map(|sights| match quantile(&sights, 0.6, |sight| sight.wall) {
            _ if by_street(&sights) => quantile(&sights, 0.4, |sight| sight.street),
            wall if wall < SIDEWALK_WIDTH.1 => wall + UNDER_WALL,
            _ => 0.0,
        })
    }

    fn cast_rays(&self, index: usize, side: Side, reach: f64) -> Vec<RayHits> {
        let length = self.network.links[index].skeleton.length();
        let room = (length - 2.0 * NODE_CLEARANCE).max(0.0);
        let count = (room / RAY_SPACING).ceil().max(1.0);
        let along = |i: u32| (length - room) / 2.0 + room * (f64::from(i) + 0.5) / count;
        (0..count as u32).map(|i| self.cast(index, along(i), side.sign() * reach)).collect()
    }

    fn cast(&self, index: usize, along: f64, offset: f64) -> RayHits {
        let link = &self.network.links[index];
        let ray = [0.0, offset].map(|offset| link.skeleton.point(Position { along, offset }));
        let far = f64::INFINITY;
        let mut hit =
            RayHits { wall: far, footway: far, cycleway: far, street: far, street_kerb: far };
        if link.level == 0 && link.structure == Structure::Open {
            let walls = self.walls.touching(Bounds::new(ray[0], ray[1]));
            let shares = walls.filter_map(|&wall| polyline::crossing(ray, wall));
            hit.wall = shares.map(|(share, _)| share * offset.abs()).fold(far, f64::min);
        }
        let heading = link.skeleton.tangent(along);
        for (chord, share, _) in self.network.skeleton_index.crossed(ray) {
            let (other, distance) = (&self.network.links[chord.skeleton], share * offset.abs());
            let beside = chord.skeleton != index
                && other.level == link.level
                && distance < hit.wall
                && chord.direction().dot(heading).abs() > PARALLEL;
            let edge = distance - half_width_of(other.kerbs(0.0));
            match other.class {
                _ if !beside => {}
                RoadClass::Cycleway => hit.cycleway = hit.cycleway.min(edge),
                class if class.is_for_walking() => hit.footway = hit.footway.min(edge),
                class if class.is_street() && distance < hit.street => {
                    (hit.street, hit.street_kerb) = (distance, edge);
                }
                _ => {}
            }
        }
        // A footway beyond another street belongs to that street.
        if hit.footway > hit.street {
            hit.footway = far;
        }
        hit
    }
}

fn quantile(hits: &[RayHits], share: f64, measure: impl Fn(&RayHits) -> f64) -> f64 {
    let mut values: Vec<f64> = hits.iter().map(measure).collect();
    values.sort_by(f64::total_cmp);
    values[(share * values.len() as f64) as usize]
}

/// The fitted distance from the skeleton to the kerb on one side, in metres.
fn fitted_kerb(link: &Link, hits: &[RayHits], needs_sidewalk: bool) -> f64 {
    let guess = link.kerbs(0.0)[0];
    let by_wall = if needs_sidewalk { SIDEWALK_WIDTH.0 } else { 0.0 };
    let room = quantile(hits, 0.25, |sight| {
        let other_half = sight.street - sight.street_kerb;
        let fair_share = sight.street * guess / (guess + other_half);
        // `min` ignores the NaN that two infinite distances give.
        sight.footway.min(sight.cycleway).min(sight.wall - by_wall).min(fair_share)
    });
    let bounded = quantile(hits, 0.5, |sight| sight.footway.min(sight.cycleway)).is_finite();
    let widest = if bounded && link.class < RoadClass::Service { CARRIAGEWAY_SCALE.1 } else { 1.0 };
    room.clamp(guess * CARRIAGEWAY_SCALE.0, guess * widest)
}

/// The width of an inferred sidewalk beyond `kerb`; `None` if that side should have no sidewalk.
fn sidewalk_width(link: &Link, hits: &[RayHits], kerb: f64, guess: f64) -> Option<f64> {
    let is_mapped = quantile(hits, 0.5, |sight| sight.footway).is_finite();
    let flows = |way: Direction| link.lanes.iter().any(|lane| lane.direction == way);
    let is_one_way = flows(Direction::Forward) != flows(Direction::Backward);
    let is_median =
        is_one_way && quantile(hits, 0.5, |sight| sight.street_kerb) - kerb < WIDEST_MEDIAN;
    let to_wall = quantile(hits, 0.55, |sight| sight.wall) - kerb + UNDER_WALL;
    let to_cycleway = quantile(hits, 0.5, |sight| sight.cycleway) - kerb;
    let width = match (to_wall <= SIDEWALK_WIDTH.1, to_cycleway < guess) {
        (true, _) => to_wall.max(SIDEWALK_WIDTH.0),
        // The cycleway is drawn over this sidewalk, so allow for its width.
        (false, true) => 2.0 * guess + to_cycleway.max(0.0),
        (false, false) => guess,
    };
    (!is_mapped && !is_median).then_some(width)
}
