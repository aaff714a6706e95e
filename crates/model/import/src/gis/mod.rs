//! GIS layers: GeoJSON, Shapefile and GeoPackage.
//!
//! Each format is read into [`Table`]s. A table's fields become OpenStreetMap tags, and its rows
//! become features in longitude and latitude.

mod choice;
mod conventions;
mod dbase;
mod features;
mod fields;
mod geofabrik;
mod geojson;
mod geopackage;
mod kinds;
mod measures;
mod orientation;
mod packed;
mod shapefile;
mod table;

use std::path::Path;

use flaneur_file::{FileError, has_extension};
use flaneur_plan::Problem;
use serde_json::Value;

use crate::layer::Layer;
use crate::{Options, unpack};
use fields::FieldMappings;
use table::Table;

/// Reads the GIS files of one import, and checks that its options meant something for them.
pub(crate) struct Reader<'a> {
    options: &'a Options,
    mappings: FieldMappings,
    /// The names of all layers so far.
    names: Vec<String>,
}

impl<'a> Reader<'a> {
    /// Fails if a layer is given a kind that is not known.
    pub fn new(options: &'a Options) -> Result<Self, String> {
        for (name, kind) in &options.layers {
            if let Some(kind) = kind.as_ref().filter(|it| !kinds::is_known(&it.to_lowercase())) {
                return Err(format!(
                    "--layer {name}={kind}: {kind:?} is not a known kind, as building, road, park, water, fence and tree are"
                ));
            }
        }
        Ok(Self { options, mappings: FieldMappings::new(&options.fields), names: Vec::new() })
    }

    pub fn geojson(&mut self, json: Value, path: &Path) -> Result<Vec<Layer>, FileError> {
        self.layers(vec![geojson::read(json, path)?], path)
    }

    pub fn shapefile(&mut self, bytes: &[u8], path: &Path) -> Result<Vec<Layer>, FileError> {
        self.layers(vec![shapefile::read(bytes, path)?], path)
    }

    pub fn geopackage(&mut self, bytes: Vec<u8>, path: &Path) -> Result<Vec<Layer>, FileError> {
        geopackage::check_closed(path)?;
        self.layers(geopackage::read(bytes, path)?, path)
    }

    /// Reads the Shapefiles and GeoPackages in a zip archive.
    pub fn archive(&mut self, bytes: &[u8], path: &Path) -> Result<Vec<Layer>, FileError> {
        let files = unpack::unzip(bytes, &[&shapefile::EXTENSIONS[..], &["gpkg"]].concat(), path)?;
        let mut tables = shapefile::read_unpacked(&files, path)?;
        for (name, content) in files.into_iter().filter(|it| has_extension(&it.0, &["gpkg"])) {
            tables.extend(geopackage::read(content, &path.join(name))?);
        }
        if tables.is_empty() {
            return Err(FileError::new(path, "the archive holds no .shp or .gpkg file"));
        }
        self.layers(tables, path)
    }

    /// The layers of one file's tables. Fails if nothing in them can be used.
    fn layers(&mut self, mut tables: Vec<Table>, path: &Path) -> Result<Vec<Layer>, FileError> {
        self.names.extend(tables.iter().map(|it| it.name.clone()));
        choice::apply_options(&mut tables, &self.options.layers, path);
        let stem = table::stem(path);
        let mut problems = Vec::new();
        for (name, key) in self.options.fields.iter().filter(|_| !tables.is_empty()) {
            if !tables.iter().any(|table| table.has_field(&name.to_lowercase())) {
                let message = format!("no feature has the property \"{name}\", to read as {key}");
                problems.push(Problem::new(message, Some(stem.clone()), None));
            }
        }
        let read =
            tables.into_iter().map(|it| features::read(it, path, self.options, &self.mappings));
        let mut read = read.collect::<Result<Vec<_>, _>>()?;
        choice::leave_out_guesses(&mut read);
        if !read.is_empty() && read.iter().all(|it| it.layer.features.is_empty()) {
            let problem = read.iter().find_map(|it| it.layer.problems.first());
            let cause = problem.map_or("there are none", |it| &it.message);
            return Err(FileError::new(path, format!("no feature can be used: {cause}")));
        }
        let mut layers: Vec<Layer> = read.into_iter().map(|it| it.layer).collect();
        layers.push(Layer { problems, ..Layer::default() });
        Ok(layers)
    }

    /// Fails if a layer was asked for that no file has.
    pub fn check_layers_found(&self) -> Result<(), String> {
        let is_found = |name: &str| self.names.iter().any(|it| choice::is_same_name(it, name));
        match self.options.layers.iter().find(|it| !is_found(&it.0)) {
            None => Ok(()),
            Some((name, _)) if self.names.is_empty() => {
                Err(format!("--layer {name}: only GIS files have layers"))
            }
            Some((name, _)) => {
                Err(format!("--layer {name}: the layers are {}", self.names.join(", ")))
            }
        }
    }

    /// Fails if a field's key was never looked up. Call it after the whole import.
    pub fn check_fields_read(&self) -> Result<(), String> {
        self.mappings.check_all_read()
    }
}
