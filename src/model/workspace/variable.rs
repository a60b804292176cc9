//! The type and the default that a `variable` block declares.

use crate::eval::value::{Type, Value, convert};
use crate::eval::{constant, type_constraint};
use crate::model::module::Decl;

/// The declared type, or `any` without one. Returns `None` if the constraint cannot be read.
pub fn variable_type(variable: Decl<'_>) -> Option<Type> {
    variable.value("type").map_or(Some(Type::Any), type_constraint)
}

/// The engine converts a default to the type beside it, and again to the type in each override.
/// `last_type` is the result of [`variable_type`], which the caller has at hand.
pub fn default_of(variable: Decl<'_>, last_type: Option<&Type>) -> Option<Value> {
    let mut default = None;
    for (_, block) in variable.occurrences() {
        if let Some(expr) = block.body.value("default") {
            default = Some(constant(expr));
        }
        let (Some(value), Some(constraint)) = (&default, block.body.value("type")) else { continue };
        let is_last = variable.value("type").is_some_and(|last| last.is(constraint));
        let ty = if is_last { last_type.cloned() } else { type_constraint(constraint) };
        // A value that does not fit is kept as it is. The caller's own conversion reports it.
        if let Some(Ok(converted)) = ty.map(|ty| convert(value, &ty)) {
            default = Some(converted);
        }
    }
    default
}
