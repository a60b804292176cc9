//! Rewriting the references to a converted block, so that each keeps its value and its order.

use super::module_types::{AllInstances, with_old_type};
use super::test_references::ensure_no_test_refers_to;
use super::writer::ForEachWriter;
use crate::base::address::{position_in, quote};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::items_of;
use crate::codemods::rekey::recognise::{Member, Numbering, goes_within};
use crate::codemods::shared::switch::peel_switches;
use crate::codemods::shared::{in_json_refusal, replace};
use crate::edit::{Edit, Hcl, Removed, Text};
use crate::model::module::meta_reference;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};

/// A loop that mentions its instance more often reads better over a rebuilt list than with a look-up each time.
const MOST_REPEATED_LOOKUPS: usize = 2;

impl<'a> ForEachWriter<'_, 'a> {
    /// The edits to all that refers to the member. `removed` is the text that the family's own edits remove.
    pub fn rewrite_references(&self, member: &Member<'a>, removed: &Removed) -> Decided<Vec<Edit>> {
        ensure_no_test_refers_to(self.cx, member.address())?;
        let mut edits = self.rewrite_callers_imports(member)?;
        for reference in self.cx.uses.of_block(member.address()) {
            if !removed.holds(reference.node.span) && !self.passes_keys_on(member, reference) {
                edits.extend(self.rewrite_reference(member, reference)?);
            }
        }
        Ok(edits)
    }

    /// Whether this is the `for_each` of another member that takes over this one's keys, whatever they are.
    fn passes_keys_on(&self, member: &Member<'a>, reference: &Use<'a>) -> bool {
        let Some(dependent) = reference.owner().and_then(|owner| self.family.member(&owner)) else { return false };
        if !matches!(dependent.iteration.numbering, Numbering::Inherited)
            || dependent.parent() != Some(member.address())
        {
            return false;
        }
        let for_each = peel_switches(self.cx.module, dependent.block.attribute.value()).1.without_parentheses();
        match &for_each.kind {
            ExprKind::For(body) => body.collection.without_parentheses().is(reference.node),
            _ => for_each.is(reference.node),
        }
    }

    fn rewrite_reference(&self, member: &Member<'a>, reference: &Use<'a>) -> Decided<Vec<Edit>> {
        let step = reference.next_step();
        let is_whole_address =
            reference.is_address() && step.as_ref().is_none_or(|step| step.node.as_index().is_none());
        if is_whole_address || reference.passed_to("length").is_some() {
            return Ok(Vec::new());
        }
        if reference.file.dialect.is_json {
            return Err(in_json_refusal(reference));
        }
        self.ensure_nothing_hidden(member, reference)?;
        match step.as_ref().map(|step| (step, &step.node.kind)) {
            Some((step, ExprKind::Index(_, key))) if !member.has_count() && may_be_no_position(step, key) => {
                Ok(replace(self.cx, reference, self.in_old_order(member, None)?))
            }
            Some((step, ExprKind::Index(_, position))) => {
                Ok(vec![self.one_instance(member, reference, step, position)?])
            }
            Some((step, ExprKind::Splat { each, .. })) if member.has_count() => {
                let is_only_counted = step.passed_to("length").is_some() && !(step.in_try() && goes_within(each));
                if is_only_counted {
                    return Ok(vec![Edit::new(step.node.span, reference.node)]);
                }
                self.all_instances(member, step, Some(each))
            }
            Some(_) if member.has_count() => {
                let why = "a reference reads it as if it had no `count`";
                let next = "add the index or splat that the engine needs there, and run again";
                Err(Refusal::new(Code::FixedReference, why, next).at(reference.span()))
            }
            _ => match self.loop_over_list(member, reference) {
                Some(edits) => Ok(edits),
                None => self.all_instances(member, reference, None),
            },
        }
    }

    fn all_instances(&self, member: &Member<'a>, place: &Use<'a>, steps: Option<&Expr>) -> Decided<Vec<Edit>> {
        let cx = self.cx;
        let has_items_for_any_caller = || {
            let list = cx.eval.value(&cx.eval.with_unknown_inputs(cx.id), self.family.collection);
            items_of(&list).is_some_and(|items| !items.is_empty())
        };
        let all = AllInstances {
            block: member.address(),
            rebuilt: self.in_old_order(member, steps)?,
            steps,
            is_keyed: !member.has_count(),
            is_never_empty: member.address().is_module()
                && member.switches.is_empty()
                && !member.is_filtered
                && has_items_for_any_caller(),
        };
        Ok(replace(cx, place, with_old_type(cx, all, place)?))
    }

    /// `[for x in block : x.id]` walks the list in place of the block, and finds each instance by its key.
    fn loop_over_list(&self, member: &Member<'a>, reference: &Use<'a>) -> Option<Vec<Edit>> {
        let ExprKind::For(body) = &reference.parent()?.kind else { return None };
        let shape = self.plan.shape;
        // An object loop is left out, since `valid-for-each` may copy its value without its header.
        let is_simple = body.key.is_none()
            && member.has_count()
            && member.switches.is_empty()
            && !shape.is_map
            && !shape.may_be_set;
        if !is_simple || !body.collection.is(reference.node) {
            return None;
        }
        let (mut mentions, mut has_an_inner_loop) = (Vec::new(), false);
        for part in [&body.value].into_iter().chain(&body.filter) {
            part.walk(&mut |_, node| {
                if node.keyword() == Some(&body.value_var) {
                    mentions.push(node.span);
                }
                has_an_inner_loop |= matches!(node.kind, ExprKind::For(_));
                true
            });
        }
        if has_an_inner_loop || mentions.len() > MOST_REPEATED_LOOKUPS {
            return None;
        }
        let instance = Hcl::name(member.address()).index(self.keying().of(body.value_var.as_str()));
        let mut edits: Vec<Edit> = mentions.into_iter().map(|mention| instance.clone().replacing(mention)).collect();
        edits.push(Hcl::from(self.collection()).bracketed_if_conditional().replacing(reference.node.span));
        Some(edits)
    }

    /// For `block[position]`, where `step` is the whole of that.
    fn one_instance(&self, member: &Member<'a>, reference: &Use<'a>, step: &Use<'a>, position: &Expr) -> Decided<Edit> {
        let with_key =
            |key: Hcl| Ok(Edit::new(step.node.span.after(reference.node.span), Text::from("[").then(key).then("]")));
        let refuse =
            |code, why| Err(Refusal::new(code, why, "remove or rework that reference, and run again").at(step.span()));
        let number = position.whole_number();
        let literal =
            number.and_then(|number| self.plan.literal_key(number, |_| true)).map(|key| Hcl::name(quote(key)));

        if step.is_address() {
            return if let Some(literal) = literal {
                with_key(literal)
            } else if step.attribute.name == "depends_on" {
                // The engine orders whole blocks, whichever instance is named.
                Ok(Edit::new(step.node.span, reference.node))
            } else if step.is_import_target() && self.imports_each_item(step, position) {
                with_key(self.keying().of("each.value"))
            } else {
                let why = "an address names one of its instances, and no single key is right there in every deployment";
                refuse(Code::FixedReference, why)
            };
        }
        let Some(number) = number else { return with_key(self.key_at(position.into())) };
        // A literal index depends on one instance or output, and a computed key on the whole block.
        if !self.cx.would_close_cycle(member.address(), reference) {
            return with_key(self.key_at(Hcl::name(number)));
        }
        let why = "a computed key would wait for the whole block and may close a cycle, and no literal key is right in every deployment";
        literal.map_or_else(|| refuse(Code::DependencyCycle, why), with_key)
    }

    /// Whether this `import` walks the family's list too. Its address may use `each`, but no variable or function.
    fn imports_each_item(&self, step: &Use<'a>, position: &Expr) -> bool {
        let for_each = step.top.body.value("for_each");
        for_each.is_some_and(|list| self.cx.module.same(list, self.family.collection))
            && meta_reference(position) == Some(("each", "key"))
            && self.plan.key_is_text
            && !self.plan.shape.is_map
            && !self.plan.shape.may_be_set
    }
}

/// A list takes `"01"` for 1, where a block keyed by position has no such key. `try` and `can` would show that.
fn may_be_no_position(step: &Use<'_>, key: &Expr) -> bool {
    let is_position = key.string().map_or(key.whole_number().is_some(), |text| position_in(text).is_some());
    step.in_try() && !is_position
}
