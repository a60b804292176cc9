//! Whether the callers of a module would notice one more output in it.

use crate::model::module::Name;
use crate::model::workspace::{Call, ModuleId, Workspace};
use crate::syntax::{Expr, ExprKind};

pub fn would_see_a_new_output(workspace: &Workspace, module: ModuleId) -> bool {
    workspace.callers(module).iter().any(|call| reads_whole_instances(workspace, call))
}

fn reads_whole_instances(workspace: &Workspace, call: &Call) -> bool {
    let caller = workspace.module(call.caller);
    let is_repeated = caller.block(&call.block).is_some_and(|decl| decl.is_repeated());
    let mut found = false;
    let evaluated = caller
        .files
        .iter()
        .flat_map(|file| &file.body.blocks)
        .filter(|top| !matches!(top.kind.as_str(), "moved" | "removed" | "import"));
    for top in evaluated {
        top.body.walk(&mut |_, attribute| {
            if attribute.name != "depends_on" && attribute.may_mention(call.block.name()) {
                attribute.value().walk(&mut |ancestors, node| {
                    if Name::block_of(node).as_ref() == Some(&call.block) {
                        let reads_only_outputs = if is_repeated {
                            reads_outputs_of_each(ancestors, node)
                        } else {
                            reads_an_output(ancestors, node)
                        };
                        found |= !reads_only_outputs;
                    }
                    true
                });
            }
        });
    }
    found
}

fn reads_an_output(ancestors: &[&Expr], instance: &Expr) -> bool {
    ancestors.last().and_then(|parent| parent.member()).is_some_and(|(object, _)| object.is(instance))
}

fn reads_outputs_of_each(ancestors: &[&Expr], call: &Expr) -> bool {
    let Some((parent, above)) = ancestors.split_last() else { return false };
    match &parent.kind {
        ExprKind::Index(..) => reads_an_output(above, parent),
        ExprKind::Splat { each, .. } => each.traversed().is_some(),
        ExprKind::For(body) if body.collection.is(call) => {
            let mut is_read_whole = false;
            parent.walk(&mut |ancestors, node| {
                is_read_whole |= node.keyword() == Some(&body.value_var) && !reads_an_output(ancestors, node);
                true
            });
            !is_read_whole
        }
        _ => parent.argument_of("length").or(parent.argument_of("keys")).is_some(),
    }
}
