//! The runs of a root's tests that a guard would stop, since they set another list.

use super::guarded_keys::Check;
use crate::codemods::shared::Context;
use crate::eval::value::Value;
use crate::instance::{Instance, ProbeInputs};
use crate::model::module::{Name, Test};
use crate::model::workspace::{default_of, variable_type};
use crate::moves::TABLE_LOCAL;
use crate::syntax::{Block, parse_expr};
use std::rc::Rc;

/// Each as `FILE (run "NAME")`.
pub fn tripped_by(cx: &Context<'_>, holders: &[Rc<Instance>], check: &Check) -> Vec<String> {
    let Some(holder) = holders.first() else { return Vec::new() };
    let tests = &cx.workspace.module(holder.module).tests;
    if tests.is_empty() {
        return Vec::new();
    }
    let Ok(condition) = parse_expr(&check.condition.plain(&cx.workspace.sources)) else { return Vec::new() };
    let table = check.table.clone().unwrap_or_else(Value::null);
    let is_stopped = |(test, run): &(&Test, &Block)| {
        let probe = cx.eval.probe(holder, inputs_of(cx, holder, test, run));
        cx.eval
            .eval_with_local(&probe, &condition, TABLE_LOCAL, &table)
            .is_ok_and(|verdict| verdict.to_bool() == Ok(false))
    };
    let runs = tests.iter().flat_map(|test| test.runs().map(move |run| (test, run)));
    let named = |(test, run): (&Test, &Block)| {
        format!("{} (run {})", cx.show(&test.source.path), crate::base::address::quote(run.label()))
    };
    runs.filter(is_stopped).map(named).collect()
}

/// A test reads the automatic variable files, but no named ones.
fn inputs_of(cx: &Context<'_>, holder: &Rc<Instance>, test: &Test, run: &Block) -> ProbeInputs {
    let module = cx.workspace.module(holder.module);
    let mut deployments = cx.workspace.deployments_of(holder.module).iter().copied();
    let automatic = deployments.find(|id| cx.workspace.deployment(*id).name == "default").map(|id| cx.eval.root(id));
    let variables = module.variables().filter_map(|(name, decl)| {
        let value = match (test.variable(run, name), &automatic) {
            (Some(set), _) => crate::eval::constant(set),
            (None, Some(root)) => cx.eval.named(root, &Name::Variable(name.into())),
            (None, None) => default_of(decl, variable_type(decl).as_ref())?,
        };
        Some((name.into(), value))
    });
    ProbeInputs { variables: variables.collect(), workspace: Some("default".to_owned()) }
}
