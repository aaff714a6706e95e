//! The plan's RON file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use ron::extensions::Extensions;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{AtomicFile, FileError, Place, read_text};
use crate::{Element, ElementId, Plan, Settings};

/// The version of the plan format that is written, and the newest that is read.
pub const FORMAT_VERSION: u32 = 1;

/// Down to here values get a line each: a road's points and lanes do, a point's x and y do not.
const LINE_DEPTH: usize = 4;
/// Ids stay exact as JSON numbers, and there is always a next one.
const MAX_ID: u64 = 1 << 52;

type Elements = BTreeMap<ElementId, Arc<Element>>;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Plan", deny_unknown_fields)]
struct Document {
    #[serde(deserialize_with = "known_version")]
    version: u32,
    #[serde(default, deserialize_with = "valid_settings")]
    settings: Settings,
    #[serde(default, deserialize_with = "valid_elements")]
    elements: Elements,
}

fn options() -> ron::Options {
    let extensions = Extensions::IMPLICIT_SOME | Extensions::UNWRAP_VARIANT_NEWTYPES;
    ron::Options::default().with_default_extension(extensions)
}

impl Plan {
    /// Reads a plan and the assets that it names.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let mut plan = Self::from_ron(&read_text(path)?, path)?;
        let folder = path.parent().unwrap_or(path);
        plan.assets_mut().try_for_each(|asset| asset.load(folder))?;
        Ok(plan)
    }

    /// Writes the plan atomically, after any of its assets that are not yet beside it.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        // What could not be opened again must not replace what can.
        let refuse =
            |part: String| move |cause: String| FileError::at(path, Place::Part(part), cause);
        self.settings.validate().map_err(refuse("settings".into()))?;
        for (id, element) in self.elements() {
            element.validate().map_err(refuse(format!("element {id}")))?;
        }
        let text = self.to_ron().map_err(|cause| FileError::new(path, cause))?;
        self.assets().try_for_each(|asset| asset.save(path.parent().unwrap_or(path)))?;
        AtomicFile::write_whole(path, text.as_bytes())
    }

    /// Parses a plan without reading its assets; `path` is for the error.
    pub fn from_ron(text: &str, path: &Path) -> Result<Self, FileError> {
        let document: Document = options()
            .from_str(text)
            .map_err(|fault| FileError::at(path, place_of(text, &fault), explain(text, &fault)))?;
        let Document { settings, mut elements, .. } = document;
        for element in elements.values_mut() {
            if let Element::Road(road) = Arc::make_mut(element)
                && road.lanes.is_empty()
            {
                road.lanes = road.class.usual_lanes(settings.driving_side);
            }
        }
        Ok(Self { settings, elements, own_ids: None })
    }

    /// The plan as its file holds it.
    pub fn to_ron(&self) -> Result<String, String> {
        let Self { settings, elements, .. } = self.clone();
        let document = Document { version: FORMAT_VERSION, settings, elements };
        let layout =
            ron::ser::PrettyConfig::new().depth_limit(LINE_DEPTH).new_line("\n").indentor("  ");
        let text =
            options().to_string_pretty(&document, layout).map_err(|cause| cause.to_string())?;
        Ok(text + "\n")
    }
}

fn place_of(text: &str, fault: &ron::error::SpannedError) -> Place {
    let ron::error::Position { line, col } = fault.span.end;
    if !matches!(fault.code, ron::Error::Message(_)) {
        return Place::Column(line, col);
    }
    // A value is judged once the parser has passed it and the white space after it.
    let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let passed: usize = text[line_start..].chars().take(col - 1).map(char::len_utf8).sum();
    Place::in_text(text, text[..line_start + passed].trim_end().len())
}

fn explain(text: &str, fault: &ron::error::SpannedError) -> String {
    let (end, whole) = (fault.span.end, text.trim_end());
    let at_the_end = match Place::in_text(whole, whole.len()) {
        Place::Column(line, column) => (end.line, end.col) >= (line, column),
        _ => false,
    };
    match &fault.code {
        ron::Error::ExpectedNamedStructLike("Plan")
        | ron::Error::ExpectedDifferentStructName { expected: "Plan", .. } => {
            "this is not a plan, which begins with `(version: 1,`".into()
        }
        ron::Error::ExpectedStringEnd => {
            "the file ends too soon, in a string that begins here".into()
        }
        code if at_the_end && !whole.ends_with("\n)") => format!("the file ends too soon ({code})"),
        code => code.to_string(),
    }
}

fn known_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    match u32::deserialize(deserializer)? {
        version @ 1..=FORMAT_VERSION => Ok(version),
        version => Err(D::Error::custom(format!(
            "the plan has format version {version}, and this Flaneur reads 1 to {FORMAT_VERSION}"
        ))),
    }
}

fn valid_settings<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Settings, D::Error> {
    let settings = Settings::deserialize(deserializer)?;
    settings.validate().map_err(D::Error::custom)?;
    Ok(settings)
}

/// Checks each element as it is read, so that the error has its line.
fn valid_elements<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Elements, D::Error> {
    struct Checked;

    impl<'de> Visitor<'de> for Checked {
        type Value = Elements;

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a map from ids to elements")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Elements, A::Error> {
            let mut elements = Elements::new();
            while let Some((id, element)) = map.next_entry::<ElementId, Element>()? {
                let refuse = |cause: &str| A::Error::custom(format!("element {id}: {cause}"));
                element.validate().map_err(|cause| refuse(&cause))?;
                if id.0 > MAX_ID {
                    return Err(refuse("an id may be 2^52 at most"));
                }
                if elements.insert(id, Arc::new(element)).is_some() {
                    return Err(refuse("this id is used twice"));
                }
            }
            Ok(elements)
        }
    }

    deserializer.deserialize_map(Checked)
}
