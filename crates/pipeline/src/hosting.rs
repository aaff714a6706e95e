//! What hosting and joining a city need from this machine.

use std::path::{Path, PathBuf};

use flaneur_share::Hosting;

/// Where the system has programs keep what they remember for a user.
pub fn state_folder() -> Option<PathBuf> {
    let named = |variable: &str| {
        std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute())
    };
    let under_home =
        if cfg!(target_os = "macos") { "Library/Application Support" } else { ".local/state" };
    let base = named("XDG_STATE_HOME").or_else(|| named("LOCALAPPDATA"));
    Some(base.or_else(|| Some(std::env::home_dir()?.join(under_home)))?.join("flaneur"))
}

/// The usual store of a city under a [`state_folder`]. It is named for where the city's file is.
pub fn store_of(city: &Path, state_folder: &Path) -> PathBuf {
    let whole = city.canonicalize().unwrap_or_else(|_| city.to_owned());
    let stem = whole
        .file_prefix()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|it: char| !it.is_alphanumeric(), "_");
    let hash = blake3::hash(whole.as_os_str().as_encoded_bytes()).to_hex();
    state_folder.join("shared").join(format!("{stem}-{}", &hash[..12]))
}

/// The usual hosting, in which people also walk on placed meshes.
pub fn hosting(store: PathBuf) -> Hosting {
    let mut hosting = Hosting::new(store);
    hosting.finish = |city| crate::with_floors(city).map_err(|cause| cause.to_string());
    hosting
}

/// What the user is called, unless they say otherwise.
pub fn user_name() -> String {
    ["USER", "USERNAME"]
        .into_iter()
        .find_map(|it| std::env::var(it).ok())
        .unwrap_or_else(|| "Guest".into())
}
