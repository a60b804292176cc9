//! `for_each` over a list, which the engine refuses, so nothing was deployed under it.

use crate::base::address::Key;
use crate::change::{Change, Code, Decided, Refusal, Subject};
use crate::codemods::Context;
use crate::codemods::rekey::{
    Accepts, Assumptions, GuardedKeys, KeyOf, KeySample, Keying, KnownGuards, Need, Pairs, ensure_declared_once,
    item_name, place_guarded, refusal_for, replace, sensitive,
};
use crate::codemods::switch::is_surely_keyed;
use crate::edit::{Edit, Text, text};
use crate::eval::value::{Marks, Type, Value};
use crate::instance::Instance;
use crate::model::module::{Decl, meta_reference};
use crate::model::references::Use;
use crate::moves::Protects;
use crate::syntax::{Attribute, Expr, ExprKind, Operator};
use std::rc::Rc;

pub fn decide<'a>(
    cx: &Context<'a>,
    subject: &Subject,
    decl: Decl<'a>,
    for_each: &'a Attribute,
) -> Option<Decided<Change>> {
    let made_a_set = for_each.value().argument_of("toset");
    let list = made_a_set.unwrap_or(for_each.value());
    if made_a_set.is_none() && is_surely_keyed(cx.module, list) {
        return None;
    }
    let values: Vec<(&Rc<Instance>, Value)> = cx.sites().iter().map(|site| (site, cx.eval.value(site, list))).collect();
    // An empty literal takes the type of whatever stands opposite it, and a state shows a set as a list.
    let tells_its_type = |value: &&Value| {
        let ty = value.ty();
        !value.is_null() && !value.marks.contains(Marks::FROM_STATE) && ty != Type::Any && !ty.is_empty_tuple()
    };
    let mut telling = values.iter().map(|(_, value)| value).filter(tells_its_type).peekable();
    // A set of anything but strings is refused too, once it has an item.
    let holds_no_strings = |value: &Value| {
        value.as_items().is_some_and(|items| {
            !items.is_empty()
                && items.iter().all(|item| item.as_unknown().is_none() && item.as_str().is_none() && !item.is_null())
        })
    };
    let is_refused = |value: &Value| {
        if made_a_set.is_some() || value.is_set() { holds_no_strings(value) } else { value.ty().is_ordered() }
    };
    (telling.peek().is_some() && telling.all(is_refused))
        .then(|| ensure_declared_once(decl).and_then(|()| change(cx, subject, for_each, list, &values)))
}

fn change<'a>(
    cx: &Context<'a>,
    subject: &Subject,
    for_each: &Attribute,
    list: &'a Expr,
    values: &[(&Rc<Instance>, Value)],
) -> Decided<Change> {
    for (site, value) in values {
        match value.cause() {
            _ if value.is_secret() => return Err(sensitive("the list in its `for_each`")),
            Some(cause) if cause.is_late() => {
                return Err(refusal_for(cx, site, "`for_each` is given a list, and its items depend", cause));
            }
            _ => {}
        }
    }
    let samples = values
        .iter()
        .filter_map(|(site, value)| Some(KeySample { site, items: value.as_items()?, need: Need::Excusable }));
    let declared = values.iter().map(|(_, value)| value.item_type()).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
    let keying = Keying::choose(cx, &[&subject.block], &samples.collect::<Vec<_>>(), &declared)?;
    let by_position = |step: &Use<'_>| {
        matches!(&step.node.kind, ExprKind::Splat { .. })
            || step.node.lookup().is_some_and(|(_, at)| matches!(at.kind, ExprKind::Number(_)) || at.mentions("count"))
    };
    if let Some(step) = cx
        .uses
        .of_block(&subject.block)
        .iter()
        .filter_map(Use::next_step)
        .find(by_position)
        .filter(|_| keying != Keying::ItemAsText)
    {
        let why = "`for_each` is given a list, and a reference still reads its instances by position";
        return Err(Refusal::new(
            Code::FixedReference,
            why,
            "go back to `count = length(…)` and run again, which rewrites such references too",
        )
        .at(step.span()));
    }
    let item = Text::from(item_name(list, &[]));
    let text = match &keying {
        Keying::Item => text!["toset(", list.bare(), ")"],
        keying => text!["{ for ", &item, " in ", Text::term(list.bare()), " : ", keying.of(&item), " => ", &item, " }"],
    };
    let mut edits = vec![super::with_value(for_each, text)];
    for key in
        cx.uses.repetition_in(&subject.block).iter().filter(|key| meta_reference(key.node) == Some(("each", "key")))
    {
        if let Some(lookup) =
            key.up().filter(|outer| outer.node.lookup().is_some_and(|(collection, _)| cx.module.same(collection, list)))
        {
            edits.extend(replace(&lookup, "each.value".into()));
        } else if is_meant_as_position(cx, key) {
            edits.push(Edit::new(key.node.span, text!["index(", list.bare(), ", each.value)"]));
        }
    }
    cx.permit(subject, &edits)?;
    let keys_at = |site: &Rc<Instance>| keying.keys(cx.eval.value(site, list).as_items()?).ok().map(|(keys, _)| keys);
    let mut finding = subject.fixed(
        Code::Converted,
        format!("`for_each` takes only a map or a set of strings, so it is keyed by {}", keying.describe()),
    );
    finding.keys = values.iter().filter_map(|(site, _)| keys_at(site)).max_by_key(Vec::len).unwrap_or_default();
    finding.next_step = Some(
        "if this block was deployed with `count` before, run `tfcodemod moves --state FILE` before the next apply"
            .to_owned(),
    );
    // A state that still has indexes shows a conversion by hand that stopped halfway.
    let pairs_at = |site: &Rc<Instance>| {
        let (deployed, keys) = (cx.eval.deployed(site, &subject.block)?, keys_at(site)?);
        let matches = deployed.keys().cloned().eq((0..keys.len()).map(|position| Some(Key::Index(position))));
        matches.then(|| {
            keys.into_iter()
                .enumerate()
                .map(|(position, key)| (Key::Index(position), Key::Name(key)))
                .collect::<Pairs>()
        })
    };
    if cx.sites().iter().any(|site| pairs_at(site).is_some_and(|pairs| !pairs.is_empty())) {
        let keys = || GuardedKeys {
            protects: Protects::Moves,
            switches: &[],
            list: Some(list),
            key: KeyOf::Item(keying.clone()),
            accepts: Accepts::of_moves(cx),
            keys_at: &keys_at,
        };
        let (known, mut assumptions) = (KnownGuards::default(), Assumptions::default());
        place_guarded(cx, &subject.block, &pairs_at, &|_| false, &|_| keys(), &known, &mut assumptions)?
            .describe_in(&mut finding);
        finding.assumptions = assumptions.settle(cx)?;
        finding.next_step = None;
    }
    Ok(Change { edits, findings: vec![finding] })
}

/// Whoever gives `for_each` a list may expect `each.key` to be the index.
fn is_meant_as_position(cx: &Context<'_>, key: &Use<'_>) -> bool {
    let Some(parent) = key.parent().filter(|_| !key.is_address() && !key.runs_on_destroy()) else { return false };
    match (&parent.kind, parent.lookup()) {
        (_, Some((list, at))) => {
            at.is(key.node) && cx.sites().iter().all(|site| cx.eval.value(site, list).ty().is_ordered())
        }
        (ExprKind::Binary(_, operator, _), _) => !matches!(operator, Operator::Eq | Operator::NotEq),
        (ExprKind::Call { name, args, .. }, _) => {
            name.starts_with("cidr") && !args.first().is_some_and(|range| range.is(key.node))
        }
        _ => false,
    }
}
