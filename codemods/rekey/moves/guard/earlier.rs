//! The guards that earlier runs wrote, as `moves` finds them.

use super::seen::Seen;
use crate::base::address::Address;
use crate::codemods::shared::Context;
use crate::instance::Instance;
use crate::model::module::Module;
use crate::model::workspace::ModuleId;
use crate::moves::{EarlierGuards, Protects, WrittenGuard, is_guard_file, written_guards};
use std::rc::Rc;

/// Whether a guard that is written in this module stops a deployment for which we have a state.
pub fn stops_a_deployment(cx: &Context<'_>) -> bool {
    let has_state = |own: &&Rc<Instance>| cx.is_in_deployment(own, |deployment| deployment.state.is_some());
    guards_in(cx.module).any(|guard| {
        let mut with_state = cx.module_instances().iter().filter(has_state);
        with_state.any(|module_instance| cx.eval.value(module_instance, guard.condition).to_bool() == Ok(false))
    })
}

/// What the holder's guards of this block say to the deployments that we see now.
pub fn earlier_guards(cx: &Context<'_>, holder: ModuleId, block: &Address, seen: &Seen<'_, '_>) -> EarlierGuards {
    let (block, mut earlier) = (block.to_string(), EarlierGuards::default());
    for guard in guards_in(cx.workspace.module(holder)) {
        if guard.protects != Protects::Moves || !guard.blocks.contains(block.as_str()) {
            continue;
        }
        if seen.served.values().all(|served| cx.eval.value(&served.holder, guard.condition).to_bool() == Ok(true)) {
            earlier.one_passes = true;
        } else {
            earlier.stopping.push(guard.name.to_owned());
        }
    }
    earlier
}

fn guards_in(module: &Module) -> impl Iterator<Item = WrittenGuard<'_>> {
    module.files.iter().filter(|file| is_guard_file(file)).flat_map(|file| written_guards(&file.body))
}
