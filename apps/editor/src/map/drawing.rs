//! A city tessellated into flat colours and lines. It is built in the background, and only
//! transformed to the screen on the UI thread.

use egui::{Color32, Shape, Stroke};
use flaneur_city::City;
use flaneur_geom::{Bounds, DVec2, Polygon};
use lyon::math::point;
use lyon::path::Path;
use lyon::tessellation::{BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers};
use rayon::prelude::*;

use super::labels::Label;
use super::tiles::{Tile, Tiles};
use super::{Pen, Style, Viewport};

/// The least scale at which lines and furniture are drawn, in points per metre.
pub(super) const DETAIL_SCALE: f64 = 0.9;
/// The vertices that a frame can transform in a few milliseconds. A view that needs more is shown
/// as a raster image.
const CORNER_BUDGET: usize = 260_000;
/// The cost of drawing one line, in vertices.
const CORNERS_PER_LINE: usize = 6;

pub(super) struct TessellatedTile {
    pub bounds: Bounds,
    pub corners: Vec<(DVec2, Color32)>,
    pub indices: Vec<u32>,
    segments: Vec<([DVec2; 2], Stroke)>,
    dots: Vec<(DVec2, f64, Color32)>,
    labels: Vec<Label>,
}

/// The tessellated tiles of each level, in painting order.
pub(crate) struct Drawing(Vec<Vec<TessellatedTile>>);

impl Drawing {
    pub fn of(city: &City, style: &Style) -> Self {
        let levels = Tiles::of(city, style).levels.into_values();
        Self(
            levels
                .map(|sheets| {
                    sheets.into_par_iter().filter_map(|(_, it)| draw(it, style)).collect()
                })
                .collect(),
        )
    }

    pub(super) fn tiles(&self, window: Bounds) -> impl Iterator<Item = &TessellatedTile> {
        self.0.iter().flatten().filter(move |tile| tile.bounds.intersects(window))
    }

    pub(super) fn labels(&self, window: Bounds) -> impl Iterator<Item = &Label> {
        self.tiles(window).flat_map(|tile| &tile.labels)
    }

    /// Whether the view is within the budget for painting shape by shape.
    pub(super) fn suits(&self, viewport: &Viewport) -> bool {
        let per_line = if viewport.scale >= DETAIL_SCALE { CORNERS_PER_LINE } else { 0 };
        let cost = |it: &TessellatedTile| {
            it.corners.len() + per_line * (it.segments.len() + 2 * it.dots.len())
        };
        self.tiles(viewport.visible()).map(cost).sum::<usize>() <= CORNER_BUDGET
    }

    pub(super) fn paint(&self, pen: Pen) {
        let Pen { painter, viewport } = pen;
        let visible = viewport.visible();
        for level in &self.0 {
            let tiles = || level.iter().filter(|tile| tile.bounds.intersects(visible));
            for tile in tiles() {
                let corner =
                    |&(at, color)| egui::epaint::Vertex::untextured(viewport.screen(at), color);
                let vertices = tile.corners.iter().map(corner).collect();
                painter.add(egui::Mesh {
                    indices: tile.indices.clone(),
                    vertices,
                    ..Default::default()
                });
            }
            for tile in tiles().filter(|_| viewport.scale >= DETAIL_SCALE) {
                pen.segments(tile.segments.iter().copied());
                painter.extend(tile.dots.iter().map(|&(at, radius, color)| {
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

fn draw(tile: Tile, style: &Style) -> Option<TessellatedTile> {
    let Tile { regions, stripes, segments, dots, labels } = tile;
    let (mut tessellator, mut buffers) = (FillTessellator::new(), VertexBuffers::<_, u32>::new());
    for region in regions {
        let (origin, color) = (region.polygon.bounds().centre(), style.fill(region));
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
    for stripe in stripes {
        let first = buffers.vertices.len() as u32;
        buffers.vertices.extend(stripe.map(|corner| (corner, style.road_paint())));
        buffers.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    let points = (buffers.vertices.iter().map(|corner| corner.0))
        .chain(segments.iter().flat_map(|segment| segment.0))
        .chain(dots.iter().map(|dot| dot.0))
        .chain(labels.iter().map(|label| label.at));
    let bounds = Bounds::of(points)?.grown(3.0);
    Some(TessellatedTile {
        bounds,
        corners: buffers.vertices,
        indices: buffers.indices,
        segments,
        dots,
        labels,
    })
}

/// Converts a polygon relative to a nearby origin, because lyon works in `f32`.
fn path(polygon: &Polygon, origin: DVec2) -> Path {
    let mut builder = Path::builder();
    for ring in polygon.rings() {
        let points: Vec<_> =
            ring.iter().map(|&at| (at - origin).as_vec2()).map(|at| point(at.x, at.y)).collect();
        builder.add_polygon(lyon::path::Polygon { points: &points, closed: true });
    }
    builder.build()
}
