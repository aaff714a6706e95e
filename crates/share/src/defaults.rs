//! The default store of a hosted city, and the default name of a user.

use std::path::{Path, PathBuf};

/// The default store of a city, under [`flaneur_file::state_folder`]. Its name is made from the
/// absolute path of the city's file.
pub fn default_store(city: &Path, state_folder: &Path) -> PathBuf {
    let whole = city.canonicalize().unwrap_or_else(|_| city.to_owned());
    let stem = whole
        .file_prefix()
        .unwrap_or_default()
        .to_string_lossy()
        .replace(|it: char| !it.is_alphanumeric(), "_");
    let hash = blake3::hash(whole.as_os_str().as_encoded_bytes()).to_hex();
    state_folder.join("shared").join(format!("{stem}-{}", &hash[..12]))
}

/// The user's login name, or "Guest".
pub fn default_user_name() -> String {
    ["USER", "USERNAME"]
        .into_iter()
        .find_map(|it| std::env::var(it).ok())
        .unwrap_or_else(|| "Guest".into())
}
