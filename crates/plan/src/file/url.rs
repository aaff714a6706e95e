//! The URL of a shared city, which is given wherever a file's name is.

use std::path::Path;

/// The URL that a name is, if it is one of a shared city.
pub fn as_url(name: &Path) -> Option<&str> {
    name.to_str().filter(|text| text.starts_with("ws://") || text.starts_with("wss://"))
}

/// A name as messages and reports may show it: a URL up to its host, and a file's whole.
pub fn without_secret(name: &Path) -> &Path {
    let end = |url: &str| Some(url.match_indices('/').nth(2)?.0);
    as_url(name).and_then(|url| Some(Path::new(&url[..end(url)?]))).unwrap_or(name)
}
