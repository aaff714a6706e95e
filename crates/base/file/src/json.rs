//! Parses JSON, with the place of a fault.

use std::path::Path;

use serde::de::DeserializeOwned;
use serde_json::error::Category;

use crate::{FileError, Place};

/// Parses a JSON text; `path` is for the error.
pub fn parse_json<T: DeserializeOwned>(text: &str, path: &Path) -> Result<T, FileError> {
    serde_json::from_str(text).map_err(|fault| {
        let message = fault.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let cause = match fault.classify() {
            Category::Eof => format!("the file ends too soon ({cause})"),
            _ if cause.starts_with("recursion limit") => "this is nested too deeply".into(),
            Category::Syntax => format!("this is not valid JSON ({cause})"),
            _ => cause.into(),
        };
        FileError::at(path, Place::Column(fault.line(), fault.column().max(1)), cause)
    })
}
