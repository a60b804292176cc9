//! From the pairs in each state to the moves and the guard of one block.

use super::state_pairing::{pairs_in_state, written_order};
use super::written_keys::WrittenKeys;
use crate::base::address::{BlockAddr, Key};
use crate::base::wording::counted;
use crate::change::{Assumptions, Change, Code, Decided, Finding, Refusal};
use crate::codemods::rekey::moves::{Accepts, GuardedKeys, KeyPairs, KnownGuards, MoveRequest, Placed, place_guarded};
use crate::codemods::shared::switch::is_off;
use crate::codemods::shared::{Context, RepeatedBlock};
use crate::instance::Instance;
use crate::moves::Protects;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

/// Returns `None` if no state has an index for the block.
pub fn moves_of<'a>(cx: &Context<'a>, block: &RepeatedBlock<'a>) -> Decided<Option<(Change, Placed)>> {
    let (address, module_instances) = (block.address, cx.module_instances());
    let mut pairs: HashMap<usize, KeyPairs> = HashMap::new();
    for module_instance in
        module_instances.iter().filter(|own| cx.is_in_deployment(own, |deployment| deployment.state.is_some()))
    {
        pairs.insert(module_instance.serial, pairs_in_state(cx, module_instance, address)?);
    }
    let first_with_pairs = module_instances.iter().filter_map(|own| pairs.get(&own.serial)).find(|own| !own.is_empty());
    let Some(known) = first_with_pairs.cloned() else { return Ok(None) };
    // `moved` blocks reach the deployments without a state too, so those must be no worse off.
    if !cx.settings.writes_scripts {
        for module_instance in module_instances {
            let has_no_address = module_instance.is_switched_off && module_instance.unknown_path.is_some();
            if !has_no_address && cx.is_in_deployment(module_instance, |deployment| deployment.state.is_none()) {
                pairs.insert(module_instance.serial, pairs_without_state(cx, module_instance, address, &known)?);
            }
        }
    }

    let Some(written) = WrittenKeys::of(cx, address) else { return Ok(None) };
    let keys_at = |module_instance: &Rc<Instance>| written.at(cx, module_instance);
    let in_list_order = |module_instance: &Rc<Instance>| {
        Some(numbered_like(&known, keys_at(module_instance)?.into_iter().map(Key::Name)))
    };
    let follows_the_list =
        |module_instance: &Rc<Instance>| match (pairs.get(&module_instance.serial), in_list_order(module_instance)) {
            (Some(own), Some(all)) => all.starts_with(own),
            _ => true,
        };
    let accepts =
        if module_instances.iter().all(follows_the_list) { Accepts::of_moves(cx) } else { Accepts::SeenLists };
    for module_instance in module_instances {
        let Some(own) = pairs.get_mut(&module_instance.serial) else { continue };
        if accepts == Accepts::AgreeingLists && written_order(cx, module_instance, address).is_some() {
            // The guard lets this whole list pass, so the items that this state lacks need their moves as well.
            *own = in_list_order(module_instance).unwrap_or_default();
        } else if own.is_empty() && is_off(cx, module_instance, &written.switches) {
            pairs.remove(&module_instance.serial);
        }
    }

    let (list, key) = written.list_and_key();
    let keys =
        GuardedKeys { protects: Protects::Moves, switches: &written.switches, list, key, accepts, keys_at: &keys_at };
    let request = MoveRequest::new_keys(address, |module_instance| pairs.get(&module_instance.serial).cloned());
    let mut assumptions = Assumptions::default();
    let placed = place_guarded(cx, &request, &|_| keys.clone(), &KnownGuards::default(), &mut assumptions)?;

    let message = format!("the state's instances are paired with its keys, in {}", counted(placed.moves.len(), "move"));
    let mut finding = Finding::fixed(&block.subject, Code::Converted, message);
    finding.deployments = module_instances.iter().filter_map(|own| own.deployment).collect();
    finding.keys = placed.new_keys();
    Ok(Some((placed.added_to(Change::new(finding, Vec::new())).assuming(assumptions), placed)))
}

/// Pairs each key with its position, as an index or as a string like the old keys in `known`.
fn numbered_like(known: &KeyPairs, keys: impl IntoIterator<Item = Key>) -> KeyPairs {
    let has_string_keys = matches!(known.first(), Some((Key::Name(_), _)));
    let old_key =
        |position: usize| if has_string_keys { Key::Name(position.to_string()) } else { Key::Index(position) };
    keys.into_iter().enumerate().map(|(position, key)| (old_key(position), key)).collect()
}

fn pairs_without_state(
    cx: &Context<'_>,
    module_instance: &Rc<Instance>,
    block: &BlockAddr,
    known: &KeyPairs,
) -> Decided<KeyPairs> {
    let expansion = cx.eval.expand(module_instance, block);
    if expansion.instances.is_empty() {
        return Ok(KeyPairs::new());
    }
    if let Some(order) = written_order(cx, module_instance, block) {
        return Ok(numbered_like(known, order));
    }
    let keys: HashSet<Key> = expansion.keys().into_iter().collect();
    if keys.len() == known.len() && known.iter().all(|(_, new)| keys.contains(new)) {
        return Ok(known.clone());
    }
    let why = format!("`moved` blocks would also reach {}, whose order is not known", cx.describe(module_instance));
    let next = "pass `--moves-script DIR`, and run this once for each deployment's state";
    Err(Refusal::new(Code::DeploymentsDisagree, why, next))
}
