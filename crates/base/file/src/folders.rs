//! The folder in which Flaneur keeps a user's state.

use std::path::PathBuf;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

/// The folder for preferences, autosaves and the stores of shared cities. It may not exist yet.
///
/// It is `flaneur` under `$XDG_STATE_HOME` on any system, or else under `~/.local/state`,
/// `~/Library/Application Support` or `%LOCALAPPDATA%`. `None` if the user has no home folder.
pub fn state_folder() -> Option<PathBuf> {
    let native = || {
        let system = choose_native_strategy().ok()?;
        // Only XDG has a state folder. On Windows the data folder roams, and the cache is local.
        let local_data = if cfg!(windows) { system.cache_dir() } else { system.data_dir() };
        Some(system.state_dir().unwrap_or(local_data))
    };
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    Some(chosen.filter(|it| it.is_absolute()).or_else(native)?.join("flaneur"))
}
