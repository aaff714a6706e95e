//! Reads the files that are imported into a plan: maps, terrain, pictures and meshes.

use std::cell::RefCell;
use std::path::Path;

use flaneur_asset::{Scene, decode_picture};
use flaneur_file::{FileError, read_bytes};
use flaneur_geom::{Bounds, DVec2};
use flaneur_import::WorldFile;
use flaneur_plan::{Asset, Edit, Element, Model, Plan, Underlay};

use super::JobResult;

fn asset(path: &Path) -> Result<Asset, FileError> {
    Ok(Asset::named(&path.file_name().unwrap_or_default().to_string_lossy(), read_bytes(path)?))
}

pub(super) fn map(plan: &Plan, path: &Path) -> Result<JobResult, FileError> {
    let imported = flaneur_import::import(&[path], &Default::default())?;
    let edit =
        flaneur_edit::merge(plan, &imported.plan).map_err(|cause| FileError::new(path, cause))?;
    let mut problems = imported.problems;
    let is_same_frame =
        plan.settings.origin.is_none_or(|it| Some(it) == imported.plan.settings.origin);
    for problem in &mut problems {
        (problem.at, problem.element) = (problem.at.filter(|_| is_same_frame), None);
    }
    Ok(JobResult::Imported(edit, problems))
}

pub(super) fn terrain(plan: Plan, path: &Path) -> Result<JobResult, FileError> {
    let imported = flaneur_import::import_terrain(plan, path)?;
    Ok(JobResult::Imported(Edit::settings(imported.plan.settings), imported.problems))
}

/// Reads an underlay. A picture without a world file is fitted into `view`.
pub(super) fn underlay(plan: &Plan, path: &Path, view: Bounds) -> Result<JobResult, FileError> {
    let image = asset(path)?;
    let picture = decode_picture(image.content()).map_err(|it| FileError::new(path, it))?;
    let pixels = DVec2::new(picture.width().into(), picture.height().into());
    let mut settings = plan.settings.clone();
    let ([corner, across, down], placing) = match WorldFile::beside(path)? {
        Some(world) => world.place(pixels, &mut settings, view.centre())?,
        None => {
            let size = pixels * (view.size() / pixels).min_element() * DVec2::new(1.0, -1.0);
            let sides = [view.centre() - size / 2.0, size * DVec2::X, size * DVec2::Y];
            (
                sides,
                "The picture has no world file. Place it by two points, or by a distance that you know.",
            )
        }
    };
    settings.underlay = Some(Underlay::new(image, corner, across, down));
    settings.validate().map_err(|cause| {
        FileError::new(path, format!("it lies too far from this plan ({cause})"))
    })?;
    Ok(JobResult::Underlay(Edit::settings(settings), placing))
}

/// Reads a mesh and the files that it refers to, which keep their relative paths.
pub(super) fn mesh(path: &Path) -> Result<JobResult, FileError> {
    let mut model = Model::new(asset(path)?, DVec2::ZERO);
    let (folder, _) = model.mesh.path().rsplit_once('/').unwrap_or_default();
    let files = RefCell::new(Vec::new());
    let beside = |name: &str| {
        let content = read_bytes(&path.with_file_name(name)).map_err(|error| error.cause)?;
        let file = Asset::new(format!("{folder}/{name}"), content.as_slice());
        if !files.borrow().contains(&file) {
            files.borrow_mut().push(file);
        }
        Ok(content)
    };
    Scene::decode(path, model.mesh.content(), &beside)?;
    model.files = files.into_inner();
    let is_whole = Element::from(model.clone()).validate().is_ok();
    is_whole.then(|| JobResult::Mesh(model.into())).ok_or_else(|| {
        FileError::new(
            path,
            "it names a file outside its own folder, which a plan cannot take along",
        )
    })
}
