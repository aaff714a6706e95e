//! Exports that can be cancelled, and their options.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use flaneur_city::{City, CityBuilder};
use flaneur_export::{Graph, Grouping, Materials, Options, Props};
use flaneur_mesh::Detail;
use flaneur_plan::{FileError, Plan};

use crate::task::Progress;
use crate::widgets::{named, number, variant_name};

/// Exports into a temporary folder beside `path`, and moves the files into place unless the job is
/// cancelled.
pub(super) fn export(
    plan: &Plan,
    built: Option<Arc<City>>,
    path: &Path,
    options: &Options,
    progress: &Progress,
) -> Result<(), FileError> {
    flaneur_export::check_path(path)?;
    flaneur_file::refuse_to_replace_document(path)?;
    let build = || {
        CityBuilder::default().build_reporting(plan, &|done, total| progress.report(done, total))
    };
    let city = built
        .map_or_else(|| build().map(Arc::new), Ok)
        .map_err(|cause| FileError::new(path, cause))?;
    let city = flaneur_floors::with_floors(city).map_err(|cause| FileError::new(path, cause))?;
    let failed = |cause: std::io::Error| FileError::io(path, &cause);
    let folder = path.parent().filter(|it| !it.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let staging =
        tempfile::Builder::new().prefix(".flaneur-").tempdir_in(folder).map_err(failed)?;
    let staged = staging.path().join(path.file_name().unwrap_or_default());
    if !progress.is_cancelled() {
        flaneur_export::export(&city, &staged, options)
            .map_err(|error| FileError::new(path, error.cause))?;
    }
    if !progress.is_cancelled() {
        // The main file is moved last, so that it never refers to a missing file.
        move_all(staging.path(), folder, &staged)
            .and_then(|()| fs::rename(&staged, path))
            .map_err(failed)?;
    }
    Ok(())
}

fn move_all(from: &Path, to: &Path, except: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        match (entry.path(), to.join(entry.file_name())) {
            (source, target) if source.is_dir() => move_all(&source, &target, except)?,
            (source, target) if source != except => fs::rename(source, target)?,
            _ => {}
        }
    }
    Ok(())
}

pub(crate) fn export_options(ui: &mut egui::Ui, options: &mut Options) {
    fn one_of<T: Copy + std::fmt::Debug + PartialEq>(
        ui: &mut egui::Ui,
        name: &str,
        value: &mut T,
        all: &[T],
    ) {
        ui.horizontal(|ui| {
            ui.label(name);
            all.iter().for_each(|&choice| _ = ui.radio_value(value, choice, variant_name(choice)));
        });
    }
    let scene = &mut options.scene;
    ui.strong("glTF, GLB and OBJ");
    one_of(ui, "Detail", &mut scene.detail, &[Detail::Low, Detail::Medium, Detail::High]);
    one_of(
        ui,
        "Nodes",
        &mut scene.grouping,
        &[Grouping::Tile, Grouping::Object, Grouping::Class, Grouping::Merged],
    );
    one_of(ui, "Materials", &mut scene.materials, &[Materials::Shared, Materials::Separate]);
    one_of(ui, "Props", &mut scene.props, &[Props::Auto, Props::Merged, Props::Instances]);
    ui.checkbox(&mut scene.lods, "Lower levels of detail");
    ui.checkbox(&mut scene.lightmap_uvs, "Lightmap coordinates");
    ui.checkbox(&mut scene.compress, "Compress with meshopt");
    ui.checkbox(&mut scene.walkable, "Walkable surface");
    ui.checkbox(&mut scene.collision, "Collision shapes");
    ui.checkbox(&mut scene.doors, "Door markers");
    ui.separator();
    ui.checkbox(&mut options.local, "GeoJSON in local metres");
    one_of(ui, "Graph", &mut options.graph, &[Graph::Accessibility, Graph::Connexity]);
    ui.horizontal(|ui| named(ui, "WKT level", |ui| number(ui, &mut options.level, -128..=127, "")));
    ui.checkbox(&mut options.largest, "WKT: largest connected part only");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::task::Task;

    #[test]
    fn a_cancelled_export_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("town.obj");
        fs::write(&path, "old").unwrap();
        let ((go, gate), (report, outcome)) =
            (std::sync::mpsc::channel(), std::sync::mpsc::channel());
        let target = path.clone();
        drop(Task::spawn(&egui::Context::default(), move |progress| {
            gate.recv().unwrap();
            report
                .send(export(&Plan::default(), None, &target, &Options::default(), progress))
                .unwrap();
        }));
        go.send(()).unwrap();
        outcome.recv().unwrap().unwrap();
        assert_eq!(fs::read(&path).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
