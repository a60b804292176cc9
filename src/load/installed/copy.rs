//! The files of one installed module.

use crate::base::source::{FileId, SourceFile};
use crate::load::tracked_files::TrackedFiles;
use crate::model::module::{ConfigFile, Dialect, Extent, Module};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub struct CopyFiles {
    dir: PathBuf,
    /// The configuration files, sorted by name.
    files: Vec<CopiedFile>,
}

struct CopiedFile {
    path: PathBuf,
    dialect: Dialect,
    text: String,
}

impl CopyFiles {
    /// Returns `None` if the folder has no configuration, or some of it cannot be read.
    pub fn read(tracked: &TrackedFiles<'_>, dir: &Path) -> Option<Self> {
        let mut files = Vec::new();
        for (name, _) in tracked.fs.list(dir).ok()? {
            let path = dir.join(name);
            if let Some(dialect) = Dialect::of(&path)
                && !tracked.fs.is_dir(&path)
            {
                files.push(CopiedFile { text: tracked.text(&path).ok()?, path, dialect });
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        if files.is_empty() { None } else { Some(Self { dir: dir.to_owned(), files }) }
    }

    pub fn has_the_text_of(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&CopiedFile, &CopiedFile)| a.path.file_name() == b.path.file_name() && a.text == b.text;
        self.files.len() == other.files.len() && self.files.iter().zip(&other.files).all(is_same)
    }

    /// Returns `None` if a file does not parse. The files take their ids from `next_id`.
    pub fn parse(self, next_id: &mut FileId) -> Option<Module> {
        let mut parsed = Vec::new();
        for CopiedFile { path, dialect, text } in self.files {
            let source = SourceFile::new(*next_id, path.clone(), Vec::new(), Arc::new(text));
            next_id.0 += 1;
            let file = ConfigFile::parse(path, dialect, Arc::new(source), Extent::Whole).ok()?;
            // A value that failed on first use would fail the run, so all are parsed while the copy can be set aside.
            for block in &file.body.blocks {
                block.body.walk(&mut |_, attribute| _ = attribute.value());
            }
            if file.late_problem().is_some() {
                return None;
            }
            parsed.push(file);
        }
        Some(Module::new(self.dir, parsed))
    }
}
