//! The blocks outside a family through which a shift can reach one of its members.

use super::sibling_reads::deciding_arguments;
use crate::base::address::BlockAddr;
use crate::base::limits::Fuel;
use crate::codemods::rekey::recognise::{ListReaders, holds_variable, walks_positions};
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{is_switch, peel_switches};
use crate::model::module::{Decl, Name};
use crate::model::workspace::ModuleId;
use crate::syntax::{Expr, ExprKind, For};
use foldhash::HashSet;

/// The arguments that exist to replace their resource.
const TRIGGERS: [&str; 4] = ["triggers", "triggers_replace", "keepers", "lifecycle.replace_triggered_by"];

pub struct BlockRead<'a> {
    pub block: BlockAddr,
    /// It is `None` if the whole block is read, or one of its instances.
    pub attribute: Option<&'a str>,
}

/// The blocks that an expression names, itself or through locals.
pub fn blocks_read_by<'a>(cx: &Context<'a>, expr: &'a Expr) -> Vec<BlockRead<'a>> {
    let (mut reads, mut open, mut seen, fuel) = (Vec::new(), vec![expr], HashSet::default(), Fuel::new());
    while fuel.take_step()
        && let Some(expr) = open.pop()
    {
        expr.walk(&mut |ancestors, node| {
            if let Some(block) = Name::block_of(node) {
                let attribute = ancestors.last().and_then(|parent| parent.member()).map(|(_, name)| name);
                reads.push(BlockRead { block, attribute });
            }
            open.extend(cx.module.definition(node).filter(|definition| seen.insert(definition.span)));
            true
        });
    }
    reads
}

/// Whether what is read of a single resource follows the whole list. Its id stays, unless the list triggers it.
pub fn passes_the_list_on<'a>(decl: Decl<'a>, attribute: Option<&str>, readers: &ListReaders<'a>) -> bool {
    deciding_arguments(decl).into_iter().any(|(argument, value)| {
        let is_read =
            |name: &str| argument.split('.').next() == Some(name) || (name, &*argument) == ("output", "input");
        (TRIGGERS.contains(&argument.as_str()) || attribute.is_none_or(is_read)) && readers.is_read_by(value)
    })
}

/// Whether a called module may give an item another object once the list is shorter.
pub fn module_may_shift<'a>(cx: &Context<'a>, call: &BlockAddr, decl: Decl<'a>, readers: &ListReaders<'a>) -> bool {
    if !decl.arguments().into_iter().any(|(_, value)| readers.is_read_by(value)) {
        return false;
    }
    let (mut open, mut seen) = (vec![cx.workspace.callee(cx.id, call)], HashSet::default());
    while let Some(callee) = open.pop() {
        // We cannot look into a module from a registry.
        let Some(id) = callee else { return true };
        if !seen.insert(id) {
            continue;
        }
        let module = cx.workspace.module(id);
        for (block, decl) in module.blocks() {
            if decl.value("count").is_some_and(|count| !is_switch(module, count))
                || numbering_loop(cx, id, decl).is_some()
            {
                return true;
            }
            if block.is_module() {
                open.push(cx.workspace.callee(id, block));
            }
        }
    }
    false
}

/// The loop in the block's `for_each` and its position variable, if that goes into the keys or the values.
pub fn numbering_loop<'a>(cx: &Context<'a>, id: ModuleId, decl: Decl<'a>) -> Option<(&'a For, &'a str)> {
    let module = cx.workspace.module(id);
    let ExprKind::For(body) = &module.resolve(peel_switches(module, decl.value("for_each")?).1).kind else {
        return None;
    };
    let position = body.key_var.as_deref()?;
    let is_used = body.key.iter().chain([&body.value]).any(|part| holds_variable(part, position));
    if is_used && walks_positions(cx, id, body) { Some((body, position)) } else { None }
}
