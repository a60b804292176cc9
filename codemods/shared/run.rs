//! What the modules of one group share while they are planned.

use super::engine_version::EngineBounds;
use super::renamings::Renamings;
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::change::{Code, Declaration, Refusal, SubjectId};
use crate::instance::Evaluator;
use crate::model::module::Name;
use crate::model::settings::Selection;
use crate::model::workspace::ModuleId;
use crate::syntax::{Block, Expr};
use foldhash::{HashMap, HashSet};
use std::cell::{Cell, RefCell};
use std::path::Path;
use typed_arena::Arena;

#[derive(Clone, Copy, PartialEq)]
pub enum Job {
    Codemods,
    /// Pair a state's indexes with keys that are already written.
    Moves,
    /// Give one declaration another name.
    Rename,
}

/// The changes that must not be made when the group is planned again.
#[derive(Default)]
pub struct Vetoes {
    /// The user has said no to these.
    pub declined: HashSet<Span>,
    /// These conflict with another change, or with another module that links their file.
    pub refused: HashMap<SubjectId, Refusal>,
    /// Set when the codemods run again on edited text, where only the expressions in these declarations may change.
    pub only_within: Option<HashMap<ModuleId, HashSet<Declaration>>>,
}

impl Vetoes {
    /// Whether anything in this module may change in this round.
    pub fn is_open(&self, module: ModuleId) -> bool {
        self.only_within.as_ref().is_none_or(|open| open.contains_key(&module))
    }

    /// The same for one of its top-level blocks.
    pub fn is_open_within(&self, module: ModuleId, top: &Block) -> bool {
        let Some(open) = &self.only_within else { return true };
        open.get(&module).is_some_and(|open| Declaration::all_of(top).iter().any(|own| open.contains(own)))
    }
}

/// Something that a list is made from, in the module instance with this serial.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ListOrigin {
    Declaration(usize, Name),
    Workspace(usize),
}

pub struct Run<'a> {
    pub job: Job,
    pub eval: Evaluator<'a>,
    /// For figures that are only reported. It has a budget of its own, so running out of it refuses nothing.
    pub eval_for_reports: Evaluator<'a>,
    pub selection: &'a Selection,
    pub vetoes: &'a Vetoes,
    /// How a path reads in a message.
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
    /// The codemods that a word of an ignore comment names. There are none if it is only a remark.
    pub codemods_named: fn(&str) -> Vec<&'static str>,
    pub memory: Memory,
}

/// What the modules that are planned first leave for the later ones.
#[derive(Default)]
pub struct Memory {
    pub renamings: RefCell<Renamings>,
    /// Each origin of a list that a state contradicts, with the block that showed it and why.
    pub contradicted: RefCell<HashMap<ListOrigin, (BlockAddr, Refusal)>>,
    /// The moves of all deployments so far, including those of changes that were tried and given up.
    pub moves_compared: Cell<usize>,
    /// The same, after the moves on which deployments agree are merged.
    pub moves_placed: Cell<usize>,
    /// The new text of each declaration whose list has been given names, since several changes may share one.
    pub named_lists: RefCell<HashMap<Span, String>>,
    /// The locals and outputs that those changes add, each with the place that it is for and its value.
    pub new_declarations: RefCell<HashMap<(ModuleId, Name), (Span, String)>>,
    /// The blocks that take their keys from a list that is read in step with their own, each with that list.
    pub borrowed_keys: RefCell<HashMap<(ModuleId, BlockAddr), Expr>>,
    pub(super) engine_bounds: EngineBounds,
    pub(super) built: Arena<Expr>,
}

/// A value that was cut short may have lost its marks, so nothing that was decided after that is kept.
pub fn work_limit_refusal() -> Refusal {
    let why = "evaluating this module, with those tied to it, takes more work than tfcodemod's limit allows";
    let next = "simplify the largest loops, products and chains of references there, and run again";
    Refusal::new(Code::NotEvaluated, why, next)
}

/// The change is tried again in the next round, on the edited text.
pub fn must_wait() -> Refusal {
    Refusal::new(Code::OverlappingEdit, "another change rewrites the same text", "run again once that one is written")
}
