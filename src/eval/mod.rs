//! Evaluation of expressions, as the engine does it. Whatever we are not sure of is unknown.

mod choices;
mod constant;
mod functions;
mod interpreter;
mod operators;
mod scope;
#[cfg(test)]
mod tests;
mod type_expr;
pub mod value;
mod work;

pub use constant::constant;
pub use interpreter::Interpreter;
pub use operators::{index, part_at};
pub use scope::{Files, LaidOver, Pick, Scope};
pub use type_expr::type_constraint;
pub use work::{PAST_LIMIT, Work};
