//! Evaluation of expressions, as the engine does it. Whatever we are not sure of is unknown.

mod functions;
mod interpreter;
mod operators;
#[cfg(test)]
mod tests;
mod type_expr;
pub mod value;
mod work;

pub use interpreter::Interpreter;
pub use operators::{index, part_at};
pub use type_expr::type_constraint;
pub use work::{PAST_LIMIT, Work};

use crate::base::limits::STEPS_PER_BYTE;
use crate::eval::value::{Evaluated, Value};
use crate::syntax::Expr;
use std::path::{Path, PathBuf};

pub type Pick<'a> = &'a dyn Fn(&Path) -> Evaluated<bool>;

/// Read-only access to the files that a configuration names, within the repositories of the folders in `readers`.
pub trait Files: Sync {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>>;
    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool>;
    /// Whether git ignores the path, so that another checkout may hold something else there.
    fn is_ignored(&self, _path: &Path) -> bool {
        false
    }
    /// The files at most `depth` levels below `folder` that `pick` takes, relative to it. `pick` sees folders too.
    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>>;
}

/// How a file or folder may differ in the copies that Terragrunt makes. Paths are relative to it, so an empty one is itself.
#[derive(Default)]
pub struct LaidOver<'a> {
    /// The files or folders that are copied there if they exist, each with the folder of its unit.
    pub copied: Vec<(PathBuf, &'a Path)>,
    pub generated: Vec<PathBuf>,
    /// For each copy that holds the place, whether a path may be missing from it or hold anything at all.
    pub may_differ: Vec<Box<PathTest<'a>>>,
    /// Some copy does not reach this far, so a path from `path.module` finds nothing.
    pub is_outside_a_copy: bool,
}

type PathTest<'a> = dyn Fn(&Path) -> bool + 'a;

/// What names mean where an expression stands.
pub trait Scope {
    /// The value of `expr`, if it names something such as `var.x`.
    fn named(&self, expr: &Expr) -> Option<Evaluated>;

    /// The same where only `attribute` will be read from it or from its items, if that saves work.
    fn named_for(&self, _expr: &Expr, _attribute: &str) -> Option<Value> {
        None
    }

    /// A function that this scope adds to the built-in ones.
    fn function(&self, _name: &str, _args: &[Value]) -> Option<Evaluated> {
        None
    }

    /// The disk, and the folder of the configuration that reads it.
    fn files(&self) -> Option<(&dyn Files, &Path)> {
        None
    }

    /// What is put in place of this file or into this folder before the engine runs.
    fn laid_over(&self, _path: &Path) -> LaidOver<'_> {
        LaidOver::default()
    }

    /// Whether a value must be the same in every checkout of the repository to count as known.
    fn stands_for_every_checkout(&self) -> bool {
        false
    }

    /// The folder in which the engine runs, where that is known.
    fn working_dir(&self) -> Option<&Path> {
        None
    }
}

struct NoNames;

impl Scope for NoNames {
    fn named(&self, _: &Expr) -> Option<Evaluated> {
        None
    }
}

/// The value of an expression that refers to nothing, such as a default.
pub fn constant(expr: &Expr) -> Value {
    let mut nodes: usize = 0;
    expr.walk(&mut |_, _| {
        nodes += 1;
        true
    });
    // It may loop and call functions, but only in proportion to its size.
    Interpreter::new(&NoNames, &Work::new((nodes + expr.span.range().len() + 1000) * STEPS_PER_BYTE)).value(expr)
}
