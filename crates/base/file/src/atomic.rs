//! Atomic writes: a file is either replaced completely or left as it was.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use crate::FileError;
use crate::temp_file::{self, TempFile};

/// A file that is being written under a temporary name. [`AtomicFile::commit`] renames it. If it is
/// dropped first, it is removed and any existing file is untouched.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// `None` when writing directly to a pipe or a device.
    temp_file: Option<TempFile>,
}

impl AtomicFile {
    /// Starts writing the file that will be at `path`.
    pub fn create(path: &Path) -> Result<Self, FileError> {
        let (file, temp_file) = open(path).map_err(|cause| FileError::io(path, &cause))?;
        Ok(Self {
            path: path.to_owned(),
            writer: BufWriter::with_capacity(1 << 16, file),
            temp_file,
        })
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

    /// Syncs the file to disk and renames it.
    pub fn commit(self) -> Result<(), FileError> {
        Self::commit_all([Ok(self)])
    }

    /// Commits files that belong together, in order. None is renamed until all are on disk.
    pub fn commit_all(
        files: impl IntoIterator<Item = Result<Self, FileError>>,
    ) -> Result<(), FileError> {
        let mut whole = Vec::new();
        for file in files {
            let Self { path, writer, temp_file } = file?;
            let failed = |cause| FileError::io(&path, &cause);
            let file = writer.into_inner().map_err(|it| failed(it.into_error()))?;
            if let Some(temp_file) = temp_file {
                file.sync_all().map_err(failed)?;
                whole.push((path, temp_file));
            }
        }
        TempFile::rename_all(&whole).map_err(|(path, cause)| FileError::io(path, &cause))
    }

    /// Removes this process's uncommitted files, and calls `exit` while other writers are blocked.
    /// Use it in a Ctrl+C handler.
    pub fn abandon_all(exit: impl FnOnce()) {
        temp_file::remove_all(exit);
    }
}

fn open(path: &Path) -> io::Result<(File, Option<TempFile>)> {
    let existing = std::fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    // Replace the target of a symbolic link, not the link itself.
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let (file, temp_file) = TempFile::beside(target)?;
    if let Some(existing) = existing {
        if existing.permissions().readonly() {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        file.set_permissions(existing.permissions())?;
    }
    Ok((file, Some(temp_file)))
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

    #[test]
    fn of_files_that_belong_together_none_is_replaced_if_one_fails() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("town.bin");
        AtomicFile::write_whole(&path, b"old").unwrap();
        let files = [&path, &folder.path().join("none/town.gltf")].map(|it| AtomicFile::create(it));
        assert!(AtomicFile::commit_all(files).is_err());
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
