//! `for_each = toset(other[*].id)` cannot plan until `other` exists, so it takes the keys of `other` in its place.

use super::old_keys::keep_old_keys;
use crate::base::address::{BlockAddr, Key, ResourceMode, Step};
use crate::base::provider_facts::GENERATED_IDS;
use crate::change::{Assumptions, Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::moves::{Home, KeyPairs, MoveRequest, Placed, guard_here, place};
use crate::codemods::rekey::recognise::{projection_of_block, steps_text};
use crate::codemods::rekey::rewrite::filter_test;
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::codemods::shared::unknown::{pointing_to_migrate, skip_or_refuse};
use crate::codemods::shared::{Context, RepeatedBlock, instance_name, one};
use crate::edit::{Edit, Hcl, Loop};
use crate::eval::index;
use crate::eval::value::Value;
use crate::instance::Instance;
use crate::model::state::EXPORT_COMMAND;
use crate::moves::{MovedGuard, TABLE_LOCAL};
use crate::syntax::{Expr, ExprKind, For};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// A `for_each` whose keys are the ids of another block's instances.
pub struct Chain<'a> {
    parent: BlockAddr,
    /// From an instance of the parent to the old key.
    steps: Vec<&'a Expr>,
    switches: Vec<Switch<'a>>,
    form: Form<'a>,
}

#[derive(Clone, Copy)]
enum Form<'a> {
    /// `other[*].id`, which the engine refuses, so that nothing is deployed under it.
    List,
    /// `toset(other[*].id)`
    Set,
    /// `{ for x in other : x.id => … }`
    Map(&'a For),
}

pub fn recognise<'a>(cx: &Context<'a>, for_each: &'a Expr) -> Option<Chain<'a>> {
    let (switches, inner) = peel_switches(cx.module, for_each);
    let inner = cx.module.resolve(inner);
    let chain = if let ExprKind::For(body) = &inner.kind
        && let Some(key) = &body.key
    {
        let is_plain = body.key_var.is_none() && body.filter.is_none() && !body.grouped;
        if !is_plain || key.origin().keyword() != Some(&body.value_var) {
            return None;
        }
        let (parent, _) = projection_of_block(cx, &body.collection).filter(|(_, steps)| steps.is_empty())?;
        Chain { parent, steps: vec![key], switches, form: Form::Map(body) }
    } else {
        let (list, form) = inner.argument_of("toset").map_or((inner, Form::List), |list| (list, Form::Set));
        let (parent, steps) = projection_of_block(cx, list)?;
        Chain { parent, steps, switches, form }
    };
    // An attribute that the configuration sets is known when it plans, and only an identity is sure to be unique.
    let path = chain.path();
    let [attribute] = &path[..] else { return None };
    let attribute = attribute.as_str()?;
    let is_generated = GENERATED_IDS.contains(&attribute) && cx.module.block(&chain.parent)?.value(attribute).is_none();
    if is_generated && chain.parent.has_mode(ResourceMode::Managed) { Some(chain) } else { None }
}

impl Chain<'_> {
    fn path(&self) -> Vec<Value> {
        self.steps.iter().flat_map(|step| one::steps_between(step.origin(), step)).collect()
    }

    /// The old key that an instance of the parent gives, from its attributes in the state.
    fn id_in(&self, attributes: &Value) -> Option<String> {
        let id = self.path().iter().try_fold(attributes.clone(), |value, step| index(&value, step)).ok()?;
        if id.is_secret() { None } else { id.to_text().ok() }
    }

    /// The expression for the id of an instance of the parent.
    fn id_of(&self, instance: impl Into<Hcl>) -> Hcl {
        instance.into().followed_by(steps_text(&self.steps))
    }

    /// The loop variable for an instance of the parent.
    fn variable(&self) -> String {
        match self.form {
            Form::Map(body) => body.value_var.to_string(),
            Form::List | Form::Set => {
                instance_name(&self.parent, &self.switches.iter().map(|switch| switch.condition).collect::<Vec<_>>())
            }
        }
    }

    fn loop_over_parent(&self, cx: &Context<'_>, variables: &str) -> Loop {
        Loop::new(variables, Hcl::name(&self.parent)).filtered(filter_test(cx, &self.switches))
    }
}

pub fn change<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, chain: &Chain<'a>) -> Decided<(Change, Placed)> {
    block.ensure_declared_once()?;
    let edits = edits(cx, block, chain)?;
    let message = format!("`for_each` over ids chains off {}, whose keys are known before apply", chain.parent);
    let mut finding = Finding::fixed(&block.subject, Code::Converted, message);

    let may_be_deployed = block.address.needs_moves() && !matches!(chain.form, Form::List);
    let (mut pairs, mut assumptions) = (HashMap::new(), Assumptions::default());
    if may_be_deployed {
        for module_instance in cx.module_instances() {
            match pairs_at(cx, module_instance, block.address, chain) {
                Ok(own) => _ = pairs.insert(module_instance.serial, own),
                Err(refusal) if refusal.code == Code::NeedsState && module_instance.is_switched_off => {}
                Err(refusal) => skip_or_refuse(cx, module_instance, refusal, &mut assumptions)?,
            }
            finding.deployments.extend(module_instance.deployment);
        }
    }
    let request = MoveRequest::new_keys(block.address, |module_instance| pairs.get(&module_instance.serial).cloned());
    let mut placed = place(cx, &request, Home::Root, &mut assumptions)?;
    if may_be_deployed {
        placed.guards = guards(cx, block.address, chain)?;
    }
    finding.keys = placed.new_keys();
    Ok((placed.added_to(Change::new(finding, edits)).assuming(assumptions), placed))
}

fn edits<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>, chain: &Chain<'a>) -> Decided<Vec<Edit>> {
    let (address, instance) = (block.address, chain.variable());
    let key = if instance == "key" { "k" } else { "key" };
    let over_parent = chain.loop_over_parent(cx, &format!("{key}, {instance}"));
    let id = chain.id_of(instance.as_str());
    let (value, old_key) = match chain.form {
        Form::Map(body) => (Hcl::from(&body.value), chain.id_of(Hcl::name(&chain.parent).index("each.key"))),
        Form::List | Form::Set => (id.clone(), "each.value".into()),
    };

    let by_old_key = || over_parent.clone().map(id.clone(), Hcl::name(address).index(key));
    let mut edits = vec![block.with_value(over_parent.clone().map(key, value))];
    edits.extend(keep_old_keys(cx, address, &format!("ids of {}", chain.parent), &old_key, &by_old_key)?);
    Ok(edits)
}

/// The moves name the ids of the states that we saw, and any other deployment has others.
fn guards(cx: &Context<'_>, block: &BlockAddr, chain: &Chain<'_>) -> Decided<Vec<MovedGuard>> {
    let parents = cx.module_instances().iter().filter_map(|own| cx.eval.deployed(own, &chain.parent));
    let ids: BTreeSet<String> = parents.flat_map(BTreeMap::into_values).filter_map(|held| chain.id_in(&held)).collect();
    let instance = chain.variable();
    let is_moved = Hcl::call("contains", [Hcl::name(format!("local.{TABLE_LOCAL}")), chain.id_of(instance.as_str())]);
    let condition = Hcl::call("alltrue", [chain.loop_over_parent(cx, &instance).list(is_moved)]);
    guard_here(cx, block, condition, Value::tuple(ids.into_iter().map(Value::from)))
}

fn pairs_at(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    block: &BlockAddr,
    chain: &Chain<'_>,
) -> Decided<KeyPairs> {
    let parent = &chain.parent;
    let (Some(deployed), Some(parents)) =
        (cx.eval.deployed(module_instance, block), cx.eval.deployed(module_instance, parent))
    else {
        let why = format!(
            "its keys are ids of {parent}, so a new environment cannot plan, and only the state of {} has the ids to move from",
            cx.describe(module_instance)
        );
        let next = format!("run `{EXPORT_COMMAND}` and pass `--state state.json`");
        return Err(pointing_to_migrate(cx, module_instance, Refusal::new(Code::NeedsState, why, next)));
    };
    let by_id: HashMap<Key, &Option<Key>> =
        parents.iter().rev().filter_map(|(key, held)| Some((Key::Name(chain.id_in(held)?), key))).collect();
    let pair = |old: &Option<Key>| {
        let old = old.as_ref()?;
        // The parent may be converted in this run too.
        let step = Step { block: parent.clone(), key: (*by_id.get(old)?).clone() };
        let new = match cx.run.memory.renamings.borrow().after_moves(module_instance, step)?.key? {
            Key::Index(position) => Key::Name(position.to_string()),
            name @ Key::Name(_) => name,
        };
        Some((old.clone(), new))
    };
    deployed.keys().map(pair).collect::<Option<KeyPairs>>().ok_or_else(|| {
        let why = format!(
            "the state contradicts the source in {}: one of its keys is not the id of an instance of {parent}",
            cx.describe(module_instance)
        );
        Refusal::new(Code::StateContradicts, why, "apply the pending changes first, and export the state again")
    })
}
