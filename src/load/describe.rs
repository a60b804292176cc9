//! How a problem reads in a message.

use crate::base::paths::relative;
use crate::base::source::Problem;
use std::path::Path;

/// The problem as one line, with its path relative to `cwd`.
pub fn describe(problem: &Problem, cwd: &Path) -> String {
    let at = problem.position.map_or(String::new(), |position| format!(":{}:{}", position.line, position.column));
    format!("{}{at}: {}", relative(&cwd.join(&problem.path), cwd), problem.message)
}
