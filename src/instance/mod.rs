//! Lazy evaluation within one instance of a module.
//!
//! `evaluator` and `module_instance` hold the data. The other files add methods to [`Evaluator`], which recurse as
//! references in the configuration do: an expression (`scope`) reads a name (`names`), which may be a block (`blocks`),
//! whose instances (`expand`) come from another expression.

mod alternatives;
mod blocks;
mod deployed;
mod evaluator;
mod expand;
mod known_attributes;
mod module_instance;
mod names;
mod overlay;
mod probe;
mod repetition;
mod scope;

pub use evaluator::Evaluator;
pub use module_instance::{CalledBy, Instance, ProbeInputs, Removal};
pub use repetition::Repetition;
