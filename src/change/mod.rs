//! What a codemod gives back: a change, or a refusal.

mod code;

pub use code::Code;

use crate::base::address::{BlockAddr, Move};
use crate::base::source::Span;
use crate::edit::Edit;
use crate::model::workspace::{DeploymentId, ModuleId, Workspace};
use crate::moves::MovedGuard;

/// Why something is left alone, and what to do next.
#[derive(Clone, Debug)]
pub struct Refusal {
    pub code: Code,
    pub why: String,
    pub next_step: String,
    /// What stands in the way, where that is somewhere else.
    pub obstacle: Option<Span>,
}

impl Refusal {
    pub fn new(code: Code, why: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { code, why: why.into(), next_step: next_step.into(), obstacle: None }
    }

    pub fn at(self, obstacle: Span) -> Self {
        Self { obstacle: Some(obstacle), ..self }
    }
}

pub type Decided<T> = Result<T, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Destination {
    MovedFile(ModuleId),
    Script(DeploymentId),
}

impl Destination {
    /// The module to which the addresses are relative.
    pub fn holder(self, workspace: &Workspace) -> ModuleId {
        match self {
            Self::MovedFile(module) => module,
            Self::Script(deployment) => workspace.deployment(deployment).root,
        }
    }
}

/// What removing one item from a list does to the other instances.
#[derive(Clone, Debug)]
pub struct BlastRadius {
    /// The item's key.
    pub removed: String,
    pub changed_today: usize,
    pub changed_after_fix: Option<usize>,
}

/// What is being reported on.
#[derive(Clone, Debug)]
pub struct Subject {
    pub codemod: &'static str,
    pub module: ModuleId,
    pub block: BlockAddr,
    pub span: Span,
}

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
    pub moves: Vec<(Destination, Move)>,
    pub guards: Vec<MovedGuard>,
    /// The arguments that still depend on the item's position.
    pub shifting: Vec<String>,
    pub blast_radius: Option<BlastRadius>,
    /// The deployments whose inputs were taken as given.
    pub deployments: Vec<DeploymentId>,
}

impl Subject {
    pub fn fixed(&self, code: Code, message: impl Into<String>) -> Finding {
        Finding {
            subject: self.clone(),
            code,
            is_fixable: true,
            message: message.into(),
            next_step: None,
            obstacle: None,
            notes: Vec::new(),
            assumptions: Vec::new(),
            keys: Vec::new(),
            moves: Vec::new(),
            guards: Vec::new(),
            shifting: Vec::new(),
            blast_radius: None,
            deployments: Vec::new(),
        }
    }

    pub fn refused(&self, refusal: Refusal) -> Finding {
        Finding {
            is_fixable: false,
            next_step: Some(refusal.next_step),
            obstacle: refusal.obstacle,
            ..self.fixed(refusal.code, refusal.why)
        }
    }
}

/// Edits in any number of files, with the findings that hold their moves. It applies whole or not at all.
#[derive(Clone, Debug)]
pub struct Change {
    pub edits: Vec<Edit>,
    pub findings: Vec<Finding>,
}

impl Change {
    /// The spans by which the change is known from one planning to the next.
    pub fn subjects(&self) -> impl Iterator<Item = Span> {
        self.findings.iter().map(|finding| finding.subject.span)
    }
}
