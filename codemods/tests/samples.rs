//! Codemods that exist only to try the parts of the framework that no built-in one needs.

use crate::base::address::BlockAddr;
use crate::change::{Assumptions, Change, Code, Decided, Finding, Labels, NewFile};
use crate::codemods::api::{Codemod, Pass, Rewrite, Trigger};
use crate::codemods::rekey::moves::{Home, MoveRequest, place};
use crate::codemods::shared::{Context, Proposals};
use crate::edit::{Edit, Hcl};
use crate::model::module::{Decl, Name};
use crate::model::references::Use;
use crate::syntax::{Expr, ExprKind, Operator};

const SAMPLE: Codemod =
    Codemod { name: "", summary: "", page: "", is_default: false, labels: Labels::PLAIN, triggers: &[], passes: &[] };

/// `either(a, b)` becomes `a || b`, `ancient` becomes `outdated` and that `current`, and `ping` and `pong` become each other.
pub const FUNCTIONS: Codemod = Codemod {
    name: "sample-functions",
    triggers: &[Trigger::Text("(")],
    passes: &[Pass::Expressions(replace_function)],
    ..SAMPLE
};

/// A call whose only argument is `"old"` is written again with `"new"`.
pub const ARGUMENTS: Codemod = Codemod {
    name: "sample-arguments",
    triggers: &[Trigger::Text("old")],
    passes: &[Pass::Expressions(replace_argument)],
    ..SAMPLE
};

/// A block or a variable called `old` is called `new`, and a new file says so.
pub const RENAME: Codemod =
    Codemod { name: "sample-rename", triggers: &[Trigger::Text("old")], passes: &[Pass::Module(rename)], ..SAMPLE };

fn replace_function(_: &Context<'_>, place: &Use<'_>) -> Option<Decided<Rewrite>> {
    let ExprKind::Call { name, args, .. } = &place.node.kind else { return None };
    let call = |function| Hcl::call(function, args.iter().map(Hcl::from));
    let new = match (name.as_str(), &args[..]) {
        ("either", [left, right]) => Hcl::from(left).binary(Operator::Or, right),
        ("ancient", _) => call("outdated"),
        ("outdated", _) => call("current"),
        ("ping", _) => call("pong"),
        ("pong", _) => call("ping"),
        _ => return None,
    };
    Some(Ok(Rewrite::to(new, "another function")))
}

fn replace_argument(_: &Context<'_>, place: &Use<'_>) -> Option<Decided<Rewrite>> {
    let ExprKind::Call { name, args, .. } = &place.node.kind else { return None };
    if args.iter().map(Expr::string).ne([Some("old")]) {
        return None;
    }
    Some(Ok(Rewrite::to(Hcl::call(name, ["\"new\"".into()]), "another argument")))
}

fn rename<'a>(cx: &Context<'a>, proposals: &mut Proposals<'_, 'a>) {
    for decl in cx.module.declarations().filter(|decl| decl.name.last_word() == "old") {
        let (_, block) = decl.occurrences().next().unwrap();
        let label = block.label_span(block.labels.len() - 1).unwrap();
        let subject = proposals.subject(decl.name, label);
        let mut edits = vec![Edit::new(label, "new")];
        for reference in cx.uses.of(decl.name) {
            edits.push(Edit::new(reference.node.span.after(reference.node.traversed().unwrap().span), ".new"));
        }
        let mut change = Change::new(Finding::fixed(&subject, Code::Converted, "renamed"), edits);
        let text = format!("locals {{\nrenamed_{} = true\n}}\n", decl.name.word_before());
        change.new_files.push(NewFile { module: cx.id, stem: "renamed".to_owned(), text });
        proposals.propose(&subject, with_moves(cx, decl, change));
    }
}

fn with_moves(cx: &Context<'_>, decl: Decl<'_>, change: Change) -> Decided<Change> {
    let Name::Block(from @ BlockAddr::Resource { mode, kind, .. }) = decl.name else { return Ok(change) };
    let to = BlockAddr::resource(*mode, kind, "new");
    let request = MoveRequest { from, to: &to, key_changes: Box::new(|_| Some(vec![(None, None)])), switches: None };
    Ok(place(cx, &request, Home::Root, &mut Assumptions::default())?.added_to(change))
}
