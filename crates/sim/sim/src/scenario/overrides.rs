//! `key=value` overrides of a scenario's fields.

use flaneur_plan::FileError;
use serde_json::{Map, Value};

use super::Scenario;

impl Scenario {
    pub(super) fn overridden(&self, overrides: &[String]) -> Result<Self, FileError> {
        let mut scenario = self.clone();
        for setting in overrides {
            let changed = scenario.set(setting);
            scenario = changed.map_err(|cause| self.error_in(format!("--set {setting}"), cause))?;
        }
        Ok(Self { path: self.path.clone(), ..scenario })
    }

    /// Applies one override. Its value is tried as JSON and then as plain text, so that names and
    /// times need no quotes.
    fn set(&self, setting: &str) -> Result<Self, String> {
        let (key, text) = setting.split_once('=').ok_or("expected key=value")?;
        let with = |value: Value| {
            let mut tree = serde_json::to_value(self).map_err(|cause| cause.to_string())?;
            *key.trim().split('.').try_fold(&mut tree, child)? = value;
            serde_json::from_value(tree).map_err(|cause| cause.to_string())
        };
        let as_text = || with(text.trim().into());
        match serde_json::from_str(text) {
            Ok(value) => with(value).or_else(|error| as_text().map_err(|_| error)),
            Err(_) => as_text(),
        }
    }
}

/// Returns an object's field `key`, or the list item whose name or index is `key`.
fn child<'a>(parent: &'a mut Value, key: &str) -> Result<&'a mut Value, String> {
    if parent.is_null() {
        *parent = Value::Object(Map::new());
    }
    match parent {
        Value::Object(fields) => Ok(fields.entry(key).or_insert(Value::Null)),
        Value::Array(items) => {
            let (count, named) = (items.len(), items.iter().position(|item| item["name"] == key));
            let item = named.or(key.parse().ok()).and_then(|index| items.get_mut(index));
            item.ok_or_else(|| {
                format!(
                    "none of the list's {count} items has the name or the number (from 0) {key:?}"
                )
            })
        }
        other => Err(format!("{other} has no part {key:?}")),
    }
}
