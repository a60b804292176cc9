//! The ignore files of one folder.

use crate::base::source::BYTE_ORDER_MARK;
use crate::files::read_plain_file;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::path::Path;

pub fn rules_of(dir: &Path, is_repository: bool) -> Option<Gitignore> {
    let mut builder = GitignoreBuilder::new(dir);
    let files = is_repository.then_some(".git/info/exclude").into_iter().chain([".gitignore"]);
    for bytes in files.filter_map(|name| read_plain_file(&dir.join(name)).ok()) {
        // Git too passes over a line that it cannot read.
        let text = String::from_utf8_lossy(&bytes);
        text.trim_start_matches(BYTE_ORDER_MARK).lines().for_each(|line| _ = builder.add_line(None, line));
    }
    builder.build().ok()
}
