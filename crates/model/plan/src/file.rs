//! The plan's RON file.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use flaneur_file::{AtomicFile, FileError, Place, StoredFormat, read_text};
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Element, ElementId, Plan, Settings, Zone, ZoneRole};

const FORMAT: StoredFormat = StoredFormat::new("plan", 2);

/// Values nested up to this depth get a line each: a road's points and lanes, but not a point's x
/// and y.
const LINE_DEPTH: usize = 4;
/// The greatest id. Ids up to it are exact as JSON numbers, and the next id cannot overflow.
const MAX_ID: u64 = 1 << 52;

type Elements = BTreeMap<ElementId, Arc<Element>>;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Plan", deny_unknown_fields)]
struct Document {
    version: u32,
    #[serde(default, deserialize_with = "valid_settings")]
    settings: Settings,
    #[serde(default, deserialize_with = "valid_elements")]
    elements: Elements,
}

impl Plan {
    /// Reads a plan and the assets that it names.
    pub fn load(path: &Path) -> Result<Self, FileError> {
        let mut plan = Self::from_ron(&read_text(path)?, path)?;
        plan.assets_mut().try_for_each(|asset| asset.load(path))?;
        Ok(plan)
    }

    /// Writes the plan atomically, after any of its assets that are not yet beside it.
    pub fn save(&self, path: &Path) -> Result<(), FileError> {
        self.write(path, &self.checked_text(path)?)
    }

    /// Refuses an output that would replace an asset of the plan that is stored at `path`.
    pub fn refuse_to_replace_asset(&self, output: &Path, path: &Path) -> Result<(), FileError> {
        let mut files = self.assets().map(|asset| path.with_file_name(asset.path()));
        files.try_for_each(|file| flaneur_file::refuse_to_replace_input(output, &file))
    }

    /// The text of the plan's file. Fails if the plan is invalid; `path` is for the error.
    pub(crate) fn checked_text(&self, path: &Path) -> Result<String, FileError> {
        // A plan that could not be opened again must not overwrite one that can.
        let refuse =
            |part: String| move |cause: String| FileError::at(path, Place::Part(part), cause);
        self.settings.validate().map_err(refuse("settings".into()))?;
        for (id, element) in self.elements() {
            element.validate().map_err(refuse(format!("element {id}")))?;
        }
        self.to_ron().map_err(|cause| FileError::new(path, cause))
    }

    pub(crate) fn write(&self, path: &Path, text: &str) -> Result<(), FileError> {
        self.assets().try_for_each(|asset| asset.save(path))?;
        AtomicFile::write_whole(path, text.as_bytes())
    }

    /// Parses a plan without reading its assets; `path` is for the error.
    pub fn from_ron(text: &str, path: &Path) -> Result<Self, FileError> {
        let Document { settings, mut elements, .. } = FORMAT.parse_ron(text, path)?;
        for element in elements.values_mut() {
            if let Element::Road(road) = Arc::make_mut(element)
                && road.lanes.is_empty()
            {
                road.lanes = road.class.usual_lanes(settings.driving_side);
            }
        }
        Ok(Self { settings, elements, ..Self::default() })
    }

    /// The plan as RON text.
    pub fn to_ron(&self) -> Result<String, String> {
        self.clone().into_text(FORMAT.version())
    }

    fn into_text(self, version: u32) -> Result<String, String> {
        let Self { settings, elements, .. } = self;
        FORMAT.to_ron(&Document { version, settings, elements }, LINE_DEPTH)
    }

    /// The text that saved runs and a server's store hash to recognise a plan. It must stay the
    /// same in every version, so it always states version 1, and does not distinguish a stated
    /// speed of 1.34 m/s from the default.
    pub fn text_for_digests(&self) -> String {
        let mut plan = self.clone();
        for (id, _) in self.zones() {
            if let Some(Element::Zone(Zone { role: ZoneRole::Source(source), .. })) =
                plan.get_mut(id)
            {
                source.keeps_usual_speed = false;
            }
        }
        plan.into_text(1).unwrap_or_default()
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
