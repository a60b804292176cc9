//! Which of a block's instances an object in the state can be, by their arguments.

use crate::codemods::rekey::keys::contradicts;
use crate::eval::value::Value;
use foldhash::HashMap;
use std::collections::BTreeMap;

/// One argument, or a part of one, in every candidate.
pub struct Candidates<'v> {
    values: Vec<Option<&'v Value>>,
    /// Whether the candidates differ here. What they all share tells nothing, and may have drifted.
    is_telling: bool,
    parts: BTreeMap<&'v str, Candidates<'v>>,
    /// The candidates that have each text, if all have a plain text here.
    by_text: Option<HashMap<String, Vec<usize>>>,
}

/// Returns `None` unless each value is a plain text. What may be a JSON document is none: it is compared by its content.
fn by_text(values: &[Option<&Value>]) -> Option<HashMap<String, Vec<usize>>> {
    let mut by_text: HashMap<String, Vec<usize>> = HashMap::default();
    for (candidate, value) in values.iter().enumerate() {
        let text = (*value)?.to_text().ok().filter(|text| !text.starts_with(['{', '[']))?;
        by_text.entry(text).or_default().push(candidate);
    }
    Some(by_text)
}

impl<'v> Candidates<'v> {
    pub fn new(all: &'v [Value]) -> Self {
        Self::of(all.iter().map(Some).collect())
    }

    fn of(values: Vec<Option<&'v Value>>) -> Self {
        let is_telling = values.len() == 1 || values.iter().any(|value| *value != values[0]);
        if !is_telling {
            return Self { values, is_telling, parts: BTreeMap::new(), by_text: None };
        }
        let mut columns: BTreeMap<&str, Vec<Option<&Value>>> = BTreeMap::new();
        for (candidate, value) in values.iter().enumerate() {
            for (name, part) in value.and_then(Value::as_entries).into_iter().flatten() {
                columns.entry(name).or_insert_with(|| vec![None; values.len()])[candidate] = Some(part);
            }
        }
        let parts = columns.into_iter().map(|(name, column)| (name, Self::of(column))).collect();
        Self { by_text: by_text(&values), values, is_telling, parts }
    }

    /// The positions of the candidates that do not contradict this object of the state.
    pub fn fitting<'s>(&'s self, held: &'s Value) -> impl Iterator<Item = usize> + 's {
        let likely = self.narrowest(held).map_or_else(|| (0..self.values.len()).collect(), <[usize]>::to_vec);
        likely.into_iter().filter(move |candidate| !self.rules_out(*candidate, held))
    }

    /// The fewest candidates that one text leaves, which spares comparing the object with all.
    fn narrowest(&self, held: &Value) -> Option<&[usize]> {
        match (&self.by_text, held.as_entries()) {
            (Some(by_text), None) => Some(by_text.get(&held.to_text().ok()?).map_or(&[], Vec::as_slice)),
            (_, entries) => {
                let left = entries?.iter().filter_map(|(name, part)| self.parts.get(name.as_str())?.narrowest(part));
                left.min_by_key(|candidates| candidates.len())
            }
        }
    }

    fn rules_out(&self, candidate: usize, held: &Value) -> bool {
        if !self.is_telling {
            return false;
        }
        let Some(own) = self.values[candidate] else { return false };
        match own.as_entries().zip(held.as_entries()) {
            Some((own, held)) => own.keys().any(|name| {
                self.parts
                    .get(name.as_str())
                    .zip(held.get(name))
                    .is_some_and(|(part, held)| part.rules_out(candidate, held))
            }),
            None => contradicts(own, held),
        }
    }
}
