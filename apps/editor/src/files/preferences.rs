//! What the editor remembers from one start to the next.

use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError, StoredFormat, read_text};
use serde::{Deserialize, Serialize};

use super::Files;

const FILE: &str = "preferences.json";
const FORMAT: StoredFormat = StoredFormat::new("preferences file", 1);
const MAX_RECENT: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    version: u32,
    /// Recently opened files, the latest first.
    pub recent: Vec<PathBuf>,
    /// Whether the theme is dark. `None` follows the desktop.
    pub dark: Option<bool>,
    /// The user's name in a shared city. `None` is the login name.
    pub name: Option<String>,
}

impl Preferences {
    /// A missing or damaged file gives the defaults, and a newer one is refused.
    pub(super) fn load(folder: &Path) -> Result<Self, FileError> {
        let path = folder.join(FILE);
        let text = read_text(&path).unwrap_or_default();
        FORMAT.check_version_in_text(&text, &path)?;
        Ok(serde_json::from_str(&text).unwrap_or_default())
    }
}

impl Files {
    /// Changes the preferences and writes them. The file is read again first, because another
    /// window may have written it. A file from a newer Flaneur is not overwritten.
    pub fn change_preferences(&mut self, change: impl FnOnce(&mut Preferences)) {
        let mut folder = self.state_folder.as_ref();
        match folder.filter(|it| it.join(FILE).exists()).map(|it| Preferences::load(it)) {
            Some(Ok(stored)) => self.preferences = stored,
            Some(Err(_)) => folder = None,
            None => {}
        }
        change(&mut self.preferences);
        self.preferences.version = FORMAT.version();
        if let (Some(folder), Ok(text)) = (folder, serde_json::to_vec_pretty(&self.preferences)) {
            // If they cannot be written, they still last for this run, so the error is not shown.
            let _ = std::fs::create_dir_all(folder)
                .map(|()| AtomicFile::write_whole(&folder.join(FILE), &text));
        }
    }

    pub fn remember(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.is_file()) else {
            return;
        };
        self.change_preferences(|Preferences { recent, .. }| {
            recent.retain(|other| *other != path);
            recent.insert(0, path);
            recent.truncate(MAX_RECENT);
        });
    }
}
