//! The city seen from above.

mod drawing;
mod labels;
mod layers;
mod palette;
mod pen;
mod raster;
mod rebuilder;
mod tiles;
pub(crate) mod underlay;
mod viewport;

use crate::document::Document;
use drawing::DETAIL_SCALE;
pub(crate) use layers::Layers;
use layers::ModelLines;
pub(crate) use palette::{Colouring, Style, legend};
pub(crate) use pen::{ACCENT, ALARM, Pen};
use raster::RasterCache;
use rebuilder::Built;
pub(crate) use rebuilder::Rebuilder;
use underlay::UnderlayTexture;
pub(crate) use viewport::Viewport;

/// The map's view settings and caches.
#[derive(Default)]
pub(crate) struct Map {
    pub viewport: Viewport,
    pub style: Style,
    pub layers: Layers,
    pub rebuilder: Rebuilder,
    rasters: RasterCache,
    model_lines: ModelLines,
    underlay: UnderlayTexture,
}

impl Map {
    /// Clears the caches and the view, and keeps the style and the layer switches.
    pub fn clear(&mut self) {
        let (style, layers, rect) = (self.style.clone(), self.layers, self.viewport.rect);
        *self = Self { style, layers, ..Self::default() };
        self.viewport.rect = rect;
    }

    /// Drops the pictures that belong to a window.
    pub fn forget_textures(&mut self) {
        (self.rasters, self.underlay) = Default::default();
    }

    /// Whether an enabled layer is still being computed.
    pub fn is_busy(&self) -> bool {
        self.rasters.is_busy() || self.model_lines.is_busy() || self.underlay.is_busy()
    }

    /// Why a layer that is switched on is missing or incomplete.
    pub fn warning(&self) -> Option<&str> {
        self.underlay.error().or(self.model_lines.warning())
    }

    pub fn paint(&mut self, painter: &egui::Painter, document: &Document) {
        let pen = Pen { painter, viewport: &self.viewport };
        painter.rect_filled(self.viewport.rect, 0.0, self.style.paper());
        self.viewport.draw_grid(painter, self.style.ink());
        let built = self.rebuilder.built.as_ref();
        self.rasters.receive();
        self.underlay.receive();
        if let Some(Built { drawing, city, .. }) = built {
            // Zoomed out, a raster image looks smoother than shapes. It is used once it is up to
            // date.
            let is_affordable = drawing.suits(&self.viewport);
            let wants_picture = !is_affordable || self.viewport.scale < DETAIL_SCALE;
            if wants_picture {
                self.rasters.update(pen, drawing, city.extent());
            }
            if wants_picture && (self.rasters.shows(drawing) || !is_affordable) {
                self.rasters.paint(pen);
            } else {
                drawing.paint(pen);
            }
        }
        if let Some(patch) = &self.rebuilder.patch {
            let clipped = painter.with_clip_rect(self.viewport.screen_rect(patch.window));
            clipped.rect_filled(self.viewport.rect, 0.0, self.style.paper());
            self.viewport.draw_grid(&clipped, self.style.ink());
            patch.drawing.paint(Pen { painter: &clipped, ..pen });
        }
        if let Some(extent) = document.plan().settings.extent {
            let edge = egui::Stroke::new(1.0, self.style.ink().gamma_multiply(0.4));
            painter.rect_stroke(
                self.viewport.screen_rect(extent),
                0.0,
                edge,
                egui::StrokeKind::Outside,
            );
        }
        if let Some(underlay) =
            document.plan().settings.underlay.as_ref().filter(|_| self.layers.underlay)
        {
            self.underlay.paint(pen, underlay);
        }
        if let Some(built) = built {
            self.model_lines.paint(pen, &built.city, self.layers, &self.style);
            if self.layers.names {
                let labels = built.drawing.labels(self.viewport.visible());
                labels::paint(
                    pen,
                    labels.filter(|it| built.city.extent().contains(it.at)),
                    &self.style,
                );
            }
        }
    }
}
