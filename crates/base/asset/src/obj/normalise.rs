//! Normalises the OBJ and MTL files of scripts, scanners and old exporters to the form that `tobj`
//! reads. Each statement stays on its line, so that errors can name the line.

use std::borrow::Cow;
use std::path::Path;

use flaneur_file::{FileError, Place, decode_text};

/// The geometry and material statements of an OBJ file.
pub(super) fn geometry(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let mut output = String::with_capacity(bytes.len());
    for (number, line) in (1..).zip(text(bytes, path)?.lines()) {
        let (keyword, rest) = statement(line);
        match &*keyword {
            // A weight or a colour may follow the three coordinates.
            "v" | "vn" => push_numbers(&mut output, &keyword, words(rest).take(3)),
            "vt" => push_numbers(&mut output, "vt", words(rest).chain(["0"]).take(2)),
            "f" if words(rest).nth(2).is_none() => {
                let cause = "a face has fewer than three corners; the file may be cut off";
                return Err(FileError::at(path, Place::Line(number), cause));
            }
            "f" => push_numbers(&mut output, "f", words(rest)),
            "usemtl" if rest.is_empty() => output.push_str("usemtl none"),
            "o" | "g" | "mtllib" | "usemtl" => output.extend([&*keyword, " ", rest]),
            _ => {}
        }
        output.push('\n');
    }
    Ok(output)
}

/// The names, colours and textures of an MTL file. Other statements and all faults are ignored.
pub(super) fn library(bytes: &[u8]) -> String {
    let mut output = String::new();
    for line in text(bytes, Path::new("")).unwrap_or_default().lines() {
        let (keyword, rest) = statement(line);
        let is_colour = || words(rest).all(|word| flaneur_file::parse_number(word).is_some());
        match &*keyword {
            _ if words(rest).next().is_none() && keyword != "newmtl" => {}
            "newmtl" if !rest.is_empty() => output.extend(["newmtl ", rest]),
            "map_kd" => output.extend(["map_Kd ", rest]),
            // One number is a grey.
            "kd" if is_colour() => push_numbers(&mut output, "Kd", words(rest).cycle().take(3)),
            _ => {}
        }
        output.push('\n');
    }
    output
}

/// The file's text, with continued lines joined.
fn text(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    let text = decode_text(bytes, path)?;
    Ok(if text.contains("\\\n") { joined(&text) } else { text })
}

/// Joins each line that ends in a backslash with the next, and adds empty lines to keep the
/// numbering.
fn joined(text: &str) -> String {
    let (mut whole, mut taken) = (String::with_capacity(text.len()), 0);
    for line in text.lines() {
        taken += 1;
        match line.strip_suffix('\\').filter(|_| !line.contains('#')) {
            Some(start) => whole.extend([start, " "]),
            None => whole.extend([line, &"\n".repeat(std::mem::take(&mut taken))]),
        }
    }
    whole
}

/// A line's keyword in lower case, and the rest of it.
fn statement(line: &str) -> (Cow<'_, str>, &str) {
    let (keyword, rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
    let is_lower = !keyword.bytes().any(|byte| byte.is_ascii_uppercase());
    (if is_lower { keyword.into() } else { keyword.to_ascii_lowercase().into() }, rest.trim_start())
}

/// The words before a comment, without commas between them.
fn words(rest: &str) -> impl Iterator<Item = &str> + Clone {
    let values = rest.split_once('#').map_or(rest, |(values, _)| values);
    values.split_whitespace().map(|word| word.trim_end_matches(','))
}

fn push_numbers<'a>(output: &mut String, keyword: &str, words: impl Iterator<Item = &'a str>) {
    output.push_str(keyword);
    for word in words {
        output.push(' ');
        output.extend(word.chars().map(|letter| match letter {
            ',' => '.',
            '\u{2212}' => '-',
            letter => letter,
        }));
    }
}
