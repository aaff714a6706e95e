//! A scenario's RON or JSON file.

use std::path::{Path, PathBuf};

use flaneur_plan::{AtomicFile, FileError, Place, as_url, read_text, without_secret};
use ron::extensions::Extensions;

use super::{Scenario, table};

fn ron_options() -> ron::Options {
    ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted))
}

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
        const TELLTALES: [&str; 6] = ["city", "sources", "events", "people", "table", "traffic"];
        (has_extension(path, "ron") || has_extension(path, "json"))
            && read_text(path).is_ok_and(|text| {
                let fields = outermost_words(&text);
                let has = |field: &&str| fields.contains(field);
                TELLTALES.iter().any(has) && !["features", "elements"].iter().any(has)
            })
    }

    /// Reads a scenario and its table, and applies `overrides`, each of the form `key=value`.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, FileError> {
        Self::from_text(&read_text(path)?, path)?.with(overrides)
    }

    /// Parses a scenario, as JSON if `path` ends so, without reading its table or checking it.
    pub fn from_text(text: &str, path: &Path) -> Result<Self, FileError> {
        let at =
            |line, column, cause: String| FileError::at(path, Place::Column(line, column), cause);
        let scenario: Self = if has_extension(path, "json") {
            serde_json::from_str(text).map_err(|fault| {
                let place = format!(" at line {} column {}", fault.line(), fault.column());
                at(fault.line(), fault.column(), fault.to_string().replace(&place, ""))
            })?
        } else {
            ron_options().from_str(text).map_err(|fault| {
                at(fault.span.end.line, fault.span.end.col, fault.code.to_string())
            })?
        };
        Ok(Self { path: path.to_owned(), ..scenario })
    }

    /// The same with some fields overridden, checked, and with its table read.
    pub fn with(&self, overrides: &[String]) -> Result<Self, FileError> {
        let mut scenario = self.overridden(overrides)?;
        scenario.check().map_err(|(part, cause)| scenario.fault(part, cause))?;
        scenario.rows = match &scenario.table {
            Some(name) => table::read(&scenario.beside(name), &scenario)?,
            None => Vec::new(),
        };
        Ok(scenario)
    }

    /// The scenario as its RON file holds it.
    pub fn to_ron(&self) -> String {
        /// Down to here values get a line each: a source does, its fields do not.
        const LINE_DEPTH: usize = 2;
        let layout =
            ron::ser::PrettyConfig::new().depth_limit(LINE_DEPTH).new_line("\n").indentor("  ");
        ron_options().to_string_pretty(self, layout).unwrap_or_default() + "\n"
    }

    /// Writes it atomically, as JSON if `path` ends so. One that could not be read back is refused.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        self.check().map_err(|(part, cause)| FileError::at(path, Place::Part(part), cause))?;
        let text = if has_extension(path, "json") {
            serde_json::to_string_pretty(self).map_err(|cause| FileError::new(path, cause))? + "\n"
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
        self.path.parent().unwrap_or(Path::new("")).join(name)
    }
}

/// The names of the fields just inside the outermost brackets of a RON or JSON text.
fn outermost_words(text: &str) -> Vec<&str> {
    let (mut words, mut depth, mut rest) = (Vec::new(), 0, text);
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '"' => quoted_length(rest),
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if rest.starts_with("/*") => rest.find("*/").map_or(rest.len(), |end| end + 2),
            'a'..='z' => {
                rest.find(|it: char| !it.is_ascii_alphanumeric() && it != '_').unwrap_or(rest.len())
            }
            _ => first.len_utf8(),
        };
        depth += i32::from("([{".contains(first)) - i32::from(")]}".contains(first));
        let word;
        (word, rest) = rest.split_at(length);
        if depth == 1 && rest.trim_start().starts_with(':') {
            words.push(word.trim_matches('"'));
        }
    }
    words
}

fn quoted_length(text: &str) -> usize {
    let mut is_escaped = false;
    let closing = text.bytes().skip(1).position(|byte| {
        let closes = byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        closes
    });
    closing.map_or(text.len(), |at| at + 2)
}
