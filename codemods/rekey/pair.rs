//! For `tfcodemod moves`: pairing the indexes in a state with the keys of a block that already has `for_each`.

use super::candidates::Candidates;
use super::doubt::{Assumptions, refusal_for};
use super::evidence::is_off;
use super::guard::{self, Accepts, GuardedKeys, KnownGuards, WrittenKeys, place_guarded};

use super::placement::{Pairs, Placed};
use crate::base::address::{BlockAddr, Key};
use crate::base::wording::counted;
use crate::change::{Change, Code, Decided, Finding, Refusal, Subject};
use crate::codemods::switch::peel_guards;
use crate::codemods::{Context, Outcome};
use crate::instance::{Instance, Repetition};
use crate::moves::Protects;

use crate::eval::value::{Marks, Value};
use crate::model::module::{MAX_ALIASES, Name};
use crate::syntax::{Expr, ExprKind};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

const NAME: &str = "moves";

/// A depth at which a pairing may lean neither on the list nor on other blocks.
const BY_ARGUMENTS_ONLY: usize = usize::MAX;

pub fn pair_with_state(cx: &Context<'_>) -> Outcome {
    let mut outcome = Outcome::default();
    if cx.has_too_many_routes() {
        let why = "the number or length of the chains of calls that lead here is past tfcodemod's limit";
        refuse_to_pair(cx, &Refusal::new(Code::NotEvaluated, why, "write these `moved` blocks by hand"), &mut outcome);
        return outcome;
    }
    if guard::stops_a_deployment(cx) {
        cx.eval.set_moves_aside(cx.id);
    }
    let mut moved_calls = Vec::new();
    for (block, decl) in cx.module.blocks().filter(|(block, _)| block.needs_moves() && cx.is_targeted(block)) {
        if let Some((source, refusal)) = decl.attribute("source").zip(not_installed(cx, block)) {
            outcome.record(&cx.subject(NAME, block, source.span), Err(refusal));
        }
        let Some(attribute) = decl.attribute("for_each") else { continue };
        let subject = cx.subject(NAME, block, attribute.span);
        match change(cx, &subject) {
            Ok(None) => {}
            Ok(Some((finding, placed))) => {
                if !finding.moves.is_empty() || !finding.guards.is_empty() {
                    outcome.changes.push(Change { edits: Vec::new(), findings: vec![finding] });
                }
                if block.is_module() {
                    moved_calls.extend(placed.moves.into_iter().chain(placed.present));
                }
            }
            Err(refusal) => outcome.record(&subject, Err(refusal)),
        }
    }
    // The contents of a moved module are found in the state under its new key.
    for (destination, own) in moved_calls {
        cx.eval.assume_moved(destination.holder(cx.workspace), own);
    }
    outcome
}

/// For a module whose instances could not be looked at, where silence would read as no moves being needed.
pub fn refuse_to_pair(cx: &Context<'_>, refusal: &Refusal, outcome: &mut Outcome) {
    let judged = outcome.judged();
    for (block, decl) in cx.module.blocks().filter(|(block, _)| block.needs_moves() && cx.is_targeted(block)) {
        if let Some(attribute) = decl.attribute("for_each").filter(|attribute| !judged.contains(&attribute.span)) {
            outcome.record(&cx.subject(NAME, block, attribute.span), Err(refusal.clone()));
        }
    }
}

fn not_installed(cx: &Context<'_>, call: &BlockAddr) -> Option<Refusal> {
    let is_deployed = cx.sites().iter().any(|site| !cx.eval.deployed_keys(site, call).is_empty());
    (call.is_module() && cx.workspace.callee(cx.id, call).is_none() && is_deployed).then(|| {
        Refusal::new(
            Code::RemoteModule,
            "this source is not installed, so its blocks cannot be read",
            "run `terraform init -upgrade`, and run again",
        )
    })
}

/// An index or a string, as in the pairs that are known.
fn old_key(known: &Pairs, position: usize) -> Key {
    if matches!(known.first(), Some((Key::Name(_), _))) {
        Key::Name(position.to_string())
    } else {
        Key::Index(position)
    }
}

/// `moved` blocks reach the root's other deployments too, so those must be no worse off.
fn pairs_without_state(cx: &Context<'_>, site: &Rc<Instance>, block: &BlockAddr, known: &Pairs) -> Decided<Pairs> {
    let expansion = cx.eval.expand(site, block);
    let keys: HashSet<Key> = expansion.keys().into_iter().collect();
    let same_keys = keys.len() == known.len() && known.iter().all(|(_, new)| keys.contains(new));
    match written_order(cx, site, block, 0) {
        _ if expansion.instances.is_empty() => Ok(Pairs::new()),
        Some(order) => {
            Ok(order.into_iter().enumerate().map(|(position, key)| (old_key(known, position), key)).collect())
        }
        None if same_keys => Ok(known.clone()),
        None => {
            let why = format!("`moved` blocks would also reach {}, whose order is not known", cx.describe(site));
            Err(Refusal::new(
                Code::DeploymentsDisagree,
                why,
                "pass `--moves-script DIR`, and run this once for each deployment's state",
            ))
        }
    }
}

fn change(cx: &Context<'_>, subject: &Subject) -> Decided<Option<(Finding, Placed)>> {
    let mut by_site: HashMap<usize, Pairs> = HashMap::new();
    let mut finding = subject.fixed(Code::Converted, "");
    for site in cx.sites() {
        let pairs = pairs_at(cx, site, &subject.block, 0)?;
        finding.deployments.extend(site.deployment);
        if cx.eval.deployment_of(site).is_some_and(|deployment| deployment.state.is_some()) {
            by_site.insert(site.serial, pairs);
        }
    }
    let Some(known) =
        cx.sites().iter().filter_map(|site| by_site.get(&site.serial)).find(|pairs| !pairs.is_empty()).cloned()
    else {
        return Ok(None);
    };
    for site in cx.sites().iter().filter(|site| {
        let is_idle = site.is_switched_off && site.unknown_path.is_some();
        !cx.settings.writes_scripts
            && !is_idle
            && cx.eval.deployment_of(site).is_some_and(|deployment| deployment.state.is_none())
    }) {
        by_site.insert(site.serial, pairs_without_state(cx, site, &subject.block, &known)?);
    }
    let mut assumptions = Assumptions::default();
    let block = &subject.block;
    let Some(written) = WrittenKeys::of(cx, block) else { return Ok(None) };
    let (list, key) = written.list_and_key();
    let keys_at = |site: &Rc<Instance>| written.at(cx, site);
    let in_list_order = |site: &Rc<Instance>| -> Option<Pairs> {
        Some(
            keys_at(site)?
                .into_iter()
                .enumerate()
                .map(|(position, key)| (old_key(&known, position), Key::Name(key)))
                .collect(),
        )
    };
    let follows_the_list = |site: &Rc<Instance>| {
        by_site.get(&site.serial).zip(in_list_order(site)).is_none_or(|(pairs, all)| all.starts_with(pairs))
    };
    let accepts = if cx.sites().iter().all(follows_the_list) { Accepts::of_moves(cx) } else { Accepts::SeenLists };
    for site in cx.sites() {
        let Some(pairs) = by_site.get_mut(&site.serial) else { continue };
        if accepts == Accepts::AgreeingLists && written_order(cx, site, block, 0).is_some() {
            // The guard lets this whole list pass, so the items that this state lacks need their moves as well.
            *pairs = in_list_order(site).unwrap_or_default();
        } else if pairs.is_empty() && is_off(cx, site, &written.switches) {
            by_site.remove(&site.serial);
        }
    }
    let keys_for = |_: &Placed| GuardedKeys {
        protects: Protects::Moves,
        switches: &written.switches,
        list,
        key: key.clone(),
        accepts,
        keys_at: &keys_at,
    };
    let pairs_at = |site: &Rc<Instance>| by_site.get(&site.serial).cloned();
    let placed = place_guarded(cx, block, &pairs_at, &|_| false, &keys_for, &KnownGuards::default(), &mut assumptions)?;
    finding.message =
        format!("the state's instances are paired with its keys, in {}", counted(placed.moves.len(), "move"));
    finding.assumptions = assumptions.settle(cx)?;
    finding.keys = placed.new_keys();
    placed.describe_in(&mut finding);
    Ok(Some((finding, placed)))
}

/// The block's arguments that pass `wanted`, in the form in which the state holds them.
pub fn configured(
    cx: &Context<'_>,
    site: &Rc<Instance>,
    block: &BlockAddr,
    repetition: &Repetition,
    wanted: &dyn Fn(&Expr) -> bool,
) -> Value {
    if block.is_module() {
        let child = cx.eval.child(site, block, repetition);
        let contents = child.iter().flat_map(|child| {
            let module = cx.workspace.module(child.module);
            let single = module.blocks().filter(|(inner, decl)| !inner.is_module() && !decl.is_repeated());
            let is_passed_in = |expr: &Expr| expr.mentions("var");
            single.map(move |(inner, _)| {
                (inner.to_string(), configured(cx, child, inner, &Repetition::Single, &is_passed_in))
            })
        });
        return Value::object(contents);
    }
    let Some(decl) = cx.workspace.module(site.module).block(block) else { return Value::null() };
    let arguments = decl.arguments().into_iter().filter(|(name, expr)| wanted(expr) && !decl.ignores_changes_to(name));
    Value::object(arguments.map(|(name, expr)| (name, cx.eval.value_in(site, repetition, expr))))
}

fn pairs_at(cx: &Context<'_>, site: &Rc<Instance>, block: &BlockAddr, depth: usize) -> Decided<Pairs> {
    let expansion = cx.eval.expand(site, block);
    let keys = expansion.keys();
    let deployed = cx.eval.deployed(site, block).unwrap_or_default();
    let declared: HashSet<&Key> = keys.iter().collect();
    let is_keyed_by_position =
        expansion.unknown_value().is_none() && deployed.contains_key(&Some(Key::Name("0".to_owned())));
    let position = |key: &Key| match key {
        Key::Index(position) => Some(*position),
        Key::Name(_) if is_keyed_by_position && !declared.contains(key) => key.position(),
        Key::Name(_) => None,
    };
    let old: BTreeMap<usize, (&Key, &Value)> =
        deployed.iter().filter_map(|(key, held)| Some((position(key.as_ref()?)?, (key.as_ref()?, held)))).collect();
    if old.is_empty() {
        return Ok(Pairs::new());
    }
    if let Some(cause) = expansion.unknown_value().and_then(Value::cause) {
        return Err(refusal_for(cx, site, "the keys depend", cause));
    }
    if expansion.marks.intersects(Marks::SECRET) {
        return Err(super::keying::sensitive("its `for_each`"));
    }
    let free: Vec<&Repetition> =
        expansion.instances.iter().filter(|repetition| !deployed.contains_key(&repetition.key())).collect();
    let wanted: Vec<Value> = free.iter().map(|repetition| configured(cx, site, block, repetition, &|_| true)).collect();
    let candidates = Candidates::new(&wanted);
    let fits =
        |held: &Value| candidates.fitting(held).filter_map(|candidate| free[candidate].key()).collect::<Vec<Key>>();
    let fitting: Vec<Vec<Key>> = old.values().map(|(_, held)| fits(held)).collect();
    let by_arguments = fitting
        .iter()
        .map(|keys| if let [only] = &keys[..] { Some(only.clone()) } else { None })
        .collect::<Option<Vec<Key>>>();
    let by_order = || {
        let order = order_of_a_sibling(cx, site, block, &keys, depth)
            .or_else(|| written_order(cx, site, block, depth).filter(|_| depth != BY_ARGUMENTS_ONLY))
            .filter(|order| order.len() == deployed.len())?;
        old.keys()
            .zip(&fitting)
            .map(|(position, fitting)| order.get(*position).filter(|key| fitting.contains(key)).cloned())
            .collect::<Option<Vec<Key>>>()
    };
    let is_one_to_one = |keys: &Vec<Key>| keys.iter().collect::<HashSet<_>>().len() == keys.len();
    let by_arguments = by_arguments.filter(is_one_to_one);
    if by_arguments.is_none() && depth != BY_ARGUMENTS_ONLY {
        // Its order would come from a list that another block shows to be wrong.
        let contradiction = |sibling| {
            pairs_at(cx, site, sibling, BY_ARGUMENTS_ONLY)
                .err()
                .filter(|refusal| refusal.code == Code::StateContradicts)
        };
        siblings(cx, site, block, &keys).find_map(contradiction).map_or(Ok(()), Err)?;
    }
    match by_arguments.or_else(by_order) {
        Some(new) => Ok(old.values().map(|(key, _)| (*key).clone()).zip(new).collect()),
        None if fitting.iter().any(Vec::is_empty) || old.len() > free.len() => {
            let why = format!(
                "the state contradicts the source in {}: some instance in it matches none of the block's keys",
                cx.describe(site)
            );
            Err(Refusal::new(
                Code::StateContradicts,
                why,
                "use the inputs that were last applied, and change the list only after the moves",
            ))
        }
        None => {
            let why = "the order cannot be established: `for_each` walks no list, and no argument tells the instances in the state apart";
            Err(Refusal::new(
                Code::OrderUnknown,
                why,
                "write these `moved` blocks by hand, then check them with `tfcodemod verify`",
            ))
        }
    }
}

/// The other blocks that have these keys.
fn siblings<'c>(
    cx: &'c Context<'_>,
    site: &'c Rc<Instance>,
    block: &'c BlockAddr,
    keys: &'c [Key],
) -> impl Iterator<Item = &'c BlockAddr> {
    cx.module
        .blocks()
        .map(|(other, _)| other)
        .filter(move |other| *other != block && cx.eval.expand(site, other).keys() == keys)
}

/// The old order, as the arguments of another block with the same keys show it. The list may have been sorted since.
fn order_of_a_sibling(
    cx: &Context<'_>,
    site: &Rc<Instance>,
    block: &BlockAddr,
    keys: &[Key],
    depth: usize,
) -> Option<Vec<Key>> {
    if depth == BY_ARGUMENTS_ONLY {
        return None;
    }
    let mut paired = siblings(cx, site, block, keys)
        .filter_map(|other| pairs_at(cx, site, other, BY_ARGUMENTS_ONLY).ok())
        .filter(|pairs| pairs.len() == keys.len());
    paired.next().map(|pairs| pairs.into_iter().map(|(_, new)| new).collect())
}

/// The keys in the order of the list that `for_each` walks.
fn written_order(cx: &Context<'_>, site: &Rc<Instance>, block: &BlockAddr, depth: usize) -> Option<Vec<Key>> {
    let inner = cx.module.resolve(peel_guards(cx.module, cx.module.block(block)?.value("for_each")?).1);
    let (collection, body) = match &inner.kind {
        ExprKind::For(body) => (&body.collection, Some(body)),
        _ => (inner.argument_of("toset").unwrap_or(inner), None),
    };
    if let Some(parent) = Name::block_of(collection.bare()).filter(|_| depth < MAX_ALIASES) {
        let paired = pairs_at(cx, site, &parent, depth + 1).ok().filter(|pairs| !pairs.is_empty());
        return paired
            .map(|pairs| pairs.into_iter().map(|(_, new)| new).collect())
            .or_else(|| written_order(cx, site, &parent, depth + 1));
    }
    let list = cx.eval.value(site, collection);
    let keys = match body {
        _ if !list.ty().is_ordered() => return None,
        Some(body) => cx.eval.keys_in_order(site, body).ok()?,
        None => list.as_items()?.to_vec(),
    };
    keys.iter().map(|key| key.to_text().ok().map(Key::Name)).collect()
}
