//! Why something is left alone.

use super::code::Code;
use crate::base::source::Span;

#[derive(Clone, Debug)]
pub struct Refusal {
    pub code: Code,
    pub why: String,
    pub next_step: String,
    /// What stands in the way, where that is somewhere else than the finding.
    pub obstacle: Option<Span>,
}

pub type Decided<T> = Result<T, Refusal>;

impl Refusal {
    pub fn new(code: Code, why: impl Into<String>, next_step: impl Into<String>) -> Self {
        Self { code, why: why.into(), next_step: next_step.into(), obstacle: None }
    }

    /// For a name that a test refers to.
    pub fn in_a_test(reference: Span) -> Self {
        let next = "set that file aside, run again, and then update it by hand";
        Self::new(Code::FixedReference, "a test or a query refers to it, and those are never edited", next)
            .at(reference)
    }

    pub fn at(self, obstacle: Span) -> Self {
        Self { obstacle: Some(obstacle), ..self }
    }

    /// Adds a second next step, which the user may take in place of the first.
    pub fn or_else_try(self, alternative: &str) -> Self {
        Self { next_step: format!("{}; or {alternative}", self.next_step), ..self }
    }
}
