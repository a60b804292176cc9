//! The reads of an argument that a rule takes away. Where its value moves unchanged, they and `ignore_changes` follow.

use crate::base::source::{Span, Word, line_range};
use crate::codemods::shared::{AttributeReads, Context, places_of_words, renamed_read};
use crate::edit::Edit;
use crate::model::module::Decl;
use crate::model::references::{Use, find_in};
use crate::model::rules::{ArgumentRule, placeholder};
use crate::syntax::{Attribute, Body, Expr, ExprKind};

/// The way to an argument, through nested blocks.
type Path = Vec<Word>;

/// An argument that a rule takes away.
pub struct Dropped {
    old: Path,
    /// Where its value stands afterwards, if that passes through unchanged.
    new: Option<Path>,
}

#[derive(Default)]
pub struct Followed {
    pub edits: Vec<Edit>,
    /// The reads that cannot be written in a new way.
    pub left: Vec<Span>,
    /// Whether the block goes somewhere that we cannot follow.
    pub is_handed_on: bool,
}

impl Dropped {
    pub fn all_in(rule: &ArgumentRule) -> Vec<Self> {
        let after = arguments_in(&rule.to);
        let new_place = |value: &Expr| {
            let name = placeholder(value)?;
            after.iter().find(|(_, value)| placeholder(value) == Some(name)).map(|(path, _)| path.clone())
        };
        let dropped = arguments_in(&rule.from).into_iter().filter(|(old, _)| after.iter().all(|(new, _)| new != old));
        dropped.map(|(old, value)| Self { old, new: new_place(value) }).collect()
    }

    pub fn name(&self) -> String {
        self.old.join(".")
    }

    pub fn is_moved(&self) -> bool {
        self.new.is_some()
    }

    pub fn follow<'a>(&self, cx: &Context<'a>, block: Decl<'a>) -> Followed {
        let new = self.new.as_ref().unwrap_or(&self.old);
        let shared = self.old.iter().zip(new).take_while(|(old, new)| old == new).count();
        // The last name of the shorter path is replaced in any case.
        let shared = shared.min(self.old.len() - 1).min(new.len() - 1);
        let reads = AttributeReads::of(cx.module, &cx.uses, block, &self.old[..=shared]);
        let mut followed = Followed { is_handed_on: !reads.lost.is_empty(), ..Followed::default() };
        followed.left.extend(reads.fixed.iter().map(Use::span));
        followed.left.extend(self.reads_in_tests(cx, block));
        let ignored = ignored_arguments(block);
        followed.left.extend(ignored.iter().filter(|entry| self.starts_a_quoted_path(entry.node)).map(Use::span));
        let ignored = ignored.into_iter().filter_map(|entry| step_to(entry, &self.old[..=shared]));
        for first in reads.found.into_iter().chain(ignored) {
            let Some(last) = step_to(first.clone(), &self.old[shared..]) else {
                // Another part of the nested block is read, or else all of it.
                if last_name(&first.last_step()).is_none_or(|name| name == self.old[shared]) {
                    followed.left.push(first.node.span);
                }
                continue;
            };
            match self.new.as_ref().and_then(|new| respelled(first.node, last.node, &new[shared..])) {
                Some(edit) => followed.edits.push(edit),
                None => followed.left.push(last.node.span),
            }
        }
        followed
    }

    /// Tests are never edited, so their text is enough: a line that names the block, and then the argument.
    fn reads_in_tests(&self, cx: &Context<'_>, block: Decl<'_>) -> Vec<Span> {
        let (address, step) = (block.name.to_string(), format!(".{}", self.old[self.old.len() - 1]));
        let mut reads = Vec::new();
        for test in &cx.module.tests {
            let text = &test.source.text;
            for start in places_of_words(text, &address) {
                if places_of_words(&text[start..line_range(text, start).end], &step).next().is_some() {
                    reads.push(Span::new(test.source.id, start..start + address.len()));
                }
            }
        }
        reads
    }

    /// Whether this entry of `ignore_changes` leads through the argument in the old way, as `"tags.Name"` does.
    fn starts_a_quoted_path(&self, entry: &Expr) -> bool {
        let Some(path) = entry.string().filter(|path| path.contains(['.', '['])) else { return false };
        let mut names = path.split(['.', '[', ']']).filter(|step| step.starts_with(|c: char| !c.is_ascii_digit()));
        self.old.iter().all(|name| names.next() == Some(name))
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
