//! What a report says about one subject. A finding only describes: what is done is in the change.

use super::code::Code;
use super::refusal::Refusal;
use super::subject::Subject;
use crate::base::address::BlockAddr;
use crate::base::source::{Span, Word};
use crate::model::settings::Selection;
use crate::model::workspace::{DeploymentId, ModuleId};
use crate::moves::PlacedMove;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    pub code: Code,
    /// Whether a change comes with it.
    pub is_fixable: bool,
    pub message: String,
    /// The name of the user's rule that it comes from.
    pub rule: Option<Word>,
    pub next_step: Option<String>,
    pub obstacle: Option<Span>,
    pub notes: Vec<String>,
    pub assumptions: Vec<String>,
    pub keys: Vec<String>,
    /// Why this key was chosen.
    pub key_reason: Option<String>,
    /// Those of the change that belong to this subject.
    pub moves: Arc<[PlacedMove]>,
    /// Whether `moved_guard.tf` protects the moves.
    pub is_guarded: bool,
    /// It is a reference that its block's own switch guards, so that `--keep-guarded` would leave it.
    pub is_behind_its_switch: bool,
    /// The arguments that still depend on the item's position.
    pub shifting: Vec<String>,
    /// The lists that must gain and lose items at the same places, if there are several.
    pub lists_in_step: Vec<String>,
    /// The blocks that its items come from, each with its module. It still shifts unless they are all cured.
    pub follows: Vec<(ModuleId, BlockAddr)>,
    pub removal_cost: Option<RemovalCost>,
    /// The deployments whose inputs were taken as given.
    pub deployments: Vec<DeploymentId>,
}

/// How many objects of other items change or go when one item is removed from a list. JSON calls it the blast radius.
#[derive(Clone, Debug)]
pub struct RemovalCost {
    /// The item, in words.
    pub removed: String,
    pub today: Changed,
    pub after_fix: Option<Changed>,
    /// No argument changes today, and yet the last item's object is destroyed in place of the removed one's.
    pub only_destroys_the_last: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Changed {
    pub count: usize,
    /// Some of them only read an instance that changes, and only its provider knows whether that reaches them.
    pub is_at_most: bool,
}

impl Finding {
    pub fn fixed(subject: &Subject, code: Code, message: impl Into<String>) -> Self {
        Self {
            subject: subject.clone(),
            code,
            is_fixable: true,
            message: message.into(),
            rule: None,
            next_step: None,
            obstacle: None,
            notes: Vec::new(),
            assumptions: Vec::new(),
            keys: Vec::new(),
            key_reason: None,
            moves: Arc::default(),
            is_guarded: false,
            is_behind_its_switch: false,
            shifting: Vec::new(),
            lists_in_step: Vec::new(),
            follows: Vec::new(),
            removal_cost: None,
            deployments: Vec::new(),
        }
    }

    /// Whether `--only` and `--skip` let its code through.
    pub fn has_a_wanted_code(&self, selection: &Selection) -> bool {
        let settings = selection.modules.get(&self.subject.module);
        settings.is_none_or(|settings| settings.codes.keeps(self.subject.codemod.name, self.code.name()))
    }

    pub fn refused(subject: &Subject, refusal: Refusal) -> Self {
        Self {
            is_fixable: false,
            next_step: Some(refusal.next_step),
            obstacle: refusal.obstacle,
            ..Self::fixed(subject, refusal.code, refusal.why)
        }
    }
}
