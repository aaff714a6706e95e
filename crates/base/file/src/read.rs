//! Reads a file whole, as bytes or as text.

use std::io::Read;
use std::path::Path;

use chardet::DetectOptions;
use chardet::codecs::decode_to_utf8_lossy;

use crate::{FileError, Place};

/// The largest file that is read: a dozen times the map of a large city.
const MAX_FILE_BYTES: u64 = 2 << 30;
/// The encodings that a text file may have, by `chardet`'s names for them.
const ENCODINGS: [&str; 7] =
    ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"];

/// The bytes of a file, which must not be empty or over 2 GiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    read_at_most(path, MAX_FILE_BYTES)
}

/// The text of a file; see [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    decode_text(&read_bytes(path)?, path)
}

/// The bytes of a file, which must not be empty or longer than `most` bytes.
pub(crate) fn read_at_most(path: &Path, most: u64) -> Result<Vec<u8>, FileError> {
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

/// Decodes UTF-8, UTF-16 or Windows-1252, with or without a byte order mark, and converts every
/// line end to `\n`. Fails if the bytes are not text or are only white space; `path` is for the
/// error.
pub fn decode_text(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let utf8 = to_utf8(bytes);
    let refused = |at: usize, cause| FileError::at(path, Place::Byte(at as u64), cause);
    let utf8 = without_padding(&utf8);
    if let Some(at) = utf8.iter().position(|&byte| byte < b'\t') {
        return Err(refused(at, "binary data where text was expected"));
    }
    let text = str::from_utf8(utf8).map_err(|fault| {
        refused(fault.valid_up_to(), "the text is cut off or is not valid UTF-8")
    })?;
    // A file that is saved twice may get two byte order marks.
    let text = text.trim_start_matches('\u{feff}');
    if text.trim().is_empty() {
        return Err(FileError::at(path, Place::Line(1), "the file is empty"));
    }
    Ok(with_line_feeds(text))
}

/// The bytes less the Ctrl+Z or NULs with which old programs end a file.
fn without_padding(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.iter().rposition(|byte| !b"\x1a\0".contains(byte)).map_or(0, |last| last + 1)]
}

/// Transcodes text with `chardet`. It names no encoding for what it takes to be binary, which
/// includes any text that starts with "BM" or "MZ". Such bytes are returned unchanged.
fn to_utf8(bytes: &[u8]) -> Vec<u8> {
    let options = DetectOptions {
        include_encodings: Some(ENCODINGS.map(String::from).into()),
        max_bytes: bytes.len(),
        compat_names: false,
        ..DetectOptions::default()
    };
    let detected =
        chardet::detect_with(without_padding(bytes), &options).ok().and_then(|it| it.encoding);
    detected.and_then(|it| decode_to_utf8_lossy(bytes, &it)).unwrap_or_else(|| bytes.to_vec())
}

/// Converts line ends. Carriage returns before a line feed are dropped, and any other becomes one.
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_the_same_in_each_encoding_that_windows_saves() {
        let wide: Vec<u8> = "Straße".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let marked = [&[0xff, 0xfe], &wide[..]].concat();
        for bytes in ["\u{feff}Straße".as_bytes(), b"Stra\xdfe", b"Stra\xdfe\x1a", &wide, &marked]
        {
            assert_eq!(decode_text(bytes, Path::new("a")).unwrap(), "Straße");
        }
    }

    #[test]
    fn one_or_two_accents_are_read_rightly_in_a_short_file_and_at_the_end_of_a_long_one() {
        let long = "north,south,12\n".repeat(100_000);
        for word in ["é", "Café", "Åre", "São João", "Peñíscola", "Þór", "10 m²", "1\u{a0}200"]
        {
            for text in
                [word.to_owned(), format!("from,to\n{word},Park\n"), format!("{long}{word}\n")]
            {
                let windows_1252: Vec<u8> = text.chars().map(|it| it as u8).collect();
                let marked = format!("\u{feff}{text}");
                let [little, big] = [u16::to_le_bytes, u16::to_be_bytes]
                    .map(|order| marked.encode_utf16().flat_map(order).collect::<Vec<u8>>());
                for bytes in [text.as_bytes(), marked.as_bytes(), &windows_1252, &little, &big] {
                    assert!(decode_text(bytes, Path::new("a")).unwrap() == text, "{word}");
                }
            }
        }
    }

    #[test]
    fn utf_8_that_starts_like_a_binary_format_keeps_its_accents() {
        for text in ["BMVI Zählung\n", "MZ;Süd;3\n", "OTTO-Straße\n", "ID3,Café\n"] {
            assert_eq!(decode_text(text.as_bytes(), Path::new("a")).unwrap(), text);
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
