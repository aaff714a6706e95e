//! Asks for a file with the desktop's dialog or, where there is none, with a text field.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::task::Task;

/// A dialog that closes sooner than this was never shown. `rfd` reports that as a cancel.
const QUICKEST_CANCEL: Duration = Duration::from_millis(400);

/// The kind of file to choose.
pub(crate) struct FileKind {
    /// The dialog's title and its button.
    pub verb: &'static str,
    /// The accepted extensions. When writing, the first is added to a name that has none.
    pub extensions: &'static [&'static str],
    pub writes: bool,
}

pub(crate) struct Chooser {
    kind: &'static FileKind,
    native: Option<Task<(Option<PathBuf>, Duration)>>,
    typed: String,
    /// The existing file that the user has been warned of.
    replacing: Option<PathBuf>,
    first_frame: bool,
}

pub(crate) enum Choice {
    Pending,
    Cancelled,
    Made(PathBuf),
}

impl Chooser {
    pub fn new(
        context: &egui::Context,
        kind: &'static FileKind,
        suggestion: &Path,
        in_window: bool,
    ) -> Self {
        let native =
            (in_window && desktop_has_dialogs()).then(|| native_dialog(context, kind, suggestion));
        Self {
            kind,
            native,
            typed: suggestion.display().to_string(),
            replacing: None,
            first_frame: true,
        }
    }

    pub fn show(&mut self, context: &egui::Context) -> Choice {
        match Task::finished(&mut self.native) {
            // The dialog has confirmed replacing exactly this name, but not one with an added
            // extension.
            Some(Ok((Some(path), _))) if self.completed(&path) == path => {
                return Choice::Made(path);
            }
            Some(Ok((Some(path), _))) => return self.accept(&path),
            Some(Ok((None, open_for))) if open_for > QUICKEST_CANCEL => return Choice::Cancelled,
            _ => {}
        }
        let modal = egui::Modal::new(egui::Id::unique("file chooser")).show(context, |ui| {
            ui.set_width(440.0);
            if self.native.is_none() {
                return self.typed_path(ui);
            }
            ui.label("Choose a file in the dialog.");
            if ui.button("Type a path instead").clicked() {
                self.native = None;
            }
            Choice::Pending
        });
        if modal.should_close() { Choice::Cancelled } else { modal.inner }
    }

    fn typed_path(&mut self, ui: &mut egui::Ui) -> Choice {
        let label = ui.label(format!(
            "{}: path of a .{} file",
            self.kind.verb,
            self.kind.extensions.join(", .")
        ));
        let mut field =
            egui::TextEdit::singleline(&mut self.typed).desired_width(f32::INFINITY).show(ui);
        let response = field.response.response.labelled_by(label.id);
        let entered =
            response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
        if std::mem::take(&mut self.first_frame) {
            let all = [0, self.typed.chars().count()].map(egui::text::CCursor::new);
            field.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(all[0], all[1])));
            field.state.store(ui.ctx(), response.id);
            response.request_focus();
        }
        if entered {
            response.request_focus();
        }
        let typed = PathBuf::from(self.typed.trim());
        let warned = self.replacing == Some(self.completed(&typed));
        if warned {
            ui.colored_label(ui.visuals().warn_fg_color, "That file exists.");
        }
        let buttons = ui.horizontal(|ui| {
            [if warned { "Replace" } else { self.kind.verb }, "Cancel"]
                .map(|text| ui.button(text).clicked())
        });
        match buttons.inner {
            [_, true] => Choice::Cancelled,
            [confirmed, _] if (confirmed || entered) && typed.file_name().is_some() => {
                self.accept(&typed)
            }
            _ => Choice::Pending,
        }
    }

    fn completed(&self, path: &Path) -> PathBuf {
        if self.kind.writes && path.extension().is_none() {
            path.with_extension(self.kind.extensions[0])
        } else {
            path.to_owned()
        }
    }

    fn accept(&mut self, path: &Path) -> Choice {
        let path = self.completed(path);
        if self.kind.writes && path.exists() && self.replacing.as_ref() != Some(&path) {
            self.typed = path.display().to_string();
            self.replacing = Some(path);
            return Choice::Pending;
        }
        Choice::Made(path)
    }
}

/// On Linux and the BSDs, dialogs come from a portal on the session's bus.
fn desktop_has_dialogs() -> bool {
    cfg!(any(windows, target_os = "macos"))
        || std::env::var_os("DBUS_SESSION_BUS_ADDRESS").is_some()
}

fn native_dialog(
    context: &egui::Context,
    kind: &FileKind,
    suggestion: &Path,
) -> Task<(Option<PathBuf>, Duration)> {
    let mut dialog = rfd::AsyncFileDialog::new()
        .set_title(kind.verb)
        .add_filter(kind.extensions.join(", "), kind.extensions);
    if let Some(folder) = suggestion.parent().filter(|folder| folder.is_dir()) {
        dialog = dialog.set_directory(folder);
    }
    let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
    let answer: std::pin::Pin<Box<dyn Future<Output = Option<rfd::FileHandle>> + Send>> =
        if kind.writes {
            Box::pin(dialog.set_file_name(name).save_file())
        } else {
            Box::pin(dialog.pick_file())
        };
    let opened = Instant::now();
    Task::spawn(context, move |_| {
        (pollster::block_on(answer).map(|file| file.path().to_owned()), opened.elapsed())
    })
}
