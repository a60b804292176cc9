//! The expressions that stand in for positions once a family has keys.

use super::switches::{filter_test, under_switches};
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::keys::{KeyPlan, Keying, access, sensitive_refusal};
use crate::codemods::rekey::recognise::{Family, Member};
use crate::codemods::shared::{Context, instance_name, item_name};
use crate::edit::{Hcl, Loop, Precedence, Text};
use crate::eval::value::{Data, MapKind, SeqKind, Type, Value};
use crate::instance::{Instance, Repetition};
use crate::model::module::Name;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

/// Writes the new text for one family. The other files of this folder add to it.
pub struct ForEachWriter<'w, 'a> {
    pub cx: &'w Context<'a>,
    pub family: &'w Family<'a>,
    pub plan: &'w KeyPlan,
}

/// What `each.value` is in a converted block.
#[derive(Clone, Copy, PartialEq)]
pub enum EachValue {
    Item,
    /// The instance of the block that it follows.
    Parent,
    Other,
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
    pub(super) fn keying(&self) -> &Keying {
        &self.plan.keying
    }

    pub(super) fn collection(&self) -> &'a Expr {
        self.family.collection.without_parentheses()
    }

    /// A name for the item in a loop that holds the member's switches and the expressions `inside`.
    pub(super) fn loop_variable(&self, member: &Member<'a>, inside: &[&Expr]) -> String {
        let conditions = member.switches.iter().map(|switch| switch.condition);
        item_name(self.collection(), &conditions.chain(inside.iter().copied()).collect::<Vec<_>>())
    }

    /// The collection, as something that can be indexed by position.
    fn indexable(&self) -> Hcl {
        let (shape, collection) = (self.plan.shape, Hcl::from(self.collection()));
        if shape.is_map {
            Hcl::call("keys", [collection])
        } else if !shape.may_be_set {
            collection.at_least(Precedence::Operand)
        } else if shape.has_one_type {
            Hcl::call("tolist", [collection])
        } else {
            // `tolist` would convert mixed items, or fail on them.
            let item = item_name(self.collection(), &[]);
            Loop::new(&item, collection).list(item.as_str())
        }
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
        if member.switches.is_empty() || self.plan.shape.has_one_type || *self.keying() == Keying::Item {
            return Ok(SwitchStyle::Conditional);
        }
        let reads_an_instance =
            self.collection().any(&|node| node.as_index().is_some_and(|(block, _)| Name::block_of(block).is_some()));
        let is_always_there = samples.iter().all(|sample| {
            cx.eval
                .eval(&sample.module_instance, &Repetition::Single, self.collection())
                .is_ok_and(|list| !list.is_null())
        });
        if is_always_there && !reads_an_instance {
            return Ok(SwitchStyle::Filter);
        }
        if samples.iter().all(|sample| sample.items.is_err() || has_items_of_one_type(&sample.value)) {
            return Ok(SwitchStyle::Conditional);
        }
        let why = "its items differ in type, which a conditional would change, and the list may be null or fail while the switch is off";
        let next = "give the list a type, or make it `[]` while the switch is off, and run again";
        Err(Refusal::new(Code::MixedTypes, why, next))
    }

    /// The item's position, found among the keys because the items may hold secrets.
    pub(super) fn position(&self, member: &Member<'a>, each_value: EachValue) -> Hcl {
        let (list, wanted) = match self.keying() {
            Keying::Item | Keying::ItemAsText if each_value == EachValue::Item => (self.indexable(), "each.value"),
            Keying::Item | Keying::MapKey => (self.indexable(), "each.key"),
            Keying::Fields(fields) if fields.len() == 1 && self.plan.key_is_text => {
                (Hcl::from(self.collection()).splat(access(&fields[0])), "each.key")
            }
            _ => {
                let item = self.loop_variable(member, &[]);
                (Loop::new(&item, self.collection()).list(self.key_as_text(&item)), "each.key")
            }
        };
        Hcl::call("index", [list, wanted.into()])
    }

    fn key_as_text(&self, item: &str) -> Hcl {
        let key = self.keying().of(item);
        if self.plan.key_is_text { key } else { Hcl::call("tostring", [key]) }
    }

    /// The key of the item at `position`.
    pub(super) fn key_at(&self, position: Hcl) -> Hcl {
        self.keying().of(self.indexable().index(position))
    }

    /// What the block was before: its instances in the list's order, each followed by `steps`.
    pub(super) fn in_old_order(&self, member: &Member<'a>, steps: Option<&Expr>) -> Decided<Hcl> {
        let block = Hcl::name(member.address());
        let steps_text = steps.map_or(Text::default(), Text::from);
        if *self.keying() == Keying::MapKey {
            // A map was walked in the order of its keys, and so is the block.
            let instance = instance_name(member.address(), steps.as_slice());
            return Ok(Loop::new(&instance, block).list(Hcl::name(&instance).followed_by(steps_text)));
        }
        let item = self.loop_variable(member, steps.as_slice());
        let (list, mut filter) = match self.switch_style(member)? {
            SwitchStyle::Filter => (self.collection().into(), filter_test(self.cx, &member.switches)),
            SwitchStyle::Conditional => {
                (under_switches(self.cx, &member.switches, self.collection().into(), "[]"), None)
            }
        };
        if member.is_filtered {
            filter = Some(Hcl::call("contains", [Hcl::call("keys", [block.clone()]), self.key_as_text(&item)]));
        }
        let instance = block.index(self.keying().of(item.as_str())).followed_by(steps_text);
        Ok(if member.has_count() {
            Loop::new(&item, list).filtered(filter).list(instance)
        } else {
            Loop::new(&format!("i, {item}"), list).filtered(filter).map("i", instance)
        })
    }

    /// Refuses where a loop variable at `place` hides a name that the new text needs.
    pub(super) fn ensure_nothing_hidden(&self, member: &Member<'a>, place: &Use<'a>) -> Decided<()> {
        let block = member.address().to_string();
        let copied = || member.switches.iter().map(|switch| switch.condition).chain([self.collection()]);
        let is_needed = |name: &&str| {
            *name == "each"
                || block.split('.').next() == Some(name)
                || copied().any(|expr| expr.any(&|node| matches!(&node.kind, ExprKind::Root(root) if root == name)))
        };
        let Some(name) = place.bound_names().into_iter().find(is_needed) else { return Ok(()) };
        let why = format!("the loop variable `{name}` hides a name that the new text needs");
        Err(Refusal::new(Code::FixedReference, why, "rename it, and run again").at(place.span()))
    }
}

fn has_items_of_one_type(list: &Value) -> bool {
    matches!(
        list.data,
        Data::Null(_) | Data::Seq(SeqKind::List(_) | SeqKind::Set(_), _) | Data::Map(MapKind::Map(_), _)
    ) || list.ty().parts().windows(2).all(|pair| pair[0] == pair[1] && *pair[0] != Type::Any)
}
