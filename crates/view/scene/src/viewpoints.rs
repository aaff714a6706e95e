//! Viewpoints that a user has named, in a file beside the city.

use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError, Place, StoredFormat, read_text};
use flaneur_render::Camera;
use glam::DVec3;
use serde::{Deserialize, Serialize};

const FORMAT: StoredFormat = StoredFormat::new("list of viewpoints", 1);

/// A camera and a time of day.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Viewpoint {
    /// The name, which is unique in its file.
    pub name: String,
    /// The solar time, in hours.
    pub hour: f32,
    eye: DVec3,
    target: DVec3,
    /// The vertical field of view, in degrees.
    field_of_view: f64,
}

impl Viewpoint {
    /// Captures a camera and an hour under a name.
    pub fn new(name: &str, camera: &Camera, hour: f32) -> Self {
        let field_of_view = camera.field_of_view.to_degrees();
        Self { name: name.into(), hour, eye: camera.eye, target: camera.target, field_of_view }
    }

    /// The saved camera.
    pub fn camera(&self) -> Camera {
        let mut camera = Camera::looking_at(self.eye, self.target);
        camera.field_of_view = self.field_of_view.to_radians();
        camera
    }

    fn is_valid(&self) -> bool {
        [self.eye, self.target]
            .iter()
            .all(|it| it.abs().cmple(DVec3::splat(flaneur_geom::MAX_COORDINATE)).all())
            && (0.0..=24.0).contains(&self.hour)
            && (1.0..=170.0).contains(&self.field_of_view)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Document {
    version: u32,
    viewpoints: Vec<Viewpoint>,
}

/// The viewpoints of one city. The default value has no file and keeps them in memory.
#[derive(Clone, Debug, Default)]
pub struct Viewpoints {
    path: Option<PathBuf>,
    list: Vec<Viewpoint>,
}

impl Viewpoints {
    /// Reads the viewpoints of a city or scenario from its path plus `.views`. A missing file gives
    /// an empty list.
    pub fn beside(city: &Path) -> Result<Self, FileError> {
        let path = city.with_added_extension("views");
        if !path.exists() {
            return Ok(Self { path: Some(path), list: Vec::new() });
        }
        let list = FORMAT.parse_ron::<Document>(&read_text(&path)?, &path)?.viewpoints;
        if let Some(bad) = list.iter().find(|it| !it.is_valid()) {
            let place = Place::Part(format!("viewpoint \"{}\"", bad.name));
            return Err(FileError::at(
                &path,
                place,
                "its place, hour or field of view is out of range",
            ));
        }
        Ok(Self { path: Some(path), list })
    }

    /// The viewpoints in the order in which they were saved.
    pub fn all(&self) -> &[Viewpoint] {
        &self.list
    }

    /// Finds a viewpoint by name. The error lists the saved names.
    pub fn named(&self, name: &str) -> Result<&Viewpoint, FileError> {
        self.list.iter().find(|it| it.name == name).ok_or_else(|| {
            let names: Vec<_> = self.list.iter().map(|it| &it.name).collect();
            let cause = format!("no viewpoint is named \"{name}\"; the saved ones are {names:?}");
            FileError::new(self.path.clone().unwrap_or_default(), cause)
        })
    }

    /// Adds a viewpoint, replacing any of the same name, and writes the file.
    pub fn add(&mut self, viewpoint: Viewpoint) -> Result<(), FileError> {
        self.list.retain(|it| it.name != viewpoint.name);
        self.list.push(viewpoint);
        self.write()
    }

    /// Removes a viewpoint and writes the file.
    pub fn remove(&mut self, name: &str) -> Result<(), FileError> {
        self.list.retain(|it| it.name != name);
        self.write()
    }

    fn write(&self) -> Result<(), FileError> {
        let Some(path) = &self.path else { return Ok(()) };
        let document = Document { version: FORMAT.version(), viewpoints: self.list.clone() };
        let text = FORMAT.to_ron(&document, 2).map_err(|cause| FileError::new(path, cause))?;
        AtomicFile::write_whole(path, text.as_bytes())
    }
}
