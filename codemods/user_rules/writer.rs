//! Turning a block that matches an argument rule into the rule's `to`.

use super::body::{nested, only_nested};
use super::matching::Match;
use super::template::filled;
use crate::base::source::{Span, Word, line_range};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::edit::{BodyEdit, Edit, Hcl, Text, one_level_deeper};
use crate::model::rules::{Rule, placeholder};
use crate::syntax::{Attribute, Block, Body, Expr};

pub struct Writer<'w, 'a> {
    pub cx: &'w Context<'a>,
    pub rule: &'a Rule,
    pub found: &'w Match<'w, 'a>,
    /// It gains the name of each argument and nested block that a block did not have.
    pub added: &'w mut Vec<&'a Word>,
}

impl<'a> Writer<'_, 'a> {
    /// There are none if the block is as it should be.
    pub fn edits(&mut self, from: &'a Body, to: &'a Body, block: &'a Block) -> Decided<Vec<Edit>> {
        let (own, mut within) = self.change(Some(from), Some(to), block, to)?;
        within.extend(own.into_edits());
        Ok(within)
    }

    /// The change to the block's own items, and the edits within its nested blocks. `whole` is all of the rule's `to`.
    fn change(
        &mut self,
        from: Option<&'a Body>,
        to: Option<&'a Body>,
        block: &'a Block,
        whole: &'a Body,
    ) -> Decided<(BodyEdit<'a>, Vec<Edit>)> {
        let (mut edit, mut within) = (BodyEdit::new(&self.cx.workspace.sources, block), Vec::new());
        let is_in = |body: Option<&Body>, name: &str| body.is_some_and(|body| body.attribute(name).is_some());
        let mut dropped: Vec<&Attribute> =
            block.body.attributes.iter().filter(|own| is_in(from, &own.name) && !is_in(to, &own.name)).collect();
        for new in to.iter().flat_map(|to| &to.attributes) {
            match block.body.attribute(&new.name) {
                Some(own) if self.found.clone().add(new.value(), own.value()) => {}
                Some(own) if is_in(from, &new.name) => edit.replaced.push((own.span, self.in_place_of(own, new)?)),
                Some(own) => {
                    return Err(self.in_the_way(&format!("`{}` has another value already", new.name), own.span));
                }
                None => {
                    self.added.push(&new.name);
                    // It takes the line, and so the comments, of the argument that gives it its value.
                    let giver = dropped.iter().position(|old| self.takes_from(new.value(), old));
                    match giver.or_else(|| dropped.iter().position(|old| !self.moves_to(whole, old))) {
                        Some(position) => {
                            let old = dropped.remove(position);
                            edit.replaced.push((old.span, self.in_place_of(old, new)?));
                        }
                        None => edit.new_arguments.push(self.on_a_new_line(new)?),
                    }
                }
            }
        }
        for old in dropped {
            if self.moves_to(whole, old) {
                edit.moved_away.push(Span { end: self.comment_after(old.value()).unwrap_or(old.span).end, ..old.span });
            } else {
                edit.removed.push(old.span);
            }
        }

        let inner = |body: Option<&'a Body>, kind: &'a str| body?.blocks_of(kind).next().map(|own| &*own.body);
        let old_blocks = from.iter().flat_map(|from| &from.blocks).filter(|old| inner(to, &old.kind).is_none());
        for pattern in old_blocks.chain(to.iter().flat_map(|to| &to.blocks)) {
            let kind = pattern.kind.as_str();
            if let Some(own) = only_nested(block, kind) {
                let (own_edit, deeper) = self.change(inner(from, kind), inner(to, kind), own, whole)?;
                if inner(to, kind).is_none() && own_edit.leaves_nothing() {
                    edit.moved_away.push(own.span);
                } else {
                    within.extend(deeper.into_iter().chain(own_edit.into_edits()));
                }
            } else if let Some((own, _)) = nested(block, kind).next() {
                return Err(self.in_the_way(&format!("`{kind}` is dynamic or stands more than once"), own.span));
            } else {
                self.added.push(&pattern.kind);
                edit.new_blocks.push(self.block(pattern, &edit.indentation())?);
            }
        }
        Ok((edit, within))
    }

    /// Whether this value of the rule copies something from the user's argument.
    fn takes_from(&self, new: &Expr, old: &Attribute) -> bool {
        new.any(&|node| self.matched_by(node).is_some_and(|code| old.span.contains(code.span)))
    }

    fn moves_to(&self, to: &Body, old: &Attribute) -> bool {
        let mut is_taken = false;
        to.walk(&mut |_, new| is_taken |= self.takes_from(new.value(), old));
        is_taken
    }

    fn matched_by(&self, node: &Expr) -> Option<&'a Expr> {
        self.found.get(placeholder(node)?)
    }

    fn rest_of_line(&self, after: Span) -> Span {
        let text = self.cx.workspace.sources.file_text(after);
        Span { start: after.end, end: line_range(text, after.end).end.max(after.end), ..after }
    }

    /// With the blanks before it.
    fn comment_after(&self, value: &Expr) -> Option<Span> {
        let rest = self.rest_of_line(value.span);
        let text = self.cx.text(rest).trim_start();
        if text.starts_with('#') || text.starts_with("//") { Some(rest) } else { None }
    }

    fn in_place_of(&self, old: &Attribute, new: &Attribute) -> Decided<Text> {
        let (value, sources) = (self.value(new)?, &self.cx.workspace.sources);
        let ends_its_line = self.cx.text(self.rest_of_line(old.span)).is_empty();
        let value = if ends_its_line { value.fit_for_an_argument(sources) } else { value.fit_for_any_place(sources) };
        Ok(Text::from(format!("{} = ", new.name)).then(value))
    }

    /// A value that moves here unchanged brings the comment that follows it.
    fn on_a_new_line(&self, new: &Attribute) -> Decided<Text> {
        let value = self.value(new)?.fit_for_an_argument(&self.cx.workspace.sources);
        let comment = self.matched_by(new.value()).and_then(|code| self.comment_after(code));
        Ok(Text::from(format!("{} = ", new.name)).then(value).then(comment.map(Text::from).unwrap_or_default()))
    }

    fn value(&self, new: &Attribute) -> Decided<Hcl> {
        filled(self.cx, self.rule, new.value(), self.found, &[])
    }

    fn block(&self, new: &Block, indentation: &str) -> Decided<Text> {
        let deeper = one_level_deeper(indentation);
        let mut items = Text::default();
        for argument in &new.body.attributes {
            items = items.then(format!("\n{deeper}")).then(self.on_a_new_line(argument)?);
        }
        for block in &new.body.blocks {
            let gap = if items.is_empty() { "" } else { "\n" };
            items = items.then(format!("{gap}\n{deeper}")).then(self.block(block, &deeper)?);
        }
        let end = if items.is_empty() { "}".to_owned() } else { format!("\n{indentation}}}") };
        Ok(Text::from(format!("{} {{", new.kind)).then(items).then(end))
    }

    fn in_the_way(&self, what: &str, obstacle: Span) -> Refusal {
        let why = format!("rule `{}` matches, but {what}", self.rule.name);
        Refusal::new(Code::NearMiss, why, "decide by hand what should stand here").at(obstacle)
    }
}
