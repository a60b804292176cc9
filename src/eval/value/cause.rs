//! Why a value is unknown.

use crate::base::source::Word;

/// The variants are ordered by how hard the cause is to overcome. Where two meet, the later one is reported.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Cause {
    /// A variable of a module whose callers are elsewhere, or deliberately left out.
    Caller(Word),
    /// A variable of a root that nothing we have seen sets.
    Input(Word),
    /// A variable of a root that nothing we have seen sets, and whose default is empty.
    EmptyDefault(Word),
    /// A module call that has no instances only because its count comes from a default of zero.
    ZeroCountDefault(Word),
    /// `terraform.workspace`.
    Workspace,
    /// A data source, which is read at plan time.
    Data(Word),
    /// Something that the evaluator cannot do as the engine does.
    Unsupported(Word),
    /// A file that holds the value, but that could not be parsed.
    Unreadable(Word),
    /// An output of a module whose source we do not have.
    RemoteModule(Word, NoCopy),
    /// A whole resource instance.
    Resource(Word),
    /// An attribute of a resource, or another value that exists only after apply.
    Apply(Word),
}

/// Why no installed copy of a remote module is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum NoCopy {
    Missing,
    /// It is of another source or version than the call asks for.
    Stale,
    /// It cannot be parsed, or lacks an output that is read.
    Broken,
    /// The roots that lead to the call have installed different texts.
    Differs,
    /// The call's `source` or `version` is no plain string.
    Computed,
    /// The value must hold for deployments that we have not seen, and they may install another version.
    Unpinned,
}

impl Cause {
    /// Whether the engine may not know the value either, when it plans a new environment.
    pub fn is_known_after_apply(&self) -> bool {
        matches!(self, Self::RemoteModule(..) | Self::Resource(_) | Self::Apply(_))
    }
}
