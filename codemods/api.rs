//! What a codemod is. `docs/adding-a-codemod.md` walks through writing one.
//!
//! A codemod only says what could change. Ignore comments, `--target`, exclusions and `--unsafe` are applied to what it
//! proposes, so it need not check them.

use super::rekey::recognise::Iteration;
use super::shared::{Context, Proposals, RepeatedBlock};
use crate::change::{Author, Decided, Labels};
use crate::model::module::Module;
use crate::model::references::Use;

pub use super::shared::Rewrite;

pub struct Codemod {
    /// For `--only`, `--skip`, ignore comments and reports.
    pub name: &'static str,
    /// Its line in the list that `explain` prints.
    pub summary: &'static str,
    /// What `explain NAME` prints.
    pub page: &'static str,
    pub is_default: bool,
    pub labels: Labels,
    /// It runs only in modules that hold one of these, and no other module is parsed for it.
    pub triggers: &'static [Trigger],
    /// Most codemods have one.
    pub passes: &'static [Pass],
}

/// Something that a module's text must hold for a codemod to have work there.
#[derive(Clone, Copy, Debug)]
pub enum Trigger {
    /// An argument of this name in a top-level block, such as `count`.
    Argument(&'static str),
    /// This text anywhere, such as the name of a function.
    Text(&'static str),
    /// Any text that passes this test. It is given whole files, blocks and arguments, and must err towards yes.
    Test(fn(&str) -> bool),
}

impl Trigger {
    /// For a codemod that has to look at every module.
    pub const ALWAYS: Self = Self::Test(|_| true);

    fn is_in(self, source: &str) -> bool {
        match self {
            Self::Argument(_) => false,
            Self::Text(text) => source.contains(text),
            Self::Test(test) => test(source),
        }
    }
}

pub enum Pass {
    /// Looks at one expression at a time, in the values that hold one of the codemod's triggers. It returns
    /// `None` for one that is none of its business. Brackets and `"${…}"` are looked through, and not offered.
    Expressions(for<'a> fn(&Context<'a>, &Use<'a>) -> Option<Decided<Rewrite>>),
    /// Looks at a whole module, and proposes any changes: several edits at once, moves, or new files.
    Module(for<'a> fn(&Context<'a>, &mut Proposals<'_, 'a>)),
    /// Says how a block with this argument walks a list by position. The blocks that all codemods find are given their
    /// keys together, family by family, before any other pass runs.
    Families {
        argument: &'static str,
        recognise: for<'a> fn(&Context<'a>, &RepeatedBlock<'a>) -> Option<Decided<Iteration<'a>>>,
    },
}

impl Codemod {
    pub fn author(&'static self) -> Author {
        Author { name: self.name, labels: &self.labels }
    }

    pub fn is_triggered_by(&self, module: &Module) -> bool {
        self.triggers.iter().any(|trigger| match trigger {
            Trigger::Argument(name) => {
                module.files.iter().flat_map(|file| &file.body.blocks).any(|block| block.body.has(name))
            }
            _ => module.files.iter().any(|file| trigger.is_in(&file.source.text)),
        })
    }

    pub fn is_triggered_by_text(&self, source: &str) -> bool {
        self.triggers.iter().any(|trigger| trigger.is_in(source))
    }
}
