//! Where a state contradicts a list for one block, no other block may trust what that list is made from.
//!
//! The other block may have no argument that would show the difference, and may lie in another module.

use super::key_plan::KeyPlan;
use super::state_check::check_against_state;
use crate::base::address::BlockAddr;
use crate::change::{Code, Decided, Refusal};
use crate::codemods::rekey::recognise::{Recognised, group};
use crate::codemods::shared::{Context, ListOrigin};
use crate::instance::{CalledBy, Instance};
use crate::model::module::{Name, meta_reference};
use crate::syntax::Expr;
use foldhash::HashSet;
use std::rc::Rc;

/// Checks every list of the module against the states, whether or not its blocks are to be converted.
pub fn find_contradictions<'a>(cx: &Context<'a>, recognised: Vec<Recognised<'a>>) {
    for counted in group(cx, &recognised) {
        let Ok(plan) = KeyPlan::make(cx, &counted, None) else { continue };
        for sample in &plan.samples {
            let contradiction = counted.members().iter().find_map(|member| {
                let refusal = check_against_state(cx, &counted, &plan, member, sample).err()?;
                Some((member.address().clone(), refusal))
            });
            let Some(contradiction) = contradiction else { continue };
            let mut contradicted = cx.run.memory.contradicted.borrow_mut();
            for origin in origins(cx, &sample.module_instance, counted.collection) {
                contradicted.entry(origin).or_insert_with(|| contradiction.clone());
            }
        }
    }
}

pub fn ensure_trusted(cx: &Context<'_>, list: &Expr, block: &BlockAddr, module_instance: &Rc<Instance>) -> Decided<()> {
    let contradicted = cx.run.memory.contradicted.borrow();
    if contradicted.is_empty() || !block.needs_moves() {
        return Ok(());
    }
    let origins = origins(cx, module_instance, list);
    let Some((other, refusal)) = origins.iter().find_map(|origin| contradicted.get(origin)) else { return Ok(()) };
    let why = format!("it shares the source of its list with {other}, for which {}", refusal.why);
    Err(Refusal::new(Code::StateContradicts, why, &refusal.next_step))
}

/// The root's inputs that the list reads, and the collections that are written down on the way.
fn origins(cx: &Context<'_>, module_instance: &Rc<Instance>, list: &Expr) -> Vec<ListOrigin> {
    let mut root = module_instance;
    while let Some(call) = &root.called_by {
        root = &call.parent;
    }
    let (mut found, mut seen) = (Vec::new(), HashSet::default());
    let mut open: Vec<(Rc<Instance>, &Expr)> = vec![(Rc::clone(module_instance), list)];
    while let Some((instance, expr)) = open.pop() {
        let module = cx.workspace.module(instance.module);
        expr.walk(&mut |_, node| {
            if matches!(meta_reference(node), Some(("terraform" | "tofu", "workspace"))) {
                found.push(ListOrigin::Workspace(root.serial));
            }
            let Some(decl) = Name::of(node).and_then(|name| module.get(&name)) else { return true };
            if !seen.insert((instance.serial, decl.number)) {
                return true;
            }
            match (decl.name, &instance.called_by) {
                (Name::Variable(name), Some(call)) => {
                    open.extend(passed_for(cx, call, name).into_iter().map(|expr| (Rc::clone(&call.parent), expr)));
                }
                (Name::Local(_) | Name::Block(_), _) => {
                    decl.for_each_attribute(&mut |_, attribute| open.push((Rc::clone(&instance), attribute.value())));
                }
                _ => {}
            }
            // Lists that share a prefix or a switch are not the same list, unless a deployment may have set it otherwise.
            let is_an_input = matches!(decl.name, Name::Variable(_)) && instance.called_by.is_none();
            if is_an_input || !cx.eval.named(&instance, decl.name).is_primitive() {
                found.push(ListOrigin::Declaration(instance.serial, decl.name.clone()));
            }
            true
        });
    }
    found
}

/// The call's argument for a variable, and its `for_each` if the argument reads that.
fn passed_for<'a>(cx: &Context<'a>, call: &CalledBy, variable: &str) -> Vec<&'a Expr> {
    let Some(decl) = cx.workspace.module(call.parent.module).block(&call.block) else { return Vec::new() };
    let Some(argument) = decl.value(variable) else { return Vec::new() };
    let mut passed = vec![argument];
    if argument.mentions("each") {
        passed.extend(decl.value("for_each").or(decl.value("count")));
    }
    passed
}
