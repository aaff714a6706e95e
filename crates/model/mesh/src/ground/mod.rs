//! The ground: each region becomes a patch of triangles, with its markings and supporting
//! structures.
//!
//! A [`Patch`] is first extracted from the city as plain data, and then meshed from that data
//! alone. Neighbouring patches subdivide their common edge at the same points, and a vertical face
//! closes every step between them, so the ground is watertight.

mod boundary;
mod decals;
mod piers;
mod slopes;
mod structures;
mod surface;

use std::ops::Range;

use flaneur_asset::MaterialId;
use flaneur_city::{City, Function, Owner, Region, RegionId, RegionKind, Surface};
use glam::{DVec3, Vec2, Vec3};

use crate::Detail;
use crate::builder::MeshBuilder;
use crate::land_cover::{LandCover, is_between_tracks, points_round};
use crate::palette::Finish;
use boundary::{BoundaryEdge, DroppedKerbs};
use decals::{Decal, Tracks};
pub(crate) use structures::DECK_DEPTH_M;
use structures::Structures;
use surface::Tin;

/// The height of a kerb, in metres. A roadway is drawn this far below [`City::height`].
pub const KERB_M: f64 = 0.12;
/// A lower step gets no kerbstone, in metres.
const LOWEST_KERB_M: f64 = 0.015;
/// A higher step is a wall, in metres.
const HIGHEST_KERB_M: f64 = 0.35;
/// Planted land with a greater grade is drawn as rock.
const CLIFF: (f64, Finish) = (1.1, Finish::Rock);
/// Unmapped land with a greater grade is drawn as a planted bank.
const BANK: (f64, Finish) = (0.3, Finish::Garden);
/// Other open land with a greater grade is drawn as rock.
const STEEP_PAVING: (f64, Finish) = (0.55, Finish::Rock);
/// The depth of a water surface below its banks, in metres.
const BANK_M: f64 = 0.7;
/// The width of the top of a kerbstone, in metres.
const KERBSTONE_WIDTH_M: f64 = 0.2;
/// The height of a marking above the ground, in metres: invisible from the street, but enough to
/// avoid z-fighting.
const DECAL_OFFSET_M: f64 = 0.012;

/// The height of a region's drawn surface above [`City::height`], in metres. It is negative for a
/// roadway or water.
fn surface_offset(region: &Region) -> f64 {
    match region.surface {
        Surface::Water => -BANK_M,
        _ if region.sunken => -KERB_M,
        _ => 0.0,
    }
}

/// City-wide data that every patch needs.
pub(crate) struct GroundIndex {
    dropped_kerbs: DroppedKerbs,
    tracks: Tracks,
    pub land_cover: LandCover,
    /// The height of the lowest ground on the city's boundary, in metres.
    pub backdrop_height: f64,
}

impl GroundIndex {
    pub fn new(city: &City) -> Self {
        const PROBES_PER_SIDE: u8 = 64;
        let probes = points_round(city.extent(), PROBES_PER_SIDE);
        let backdrop_height =
            probes.map(|probe| city.ground_height(probe)).fold(f64::INFINITY, f64::min);
        Self {
            dropped_kerbs: DroppedKerbs::of(city),
            tracks: Tracks::of(city),
            land_cover: LandCover::of(city),
            backdrop_height,
        }
    }
}

#[derive(Debug)]
pub(crate) struct Patch {
    finish: Finish,
    /// The finishes of its steep parts, each with the grade above which it is used.
    bands: &'static [(f64, Finish)],
    boundary: Vec<BoundaryEdge>,
    tin: Tin,
    decals: Vec<Decal>,
    structures: Structures,
}

impl Patch {
    pub fn extract(city: &City, index: &GroundIndex, id: RegionId) -> Self {
        let boundary = boundary::extract(city, &index.dropped_kerbs, id);
        let finish = finish(city, &index.land_cover, id);
        let tin = Tin::triangulate(city, id, &boundary);
        Self {
            finish,
            bands: match finish {
                _ if city[id].function != Function::Free => &[],
                Finish::Grass | Finish::Garden | Finish::ForestFloor => &[CLIFF],
                Finish::Yard => &[BANK, CLIFF],
                _ => &[STEEP_PAVING],
            },
            decals: decals::decals(city, &index.tracks, id),
            structures: Structures::extract(city, id, &boundary, &tin, index.backdrop_height),
            boundary,
            tin,
        }
    }

    /// Builds the surface. Returns its material, and the range of its triangles in that material's
    /// primitive.
    pub fn build_surface(&self, builder: &mut MeshBuilder) -> (MaterialId, Range<usize>) {
        let material = MaterialId::from(self.finish);
        let count =
            |builder: &mut MeshBuilder| builder.mesh.primitive_mut(material).triangles.len();
        let first = count(builder);
        slopes::build(builder, &self.tin, self.finish, self.bands);
        (material, first..count(builder))
    }

    /// Builds the vertical faces up to higher neighbours.
    pub fn build_steps(&self, builder: &mut MeshBuilder) {
        for [bottom, top] in self.boundary.iter().filter_map(BoundaryEdge::step_up) {
            let is_wall = (0..2).any(|end| top[end].z - bottom[end].z > HIGHEST_KERB_M);
            let mut corners = vec![bottom[1], bottom[0], top[0], top[1]];
            corners.dedup();
            corners.pop_if(|last| *last == bottom[1]);
            builder.face(if is_wall { Finish::Masonry } else { Finish::Kerb }, &corners);
        }
    }

    pub fn build_markings(&self, builder: &mut MeshBuilder, detail: Detail) {
        for decal in self.decals.iter().filter(|decal| detail >= decal.min_detail) {
            for piece in self.tin.drape(&decal.outline) {
                let lift = DVec3::Z * DECAL_OFFSET_M * f64::from(decal.order);
                builder.face(
                    decal.finish,
                    &piece.iter().map(|&corner| corner + lift).collect::<Vec<_>>(),
                );
            }
        }
        if detail == Detail::Low {
            return;
        }
        let open =
            self.boundary.iter().filter(|edge| edge.beyond.is_some_and(|it| !it.is_building));
        for [bottom, [a, b]] in open.filter_map(BoundaryEdge::step_up) {
            if a.z + b.z - bottom[0].z - bottom[1].z < 2.0 * LOWEST_KERB_M {
                continue;
            }
            let back =
                (-(b - a).truncate().normalize_or_zero().perp() * KERBSTONE_WIDTH_M).extend(0.0);
            let corners = [b, a, a + back, b + back].map(|corner| {
                builder.vertex(corner + DVec3::Z * DECAL_OFFSET_M, Vec3::Z, Vec2::splat(0.7))
            });
            builder.add(Finish::Kerb, &corners, [[0, 1, 2], [0, 2, 3]]);
        }
    }

    pub fn build_structures(&self, builder: &mut MeshBuilder, detail: Detail) {
        self.structures.build(builder, &self.tin, detail);
    }
}

fn finish(city: &City, land_cover: &LandCover, id: RegionId) -> Finish {
    let region = &city[id];
    match region.surface {
        _ if region.kind == RegionKind::Building => Finish::RoofTerrace,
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
        _ if is_between_tracks(city, id) => Finish::Ballast,
        _ if land_cover.is_garden(city, id) => Finish::Garden,
        _ if matches!(region.owner, Owner::Object(_)) => Finish::Ballast,
        _ => Finish::Yard,
    }
}
