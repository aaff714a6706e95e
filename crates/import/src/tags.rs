//! The keys and values of a feature.

#[derive(Clone, Debug, Default)]
pub(crate) struct Tags(Vec<(Box<str>, Box<str>)>);

impl Tags {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.0.iter().find(|(other, _)| **other == *key).map(|(_, value)| &**value)
    }

    /// The value of the first of some keys that it has.
    pub fn first(&self, keys: &[&str]) -> Option<&str> {
        keys.iter().find_map(|key| self.get(key))
    }

    /// The value of a key, or an empty one.
    pub fn value(&self, key: &str) -> &str {
        self.get(key).unwrap_or("")
    }

    /// Whether it has a key with any value but a denial.
    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some_and(|value| !matches!(value, "no" | "none" | "false" | "0"))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds a key unless it is there, or has no value.
    pub fn add(&mut self, key: &str, value: &str) {
        if self.get(key).is_none() && !value.trim().is_empty() {
            self.0.push((key.into(), value.trim().into()));
        }
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Tags {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(pairs: I) -> Self {
        let mut tags = Self::default();
        pairs.into_iter().for_each(|(key, value)| tags.add(key, value));
        tags
    }
}
