//! Reads a file whole, as bytes or as text.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::{FileError, Place};

/// The largest file that is read: a dozen times the map of a large city.
const MAX_FILE_BYTES: u64 = 2 << 30;

/// The bytes of a file, which must not be empty or over 2 GiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let refused = |cause: std::io::Error| FileError::io(path, &cause);
    let too_large = || FileError::new(path, "the file is over the limit of 2 GiB");
    let file = std::fs::File::open(path).map_err(refused)?;
    let size = file.metadata().map_err(refused)?.len();
    if size > MAX_FILE_BYTES {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(size as usize);
    match file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).map_err(refused)? as u64 {
        0 => Err(FileError::at(path, Place::Byte(0), "the file is empty")),
        read if read > MAX_FILE_BYTES => Err(too_large()),
        _ => Ok(bytes),
    }
}

/// The text of a file; see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode_text(&read_bytes(path)?, path)
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252. `path` is for
/// the error, which comes if the bytes are not text or are only white space.
pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let body = &bytes[mark..];
    let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(body) else {
        let at = if encoding == UTF_8 { Encoding::utf8_valid_up_to(body) } else { 0 };
        let cause = format!("the text is cut off or is not valid {}", encoding.name());
        return Err(FileError::at(path, Place::Byte((mark + at) as u64), cause));
    };
    // Old Windows programs end a file with Ctrl+Z.
    let text = text.trim_end_matches('\u{1a}');
    if let Some(at) = text.bytes().position(|byte| byte < b'\t') {
        return Err(FileError::at(
            path,
            Place::Byte(at as u64),
            "binary data where text was expected",
        ));
    }
    if text.trim().is_empty() {
        return Err(FileError::at(path, Place::Line(1), "the file is empty"));
    }
    Ok(text.to_owned())
}

fn guess_encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=255, 0, 1..=255, 0, ..] => UTF_16LE,
        [0, 1..=255, 0, 1..=255, ..] => UTF_16BE,
        _ => match std::str::from_utf8(bytes) {
            // One good multi-byte letter shows that a later fault is damage, not another encoding.
            Err(fault) if bytes[..fault.valid_up_to()].is_ascii() => WINDOWS_1252,
            _ => UTF_8,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_in_each_encoding_that_windows_saves() {
        let wide: Vec<u8> = "Straße".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let marked = [&[0xff, 0xfe], &wide[..]].concat();
        for bytes in ["\u{feff}Straße".as_bytes(), b"Stra\xdfe", &wide, &marked] {
            assert_eq!(decode_text(bytes, Path::new("a")).unwrap(), "Straße");
        }
    }

    #[test]
    fn a_picture_is_not_text() {
        let error = decode_text(b"\x89PNG\r\n\x1a\n\0\0\0\r", Path::new("a.ron")).unwrap_err();
        assert!(error.to_string().ends_with("binary data where text was expected"));
    }
}
