//! The temporary files of atomic writes. They are listed globally, because a process that is ended
//! by a signal runs no destructors.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A file that is removed when this is dropped, unless it has replaced its target.
#[derive(Debug)]
pub(crate) struct TempFile {
    path: PathBuf,
    target: PathBuf,
}

impl TempFile {
    /// Creates a temporary file in the folder of `target`.
    pub fn beside(target: PathBuf) -> io::Result<(File, Self)> {
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut unfinished = unfinished();
        let made = tempfile::Builder::new()
            .prefix(".flaneur-")
            .make_in(folder, |name| File::create_new(name))?;
        let (file, path) = made.keep().map_err(|refusal| refusal.error)?;
        unfinished.insert(path.clone());
        Ok((file, Self { path, target }))
    }

    /// Renames each file to its target, with no [`remove_all`] in between. An error carries the
    /// path that was paired with the failing file.
    pub fn rename_all(files: &[(PathBuf, Self)]) -> Result<(), (&Path, io::Error)> {
        let mut unfinished = unfinished();
        for (name, Self { path, target }) in files {
            std::fs::rename(path, target).map_err(|cause| (name.as_path(), cause))?;
            unfinished.remove(path);
        }
        Ok(())
    }
}

impl Drop for TempFile {
    fn drop(&mut self) {
        let mut unfinished = unfinished();
        if unfinished.remove(&self.path) {
            _ = std::fs::remove_file(&self.path);
        }
    }
}

/// Removes every temporary file, and calls `then` before another can be created or renamed.
pub(crate) fn remove_all(then: impl FnOnce()) {
    let mut unfinished = unfinished();
    for path in std::mem::take(&mut *unfinished) {
        _ = std::fs::remove_file(path);
    }
    then();
}
