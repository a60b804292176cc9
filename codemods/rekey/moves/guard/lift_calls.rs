//! The loops and switches of the calls between a guard and its block, spelled in the guard's module.

use super::lift::Lifter;
use crate::base::limits::Fuel;
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::edit::{Hcl, Loop};
use crate::model::module::Module;
use crate::syntax::{Expr, ExprKind, Operator};

/// What stands around the comparison of the keys.
pub enum Wrapper {
    Switch { condition: Hcl, on_when: bool },
    Call(CallLoop),
}

/// A loop over the instances of a repeated call.
#[derive(Clone)]
pub struct CallLoop {
    /// The number of calls above this one.
    pub depth: usize,
    pub header: Loop,
    /// The loop variable that holds the instance's key.
    pub key: String,
}

impl<'a> Lifter<'_, 'a> {
    /// The loops and switches of the calls, outermost first, and then the block's own switches.
    pub fn wrappers(&self, own: &[Switch<'a>]) -> Option<Vec<Wrapper>> {
        let mut wrappers = Vec::new();
        for depth in 0..self.calls.len() {
            let (module, call) = (self.module(depth), self.call(depth)?);
            let enabled = call.enabled_by().map(|condition| Switch { condition, on_when: true });
            wrappers.extend(self.switches(enabled.as_slice(), depth));
            let Some(repetition) = call.value("count").or(call.value("for_each")) else { continue };
            let (switches, inner) = peel_switches(module, repetition);
            wrappers.extend(self.switches(&switches, depth));
            if self.is_single(depth) {
                continue;
            }
            // The call may be converted in this run, so its `count` is copied as it stands today.
            let (key, value) = self.loop_names(depth);
            let header = if call.has("count") {
                Loop::new(&key, Hcl::call("range", [self.as_it_stands(module.resolve(inner), depth)?]))
            } else {
                Loop::new(&format!("{key}, {value}"), self.as_it_stands(inner.without_parentheses(), depth)?)
            };
            wrappers.push(Wrapper::Call(CallLoop { depth, header, key }));
        }
        wrappers.extend(self.switches(own, self.calls.len()));
        Some(wrappers)
    }

    /// The switches as far as they can be spelled. Leaving one out only makes the guard stricter, but an inner switch
    /// may rely on an outer one, and is left out with it.
    fn switches(&self, switches: &[Switch<'a>], depth: usize) -> Vec<Wrapper> {
        let mut wrappers = Vec::new();
        for switch in switches {
            let mut parts = Vec::new();
            if switch.on_when && depth > 0 {
                conjuncts(self.module(depth), switch.condition, &Fuel::new(), &mut parts);
            } else {
                parts.push(switch.condition.without_parentheses());
            }
            let is_always_on =
                |part: &Expr| self.constant(part, depth).is_some_and(|value| value.to_bool() == Ok(switch.on_when));
            parts.retain(|part| !is_always_on(part));
            let Some(parts) = parts.iter().map(|part| self.condition(part, depth)).collect::<Option<Vec<Hcl>>>() else {
                break;
            };
            if let Some(condition) = parts.into_iter().reduce(|all, part| all.binary(Operator::And, part)) {
                wrappers.push(Wrapper::Switch { condition, on_when: switch.on_when });
            }
        }
        wrappers
    }

    fn condition(&self, condition: &Expr, depth: usize) -> Option<Hcl> {
        // A call's switch may be dropped when the call is converted, and the references in it then stay as they were.
        let spelled = if depth == self.calls.len() {
            self.exact_within(condition, &[])?
        } else {
            self.as_it_stands(condition, depth)?
        };
        let has_several_lines = spelled.plain(&self.cx.workspace.sources).contains('\n');
        Some(if has_several_lines { spelled.in_brackets() } else { spelled })
    }
}

/// Collects the parts of `a && b && c`, through locals.
fn conjuncts<'a>(module: &'a Module, condition: &'a Expr, fuel: &Fuel, parts: &mut Vec<&'a Expr>) {
    let condition = module.resolve(condition);
    match &condition.kind {
        ExprKind::Binary(left, Operator::And, right) if fuel.take_step() => {
            conjuncts(module, left, fuel, parts);
            conjuncts(module, right, fuel, parts);
        }
        _ => parts.push(condition),
    }
}
