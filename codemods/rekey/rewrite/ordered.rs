//! The expressions that give a converted block's keys and instances in their old order.
//!
//! A reference may repeat a list's name and a short key. Anything more, such as a switch, is named in a local.

use super::switches::{filter_test, under_switches};
use super::writer::{ForEachWriter, SwitchStyle};
use crate::change::Decided;
use crate::codemods::rekey::keys::Keying;
use crate::codemods::rekey::recognise::{Member, Pairs};
use crate::codemods::shared::{block_label, instance_name, item_name, name_in, unused_name};
use crate::edit::{Hcl, Loop, Precedence, Text};
use crate::syntax::{Expr, ExprKind};

/// How a reference picks one instance by its position.
#[derive(Clone, Copy, PartialEq)]
pub enum Picking {
    Index,
    /// With `element`, which wraps around.
    Element,
}

impl<'a> ForEachWriter<'_, 'a> {
    /// Whether the list is a reference with nothing computed in it.
    pub(super) fn list_is_a_name(&self) -> bool {
        if let Some(named) = self.named {
            return named.is_a_name;
        }
        !self.collection().any(&|node| {
            !matches!(
                node.kind,
                ExprKind::Attr(..)
                    | ExprKind::Root(_)
                    | ExprKind::Index(..)
                    | ExprKind::Number(_)
                    | ExprKind::String(_)
            )
        })
    }

    /// The member's items while it is on, and none while it is off.
    fn items_while_on(&self, member: &Member<'a>) -> Decided<Hcl> {
        let (is_map, test) = (self.plan.shape.is_map, filter_test(self.cx, &member.switches));
        Ok(match self.switch_style(member)? {
            SwitchStyle::Conditional => {
                under_switches(self.cx, &member.switches, self.list_text(), if is_map { "{}" } else { "[]" })
            }
            SwitchStyle::Filter if is_map => {
                Loop::new("key, value", self.collection()).filtered(test).map("key", "value")
            }
            SwitchStyle::Filter => {
                let item = self.loop_names(member, &[]).item;
                Loop::new(&item, self.list_text()).filtered(test).list(item.as_str())
            }
        })
    }

    /// The same for a reference, which reads them from a local unless they have a name already.
    fn named_items(&self, member: &Member<'a>) -> Decided<Hcl> {
        if self.list_is_a_name() && member.switches.is_empty() {
            return Ok(self.list_text());
        }
        let list = if Pairs::of(self.collection()).is_some() { Some("pairs") } else { name_in(self.collection()) };
        let (list, label) = (list.unwrap_or("items"), block_label(member.address()));
        let by_block = format!("{label}_{}", list.rsplit('_').next().unwrap_or(list));
        let names = if self.list_is_a_name() { vec![format!("enabled_{list}"), by_block] } else { vec![by_block] };
        Ok(self.locals.add(self.cx, member.address(), &names, self.items_while_on(member)?, None))
    }

    /// The local that holds the member's items, if a reference has needed one.
    pub(super) fn items_in_a_local(&self, member: &Member<'a>) -> Option<Hcl> {
        self.locals.find(self.cx, &self.items_while_on(member).ok()?)
    }

    /// `list`, which holds the items, as something that has positions. For a map, that is its keys.
    pub(super) fn with_positions(&self, list: Hcl) -> Hcl {
        let shape = self.plan.shape;
        if shape.is_map && shape.may_be_list {
            Loop::new("key, _", list).list("key")
        } else if shape.is_map {
            Hcl::call("keys", [list])
        } else if !shape.may_be_set {
            list
        } else if shape.has_one_type && !shape.has_unknown_parts {
            Hcl::call("tolist", [list])
        } else {
            // `tolist` would convert mixed items, or fail on them. For items with unknown parts it gives an unknown.
            let item = item_name(self.collection(), &[]);
            Loop::new(&item, list).list(item.as_str())
        }
    }

    /// The local that holds the member's keys in their old order.
    fn named_keys(&self, member: &Member<'a>) -> Decided<Hcl> {
        let (items, switches) = if self.list_is_a_name() {
            (self.collection().into(), &member.switches[..])
        } else {
            (self.named_items(member)?, &[][..])
        };
        let items = if self.keying().reads_the_position() { self.with_positions(items) } else { items };
        let (header, key) = self.keying().loop_for_keys(items, &self.loop_names(member, &[]));
        let keys = under_switches(self.cx, switches, header.list(key), "[]");
        let names =
            [item_name(self.collection(), &[]), block_label(member.address()).to_owned()].map(|stem| stem + "_keys");
        let says_nothing = names[0] == "item_keys" || Pairs::of(self.collection()).is_some();
        Ok(self.locals.add(self.cx, member.address(), &names[usize::from(says_nothing)..], keys, None))
    }

    /// The key of the item at `position`.
    pub(super) fn key_at(&self, member: &Member<'a>, position: Hcl, picking: Picking) -> Decided<Hcl> {
        let pick = |list: Hcl| match picking {
            Picking::Index => list.at_least(Precedence::Operand).index(position),
            Picking::Element => Hcl::call("element", [list, position]),
        };
        if !self.keying().is_simple() {
            return Ok(pick(self.named_keys(member)?));
        }
        // The block has no instance to pick while it is off, so a list with a name is read without its switches.
        // So is a map that is `[]` somewhere, since it would not fit beside the `{}` of a switch.
        let shape = self.plan.shape;
        let items = if self.list_is_a_name() || (shape.is_map && shape.may_be_list && !member.switches.is_empty()) {
            self.list_text()
        } else {
            self.named_items(member)?
        };
        Ok(self.keying().of(pick(self.with_positions(items)), ""))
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
        let names = self.loop_names(member, steps.as_slice());
        let (variable, list, key) = if self.keying().is_simple() {
            (names.item.clone(), self.named_items(member)?, self.keying().of(names.item.as_str(), ""))
        } else {
            let key = unused_name("key", steps.as_slice());
            (key.clone(), self.named_keys(member)?, Hcl::name(key))
        };
        let filter = if member.is_filtered {
            let as_text = if self.plan.key_is_text { key.clone() } else { Hcl::call("tostring", [key.clone()]) };
            Some(Hcl::call("contains", [Hcl::call("keys", [block.clone()]), as_text]))
        } else {
            None
        };
        let instance = block.index(key).followed_by(steps_text);
        Ok(if member.has_count() {
            Loop::new(&variable, list).filtered(filter).list(instance)
        } else {
            Loop::new(&format!("{}, {variable}", names.position), list)
                .filtered(filter)
                .map(names.position.as_str(), instance)
        })
    }
}
