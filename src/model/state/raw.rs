//! JSON that is walked as text. As a tree, a large state would take twenty times its size.

use crate::base::limits::MAX_TOKENS;
use crate::syntax::json_tokens;
use serde::de::{Deserializer as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value as Json};
use std::fmt;

/// The text of a well-formed JSON value. It is empty for a member that is absent.
#[derive(Clone, Copy, Default)]
pub struct Raw<'a>(&'a str);

impl<'a> Raw<'a> {
    pub(super) fn new(json: &'a RawValue) -> Self {
        Self(json.get())
    }

    pub fn text(self) -> &'a str {
        self.0
    }

    pub fn is_present(self) -> bool {
        !self.0.is_empty()
    }

    /// Whether it is `null` or absent.
    pub fn is_null(self) -> bool {
        matches!(self.0, "" | "null")
    }

    pub fn string(self) -> Option<String> {
        if self.0.starts_with('"') { serde_json::from_str(self.0).ok() } else { None }
    }

    /// Parses it into a tree. Returns `None` if it is too large or too deep.
    pub fn tree(self) -> Option<Json> {
        if self.is_null() { Some(Json::Null) } else { tree_of(self.0) }
    }

    /// These members of an object, found in one pass.
    pub fn members<const N: usize>(self, names: [&str; N]) -> [Self; N] {
        let mut found = [Self::default(); N];
        self.each(&mut |name, value| {
            if let Some(position) = names.iter().position(|wanted| Some(*wanted) == name) {
                found[position] = value;
            }
        });
        found
    }

    /// Visits the items of an array, up to the first failure. Any other value has no items.
    pub fn try_items<E>(self, mut visit: impl FnMut(Self) -> Result<(), E>) -> Result<(), E> {
        self.try_each(|name, item| if name.is_none() { visit(item) } else { Ok(()) })
    }

    /// Visits the members of an object with their names, up to the first failure. Any other value has no members.
    pub fn try_members<E>(self, mut visit: impl FnMut(&str, Self) -> Result<(), E>) -> Result<(), E> {
        self.try_each(|name, value| name.map_or(Ok(()), |name| visit(name, value)))
    }

    pub fn has_item(self, is_wanted: impl Fn(&Self) -> bool) -> bool {
        self.try_items(|item| if is_wanted(&item) { Err(()) } else { Ok(()) }).is_err()
    }

    fn try_each<E>(self, mut visit: impl FnMut(Option<&str>, Self) -> Result<(), E>) -> Result<(), E> {
        let mut result = Ok(());
        self.each(&mut |name, part| {
            if result.is_ok() {
                result = visit(name, part);
            }
        });
        result
    }

    fn each(self, visit: &mut dyn FnMut(Option<&str>, Self)) {
        if self.0.starts_with(['{', '[']) {
            // This cannot fail, because the syntax was checked when the document was decoded.
            let _ = Deserializer::from_str(self.0).deserialize_any(ChildVisitor(visit));
        }
    }
}

/// Returns `None` if the JSON is too large or too deep.
pub(super) fn tree_of(text: &str) -> Option<Json> {
    if json_tokens(text) <= MAX_TOKENS { serde_json::from_str(text).ok() } else { None }
}

/// The items of an array. Any other value has none.
pub fn array(json: &Json) -> impl Iterator<Item = &Json> {
    json.as_array().into_iter().flatten()
}

/// Hands on each member of an object with its name, or each item of an array.
struct ChildVisitor<'v, 'a>(&'v mut dyn FnMut(Option<&str>, Raw<'a>));

impl<'a> Visitor<'a> for ChildVisitor<'_, 'a> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object or an array")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<(), A::Error> {
        // A name with a broken escape must not hide the members after it.
        while let Some((name, value)) = map.next_entry::<&RawValue, &RawValue>()? {
            let name = Raw::new(name);
            let unescaped = if name.0.contains('\\') { name.string() } else { None };
            self.0(Some(unescaped.as_deref().unwrap_or(name.0.trim_matches('"'))), Raw::new(value));
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(None, Raw::new(item));
        }
        Ok(())
    }
}
