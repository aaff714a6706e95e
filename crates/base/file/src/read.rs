//! Reads a file whole, as bytes or as text.

use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use crate::{FileError, Place};

/// The largest file that is read: a dozen times the map of a large city.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// The largest table: some ten million rows, each of which is held as its cells.
const MAX_TABLE_BYTES: u64 = 256 << 20;

/// The bytes of a file, which must not be empty or over 2 GiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    read_at_most(path, MAX_FILE_BYTES)
}

/// The text of a file; see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode_text(&read_bytes(path)?, path)
}

/// The text of a CSV file, which must not be over 256 MiB.
pub fn read_table(path: &Path) -> Result<String, FileError> {
    let bytes = read_at_most(path, MAX_TABLE_BYTES)?;
    if bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(b"\xd0\xcf\x11\xe0") {
        return Err(FileError::new(path, "this is a workbook; save its sheet as CSV"));
    }
    Ok(decode_text(&bytes, path)?.replace('\u{a0}', " "))
}

fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>, FileError> {
    let refused = |cause: std::io::Error| FileError::io(path, &cause);
    let too_large =
        || FileError::new(path, format!("the file is over the limit of {} MiB", most >> 20));
    let file = std::fs::File::open(path).map_err(refused)?;
    let size = file.metadata().map_err(refused)?.len();
    if size > most {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize).map_err(|cause| refused(cause.into()))?;
    match file.take(most + 1).read_to_end(&mut bytes).map_err(refused)? as u64 {
        0 => Err(FileError::at(path, Place::Byte(0), "the file is empty")),
        read if read > most => Err(too_large()),
        _ => Ok(bytes),
    }
}

/// Decodes UTF-8 or UTF-16, with or without a byte order mark, or else Windows-1252, and has every
/// line end in `\n`. `path` is for the error, which comes if the bytes are not text or are only
/// white space.
pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let (encoding, mark) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess_encoding(bytes), 0));
    let body = &bytes[mark..];
    let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(body) else {
        let at = if encoding == UTF_8 { Encoding::utf8_valid_up_to(body) } else { 0 };
        let cause = format!("the text is cut off or is not valid {}", encoding.name());
        return Err(FileError::at(path, Place::Byte((mark + at) as u64), cause));
    };
    // Old Windows programs end a file with Ctrl+Z, and a file that is saved twice may get two marks.
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\u{1a}');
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
    Ok(with_line_feeds(text))
}

/// Any run of carriage returns before a line feed is one line end, and each other is one too.
fn with_line_feeds(text: &str) -> String {
    let (mut plain, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(at) = rest.find('\r') {
        let after = rest[at..].trim_start_matches('\r');
        let ends = if after.starts_with('\n') { 0 } else { rest.len() - at - after.len() };
        plain.push_str(&rest[..at]);
        plain.extend(std::iter::repeat_n('\n', ends));
        rest = after;
    }
    plain + rest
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
    fn lines_end_the_same_whichever_system_saved_them() {
        for text in ["a\n\nb\n", "a\r\n\r\nb\r\n", "a\r\rb\r", "a\r\r\n\nb\r\u{1a}"] {
            assert_eq!(decode_text(text.as_bytes(), Path::new("a")).unwrap(), "a\n\nb\n");
        }
    }

    #[test]
    fn a_picture_is_not_text() {
        let error = decode_text(b"\x89PNG\r\n\x1a\n\0\0\0\r", Path::new("a.ron")).unwrap_err();
        assert!(error.to_string().ends_with("binary data where text was expected"));
    }
}
