//! The conditions that turn a count into 0.

use crate::base::limits::Fuel;
use crate::codemods::shared::Context;
use crate::codemods::shared::switch::{Switch, peel_switches};
use crate::model::module::Module;
use crate::syntax::{Expr, ExprKind, Operator};

/// The switches and the count within them. `length(list) * (on ? 1 : 0)` and `try(length(list), 0)` have one too.
pub fn switched_count<'a>(cx: &Context<'a>, count: &'a Expr) -> (Vec<Switch<'a>>, &'a Expr) {
    let module = cx.module;
    let (mut switches, inner) = peel_switches(module, count);
    let mut inner = module.resolve(inner);
    let (fuel, mut factors) = (Fuel::new(), Vec::new());
    while fuel.take_step()
        && let ExprKind::Binary(left, Operator::Mul, right) = &inner.kind
        && let Some((more, other)) = [(left, right), (right, left)]
            .into_iter()
            .find_map(|(factor, other)| Some((switches_of_factor(module, factor, &fuel)?, other)))
    {
        let (own, length) = peel_switches(module, other);
        switches.extend(own);
        factors.splice(..0, more);
        inner = module.resolve(length);
    }
    switches.extend(factors);
    if let Some([length, fallback]) = inner.call("try")
        && length.argument_of("length").is_some()
        && fallback.whole_number() == Some(0)
    {
        switches.push(Switch { condition: cx.build_call("can", &[length]), on_when: true });
        inner = length.without_parentheses();
    }
    (switches, inner)
}

/// The conditions under which a factor is 1, if it is 0 otherwise.
fn switches_of_factor<'a>(module: &'a Module, factor: &'a Expr, fuel: &Fuel) -> Option<Vec<Switch<'a>>> {
    let (switches, inner) = peel_switches(module, factor);
    match &module.resolve(inner).kind {
        ExprKind::Binary(left, Operator::Mul, right) if fuel.take_step() => {
            let of = |part| switches_of_factor(module, part, fuel);
            Some([switches, of(left)?, of(right)?].concat())
        }
        _ => {
            if inner.whole_number() == Some(1) {
                Some(switches)
            } else {
                None
            }
        }
    }
}
