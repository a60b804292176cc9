//! What a plan leaves out. A whole plan has an entry for each object and output, even for one that stays as it is.

use super::change::{PAST_LIMIT, ResourceChange};
use super::optional_blocks::OptionalBlocks;
use crate::base::address::{BlockAddr, ResourceMode};
use crate::base::limits::{MAX_BYTES_SCANNED, MAX_CALL_DEPTH, MAX_RECORDED_INSTANCES};
use crate::model::state::{Raw, parse_address};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

type Read<T> = Result<T, &'static str>;

/// A module's text is scanned again for each module that holds it, so the sum has a limit.
fn count_scanned(module: Raw<'_>, scanned: &mut usize) -> Read<()> {
    *scanned += module.text().len();
    if *scanned > MAX_BYTES_SCANNED { Err(PAST_LIMIT) } else { Ok(()) }
}

/// The address of an object in the plan's prior state that has no entry.
pub fn object_left_out(prior_state: Raw<'_>, changes: &[ResourceChange]) -> Read<Option<String>> {
    let mut covered = HashSet::new();
    for change in changes {
        for address in change.previous_address.iter().chain([&change.address]) {
            covered.insert((address.as_str(), change.deposed.as_deref()));
        }
    }
    let [values] = prior_state.members(["values"]);
    let mut modules = Vec::from(values.members(["root_module"]));
    let mut scanned = 0;
    while let Some(module) = modules.pop() {
        count_scanned(module, &mut scanned)?;
        let [resources, children] = module.members(["resources", "child_modules"]);
        children.try_items(|child| {
            modules.push(child);
            if modules.len() > MAX_RECORDED_INSTANCES { Err(PAST_LIMIT) } else { Ok(()) }
        })?;
        let all_covered = resources.try_items(|resource| {
            let [address, mode, deposed] = resource.members(["address", "mode", "deposed_key"]);
            let address = address.string().unwrap_or_default();
            if is_managed(mode) && !covered.contains(&(address.as_str(), deposed.string().as_deref())) {
                return Err(address);
            }
            Ok(())
        });
        if let Err(address) = all_covered {
            return Ok(Some(address));
        }
    }
    Ok(None)
}

/// The address of an output of the root that has no entry. `covered` holds the names of those that have one.
pub fn output_left_out(root: Raw<'_>, covered: &HashSet<String>) -> Option<String> {
    let [outputs] = root.members(["outputs"]);
    outputs.try_members(|name, _| if covered.contains(name) { Ok(()) } else { Err(format!("output.{name}")) }).err()
}

/// The address of a configured resource that must have an instance, and has no entry. `dir` is the root's folder.
pub fn block_left_out(root: Raw<'_>, dir: &Path, changes: &[ResourceChange]) -> Read<Option<String>> {
    let mut search =
        BlockSearch { covered: HashSet::new(), optional_blocks: OptionalBlocks::default(), scanned: 0, left_out: None };
    for address in changes.iter().filter_map(|change| parse_address(&change.address)) {
        let blocks: Vec<BlockAddr> = address.blocks().take(MAX_CALL_DEPTH + 1).cloned().collect();
        search.covered.extend((1..=blocks.len()).map(|length| blocks[..length].to_vec()));
    }
    search.module(root, &[], Some(dir))?;
    Ok(search.left_out.map(|blocks| blocks.iter().map(ToString::to_string).collect::<Vec<_>>().join(".")))
}

struct BlockSearch {
    /// Each resource that has an entry, and each call that leads to one, as a path from the root without keys.
    covered: HashSet<Vec<BlockAddr>>,
    optional_blocks: OptionalBlocks,
    scanned: usize,
    left_out: Option<Vec<BlockAddr>>,
}

impl BlockSearch {
    /// Looks through a module that has an instance. `dir` is its folder, if it is a local one.
    fn module(&mut self, module: Raw<'_>, calls: &[BlockAddr], dir: Option<&Path>) -> Read<()> {
        count_scanned(module, &mut self.scanned)?;
        if calls.len() > MAX_CALL_DEPTH {
            return Ok(());
        }
        let path_to = |block: &BlockAddr| [calls, std::slice::from_ref(block)].concat();
        let [resources, inner_calls] = module.members(["resources", "module_calls"]);
        resources.try_items(|resource| -> Read<()> {
            let [mode, kind, name] = resource.members(["mode", "type", "name"]);
            let [kind, name] = [kind, name].map(|word| word.string().unwrap_or_default());
            let block = BlockAddr::resource(ResourceMode::Managed, &kind, &name);
            let is_covered = !is_managed(mode) || self.covered.contains(&path_to(&block));
            if self.left_out.is_none() && !is_covered && !self.may_be_empty(resource, &block, dir) {
                self.left_out = Some(path_to(&block));
            }
            Ok(())
        })?;
        inner_calls.try_members(|name, call| {
            let block = BlockAddr::Module(name.into());
            if !self.covered.contains(&path_to(&block)) && self.may_be_empty(call, &block, dir) {
                return Ok(());
            }
            let [inner, source] = call.members(["module", "source"]);
            self.module(inner, &path_to(&block), local_folder(dir, source).as_deref())
        })
    }

    /// Whether the resource or call may have no instance, and so needs no entry.
    fn may_be_empty(&mut self, json: Raw<'_>, block: &BlockAddr, dir: Option<&Path>) -> bool {
        let [count, for_each, arguments] = json.members(["count_expression", "for_each_expression", "expressions"]);
        if let Some(repetition) = [count, for_each].into_iter().find(|expression| expression.is_present()) {
            let [constant] = repetition.members(["constant_value"]);
            let constant: String = constant.text().split_whitespace().collect();
            return matches!(constant.as_str(), "" | "null" | "0" | "\"0\"" | "{}" | "[]");
        }
        // The JSON omits `enabled`. It also omits a call that refers to nothing, such as `toset([])`.
        ["\"each.", "\"count.index\""].iter().any(|reference| arguments.text().contains(reference))
            || dir.is_some_and(|dir| self.optional_blocks.may_be_empty(dir, block))
    }
}

fn local_folder(caller: Option<&Path>, source: Raw<'_>) -> Option<PathBuf> {
    let source = source.string().filter(|source| source.starts_with("./") || source.starts_with("../"))?;
    Some(caller?.join(source))
}

fn is_managed(mode: Raw<'_>) -> bool {
    !matches!(mode.string().as_deref(), Some("data" | "ephemeral"))
}
