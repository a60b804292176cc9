//! `list()` and `map()` become `tolist([…])` and `tomap({…})`, or a literal where the type cannot show.

mod literal;

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::Context;
use crate::base::source::Span;
use crate::change::{Code, Decided, Labels, Refusal};
use crate::edit::{Hcl, Text, indentation_at, object_key, one_level_deeper};
use crate::model::module::may_call_list_or_map;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Token, TokenKind, tokens};
use foldhash::HashSet;

pub const CODEMOD: Codemod = Codemod {
    name: "legacy-functions",
    summary: "`list()` and `map()` become `tolist([…])` and `tomap({…})`",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "call",
        fixable: "Calls of list() and map() that can be replaced",
        fixed: "Calls of list() and map() that were replaced",
        markdown: "Calls of `list()` and `map()` that are replaced",
    },
    triggers: &[Trigger::Test(may_call_it)],
    passes: &[Pass::Expressions(rewrite)],
};

/// Nearly all such text is a type.
fn may_call_it(text: &str) -> bool {
    may_call_list_or_map(text) && !text.starts_with("type ")
}

fn rewrite<'a>(cx: &Context<'a>, place: &Use<'a>) -> Option<Decided<Rewrite>> {
    let ExprKind::Call { name, args, expand } = &place.node.kind else { return None };
    let new = match (name.as_str(), &args[..], expand) {
        ("list", [items], true) => Ok(Hcl::call("tolist", [items.into()])),
        ("list" | "map", _, true) => Err(not_valid("its arguments are expanded from a list", "write it by hand")),
        ("list", items, false) => Ok(list(cx, place, items)),
        ("map", pairs, false) => map(cx, place, pairs),
        _ => return None,
    };
    Some(new.and_then(|new| decide(cx, place, name, new)))
}

fn decide(cx: &Context<'_>, place: &Use<'_>, function: &str, new: Hcl) -> Decided<Rewrite> {
    cx.require_modern_syntax()?;
    let mut rewrite = Rewrite::to(new, format!("`{function}()`, which engine 0.15 dropped, is replaced"));
    if place.ancestors.iter().any(|outer| outer.may_hide_an_error()) && !cx.runs_on_an_old_engine() {
        let why =
            "from engine 0.15 on this call fails, and the code around it gets past that; a value may change the result";
        let refusal = Refusal::new(Code::ValueWouldChange, why, "pass `--unsafe` if the call is meant to work");
        rewrite.assume(&format!("`{function}()` is meant to work here"), refusal);
    }
    Ok(rewrite)
}

fn not_valid(why: &str, next_step: &str) -> Refusal {
    Refusal::new(Code::NotValid, format!("no literal says the same, since {why}"), next_step)
}

/// The text between the call's brackets.
fn inside(cx: &Context<'_>, call: &Expr) -> Span {
    let all = tokens(cx.text(call.span)).unwrap_or_default();
    let opening = all.iter().find(|token| token.kind == TokenKind::Open(b'(')).map_or(0, |token| token.end);
    Span { start: call.span.start + opening, end: call.span.end - 1, ..call.span }
}

fn list<'a>(cx: &Context<'a>, place: &Use<'a>, items: &[Expr]) -> Hcl {
    let tuple = Hcl::operand(Text::from("[").then(inside(cx, place.node)).then("]"));
    if literal::is_enough(cx, place, items.iter()) { tuple } else { Hcl::call("tolist", [tuple]) }
}

fn map<'a>(cx: &Context<'a>, place: &Use<'a>, arguments: &[Expr]) -> Decided<Hcl> {
    let (pairs, rest) = arguments.as_chunks::<2>();
    if !rest.is_empty() {
        return Err(not_valid("its last key has no value", "mend the call"));
    }
    let mut keys = HashSet::default();
    if !pairs.iter().filter_map(|[key, _]| key.string()).all(|key| keys.insert(key)) {
        return Err(not_valid("it has the same key twice", "drop one of the two"));
    }
    let object = object(cx, place, pairs);
    let values = pairs.iter().map(|[_, value]| value);
    Ok(if literal::is_enough(cx, place, values) { object } else { Hcl::call("tomap", [object]) })
}

/// It keeps the line ends and the comments between the entries.
fn object(cx: &Context<'_>, place: &Use<'_>, pairs: &[[Expr; 2]]) -> Hcl {
    let (sources, whole) = (&cx.workspace.sources, inside(cx, place.node));
    let values_end = pairs.iter().map(|[_, value]| whole.after(value.span));
    let mut gaps: Vec<Span> = [whole].into_iter().chain(values_end).collect();
    for (gap, [key, _]) in gaps.iter_mut().zip(pairs) {
        *gap = gap.before(key.span);
    }
    // If any entry has a line of its own, each gets one.
    let has_a_line_end = |gap: &Span| cx.text(*gap).contains('\n');
    let starts_on_a_new_line = gaps.first().is_some_and(has_a_line_end);
    let outer = indentation_at(sources, place.node.span);
    let inner = match pairs.first() {
        Some([key, _]) if starts_on_a_new_line => indentation_at(sources, key.span).to_owned(),
        _ => one_level_deeper(outer),
    };
    let is_on_one_line = !gaps.iter().any(has_a_line_end);
    let mut text = Text::from("{");
    for (number, gap) in gaps.iter().enumerate() {
        let entry = pairs.get(number);
        let holds_a_comment = cx.text(*gap).contains(['#', '/']);
        text = match entry {
            _ if has_a_line_end(gap) && (starts_on_a_new_line || holds_a_comment) => text.then(without_comma(cx, *gap)),
            Some(_) if is_on_one_line => text.then(if number == 0 { " " } else { ", " }),
            None if is_on_one_line => text.then(if number == 0 { "" } else { " " }),
            Some(_) => text.then(format!("\n{inner}")),
            None => text.then(format!("\n{outer}")),
        };
        if let Some([key, value]) = entry {
            text = text.then(as_key(key)).then(" = ").then(Hcl::from(value).fit_for_any_place(sources));
        }
    }
    Hcl::operand(text.then("}"))
}

/// The text between two entries, whose line end takes the place of the comma.
fn without_comma(cx: &Context<'_>, old: Span) -> Text {
    let all = tokens(cx.text(old)).unwrap_or_default();
    let in_file = |token: &Token| Span::new(old.file, old.start + token.start..old.start + token.end);
    match all.iter().find(|token| token.kind == TokenKind::Symbol).map(in_file) {
        Some(comma) => Text::from(old.before(comma)).then(old.after(comma)),
        None => old.into(),
    }
}

fn as_key(key: &Expr) -> Hcl {
    match &key.without_parentheses().kind {
        ExprKind::String(name) => Hcl::name(object_key(name)),
        ExprKind::Template(_) => key.without_parentheses().into(),
        _ => Hcl::from(key.without_parentheses()).in_brackets(),
    }
}
