//! Designs a roof, and builds pitched roofs (gabled, hipped or pyramidal) with their chimneys and
//! dormers.

use flaneur_asset::MaterialId;
use flaneur_geom::{Polygon, polyline};
use flaneur_plan::{Building, RoofShape};
use glam::{DVec2, DVec3};

use super::Frontage;
use super::appearance::Appearance;
use super::flat_roof::{self, horizontal_face};
use super::outline::{Outline, Wall};
use super::straight_skeleton::{Skeleton, straight_skeleton};
use crate::Detail;
use crate::builder::MeshBuilder;
use crate::palette::{self, Finish};

/// The rise over run of a roof whose height the plan does not give: about 33°.
const DEFAULT_PITCH: f64 = 0.65;
/// The greatest horizontal run of a slope, in metres. A deeper building gets a flat top.
const MAX_RUN_M: f64 = 7.0;
/// The greatest fraction of a building's height that its roof takes, unless the plan gives a roof
/// height.
const MAX_ROOF_FRACTION: f64 = 0.36;
/// How far the eaves project from the wall, in metres.
const OVERHANG_M: f64 = 0.45;
/// How far a dormer's window is set back from the wall, in metres.
const DORMER_FRONT_M: f64 = 0.8;
/// The height of a dormer's ridge above its sill, in metres.
const DORMER_RIDGE_M: f64 = 1.5;

pub(super) struct Roof {
    /// The height from the eaves to the ridge, in metres.
    pub rise: f64,
    /// Metres of rise per unit of the wavefront's time.
    pitch: f64,
    /// The skeleton and the wavefront speed of each wall. `None` for a flat roof.
    slopes: Option<(Skeleton, Vec<f64>)>,
}

impl Roof {
    pub fn design(building: &Building, shape: RoofShape, outline: &Outline) -> Self {
        let hips = vec![1.0; outline.walls.len()];
        let swept = |speeds: Vec<f64>| {
            Some((straight_skeleton(&outline.polygon, &speeds, MAX_RUN_M)?, speeds))
        };
        let slopes = match shape {
            RoofShape::Flat => None,
            RoofShape::Pyramidal => {
                pyramid(outline).map(|faces| (faces, hips.clone())).or_else(|| swept(hips))
            }
            RoofShape::Gabled => {
                swept(hips).map(|hipped| swept(gables(outline, &hipped.0)).unwrap_or(hipped))
            }
            _ => swept(without_party_walls(outline)).or_else(|| swept(hips)),
        };
        let run = slopes
            .iter()
            .flat_map(|(skeleton, _)| skeleton.faces.iter().flatten().flatten())
            .map(|point| point.z)
            .fold(0.0, f64::max);
        let total_height = building.height - building.min_height;
        let steepness = if shape == RoofShape::Pyramidal { 2.0 } else { 1.0 };
        let usual = (run * DEFAULT_PITCH * steepness).min(total_height * MAX_ROOF_FRACTION);
        let rise = building.roof_height.unwrap_or(usual).min(total_height);
        if run < 0.05 || rise < 0.05 {
            return Self { rise: 0.0, pitch: 0.0, slopes: None };
        }
        Self { rise, pitch: rise / run, slopes }
    }

    pub fn build(
        &self,
        builder: &mut MeshBuilder,
        outline: &Outline,
        appearance: &Appearance,
        eaves: f64,
        detail: Detail,
    ) {
        let Some((skeleton, speeds)) = &self.slopes else {
            return flat_roof::build(builder, outline, appearance, eaves, detail);
        };
        let raised = |point: DVec3| point.with_z(eaves + point.z * self.pitch);
        let covering = MaterialId::from(appearance.pitched_roof);
        for ((wall, faces), &speed) in outline.walls.iter().zip(&skeleton.faces).zip(speeds) {
            let material = if speed > 0.0 { covering } else { palette::wall(appearance.style) };
            for face in faces {
                if face.len() == 3 {
                    builder.face(material, &[face[0], face[1], face[2]].map(raised));
                    continue;
                }
                // Triangulate in (distance along the wall, time), where a vertical gable also has
                // an area.
                let unfolded = |point: &DVec3| {
                    DVec2::new((point.truncate() - wall.ends[0]).dot(wall.along()), point.z)
                };
                let triangulation =
                    Polygon::new(face.iter().map(unfolded).collect::<Vec<_>>()).triangulate();
                let points: Vec<_> = triangulation
                    .points
                    .iter()
                    .map(|point| raised(wall.at(point.x, -point.y * speed).extend(point.y)))
                    .collect();
                builder.planar_triangles(material, &points, &triangulation.triangles);
            }
        }
        let (outers, holes): (Vec<_>, Vec<_>) =
            skeleton.top.iter().partition(|ring| polyline::signed_area(ring) > 0.0);
        for outer in outers {
            let holes = holes
                .iter()
                .filter(|hole| polyline::encloses(outer, hole[0]))
                .map(|&hole| hole.clone());
            horizontal_face(
                builder,
                Finish::RoofFelt,
                &Polygon { outer: outer.clone(), holes: holes.collect() },
                eaves + self.rise,
                true,
            );
        }
        if detail == Detail::Low {
            return;
        }
        let (trim, edge) = (Finish::Trim.into(), eaves - OVERHANG_M * self.pitch.min(1.0));
        let profile = [
            (0.0, edge - 0.3, trim),
            (OVERHANG_M, edge - 0.1, trim),
            (OVERHANG_M, edge, trim),
            (0.0, eaves, covering),
        ];
        outline.add_moulding(
            builder,
            |wall| speeds[wall] > 0.0 && outline.walls[wall].is_exposed_at(eaves - 1.0),
            &profile,
        );
        for ((wall, faces), _) in
            outline.walls.iter().zip(&skeleton.faces).zip(speeds).filter(|(_, speed)| **speed > 0.0)
        {
            if let Some(face) =
                faces.first().filter(|face| face.len() > 3 && appearance.windows().is_traditional())
            {
                self.add_chimneys_and_dormers(builder, wall, face, appearance, eaves, detail);
            }
        }
    }

    /// Adds chimneys and dormers to one slope.
    fn add_chimneys_and_dormers(
        &self,
        builder: &mut MeshBuilder,
        wall: &Wall,
        face: &[DVec3],
        appearance: &Appearance,
        eaves: f64,
        detail: Detail,
    ) {
        let in_plan: Vec<_> = face.iter().map(|point| point.truncate()).collect();
        let fits = |along: f64, back: f64| {
            [-1.0, 1.0]
                .iter()
                .all(|side| polyline::encloses(&in_plan, wall.at(along + side, -back)))
        };
        let mut rng = appearance.rng.at(wall.ends[0]);
        for _ in 0..(wall.length() / 14.0 + rng.uniform()) as usize {
            let (along, back) = (rng.between(0.0, wall.length()), rng.between(2.0, 4.5));
            if fits(along, back + 0.4) {
                let foot = wall.at(along, -back).extend(eaves + (back - 0.4) * self.pitch);
                builder.block(
                    palette::wall(appearance.style),
                    foot,
                    wall.along(),
                    DVec3::new(0.9, 0.55, 1.6),
                );
                if detail == Detail::High {
                    builder.block(
                        Finish::RoofFelt,
                        foot + DVec3::Z * 1.6,
                        wall.along(),
                        DVec3::new(1.06, 0.7, 0.12),
                    );
                }
            }
        }
        let has_dormers = appearance.rng.at(DVec2::ZERO).bernoulli(0.4) && self.pitch > 0.5;
        let count =
            if has_dormers && detail == Detail::High { (wall.length() / 5.5) as usize } else { 0 };
        for along in (0..count).map(|step| (step as f64 + 0.5) * wall.length() / count as f64) {
            if fits(along, DORMER_FRONT_M + DORMER_RIDGE_M / self.pitch) {
                self.dormer(builder, wall, appearance, along, eaves + DORMER_FRONT_M * self.pitch);
            }
        }
    }

    fn dormer(
        &self,
        builder: &mut MeshBuilder,
        wall: &Wall,
        appearance: &Appearance,
        along: f64,
        sill: f64,
    ) {
        const HALF_WIDTH_M: f64 = 0.6;
        const CHEEK_M: f64 = 1.1;
        let front = |side: f64, up: f64| {
            wall.at(along + side * HALF_WIDTH_M, -DORMER_FRONT_M).extend(sill + up)
        };
        let rear = |side: f64, up: f64| {
            wall.at(along + side * HALF_WIDTH_M, -DORMER_FRONT_M - up / self.pitch)
                .extend(sill + up)
        };
        let [left, _, right, top] = appearance.windows().opening();
        let window =
            [glam::Vec2::new(left - 0.05, 1.2 - top), glam::Vec2::new(right + 0.05, -top - 0.05)];
        builder.panel(
            palette::bay(appearance.style),
            [-1.0, 1.0].map(|side| front(side, 0.0).truncate()),
            [sill, sill + CHEEK_M],
            window,
        );
        builder.face(
            Finish::Trim,
            &[front(-1.0, CHEEK_M), front(1.0, CHEEK_M), front(0.0, DORMER_RIDGE_M)],
        );
        builder.face(Finish::Trim, &[front(-1.0, 0.0), front(-1.0, CHEEK_M), rear(-1.0, CHEEK_M)]);
        builder.face(Finish::Trim, &[front(1.0, 0.0), rear(1.0, CHEEK_M), front(1.0, CHEEK_M)]);
        let ridge = [front(0.0, DORMER_RIDGE_M), rear(0.0, DORMER_RIDGE_M)];
        builder.face(
            appearance.pitched_roof,
            &[front(-1.0, CHEEK_M), ridge[0], ridge[1], rear(-1.0, CHEEK_M)],
        );
        builder.face(
            appearance.pitched_roof,
            &[front(1.0, CHEEK_M), rear(1.0, CHEEK_M), ridge[1], ridge[0]],
        );
    }
}

/// Returns wavefront speeds that make party walls gables, so that the ridge of a terrace continues
/// from house to house.
fn without_party_walls(outline: &Outline) -> Vec<f64> {
    let party = |wall: &Wall| matches!(wall.frontage, Frontage::Neighbour { .. });
    let speeds = outline.walls.iter().map(|wall| if party(wall) { 0.0 } else { 1.0 });
    remove_collinear_gables(outline, speeds.collect())
}

/// Returns the wavefront speeds of a gabled roof. Party walls become gables, and so do the walls
/// whose face in the `hipped` roof is a triangle.
fn gables(outline: &Outline, hipped: &Skeleton) -> Vec<f64> {
    let mut speeds = without_party_walls(outline);
    let count = speeds.len();
    if count == 4 {
        // A four-sided house has two opposite gables: the party walls, or else the shorter pair.
        let weight = |wall: usize| outline.walls[wall].length() + 1000.0 * speeds[wall];
        let first = usize::from(weight(1) + weight(3) < weight(0) + weight(2));
        return (0..4).map(|wall| if wall % 2 == first { 0.0 } else { 1.0 }).collect();
    }
    for (wall, faces) in hipped.faces.iter().enumerate() {
        let beside_gable =
            speeds[(wall + 1) % count] == 0.0 || speeds[(wall + count - 1) % count] == 0.0;
        if faces.len() == 1 && faces[0].len() == 3 && !beside_gable {
            speeds[wall] = 0.0;
        }
    }
    remove_collinear_gables(outline, speeds)
}

/// Turns a gable into a slope if it is nearly collinear with a neighbouring slope. Their common
/// vertex would otherwise move very fast and make a spike.
fn remove_collinear_gables(outline: &Outline, mut speeds: Vec<f64>) -> Vec<f64> {
    let walls = &outline.walls;
    let in_line = |a: usize, b: usize| walls[a].outward.dot(walls[b].outward) > 0.7;
    while let Some(gable) = (0..walls.len()).find(|&wall| {
        speeds[wall] == 0.0
            && walls[wall]
                .neighbours
                .iter()
                .any(|&other| speeds[other] > 0.0 && in_line(wall, other))
    }) {
        speeds[gable] = 1.0;
    }
    if speeds.iter().all(|&speed| speed == 0.0) {
        speeds.fill(1.0);
    }
    speeds
}

/// Returns the faces of a pyramidal roof, or `None` unless every wall is visible from the
/// footprint's centroid.
fn pyramid(outline: &Outline) -> Option<Skeleton> {
    let apex = outline.polygon.centroid();
    let run = |wall: &Wall| (wall.ends[0] - apex).dot(wall.outward);
    let least = outline.walls.iter().map(run).fold(f64::INFINITY, f64::min);
    let face = |wall: &Wall| {
        vec![vec![wall.ends[0].extend(0.0), wall.ends[1].extend(0.0), apex.extend(least)]]
    };
    (least > 0.2)
        .then(|| Skeleton { faces: outline.walls.iter().map(face).collect(), top: Vec::new() })
}
