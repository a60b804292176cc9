//! Rewriting the references to a converted block, so that each keeps its value and its order.

use super::module_types::{AllInstances, with_old_type};
use super::ordered::Picking;
use super::test_references::ensure_no_test_refers_to;
use super::writer::ForEachWriter;
use crate::base::address::{position_in, quote};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{Keying, items_of};
use crate::codemods::rekey::recognise::{Member, Numbering, goes_within};
use crate::codemods::shared::switch::peel_switches;
use crate::codemods::shared::{in_json_refusal, may_be_secret, replace};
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
        let Some(dependent) = reference.owner().and_then(|owner| self.counted.member(&owner)) else { return false };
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
                match self.picked_from_all(member, step, Some(each))? {
                    Some(edits) => Ok(edits),
                    None => self.all_instances(member, step, Some(each)),
                }
            }
            Some(_) if member.has_count() => {
                let why = "a reference reads it as if it had no `count`";
                let next = "add the index or splat that the engine needs there, and run again";
                Err(Refusal::new(Code::FixedReference, why, next).at(reference.span()))
            }
            _ => {
                match self.picked_from_all(member, reference, None)?.or_else(|| self.loop_over_list(member, reference))
                {
                    Some(edits) => Ok(edits),
                    None => self.all_instances(member, reference, None),
                }
            }
        }
    }

    /// `element(block[*].id, n)` needs only the key at that position. `all` is what the item is picked from.
    fn picked_from_all(
        &self,
        member: &Member<'a>,
        all: &Use<'a>,
        steps: Option<&'a Expr>,
    ) -> Decided<Option<Vec<Edit>>> {
        if !member.has_count() {
            return Ok(None);
        }
        let all = all.unwrapped();
        let Some(lookup) = all.up() else { return Ok(None) };
        let Some((_, position)) = lookup.node.as_index().filter(|(list, _)| list.is(all.node)) else { return Ok(None) };
        // A splat fails if any instance lacks the part, and passes on the marks of the index. A key does neither.
        let may_stop_failing = steps.is_some_and(goes_within) && (lookup.in_try() || lookup.in_conditional());
        if may_stop_failing || may_be_secret(self.cx, &lookup, position, None) {
            return Ok(None);
        }
        let picking = if lookup.node.is_element() { Picking::Element } else { Picking::Index };
        let instance = Hcl::name(member.address()).index(self.key_for(member, &lookup, position, picking)?);
        Ok(Some(replace(self.cx, &lookup, instance.followed_by(steps.map_or(Text::default(), Text::from)))))
    }

    /// The key at a computed position. A search for a name in the list needs only that name.
    fn key_for(&self, member: &Member<'a>, lookup: &Use<'a>, position: &'a Expr, picking: Picking) -> Decided<Hcl> {
        match position.call("index") {
            Some([list, name])
                if *self.keying() == Keying::Item
                    && self.cx.module.same(list, self.counted.collection)
                    && !lookup.in_try()
                    && !lookup.in_conditional()
                    && !may_be_secret(self.cx, lookup, name, None) =>
            {
                Ok(name.into())
            }
            _ => {
                let key = self.key_at(member, position.into(), picking)?;
                Ok(self.valid_without_its_item(member, key, lookup, position, picking))
            }
        }
    }

    fn all_instances(&self, member: &Member<'a>, place: &Use<'a>, steps: Option<&Expr>) -> Decided<Vec<Edit>> {
        let cx = self.cx;
        let has_items_for_any_caller = || {
            let list = cx.value_for_any_inputs(self.counted.collection);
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
            && self.keying().is_simple()
            && self.list_is_a_name()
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
        let instance = Hcl::name(member.address()).index(self.keying().of(body.value_var.as_str(), ""));
        let mut edits: Vec<Edit> = mentions.into_iter().map(|mention| instance.clone().replacing(mention)).collect();
        edits.push(self.list_text().bracketed_if_conditional().replacing(reference.node.span));
        Some(edits)
    }

    /// For `block[position]`, where `step` is the whole of that.
    fn one_instance(
        &self,
        member: &Member<'a>,
        reference: &Use<'a>,
        step: &Use<'a>,
        position: &'a Expr,
    ) -> Decided<Edit> {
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
                with_key(self.keying().of("each.value", ""))
            } else {
                let why = "an address names one of its instances, and no single key is right there in every deployment";
                refuse(Code::FixedReference, why)
            };
        }
        let Some(number) = number else { return with_key(self.key_for(member, step, position, Picking::Index)?) };
        // A literal index depends on one instance or output, and a computed key on the whole block.
        if !self.cx.would_close_cycle(member.address(), reference) {
            let key = self.key_at(member, Hcl::name(number), Picking::Index)?;
            return with_key(self.valid_without_its_item(member, key, step, position, Picking::Index));
        }
        let why = "a computed key would wait for the whole block and may close a cycle, and no literal key is right in every deployment";
        literal.map_or_else(|| refuse(Code::DependencyCycle, why), with_key)
    }

    /// Whether this `import` walks the family's list too. Its address may use `each`, but no variable or function.
    fn imports_each_item(&self, step: &Use<'a>, position: &Expr) -> bool {
        let for_each = step.top.body.value("for_each");
        for_each.is_some_and(|list| self.cx.module.same(list, self.counted.collection))
            && meta_reference(position) == Some(("each", "key"))
            && self.plan.key_is_text
            && self.named.is_none()
            && matches!(self.keying(), Keying::Item | Keying::Fields(_))
            && !self.plan.shape.is_map
            && !self.plan.shape.may_be_set
    }
}

/// A list takes `"01"` for 1, where a block keyed by position has no such key. `try` and `can` would show that.
fn may_be_no_position(step: &Use<'_>, key: &Expr) -> bool {
    let is_position = key.string().map_or(key.whole_number().is_some(), |text| position_in(text).is_some());
    step.in_try() && !is_position
}
