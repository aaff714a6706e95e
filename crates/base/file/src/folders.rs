//! The folders in which Flaneur keeps a user's state and cache.

use std::path::PathBuf;

use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

/// The folder for preferences, autosaves and the stores of shared cities. It may not exist yet.
///
/// It is `flaneur` under `$XDG_STATE_HOME` on any system, or else under `~/.local/state`,
/// `~/Library/Application Support` or `%LOCALAPPDATA%`. `None` if the user has no home folder.
pub fn state_folder() -> Option<PathBuf> {
    let native = choose_native_strategy().ok().map(|system| {
        // Only XDG has a state folder. On Windows the data folder roams, and the cache is local.
        let local_data = if cfg!(windows) { system.cache_dir() } else { system.data_dir() };
        system.state_dir().unwrap_or(local_data)
    });
    own_folder("XDG_STATE_HOME", native)
}

/// The folder for files that can be made again. It may not exist yet.
///
/// It is `flaneur` under `$XDG_CACHE_HOME` on any system, or else under `~/.cache`,
/// `~/Library/Caches` or `%LOCALAPPDATA%`. `None` if the user has no home folder.
pub fn cache_folder() -> Option<PathBuf> {
    own_folder("XDG_CACHE_HOME", choose_native_strategy().ok().map(|system| system.cache_dir()))
}

fn own_folder(variable: &str, native: Option<PathBuf>) -> Option<PathBuf> {
    let chosen = std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute());
    Some(chosen.or(native)?.join("flaneur"))
}
