//! The overlay of the city's regions around the camera's target.

use std::sync::Arc;

use egui::{Color32, Shape, Stroke};
use flaneur_city::{City, Function, RegionId, Walk};
use flaneur_geom::Bounds;
use glam::{DVec2, DVec3};

use crate::viewport::Viewport;

/// How far around the target regions are shown, in metres.
const RANGE_M: f64 = 120.0;
/// How far the target may move, in metres, before the regions are collected again.
const SLACK_M: f64 = 30.0;
const FILL_OPACITY: f32 = 0.25;

struct Shown {
    id: RegionId,
    color: Color32,
    edges: Vec<[DVec3; 2]>,
    triangles: Vec<[DVec3; 3]>,
}

#[derive(Default)]
pub(crate) struct Regions {
    made_for: Option<(Arc<City>, DVec2)>,
    shown: Vec<Shown>,
}

impl Regions {
    /// Draws the regions: green where walking is safe, amber among traffic, and red where nobody
    /// walks. Returns the name of the region under the pointer.
    pub fn draw(
        &mut self,
        painter: &egui::Painter,
        picture: &Viewport,
        city: &Arc<City>,
    ) -> Option<String> {
        let middle = picture.camera.target.truncate();
        if !self
            .made_for
            .as_ref()
            .is_some_and(|it| Arc::ptr_eq(&it.0, city) && it.1.distance(middle) < SLACK_M)
        {
            let near = city.regions_touching(Bounds::around(middle, RANGE_M));
            let open = near.filter(|&id| city[id].function != Function::Building);
            (self.shown, self.made_for) =
                (open.map(|id| shape(city, id)).collect(), Some((Arc::clone(city), middle)));
        }
        let (pointer, mut pointed) = (painter.ctx().pointer_hover_pos(), None);
        let mut fill = egui::Mesh::default();
        for region in &self.shown {
            for triangle in &region.triangles {
                let [Some(a), Some(b), Some(c)] = triangle.map(|it| picture.project(it)) else {
                    continue;
                };
                let first = fill.vertices.len() as u32;
                [a, b, c].into_iter().for_each(|at| {
                    fill.colored_vertex(at, region.color.gamma_multiply(FILL_OPACITY))
                });
                fill.add_triangle(first, first + 1, first + 2);
                let sides = |at: egui::Pos2| {
                    [(a, b), (b, c), (c, a)]
                        .map(|(from, to)| (to - from).rot90().dot(at - from) > 0.0)
                };
                pointed = pointer
                    .filter(|&at| matches!(sides(at), [true, true, true] | [false, false, false]))
                    .map(|_| region.id)
                    .or(pointed);
            }
        }
        painter.add(Shape::mesh(fill));
        for region in &self.shown {
            let stroke =
                Stroke::new(if pointed == Some(region.id) { 3.0 } else { 1.0 }, region.color);
            painter.extend(region.edges.iter().filter_map(|&edge| picture.line(edge, stroke)));
        }
        pointed.map(|id| {
            format!("{}, level {}\n{}", city[id].kind.name(), city[id].level, city[id].key)
        })
    }
}

fn shape(city: &City, id: RegionId) -> Shown {
    let (region, lifted) = (&city[id], |at: DVec2| at.extend(city.height(id, at)));
    let cut = region.polygon.triangulate();
    Shown {
        id,
        color: match region.walk {
            Walk::Safe => Color32::from_rgb(40, 220, 110),
            Walk::Risky => Color32::from_rgb(255, 180, 30),
            _ => Color32::from_rgb(240, 70, 70),
        },
        edges: region.polygon.edges().map(|edge| edge.map(lifted)).collect(),
        triangles: cut
            .triangles
            .iter()
            .map(|it| it.map(|it| lifted(cut.points[it as usize])))
            .collect(),
    }
}
