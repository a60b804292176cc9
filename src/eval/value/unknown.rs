//! Making and reading values that we do not know.

use super::cause::Cause;
use super::data::{Choice, Data, Entries, Type, Unknown, Value};
use super::failure::Failure;
use super::marks::{Marks, marks_by_name};
use super::shared::hash_of;
use super::summary::Summarise;
use crate::base::provider_facts::TEXT_ATTRIBUTES;
use crate::base::source::Word;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

impl Unknown {
    /// Merges the unknown parts of these values: their worst cause, and all their secret attributes.
    fn merged<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Self> {
        let (mut worst, mut secrets) = (None, BTreeSet::new());
        let mut choice = None;
        for unknown in values.filter_map(Value::unknown_parts) {
            worst = worst.max(Some(&unknown.cause));
            secrets.extend(&unknown.secret_attributes);
            choice = choice.or(unknown.choice);
        }
        Some(Self {
            cause: worst?.clone(),
            ty: Type::Any,
            secret_attributes: secrets.into_iter().cloned().collect(),
            identity: 0,
            known_attributes: None,
            choice,
        })
    }
}

impl Value {
    pub fn unknown(cause: Cause) -> Self {
        Data::Unknown(Arc::new(Unknown {
            identity: hash_of(&cause),
            cause,
            ty: Type::Any,
            secret_attributes: Vec::new(),
            known_attributes: None,
            choice: None,
        }))
        .into()
    }

    /// An unknown value for something that we cannot evaluate. `what` names it for the report.
    pub fn unsupported(what: impl Into<Word>) -> Self {
        Self::unknown(Cause::Unsupported(what.into()))
    }

    /// The unknown value that stands for a failure.
    pub fn failed(failure: &Failure) -> Self {
        match failure {
            Failure::Error(why) => Self::unsupported(format!("an expression that fails ({why})")),
            Failure::Unsure(what) => Self::unsupported(*what),
        }
    }

    /// The result of a computation of which some input is unknown. It takes all their marks.
    pub fn unknown_from<'a>(inputs: impl IntoIterator<Item = &'a Self>) -> Self {
        let inputs: Vec<&Self> = inputs.into_iter().collect();
        let merged = Unknown::merged(inputs.iter().copied());
        let choice = merged.as_ref().and_then(|merged| merged.choice);
        let (cause, secrets) = match merged {
            // What is computed from a resource is no longer the resource itself.
            Some(Unknown { cause: Cause::Resource(address), secret_attributes, .. }) => {
                (Cause::Apply(address), secret_attributes)
            }
            Some(merged) => (merged.cause, merged.secret_attributes),
            None => (Cause::Unsupported("a value that is not known".into()), Vec::new()),
        };
        let marks: Marks = inputs.iter().map(|input| input.deep_marks()).collect();
        Self::unknown(cause).identified_by(&inputs).marked(marks).with_secret_attributes(secrets).picked_at(choice)
    }

    /// Changes an unknown value. A known one stays as it is.
    fn with_unknown(mut self, change: impl FnOnce(&mut Unknown)) -> Self {
        if let Data::Unknown(unknown) = &mut self.data {
            change(Arc::make_mut(unknown));
        }
        self
    }

    /// The value if it is unknown, or else its unknown parts as one.
    fn unknown_parts(&self) -> Option<&Unknown> {
        match &self.data {
            Data::Unknown(unknown) => Some(unknown),
            Data::Seq(_, items) => items.unknown_parts(|| Unknown::merged(self.children())),
            Data::Map(_, entries) => entries.unknown_parts(|| Unknown::merged(self.children())),
            _ => None,
        }
    }

    /// Notes which attributes of an unknown value are secret, so that reading one gives a marked value.
    pub fn with_secret_attributes(self, mut names: Vec<(Word, Marks)>) -> Self {
        names.sort();
        names.dedup();
        self.with_unknown(|unknown| unknown.secret_attributes = names)
    }

    /// Notes which attributes of a resource are known before it is applied.
    pub fn with_known_attributes(self, attributes: Vec<(Word, Self)>) -> Self {
        if attributes.is_empty() {
            return self;
        }
        self.with_unknown(|unknown| unknown.known_attributes = Some(Arc::new(Entries::from_iter(attributes))))
    }

    /// Notes the place that picks an unknown value.
    pub fn picked_at(self, choice: Option<Choice>) -> Self {
        if choice.is_none() { self } else { self.with_unknown(|unknown| unknown.choice = choice) }
    }

    /// Gives an unknown value its type.
    pub fn typed(self, ty: Type) -> Self {
        self.with_unknown(|unknown| {
            // The type may convert them.
            unknown.known_attributes = None;
            unknown.ty = ty;
        })
    }

    /// Tells an unknown value apart from others with the same cause.
    pub fn identified_by(self, detail: impl Hash) -> Self {
        self.with_unknown(|unknown| unknown.identity = hash_of((unknown.identity, detail)))
    }

    /// The named attribute of an unknown value, or any of its items if there is no name.
    pub fn unknown_part(&self, name: Option<&str>) -> Self {
        let known_attributes = self.as_unknown().and_then(|unknown| unknown.known_attributes.as_ref());
        if let Some(known) = known_attributes.zip(name).and_then(|(attributes, name)| attributes.get(name)) {
            return known.clone().marked(self.marks);
        }
        let marks = name.map_or(Marks::empty(), |name| self.marks_of_attribute(name));
        self.clone().marked(marks).identified_by(name).with_unknown(|unknown| {
            unknown.known_attributes = None;
            unknown.ty = unknown.ty.part(name);
            if let (Cause::Resource(address), Some(name)) = (&unknown.cause, name) {
                unknown.cause = Cause::Apply(format!("{address}.{name}").into());
                unknown.secret_attributes.clear();
                unknown.ty = if TEXT_ATTRIBUTES.contains(&name) { Type::String } else { Type::Any };
            }
        })
    }

    /// The marks that the configuration gives the attribute, or else those that its provider is likely to give it.
    fn marks_of_attribute(&self, name: &str) -> Marks {
        let secrets = self.unknown_parts().into_iter().flat_map(|parts| &parts.secret_attributes);
        let configured: Marks = secrets.filter(|(secret, _)| secret == name).map(|(_, marks)| *marks).collect();
        if !configured.is_empty() {
            return configured;
        }
        match self.cause() {
            Some(Cause::Data(block) | Cause::Resource(block) | Cause::Apply(block)) => marks_by_name(block, name),
            _ => Marks::empty(),
        }
    }

    pub fn as_unknown(&self) -> Option<&Unknown> {
        match &self.data {
            Data::Unknown(unknown) => Some(unknown),
            _ => None,
        }
    }

    pub fn cause(&self) -> Option<&Cause> {
        self.as_unknown().map(|unknown| &unknown.cause)
    }

    /// The worst cause among the unknown parts, if there are any.
    pub fn deep_cause(&self) -> Option<&Cause> {
        self.unknown_parts().map(|parts| &parts.cause)
    }

    /// Whether it is a set of several items with unknown parts, some of which the engine thinks may be equal.
    pub fn has_unknown_size(&self) -> bool {
        self.is_set() && self.width() > 1 && !self.is_wholly_known()
    }

    pub fn is_wholly_known(&self) -> bool {
        !self.summary().has_unknown_or_optional
    }
}
