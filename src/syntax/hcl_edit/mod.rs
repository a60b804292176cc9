//! Builds values with the hcl-edit crate. It parses a masked copy of a value, and its tree is then lowered to ours.

mod lower;
mod mask;
mod templates;
#[cfg(test)]
mod tests;

pub use lower::{build_expr, build_template};
