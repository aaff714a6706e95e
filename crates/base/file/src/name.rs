//! The names of files, and the URL of a shared city, which is given wherever one is.

use std::path::{Path, PathBuf};

/// Whether a name has one of some endings, in any letter case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|own| extensions.iter().any(|it| own.eq_ignore_ascii_case(it)))
}

/// The file that another one names, from its own folder. A name that was written on Windows may
/// have backslashes.
pub fn named_beside(file: &Path, name: &str) -> PathBuf {
    let folder = file.parent().unwrap_or(Path::new(""));
    let as_written = folder.join(name);
    if as_written.exists() { as_written } else { folder.join(name.replace('\\', "/")) }
}

/// The URL that a name is, if it is one of a shared city.
pub fn as_url(name: &Path) -> Option<&str> {
    name.to_str().filter(|text| text.starts_with("ws://") || text.starts_with("wss://"))
}

/// A name as messages and reports may show it: a URL up to its host, and a file's whole.
pub fn without_secret(name: &Path) -> &Path {
    let end = |url: &str| Some(url.match_indices('/').nth(2)?.0);
    as_url(name).and_then(|url| Some(Path::new(&url[..end(url)?]))).unwrap_or(name)
}
