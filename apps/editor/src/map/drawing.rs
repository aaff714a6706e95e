//! A city as flat colours and lines, made off the UI thread and only moved into place on it.

use std::collections::BTreeMap;

use egui::{Color32, Shape, Stroke};
use flaneur_city::{Border, City, Closure, Region, RegionKind, Surface};
use flaneur_geom::{Bounds, DVec2, Polygon};
use flaneur_plan::ObjectKind;
use lyon::math::point;
use lyon::path::Path;
use lyon::tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use rayon::prelude::*;

use super::Viewport;

/// The colour of land that the plan says nothing of.
pub(crate) const PAPER: Color32 = Color32::from_rgb(238, 235, 226);

/// Regions are gathered into sheets of this side, which are culled whole.
const SHEET_M: f64 = 200.0;
/// Below this many points a metre, lines and furniture would be clutter.
const DETAIL_SCALE: f64 = 1.0;

#[derive(Default)]
struct Sheet<'a> {
    regions: Vec<&'a Region>,
    lines: Vec<(Vec<DVec2>, Stroke)>,
    /// Place, radius in metres and colour.
    dots: Vec<(DVec2, f64, Color32)>,
}

struct Drawn {
    bounds: Bounds,
    corners: Vec<(DVec2, Color32)>,
    indices: Vec<u32>,
    lines: Vec<(Vec<DVec2>, Stroke)>,
    dots: Vec<(DVec2, f64, Color32)>,
}

/// Sheets by level, from the ground outward, so that bridges and tunnels both show.
pub(crate) struct Drawing(Vec<Vec<Drawn>>);

impl Drawing {
    pub fn of(city: &City) -> Self {
        let mut levels = BTreeMap::<(bool, i8), BTreeMap<[i32; 2], Sheet>>::new();
        let key = |level: i8, at: DVec2| {
            ((level != 0, level), (at / SHEET_M).floor().as_ivec2().to_array())
        };
        for region in city.regions().iter().filter(|region| region.kind != RegionKind::Ground) {
            let (level, cell) = key(region.level, region.polygon.bounds().centre());
            levels.entry(level).or_default().entry(cell).or_default().regions.push(region);
        }
        for border in city.borders() {
            if let (Some(stroke), Some(&at)) = (stroke(city, border), border.points.first()) {
                let (level, cell) = key(city[border.left].level, at);
                levels
                    .entry(level)
                    .or_default()
                    .entry(cell)
                    .or_default()
                    .lines
                    .push((border.points.clone(), stroke));
            }
        }
        for object in city.objects() {
            let (radius, color) = match object.kind {
                ObjectKind::Tree => (2.2, Color32::from_rgba_unmultiplied(80, 140, 70, 130)),
                kind => (kind.size().min_element() / 2.0 + 0.1, Color32::from_gray(90)),
            };
            let (level, cell) = key(object.level, object.at);
            levels
                .entry(level)
                .or_default()
                .entry(cell)
                .or_default()
                .dots
                .push((object.at, radius, color));
        }
        Self(
            levels
                .into_values()
                .map(|sheets| {
                    sheets.into_par_iter().filter_map(|(_, sheet)| sheet.draw()).collect()
                })
                .collect(),
        )
    }

    pub fn paint(&self, painter: &egui::Painter, viewport: &Viewport) {
        let visible = viewport.visible();
        for level in &self.0 {
            let sheets = || level.iter().filter(|sheet| sheet.bounds.intersects(visible));
            for sheet in sheets() {
                let mut mesh = egui::Mesh { indices: sheet.indices.clone(), ..Default::default() };
                sheet
                    .corners
                    .iter()
                    .for_each(|&(at, color)| mesh.colored_vertex(viewport.screen(at), color));
                painter.add(mesh);
            }
            for sheet in sheets().filter(|_| viewport.scale >= DETAIL_SCALE) {
                let segments = sheet.lines.iter().flat_map(|(points, stroke)| {
                    points.windows(2).map(move |ends| ([ends[0], ends[1]], *stroke))
                });
                painter.extend(segments.map(|(ends, stroke)| {
                    Shape::line_segment(ends.map(|end| viewport.screen(end)), stroke)
                }));
                painter.extend(sheet.dots.iter().map(|&(at, radius, color)| {
                    Shape::circle_filled(
                        viewport.screen(at),
                        (radius * viewport.scale) as f32,
                        color,
                    )
                }));
            }
        }
    }
}

impl Sheet<'_> {
    fn draw(self) -> Option<Drawn> {
        let (mut tessellator, mut buffers) =
            (FillTessellator::new(), VertexBuffers::<(DVec2, Color32), u32>::new());
        for region in self.regions {
            let (origin, color) = (region.polygon.bounds().centre(), fill(region));
            let corner = |vertex: FillVertex| {
                (origin + DVec2::new(vertex.position().x.into(), vertex.position().y.into()), color)
            };
            // A region that lyon refuses is left unfilled; its borders still show.
            let _ = tessellator.tessellate_path(
                &path(&region.polygon, origin),
                &FillOptions::even_odd(),
                &mut BuffersBuilder::new(&mut buffers, corner),
            );
        }
        let points = (buffers.vertices.iter().map(|corner| corner.0))
            .chain(self.lines.iter().flat_map(|line| line.0.iter().copied()))
            .chain(self.dots.iter().map(|dot| dot.0));
        Some(Drawn {
            bounds: Bounds::of(points)?.grown(3.0),
            corners: buffers.vertices,
            indices: buffers.indices,
            lines: self.lines,
            dots: self.dots,
        })
    }
}

/// Relative to a point close by, since lyon works in `f32`.
fn path(polygon: &Polygon, origin: DVec2) -> Path {
    let mut builder = Path::builder();
    for ring in polygon.rings() {
        let points: Vec<_> =
            ring.iter().map(|&at| (at - origin).as_vec2()).map(|at| point(at.x, at.y)).collect();
        builder.add_polygon(lyon::path::Polygon { points: &points, closed: true });
    }
    builder.build()
}

fn fill(region: &Region) -> Color32 {
    let [r, g, b] = match (region.kind, region.surface) {
        (RegionKind::Building, _) => [205, 160, 135],
        (RegionKind::Crossing, _) => [240, 222, 150],
        (RegionKind::Obstacle, Surface::Bare) => [150, 146, 140],
        (_, Surface::Asphalt) => [128, 131, 138],
        (_, Surface::CyclePaint | Surface::BusPaint) => [168, 126, 118],
        (_, Surface::Paving) => [212, 208, 200],
        (_, Surface::Setts) if region.sunken => [170, 166, 160],
        (_, Surface::Setts | Surface::Sand) => [226, 212, 182],
        (_, Surface::Grass) => [176, 208, 148],
        (_, Surface::Forest) => [138, 178, 124],
        (_, Surface::Water) => [146, 192, 222],
        (_, Surface::Ballast) => [164, 156, 148],
        _ => return PAPER,
    };
    Color32::from_rgba_unmultiplied(r, g, b, if region.level < 0 { 90 } else { 255 })
}

fn stroke(city: &City, border: &Border) -> Option<Stroke> {
    let (left, right) = (&city[border.left], border.right.map(|id| &city[id]));
    let edge = Stroke::new(0.8, Color32::from_black_alpha(70));
    match (border.closure, right) {
        (Some(Closure::Door(_) | Closure::Gate(_)), _) => {
            Some(Stroke::new(3.0, Color32::from_rgb(30, 110, 200)))
        }
        (Some(_), _) => Some(Stroke::new(1.0, Color32::from_rgb(110, 78, 62))),
        (None, None) => (left.kind != RegionKind::Ground).then_some(edge),
        (None, Some(right)) if fill(left) != fill(right) => Some(edge),
        (None, Some(right)) => {
            let both_lanes = [left, right]
                .iter()
                .all(|region| region.sunken && region.function == flaneur_city::Function::Lane);
            both_lanes.then_some(Stroke::new(0.8, Color32::from_white_alpha(150)))
        }
    }
}
