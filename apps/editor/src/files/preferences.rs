//! What the editor remembers from one start to the next.

use std::path::{Path, PathBuf};

use flaneur_plan::AtomicFile;
use serde::{Deserialize, Serialize};

use super::Files;

const FILE: &str = "preferences.json";
const MOST_RECENT: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    /// The latest first.
    pub recent: Vec<PathBuf>,
    /// `None` follows the desktop.
    pub dark: Option<bool>,
    /// What others see in a shared city; `None` is the name of the account.
    pub name: Option<String>,
}

impl Preferences {
    /// A missing or damaged file gives the defaults.
    pub(super) fn load(folder: &Path) -> Self {
        let bytes = std::fs::read(folder.join(FILE)).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }
}

impl Files {
    /// The file is read again first, since another window may have written it.
    pub fn change_preferences(&mut self, change: impl FnOnce(&mut Preferences)) {
        if let Some(folder) = self.state_folder.as_ref().filter(|it| it.join(FILE).exists()) {
            self.preferences = Preferences::load(folder);
        }
        change(&mut self.preferences);
        if let (Some(folder), Ok(text)) =
            (&self.state_folder, serde_json::to_vec_pretty(&self.preferences))
        {
            // Where they cannot be kept they last for this run, which is no reason to interrupt.
            let _ = std::fs::create_dir_all(folder)
                .map(|()| AtomicFile::write_whole(&folder.join(FILE), &text));
        }
    }

    pub(super) fn remember(&mut self, path: &Path) {
        let Some(path) = std::path::absolute(path).ok().filter(|path| path.is_file()) else {
            return;
        };
        self.change_preferences(|Preferences { recent, .. }| {
            recent.retain(|other| *other != path);
            recent.insert(0, path);
            recent.truncate(MOST_RECENT);
        });
    }
}
