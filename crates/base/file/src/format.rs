//! Version checks for Flaneur's stored formats, and reading and writing those that are RON.

use std::path::Path;

use ron::error::{Position, SpannedError};
use ron::extensions::Extensions;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{FileError, Place, outermost_fields};

/// A stored format's name and current version. Every version from 1 to the current one is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StoredFormat {
    name: &'static str,
    version: u32,
}

impl StoredFormat {
    /// `name` is what messages call such a file, for example `height map`.
    pub const fn new(name: &'static str, version: u32) -> Self {
        Self { name, version }
    }

    /// The version that is written.
    pub const fn version(self) -> u32 {
        self.version
    }

    /// Fails if this program cannot read version `found`.
    pub fn check_version(self, found: u64) -> Result<(), String> {
        let Self { name, version } = self;
        let advice = match found {
            0 => "versions begin at 1",
            _ if found > version.into() => "open it with a newer Flaneur",
            _ => return Ok(()),
        };
        Err(format!(
            "the {name} has format version {found}, and this Flaneur reads up to {version}; {advice}"
        ))
    }

    /// Fails if the outermost `version` field of a RON or JSON text is unknown. Call it before
    /// parsing, which would otherwise blame a field that a newer version added. `path` is for the
    /// error.
    pub fn check_version_in_text(self, text: &str, path: &Path) -> Result<(), FileError> {
        let Some((_, at)) = outermost_fields(text).find(|(name, _)| *name == "version") else {
            return Ok(());
        };
        let digits = text[at..].split(|letter: char| !letter.is_ascii_digit()).next();
        // If the version is not a number, the parser reports it.
        let Some(found) = digits.and_then(|digits| digits.parse().ok()) else { return Ok(()) };
        self.check_version(found)
            .map_err(|cause| FileError::at(path, Place::in_text(text, at), cause))
    }

    /// Parses a RON text of a known version; `path` is for the error.
    pub fn parse_ron<T: DeserializeOwned>(self, text: &str, path: &Path) -> Result<T, FileError> {
        self.check_version_in_text(text, path)?;
        let parsed = ron_options().from_str(text);
        parsed.map_err(|fault| {
            FileError::at(path, place_of(text, &fault), self.explain(text, &fault))
        })
    }

    /// A value as RON text. Parts nested up to `line_depth` get a line each.
    pub fn to_ron(self, value: &impl Serialize, line_depth: usize) -> Result<String, String> {
        let layout =
            ron::ser::PrettyConfig::new().depth_limit(line_depth).new_line("\n").indentor("  ");
        let text = ron_options().to_string_pretty(value, layout);
        Ok(text.map_err(|cause| format!("the {} cannot be written: {cause}", self.name))? + "\n")
    }

    fn explain(self, text: &str, fault: &SpannedError) -> String {
        let (end, whole) = (fault.span.end, text.trim_end());
        let is_at_the_end = match Place::in_text(whole, whole.len()) {
            Place::Column(line, column) => (end.line, end.col) >= (line, column),
            _ => false,
        };
        let has_begun = text[..offset_of(text, end)].contains('(');
        match &fault.code {
            ron::Error::ExpectedNamedStructLike(_)
            | ron::Error::ExpectedDifferentStructName { .. }
                if !has_begun =>
            {
                format!(
                    "this is not a {}, which begins with `(version: {},`",
                    self.name, self.version
                )
            }
            ron::Error::ExpectedStringEnd => {
                "the file ends too soon, in a string that begins here".into()
            }
            ron::Error::ExceededRecursionLimit => "this is nested too deeply".into(),
            ron::Error::Message(cause) => cause.clone(),
            _ if text[offset_of(text, end)..].starts_with(['“', '”', '„']) => {
                "this is a typographic quotation mark; write a plain one: \"".into()
            }
            code if is_at_the_end && !is_closed(whole) => {
                format!("the file ends too soon ({code})")
            }
            code => code.to_string(),
        }
    }
}

fn ron_options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions)
}

fn is_closed(text: &str) -> bool {
    text.ends_with(')') && text.matches('(').count() <= text.matches(')').count()
}

fn offset_of(text: &str, Position { line, col }: Position) -> usize {
    let start: usize = text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
    start + text[start..].chars().take(col.saturating_sub(1)).map(char::len_utf8).sum::<usize>()
}

fn place_of(text: &str, fault: &SpannedError) -> Place {
    let end = fault.span.end;
    if !matches!(fault.code, ron::Error::Message(_)) {
        return Place::Column(end.line, end.col);
    }
    // Validation runs after the parser has passed the value and the white space after it.
    Place::in_text(text, text[..offset_of(text, end)].trim_end().len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, serde::Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Note {
        version: u32,
        words: String,
    }

    fn parse(text: &str) -> Result<(u32, String), String> {
        let parsed = StoredFormat::new("note", 2).parse_ron::<Note>(text, Path::new("a.ron"));
        parsed.map(|it| (it.version, it.words)).map_err(|fault| fault.to_string())
    }

    #[test]
    fn older_versions_are_read_and_a_newer_one_is_refused_wherever_it_is_stated() {
        assert_eq!(parse("(version: 1, words: \"a\")"), Ok((1, "a".into())));
        assert_eq!(
            parse("(novelty: (version: 1),\n version: 3)").unwrap_err(),
            "a.ron: line 2, column 11: the note has format version 3, and this Flaneur reads up to 2; open it with a newer Flaneur"
        );
    }

    #[test]
    fn the_usual_slips_are_named() {
        for (text, cause) in [
            ("{\"version\": 1}", "this is not a note"),
            ("(version: 1, words: “a”)", "typographic quotation mark"),
            ("(version: 1, words: \"a\"", "ends too soon"),
            ("(version: 1)", "`words`"),
        ] {
            let message = parse(text).unwrap_err();
            assert!(message.contains(cause), "{message}");
        }
    }
}
