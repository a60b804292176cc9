//! What a finding is about, and which codemod made it.

use crate::base::address::BlockAddr;
use crate::base::source::{Span, Word};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::model::workspace::ModuleId;
use crate::syntax::Block;
use std::fmt::{self, Display, Formatter};

/// How reports list a codemod's rewritten expressions, which they count and do not show one by one.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Labels {
    /// In the singular, as in "would rewrite 3 references".
    pub noun: &'static str,
    /// The heading of the list in `check` and `diff`.
    pub fixable: &'static str,
    /// The heading of the list in `fix`.
    pub fixed: &'static str,
    /// The heading of the list in `--format markdown`.
    pub markdown: &'static str,
}

impl Labels {
    /// For a codemod that has no wording of its own.
    pub const PLAIN: Self = Self {
        noun: "expression",
        fixable: "Expressions that can be rewritten",
        fixed: "Expressions that were rewritten",
        markdown: "Rewritten expressions",
    };
}

/// The codemod that a finding comes from.
#[derive(Clone, Copy, Debug)]
pub struct Author {
    pub name: &'static str,
    pub labels: &'static Labels,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Declaration {
    /// A resource, data source, module call, variable, local, output or provider.
    Named(Name),
    /// A top-level block that nothing can refer to, such as `import` or `check.health`.
    Other(Word),
}

impl Declaration {
    /// The one in which this expression is written.
    pub fn around(place: &Use<'_>) -> Self {
        if place.top.kind == "locals" {
            return Self::Named(Name::Local(place.attribute.name.clone()));
        }
        Self::of(place.top)
    }

    /// Those that a top-level block holds. Only a `locals` block holds more than one.
    pub fn all_of(top: &Block) -> Vec<Self> {
        if top.kind == "locals" { Name::declared_by(top).map(Self::Named).collect() } else { vec![Self::of(top)] }
    }

    fn of(top: &Block) -> Self {
        match (Name::declared_by(top).next(), top.labels.first()) {
            (Some(name), _) => Self::Named(name),
            (None, Some(label)) => Self::Other(format!("{}.{label}", top.kind).into()),
            (None, None) => Self::Other(top.kind.clone()),
        }
    }

    pub fn name(&self) -> Option<&Name> {
        match self {
            Self::Named(name) => Some(name),
            Self::Other(_) => None,
        }
    }
}

impl From<&Name> for Declaration {
    fn from(name: &Name) -> Self {
        Self::Named(name.clone())
    }
}

impl From<&BlockAddr> for Declaration {
    fn from(block: &BlockAddr) -> Self {
        Self::Named(Name::Block(block.clone()))
    }
}

impl Display for Declaration {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => name.fmt(f),
            Self::Other(words) => f.write_str(words),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Subject {
    pub codemod: Author,
    pub module: ModuleId,
    /// Reports give its address.
    pub declaration: Declaration,
    /// The text that reports point to.
    pub span: Span,
    /// Set if the text is an expression: the declaration in which it is written. For a reference that is not the one
    /// above, and `--target` may name either. Only a subject that has it can be changed in a later round.
    pub written_in: Option<Declaration>,
}

impl Subject {
    /// What tells this subject from all others when a group of modules is planned again.
    pub fn id(&self) -> SubjectId {
        SubjectId { codemod: self.codemod.name, span: self.span }
    }
}

/// It names no module, since a file that is linked into several changes in all of them or in none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SubjectId {
    codemod: &'static str,
    span: Span,
}
