//! Files in memory, for tests.

use super::disk::read_at_most;
use super::file_system::{FileContent, FileKind, FileSystem, WalkEntry, WalkOptions};
use crate::base::paths::normalize;
use glob::{MatchOptions, Pattern, PatternError};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

/// Text files and the folders above them. It has no links.
pub struct MemoryFiles(BTreeMap<PathBuf, Node>);

enum Node {
    File(String),
    Folder,
}

impl Node {
    fn kind(&self) -> FileKind {
        match self {
            Self::File(_) => FileKind::File,
            Self::Folder => FileKind::Folder,
        }
    }
}

impl MemoryFiles {
    /// `files` holds each file's path below `root`, and its text.
    pub fn new(root: &Path, files: &[(&str, &str)]) -> Self {
        let mut nodes = BTreeMap::new();
        for (name, text) in files {
            let path = normalize(&root.join(name));
            nodes.extend(path.ancestors().skip(1).map(|dir| (dir.to_owned(), Node::Folder)));
            nodes.insert(path, Node::File((*text).to_owned()));
        }
        Self(nodes)
    }

    fn node(&self, path: &Path) -> io::Result<&Node> {
        self.0.get(&normalize(path)).ok_or_else(|| ErrorKind::NotFound.into())
    }
}

impl FileSystem for MemoryFiles {
    fn read(&self, path: &Path, limit: u64) -> io::Result<FileContent> {
        match self.node(path)? {
            Node::File(text) => Ok(FileContent { bytes: read_at_most(text.as_bytes(), 0, limit)?, inode: None }),
            Node::Folder => Err(ErrorKind::IsADirectory.into()),
        }
    }

    fn list(&self, dir: &Path) -> io::Result<Vec<(OsString, FileKind)>> {
        if self.kind(dir)? != FileKind::Folder {
            return Err(ErrorKind::NotADirectory.into());
        }
        let dir = normalize(dir);
        let children = self.0.iter().filter(|(path, _)| path.parent() == Some(&dir));
        Ok(children.map(|(path, node)| (path.file_name().unwrap_or_default().to_owned(), node.kind())).collect())
    }

    fn kind(&self, path: &Path) -> io::Result<FileKind> {
        self.node(path).map(Node::kind)
    }

    fn is_link(&self, _: &Path) -> bool {
        false
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.node(path).map(|_| normalize(path))
    }

    fn walk(&self, top: &Path, options: WalkOptions) -> Box<dyn Iterator<Item = io::Result<WalkEntry>> + '_> {
        if let Err(error) = self.node(top) {
            return Box::new(std::iter::once(Err(error)));
        }
        let mut entries = Vec::new();
        for (path, node) in &self.0 {
            let Ok(inner) = path.strip_prefix(normalize(top)) else { continue };
            let is_too_deep = options.max_depth.is_some_and(|depth| inner.iter().count() > depth);
            let is_skipped = inner.iter().any(|step| options.skipped_names.iter().any(|name| step == *name));
            if !is_too_deep && !is_skipped {
                entries.push(Ok(WalkEntry { path: top.join(inner), is_file: node.kind() == FileKind::File }));
            }
        }
        Box::new(entries.into_iter())
    }

    fn glob(&self, pattern: &str) -> Result<Vec<PathBuf>, PatternError> {
        let pattern = Pattern::new(&normalize(Path::new(pattern)).to_string_lossy())?;
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        Ok(self.0.keys().filter(|path| pattern.matches_path_with(path, options)).cloned().collect())
    }
}
