//! What all the edits for one list have in common.

use super::named::{NamedList, Shape};
use super::new_locals::NewLocals;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{KeyPlan, Keying, LoopNames, sensitive_refusal};
use crate::codemods::rekey::recognise::{CountedList, Family, Member};
use crate::codemods::shared::Context;
use crate::edit::Hcl;
use crate::eval::value::{Data, MapKind, SeqKind, Type, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

/// Writes the new text for the members over one list. The other files of this folder add to it.
pub struct ForEachWriter<'w, 'a> {
    pub cx: &'w Context<'a>,
    pub family: &'w Family<'a>,
    pub counted: &'w CountedList<'a>,
    pub plan: &'w KeyPlan<'a>,
    pub locals: &'w NewLocals,
    /// Set if the list is to carry the names of its items.
    pub named: Option<&'w NamedList>,
}

/// Where a member's switches go. A conditional unifies the types of mixed items, and a filter fails on a null list.
#[derive(Clone, Copy, PartialEq)]
pub enum SwitchStyle {
    /// `on ? { for … } : {}`
    Conditional,
    /// `{ for … if on }`
    Filter,
}

impl<'a> ForEachWriter<'_, 'a> {
    pub(super) fn keying(&self) -> &Keying<'a> {
        self.plan.keying()
    }

    pub(super) fn collection(&self) -> &'a Expr {
        self.counted.collection.without_parentheses()
    }

    /// The list as it is written after the change.
    pub(super) fn list_text(&self) -> Hcl {
        self.named.map_or_else(|| self.collection().into(), |named| named.text.clone())
    }

    /// Whether that is a map, whose keys are the block's.
    pub(super) fn walks_a_map(&self) -> bool {
        *self.keying() == Keying::MapKey || self.named.is_some_and(|named| named.shape == Shape::Map)
    }

    /// The names for a loop that holds the member's switches and the expressions `inside`.
    pub(super) fn loop_names(&self, member: &Member<'a>, inside: &[&Expr]) -> LoopNames {
        let conditions = member.switches.iter().map(|switch| switch.condition);
        self.keying().loop_names(self.collection(), &conditions.chain(inside.iter().copied()).collect::<Vec<_>>())
    }

    pub(super) fn switch_style(&self, member: &Member<'a>) -> Decided<SwitchStyle> {
        let (cx, samples) = (self.cx, &self.plan.samples);
        let is_secret_in = |condition: &Expr, module_instance: &Rc<Instance>| {
            let value = cx.eval.value(module_instance, condition);
            value.is_secret() || (cx.has_too_many_routes() && !value.is_wholly_known())
        };
        for switch in &member.switches {
            if samples.iter().any(|sample| is_secret_in(switch.condition, &sample.module_instance)) {
                return Err(sensitive_refusal("the condition in its count"));
            }
        }
        if member.switches.is_empty() || *self.keying() == Keying::Item {
            return Ok(SwitchStyle::Conditional);
        }
        // A list that we have built may fail while a switch is off, and so may one that `can` tests.
        let may_fail_while_off = self.collection().is_built()
            || member.switches.iter().any(|switch| switch.condition.is_built())
            || self.collection().any(&|node| node.as_index().is_some_and(|(block, _)| Name::block_of(block).is_some()));
        if self.plan.shape.has_one_type {
            // Without a declared type, the next item may differ, and a conditional would then convert all the others.
            let is_untyped = samples.iter().all(|sample| is_an_untyped_collection(&sample.value));
            let prefers_a_filter = is_untyped && member.has_count() && !may_fail_while_off;
            return Ok(if prefers_a_filter { SwitchStyle::Filter } else { SwitchStyle::Conditional });
        }
        let is_always_there = samples.iter().all(|sample| {
            cx.eval
                .eval(&sample.module_instance, &Repetition::Single, self.collection())
                .is_ok_and(|list| !list.is_null())
        });
        if is_always_there && !may_fail_while_off {
            return Ok(SwitchStyle::Filter);
        }
        if samples.iter().all(|sample| sample.items.is_err() || has_items_of_one_type(&sample.value)) {
            return Ok(SwitchStyle::Conditional);
        }
        let why = "its items differ in type, which a conditional would change, and the list may be null or fail while the switch is off";
        let next = "give the list a type, or make it `[]` while the switch is off, and run again";
        Err(Refusal::new(Code::MixedTypes, why, next))
    }

    /// Refuses where a loop variable at `place` hides a name that the new text needs.
    pub(super) fn ensure_nothing_hidden(&self, member: &Member<'a>, place: &Use<'a>) -> Decided<()> {
        let block = member.address().to_string();
        let copied = || member.switches.iter().map(|switch| switch.condition).chain([self.collection()]);
        let is_needed = |name: &&str| {
            matches!(*name, "each" | "local")
                || block.split('.').next() == Some(name)
                || copied().any(|expr| expr.any(&|node| matches!(&node.kind, ExprKind::Root(root) if root == name)))
        };
        let Some(name) = place.bound_names().into_iter().find(is_needed) else { return Ok(()) };
        let why = format!("the loop variable `{name}` hides a name that the new text needs");
        Err(Refusal::new(Code::FixedReference, why, "rename it, and run again").at(place.span()))
    }
}

fn is_an_untyped_collection(list: &Value) -> bool {
    matches!(list.data, Data::Seq(SeqKind::Tuple, _) | Data::Map(MapKind::Object, _))
}

fn has_items_of_one_type(list: &Value) -> bool {
    matches!(
        list.data,
        Data::Null(_) | Data::Seq(SeqKind::List(_) | SeqKind::Set(_), _) | Data::Map(MapKind::Map(_), _)
    ) || list.ty().parts().windows(2).all(|pair| pair[0] == pair[1] && *pair[0] != Type::Any)
}
