//! Holding one block against the `from` of an argument rule, and turning it into the `to`.

use super::matching::Match;
use super::template::filled;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::edit::{BodyEdit, Edit, Text};
use crate::model::rules::Rule;
use crate::syntax::{Attribute, Block, Body, Expr, ExprKind};

/// The nested blocks of this kind, each as the block that holds the arguments, and whether it is `dynamic`.
pub fn nested<'a>(block: &'a Block, kind: &'a str) -> impl Iterator<Item = (&'a Block, bool)> {
    block.body.blocks.iter().filter_map(move |own| match own.kind.as_str() {
        "dynamic" if own.label() == kind => Some((own.body.blocks_of("content").next()?, true)),
        other if other == kind => Some((own, false)),
        _ => None,
    })
}

/// The nested block of this kind, if there is just one and it is not `dynamic`.
fn only_nested<'a>(block: &'a Block, kind: &'a str) -> Option<&'a Block> {
    match nested(block, kind).collect::<Vec<_>>()[..] {
        [(only, false)] => Some(only),
        _ => None,
    }
}

pub fn matches<'a>(from: &'a Body, block: &'a Block, found: &mut Match<'_, 'a>) -> bool {
    let mut is_set =
        |wanted: &'a Attribute| block.body.value(&wanted.name).is_some_and(|own| found.add(wanted.value(), own));
    from.attributes.iter().all(&mut is_set)
        && from
            .blocks
            .iter()
            .all(|wanted| only_nested(block, &wanted.kind).is_some_and(|own| matches(&wanted.body, own, found)))
}

/// In a block that does not match, an argument that the rule is meant for: one that it would take away, or one that
/// it would change and whose value is not written out.
pub fn near_miss<'a>(cx: &Context<'a>, from: &'a Body, to: Option<&'a Body>, block: &'a Block) -> Option<Span> {
    let is_meant = |wanted: &'a Attribute| {
        let own = block.body.attribute(&wanted.name)?;
        let is_meant = match to.and_then(|to| to.attribute(&wanted.name)) {
            Some(new) => {
                new != wanted
                    && !is_literal(own.value())
                    && !Match::new(cx).add(wanted.value(), own.value())
                    && !Match::new(cx).add(new.value(), own.value())
            }
            None => true,
        };
        if is_meant { Some(own.span) } else { None }
    };
    let within = |wanted: &'a Block| {
        let new = to.and_then(|to| to.blocks_of(&wanted.kind).next()).map(|new| &*new.body);
        nested(block, &wanted.kind).find_map(|(own, _)| near_miss(cx, &wanted.body, new, own))
    };
    from.attributes.iter().find_map(is_meant).or_else(|| from.blocks.iter().find_map(within))
}

fn is_literal(value: &Expr) -> bool {
    !value.any(&|node| matches!(node.kind, ExprKind::Root(_) | ExprKind::Bound(_) | ExprKind::Call { .. }))
}

/// Writes the `to` of a rule that has matched.
pub struct Writer<'w, 'a> {
    pub cx: &'w Context<'a>,
    pub rule: &'a Rule,
    pub found: &'w Match<'w, 'a>,
}

impl<'a> Writer<'_, 'a> {
    /// There are none if the block is as it should be.
    pub fn edits(&self, from: &'a Body, to: &'a Body, block: &'a Block) -> Decided<Vec<Edit>> {
        let (own, mut within) = self.change(Some(from), Some(to), block)?;
        within.extend(own.into_edits());
        Ok(within)
    }

    /// The change to the block's own items, and the edits within its nested blocks.
    fn change(
        &self,
        from: Option<&'a Body>,
        to: Option<&'a Body>,
        block: &'a Block,
    ) -> Decided<(BodyEdit<'a>, Vec<Edit>)> {
        let (mut edit, mut within) = (BodyEdit::new(&self.cx.workspace.sources, block), Vec::new());
        let is_in = |body: Option<&Body>, name: &str| body.is_some_and(|body| body.attribute(name).is_some());
        let mut dropped = block.body.attributes.iter().filter(|own| is_in(from, &own.name) && !is_in(to, &own.name));
        for new in to.iter().flat_map(|to| &to.attributes) {
            match block.body.attribute(&new.name) {
                Some(own) if self.found.clone().add(new.value(), own.value()) => {}
                Some(own) if is_in(from, &new.name) => edit.replaced.push((own.span, self.argument(new)?)),
                Some(own) => {
                    return Err(self.in_the_way(&format!("`{}` has another value already", new.name), own.span));
                }
                None => match dropped.next() {
                    Some(old) => edit.replaced.push((old.span, self.argument(new)?)),
                    None => edit.new_arguments.push(self.argument(new)?),
                },
            }
        }
        edit.removed.extend(dropped.map(|old| old.span));

        let inner = |body: Option<&'a Body>, kind: &'a str| body?.blocks_of(kind).next().map(|own| &*own.body);
        let old_blocks = from.iter().flat_map(|from| &from.blocks).filter(|old| inner(to, &old.kind).is_none());
        for pattern in old_blocks.chain(to.iter().flat_map(|to| &to.blocks)) {
            let kind = pattern.kind.as_str();
            if let Some(own) = only_nested(block, kind) {
                let (own_edit, deeper) = self.change(inner(from, kind), inner(to, kind), own)?;
                if inner(to, kind).is_none() && own_edit.leaves_nothing() {
                    edit.removed.push(own.span);
                } else {
                    within.extend(deeper.into_iter().chain(own_edit.into_edits()));
                }
            } else if let Some((own, _)) = nested(block, kind).next() {
                return Err(self.in_the_way(&format!("`{kind}` is dynamic or stands more than once"), own.span));
            } else {
                edit.new_blocks.push(self.block(pattern, &edit.indentation())?);
            }
        }
        Ok((edit, within))
    }

    fn argument(&self, new: &Attribute) -> Decided<Text> {
        let value = filled(self.cx, self.rule, new.value(), self.found)?;
        Ok(Text::from(format!("{} = ", new.name)).then(value.fit_for_an_argument(&self.cx.workspace.sources)))
    }

    fn block(&self, new: &Block, indentation: &str) -> Decided<Text> {
        let deeper = format!("{indentation}  ");
        let mut items = Text::default();
        for argument in &new.body.attributes {
            items = items.then(format!("\n{deeper}")).then(self.argument(argument)?);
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
