//! Finding where a block that has stable keys still reads its item's position.

use crate::codemods::rekey::keys::Keying;
use crate::codemods::rekey::moves::KeyOf;
use crate::codemods::rekey::recognise::walks_positions;
use crate::codemods::shared::switch::peel_switches;
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::eval::value::Value;
use crate::instance::Instance;
use crate::model::module::{Name, meta_reference};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, For};
use std::rc::Rc;

pub struct KeptPosition<'a> {
    /// An expression whose value is the position.
    pub place: Use<'a>,
    pub source: PositionSource<'a>,
}

/// Where a position comes from.
#[derive(Clone, Copy)]
pub enum PositionSource<'a> {
    /// `index(keys, each.key)`
    Search { keys: &'a Expr },
    /// `{ for i, x in list : x.key => i }`, as the `for_each` or in a local. `carried` is the last `i`.
    Loop { whole: &'a Expr, body: &'a For, carried: &'a Expr },
}

impl<'a> PositionSource<'a> {
    /// What the positions are counted in.
    pub fn collection(self) -> &'a Expr {
        match self {
            Self::Search { keys } => keys,
            Self::Loop { body, .. } => &body.collection,
        }
    }

    /// The lists that the loop's key indexes with the position.
    pub fn key_lists(self) -> Vec<&'a Expr> {
        let Self::Loop { body: For { key: Some(key), .. }, carried, .. } = self else { return Vec::new() };
        let mut lists = Vec::new();
        key.walk(&mut |_, node| {
            lists.extend(node.as_index().filter(|(_, index)| *index == carried).map(|(list, _)| list));
            true
        });
        lists
    }

    pub fn key(self) -> KeyOf<'a> {
        match self {
            Self::Search { .. } => KeyOf::Item(Keying::Item),
            Self::Loop { body, .. } => KeyOf::Loop(body),
        }
    }

    /// The keys that a block which is switched off by its filter will have once it is on.
    pub fn keys_without_the_filter(self, cx: &Context<'_>, module_instance: &Rc<Instance>) -> Option<Vec<Value>> {
        let Self::Loop { whole, body, carried } = self else { return None };
        let body = &For { filter: None, ..body.clone() };
        PositionSource::Loop { whole, body, carried }.keys_at(cx, module_instance)
    }

    /// The keys by their positions. Returns `None` if they are not known, or if a filter leaves gaps between them.
    pub fn keys_at(self, cx: &Context<'_>, module_instance: &Rc<Instance>) -> Option<Vec<Value>> {
        let list = cx.eval.value(module_instance, self.collection());
        let keys = match self {
            Self::Search { .. } => list.as_items()?.to_vec(),
            Self::Loop { body, .. } => cx.eval.keys_in_order(module_instance, body).ok()?,
        };
        let has_gaps = !keys.is_empty() && keys.len() != list.width();
        if has_gaps { None } else { Some(keys.into_iter().map(|key| key.marked(list.marks)).collect()) }
    }
}

pub fn kept_positions<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Vec<KeptPosition<'a>> {
    // Most blocks need not be parsed to tell.
    let mentions = |word: &str| block.decl.occurrences().any(|(_, own)| cx.text(own.span).contains(word));
    let carried = carried_positions(cx, block.attribute.value());
    if carried.is_empty() && !mentions("index") && !mentions("position") {
        return Vec::new();
    }
    let places = cx.uses.repetition_in(block.address).iter().filter(|place| !place.file.dialect.is_json);
    let found = places.filter_map(|each| {
        in_each_value(each, &carried).or_else(|| in_a_local(cx, each)).or_else(|| searched(cx, block, each))
    });
    found.collect()
}

/// The positions in the value of a loop, each with its attribute. It has none if it is the whole value.
fn carried_positions<'a>(cx: &Context<'a>, for_each: &'a Expr) -> Vec<(Option<&'a str>, PositionSource<'a>)> {
    let whole = cx.module.resolve(peel_switches(cx.module, for_each).1);
    let ExprKind::For(body) = &whole.kind else { return Vec::new() };
    let Some(position) = body.key_var.as_deref() else { return Vec::new() };
    if body.grouped {
        return Vec::new();
    }
    let entries = match &body.value.kind {
        ExprKind::Object(entries) => {
            entries.iter().filter_map(|(name, value)| Some((Some(name.string()?), value))).collect()
        }
        _ => vec![(None, &body.value)],
    };
    let positions = entries.into_iter().filter(|(_, value)| value.keyword() == Some(position));
    let found: Vec<_> =
        positions.map(|(name, carried)| (name, PositionSource::Loop { whole, body, carried })).collect();
    // Most loops carry no position, which spares them an evaluation.
    if found.is_empty() || walks_positions(cx, cx.id, body) { found } else { Vec::new() }
}

fn in_each_value<'a>(each: &Use<'a>, carried: &[(Option<&'a str>, PositionSource<'a>)]) -> Option<KeptPosition<'a>> {
    if meta_reference(each.node) != Some(("each", "value")) {
        return None;
    }
    carried.iter().find_map(|&(attribute, source)| {
        let place = match attribute {
            None => each.clone(),
            Some(name) => each.next_step().filter(|step| step.node.member().is_some_and(|(_, own)| own == name))?,
        };
        Some(KeptPosition { place, source })
    })
}

/// `local.positions[each.key]`
fn in_a_local<'a>(cx: &Context<'a>, each: &Use<'a>) -> Option<KeptPosition<'a>> {
    if meta_reference(each.node) != Some(("each", "key")) {
        return None;
    }
    let place = each.up()?;
    let (table, _) = place.node.as_index().filter(|(table, _)| cx.module.definition(table).is_some())?;
    let [(None, source)] = carried_positions(cx, table)[..] else { return None };
    Some(KeptPosition { place, source })
}

/// `index(list, each.value)`
fn searched<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, each: &Use<'a>) -> Option<KeptPosition<'a>> {
    let wanted = each.last_step();
    let place = wanted.up()?;
    let [keys, item] = place.node.call("index")? else { return None };
    let list = match &keys.without_parentheses().kind {
        ExprKind::Splat { source, .. } => source,
        ExprKind::For(body) => &body.collection,
        _ => keys.argument_of("keys").or(keys.argument_of("tolist")).unwrap_or(keys),
    };
    let walks_it = block.attribute.value().any(&|node| cx.module.same(node, list) || Name::block_of(node).is_some());
    if item.is(wanted.node) && walks_it {
        Some(KeptPosition { place, source: PositionSource::Search { keys } })
    } else {
        None
    }
}
