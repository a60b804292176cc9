//! Writing a rule's `to`, with the user's own text in place of its upper-case names.

use super::matching::{Match, is_a_bare_key};
use crate::base::address::quote;
use crate::base::source::Span;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::shared::{Context, unused_name};
use crate::edit::{Hcl, Precedence, Text};
use crate::model::rules::{Rule, placeholder};
use crate::syntax::{Expr, ExprKind, TokenKind, tokens};

/// `bound` are the variables of the loops around the place where the result is to stand.
pub fn filled<'a>(cx: &Context<'a>, rule: &Rule, to: &Expr, found: &Match<'_, 'a>, bound: &[&str]) -> Decided<Hcl> {
    ensure_no_loop_hides_a_name(rule, to, found, bound)?;
    if let Some(code) = placeholder(to).and_then(|name| found.get(name)) {
        ensure_keeps_its_loop_variables(rule, found, code, &[])?;
        return Ok(copy_of(cx, code));
    }
    let mut copied = Vec::new();
    to.walk(&mut |ancestors, node| {
        copied.extend(placeholder(node).and_then(|name| found.get(name)).map(|code| (ancestors.to_vec(), node, code)));
        true
    });
    let mut holes: Vec<(Span, Text)> = Vec::new();
    for (ancestors, node, code) in &copied {
        ensure_keeps_its_loop_variables(rule, found, code, ancestors)?;
        if let Some(hole) = as_plain_text(cx, rule, ancestors, node, code) {
            holes.push(hole);
            continue;
        }
        let needed = ancestors.last().map_or(Precedence::Conditional, |parent| Precedence::needed_in(parent, node));
        holes.push((node.span, copy_of(cx, code).fit_for_any_place(&cx.workspace.sources).at_least(needed).into()));
    }

    // A loop variable keeps the name that the code gave it. A new one must hide none that the copies read.
    let taken: Vec<&Expr> = copied.iter().map(|(_, _, code)| *code).chain([to]).collect();
    for (span, name) in loop_variables(rule, to) {
        let is_read_by_a_copy = copied.iter().any(|(_, _, code)| code.mentions(name));
        match found.name_in_the_code(name) {
            Some(own) => holes.push((span, own.as_str().into())),
            None if is_read_by_a_copy => holes.push((span, unused_name(name, &taken).into())),
            None => {}
        }
    }

    holes.sort_by_key(|(span, _)| span.start);
    let (mut text, mut rest) = (Text::default(), to.span);
    for (span, filling) in holes {
        text = text.then(&rule.source[rest.before(span).range()]).then(filling);
        rest = rest.after(span);
    }
    Ok(Hcl::respelled(to, text.then(&rule.source[rest.range()])))
}

/// A string needs neither the `${…}` nor the brackets of a key that the rule has around its name.
fn as_plain_text(cx: &Context<'_>, rule: &Rule, ancestors: &[&Expr], name: &Expr, code: &Expr) -> Option<(Span, Text)> {
    let inside = cx.text(code.span).strip_prefix('"')?.strip_suffix('"')?;
    // Beside other text, these could start an interpolation.
    if code.string().is_none() || inside.is_empty() || inside.contains(['$', '%', '{']) {
        return None;
    }
    let (before, after) = (&rule.source[..name.span.start], &rule.source[name.span.end..]);
    match ancestors {
        [.., Expr { kind: ExprKind::Object(entries), .. }, key] if entries.iter().any(|(own, _)| own.is(key)) => {
            if matches!(key.kind, ExprKind::Wrapped(_)) { Some((key.span, code.span.into())) } else { None }
        }
        [.., template @ Expr { kind: ExprKind::Template(_), .. }]
            if rule.source[template.span.range()].starts_with('"')
                && before.ends_with("${")
                && after.starts_with('}') =>
        {
            Some((Span { start: name.span.start - 2, end: name.span.end + 1, ..name.span }, inside.into()))
        }
        _ => None,
    }
}

/// Refuses a `to` that reads `data.a.b` within a loop whose variable is called `data`.
fn ensure_no_loop_hides_a_name(rule: &Rule, to: &Expr, found: &Match<'_, '_>, bound: &[&str]) -> Decided<()> {
    let kept = found.loop_variables.iter().map(|(_, in_code)| in_code.as_str());
    let is_read = |name: &&str| to.any(&|node| matches!(&node.kind, ExprKind::Root(root) if root == name));
    match bound.iter().copied().chain(kept).find(is_read) {
        Some(name) => {
            let why = format!("rule `{}` matches, but a loop variable hides the `{name}` in its result", rule.name);
            Err(Refusal::new(Code::NearMiss, why, "give the loop variable another name"))
        }
        None => Ok(()),
    }
}

fn copy_of(cx: &Context<'_>, code: &Expr) -> Hcl {
    match &code.kind {
        ExprKind::String(key) if is_a_bare_key(cx, code) => Hcl::name(quote(key)),
        // It may have been written as `.0`.
        ExprKind::Number(digits) => Hcl::respelled(code, digits.as_str()),
        _ => code.into(),
    }
}

/// Refuses a copy that reads a variable of a loop in `from`, if no loop around its new place binds that.
fn ensure_keeps_its_loop_variables(rule: &Rule, found: &Match<'_, '_>, code: &Expr, around: &[&Expr]) -> Decided<()> {
    let is_bound = |name: &str| {
        around.iter().any(|outer| matches!(&outer.kind, ExprKind::For(own) if own.value_var == name || own.key_var.as_deref() == Some(name)))
    };
    match found.loop_variables.iter().find(|(in_rule, in_code)| code.mentions(in_code) && !is_bound(in_rule)) {
        Some((_, name)) => {
            let why = format!("rule `{}` matches, but would take `{name}` out of its loop", rule.name);
            Err(Refusal::new(Code::NearMiss, why, "rewrite this by hand"))
        }
        None => Ok(()),
    }
}

/// Each place where `to` declares or reads a loop variable.
fn loop_variables<'r>(rule: &'r Rule, to: &Expr) -> Vec<(Span, &'r str)> {
    if !to.any(&|node| matches!(node.kind, ExprKind::For(_))) {
        return Vec::new();
    }
    let (all, mut spans) = (tokens(&rule.source).unwrap_or_default(), Vec::new());
    to.walk(&mut |_, node| {
        match &node.kind {
            ExprKind::Bound(_) => spans.push(node.span),
            ExprKind::For(body) => {
                let from_here = &all[all.partition_point(|token| token.start < node.span.start)..];
                let after_for = from_here.iter().filter(|token| token.kind == TokenKind::Name).skip(1);
                let declared = after_for.take(1 + usize::from(body.key_var.is_some()));
                spans.extend(declared.map(|name| Span::new(node.span.file, name.range())));
            }
            _ => {}
        }
        true
    });
    spans.into_iter().map(|span| (span, &rule.source[span.range()])).collect()
}
