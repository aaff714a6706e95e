//! Reads and writes a scenario's RON or JSON file.

use std::path::{Path, PathBuf};

use flaneur_file::{
    AtomicFile, FileError, Place, StoredFormat, as_url, has_extension, named_beside,
    outermost_fields, parse_json, read_text, without_secret,
};

use super::{Scenario, table};

/// The format's name and current version.
pub(super) const FORMAT: StoredFormat = StoredFormat::new("scenario", 2);

impl Scenario {
    /// Creates a scenario with all defaults, on the city at `path`.
    pub fn of_city(path: impl AsRef<Path>) -> Self {
        Self { city: path.as_ref().to_string_lossy().into_owned(), ..Self::default() }
    }

    /// Loads the scenario at `path` or, if that is a city, creates its default scenario. Then
    /// applies `overrides`, as [`Scenario::with`] does.
    pub fn open(path: &Path, overrides: &[String]) -> Result<Self, FileError> {
        if Self::is_file(path) {
            Self::load(path, overrides)
        } else {
            Self::of_city(path).with(overrides)
        }
    }

    /// Returns the same demand and events on the city at `path`, as that is: with no `changes`.
    pub fn on_city(&self, path: &Path) -> Self {
        let (city, changes) = (path.to_string_lossy().into_owned(), Vec::new());
        Self { city, changes, path: PathBuf::new(), ..self.clone() }
    }

    /// Returns the scenario as a file at `path` would state it. That names its city and its table
    /// by relative paths if they are below its folder, and otherwise by absolute ones.
    pub fn moved_to(&self, path: &Path) -> Self {
        let absolute = |path: &Path| std::path::absolute(path).unwrap_or(path.to_owned());
        let folder = absolute(path).parent().map(Path::to_owned).unwrap_or_default();
        let seen_from_there = |name: &String| {
            let other = absolute(&self.resolve(name));
            other.strip_prefix(&folder).unwrap_or(&other).to_string_lossy().into_owned()
        };
        Self {
            city: if self.names_a_file() { seen_from_there(&self.city) } else { self.city.clone() },
            table: self.table.as_ref().map(seen_from_there),
            path: path.to_owned(),
            ..self.clone()
        }
    }

    /// Whether its city is a file, and neither the built-in town nor a server.
    fn names_a_file(&self) -> bool {
        self.city != "demo" && as_url(Path::new(&self.city)).is_none()
    }

    /// Whether the scenario was read from a file.
    pub fn has_file(&self) -> bool {
        !self.path.as_os_str().is_empty()
    }

    /// Whether a file is a scenario, rather than a plan or GeoJSON with the same extension. Only
    /// the names of its top-level fields are examined, so a scenario with an error is still
    /// recognised.
    pub fn is_file(path: &Path) -> bool {
        /// Top-level fields that identify a file as a scenario.
        const SCENARIO_FIELDS: [&str; 9] = [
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
                    is_scenario |= SCENARIO_FIELDS.contains(&field);
                }
                is_scenario
            })
    }

    /// Reads a scenario and its trip table, and applies `overrides`, each of the form `key=value`.
    /// Fails if a file is unreadable or the result is invalid.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, FileError> {
        Self::from_text(&read_text(path)?, path)?.with(overrides)
    }

    /// Parses a scenario: as JSON if the extension of `path` is `json`, and otherwise as RON. It
    /// neither validates the scenario nor reads its trip table.
    pub fn from_text(text: &str, path: &Path) -> Result<Self, FileError> {
        let scenario: Self = if has_extension(path, &["json"]) {
            FORMAT.check_version_in_text(text, path)?;
            parse_json(text, path)?
        } else {
            FORMAT.parse_ron(text, path)?
        };
        Ok(Self { path: path.to_owned(), version: None, ..scenario })
    }

    /// Applies `overrides` of the form `key=value`, validates the result and reads its trip table.
    pub fn with(&self, overrides: &[String]) -> Result<Self, FileError> {
        let mut scenario = self.overridden(overrides)?;
        scenario.check().map_err(|(part, cause)| scenario.error_in(part, cause))?;
        [scenario.rows, scenario.rows_for_digest] = match &scenario.table {
            Some(name) => table::read(&scenario.resolve(name), &scenario)?,
            None => Default::default(),
        };
        Ok(scenario)
    }

    /// Returns the text of the scenario's RON file.
    pub fn to_ron(&self) -> String {
        self.with_version().text()
    }

    /// The text that saved runs hash to recognise a scenario. It must stay the same in every
    /// version, so it always states version 1.
    pub(crate) fn text_for_digests(&self) -> String {
        Self { version: Some(1), ..self.clone() }.text()
    }

    fn text(&self) -> String {
        /// Values down to this depth each get their own line: a source does, but its fields do not.
        const LINE_DEPTH: usize = 2;
        /// The depth at which each cell of a calibration gets its own line.
        const CELL_DEPTH: usize = 4;
        let depth = if self.calibration == Default::default() { LINE_DEPTH } else { CELL_DEPTH };
        FORMAT.to_ron(self, depth).unwrap_or_default()
    }

    fn with_version(&self) -> Self {
        Self { version: Some(FORMAT.version()), ..self.clone() }
    }

    /// Writes the scenario atomically: as JSON if the extension of `path` is `json`, and otherwise
    /// as RON. Fails if the scenario is invalid or the file cannot be written.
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

    /// The path or URL of the scenario's city, or `demo`.
    pub fn city_path(&self) -> PathBuf {
        if self.names_a_file() { self.resolve(&self.city) } else { PathBuf::from(&self.city) }
    }

    /// The path of the scenario's trip table, if it has one.
    pub fn table_path(&self) -> Option<PathBuf> {
        self.table.as_ref().map(|name| self.resolve(name))
    }

    /// The files that a run reads: the scenario, its city and its trip table.
    pub fn files(&self) -> Vec<PathBuf> {
        [self.path.clone(), self.city_path()].into_iter().chain(self.table_path()).collect()
    }

    /// The path that errors name: the scenario's file or, if it has none, its city's.
    pub fn origin(&self) -> PathBuf {
        if self.has_file() {
            self.path.clone()
        } else {
            without_secret(&self.city_path()).to_owned()
        }
    }

    pub(super) fn error_in(&self, part: String, cause: impl ToString) -> FileError {
        FileError::at(self.origin(), Place::Part(part), cause)
    }

    fn resolve(&self, name: &str) -> PathBuf {
        named_beside(&self.path, name)
    }
}
