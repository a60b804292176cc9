//! Expressions that refer to nothing, such as defaults and the values in a variable file.

use super::interpreter::Interpreter;
use super::scope::Scope;
use super::value::{Evaluated, Value};
use super::work::Work;
use crate::base::limits::STEPS_PER_BYTE;
use crate::syntax::Expr;

/// Even the shortest expression gets the steps of one that is this many bytes long.
const EXTRA_SIZE: usize = 1000;

struct NoNames;

impl Scope for NoNames {
    fn named(&self, _: &Expr) -> Option<Evaluated> {
        None
    }
}

/// The value of an expression that refers to nothing. It may loop and call functions, in proportion to its size.
pub fn constant(expr: &Expr) -> Value {
    let mut nodes: usize = 0;
    expr.walk(&mut |_, _| {
        nodes += 1;
        true
    });
    let size = nodes + expr.span.range().len() + EXTRA_SIZE;
    Interpreter::new(&NoNames, &Work::new(size * STEPS_PER_BYTE)).value(expr)
}
