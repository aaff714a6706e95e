//! Decompresses gzip, bzip2 and zip files, up to a limit.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};

use bzip2::bufread::MultiBzDecoder;
use flaneur_file::{FileError, Place, has_extension};
use flate2::bufread::MultiGzDecoder;
use zip::ZipArchive;

/// The most bytes that one file may unpack to, which is also the limit on a plain file.
const MAX_UNPACKED_BYTES: u64 = 2 << 30;
/// Maps expand by a factor of 5 to 30. A stream that expands by more than this factor is measured
/// before it is kept, so that refusing it takes little memory.
const SUSPECT_EXPANSION: u64 = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Compression {
    Gzip,
    Bzip2,
}

/// The content of a file. Parallel compressors write several streams, which are all read.
pub(crate) fn decompress<'a>(
    bytes: &'a [u8],
    compression: Option<Compression>,
    path: &Path,
) -> Result<Cow<'a, [u8]>, FileError> {
    let Some(compression) = compression else { return Ok(bytes.into()) };
    let unpack = |limit: u64, output: &mut dyn Write| {
        let mut rest = bytes;
        let size = match compression {
            Compression::Gzip => copy_at_most(MultiGzDecoder::new(&mut rest), limit, output),
            Compression::Bzip2 => copy_at_most(MultiBzDecoder::new(&mut rest), limit, output),
        };
        let place = Place::Byte((bytes.len() - rest.len()) as u64);
        size.map_err(|cause| FileError::at(path, place, cause))
    };
    let usual = (bytes.len() as u64 * SUSPECT_EXPANSION).min(MAX_UNPACKED_BYTES);
    let mut content = Vec::new();
    if unpack(usual, &mut content)? > usual {
        content = Vec::new();
        if unpack(MAX_UNPACKED_BYTES, &mut std::io::sink())? > MAX_UNPACKED_BYTES {
            return Err(too_large(path));
        }
        unpack(MAX_UNPACKED_BYTES, &mut content)?;
    }
    Ok(content.into())
}

/// The names of the files in a zip archive, or `None` if it cannot be opened.
pub(crate) fn names_in_zip(path: &Path) -> Option<Vec<PathBuf>> {
    let mut archive = ZipArchive::new(BufReader::new(File::open(path).ok()?)).ok()?;
    Some(
        (0..archive.len())
            .filter_map(|it| archive.by_index_raw(it).ok()?.enclosed_name())
            .collect(),
    )
}

/// The name and the content of each file in a zip archive that has one of the extensions.
pub(crate) fn unzip(
    bytes: &[u8],
    extensions: &[&str],
    path: &Path,
) -> Result<Vec<(PathBuf, Vec<u8>)>, FileError> {
    let damaged =
        |cause| FileError::new(path, format!("the archive is cut off or damaged ({cause})"));
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let (mut wanted, mut total) = (Vec::new(), 0_u64);
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(damaged)?;
        let name = entry.enclosed_name().unwrap_or_default();
        // macOS adds a hidden file of metadata for each file.
        let is_hidden = name.file_name().is_none_or(|it| it.as_encoded_bytes().starts_with(b"."));
        if !is_hidden && has_extension(&name, extensions) {
            total = total.saturating_add(entry.size());
            wanted.push((index, name, entry.size()));
        }
    }
    if total > MAX_UNPACKED_BYTES {
        return Err(too_large(path));
    }
    let mut files = Vec::new();
    for (index, name, stated) in wanted {
        let fail = |cause| FileError::at(path, Place::Part(name.display().to_string()), cause);
        let entry =
            archive.by_index(index).map_err(|it| fail(format!("cannot unpack it ({it})")))?;
        let mut content = Vec::new();
        if copy_at_most(entry, stated, &mut content).map_err(fail)? > stated {
            return Err(fail("it is damaged: it unpacks to more than its stated size".into()));
        }
        files.push((name, content));
    }
    Ok(files)
}

/// Returns the number of bytes that were copied, which is `limit + 1` if there are more.
fn copy_at_most(decoder: impl Read, limit: u64, output: &mut dyn Write) -> Result<u64, String> {
    std::io::copy(&mut decoder.take(limit + 1), output)
        .map_err(|cause| format!("the compressed data is cut off or damaged ({cause})"))
}

fn too_large(path: &Path) -> FileError {
    let limit = MAX_UNPACKED_BYTES >> 20;
    FileError::new(path, format!("the file unpacks to over the limit of {limit} MiB"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stream_that_expands_a_thousandfold_is_read_whole() {
        let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
        packed.write_all(&vec![b' '; 1 << 20]).unwrap();
        let packed = packed.finish().unwrap();
        assert!(packed.len() as u64 * SUSPECT_EXPANSION < 1 << 20);
        let content = decompress(&packed, Some(Compression::Gzip), Path::new("a.gz")).unwrap();
        assert!(content == vec![b' '; 1 << 20]);
    }
}
