//! The ground: each region as a patch of triangles, with what lies on it and holds it up.
//!
//! A patch is first surveyed into plain data and then built from that alone. Neighbours cut their
//! common edge at the same points and an upright face closes every step between them, so the ground
//! has no cracks.

mod paint;
mod rim;
mod structures;
mod surface;

use std::ops::Range;

use flaneur_asset::MaterialId;
use flaneur_city::{City, Owner, Region, RegionId, RegionKind, Surface};
use flaneur_geom::polyline;
use glam::{DVec3, Vec2, Vec3};

use crate::Detail;
use crate::palette::Finish;
use crate::shaper::Shaper;
use paint::{Decal, Tracks};
use rim::{DroppedKerbs, RimEdge};
pub use structures::DECK_DEPTH_M;
use structures::Structures;
use surface::Sheet;

/// How far a roadway is drawn below the city's own heights, in metres.
pub const KERB_M: f64 = 0.12;
/// How far water lies below its banks.
const BANK_M: f64 = 0.7;
const KERBSTONE_WIDTH_M: f64 = 0.2;
/// How far paint floats: unseen from the street, yet enough for a depth buffer.
const FLOAT_M: f64 = 0.012;
/// Unmapped land is green if it is as roomy as a square of this side, and otherwise paved.
const MIN_GARDEN_WIDTH_M: f64 = 11.0;

/// How far a region's drawn surface lies above [`City::height`]: negative on a roadway or water.
fn surface_offset(region: &Region) -> f64 {
    match region.surface {
        Surface::Water => -BANK_M,
        _ if region.sunken => -KERB_M,
        _ => 0.0,
    }
}

/// What all patches of a city need to know of each other.
pub(crate) struct GroundIndex {
    dropped_kerbs: DroppedKerbs,
    tracks: Tracks,
    /// The lowest ground on the city's edge.
    pub country_height: f64,
}

impl GroundIndex {
    pub fn new(city: &City) -> Self {
        const PROBES_A_SIDE: u8 = 64;
        let corners = city.extent().corners();
        let probes = polyline::ring_segments(&corners).flat_map(|[a, b]| {
            (0..PROBES_A_SIDE)
                .map(move |step| a.lerp(b, f64::from(step) / f64::from(PROBES_A_SIDE)))
        });
        let country_height =
            probes.map(|probe| city.height_on(0, probe)).fold(f64::INFINITY, f64::min);
        Self { dropped_kerbs: DroppedKerbs::of(city), tracks: Tracks::of(city), country_height }
    }
}

#[derive(Debug)]
pub(crate) struct Patch {
    finish: Finish,
    rim: Vec<RimEdge>,
    sheet: Sheet,
    decals: Vec<Decal>,
    structures: Structures,
}

impl Patch {
    pub fn survey(city: &City, index: &GroundIndex, id: RegionId) -> Self {
        let rim = rim::survey(city, &index.dropped_kerbs, id);
        Self {
            finish: finish(&city[id]),
            sheet: Sheet::span(city, id, &rim),
            decals: paint::decals(city, &index.tracks, id),
            structures: Structures::survey(city, id, index.country_height),
            rim,
        }
    }

    /// Returns the material of the surface and its triangles' places in that primitive.
    pub fn build_ground(&self, shaper: &mut Shaper) -> (MaterialId, Range<usize>) {
        let material = MaterialId::from(self.finish);
        let count = |shaper: &mut Shaper| shaper.mesh.primitive_mut(material).triangles.len();
        let first = count(shaper);
        self.build_surface(shaper);
        let triangles = first..count(shaper);
        let riser = if self.finish == Finish::Water { Finish::Masonry } else { Finish::Kerb };
        for edge in &self.rim {
            if let Some([a, b]) = edge.step_up() {
                shaper.face(riser, &[edge.ends[1], edge.ends[0], a, b]);
            }
        }
        (material, triangles)
    }

    fn build_surface(&self, shaper: &mut Shaper) {
        let Sheet { points, triangles } = &self.sheet;
        let across = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| points[index as usize]);
            (b - a).cross(c - a)
        };
        let mut normals = vec![DVec3::ZERO; points.len()];
        for triangle in triangles {
            // Weighed by area in plan, so that a steep sliver does not tilt its neighbours.
            let weighed = across(triangle).normalize_or_zero() * across(triangle).z;
            triangle.iter().for_each(|&index| normals[index as usize] += weighed);
        }
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or(DVec3::Z));
        let (smooth, steep): (Vec<_>, Vec<_>) = triangles.iter().copied().partition(|triangle| {
            across(triangle)
                .normalize_or_zero()
                .dot(triangle.iter().map(|&index| normals[index as usize]).sum())
                > 1.0
        });
        let vertex = |(&point, normal): (&DVec3, &DVec3)| {
            shaper.vertex(point, normal.as_vec3(), shaper.uv(point, Vec3::Z))
        };
        let vertices: Vec<_> = points.iter().zip(&normals).map(vertex).collect();
        shaper.add(self.finish, &vertices, smooth);
        for triangle in steep {
            shaper.face(self.finish, &triangle.map(|index| points[index as usize]));
        }
    }

    pub fn build_markings(&self, shaper: &mut Shaper, detail: Detail) {
        for decal in self.decals.iter().filter(|decal| detail >= decal.least_detail) {
            for piece in self.sheet.drape(&decal.outline) {
                let lift = DVec3::Z * FLOAT_M * f64::from(decal.coat);
                shaper.face(
                    decal.finish,
                    &piece.iter().map(|&corner| corner + lift).collect::<Vec<_>>(),
                );
            }
        }
        if detail == Detail::Low {
            return;
        }
        for [a, b] in self.rim.iter().filter(|edge| edge.has_kerbstone).filter_map(RimEdge::step_up)
        {
            let back =
                (-(b - a).truncate().normalize_or_zero().perp() * KERBSTONE_WIDTH_M).extend(0.0);
            let corners = [b, a, a + back, b + back].map(|corner| {
                shaper.vertex(corner + DVec3::Z * FLOAT_M, Vec3::Z, Vec2::splat(0.7))
            });
            shaper.add(Finish::Kerb, &corners, [[0, 1, 2], [0, 2, 3]]);
        }
    }

    pub fn build_structures(&self, shaper: &mut Shaper, detail: Detail) {
        self.structures.build(shaper, &self.rim, &self.sheet, detail);
    }
}

/// Whether a region is unmapped land that is wide enough to be green.
pub(crate) fn is_garden(region: &Region) -> bool {
    let perimeter = || region.polygon.edges().map(|[a, b]| a.distance(b)).sum::<f64>();
    region.kind == RegionKind::Ground
        && 4.0 * region.polygon.area() / perimeter() > MIN_GARDEN_WIDTH_M
}

fn finish(region: &Region) -> Finish {
    match region.surface {
        Surface::Asphalt => Finish::Asphalt,
        Surface::CyclePaint => Finish::CycleAsphalt,
        Surface::BusPaint => Finish::BusAsphalt,
        Surface::Paving => Finish::Sidewalk,
        Surface::Setts if region.sunken => Finish::Setts,
        Surface::Setts => Finish::Square,
        Surface::Grass => Finish::Grass,
        Surface::Forest => Finish::ForestFloor,
        Surface::Sand => Finish::Gravel,
        Surface::Ballast => Finish::Ballast,
        Surface::Water => Finish::Water,
        _ if is_garden(region) => Finish::Garden,
        _ if matches!(region.owner, Owner::Object(_)) => Finish::Ballast,
        _ => Finish::Yard,
    }
}
