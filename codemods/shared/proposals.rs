//! Where a pass over a module hands in its changes and refusals.

use super::admit::{admit, is_wanted};
use super::context::Context;
use super::replace::{Rewrite, replace};
use crate::base::address::BlockAddr;
use crate::base::source::Span;
use crate::change::{Author, Change, Code, Decided, Declaration, Finding, Outcome, Refusal, Subject};
use crate::edit::{Edit, Hcl, Removed, Text};
use crate::model::module::{Decl, Name};
use crate::model::references::{Use, for_each_node};
use crate::syntax::{Attribute, Block, Expr};

pub struct Proposals<'p, 'a> {
    cx: &'p Context<'a>,
    author: Author,
    outcome: &'p mut Outcome,
}

impl<'p, 'a> Proposals<'p, 'a> {
    pub fn new(cx: &'p Context<'a>, author: Author, outcome: &'p mut Outcome) -> Self {
        Self { cx, author, outcome }
    }

    /// A subject of this codemod: the text at `span`, reported under the address of `declaration`.
    pub fn subject(&self, declaration: impl Into<Declaration>, span: Span) -> Subject {
        Subject { codemod: self.author, module: self.cx.id, declaration: declaration.into(), span, written_in: None }
    }

    /// The same for an expression, which may be written in another declaration than the one that it is about.
    pub fn expression_subject(&self, declaration: impl Into<Declaration>, place: &Use<'_>) -> Subject {
        Subject { written_in: Some(Declaration::around(place)), ..self.subject(declaration, place.node.span) }
    }

    /// The same for a change that concerns a whole declaration, and that may be made in a later round.
    pub fn declaration_subject(&self, name: &Name, span: Span) -> Subject {
        Subject { written_in: Some(name.into()), ..self.subject(name, span) }
    }

    /// The wanted blocks that have this argument, and of which no earlier pass has said anything.
    pub fn blocks_with(&self, argument: &str) -> Vec<RepeatedBlock<'a>> {
        let judged = self.outcome.judged();
        let blocks =
            self.cx.module.blocks().filter_map(|(_, decl)| RepeatedBlock::new(self.cx, self.author, decl, argument));
        blocks.filter(|block| !judged.contains(&block.subject.span) && self.is_wanted(&block.subject)).collect()
    }

    /// The text that the changes so far remove, and that therefore needs no edit.
    pub fn removed_text(&self) -> Removed {
        self.outcome.removed()
    }

    /// The changes that are to be made in this module so far.
    pub fn changes(&self) -> &[Change] {
        &self.outcome.changes
    }

    /// Visits each expression that is wanted and that no earlier change removes, outer ones first, in the arguments
    /// whose text passes `may_hold`. Addresses, such as those in `depends_on`, are among them.
    pub fn for_each_place(
        &mut self,
        may_hold: impl Fn(&str) -> bool,
        is_wanted: impl Fn(&Expr) -> bool,
        mut visit: impl FnMut(&mut Self, &Use<'a>),
    ) {
        let cx = self.cx;
        // Most modules have no such place, and are spared this.
        let (earlier_changes, mut removed) = (self.outcome.changes.len(), None);
        let is_open = |top: &Block| cx.run.vetoes.is_open_within(cx.id, top);
        for_each_node(cx.module, is_open, may_hold, is_wanted, |place| {
            let earlier_edits = self.outcome.changes[..earlier_changes].iter().flat_map(|change| &change.edits);
            if !removed.get_or_insert_with(|| Removed::by(earlier_edits)).holds(place.node.span) {
                visit(self, &place);
            }
        });
    }

    /// Hands in a new expression for this place, or the reason to keep the old one.
    pub fn rewrite(&mut self, place: &Use<'_>, decision: Decided<Rewrite>) {
        let subject = self.expression_subject(Declaration::around(place), place);
        let change = decision.map(|rewrite| {
            let finding = Finding::fixed(&subject, Code::Rewritten, rewrite.message);
            let change = Change::new(finding, replace(self.cx, place, rewrite.new)).assuming(rewrite.assumptions);
            Change { may_match_again: true, ..change }
        });
        self.propose(&subject, change);
    }

    /// What is proposed for an unwanted subject is dropped anyway. Asking first only saves work.
    pub fn is_wanted(&self, subject: &Subject) -> bool {
        is_wanted(self.cx, subject)
    }

    /// Hands in a change or a refusal, and returns whether the change will be made.
    pub fn propose(&mut self, subject: &Subject, decision: Decided<Change>) -> bool {
        if !self.is_wanted(subject) {
            return false;
        }
        match decision.and_then(|change| admit(self.cx, subject, change)) {
            Ok(change) => {
                self.outcome.changes.push(change);
                true
            }
            Err(refusal) => {
                self.outcome.refuse(subject, refusal);
                false
            }
        }
    }

    /// Hands in a refusal that has more to say than a [`Refusal`] holds.
    pub fn report(&mut self, refused: Finding) {
        if self.is_wanted(&refused.subject) {
            self.outcome.refusals.push(refused);
        }
    }
}

/// A resource, data source or module call, with its `count` or `for_each`.
#[derive(Clone)]
pub struct RepeatedBlock<'a> {
    /// It points to the `count` or `for_each`.
    pub subject: Subject,
    pub address: &'a BlockAddr,
    pub decl: Decl<'a>,
    pub attribute: &'a Attribute,
}

impl<'a> RepeatedBlock<'a> {
    /// Returns `None` if the declaration is no block, or lacks the argument.
    pub fn new(cx: &Context<'a>, codemod: Author, decl: Decl<'a>, argument: &str) -> Option<Self> {
        if !decl.has(argument) {
            return None;
        }
        let (address, attribute) = (decl.name.as_block()?, decl.attribute(argument)?);
        let subject =
            Subject { codemod, module: cx.id, declaration: address.into(), span: attribute.span, written_in: None };
        Some(Self { subject, address, decl, attribute })
    }

    /// The edit that gives the argument a new value. It spans the whole argument, since another codemod may have an
    /// edit of exactly the old value, which the new one copies.
    pub fn with_value(&self, value: Hcl) -> Edit {
        let span = self.attribute.span;
        Edit::new(span, Text::from(span.before(self.attribute.value().span)).then(value))
    }

    /// Refuses a block whose `count` or `for_each` does not stand in one editable place.
    pub fn ensure_declared_once(&self) -> Decided<()> {
        if !self.decl.is_editable() {
            let why = "it is declared in JSON, which is never edited";
            return Err(Refusal::new(Code::FixedReference, why, "move the block to a `.tf` file"));
        }
        let mut repeating =
            self.decl.occurrences().filter(|(_, block)| block.body.has("count") || block.body.has("for_each"));
        match (repeating.next(), repeating.next()) {
            (Some((file, _)), None) if !file.dialect.is_override && !self.decl.is_ambiguous() => Ok(()),
            (first, second) => {
                let why = "an override file or a `.tofu` twin also says how many instances it has";
                let refusal =
                    Refusal::new(Code::Overridden, why, "keep `count` or `for_each` in one place, and run again");
                Err(Refusal { obstacle: second.or(first).map(|(_, block)| block.span), ..refusal })
            }
        }
    }
}
