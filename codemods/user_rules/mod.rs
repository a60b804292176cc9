//! The rules of `--rules`.

mod arguments;
mod body;
mod matching;
mod overrides;
mod references;
mod template;
mod writer;

use super::api::{Codemod, Pass, Trigger};
use super::shared::{Context, Proposals, replace};
use crate::change::{Change, Code, Declaration, Finding, Labels};
use crate::model::rules::{Rule, RuleKind};
use crate::syntax::{Expr, ExprKind};
use matching::Match;

pub const CODEMOD: Codemod = Codemod {
    name: "user-rules",
    summary: "the rules that you write, in a file that `--rules` names",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "place",
        fixable: "Places where your rules apply",
        fixed: "Places where your rules were applied",
        markdown: "Places where your rules apply",
    },
    triggers: &[Trigger::ALWAYS],
    passes: &[Pass::Module(arguments::run), Pass::Module(rewrite_expressions)],
};

fn rewrite_expressions<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let on_expressions = |rule: &'a Rule| match &rule.kind {
        RuleKind::Expression { from, to } => Some((rule, from, to)),
        RuleKind::Arguments(_) => None,
    };
    let rules: Vec<(&Rule, &Expr, &Expr)> = cx.settings.rules.iter().filter_map(|rule| on_expressions(rule)).collect();
    let words: Vec<&str> = rules.iter().map(|(_, from, _)| longest_word(from)).collect();
    let may_hold = |text: &str| words.iter().any(|word| text.contains(word));
    let is_wanted = |node: &Expr| !matches!(node.kind, ExprKind::Wrapped(_)) && matching::stands_by_itself(cx, node);
    proposals.for_each_place(may_hold, is_wanted, |proposals, place| {
        let first_match = |&(rule, from, to): &(&'a Rule, &'a Expr, &'a Expr)| {
            let mut found = Match::new(cx);
            if found.add(from, place.node) { Some((rule, to, found)) } else { None }
        };
        let is_a_bare_word = matching::is_a_bare_key(cx, place.node);
        if place.is_evaluated()
            && !is_a_bare_word
            && let Some((rule, to, found)) = rules.iter().find_map(first_match)
        {
            let subject = proposals.expression_subject(Declaration::around(place), place);
            let finding = Finding::fixed(&subject, Code::RuleApplied, format!("rule `{}` rewrites this", rule.name));
            let finding = Finding { rule: Some(rule.name.clone()), ..finding };
            let new = template::filled(cx, rule, to, &found, &place.bound_names());
            let change = new.map(|new| Change::new(finding, replace(cx, place, new)));
            proposals.propose(&subject, change.map(|change| Change { may_match_again: true, ..change }));
        }
    });
}

/// A word that all text which matches the pattern holds. It is empty if there is none.
fn longest_word(pattern: &Expr) -> &str {
    let mut longest = "";
    pattern.walk(&mut |_, node| {
        if let ExprKind::Call { name, .. } | ExprKind::Attr(_, name) = &node.kind {
            let word = name.rsplit(':').next().unwrap_or_default();
            longest = if word.len() > longest.len() { word } else { longest };
        }
        true
    });
    longest
}
