//! What a report says about one subject. A finding only describes: what is done is in the change.

use super::code::Code;
use super::refusal::Refusal;
use super::subject::Subject;
use crate::base::source::Span;
use crate::model::workspace::DeploymentId;
use crate::moves::PlacedMove;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Finding {
    pub subject: Subject,
    pub code: Code,
    /// Whether a change comes with it.
    pub is_fixable: bool,
    pub message: String,
    pub next_step: Option<String>,
    pub obstacle: Option<Span>,
    pub notes: Vec<String>,
    pub assumptions: Vec<String>,
    pub keys: Vec<String>,
    /// Those of the change that belong to this subject.
    pub moves: Arc<[PlacedMove]>,
    pub is_guarded: bool,
    /// The arguments that still depend on the item's position.
    pub shifting: Vec<String>,
    pub removal_cost: Option<RemovalCost>,
    /// The deployments whose inputs were taken as given.
    pub deployments: Vec<DeploymentId>,
}

/// How many of the other instances change when one item is removed from a list. JSON calls it the blast radius.
#[derive(Clone, Debug)]
pub struct RemovalCost {
    /// The item, in words.
    pub removed: String,
    pub changed_today: usize,
    pub changed_after_fix: Option<usize>,
}

impl Finding {
    pub fn fixed(subject: &Subject, code: Code, message: impl Into<String>) -> Self {
        Self {
            subject: subject.clone(),
            code,
            is_fixable: true,
            message: message.into(),
            next_step: None,
            obstacle: None,
            notes: Vec::new(),
            assumptions: Vec::new(),
            keys: Vec::new(),
            moves: Arc::default(),
            is_guarded: false,
            shifting: Vec::new(),
            removal_cost: None,
            deployments: Vec::new(),
        }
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
