//! A place where an expression is evaluated.

use crate::base::address::BlockAddr;
use crate::codemods::shared::Context;
use crate::eval::value::Value;
use crate::instance::{Instance, Repetition};
use crate::syntax::Expr;
use std::rc::Rc;

/// A module instance, and for an argument of a call also which instance of that call.
#[derive(Clone)]
pub struct Site {
    pub instance: Rc<Instance>,
    repetition: Repetition,
}

impl Site {
    pub fn of(instance: &Rc<Instance>) -> Self {
        Self { instance: Rc::clone(instance), repetition: Repetition::Single }
    }

    pub fn value(&self, cx: &Context<'_>, expr: &Expr) -> Value {
        if expr.mentions("each") || expr.mentions("count") {
            cx.eval.value_in(&self.instance, &self.repetition, expr)
        } else {
            cx.eval.value(&self.instance, expr)
        }
    }

    /// Where the arguments of this module instance are evaluated, with the call that holds them.
    pub fn caller(&self) -> Option<(Self, &BlockAddr)> {
        let call = self.instance.called_by.as_ref()?;
        Some((Self { instance: Rc::clone(&call.parent), repetition: call.repetition.clone() }, &call.block))
    }

    /// The same place while the inputs of its root are unknown.
    pub fn for_any_inputs(&self, cx: &Context<'_>) -> Self {
        let alone = || cx.eval.with_unknown_inputs(self.instance.module);
        let called = self.instance.called_by.as_ref().and_then(|call| {
            cx.eval.child(&Self::of(&call.parent).for_any_inputs(cx).instance, &call.block, &call.repetition)
        });
        Self { instance: called.unwrap_or_else(alone), repetition: self.repetition.clone() }
    }

    /// The instance of a call that has at most one.
    pub fn callee(&self, cx: &Context<'_>, call: &BlockAddr) -> Option<Self> {
        let is_switched = cx.workspace.module(self.instance.module).block(call)?.has("count");
        let repetition = if is_switched { Repetition::Index(0) } else { Repetition::Single };
        Some(Self::of(&cx.eval.child(&self.instance, call, &repetition)?))
    }
}
