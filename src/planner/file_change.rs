//! The new text of each file, and the order in which the files must be written.

use super::failures::{does_not_parse, past_the_limit};
use super::guard_file::GuardSummary;
use crate::base::limits::MAX_FILE_BYTES;
use crate::base::paths::holds_json;
use crate::base::source::{Content, FileId, Problem};
use crate::change::Change;
use crate::syntax::{Document, outline_only, parse_json_variables};
use std::path::PathBuf;

/// The order of writing. Until the last stage is done, the engine refuses to plan: a move's source is still declared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    Moves,
    References,
    Blocks,
}

#[derive(Debug)]
pub struct FileChange {
    pub path: PathBuf,
    /// The file's other names, where it is a hard link.
    pub hard_links: Vec<PathBuf>,
    /// A new file has none.
    pub old: Option<Content>,
    pub new: String,
    pub is_script: bool,
    pub(super) stage: Stage,
}

/// All that one group writes.
#[derive(Default)]
pub struct Writes {
    /// In the order in which to write them.
    pub files: Vec<FileChange>,
    /// The modules that must not be planned meanwhile, since the order alone would not keep a plan harmless.
    pub barred: Vec<PathBuf>,
    pub guards: Vec<GuardSummary>,
}

impl Writes {
    /// Adds the writes that were planned on top of these. They hold no guards.
    pub(super) fn add_later(&mut self, later: Self) {
        for file in later.files {
            match self.files.iter_mut().find(|known| known.path == file.path) {
                Some(known) => {
                    let holds_moves = [known.stage, file.stage].contains(&Stage::Moves);
                    known.stage = if holds_moves { Stage::Moves } else { known.stage.max(file.stage) };
                    known.new = file.new;
                }
                None => self.files.push(file),
            }
        }
        self.files.retain(|file| file.old_text() != Some(&file.new));
        self.files.sort_by_key(|file| file.stage);
        self.barred.extend(later.barred);
        self.barred.sort();
        self.barred.dedup();
    }
}

impl FileChange {
    /// A file for moves or guards, to which nothing has been added yet.
    pub(super) fn unchanged(path: PathBuf, old: Option<Content>) -> Self {
        let new = old.as_deref().cloned().unwrap_or_default();
        Self { path, hard_links: Vec::new(), old, new, is_script: false, stage: Stage::Moves }
    }

    /// A new file of `moved` blocks.
    pub fn of_moves(path: PathBuf, text: String) -> Self {
        Self { new: text, ..Self::unchanged(path, None) }
    }

    pub fn old_text(&self) -> Option<&str> {
        self.old.as_deref().map(String::as_str)
    }

    /// We distrust our own output, and write nothing that we could not read again.
    pub(super) fn ensure_readable(&self, made_by: &[&Change]) -> Result<(), Problem> {
        if self.new.len() as u64 > MAX_FILE_BYTES {
            return Err(past_the_limit(&self.path, made_by));
        }
        let parsed = if holds_json(&self.path) {
            parse_json_variables(&self.new)
        } else {
            outline_only(&Document::new(FileId::DETACHED, self.new.clone().into()), |_| false)
        };
        match parsed {
            Ok(_) => Ok(()),
            Err(error) if error.is_past_limit => Err(past_the_limit(&self.path, made_by)),
            Err(error) => Err(does_not_parse(&self.path, made_by, &error.message)),
        }
    }
}
