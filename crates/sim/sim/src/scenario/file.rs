//! A scenario's RON or JSON file.

use std::path::{Path, PathBuf};

use flaneur_file::{
    AtomicFile, FileError, Place, StoredFormat, as_url, has_extension, named_beside,
    outermost_fields, parse_json, read_text, without_secret,
};

use super::{Scenario, table};

pub(super) const FORMAT: StoredFormat = StoredFormat::new("scenario", 1);

impl Scenario {
    /// Every default, on the city at `path`.
    pub fn of_city(path: impl AsRef<Path>) -> Self {
        Self { city: path.as_ref().to_string_lossy().into_owned(), ..Self::default() }
    }

    /// The scenario in a file or, if that is a city, the plain one of that city; with `overrides`.
    pub fn open(path: &Path, overrides: &[String]) -> Result<Self, FileError> {
        if Self::is_file(path) {
            Self::load(path, overrides)
        } else {
            Self::of_city(path).with(overrides)
        }
    }

    /// The same demand and events in the city at `path`.
    pub fn on_city(&self, path: &Path) -> Self {
        Self { city: path.to_string_lossy().into_owned(), path: PathBuf::new(), ..self.clone() }
    }

    /// Whether it was read from a file.
    pub fn has_file(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    /// Whether a file is a scenario, and not a plan or GeoJSON with the same ending. It is told by
    /// its outermost fields, so also if it is faulty further on.
    pub fn is_file(path: &Path) -> bool {
        const TELLTALES: [&str; 9] = [
            "city", "seed", "seconds", "sources", "events", "people", "vehicles", "table",
            "traffic",
        ];
        has_extension(path, &["ron", "json"])
            && read_text(path).is_ok_and(|text| {
                let mut is_scenario = false;
                for (field, _) in outermost_fields(&text) {
                    if ["features", "elements"].contains(&field) {
                        return false;
                    }
                    is_scenario |= TELLTALES.contains(&field);
                }
                is_scenario
            })
    }

    /// Reads a scenario and its table, and applies `overrides`, each of the form `key=value`.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, FileError> {
        Self::from_text(&read_text(path)?, path)?.with(overrides)
    }

    /// Parses a scenario, as JSON if `path` ends so, without reading its table or checking it.
    pub fn from_text(text: &str, path: &Path) -> Result<Self, FileError> {
        let scenario: Self = if has_extension(path, &["json"]) {
            FORMAT.check_version_in_text(text, path)?;
            parse_json(text, path)?
        } else {
            FORMAT.parse_ron(text, path)?
        };
        Ok(Self { path: path.to_owned(), version: None, ..scenario })
    }

    /// The same with some fields overridden, checked, and with its table read.
    pub fn with(&self, overrides: &[String]) -> Result<Self, FileError> {
        let mut scenario = self.overridden(overrides)?;
        scenario.check().map_err(|(part, cause)| scenario.fault(part, cause))?;
        [scenario.rows, scenario.rows_for_digest] = match &scenario.table {
            Some(name) => table::read(&scenario.beside(name), &scenario)?,
            None => Default::default(),
        };
        Ok(scenario)
    }

    /// The scenario as its RON file holds it.
    pub fn to_ron(&self) -> String {
        /// Down to here values get a line each: a source does, its fields do not.
        const LINE_DEPTH: usize = 2;
        FORMAT.to_ron(&self.with_version(), LINE_DEPTH).unwrap_or_default()
    }

    fn with_version(&self) -> Self {
        Self { version: Some(FORMAT.version()), ..self.clone() }
    }

    /// Writes it atomically, as JSON if `path` ends so. One that could not be read back is refused.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        self.check().map_err(|(part, cause)| FileError::at(path, Place::Part(part), cause))?;
        let text = if has_extension(path, &["json"]) {
            serde_json::to_string_pretty(&self.with_version())
                .map_err(|cause| FileError::new(path, cause))?
                + "\n"
        } else {
            self.to_ron()
        };
        AtomicFile::write_whole(path, text.as_bytes())
    }

    /// Where its city is.
    pub fn city_path(&self) -> PathBuf {
        if self.city == "demo" || as_url(Path::new(&self.city)).is_some() {
            PathBuf::from(&self.city)
        } else {
            self.beside(&self.city)
        }
    }

    /// The files that it is read from: its own, its city's and its table's.
    pub fn files(&self) -> Vec<PathBuf> {
        let table = self.table.iter().map(|name| self.beside(name));
        [self.path.clone(), self.city_path()].into_iter().chain(table).collect()
    }

    /// Its own file or, if it has none, its city's: what errors name.
    pub fn origin(&self) -> PathBuf {
        if self.has_file() {
            self.path.clone()
        } else {
            without_secret(&self.city_path()).to_owned()
        }
    }

    pub(super) fn fault(&self, part: String, cause: impl ToString) -> FileError {
        FileError::at(self.origin(), Place::Part(part), cause)
    }

    fn beside(&self, name: &str) -> PathBuf {
        named_beside(&self.path, name)
    }
}
