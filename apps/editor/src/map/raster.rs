//! Rasterizes a view that holds too many shapes, so that a frame's cost is bounded.
//!
//! One image covers the whole city. A sharper one covers the view and a margin, and is rasterized
//! again in the background when the view leaves it.

use std::sync::Arc;

use egui::{Color32, ColorImage, Rect, TextureHandle, TextureOptions};
use flaneur_geom::{Bounds, DVec2};
use rayon::prelude::*;

use super::Pen;
use super::drawing::Drawing;
use crate::task::Derived;

/// The longer side of the image of the whole city, in pixels.
const WHOLE_SIDE: f64 = 1536.0;
/// The longest side of any image, in pixels.
const LONGEST_SIDE: usize = 4096;
/// The margin around the view, as a fraction of its width.
const MARGIN: f64 = 0.2;
/// An image is reused until it is magnified or reduced by more than this factor.
const SHARP_ENOUGH: f64 = 1.2;
/// The rows of pixels that one thread paints at a time.
const BAND_ROWS: usize = 64;

#[derive(Clone)]
struct RasterRequest {
    drawing: Arc<Drawing>,
    window: Bounds,
    pixels_per_metre: f64,
}

#[derive(Default)]
pub(super) struct RasterCache {
    whole: Derived<RasterRequest, (RasterRequest, TextureHandle)>,
    view: Derived<RasterRequest, (RasterRequest, TextureHandle)>,
}

impl RasterCache {
    pub fn is_busy(&self) -> bool {
        self.whole.is_busy() || self.view.is_busy()
    }

    pub fn receive(&mut self) {
        self.whole.receive();
        self.view.receive();
    }

    /// Whether the view's image was made from this drawing.
    pub fn shows(&self, drawing: &Arc<Drawing>) -> bool {
        self.view.value.as_ref().is_some_and(|(made, _)| Arc::ptr_eq(&made.drawing, drawing))
    }

    /// Starts rasterizing the images that are missing or out of date.
    pub fn update(&mut self, pen: Pen, drawing: &Arc<Drawing>, extent: Bounds) {
        let (context, visible) = (pen.painter.ctx(), pen.viewport.visible());
        let longest = context.input(|input| input.max_texture_side).min(LONGEST_SIDE) as f64;
        let request = |window: Bounds, pixels_per_metre: f64| RasterRequest {
            drawing: Arc::clone(drawing),
            window,
            pixels_per_metre: pixels_per_metre.min((longest - 1.0) / window.size().max_element()),
        };
        let upload = |context: egui::Context| {
            move |request: RasterRequest| {
                let (size, pixels) = request.rasterize();
                (
                    request,
                    context.load_texture(
                        "map",
                        ColorImage::new(size, pixels),
                        TextureOptions::LINEAR,
                    ),
                )
            }
        };
        let same_city = |a: &RasterRequest, b: &RasterRequest| Arc::ptr_eq(&a.drawing, &b.drawing);
        let serves = |made: &RasterRequest, wanted: &RasterRequest| {
            same_city(made, wanted)
                && visible.corners().into_iter().all(|corner| made.window.contains(corner))
                && (made.pixels_per_metre / wanted.pixels_per_metre).ln().abs() < SHARP_ENOUGH.ln()
        };
        let sharp = pen.viewport.scale * f64::from(context.pixels_per_point());
        let around = request(visible.grown(visible.size().x * MARGIN), sharp);
        self.view.update(context, around, serves, upload(context.clone()));
        let whole = request(extent, WHOLE_SIDE / extent.size().max_element());
        self.whole.update(context, whole, same_city, upload(context.clone()));
    }

    pub fn paint(&self, pen: Pen) {
        let corners = pen.viewport.visible().corners();
        let covers =
            |(made, _): &(RasterRequest, _)| corners.into_iter().all(|it| made.window.contains(it));
        let backing =
            self.whole.value.as_ref().filter(|_| !self.view.value.as_ref().is_some_and(covers));
        for (RasterRequest { window, .. }, texture) in backing.into_iter().chain(&self.view.value) {
            let all = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
            pen.painter.image(texture.id(), pen.viewport.screen_rect(*window), all, Color32::WHITE);
        }
    }
}

impl RasterRequest {
    /// Rasterizes the window. Each pixel is the mean of four samples.
    fn rasterize(&self) -> ([usize; 2], Vec<Color32>) {
        let size = (self.window.size() * self.pixels_per_metre).ceil().max(DVec2::ONE);
        let per_metre = 2.0 * size / self.window.size() * DVec2::new(1.0, -1.0);
        let width = size.x as usize;
        let mut image = vec![Color32::TRANSPARENT; width * size.y as usize];
        image.par_chunks_mut(width * BAND_ROWS).enumerate().for_each(|(band, pixels)| {
            let top = self.window.max.y + (2 * band * BAND_ROWS) as f64 / per_metre.y;
            let corner = DVec2::new(self.window.min.x, top);
            let opposite = corner + DVec2::new(2.0 * size.x, 2.0 * BAND_ROWS as f64) / per_metre;
            let mut samples = vec![Color32::TRANSPARENT; 4 * pixels.len()];
            for tile in self.drawing.tiles(Bounds::new(corner, opposite)) {
                for triangle in tile.indices.as_chunks::<3>().0 {
                    let corners =
                        triangle.map(|it| (tile.corners[it as usize].0 - corner) * per_metre);
                    fill(&mut samples, 2 * width, corners, tile.corners[triangle[0] as usize].1);
                }
            }
            for (index, pixel) in pixels.iter_mut().enumerate() {
                let first = index / width * 4 * width + index % width * 2;
                let four = [0, 1, 2 * width, 2 * width + 1].map(|step| samples[first + step]);
                let mean =
                    |channel| (four.iter().map(|it| u16::from(it[channel])).sum::<u16>() / 4) as u8;
                *pixel = Color32::from_rgba_premultiplied(mean(0), mean(1), mean(2), mean(3));
            }
        });
        ([width, size.y as usize], image)
    }
}

/// Fills the samples whose centres lie in a triangle, row by row.
fn fill(samples: &mut [Color32], width: usize, mut corners: [DVec2; 3], color: Color32) {
    corners.sort_unstable_by(|a, b| a.y.total_cmp(&b.y));
    let [top, middle, bottom] = corners;
    let index = |place: f64, count: usize| ((place + 0.5) as usize).min(count);
    let rows = samples.len() / width;
    for row in index(top.y, rows)..index(bottom.y, rows) {
        let y = row as f64 + 0.5;
        let across = |a: DVec2, b: DVec2| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y).max(1e-9);
        let one = if y < middle.y { across(top, middle) } else { across(middle, bottom) };
        let other = across(top, bottom);
        let run = index(one.min(other), width)..index(one.max(other), width);
        samples[row * width..][run].iter_mut().for_each(|sample| *sample = sample.blend(color));
    }
}

#[cfg(test)]
mod tests {
    use flaneur_geom::Polygon;
    use flaneur_plan::{Building, Plan};

    use super::*;

    #[test]
    fn a_building_covers_its_own_area_of_the_picture_with_north_at_the_top() {
        let mut plan = Plan::default();
        let outline = Polygon::oriented_rectangle(
            DVec2::new(0.0, 25.0),
            DVec2::from_angle(0.5),
            DVec2::new(30.0, 20.0),
        );
        plan.add(Building::new(outline, 9.0));
        let drawing = Drawing::of(&flaneur_city::City::build(&plan).unwrap(), &Default::default());
        let window = Bounds::around(DVec2::ZERO, 50.0);
        let (_, rasterize) =
            RasterRequest { drawing: drawing.into(), window, pixels_per_metre: 3.0 }.rasterize();
        let square_metres = |pixels: &[Color32]| {
            pixels.iter().map(|it| f64::from(it.a()) / 255.0 / 9.0).sum::<f64>()
        };
        let (north, south) = rasterize.split_at(rasterize.len() / 2);
        assert!((square_metres(north) - 600.0).abs() < 2.0, "{}", square_metres(north));
        assert_eq!(square_metres(south), 0.0);
    }
}
