//! `for_each = toset([a.id, b.id])` cannot plan until those exist, so it takes the names of its items in their place.

use super::old_keys::keep_old_keys;
use crate::base::address::{BlockAddr, Key};
use crate::change::{Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::keys::{NAME_FIELD, Need, Origin, OriginKind, Traced, names_in, trace};
use crate::codemods::rekey::moves::{Home, KeyPairs, MoveRequest, Placed, guard_here, place};
use crate::codemods::rekey::rewrite::{NamedList, NewLocals, Shape, under_switches};
use crate::codemods::shared::switch::{Switch, is_off, peel_switches};
use crate::codemods::shared::unknown::{pointing_to_migrate, skip_or_refuse};
use crate::codemods::shared::{Context, RepeatedBlock, block_label};
use crate::edit::{Hcl, Loop};
use crate::eval::value::{Cause, Type, Value};
use crate::instance::{Evaluator, Instance, Repetition};
use crate::model::module::Name;
use crate::model::state::EXPORT_COMMAND;
use crate::model::workspace::variable_type;
use crate::moves::TABLE_LOCAL;
use crate::syntax::Expr;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// A `for_each` whose keys are ids that have names.
pub struct Ids<'a> {
    switches: Vec<Switch<'a>>,
    list: &'a Expr,
    traced: Traced<'a>,
    /// If not, it is a list, which the engine refuses, so that nothing is deployed under it.
    is_a_set: bool,
}

/// `is_flawed` says that its keys are known to be unknown until apply. A set from a caller does not show that.
pub fn recognise<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, is_flawed: bool) -> Option<Ids<'a>> {
    let (switches, inner) = peel_switches(cx.module, block.attribute.value());
    let values = |list| cx.module_instances().iter().map(move |own| cx.eval.value(own, list));
    let variable = Name::of(inner.without_parentheses()).filter(|name| matches!(name, Name::Variable(_)));
    let is_a_set_variable = !cx.workspace.callers(cx.id).is_empty()
        && variable.and_then(|name| variable_type(cx.module.get(&name)?)) == Some(Type::set(Type::String));
    let (list, is_a_set) = match inner.argument_of("toset") {
        Some(list) if is_flawed => (list, true),
        None if is_flawed && values(inner).all(|value| value.ty().is_ordered()) => (inner, false),
        None if is_a_set_variable && values(inner).any(|value| matches!(value.cause(), Some(Cause::Apply(_)))) => {
            (inner, true)
        }
        _ => return None,
    };
    if !block.attribute.span.contains(list.span) {
        return None;
    }
    Some(Ids { switches, list, traced: trace(cx, list, block.address.needs_moves()).ok()?, is_a_set })
}

pub struct Planned {
    pub change: Change,
    pub placed: Placed,
    pub named: NamedList,
    pub locals: NewLocals,
}

pub fn change<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, ids: &Ids<'a>) -> Decided<Planned> {
    block.ensure_declared_once()?;
    let (address, origin) = (block.address, &ids.traced.origin);
    let may_be_deployed = address.needs_moves() && ids.is_a_set;
    let message = format!("`for_each` over ids is keyed by {}, which are known before apply", origin.describe());
    let mut finding = Finding::fixed(&block.subject, Code::Converted, message);
    let (mut pairs, mut assumptions) = (HashMap::new(), ids.traced.assumptions.clone());
    for module_instance in cx.module_instances() {
        let is_off = is_off(cx, module_instance, &ids.switches);
        let need = if cx.is_in_deployment(module_instance, |own| own.is_stand_in()) {
            Need::NotDeployed
        } else {
            Need::Required
        };
        let Some(names) = names_in(cx, origin, module_instance, need, &mut assumptions)? else { continue };
        if may_be_deployed {
            match pairs_at(cx, module_instance, address, origin, &names) {
                Ok(own) => _ = pairs.insert(module_instance.serial, own),
                Err(refusal) if refusal.code == Code::NeedsState && is_off => {}
                Err(refusal) => skip_or_refuse(cx, module_instance, refusal, &mut assumptions)?,
            }
            finding.deployments.extend(module_instance.deployment);
        }
        finding.keys.extend(names.into_iter().filter(|name| !finding.keys.contains(name)).collect::<Vec<_>>());
    }

    let named = NamedList::of(cx, origin, &|span| ids.list.span.contains(span), false)?;
    let as_a_map = match named.shape {
        Shape::Map => named.text.clone(),
        Shape::List => Loop::new("item", named.text.clone())
            .map(Hcl::name(format!("item.{NAME_FIELD}")), Hcl::name(format!("item.{}", named.field))),
    };
    let (by_name, locals) = (under_switches(cx, &ids.switches, as_a_map, "{}"), NewLocals::default());
    // Whatever else reads the ids by their names gets them from a local.
    let named_once = || {
        if named.is_a_name && named.shape == Shape::Map && ids.switches.is_empty() {
            return by_name.clone();
        }
        locals.add(cx, address, &[format!("{}_ids", block_label(address))], by_name.clone(), None)
    };
    let by_old_key = || Loop::new("name, id", named_once()).map("id", Hcl::name(address).index("name"));
    let mut edits = keep_old_keys(cx, address, "ids", &"each.value".into(), &by_old_key)?;

    let request = MoveRequest::new_keys(address, |module_instance| pairs.get(&module_instance.serial).cloned());
    let mut placed = place(cx, &request, Home::Root, &mut assumptions)?;
    if may_be_deployed {
        // The moves name the ids of the states that we saw, and any other deployment has others.
        let row = |(old, new): &(Key, Key)| [key_text(new), key_text(old)];
        let rows: BTreeSet<[String; 2]> = pairs.values().flatten().map(row).collect();
        let table = Value::tuple(rows.into_iter().map(|row| Value::tuple(row.map(Value::from))));
        let is_moved = Hcl::call("contains", [Hcl::name(format!("local.{TABLE_LOCAL}")), "[name, id]".into()]);
        let condition = Hcl::call("alltrue", [Loop::new("name, id", named_once()).list(is_moved)]);
        placed.guards = guard_here(cx, address, condition, table)?;
    }
    edits.push(block.with_value(
        locals.find(cx, &by_name).unwrap_or_else(|| by_name.clone().fit_for_any_place(&cx.workspace.sources)),
    ));
    edits.extend(locals.edit_above(cx, block).into_iter().chain(named.edits.clone()));
    finding.notes.extend(named.notes.clone());
    finding.follows.clone_from(&ids.traced.follows);
    let change = placed.added_to(Change::new(finding, edits)).assuming(assumptions);
    Ok(Planned { change, placed, named, locals })
}

fn key_text(key: &Key) -> String {
    match key {
        Key::Name(name) => name.clone(),
        Key::Index(index) => index.to_string(),
    }
}

/// From each id to its name. Only a state has the ids.
fn pairs_at(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    block: &BlockAddr,
    origin: &Origin<'_>,
    names: &[String],
) -> Decided<KeyPairs> {
    let deployment = cx.describe(module_instance);
    let Some(deployed) = cx.eval.deployed(module_instance, block) else {
        let why = format!(
            "its keys are ids, so a new environment cannot plan, and only the state of {deployment} has the ids to move from"
        );
        let next = format!("run `{EXPORT_COMMAND}` and pass `--state state.json`");
        return Err(pointing_to_migrate(cx, module_instance, Refusal::new(Code::NeedsState, why, next)));
    };
    if deployed.is_empty() {
        return Ok(KeyPairs::new());
    }
    let eval = cx.eval.with_own_budget(cx.eval.work.steps_left()).reading_resources_from_state();
    let list =
        eval.same_instance_as(module_instance).map(|own| written_items(&eval, &own, &Repetition::Single, origin));
    // `toset` makes a number a string, which only the type of a variable would go on doing.
    let is_converted = matches!(&origin.kind, OriginKind::Variable(own, ..) if variable_type(*own).is_some_and(|ty| ty.part(None) == Type::String));
    let id_of = |item: &Value| {
        let is_a_string = item.as_str().is_some() || is_converted;
        if is_a_string && !item.is_secret() { item.to_text().ok().map(Key::Name) } else { None }
    };
    let ids: Vec<Option<Key>> = list.iter().flat_map(Value::children).map(id_of).collect();
    let by_id: BTreeMap<Option<Key>, &String> = ids.iter().cloned().zip(names).collect();
    let is_clear = ids.len() == names.len() && by_id.len() == names.len() && !eval.work.is_exhausted();
    let pair = |old: &Option<Key>| Some((old.clone()?, Key::Name((*by_id.get(old)?).clone())));
    match deployed.keys().map(pair).collect::<Option<KeyPairs>>() {
        Some(pairs) if is_clear => Ok(pairs),
        _ => {
            let why =
                format!("the state contradicts the source in {deployment}: its keys are not one string for each item");
            let next = "apply the pending changes first, let no id stand twice, and export the state again";
            Err(Refusal::new(Code::StateContradicts, why, next))
        }
    }
}

/// The list in the order in which it is written, before the type of a variable makes it a set.
fn written_items(eval: &Evaluator<'_>, instance: &Rc<Instance>, repetition: &Repetition, origin: &Origin<'_>) -> Value {
    if let (OriginKind::Variable(_, default, arguments), Some(by)) = (&origin.kind, &instance.called_by) {
        let argument = arguments.iter().find(|(call, ..)| call.caller == by.parent.module && call.block == by.block);
        match (argument, default) {
            (Some((_, _, argument)), _) => return written_items(eval, &by.parent, &by.repetition, argument),
            (None, Some(default)) => return written_items(eval, instance, repetition, default),
            (None, None) => {}
        }
    }
    eval.value_in(instance, repetition, origin.list)
}
