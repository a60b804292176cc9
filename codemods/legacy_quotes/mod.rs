//! Types, references and keywords lose the quotes that Terraform 0.11 needed.

use super::api::{Codemod, Pass, Rewrite, Trigger};
use super::shared::{Context, Proposals};
use crate::change::{Code, Decided, Labels, Refusal};
use crate::edit::Hcl;
use crate::eval::type_constraint;
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, parse_expr};

pub const CODEMOD: Codemod = Codemod {
    name: "legacy-quotes",
    summary: "types, and references such as those in `depends_on`, lose their quotes",
    page: include_str!("README.md"),
    is_default: false,
    labels: Labels {
        noun: "expression",
        fixable: "Types and references that need no quotes",
        fixed: "Types and references that have lost their quotes",
        markdown: "Types and references that lose their quotes",
    },
    triggers: &[Trigger::Test(may_hold_needless_quotes)],
    passes: &[Pass::Module(run)],
};

/// These hold one word or reference.
const SINGLE: [&str; 3] = ["provider", "when", "on_failure"];
/// These hold several references.
const SEVERAL: [&str; 3] = ["depends_on", "ignore_changes", "providers"];

fn may_hold_needless_quotes(text: &str) -> bool {
    memchr::memchr_iter(b'=', text.as_bytes()).any(|equals| {
        let (name, value) = (text[..equals].trim_end(), text[equals + 1..].trim_start());
        let is_among = |names: &[&str]| names.iter().any(|own| name.ends_with(own));
        if let Some(quoted) = value.strip_prefix('"') {
            let is_a_type = || ["string", "list", "map", "bool", "number"].iter().any(|ty| quoted.starts_with(ty));
            is_among(&SINGLE) || (name.ends_with("type") && is_a_type())
        } else {
            is_among(&SEVERAL) && holds_quotes(value)
        }
    })
}

/// Whether quotes may come before the end of the list or object that starts here.
fn holds_quotes(value: &str) -> bool {
    let end = value.find(['"', ']', '}']).unwrap_or(0);
    let may_go_on = value.get(1..end).is_some_and(|items| items.contains(['[', '#', '/']));
    value[end..].starts_with('"') || may_go_on
}

fn run<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    let is_quoted = |node: &Expr| matches!(node.kind, ExprKind::String(_)) && cx.text(node.span).starts_with('"');
    proposals.for_each_place(may_hold_needless_quotes, is_quoted, |proposals, place| {
        let text = place.node.string().unwrap_or_default();
        let change = |new: Decided<String>| {
            cx.require_modern_syntax()?;
            Ok(Rewrite::to(Hcl::name(new?), "the quotes of Terraform 0.11 are dropped"))
        };
        if place.top.kind == "variable" && place.is_in("type") && place.ancestors.is_empty() {
            proposals.rewrite(place, change(as_type(text)));
        } else if text == "*" && place.in_lifecycle("ignore_changes") {
            if let Some(list) =
                place.up().filter(|list| matches!(&list.node.kind, ExprKind::Tuple(all) if all.len() == 1))
            {
                proposals.rewrite(&list, change(Ok("all".to_owned())));
            }
        } else if takes_a_reference(place) {
            proposals.rewrite(place, change(as_reference(text)));
        }
    });
}

fn takes_a_reference(place: &Use<'_>) -> bool {
    let is_in_a_provisioner = matches!(place.nested[..], [block] if block.kind == "provisioner");
    match place.ancestors[..] {
        [] if is_in_a_provisioner => matches!(place.attribute.name.as_str(), "when" | "on_failure"),
        [] => place.names_a_provider(),
        [Expr { kind: ExprKind::Object(_), .. }] => place.names_a_provider(),
        [Expr { kind: ExprKind::Tuple(_), .. }] => place.is_a_dependency() || place.in_lifecycle("ignore_changes"),
        _ => false,
    }
}

fn as_type(text: &str) -> Decided<String> {
    match text {
        // The items may have any type, so the `list(string)` that `terraform fmt` writes would convert them.
        "list" | "map" => Ok(format!("{text}(any)")),
        _ if parse_expr(text).is_ok_and(|ty| ty.string().is_none() && type_constraint(&ty).is_some()) => {
            Ok(text.to_owned())
        }
        _ => Err(Refusal::new(Code::NotValid, "the text in these quotes is no type", "write a type such as `string`")),
    }
}

fn as_reference(text: &str) -> Decided<String> {
    let is_plain_step = |step: &Expr| match &step.kind {
        // `for` would start a loop within the brackets around it.
        ExprKind::Root(word) => word != "for",
        ExprKind::Index(_, key) => matches!(key.kind, ExprKind::Number(_) | ExprKind::String(_)),
        other => matches!(other, ExprKind::Attr(..)),
    };
    match parse_expr(text) {
        Ok(whole) if std::iter::successors(Some(&whole), |step| step.traversed()).all(is_plain_step) => {
            Ok(text[whole.span.range()].to_owned())
        }
        _ => {
            let why = "the text in these quotes is no reference, so no engine from 0.12 on accepts it";
            Err(Refusal::new(Code::NotValid, why, "write a reference such as `tags[\"Name\"]`"))
        }
    }
}
