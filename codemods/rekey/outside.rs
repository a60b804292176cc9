//! Rewriting the references to a converted block, so that each keeps its value and its order.

use super::evidence::items_of;
use super::family::Member;
use super::lookup::goes_within;
use super::module_types::{Rebuilt, with_old_type};
use super::spelling::{Speller, replace};
use crate::base::address::{position_in, quote};
use crate::change::{Code, Decided, Refusal};
use crate::edit::{Edit, Text, text};
use crate::model::module::meta_reference;
use crate::model::references::Use;

use crate::syntax::{Expr, ExprKind};

/// With more, one inner loop reads better.
const MOST_REPEATED_LOOKUPS: usize = 2;

pub fn uneditable(place: &Use<'_>) -> Refusal {
    Refusal::new(
        Code::FixedReference,
        "a JSON file refers to its instances, and JSON is never edited",
        "move that reference to a `.tf` file, and run again",
    )
    .at(place.span())
}

/// A list takes `"01"` for 1, where a block keyed by position has no such key. `try` and `can` would show that.
fn may_be_no_position(step: &Use<'_>, key: &Expr) -> bool {
    let is_position = key.string().map_or(key.whole_number().is_some(), |text| position_in(text).is_some());
    step.in_try() && !is_position
}

impl<'a> Speller<'_, 'a> {
    pub fn rewrite_reference(&self, member: &Member<'a>, reference: &Use<'a>) -> Decided<Vec<Edit>> {
        let step = reference.next_step();
        let is_whole_address = reference.is_address() && step.as_ref().is_none_or(|step| step.node.lookup().is_none());
        if is_whole_address || reference.passed_to("length").is_some() {
            return Ok(Vec::new());
        }
        if reference.file.dialect.is_json {
            return Err(uneditable(reference));
        }
        self.ensure_nothing_hidden(member, reference)?;
        let is_count = member.walk.numbering.is_count();
        match step.as_ref().map(|step| (step, &step.node.kind)) {
            Some((step, ExprKind::Index(_, key))) if !is_count && may_be_no_position(step, key) => {
                Ok(replace(reference, self.in_old_order(member, None)?))
            }
            Some((step, ExprKind::Index(_, position))) => self.one_instance(member, reference, step, position),
            Some((step, ExprKind::Splat { each, .. }))
                if is_count && step.passed_to("length").is_some() && !(step.in_try() && goes_within(each)) =>
            {
                Ok(vec![Edit::new(step.node.span, reference.node)])
            }
            Some((step, ExprKind::Splat { each, .. })) if is_count => self.all_instances(member, step, Some(each)),
            Some(_) if is_count => {
                let why = "a reference reads it as if it had no `count`";
                Err(Refusal::new(
                    Code::FixedReference,
                    why,
                    "add the index or splat that the engine needs there, and run again",
                )
                .at(reference.span()))
            }
            _ => self.loop_over_list(member, reference).map_or_else(|| self.all_instances(member, reference, None), Ok),
        }
    }

    fn all_instances(&self, member: &Member<'a>, place: &Use<'a>, steps: Option<&Expr>) -> Decided<Vec<Edit>> {
        let has_items = || {
            let list = self.cx.eval.value(&self.cx.eval.open(self.cx.id), self.family.collection);
            items_of(&list).is_some_and(|items| !items.is_empty())
        };
        let rebuilt = Rebuilt {
            block: member.block(),
            text: self.in_old_order(member, steps)?,
            steps,
            is_keyed: !member.walk.numbering.is_count(),
            is_never_empty: member.block().is_module()
                && member.guards.is_empty()
                && !member.is_filtered
                && has_items(),
        };
        Ok(replace(place, with_old_type(self.cx, rebuilt, place)?))
    }

    /// An import's address may use `each`, but no variable or function.
    fn imports_each_item(&self, step: &Use<'a>, position: &Expr) -> bool {
        let walks_the_list =
            step.top.body.value("for_each").is_some_and(|list| self.cx.module.same(list, self.family.collection));
        walks_the_list
            && meta_reference(position) == Some(("each", "key"))
            && self.evidence.key_is_text
            && !self.evidence.shape.is_map
            && !self.evidence.shape.may_be_set
    }

    /// `[for x in block : x.id]` walks the list in place of the block, and finds each instance by its key.
    fn loop_over_list(&self, member: &Member<'a>, reference: &Use<'a>) -> Option<Vec<Edit>> {
        let ExprKind::For(body) = &reference.parent()?.kind else { return None };
        let shape = self.evidence.shape;
        // Not an object loop, whose value `valid-for-each` may copy without its header.
        let is_simple = body.key.is_none()
            && member.walk.numbering.is_count()
            && member.guards.is_empty()
            && !shape.is_map
            && !shape.may_be_set;
        let (mut mentions, mut is_rebound) = (Vec::new(), false);
        for part in [&body.value].into_iter().chain(&body.filter) {
            part.walk(&mut |_, node| {
                mentions.extend((node.keyword() == Some(&body.value_var)).then_some(node.span));
                is_rebound |= matches!(node.kind, ExprKind::For(_));
                true
            });
        }
        let instance =
            text![member.block().to_string(), "[", self.evidence.keying.of(&body.value_var.as_str().into()), "]"];
        let edits = mentions.iter().map(|mention| Edit::new(*mention, &instance));
        (is_simple && body.collection.is(reference.node) && !is_rebound && mentions.len() <= MOST_REPEATED_LOOKUPS)
            .then(|| edits.chain([Edit::new(reference.node.span, Text::term(self.family.collection.bare()))]).collect())
    }

    fn one_instance(
        &self,
        member: &Member<'a>,
        reference: &Use<'a>,
        step: &Use<'a>,
        position: &Expr,
    ) -> Decided<Vec<Edit>> {
        let with_key = |key: Text| Ok(vec![Edit::new(step.node.span.after(reference.node.span), text!["[", key, "]"])]);
        let number = position.whole_number();
        let literal = number.and_then(|number| self.evidence.literal_key(number, |_| true));
        // A literal index depends on one instance or output, and a computed key on the whole block.
        let closes_cycle = number.is_some() && self.cx.would_close_cycle(member.block(), reference);
        let (code, why) = match (literal, number) {
            (Some(key), _) if step.is_address() || closes_cycle => return with_key(quote(key).into()),
            // The engine orders whole blocks, whichever instance is named.
            _ if step.attribute.name == "depends_on" && step.is_address() => {
                return Ok(vec![Edit::new(step.node.span, reference.node)]);
            }
            (_, None) if step.is_import_target() && self.imports_each_item(step, position) => {
                return with_key(self.evidence.keying.of(&"each.value".into()));
            }
            (_, None) if !step.is_address() => return with_key(self.key_at(position.into())),
            (_, Some(number)) if !step.is_address() && !closes_cycle => {
                return with_key(self.key_at(number.to_string().into()));
            }
            _ if step.is_address() => (
                Code::FixedReference,
                "an address names one of its instances, and no single key is right there in every deployment",
            ),
            _ => (
                Code::DependencyCycle,
                "a computed key would wait for the whole block and may close a cycle, and no literal key is right in every deployment",
            ),
        };
        Err(Refusal::new(code, why, "remove or rework that reference, and run again").at(step.span()))
    }
}
