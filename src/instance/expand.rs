//! The instances of a block, and the module instances along a route.

use super::evaluator::{Evaluator, Origin};
use super::module_instance::{CalledBy, Instance};
use super::repetition::{Expansion, RepeatedBy, Repetition};
use crate::base::address::BlockAddr;
use crate::eval::value::{Cause, Marks, NoCopy, Value};
use crate::model::module::{Decl, MAX_ALIASES, Module};
use crate::model::workspace::{Call, ModuleId};
use crate::syntax::{Expr, ExprKind};
use std::rc::Rc;

const STEPS_FOR_A_REPETITION: usize = 2;
const STEPS_FOR_AN_INSTANCE: usize = 50;
/// An instance holds its whole address, so each call above it adds to its cost.
const STEPS_FOR_A_CALLER: usize = 5;

impl Evaluator<'_> {
    /// The instances that a block has within this instance of its module.
    pub fn expand(&self, instance: &Rc<Instance>, block: &BlockAddr) -> Expansion {
        let Some(decl) = self.workspace.module(instance.module).block(block).filter(|decl| !decl.is_ambiguous()) else {
            return Expansion::unknown(Value::unsupported(format!("`{block}`, which is not declared exactly once")));
        };
        let Some((repeated_by, expr)) = repeating_argument(decl) else { return Expansion::single() };
        let cache = &instance.cache.expansions;
        if let Some(known) = cache.borrow().get(&decl.number) {
            return known.clone();
        }
        // If the expression refers to the block itself, it finds this.
        let in_progress = Expansion::unknown(Value::unsupported(format!("a cycle through `{block}`")));
        cache.borrow_mut().insert(decl.number, in_progress);
        let expansion = self.expansion_of(repeated_by, self.value(instance, expr));
        cache.borrow_mut().insert(decl.number, expansion.clone());
        expansion
    }

    fn expansion_of(&self, repeated_by: RepeatedBy, value: Value) -> Expansion {
        let expansion = Expansion::of(repeated_by, value);
        match self.work.spend(STEPS_FOR_A_REPETITION * expansion.instances.len()) {
            Ok(()) => expansion,
            Err(limit) => Expansion::unknown(Value::failed(&limit)),
        }
    }

    /// One instance of the module that `block` calls. Returns `None` if that module is not loaded or is in a circle of
    /// calls, or if the budget is used up.
    pub fn child(&self, parent: &Rc<Instance>, block: &BlockAddr, repetition: &Repetition) -> Option<Rc<Instance>> {
        let module = self.callee(parent, block).ok().filter(|callee| !self.workspace.is_in_circle(*callee))?;
        self.work.spend(1).ok()?;
        let actual = self.expand(parent, block);
        // A `count` that only switches the call on or off gives index 0 whatever its inputs are, so their marks say
        // nothing about the key.
        let is_switch = matches!(repetition, Repetition::Index(0)) && actual.instances.len() <= 1;
        let marks = if is_switch { Marks::empty() } else { actual.marks };
        let is_switched_off =
            self.is_disabled(parent, block) || (actual.instances.is_empty() && !marks.contains(Marks::BLANK));

        let origin = Origin::Called { parent_serial: parent.serial, block: block.clone(), key: repetition.key() };
        Some(self.intern(origin, || {
            // If this passes the limit, the next call of `child` fails.
            _ = self.work.spend(STEPS_FOR_AN_INSTANCE + STEPS_FOR_A_CALLER * parent.path.0.len());
            let unknown_key = match repetition {
                Repetition::Unknown(value) => value.cause(),
                _ => None,
            };
            let call = CalledBy { parent: Rc::clone(parent), block: block.clone(), repetition: repetition.clone() };
            Instance {
                called_by: Some(call),
                path: parent.path.child(block, repetition.key()),
                unknown_path: parent.unknown_path.as_ref().or(unknown_key).cloned(),
                path_marks: parent.path_marks | marks,
                is_switched_off: parent.is_switched_off || is_switched_off,
                probe: parent.probe.clone(),
                ..self.new_instance(module, parent.deployment)
            }
        }))
    }

    /// The module that `block` calls: one of the user's own, or an installed copy.
    ///
    /// An unpinned copy shows only what a deployment that we saw gets. Any other instance does not see it, so no module
    /// determines a list that comes from it, and the moves get a guard.
    pub fn callee(&self, parent: &Instance, block: &BlockAddr) -> Result<ModuleId, NoCopy> {
        if let Some(own) = self.workspace.callee(parent.module, block) {
            return Ok(own);
        }
        let copy = self.workspace.installed_callee(parent.module, block)?;
        let is_seen = parent.probe.is_none() && self.deployment_of(parent).is_some_and(|own| !own.is_stand_in());
        if self.workspace.is_unpinned(copy) && !is_seen { Err(NoCopy::Unpinned) } else { Ok(copy) }
    }

    /// Whether the block's `lifecycle { enabled = … }` is surely false.
    fn is_disabled(&self, instance: &Rc<Instance>, block: &BlockAddr) -> bool {
        let Some(condition) = self.workspace.module(instance.module).block(block).and_then(Decl::enabled_by) else {
            return false;
        };
        let enabled = self.value(instance, condition);
        enabled.to_bool() == Ok(false) && !enabled.marks.contains(Marks::UNCONFIRMED)
    }

    /// The instances that a call has, or would have if it were switched on. Including those is safe, because a move for
    /// an instance that does not exist is harmless.
    pub fn children(&self, parent: &Rc<Instance>, block: &BlockAddr) -> Vec<Rc<Instance>> {
        let module = self.workspace.module(parent.module);
        let actual = self.expand(parent, block);
        let mut possible = actual.clone();
        let may_be_switched_off = actual.instances.is_empty() || actual.unknown_value().is_some();
        if may_be_switched_off
            && let Some(decl) = module.block(block).filter(|decl| !decl.is_ambiguous())
            && let Some((repeated_by, expr)) = repeating_argument(decl)
        {
            possible = self.expansion_of(repeated_by, self.value(parent, switched_on(module, expr)));
        }
        if possible.instances.is_empty() {
            let is_surely_empty = !actual.marks.contains(Marks::BLANK) && actual.unknown_value().is_none();
            if is_surely_empty {
                return Vec::new();
            }
            possible = Expansion::unknown(Value::unknown(Cause::ZeroCountDefault(block.to_string().into())));
        }
        let in_state = possible.unknown_value().and_then(|unknown| self.repetitions_in_state(parent, block, unknown));
        let repetitions = in_state.as_deref().unwrap_or(&possible.instances);
        repetitions.iter().filter_map(|repetition| self.child(parent, block, repetition)).collect()
    }

    /// The instances of the module at the end of `calls`.
    pub fn descend(&self, top: Rc<Instance>, calls: &[Call]) -> Vec<Rc<Instance>> {
        let mut instances = vec![top];
        for call in calls {
            instances = instances.iter().flat_map(|parent| self.children(parent, &call.block)).collect();
        }
        instances
    }

    /// One instance of the module at the end of `calls`, even if a call on the way has none. The engine still validates
    /// such a module, with the arguments that do not depend on an instance key.
    pub fn instance_for_validation(&self, top: Rc<Instance>, calls: &[Call]) -> Option<Rc<Instance>> {
        let idle = Repetition::Unknown(Value::unsupported("an instance of a call that has none"));
        calls.iter().try_fold(top, |parent, call| {
            self.children(&parent, &call.block).into_iter().next().or_else(|| self.child(&parent, &call.block, &idle))
        })
    }
}

fn repeating_argument(decl: Decl<'_>) -> Option<(RepeatedBy, &Expr)> {
    match decl.value("count") {
        Some(count) => Some((RepeatedBy::Count, count)),
        None => Some((RepeatedBy::ForEach, decl.value("for_each")?)),
    }
}

/// Strips conditionals such as `var.create ? … : 0`, leaving the branch that gives instances.
fn switched_on<'a>(module: &'a Module, mut expr: &'a Expr) -> &'a Expr {
    for _ in 0..MAX_ALIASES {
        expr = match &module.resolve(expr).kind {
            ExprKind::Conditional { then, otherwise, .. } if otherwise.gives_no_instances() => then,
            ExprKind::Conditional { then, otherwise, .. } if then.gives_no_instances() => otherwise,
            _ => break,
        };
    }
    expr
}
