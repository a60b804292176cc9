//! The key that the user gave with `--key` or `--key-expr`, or in the config.

use super::item_reads::ListInUse;
use super::key_expr::{ITEM, KeyExpr, POSITION};
use super::keying::{Choice, Keying};
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::Context;
use crate::model::module::{Name, meta_reference};
use crate::model::settings::ChosenKey;
use crate::syntax::{Expr, ExprKind, parse_expr};
use std::rc::Rc;

/// The last choice that names one of the blocks, with that block.
pub fn key_given_for<'a>(cx: &Context<'a>, blocks: &[&'a BlockAddr]) -> Option<(&'a BlockAddr, &'a ChosenKey)> {
    cx.settings.keys.iter().rev().find_map(|choice| {
        Some((blocks.iter().copied().find(|block| choice.target.names(cx.routes, block))?, &choice.key))
    })
}

/// The list in a key that is just `list[count.index]`.
pub fn list_given_as_key(key: &ChosenKey) -> Option<Expr> {
    let ChosenKey::Expression(text) = key else { return None };
    match parse_expr(text).ok()?.kind {
        ExprKind::Index(ref list, ref index) if meta_reference(index) == Some(("count", "index")) => {
            Some((**list).clone())
        }
        _ => None,
    }
}

pub fn given_key<'a>(cx: &Context<'a>, list: &ListInUse<'a>) -> Option<Decided<Choice<'a>>> {
    let given @ (chosen_for, key) = key_given_for(cx, &list.blocks)?;
    let is_an_expression = |key: &ChosenKey| matches!(key, ChosenKey::Expression(_));
    let mut all = list.blocks.iter().filter_map(|block| key_given_for(cx, &[block]));
    if let Some((other, _)) = all.find(|(_, other)| *other != key && (is_an_expression(key) || is_an_expression(other)))
    {
        let why = format!("{chosen_for} and {other} count one list and so share a key, but each was given another");
        return Some(Err(Refusal::new(Code::NoKey, why, "give a key for only one of them, and run again")));
    }
    let keying = match given {
        (_, ChosenKey::Attributes(paths)) => {
            Ok(Keying::Fields(paths.iter().map(|path| path.split('.').map(str::to_owned).collect()).collect()))
        }
        (block, ChosenKey::Expression(text)) => from_expression(cx, list, block, text),
    };
    Some(keying.map(|keying| Choice::by_name(keying, "you chose this key")))
}

fn from_expression<'a>(cx: &Context<'a>, list: &ListInUse<'a>, block: &BlockAddr, text: &str) -> Decided<Keying<'a>> {
    let refusal =
        |code, why: &str| Refusal::new(code, format!("the key `{text}` {why}"), "give another with `--key-expr`");
    let has_count = cx.module.block(block).is_some_and(|decl| decl.has("count"));
    let position = if has_count { ("count", "index") } else { ("each", "key") };
    let is_position = |node: &Expr| meta_reference(node.without_parentheses()) == Some(position);
    let has_item = list.with_item_as_each_value.contains(&block);

    let parsed = parse_expr(text).map_err(|error| refusal(Code::NoKey, &error.message))?;
    let mut flaw = None;
    parsed.walk(&mut |_, node| {
        let is_valid = match (Name::of(node), meta_reference(node)) {
            (Some(name), _) => cx.module.get(&name).is_some(),
            (_, Some(("path" | "terraform" | "tofu", _))) => true,
            (_, Some(("each", "value"))) => has_item,
            (_, Some(other)) => other == position,
            _ if matches!(node.kind, ExprKind::Root(_)) => false,
            _ => return true,
        };
        if !is_valid {
            flaw = Some(format!("reads `{}`, which gives no item or value in {block}", &text[node.span.range()]));
        } else if Name::block_of(node).and_then(|other| cx.module.block(&other)).is_some_and(|decl| decl.is_repeated())
        {
            flaw = Some(format!("reads the instances of `{}`, whose own keys may change", &text[node.span.range()]));
        }
        false
    });
    if let Some(flaw) = flaw {
        return Err(refusal(Code::NoKey, &flaw));
    }

    let spelling = |node: &Expr| match node.as_index() {
        Some((collection, index)) if is_position(index) && cx.module.same(collection, list.list) => Some(ITEM),
        _ if !is_position(node) => None,
        _ if has_count => Some(POSITION),
        _ => Some("tostring(count.index)"),
    };
    let key = KeyExpr::respelled(text, spelling).ok_or_else(|| refusal(Code::NoKey, "is nested too deeply"))?;
    if key.lists_read_by_position().is_none() {
        return Err(refusal(Code::PositionalKey, "holds the item's position, so it would shift as an index does"));
    }
    Ok(Keying::Expression(Rc::new(key)))
}
