//! What an expression can see: the names around it, and the files that it may read.

use super::value::{Evaluated, Value};
use crate::syntax::Expr;
use std::path::{Path, PathBuf};

/// Tells whether a path belongs in a listing.
pub type Pick<'a> = &'a dyn Fn(&Path) -> Evaluated<bool>;

/// Read-only access to the files that a configuration names. Only files in the repositories of the folders in `readers`
/// can be read.
pub trait Files: Sync {
    fn read(&self, path: &Path, readers: &[&Path]) -> Evaluated<Vec<u8>>;
    fn is_file(&self, path: &Path, readers: &[&Path]) -> Evaluated<bool>;
    /// Whether git ignores the path, so that another checkout may hold something else there.
    fn is_ignored(&self, _path: &Path) -> bool {
        false
    }
    /// The files at most `depth` levels below `folder` that `pick` takes, as relative paths. `pick` sees folders too.
    fn list(&self, folder: &Path, depth: Option<usize>, readers: &[&Path], pick: Pick<'_>) -> Evaluated<Vec<PathBuf>>;
}

/// How one file or folder may differ in the working copies that Terragrunt makes.
#[derive(Default)]
pub struct LaidOver<'a> {
    /// The files or folders that are copied over it if they exist, each with the folder of its unit.
    pub copied: Vec<(PathBuf, &'a Path)>,
    /// The files that are generated there, relative to it. An empty path is the file itself.
    pub generated: Vec<PathBuf>,
    /// A test for each copy that holds it. Given a path relative to it, the test tells whether the copy may lack that
    /// path or hold anything at all there.
    pub may_differ: Vec<Box<PathTest<'a>>>,
    /// Whether some copy does not include it, so that a path from `path.module` finds nothing there.
    pub is_outside_a_copy: bool,
}

type PathTest<'a> = dyn Fn(&Path) -> bool + 'a;

/// What names mean where an expression stands.
pub trait Scope {
    /// The value of `expr`, if it names something such as `var.x`.
    fn named(&self, expr: &Expr) -> Option<Evaluated>;

    /// Like [`named`](Self::named), where only `attribute` will be read from the value or from its items. Returns
    /// `None` if knowing that saves no work.
    fn named_for(&self, _expr: &Expr, _attribute: &str) -> Option<Value> {
        None
    }

    /// What tells the choices here from those at the same place in another instance of the module.
    fn instance_id(&self) -> u64 {
        0
    }

    /// The option that is taken for granted at a [`Choice`](super::value::Choice), if any.
    fn assumed_option(&self, _choice: u64) -> Option<usize> {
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

    /// What Terragrunt puts in place of this file, or into this folder, before the engine runs.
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
