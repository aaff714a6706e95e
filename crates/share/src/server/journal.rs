//! An append-only file of records, each of which is either complete or ignored.
//!
//! The first line names the format. Each record then has its length in four bytes, that length
//! inverted, eight bytes of its BLAKE3 hash, and its content.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use flaneur_file::{AtomicFile, FileError, Place, StoredFormat};

const MARK: &str = "flaneur journal ";
const FORMAT: StoredFormat = StoredFormat::new("journal", 1);
const HEADER_BYTES: usize = 16;

pub(super) struct Journal {
    path: PathBuf,
    file: File,
    unwritten: Vec<u8>,
    /// The file's size in bytes when it was created, and now.
    pub lengths: [usize; 2],
}

impl Journal {
    /// Reads the records of the journal at `path`, or `None` if there is no file. A last record
    /// that a crash cut short was never acknowledged, and is skipped.
    pub fn read(path: &Path) -> Result<Option<Vec<Vec<u8>>>, FileError> {
        let bytes = match std::fs::read(path) {
            Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|cause| FileError::io(path, &cause))?,
        };
        let line = bytes.split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
        let version = str::from_utf8(line)
            .ok()
            .and_then(|it| it.strip_prefix(MARK)?.trim().parse().ok())
            .ok_or_else(|| FileError::new(path, "this is not the journal of a shared city"))?;
        FORMAT.check_version(version).map_err(|cause| FileError::new(path, cause))?;
        let (mut records, mut rest) = (Vec::new(), &bytes[line.len()..]);
        while let Some(record) = first_record(rest) {
            records.push(record.to_vec());
            rest = &rest[HEADER_BYTES + record.len()..];
        }
        // A crash damages only the end, and never the first record, which is written atomically.
        if records.is_empty()
            || (1..rest.len()).any(|skipped| first_record(&rest[skipped..]).is_some())
        {
            let cause = "the journal is damaged; cut it off here to go on without the later edits, or remove it";
            return Err(FileError::at(path, Place::Byte((bytes.len() - rest.len()) as u64), cause));
        }
        Ok(Some(records))
    }

    /// Replaces the journal at `path`, atomically, with one of a single record.
    pub fn begin(path: &Path, record: &[u8]) -> Result<Self, FileError> {
        let mut bytes = format!("{MARK}{}\n", FORMAT.version()).into_bytes();
        append(&mut bytes, record);
        AtomicFile::write_whole(path, &bytes)?;
        sync_folder(path)?;
        let file =
            File::options().append(true).open(path).map_err(|cause| FileError::io(path, &cause))?;
        Ok(Self { path: path.to_owned(), file, unwritten: Vec::new(), lengths: [bytes.len(); 2] })
    }

    pub fn add(&mut self, record: &[u8]) {
        append(&mut self.unwritten, record);
    }

    /// Writes the added records, and returns once they are on disk.
    pub fn commit(&mut self) -> Result<(), FileError> {
        let bytes = std::mem::take(&mut self.unwritten);
        if bytes.is_empty() {
            return Ok(());
        }
        self.lengths[1] += bytes.len();
        let written = self.file.write_all(&bytes).and_then(|()| self.file.sync_data());
        written.map_err(|cause| FileError::io(&self.path, &cause))
    }
}

/// Flushes a file's directory entry to disk. Only Unix needs that, or supports it.
pub(super) fn sync_folder(file: &Path) -> Result<(), FileError> {
    let Some(folder) = file.parent().filter(|_| cfg!(unix)) else { return Ok(()) };
    File::open(folder).and_then(|it| it.sync_all()).map_err(|cause| FileError::io(folder, &cause))
}

fn append(bytes: &mut Vec<u8>, record: &[u8]) {
    let length = record.len() as u32;
    bytes.extend([length, !length].map(u32::to_le_bytes).as_flattened());
    bytes.extend(&blake3::hash(record).as_bytes()[..8]);
    bytes.extend(record);
}

fn first_record(bytes: &[u8]) -> Option<&[u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (inverted, rest) = rest.split_first_chunk()?;
    let (sum, rest) = rest.split_first_chunk::<8>()?;
    let length =
        Some(u32::from_le_bytes(*length)).filter(|&it| it == !u32::from_le_bytes(*inverted))?;
    rest.get(..length as usize).filter(|record| blake3::hash(record).as_bytes().starts_with(sum))
}
