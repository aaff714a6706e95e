//! File names, and the URLs of shared cities, which are accepted in place of a file name.

use std::path::{Path, PathBuf};

/// Whether a path has one of the file extensions, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// Resolves `name` relative to the folder of `file`. A name written on Windows may have
/// backslashes.
pub fn named_beside(file: &Path, name: &str) -> PathBuf {
    let folder = file.parent().unwrap_or(Path::new(""));
    let as_written = folder.join(name);
    if as_written.exists() { as_written } else { folder.join(name.replace('\\', "/")) }
}

/// The name as a URL, if it is the `ws://` or `wss://` URL of a shared city.
pub fn as_url(name: &Path) -> Option<&str> {
    name.to_str().filter(|text| text.starts_with("ws://") || text.starts_with("wss://"))
}

/// A name that is safe to show. A URL is cut after its host, because its path may hold a secret.
pub fn without_secret(name: &Path) -> &Path {
    let end = |url: &str| Some(url.match_indices('/').nth(2)?.0);
    as_url(name).and_then(|url| Some(Path::new(&url[..end(url)?]))).unwrap_or(name)
}
