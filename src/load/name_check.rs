//! Checks that `--target`, `--key`, `--key-expr` and `--var` name something.
//!
//! A misspelt name would otherwise lead to a conversion that the user did not ask for.

use super::config::suggestion;
use super::request::{Request, VariableArgument};
use crate::base::address::BlockAddr;
use crate::model::settings::{Selection, Target};
use crate::model::workspace::{ModuleId, Route, Workspace};
use anyhow::{Result, bail};
use std::collections::BTreeSet;

pub fn check_names(request: &Request, workspace: &Workspace, selection: &Selection) -> Result<()> {
    let selected: Vec<ModuleId> = workspace.ids().filter(|id| selection.modules.contains_key(id)).collect();
    // The name may be declared in a file that does not parse.
    if selected.iter().any(|id| !workspace.module(*id).problems.is_empty()) {
        return Ok(());
    }
    for target in &request.targets {
        check_block("--target", target, Target::covers, workspace, &selected)?;
    }
    for key in &request.keys {
        check_block(key.flag(), &key.target, Target::names, workspace, &selected)?;
    }
    for argument in &request.variables {
        if let VariableArgument::Value(name, _) = argument {
            check_variable(name, workspace, &selected)?;
        }
    }
    Ok(())
}

fn check_block(
    flag: &str,
    target: &Target,
    is_meant: fn(&Target, &[Route], &BlockAddr) -> bool,
    workspace: &Workspace,
    selected: &[ModuleId],
) -> Result<()> {
    let has_the_block = |id: &ModuleId| {
        let routes = workspace.routes(*id);
        workspace.module(*id).blocks().any(|(block, _)| is_meant(target, &routes, block))
    };
    if selected.iter().any(has_the_block) {
        return Ok(());
    }
    let blocks = selected.iter().flat_map(|id| workspace.module(*id).blocks());
    let names: BTreeSet<String> = blocks.map(|(block, _)| block.to_string()).collect();
    let hint = suggestion(&target.to_string(), names.iter().map(String::as_str));
    bail!("`{flag} {target}` names no block within the paths; {hint}")
}

fn check_variable(name: &str, workspace: &Workspace, selected: &[ModuleId]) -> Result<()> {
    let is_root = |id: &&ModuleId| {
        workspace.deployments_of(**id).iter().any(|deployment| !workspace.deployment(*deployment).is_stand_in())
    };
    let roots = || selected.iter().filter(is_root).map(|id| workspace.module(*id));
    if roots().any(|root| root.variable(name).is_some()) {
        return Ok(());
    }
    let declared: BTreeSet<&str> = roots().flat_map(|root| root.variables()).map(|(name, _)| name).collect();
    bail!("`--var {name}` names no variable of a root within the paths; {}", suggestion(name, declared))
}
