//! Opening a native window.

use std::cell::{OnceCell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::rc::Rc;
use std::sync::{Arc, MutexGuard};

use eframe::egui_wgpu::WgpuSetup;
use eframe::wgpu::PresentMode;
use flaneur_gpu::{Gpu, GpuError};

use crate::{Screen, Viewer};

/// How many times a window is reopened after its device is lost.
const MAX_REOPENINGS: usize = 3;

/// Why no window could be opened.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WindowError {
    /// There is no desktop to show it on.
    #[error("there is no display ({0})")]
    NoDisplay(String),
    /// There is nothing to draw it with.
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// The window system refused.
    #[error("the window cannot be opened: {0}")]
    Refused(String),
}

/// What fills a window.
pub trait App: 'static {
    /// Shows one frame.
    fn ui(&mut self, ui: &mut egui::Ui);

    /// Goes on in a new window, on a new device.
    fn move_to(&mut self, screen: Screen);
}

impl App for Viewer {
    fn ui(&mut self, ui: &mut egui::Ui) {
        Viewer::ui(self, ui);
    }

    fn move_to(&mut self, screen: Screen) {
        self.renderer.move_to(screen);
    }
}

/// Shows an app until its window is closed. If the graphics device is lost, as in a driver reset, the
/// app continues in a new window on a new device.
pub fn show<T: App>(title: &str, make: impl FnOnce(Screen) -> T) -> Result<(), WindowError> {
    let (app, mut make) = (Rc::new(RefCell::new(None::<T>)), Some(make));
    let mut open = || {
        open_window(title, |screen| {
            match make.take() {
                Some(make) => *app.borrow_mut() = Some(make(screen)),
                None => drop(app.borrow_mut().as_mut().map(|it| it.move_to(screen))),
            }
            let app = Rc::clone(&app);
            move |ui: &mut egui::Ui| app.borrow_mut().iter_mut().for_each(|it| it.ui(ui))
        })
    };
    let is_lost =
        |outcome: &Result<_, _>| matches!(outcome, Err(WindowError::Gpu(GpuError::Failed(_))));
    (0..MAX_REOPENINGS).fold(open(), |outcome, _| if is_lost(&outcome) { open() } else { outcome })
}

/// Opens a window and calls what `make` returns for each frame, until the window is closed or
/// its device fails.
pub fn open_window<F: FnMut(&mut egui::Ui) + 'static>(
    title: &str,
    make: impl FnOnce(Screen) -> F,
) -> Result<(), WindowError> {
    let is_set = |name: &&str| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"].iter().any(is_set)
    {
        return Err(WindowError::NoDisplay("neither DISPLAY nor WAYLAND_DISPLAY is set".into()));
    }
    let mut options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default()
            .with_title(title)
            .with_inner_size([1280.0, 800.0])
            .with_min_inner_size([480.0, 320.0]),
        ..Default::default()
    };
    if let WgpuSetup::CreateNew(setup) = &mut options.wgpu_options.wgpu_setup {
        setup.device_descriptor = Arc::new(Gpu::descriptor);
    }
    let opened = OnceCell::<Gpu>::new();
    let create = |context: &eframe::CreationContext| {
        // Egui's own greys are hard to read beside a bright picture.
        for (theme, ink) in [(egui::Theme::Dark, 210), (egui::Theme::Light, 30)] {
            context.egui_ctx.style_mut_of(theme, |style| {
                let widgets = &mut style.visuals.widgets;
                widgets.noninteractive.fg_stroke.color = egui::Color32::from_gray(ink);
                widgets.inactive.fg_stroke.color = egui::Color32::from_gray(ink);
                style.visuals.text_edit_bg_color = Some(widgets.inactive.bg_fill);
            });
        }
        let state = context.wgpu_render_state.clone().ok_or(GpuError::NoAdapter)?;
        let screen = Screen::new(state);
        let gpu = opened.get_or_init(|| screen.gpu.clone());
        Ok(Box::new(Window { content: make(screen), gpu, held: None }) as Box<dyn eframe::App>)
    };
    // Egui's painter panics if the device is lost under it.
    let outcome =
        catch_unwind(AssertUnwindSafe(|| eframe::run_native("flaneur", options, Box::new(create))));
    opened.get().map(Gpu::check).transpose()?;
    outcome.unwrap_or_else(|panic| resume_unwind(panic)).map_err(|error| match error {
        eframe::Error::WinitEventLoop(_) => {
            WindowError::NoDisplay("the one that is named cannot be reached".into())
        }
        eframe::Error::Wgpu(eframe::egui_wgpu::WgpuError::RequestAdapterError(_)) => {
            GpuError::NoAdapter.into()
        }
        other => WindowError::Refused(other.to_string()),
    })
}

struct Window<'a, F> {
    content: F,
    gpu: &'a Gpu,
    /// The queue's lock, held between two frames while the surface is configured.
    held: Option<MutexGuard<'a, ()>>,
}

impl<F> Window<'_, F> {
    /// Makes eframe configure the surface again. It does so only when the settings change, so this
    /// alternates between two modes that both use vsync.
    fn configure_surface(&mut self, ui: &egui::Ui, frame: &mut eframe::Frame) {
        let Some(mut settings) = frame.wgpu_surface_config() else { return };
        settings.present_mode = match settings.present_mode {
            PresentMode::Fifo => PresentMode::AutoVsync,
            _ => PresentMode::Fifo,
        };
        frame.set_wgpu_surface_config(settings);
        self.held = Some(self.gpu.hold_queue());
        ui.ctx().request_repaint();
    }
}

impl<F: FnMut(&mut egui::Ui)> eframe::App for Window<'_, F> {
    fn ui(&mut self, ui: &mut egui::Ui, frame: &mut eframe::Frame) {
        self.held = None;
        if self.gpu.check().is_ok() {
            (self.content)(ui);
            if self.gpu.take_stale_surface() {
                self.configure_surface(ui, frame);
            }
        } else {
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}
