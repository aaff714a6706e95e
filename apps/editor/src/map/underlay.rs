//! Decodes the plan's underlay in the background, and paints it.

use egui::{Color32, ColorImage, TextureHandle, TextureOptions};
use flaneur_plan::{Asset, Underlay};

use super::Pen;
use crate::task::Derived;

/// The longest side of the texture, in pixels. A larger picture is scaled down.
const LONGEST_SIDE: usize = 8192;

#[derive(Default)]
pub(super) struct UnderlayTexture(Derived<Asset, Result<TextureHandle, String>>);

impl UnderlayTexture {
    pub fn receive(&mut self) {
        self.0.receive();
    }

    pub fn is_busy(&self) -> bool {
        self.0.is_busy()
    }

    pub fn error(&self) -> Option<&str> {
        self.0.value.as_ref()?.as_ref().err().map(String::as_str)
    }

    pub fn paint(&mut self, pen: Pen, underlay: &Underlay) {
        let context = pen.painter.ctx().clone();
        let longest = context.input(|input| input.max_texture_side).min(LONGEST_SIDE) as u32;
        let load = move |asset: Asset| {
            let mut picture = flaneur_asset::decode_picture(asset.content())
                .map_err(|cause| format!("{}: {cause}", asset.path()))?;
            if picture.width().max(picture.height()) > longest {
                picture = picture.thumbnail(longest, longest);
            }
            let size = [picture.width(), picture.height()].map(|side| side as usize);
            let image = ColorImage::from_rgba_unmultiplied(size, &picture.into_rgba8());
            Ok(context.load_texture("underlay", image, TextureOptions::LINEAR))
        };
        self.0.update(pen.painter.ctx(), underlay.image.clone(), Asset::eq, load);
        let Some(Ok(texture)) = &self.0.value else { return };
        let mut mesh = egui::Mesh::with_texture(texture.id());
        let color = Color32::WHITE.gamma_multiply(underlay.opacity as f32);
        for (corner, uv) in
            underlay.corners().into_iter().zip([(0., 0.), (1., 0.), (1., 1.), (0., 1.)])
        {
            mesh.vertices.push(egui::epaint::Vertex {
                pos: pen.viewport.screen(corner),
                uv: uv.into(),
                color,
            });
        }
        mesh.indices = vec![0, 1, 2, 0, 2, 3];
        pen.painter.add(mesh);
    }
}
