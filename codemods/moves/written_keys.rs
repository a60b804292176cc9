//! The keys of a block that has `for_each` already, in the order in which that spells them.

use crate::base::address::BlockAddr;
use crate::codemods::rekey::keys::Keying;
use crate::codemods::rekey::moves::KeyOf;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::instance::Instance;
use crate::model::module::{MAX_ALIASES, Name};
use crate::syntax::{Expr, ExprKind, For};
use std::rc::Rc;

pub struct WrittenKeys<'a> {
    pub switches: Vec<Switch<'a>>,
    /// The `for_each` within its switches, of the first block in the line that this one follows.
    for_each: &'a Expr,
    is_editable: bool,
}

impl<'a> WrittenKeys<'a> {
    pub fn of(cx: &Context<'a>, block: &BlockAddr) -> Option<Self> {
        let (mut switches, mut decl) = (Vec::new(), cx.module.block(block)?);
        for _ in 0..MAX_ALIASES {
            let (own, inner) = peel_switches(cx.module, decl.value("for_each")?);
            let for_each = cx.module.resolve(inner);
            let passed_on = match &for_each.kind {
                ExprKind::For(body) if keeps_the_keys(body) => body.collection.without_parentheses(),
                _ => for_each,
            };
            // The text of a JSON file cannot be copied into a guard.
            if !decl.is_editable() {
                return Some(Self { switches, for_each, is_editable: false });
            }
            switches.extend(own);
            match Name::block_of(passed_on).and_then(|parent| cx.module.block(&parent)) {
                Some(parent) if parent.has("for_each") => decl = parent,
                _ => return Some(Self { switches, for_each, is_editable: true }),
            }
        }
        Some(Self { switches, for_each: decl.value("for_each")?, is_editable: decl.is_editable() })
    }

    /// The list, if it can be copied, and how it gives the keys.
    pub fn list_and_key(&self) -> (Option<&'a Expr>, KeyOf<'a>) {
        let (list, key) = match (&self.for_each.kind, self.for_each.argument_of("toset")) {
            (ExprKind::For(body), _) if !body.grouped => {
                (&body.collection, plain_key(body).map_or(KeyOf::Loop(body), KeyOf::Item))
            }
            (_, Some(list)) => (list, KeyOf::Item(Keying::Item)),
            _ => (self.for_each, KeyOf::Item(Keying::MapKey)),
        };
        (if self.is_editable { Some(list) } else { None }, key)
    }

    pub fn at(&self, cx: &Context<'_>, module_instance: &Rc<Instance>) -> Option<Vec<String>> {
        let keys = match (&self.for_each.kind, self.for_each.argument_of("toset")) {
            (ExprKind::For(body), _) if !body.grouped => cx.eval.keys_in_order(module_instance, body).ok()?,
            (_, Some(list)) => cx.eval.value(module_instance, list).as_items()?.to_vec(),
            _ => {
                cx.eval.value(module_instance, self.for_each).iterate().ok()?.into_iter().map(|(key, _)| key).collect()
            }
        };
        keys.iter().map(|key| key.to_text().ok()).collect()
    }
}

fn keeps_the_keys(body: &For) -> bool {
    let key = body.key.as_ref().and_then(|key| key.without_parentheses().keyword());
    body.filter.is_none() && key.is_some() && key == body.key_var.as_deref()
}

/// The item itself or one of its attributes, in a loop that takes every item.
fn plain_key(body: &For) -> Option<Keying<'_>> {
    let (mut key, mut field) = (body.key.as_ref()?.without_parentheses(), Vec::new());
    while let Some((object, name)) = key.member() {
        field.insert(0, name.to_owned());
        key = object;
    }
    if key.keyword() != Some(&body.value_var) || body.filter.is_some() {
        return None;
    }
    Some(if field.is_empty() { Keying::Item } else { Keying::Fields(vec![field]) })
}
