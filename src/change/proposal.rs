//! Everything that one change does.

use super::assumptions::Assumptions;
use super::code::Code;
use super::finding::Finding;
use crate::base::source::{FileId, Span};
use crate::edit::Edit;
use crate::model::workspace::ModuleId;
use crate::moves::{MovedGuard, PlacedMove};
use std::sync::Arc;

/// It may span any number of files, and applies whole or not at all.
#[derive(Clone, Debug, Default)]
pub struct Change {
    pub edits: Vec<Edit>,
    pub new_files: Vec<NewFile>,
    pub moves: Vec<BlockMoves>,
    pub assumptions: Assumptions,
    pub findings: Vec<Finding>,
    /// Whether the codemods should look at the result again, since it may match one of them.
    pub may_match_again: bool,
}

/// A configuration file to add to a module. If the name is taken, it gets a number: `STEM_2.tf`.
#[derive(Clone, Debug)]
pub struct NewFile {
    pub module: ModuleId,
    pub stem: String,
    /// It is laid out as `fmt` would, with the line ends of the module's other files.
    pub text: String,
}

/// The moves of one block, and the guards that stop a plan for which they would be wrong.
#[derive(Clone, Debug)]
pub struct BlockMoves {
    /// The file that declares the block. It is written last, so that no plan sees the block without its moves.
    pub declared_in: FileId,
    pub moves: Arc<[PlacedMove]>,
    pub guards: Vec<MovedGuard>,
}

impl Change {
    pub fn new(finding: Finding, edits: Vec<Edit>) -> Self {
        Self { edits, findings: vec![finding], ..Self::default() }
    }

    /// Adds the moves and guards of the last finding's block.
    pub fn with_moves(mut self, moves: Vec<PlacedMove>, guards: Vec<MovedGuard>) -> Self {
        let is_empty = moves.is_empty() && guards.is_empty();
        if !is_empty && let Some(finding) = self.findings.last_mut() {
            finding.moves = moves.into();
            finding.is_guarded = !guards.is_empty();
            let declared_in = finding.subject.span.file;
            self.moves.push(BlockMoves { declared_in, moves: Arc::clone(&finding.moves), guards });
        }
        self
    }

    pub fn assuming(mut self, assumptions: Assumptions) -> Self {
        self.assumptions.append(assumptions);
        self
    }

    /// Makes the two one change.
    pub fn append(&mut self, other: Self) {
        self.edits.extend(other.edits);
        self.new_files.extend(other.new_files);
        self.moves.extend(other.moves);
        self.assumptions.append(other.assumptions);
        self.findings.extend(other.findings);
        self.may_match_again |= other.may_match_again;
    }

    /// Other changes may write the old name, so a rename is made after all of them.
    pub fn is_a_rename(&self) -> bool {
        self.findings.iter().any(|finding| finding.code == Code::Renamed)
    }

    /// The spans by which the change is known when its modules are planned again.
    pub fn subjects(&self) -> impl Iterator<Item = Span> {
        self.findings.iter().map(|finding| finding.subject.span)
    }
}
