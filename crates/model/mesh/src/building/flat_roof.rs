//! Flat roofs, with their parapets and plant.

use flaneur_asset::MaterialId;
use flaneur_geom::{Polygon, polyline};
use glam::{DVec2, DVec3};

use super::look::Look;
use super::outline::Outline;
use crate::Detail;
use crate::palette::{self, Finish};
use crate::shaper::Shaper;

const PARAPET_M: f64 = 0.5;

pub(super) fn build(shaper: &mut Shaper, outline: &Outline, look: &Look, top: f64, detail: Detail) {
    if detail == Detail::Low || outline.polygon.area() < 30.0 {
        return level(shaper, look.flat_roof, &outline.polygon, top, true);
    }
    let (trim, deck) = (Finish::Trim.into(), top - PARAPET_M);
    level(shaper, look.flat_roof, &outline.polygon, deck, true);
    outline.mould(
        shaper,
        |_| true,
        &[(0.0, top, trim), (-0.3, top, trim), (-0.3, deck, palette::wall(look.style))],
    );
    if look.windows().is_traditional() {
        let cornice = [(0.0, deck - 0.3, trim), (0.35, deck, trim), (0.0, deck + 0.12, trim)];
        outline.mould(shaper, |wall| outline.walls[wall].is_free_at(deck - 1.0), &cornice);
    }
    // Stair heads and plant, apart from each other.
    let mut rng = look.rng.at(outline.polygon.outer[0]);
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
                if size.z > 1.7 { palette::wall(look.style) } else { Finish::Steel.into() };
            shaper.block(material, at.extend(deck), wall.along(), size);
            placed.push(at);
        }
    }
}

/// A level polygon that faces up or down.
pub(super) fn level(
    shaper: &mut Shaper,
    material: impl Into<MaterialId>,
    polygon: &Polygon,
    z: f64,
    up: bool,
) {
    let mut cut = polygon.triangulate();
    if !up {
        cut.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    }
    shaper.flat(
        material,
        &cut.points.iter().map(|point| point.extend(z)).collect::<Vec<_>>(),
        &cut.triangles,
    );
}
