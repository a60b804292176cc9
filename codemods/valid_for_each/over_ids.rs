//! `for_each = toset(other[*].id)`, which cannot plan until `other` exists, chains off `other`.

use crate::base::address::{BlockAddr, Key, ResourceMode};
use crate::base::provider_facts::GENERATED_IDS;
use crate::change::{Change, Code, Decided, Refusal, Subject};
use crate::codemods::rekey::{
    Assumptions, Home, Pairs, Rebuilt, ensure_declared_once, ensure_no_test_refers_to, filter_clause, guard_here,
    instance_name, place, projection_of_block, replace, steps_text, uneditable, with_old_type,
};
use crate::codemods::switch::{Guard, peel_guards};
use crate::codemods::{Context, one};
use crate::edit::{Edit, Text, text};
use crate::eval::index;
use crate::eval::value::Value;
use crate::instance::Instance;
use crate::model::module::{Decl, meta_reference};
use crate::model::references::Use;
use crate::model::state::EXPORT_COMMAND;
use crate::moves::TABLE_LOCAL;
use crate::syntax::{Attribute, Expr, ExprKind, For};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

struct Chain<'a> {
    parent: BlockAddr,
    /// From an instance of the parent to the old key.
    steps: Vec<&'a Expr>,
    guards: Vec<Guard<'a>>,
    /// The loop in `{ for x in other : x.id => … }`.
    map: Option<&'a For>,
    /// A bare list never planned, so nothing is deployed under it.
    ever_planned: bool,
}

pub fn decide<'a>(
    cx: &Context<'a>,
    subject: &Subject,
    decl: Decl<'a>,
    for_each: &'a Attribute,
) -> Option<Decided<Change>> {
    let chain = recognise(cx, for_each.value())?;
    Some(ensure_declared_once(decl).and_then(|()| change(cx, subject, for_each, &chain)))
}

fn recognise<'a>(cx: &Context<'a>, for_each: &'a Expr) -> Option<Chain<'a>> {
    let (guards, inner) = peel_guards(cx.module, for_each);
    let inner = cx.module.resolve(inner);
    let chain = match &inner.kind {
        ExprKind::For(body) if body.key.is_some() => {
            let key = body.key.as_ref().filter(|key| key.origin().keyword() == Some(&body.value_var))?;
            let (parent, _) = projection_of_block(cx, &body.collection).filter(|(_, steps)| steps.is_empty())?;
            (body.key_var.is_none() && body.filter.is_none() && !body.grouped).then_some(Chain {
                parent,
                steps: vec![key],
                guards,
                map: Some(body),
                ever_planned: true,
            })?
        }
        _ => {
            let set = inner.argument_of("toset");
            let (parent, steps) = projection_of_block(cx, set.unwrap_or(inner))?;
            Chain { parent, steps, guards, map: None, ever_planned: set.is_some() }
        }
    };
    // An attribute that the configuration sets is known when it plans, and only an identity is sure to be unique.
    let path = chain.path();
    let attribute = path.first().filter(|_| path.len() == 1)?.as_str()?;
    let is_computed = GENERATED_IDS.contains(&attribute) && cx.module.block(&chain.parent)?.value(attribute).is_none();
    (chain.parent.has_mode(ResourceMode::Managed) && is_computed).then_some(chain)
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
}

fn change<'a>(cx: &Context<'a>, subject: &Subject, for_each: &Attribute, chain: &Chain<'a>) -> Decided<Change> {
    let (block, parent) = (&subject.block, &chain.parent);
    let taken: Vec<&Expr> =
        chain.guards.iter().map(|guard| guard.condition).chain(chain.map.map(|body| &body.value)).collect();
    let name = chain.map.map_or_else(|| instance_name(parent, &taken), |body| body.value_var.to_string());
    let key = if name == "key" { "k" } else { "key" };
    let (head, id, filter) = (
        format!("{{ for {key}, {name} in {parent} : "),
        text![name.as_str(), steps_text(&chain.steps)],
        filter_clause(cx, &chain.guards),
    );
    let value = chain.map.map_or(id.clone(), |body| Text::from(&body.value));
    let mut edits = vec![super::with_value(for_each, text![head.as_str(), key, " => ", value, &filter, " }"])];
    let old_key = if chain.map.is_some() {
        text![format!("{parent}[each.key]"), steps_text(&chain.steps)]
    } else {
        "each.value".into()
    };
    for place in cx.uses.repetition_in(block).iter().filter(|place| meta_reference(place.node) == Some(("each", "key")))
    {
        ensure_evaluated(place)?;
        edits.push(Edit::new(place.node.span, &old_key));
    }
    ensure_no_test_refers_to(cx, block)?;
    for reference in cx.uses.of_block(block) {
        if reference.passed_to("length").is_none() && (!reference.is_address() || reference.next_step().is_some()) {
            ensure_evaluated(reference)?;
            if let Some(heir) = reference.owner().filter(|_| reference.is_in("for_each")) {
                let why = format!(
                    "its keys are ids of {parent}, so a new environment cannot plan, and {heir} takes its own keys from them"
                );
                let next = format!("write the `for_each` of {heir} over the ids of {parent} too, and run again");
                return Err(Refusal::new(Code::FixedReference, why, next).at(reference.span()));
            }
            if cx.would_close_cycle(block, reference) {
                let why = "a reference would have to wait for the whole module, which may close a cycle";
                return Err(Refusal::new(Code::DependencyCycle, why, "rework that reference, and run again")
                    .at(reference.span()));
            }
            let text = text![head.as_str(), &id, format!(" => {block}[{key}]"), &filter, " }"];
            let rebuilt = Rebuilt { block, text, steps: None, is_keyed: true, is_never_empty: false };
            edits.extend(replace(reference, with_old_type(cx, rebuilt, reference)?));
        }
    }
    cx.permit(subject, &edits)?;
    let mut finding = subject
        .fixed(Code::Converted, format!("`for_each` over ids chains off {parent}, whose keys are known before apply"));
    let mut assumptions = Assumptions::default();
    let mut by_site = HashMap::new();
    for site in cx.sites().iter().filter(|_| chain.ever_planned && block.needs_moves()) {
        match pairs_at(cx, site, block, chain) {
            Ok(pairs) => _ = by_site.insert(site.serial, pairs),
            Err(refusal) if refusal.code == Code::NeedsState && site.is_switched_off => {}
            Err(refusal) => assumptions.excuse(cx, site, refusal)?,
        }
        finding.deployments.extend(site.deployment);
    }
    let placed =
        place(cx, block, &|site| by_site.get(&site.serial).cloned(), &|_| false, Home::Root, &mut assumptions)?;
    finding.assumptions = assumptions.settle(cx)?;
    finding.keys = placed.new_keys();
    placed.describe_in(&mut finding);
    if chain.ever_planned && block.needs_moves() {
        // The moves name the ids of the states that we saw, and any other deployment has others.
        let parents =
            cx.sites().iter().filter_map(|site| cx.eval.deployed(site, parent)).flat_map(BTreeMap::into_values);
        let ids: BTreeSet<String> = parents.filter_map(|attributes| chain.id_in(&attributes)).collect();
        let ids = Value::tuple(ids.into_iter().map(Value::from));
        let is_moved = text![format!("contains(local.{TABLE_LOCAL}, "), &id, ")"];
        let condition = text![format!("alltrue([for {name} in {parent} : "), is_moved, &filter, "])"];
        finding.guards = guard_here(cx, block, condition, ids)?;
    }
    placed.record(cx);
    Ok(Change { edits, findings: vec![finding] })
}

fn ensure_evaluated(place: &Use<'_>) -> Decided<()> {
    if place.file.dialect.is_json {
        return Err(uneditable(place));
    }
    if place.is_address() || place.runs_on_destroy() {
        let why = "an address or a destroy-time provisioner relies on its keys being ids";
        return Err(Refusal::new(Code::FixedReference, why, "rework that use, and run again").at(place.span()));
    }
    Ok(())
}

fn pairs_at(cx: &Context<'_>, site: &Rc<Instance>, block: &BlockAddr, chain: &Chain<'_>) -> Decided<Pairs> {
    let Some((deployed, parents)) = cx.eval.deployed(site, block).zip(cx.eval.deployed(site, &chain.parent)) else {
        let why = format!(
            "its keys are ids of {}, so a new environment cannot plan, and only the state of {} has the ids to move from",
            chain.parent,
            cx.describe(site)
        );
        return Err(Refusal::new(
            Code::NeedsState,
            why,
            format!("run `{EXPORT_COMMAND}` and pass `--state state.json`"),
        ));
    };
    let by_id: HashMap<Key, &Option<Key>> =
        parents.iter().rev().filter_map(|(key, held)| Some((Key::Name(chain.id_in(held)?), key))).collect();
    let pair = |old: &Option<Key>| {
        let parent_key = *by_id.get(old.as_ref()?)?;
        let new = match cx.run.renamings.borrow().new_key(site, &chain.parent, parent_key.clone()?)? {
            Key::Index(position) => Key::Name(position.to_string()),
            name => name,
        };
        Some((old.clone()?, new))
    };
    deployed.keys().map(pair).collect::<Option<Pairs>>().ok_or_else(|| {
        let why = format!(
            "the state contradicts the source in {}: one of its keys is not the id of an instance of {}",
            cx.describe(site),
            chain.parent
        );
        Refusal::new(Code::StateContradicts, why, "apply the pending changes first, and export the state again")
    })
}
