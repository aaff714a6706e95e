//! Hands the renderer's picture to egui.

use eframe::egui_wgpu::RenderState;
use eframe::wgpu;
use flaneur_gpu::Gpu;

/// The graphics device of a window.
pub struct Screen {
    pub(crate) gpu: Gpu,
    state: RenderState,
    shown: Option<(egui::TextureId, wgpu::TextureView)>,
}

impl Screen {
    /// Uses the device that eframe opened.
    pub fn new(state: RenderState) -> Self {
        Self { gpu: Gpu::adopt(state.device.clone(), state.queue.clone()), state, shown: None }
    }

    /// The device, for a renderer of one's own.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Returns the id under which egui draws `picture`, which replaces the previous picture.
    pub fn texture(&mut self, picture: &wgpu::TextureView) -> egui::TextureId {
        let mut painter = self.state.renderer.write();
        let (device, filter) = (&self.state.device, wgpu::FilterMode::Linear);
        let (id, view) = self.shown.get_or_insert_with(|| {
            (painter.register_native_texture(device, picture, filter), picture.clone())
        });
        if view != picture {
            painter.update_egui_texture_from_wgpu_texture(device, picture, filter, *id);
            view.clone_from(picture);
        }
        *id
    }
}
