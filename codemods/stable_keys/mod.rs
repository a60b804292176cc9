//! `for_each` keyed by position gets keys of its items' own.

mod kept_positions;
mod shifting;

use super::api::{Codemod, Pass, Trigger};
use super::rekey::recognise::{Iteration, Numbering, Source, holds_variable};
use super::shared::switch::{is_surely_keyed, peel_switches};
use super::shared::{Context, RepeatedBlock};
use crate::change::{Code, Decided, Labels, Refusal};
use crate::eval::value::{Marks, Type};
use crate::model::module::Name;
use crate::syntax::{Expr, ExprKind, For};

pub const CODEMOD: Codemod = Codemod {
    name: "stable-keys",
    summary: "`for_each` keyed by list position gets stable keys, with `moved` blocks",
    page: include_str!("README.md"),
    is_default: true,
    labels: Labels::PLAIN,
    triggers: &[Trigger::Argument("for_each")],
    passes: &[Pass::Families { argument: "for_each", recognise }, Pass::Module(shifting::review)],
};

/// What the keys of a `for_each` are made from.
enum Keys<'a> {
    /// Something other than positions, so there is nothing to do.
    Stable,
    Positions(Source<'a>, Numbering<'a>),
    /// They hold positions, in a way that we cannot rewrite.
    MixedWithPositions,
}

fn recognise<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Option<Decided<Iteration<'a>>> {
    let (switches, inner) = peel_switches(cx.module, block.attribute.value());
    let whole = cx.module.resolve(inner);
    let keys = if let Some(parent) = Name::block_of(inner.without_parentheses()) {
        Keys::Positions(Source::Block(parent), Numbering::Inherited)
    } else if let ExprKind::For(body) = &whole.kind
        && !body.grouped
    {
        keys_of_loop(cx, whole, body)
    } else {
        keys_of_call(cx, whole)
    };
    match keys {
        Keys::Stable => None,
        Keys::Positions(source, numbering) => Some(Ok(Iteration { switches, source, numbering, assumed_count: None })),
        Keys::MixedWithPositions => {
            let why = "the keys hold the items' positions, so removing one item changes the keys of those after it";
            let next = "key it by something of the item's own, then run `tfcodemod moves --state FILE`";
            Some(Err(Refusal::new(Code::PositionalKey, why, next)))
        }
    }
}

fn keys_of_loop<'a>(cx: &Context<'a>, whole: &'a Expr, body: &'a For) -> Keys<'a> {
    let Some(key) = &body.key else { return Keys::Stable };
    let is_variable = |expr: &Expr, name: &str| expr.without_parentheses().keyword() == Some(name);
    let is_the_key = |name: &str| is_variable(key.argument_of("tostring").unwrap_or(key), name);

    // `{ for i in range(length(list)) : i => list[i] }`
    if let Some(list) = positions_of(cx, &body.collection)
        && holds_variable(key, &body.value_var)
    {
        let lookup = body.value.without_parentheses().as_index();
        let reads_item =
            lookup.is_some_and(|(found, index)| cx.module.same(found, list) && is_variable(index, &body.value_var));
        let is_plain = is_the_key(&body.value_var) && reads_item && body.filter.is_none();
        return if is_plain { Keys::Positions(Source::List(list), Numbering::Plain) } else { Keys::MixedWithPositions };
    }

    // `{ for i, x in list : i => x }`
    let Some(position) = body.key_var.as_deref().filter(|position| holds_variable(key, position)) else {
        return Keys::Stable;
    };
    let uses_position =
        body.value.mentions(position) || body.filter.as_ref().is_some_and(|filter| filter.mentions(position));
    if is_the_key(position)
        && !uses_position
        && let Some(parent) = Name::block_of(body.collection.without_parentheses())
    {
        return Keys::Positions(Source::Block(parent), Numbering::Inherited);
    }
    if is_surely_keyed(cx.module, &body.collection) {
        return Keys::Stable;
    }
    let source = Source::of(cx, &body.collection);
    if !source.is_list_driven(cx) || !is_ordered(cx, &body.collection, position) {
        return Keys::Stable;
    }
    if !is_the_key(position) {
        return Keys::MixedWithPositions;
    }
    let keeps_item = is_variable(&body.value, &body.value_var) && body.filter.is_none();
    match source {
        Source::Block(_) if keeps_item => Keys::Positions(source, Numbering::Projected(&body.collection)),
        Source::Block(_) => Keys::MixedWithPositions,
        Source::List(_) | Source::Map(_) => {
            let numbering = if keeps_item { Numbering::Plain } else { Numbering::Custom(whole, body) };
            Keys::Positions(Source::List(&body.collection), numbering)
        }
    }
}

fn keys_of_call<'a>(cx: &Context<'a>, whole: &'a Expr) -> Keys<'a> {
    if let Some([keys, values]) = whole.call("zipmap") {
        return match positions_of(cx, keys) {
            Some(list) if cx.module.same(list, values) => Keys::Positions(Source::List(values), Numbering::Plain),
            Some(_) => Keys::MixedWithPositions,
            None => Keys::Stable,
        };
    }
    let Some(list) = whole.argument_of("toset") else { return Keys::Stable };
    let ExprKind::For(body) = &cx.module.resolve(list).kind else { return Keys::Stable };
    let is_over_positions =
        positions_of(cx, &body.collection).is_some() && holds_variable(&body.value, &body.value_var);
    let holds_the_position =
        |position: &str| holds_variable(&body.value, position) && is_ordered(cx, &body.collection, position);
    if is_over_positions || body.key_var.as_deref().is_some_and(holds_the_position) {
        Keys::MixedWithPositions
    } else {
        Keys::Stable
    }
}

/// The list in `range(length(list))`.
fn positions_of<'a>(cx: &Context<'a>, expr: &'a Expr) -> Option<&'a Expr> {
    let end = match cx.module.resolve(expr).call("range")? {
        [end] => end,
        [start, end] if start.whole_number() == Some(0) => end,
        _ => return None,
    };
    cx.module.resolve(end).argument_of("length")
}

/// The same loop over a map or a set has stable keys. Where no type tells which it is, the variable's name does.
fn is_ordered(cx: &Context<'_>, collection: &Expr, variable: &str) -> bool {
    // A range only counts copies, which have nothing but their number.
    if cx.module.resolve(collection).call("range").is_some() {
        return false;
    }
    let values = cx.module_instances().iter().map(|own| cx.eval.value(own, collection));
    // An empty default may be written `[]` for a map, and a state shows a set as a list.
    let telling = values.filter(|value| !value.ty().is_empty_tuple() && !value.marks.contains(Marks::FROM_STATE));
    let types: Vec<Type> = telling.map(|value| value.ty()).filter(|ty| *ty != Type::Any).collect();
    if types.is_empty() { matches!(variable, "i" | "idx" | "index") } else { types.iter().all(Type::is_ordered) }
}
