//! Stops an output from overwriting a plan, scenario or floor scene that has the same file
//! extension.

use std::path::Path;

use crate::{FileError, has_extension, outermost_fields, read_text};

/// Fails if the file at `path` is a plan, a scenario or a floor scene. It recognises them by their
/// outermost fields, even if they are faulty or newer than this program.
pub fn refuse_to_replace_document(path: &Path) -> Result<(), FileError> {
    if !path.is_file() || !has_extension(path, &["ron", "json", "geojson"]) {
        return Ok(());
    }
    let text = read_text(path).unwrap_or_default();
    let fields: Vec<&str> = outermost_fields(&text).map(|(name, _)| name).collect();
    let has = |name| fields.contains(&name);
    let kind = if has("city") {
        "a scenario"
    } else if has("units") && has("features") {
        "a floor scene"
    } else if has_extension(path, &["ron"])
        && !has("model_version")
        && (has("version") || has("elements"))
    {
        "a plan"
    } else {
        return Ok(());
    };
    let cause = format!("this is {kind}, which the output would destroy; choose another name");
    Err(FileError::new(path, cause))
}

/// Fails if `output` and `input` are the same existing file, by whatever paths.
pub fn refuse_to_replace_input(output: &Path, input: &Path) -> Result<(), FileError> {
    match (output.canonicalize(), input.canonicalize()) {
        (Ok(a), Ok(b)) if a == b => {
            Err(FileError::new(output, "the output would replace the input; choose another name"))
        }
        _ => Ok(()),
    }
}
