//! Building and reading the [`Entries`] of an object or a map.

use super::data::{Entries, Value};
use crate::base::source::Word;

impl Entries {
    pub fn get(&self, key: &str) -> Option<&Value> {
        let position = self.0.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok()?;
        Some(&self.0[position].1)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> std::slice::Iter<'_, (Word, Value)> {
        self.0.iter()
    }

    pub fn keys(&self) -> impl Iterator<Item = &Word> {
        self.iter().map(|(key, _)| key)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.iter().map(|(_, value)| value)
    }
}

/// If a key is repeated, its last value wins.
impl FromIterator<(Word, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Word, Value)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, earlier| {
            let is_repeated = later.0 == earlier.0;
            if is_repeated {
                // `dedup_by` drops the entry in the later place, and we want to keep the later value.
                std::mem::swap(later, earlier);
            }
            is_repeated
        });
        entries.shrink_to_fit();
        Self(entries)
    }
}

impl<'a> IntoIterator for &'a Entries {
    type Item = &'a (Word, Value);
    type IntoIter = std::slice::Iter<'a, (Word, Value)>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}
