//! `for_each` over a list, which the engine refuses, so nothing was deployed under it.

use crate::base::address::{BlockAddr, Key};
use crate::change::{Assumptions, Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::keys::{
    Choice, KeySample, Keying, ListInUse, LoopNames, Need, choose_key, sensitive_refusal,
};
use crate::codemods::rekey::moves::{Accepts, GuardedKeys, KeyOf, KeyPairs, KnownGuards, MoveRequest, place_guarded};
use crate::codemods::shared::switch::is_surely_keyed;
use crate::codemods::shared::unknown::refusal_for;
use crate::codemods::shared::{Context, RepeatedBlock, replace};
use crate::edit::{Edit, Hcl, Loop};
use crate::eval::value::{Marks, Type, Value};
use crate::instance::Instance;
use crate::model::module::meta_reference;
use crate::model::references::Use;
use crate::moves::Protects;
use crate::syntax::{Expr, ExprKind, Operator};
use std::rc::Rc;

/// The list, if this `for_each` is one that the engine refuses in every deployment.
pub fn recognise<'a>(cx: &Context<'a>, for_each: &'a Expr) -> Option<&'a Expr> {
    let made_a_set = for_each.argument_of("toset");
    let list = made_a_set.unwrap_or(for_each);
    if made_a_set.is_none() && is_surely_keyed(cx.module, list) {
        return None;
    }
    // An empty literal takes the type of whatever stands opposite it, and a state shows a set as a list.
    let tells_its_type = |value: &Value| {
        let ty = value.ty();
        !value.is_null() && !value.marks.contains(Marks::FROM_STATE) && ty != Type::Any && !ty.is_empty_tuple()
    };
    let values: Vec<Value> =
        cx.module_instances().iter().map(|own| cx.eval.value(own, list)).filter(tells_its_type).collect();
    // A set of anything but strings is refused too, once it has an item.
    let holds_no_strings = |value: &Value| {
        let is_no_string = |item: &Value| item.as_unknown().is_none() && item.as_str().is_none() && !item.is_null();
        value.as_items().is_some_and(|items| !items.is_empty() && items.iter().all(is_no_string))
    };
    let is_refused = |value: &Value| {
        if made_a_set.is_some() || value.is_set() { holds_no_strings(value) } else { value.ty().is_ordered() }
    };
    if !values.is_empty() && values.iter().all(is_refused) { Some(list) } else { None }
}

pub fn change<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, list: &'a Expr) -> Decided<Change> {
    block.ensure_declared_once()?;
    let Choice { keying, reason, .. } = key_for(cx, block.address, list)?;
    if keying != Keying::ItemAsText {
        ensure_not_read_by_position(cx, block.address)?;
    }
    let edits = edits(cx, block, list, &keying);

    let keys_at = |module_instance: &Rc<Instance>| {
        keying.keys(cx, module_instance, cx.eval.value(module_instance, list).as_items()?).ok().map(|(keys, _)| keys)
    };
    let message = format!("`for_each` takes only a map or a set of strings, so it is keyed by {}", keying.describe());
    let mut finding = Finding::fixed(&block.subject, Code::Converted, message);
    finding.key_reason = Some(reason);
    finding.keys = cx.module_instances().iter().filter_map(keys_at).max_by_key(Vec::len).unwrap_or_default();

    // A state that still has indexes shows a conversion by hand that stopped halfway.
    let pairs_at = |module_instance: &Rc<Instance>| {
        let deployed = cx.eval.deployed(module_instance, block.address)?;
        let pairs: KeyPairs = (0..).map(Key::Index).zip(keys_at(module_instance)?.into_iter().map(Key::Name)).collect();
        if deployed.keys().map(Option::as_ref).eq(pairs.iter().map(|(old, _)| Some(old))) { Some(pairs) } else { None }
    };
    if cx.module_instances().iter().filter_map(pairs_at).all(|pairs| pairs.is_empty()) {
        let next =
            "if this block was deployed with `count` before, run `tfcodemod moves --state FILE` before the next apply";
        finding.next_step = Some(next.to_owned());
        return Ok(Change::new(finding, edits));
    }
    let keys = GuardedKeys {
        protects: Protects::Moves,
        switches: &[],
        list: Some(list),
        key: KeyOf::Item(keying.clone()),
        accepts: Accepts::of_moves(cx),
        keys_at: &keys_at,
    };
    let (request, mut assumptions) = (MoveRequest::new_keys(block.address, pairs_at), Assumptions::default());
    let placed = place_guarded(cx, &request, &|_| keys.clone(), &KnownGuards::default(), &mut assumptions)?;
    Ok(placed.added_to(Change::new(finding, edits)).assuming(assumptions))
}

fn key_for<'a>(cx: &Context<'a>, block: &'a BlockAddr, list: &'a Expr) -> Decided<Choice<'a>> {
    let values: Vec<Value> = cx.module_instances().iter().map(|own| cx.eval.value(own, list)).collect();
    let mut samples = Vec::new();
    for (module_instance, value) in cx.module_instances().iter().zip(&values) {
        if value.is_secret() {
            return Err(sensitive_refusal("the list in its `for_each`"));
        }
        if let Some(cause) = value.cause().filter(|cause| cause.is_known_after_apply()) {
            return Err(refusal_for(cx, module_instance, "`for_each` is given a list, and its items depend", cause));
        }
        if let Some(items) = value.as_items() {
            samples.push(KeySample { module_instance, items, need: Need::NotDeployed, is_partial: false });
        }
    }
    let declared = values.iter().map(Value::item_type).find(|ty| *ty != Type::Any).unwrap_or(Type::Any);
    choose_key(cx, &ListInUse::given_to_for_each(cx, list, block), &samples, &declared)
}

fn ensure_not_read_by_position(cx: &Context<'_>, block: &BlockAddr) -> Decided<()> {
    let is_by_position = |step: &Use<'_>| {
        matches!(&step.node.kind, ExprKind::Splat { .. })
            || step
                .node
                .as_index()
                .is_some_and(|(_, index)| matches!(index.kind, ExprKind::Number(_)) || index.mentions("count"))
    };
    let Some(step) = cx.uses.of_block(block).iter().filter_map(Use::next_step).find(is_by_position) else {
        return Ok(());
    };
    let why = "`for_each` is given a list, and a reference still reads its instances by position";
    let next = "go back to `count = length(…)` and run again, which rewrites such references too";
    Err(Refusal::new(Code::FixedReference, why, next).at(step.span()))
}

fn edits<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, list: &Expr, keying: &Keying<'_>) -> Vec<Edit> {
    let for_each = if *keying == Keying::Item {
        Hcl::call("toset", [list.without_parentheses().into()])
    } else {
        let LoopNames { item, position } = keying.loop_names(list, &[]);
        let variables = if keying.reads_the_position() { format!("{position}, {item}") } else { item.clone() };
        Loop::new(&variables, list.without_parentheses()).map(keying.of(item.as_str(), &position), item.as_str())
    };
    let mut edits = vec![block.with_value(for_each)];
    let reads_the_list =
        |outer: &Use<'_>| outer.node.as_index().is_some_and(|(collection, _)| cx.module.same(collection, list));
    for key in
        cx.uses.repetition_in(block.address).iter().filter(|key| meta_reference(key.node) == Some(("each", "key")))
    {
        if let Some(lookup) = key.up().filter(reads_the_list) {
            edits.extend(replace(cx, &lookup, "each.value".into()));
        } else if is_meant_as_position(cx, key) {
            edits.push(
                Hcl::call("index", [list.without_parentheses().into(), "each.value".into()]).replacing(key.node.span),
            );
        }
    }
    edits
}

/// Whoever gives `for_each` a list may expect `each.key` to be the index.
fn is_meant_as_position(cx: &Context<'_>, key: &Use<'_>) -> bool {
    if key.is_address() || key.runs_on_destroy() {
        return false;
    }
    let Some(parent) = key.parent() else { return false };
    if let Some((list, index)) = parent.as_index() {
        return index.is(key.node)
            && cx.module_instances().iter().all(|own| cx.eval.value(own, list).ty().is_ordered());
    }
    match &parent.kind {
        ExprKind::Binary(_, operator, _) => !matches!(operator, Operator::Eq | Operator::NotEq),
        ExprKind::Call { name, args, .. } => {
            name.starts_with("cidr") && !args.first().is_some_and(|range| range.is(key.node))
        }
        _ => false,
    }
}
