//! The entries of an object or a map. Most have few, for which a sorted list is far smaller than a tree.

use super::Value;
use crate::base::source::Word;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entries(Vec<(Word, Value)>);

impl Entries {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.0.binary_search_by(|(known, _)| known.as_str().cmp(key)).ok().map(|at| &self.0[at].1)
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

/// The last of a repeated key wins.
impl FromIterator<(Word, Value)> for Entries {
    fn from_iter<I: IntoIterator<Item = (Word, Value)>>(entries: I) -> Self {
        let mut entries = Vec::from_iter(entries);
        entries.sort_by(|a, b| a.0.cmp(&b.0));
        entries.dedup_by(|later, earlier| {
            let is_repeated = later.0 == earlier.0;
            if is_repeated {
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
