//! Writes a file so that it is either all new or as it was.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::FileError;

/// A file being written. It takes its name on [`AtomicFile::commit`]; dropped before that, it
/// leaves nothing behind, and whatever had the name is untouched.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The scratch file and the file that it replaces. A pipe or a device has neither.
    rename: Option<(TempPath, PathBuf)>,
}

impl AtomicFile {
    /// Begins the file that is to be at `path`.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let (file, rename) = open(path).map_err(|cause| FileError::io(path, &cause))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::with_capacity(1 << 16, file), rename })
    }

    /// Writes a whole file at once.
    pub fn write_whole(path: &Path, bytes: &[u8]) -> Result<(), FileError> {
        Self::write_with(path, |file| file.write_all(bytes))
    }

    /// Writes a whole file through a function.
    pub fn write_with(
        path: &Path,
        write: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> Result<(), FileError> {
        let mut file = Self::create(path)?;
        write(&mut file).map_err(|cause| FileError::io(path, &cause))?;
        file.commit()
    }

    /// The path that it will have.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Puts the file on the disk and gives it its name.
    pub fn commit(self) -> Result<(), FileError> {
        let Self { path, writer, rename } = self;
        let finish = || {
            let file = writer.into_inner().map_err(io::IntoInnerError::into_error)?;
            let Some((scratch, target)) = rename else {
                return Ok(());
            };
            file.sync_all()?;
            drop(file);
            scratch.persist(target).map_err(|refusal| refusal.error)
        };
        finish().map_err(|cause| FileError::io(path, &cause))
    }
}

fn open(path: &Path) -> io::Result<(File, Option<(TempPath, PathBuf)>)> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    // Through a symbolic link it is the file that is replaced, not the link.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let scratch = tempfile::Builder::new()
        .prefix(".flaneur-")
        .make_in(folder, |name| File::create_new(name))?;
    if let Some(existing) = existing {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        scratch.as_file().set_permissions(existing.permissions())?;
    }
    let (file, scratch) = scratch.into_parts();
    Ok((file, Some((scratch, target))))
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("town.ron");
        AtomicFile::write_whole(&path, b"old").unwrap();
        let failed = AtomicFile::write_with(&path, |file| {
            file.write_all(&[0; 1 << 20])?;
            Err(io::ErrorKind::StorageFull.into())
        });
        assert_eq!(failed.unwrap_err().cause, "the disk is full");
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
