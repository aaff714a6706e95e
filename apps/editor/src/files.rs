//! New, open, save, export and quit, none of which loses unsaved work without asking.

use std::path::{Path, PathBuf};

use flaneur_city::City;
use flaneur_plan::Plan;

use crate::Editor;
use crate::chooser::{Choice, Chooser, Purpose};
use crate::document::Document;
use crate::task::Task;

const OPEN: Purpose =
    Purpose { verb: "Open", extensions: &["ron", "osm", "pbf", "geojson"], writes: false };
const SAVE: Purpose = Purpose { verb: "Save", extensions: &["ron"], writes: true };
const EXPORT: Purpose =
    Purpose { verb: "Export", extensions: flaneur_export::EXTENSIONS, writes: true };

/// Something that closes the open plan.
#[derive(Clone, Copy)]
pub(crate) enum Departure {
    New,
    Open,
    Quit,
}

/// What the editor is waiting for the user to answer.
pub(crate) enum Question {
    Unsaved(Departure),
    Open(Chooser),
    Save(Chooser, Option<Departure>),
    Export(Chooser),
    /// A failure that must not be missed.
    Alert(String),
}

pub(crate) enum Done {
    Opened(Box<Document>),
    Exported(PathBuf),
}

impl Editor {
    pub(crate) fn depart(&mut self, context: &egui::Context, departure: Departure) {
        if self.document.is_modified() {
            self.question = Some(Question::Unsaved(departure));
        } else {
            self.leave(context, departure);
        }
    }

    fn leave(&mut self, context: &egui::Context, departure: Departure) {
        match departure {
            Departure::New => self.replace_document(Document::new(Plan::default(), None)),
            Departure::Open => self.question = Some(Question::Open(self.chooser(context, &OPEN))),
            Departure::Quit => {
                self.quitting = true;
                context.send_viewport_cmd(egui::ViewportCommand::Close);
            }
        }
    }

    pub(crate) fn save(&mut self, context: &egui::Context, then: Option<Departure>) {
        match self.document.path().map(Path::to_owned) {
            Some(path) => self.save_to(context, &path, then),
            None => self.save_as(context, then),
        }
    }

    pub(crate) fn save_as(&mut self, context: &egui::Context, then: Option<Departure>) {
        self.question = Some(Question::Save(self.chooser(context, &SAVE), then));
    }

    pub(crate) fn export(&mut self, context: &egui::Context) {
        self.question = Some(Question::Export(self.chooser(context, &EXPORT)));
    }

    fn save_to(&mut self, context: &egui::Context, path: &Path, then: Option<Departure>) {
        if !is_plan_file(path) {
            return self.alert(format!(
                "{}: a plan is saved as a .ron file; use Export for other formats",
                path.display()
            ));
        }
        if let Err(error) = self.document.save(path) {
            return self.alert(format!("The plan was not saved. {error}"));
        }
        self.notice = format!("Saved {}", path.display());
        if let Some(departure) = then {
            self.leave(context, departure);
        }
    }

    pub(crate) fn alert(&mut self, message: String) {
        self.question = Some(Question::Alert(message));
    }

    fn chooser(&self, context: &egui::Context, purpose: &'static Purpose) -> Chooser {
        let name =
            format!("{}.{}", self.document.name().replace(['/', '\\'], "_"), purpose.extensions[0]);
        let suggestion = self.document.path().unwrap_or(Path::new("")).with_file_name(name);
        Chooser::new(
            context,
            purpose,
            &std::path::absolute(&suggestion).unwrap_or(suggestion),
            self.in_window,
        )
    }

    /// Shows the open question, and acts on its answer or on file work that has ended.
    pub(crate) fn attend_to_files(&mut self, context: &egui::Context) {
        match Task::finished(&mut self.file_work).map(Result::flatten) {
            Some(Ok(Done::Opened(document))) => self.replace_document(*document),
            Some(Ok(Done::Exported(path))) => self.notice = format!("Exported {}", path.display()),
            Some(Err(message)) => self.alert(message),
            None => {}
        }
        if self.file_work.is_some() {
            egui::Modal::new(egui::Id::unique("file work"))
                .show(context, |ui| ui.horizontal(|ui| (ui.spinner(), ui.label(&self.notice))));
        }
        let Some(mut question) = self.question.take() else { return };
        let choice = match &mut question {
            Question::Unsaved(departure) => return self.ask_about_unsaved(context, *departure),
            Question::Alert(message) => show_alert(context, message),
            Question::Open(chooser) | Question::Save(chooser, _) | Question::Export(chooser) => {
                chooser.show(context)
            }
        };
        match (choice, question) {
            (Choice::Pending, question) => self.question = Some(question),
            (Choice::Made(path), Question::Open(_)) => self.start_opening(context, path),
            (Choice::Made(path), Question::Save(_, then)) => self.save_to(context, &path, then),
            (Choice::Made(path), Question::Export(_)) => self.start_exporting(context, path),
            _ => {}
        }
    }

    fn ask_about_unsaved(&mut self, context: &egui::Context, departure: Departure) {
        let modal = egui::Modal::new(egui::Id::unique("unsaved")).show(context, |ui| {
            ui.label(format!("Save the changes to “{}”?", self.document.name()));
            ui.horizontal(|ui| ["Save", "Discard", "Cancel"].map(|text| ui.button(text).clicked()))
                .inner
        });
        match modal.inner {
            [true, ..] => self.save(context, Some(departure)),
            [_, true, _] => self.leave(context, departure),
            [.., cancelled] if cancelled || modal.should_close() => {}
            _ => self.question = Some(Question::Unsaved(departure)),
        }
    }

    fn start_opening(&mut self, context: &egui::Context, path: PathBuf) {
        self.notice = format!("Opening {}…", path.display());
        self.file_work = Some(Task::spawn(context, move || {
            let opened = flaneur_pipeline::open(path).map_err(|error| error.to_string())?;
            Ok(Done::Opened(Box::new(Document::new(
                opened.plan,
                opened.is_plan_file.then_some(opened.path),
            ))))
        }));
    }

    fn start_exporting(&mut self, context: &egui::Context, path: PathBuf) {
        self.notice = format!("Exporting {}…", path.display());
        let (built, plan) =
            (self.rebuilder.current(&self.document).cloned(), self.document.plan().clone());
        self.file_work = Some(Task::spawn(context, move || {
            let city = built
                .map_or_else(|| City::build(&plan).map(Into::into), Ok)
                .map_err(|error| error.to_string())?;
            flaneur_export::export(&city, &path, &Default::default())
                .map_err(|error| error.to_string())?;
            Ok(Done::Exported(path))
        }));
    }
}

fn is_plan_file(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ron"))
}

fn show_alert(context: &egui::Context, message: &str) -> Choice {
    let modal = egui::Modal::new(egui::Id::unique("alert")).show(context, |ui| {
        ui.set_max_width(480.0);
        ui.label(message);
        ui.button("OK").clicked()
    });
    if modal.inner || modal.should_close() { Choice::Cancelled } else { Choice::Pending }
}
