//! Values that we do not know, and why.

use super::shared::digest;
use super::{Data, Failure, Marks, Summarise, Type, Value};
use crate::base::provider_facts::{TEXT_ATTRIBUTES, holds_a_secret};
use crate::base::source::Word;
use std::collections::BTreeSet;
use std::hash::Hash;
use std::sync::Arc;

/// Ordered by how hard the cause is to overcome: where two meet, the later one is reported.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    /// A variable of a module whose callers are elsewhere, or deliberately left out.
    Caller(Word),
    /// A variable of a root that nothing we have seen sets.
    Input(Word),
    /// The same, for a variable whose default is empty.
    EmptyDefault(Word),
    /// A module call that has no instances only because its count comes from a default of zero.
    ZeroCountDefault(Word),
    Workspace,
    /// A data source, which is read at plan time.
    Data(Word),
    /// Something that the evaluator cannot do as the engine does.
    Unsupported(Word),
    /// A file that would say, but that could not be parsed.
    Unreadable(Word),
    /// An output of a module whose source we do not have.
    RemoteModule(Word),
    /// A whole resource instance.
    Resource(Word),
    /// An attribute of a resource, or another value that exists only after apply.
    Apply(Word),
}

impl Cause {
    /// Whether a new environment may lack the value when it plans.
    pub fn is_late(&self) -> bool {
        matches!(self, Self::RemoteModule(_) | Self::Resource(_) | Self::Apply(_))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Unknown {
    pub cause: Cause,
    pub ty: Type,
    /// The attributes, of it or of its items, that the configuration sets to something sensitive.
    secret_attributes: Vec<(Word, Marks)>,
    /// Equal for values that are computed alike from the same things.
    identity: u64,
}

impl Unknown {
    /// The worst cause and all the secret attributes among the unknown parts of these.
    fn merged<'a>(values: impl Iterator<Item = &'a Value>) -> Option<Self> {
        let (mut worst, mut secrets) = (None, BTreeSet::new());
        for unknown in values.filter_map(Value::unknown_parts) {
            worst = worst.max(Some(&unknown.cause));
            secrets.extend(&unknown.secret_attributes);
        }
        Some(Self {
            cause: worst?.clone(),
            ty: Type::Any,
            secret_attributes: secrets.into_iter().cloned().collect(),
            identity: 0,
        })
    }
}

/// Providers mark what a secret store holds, and we have no schemas to say so.
pub fn marks_by_name(block: &str, attribute: &str) -> Marks {
    if holds_a_secret(block, attribute) { Marks::SENSITIVE } else { Marks::empty() }
}

impl Value {
    pub fn unknown(cause: Cause) -> Self {
        Data::Unknown(Arc::new(Unknown {
            identity: digest(&cause),
            cause,
            ty: Type::Any,
            secret_attributes: Vec::new(),
        }))
        .into()
    }

    pub fn unsupported(what: impl Into<Word>) -> Self {
        Self::unknown(Cause::Unsupported(what.into()))
    }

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
        let (cause, secrets) = match merged.map(|merged| (merged.cause, merged.secret_attributes)) {
            Some((Cause::Resource(address), secrets)) => (Cause::Apply(address), secrets),
            Some(found) => found,
            None => (Cause::Unsupported("a value that is not known".into()), Vec::new()),
        };
        let marks = inputs.iter().fold(Marks::empty(), |marks, input| marks | input.deep_marks());

        Self::unknown(cause).identified_by(&inputs).marked(marks).with_secret_attributes(secrets)
    }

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

    pub fn with_secret_attributes(self, mut names: Vec<(Word, Marks)>) -> Self {
        names.sort();
        names.dedup();
        self.with_unknown(|unknown| unknown.secret_attributes = names)
    }

    /// Gives an unknown value its type.
    pub fn typed(self, ty: Type) -> Self {
        self.with_unknown(|unknown| unknown.ty = ty)
    }

    /// Tells an unknown value apart from others with the same cause.
    pub fn identified_by(self, detail: impl Hash) -> Self {
        self.with_unknown(|unknown| unknown.identity = digest((unknown.identity, detail)))
    }

    /// An attribute or item of an unknown value.
    pub fn unknown_part(&self, name: Option<&str>) -> Self {
        let secrets = self.unknown_parts().into_iter().flat_map(|parts| &parts.secret_attributes);
        let configured: Marks =
            secrets.filter(|(own, _)| Some(own.as_str()) == name).map(|(_, marks)| *marks).collect();
        let marks = match (self.cause(), name) {
            _ if !configured.is_empty() => configured,
            (Some(Cause::Data(block) | Cause::Resource(block) | Cause::Apply(block)), Some(name)) => {
                marks_by_name(block, name)
            }
            _ => Marks::empty(),
        };
        self.clone().marked(marks).identified_by(name).with_unknown(|unknown| {
            unknown.ty = unknown.ty.part(name);
            if let (Cause::Resource(address), Some(name)) = (&unknown.cause, name) {
                unknown.cause = Cause::Apply(format!("{address}.{name}").into());
                unknown.secret_attributes.clear();
                unknown.ty = if TEXT_ATTRIBUTES.contains(&name) { Type::String } else { Type::Any };
            }
        })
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

    pub fn is_wholly_known(&self) -> bool {
        !self.summary().is_open
    }
}
