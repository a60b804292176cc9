//! Where an argument rule moves a value unchanged, the references to it and `ignore_changes` follow.

use crate::base::source::{Span, Word};
use crate::codemods::shared::{AttributeReads, Context, renamed_read};
use crate::edit::Edit;
use crate::model::module::Decl;
use crate::model::references::{Use, find_in};
use crate::model::rules::{ArgumentRule, placeholder};
use crate::syntax::{Attribute, Body, Expr, ExprKind};

/// The way to an argument, through nested blocks.
type Path = Vec<Word>;

/// An argument whose value stands under another name afterwards.
pub struct Moved {
    old: Path,
    new: Path,
}

#[derive(Default)]
pub struct Followed {
    pub edits: Vec<Edit>,
    /// The reads that cannot be written in the new way.
    pub left: Vec<Span>,
    /// Whether the block goes somewhere that we cannot follow.
    pub is_handed_on: bool,
}

impl Moved {
    pub fn all_in(rule: &ArgumentRule) -> Vec<Self> {
        let (before, after) = (arguments_in(&rule.from), arguments_in(&rule.to));
        let moved = |(old, value): &(Path, &Expr)| {
            let name = placeholder(value)?;
            let is_kept = after.iter().any(|(path, _)| path == old);
            let (new, _) = after.iter().find(|(_, value)| placeholder(value) == Some(name))?;
            if is_kept { None } else { Some(Self { old: old.clone(), new: new.clone() }) }
        };
        before.iter().filter_map(moved).collect()
    }

    /// Whether the rule matches any values, and so holds for a block that does not set the arguments too.
    pub fn is_all_that_it_asks(rule: &ArgumentRule) -> bool {
        arguments_in(&rule.from).iter().all(|(_, value)| placeholder(value).is_some())
    }

    pub fn old_name(&self) -> String {
        self.old.join(".")
    }

    pub fn follow<'a>(&self, cx: &Context<'a>, block: Decl<'a>) -> Followed {
        let shared = self.old.iter().zip(&self.new).take_while(|(old, new)| old == new).count();
        // The last name of the shorter path is replaced in any case.
        let shared = shared.min(self.old.len() - 1).min(self.new.len() - 1);
        let reads = AttributeReads::of(cx.module, &cx.uses, block, &self.old[..=shared]);
        let mut followed = Followed { is_handed_on: !reads.lost.is_empty(), ..Followed::default() };
        let ignored = ignored_arguments(block).into_iter().filter_map(|entry| step_to(entry, &self.old[..=shared]));
        for first in reads.found.into_iter().chain(ignored) {
            let Some(last) = step_to(first.clone(), &self.old[shared..]) else {
                // Another part of the nested block is read, or else all of it.
                if last_name(&first.last_step()).is_none_or(|name| name == self.old[shared]) {
                    followed.left.push(first.node.span);
                }
                continue;
            };
            match respelled(first.node, last.node, &self.new[shared..]) {
                Some(edit) => followed.edits.push(edit),
                None => followed.left.push(last.node.span),
            }
        }
        followed
    }
}

fn arguments_in(body: &Body) -> Vec<(Path, &Expr)> {
    let mut all = Vec::new();
    body.walk(&mut |nested, argument| {
        let path = nested.iter().map(|block| block.kind.clone()).chain([argument.name.clone()]);
        all.push((path.collect(), argument.value()));
    });
    all
}

/// The first word of each entry of the block's `ignore_changes`.
fn ignored_arguments(block: Decl<'_>) -> Vec<Use<'_>> {
    let mut entries = Vec::new();
    let is_the_list = |argument: &Attribute| argument.name == "ignore_changes";
    let is_a_word = |node: &Expr| matches!(node.kind, ExprKind::Root(_) | ExprKind::String(_));
    for (file, top) in block.occurrences().filter(|(file, _)| !file.dialect.is_json) {
        find_in(file, top, &is_the_list, &is_a_word, &mut |place| {
            if place.in_lifecycle("ignore_changes") && place.last_step().ancestors.len() == 1 {
                entries.push(place);
            }
        });
    }
    entries
}

/// The name that this step reads.
fn last_name<'a>(step: &Use<'a>) -> Option<&'a str> {
    let looked_up = || step.node.call("lookup")?.get(1)?.string();
    step.node.member().map(|(_, name)| name).or(step.node.keyword()).or(step.node.string()).or_else(looked_up)
}

/// The step that reads the last name of the path, if `step` reads the first. An index may stand between two names.
fn step_to<'a>(mut step: Use<'a>, path: &[Word]) -> Option<Use<'a>> {
    for (number, name) in path.iter().enumerate() {
        if number > 0 {
            step = step.next_step()?;
            if last_name(&step).is_none() {
                step = step.next_step()?;
            }
        }
        if last_name(&step)? != name {
            return None;
        }
    }
    Some(step)
}

/// The edit that writes the new path in place of the steps from `first` to `last`. A nested block is read as a list.
fn respelled(first: &Expr, last: &Expr, new: &[Word]) -> Option<Edit> {
    let start = match &first.kind {
        ExprKind::Root(_) | ExprKind::String(_) => first.span,
        _ if first.is(last) && new.len() == 1 => return renamed_read(first, &new[0]),
        _ => first.attribute_span()?,
    };
    Some(Edit::new(Span { end: last.span.end, ..start }, new.join("[0].")))
}
