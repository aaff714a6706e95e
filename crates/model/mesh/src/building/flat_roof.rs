//! Flat roofs, with their parapets and rooftop equipment.

use flaneur_asset::MaterialId;
use flaneur_geom::{Polygon, polyline};
use glam::{DVec2, DVec3};

use super::appearance::Appearance;
use super::outline::Outline;
use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::{self, Finish};

/// The height of a parapet above the roof deck, in metres.
const PARAPET_M: f64 = 0.5;

pub(super) fn build(
    builder: &mut MeshBuilder,
    outline: &Outline,
    appearance: &Appearance,
    top: f64,
    detail: Detail,
) {
    if detail == Detail::Low || outline.polygon.area() < 30.0 {
        return horizontal_face(builder, appearance.flat_roof, &outline.polygon, top, true);
    }
    let (trim, deck) = (Finish::Trim.into(), top - PARAPET_M);
    horizontal_face(builder, appearance.flat_roof, &outline.polygon, deck, true);
    outline.add_moulding(
        builder,
        |_| true,
        &[(0.0, top, trim), (-0.3, top, trim), (-0.3, deck, palette::wall(appearance.style))],
    );
    if appearance.windows().is_traditional() {
        let cornice = [(0.0, deck - 0.3, trim), (0.35, deck, trim), (0.0, deck + 0.12, trim)];
        outline.add_moulding(
            builder,
            |wall| outline.walls[wall].is_exposed_at(deck - 1.0),
            &cornice,
        );
    }
    // Scatter stair enclosures and equipment boxes, keeping them apart.
    let mut rng = appearance.rng.at(outline.polygon.outer[0]);
    let mut placed: Vec<DVec2> = Vec::new();
    for _ in 0..((outline.polygon.area() / 90.0) as usize).min(24) {
        let wall = &outline.walls[rng.below(outline.walls.len())];
        let size = DVec3::new(rng.between(1.5, 4.5), rng.between(1.2, 3.0), rng.between(0.9, 2.4));
        let at = wall.at(rng.between(0.0, wall.length()), -rng.between(3.5, 9.0));
        let clear =
            outline.polygon.edges().all(|edge| polyline::distance_to_segment(edge, at) > 3.0);
        if clear
            && outline.polygon.contains(at)
            && placed.iter().all(|other| other.distance(at) > 5.5)
        {
            let material =
                if size.z > 1.7 { palette::wall(appearance.style) } else { Finish::Steel.into() };
            builder.block(material, at.extend(deck), wall.along(), size);
            placed.push(at);
        }
    }
}

/// Builds a horizontal polygon at height `z` that faces up or down.
pub(super) fn horizontal_face(
    builder: &mut MeshBuilder,
    material: impl Into<MaterialId>,
    polygon: &Polygon,
    z: f64,
    up: bool,
) {
    let mut triangulation = polygon.triangulate();
    if !up {
        triangulation.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    builder.planar_triangles(
        material,
        &triangulation.points.iter().map(|point| point.extend(z)).collect::<Vec<_>>(),
        &triangulation.triangles,
    );
}
