//! What a function is given, and helpers that take its arguments apart.

use crate::eval::scope::Scope;
use crate::eval::value::{Entries, Evaluated, Failure, Value};
use crate::eval::work::Work;
use crate::syntax::Expr;

/// What a function may ask of the interpreter that calls it.
pub struct Caller<'a> {
    pub scope: &'a dyn Scope,
    pub work: &'a Work,
    /// Whether the engine goes on if the call fails, as it does within `try` or `can`.
    pub is_catching: bool,
    /// Evaluates a template with these variables.
    pub render_template: &'a dyn Fn(&Expr, &Entries) -> Evaluated,
}

pub const BAD_ARGUMENTS: Failure = Failure::Unsure("a function call with unexpected arguments");

/// The arguments of a function that takes exactly `N`.
pub fn exactly<const N: usize>(args: &[Value]) -> Evaluated<&[Value; N]> {
    args.try_into().map_err(|_| BAD_ARGUMENTS)
}

/// The argument of a function that takes exactly one.
pub fn only(args: &[Value]) -> Evaluated<&Value> {
    exactly(args).map(|[only]| only)
}

/// The items of a list, tuple or set.
pub fn items(value: &Value) -> Evaluated<&[Value]> {
    value.as_items().ok_or(Failure::Error("a list is required"))
}

/// The items of a list, tuple or set, converted to strings.
pub fn texts(value: &Value) -> Evaluated<Vec<String>> {
    items(value)?.iter().map(Value::to_text).collect()
}
