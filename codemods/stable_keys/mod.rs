//! `for_each` keyed by position gets keys of its items' own.

mod shifting;

use super::rekey::{Numbering, Recognised, Source, Walk};
use super::switch::{is_surely_keyed, peel_guards};
use super::{Codemod, Context};
use crate::base::address::BlockAddr;
use crate::change::{Code, Refusal};
use crate::eval::value::Type;
use crate::model::module::{Decl, Name};
use crate::syntax::{Expr, ExprKind, For};

pub const CODEMOD: Codemod = Codemod {
    name: "stable-keys",
    summary: "`for_each` keyed by list position gets stable keys, with `moved` blocks",
    page: include_str!("README.md"),
    is_default: true,
    triggers: &[super::Trigger::Argument("for_each")],
    recognise: Some(recognise),
    rewrite: Some(shifting::review),
};

fn recognise<'a>(cx: &Context<'a>, block: &BlockAddr, decl: Decl<'a>) -> Option<Recognised<'a>> {
    let attribute = decl.attribute("for_each")?;
    let subject = cx.subject(CODEMOD.name, block, attribute.span);
    let (guards, inner) = peel_guards(cx.module, attribute.value());
    let whole = cx.module.resolve(inner);
    let shape = match &whole.kind {
        ExprKind::For(body) if !body.grouped => of_loop(cx, whole, body)?,
        _ if inner.bare().is(whole) && Name::block_of(whole).is_some() => {
            Some((Source::Block(Name::block_of(whole)?), Numbering::Inherited))
        }
        _ => of_call(cx, whole)?,
    };
    let Some((source, numbering)) = shape else {
        let why = "the keys hold the items' positions, so removing one item changes the keys of those after it";
        let next = "key it by something of the item's own, then run `tfcodemod moves --state FILE`";
        return Some(Recognised::Refused(subject, Refusal::new(Code::PositionalKey, why, next)));
    };
    Some(Recognised::Walk(Walk { subject, decl, attribute, guards, source, assumed_count: None, numbering }))
}

/// Nothing inside where the keys are positional in a way that we cannot rewrite.
type Shape<'a> = Option<(Source<'a>, Numbering<'a>)>;

fn of_loop<'a>(cx: &Context<'a>, whole: &'a Expr, body: &'a For) -> Option<Shape<'a>> {
    let key = body.key.as_ref()?;
    let is_variable = |expr: &Expr, name: &str| expr.bare().keyword() == Some(name);
    let is_key = |name: &str| is_variable(key.argument_of("tostring").unwrap_or(key), name);
    if let Some(list) = positions_of(cx, &body.collection).filter(|_| shows(key, &body.value_var)) {
        let reads_item = body
            .value
            .bare()
            .lookup()
            .is_some_and(|(found, at)| cx.module.same(found, list) && is_variable(at, &body.value_var));
        return Some(
            (is_key(&body.value_var) && reads_item && body.filter.is_none())
                .then_some((Source::List(list), Numbering::Plain)),
        );
    }
    let position = body.key_var.as_deref().filter(|position| shows(key, position))?;
    let keeps_item = is_variable(&body.value, &body.value_var) && body.filter.is_none();
    let uses_position =
        body.value.mentions(position) || body.filter.as_ref().is_some_and(|filter| filter.mentions(position));
    if let Some(parent) = Name::block_of(body.collection.bare()).filter(|_| is_key(position) && !uses_position) {
        return Some(Some((Source::Block(parent), Numbering::Inherited)));
    }
    if is_surely_keyed(cx.module, &body.collection) {
        return None;
    }
    let source = Source::of(cx, &body.collection);
    if !source.is_list_driven(cx) || !is_ordered(cx, &body.collection, position) {
        return None;
    }
    Some(match source {
        Source::Block(_) if is_key(position) && keeps_item => Some((source, Numbering::Projected(&body.collection))),
        Source::Block(_) => None,
        _ if !is_key(position) => None,
        _ if keeps_item => Some((Source::List(&body.collection), Numbering::Plain)),
        _ => Some((Source::List(&body.collection), Numbering::Custom(whole, body))),
    })
}

/// Whether the key holds the variable itself, and not just what is found under it.
fn shows(key: &Expr, variable: &str) -> bool {
    let mut found = false;
    key.walk(&mut |_, node| {
        found |= node.keyword() == Some(variable);
        node.traversed().is_none() && node.lookup().is_none()
    });
    found
}

fn of_call<'a>(cx: &Context<'a>, whole: &'a Expr) -> Option<Shape<'a>> {
    if let Some([keys, values]) = whole.call("zipmap") {
        return Some(
            cx.module.same(positions_of(cx, keys)?, values).then_some((Source::List(values), Numbering::Plain)),
        );
    }
    let ExprKind::For(body) = &cx.module.resolve(whole.argument_of("toset")?).kind else { return None };
    let over_positions = positions_of(cx, &body.collection).is_some() && shows(&body.value, &body.value_var);
    let by_position = body
        .key_var
        .as_deref()
        .is_some_and(|position| shows(&body.value, position) && is_ordered(cx, &body.collection, position));
    (over_positions || by_position).then_some(None)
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

/// The same loop over a map or a set has stable keys. Where no type tells, the variable's name does.
fn is_ordered(cx: &Context<'_>, collection: &Expr, variable: &str) -> bool {
    let values: Vec<_> = cx.sites().iter().map(|site| cx.eval.value(site, collection)).collect();
    // An empty default may be written `[]` for a map, and a state shows a set as a list.
    let telling = values
        .iter()
        .filter(|value| !value.ty().is_empty_tuple() && !value.marks.contains(crate::eval::value::Marks::FROM_STATE));
    let types: Vec<Type> = telling.map(|value| value.ty()).filter(|ty| *ty != Type::Any).collect();
    let counts_copies = cx.module.resolve(collection).call("range").is_some();
    !counts_copies
        && if types.is_empty() { matches!(variable, "i" | "idx" | "index") } else { types.iter().all(Type::is_ordered) }
}
