//! The text of `moved_guard.tf`, whose outputs stop the plan of a deployment that the moves do not fit.

use crate::base::address::Address;
use crate::base::source::Span;
use crate::edit::Text;
use crate::eval::value::Value;
use crate::model::module::ConfigFile;
use crate::model::workspace::ModuleId;
use crate::syntax::{Block, Body, Expr};
use std::collections::BTreeSet;

pub const GUARD_STEM: &str = "moved_guard";

/// The local by which a condition reads its table, until the table is written out under a name of its own.
pub const TABLE_LOCAL: &str = "keys_that_the_moves_were_written_for";

pub const GUARD_HEADER: &str = "\
# Stops the plan of a deployment whose list differs from the one that the moves were written for.
# Delete this file once every deployment has applied the moves.
";

/// What must hold in a module for one block's moves to be right.
#[derive(Clone, Debug)]
pub struct MovedGuard {
    /// The module into which the guard is written.
    pub holder: ModuleId,
    /// Its address from the holder, without instance keys.
    pub block: Address,
    pub protects: Protects,
    pub condition: Text,
    /// The keys that the condition compares with, if it reads [`TABLE_LOCAL`].
    pub table: Option<Value>,
    /// The runs of the holder's tests whose variables fail the condition.
    pub tripped_tests: Vec<String>,
    pub earlier: EarlierGuards,
}

/// What the guards that a block already has say to the deployments for which `moves` now pairs it.
#[derive(Clone, Debug, Default)]
pub struct EarlierGuards {
    /// The names of the outputs that stop one of them.
    pub stopping: Vec<String>,
    /// One of the guards lets all of them pass.
    pub one_passes: bool,
    /// The run has looked at every block and refused none, so the other blocks of those outputs need nothing more.
    pub run_is_complete: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Protects {
    Moves,
    PinnedPositions,
}

impl Protects {
    fn message_start(self) -> &'static str {
        match self {
            Self::Moves => "The moves of ",
            Self::PinnedPositions => "The pinned positions of ",
        }
    }
}

/// A later run finds the blocks of a guard between the start of its message and this.
const AFTER_BLOCKS: &str = " were written for another list.";

const LONGEST_MESSAGE_LINE: usize = 100;

/// One output of the guard file.
pub struct GuardOutput<'a> {
    pub name: &'a str,
    pub protects: Protects,
    pub blocks: &'a [String],
    pub condition: &'a str,
    /// Terraform gives a repeated module another type as soon as one of its outputs has none.
    pub is_typed: bool,
}

impl GuardOutput<'_> {
    /// The whole `output` block, with only its message indented.
    pub fn text(&self, file_name: &str) -> String {
        let mut lines = vec![self.protects.message_start().trim_end().to_owned()];
        for (position, block) in self.blocks.iter().enumerate() {
            let word = format!("{block}{}", if position + 1 == self.blocks.len() { AFTER_BLOCKS } else { "," });
            match lines.last_mut() {
                Some(line) if position == 0 || line.len() + word.len() < LONGEST_MESSAGE_LINE => {
                    *line += &format!(" {word}")
                }
                _ => lines.push(word),
            }
        }
        lines.push(format!(
            "If they are applied everywhere, delete {file_name}; if not, run `tfcodemod explain moved-guard`."
        ));
        let message: String = lines.iter().map(|line| format!("      {line}\n")).collect();
        format!(
            "output \"{}\" {{\n{}value = null\n\nprecondition {{\ncondition = {}\nerror_message = <<-EOT\n{message}    EOT\n}}\n}}\n",
            self.name,
            if self.is_typed { "type = string\n" } else { "" },
            self.condition,
        )
    }
}

/// A guard that an earlier run wrote.
pub struct WrittenGuard<'a> {
    pub name: &'a str,
    pub span: Span,
    pub protects: Protects,
    pub blocks: BTreeSet<&'a str>,
    pub condition: &'a Expr,
}

/// Whether the file is `moved_guard.tf`, or one such as `moved_guard_2.tf`.
pub fn is_guard_file(file: &ConfigFile) -> bool {
    let stem = file.path.file_stem().unwrap_or_default().to_string_lossy();
    stem.strip_prefix(GUARD_STEM).is_some_and(|rest| rest.chars().all(|c| c == '_' || c.is_ascii_digit()))
}

pub fn written_guards(file: &Body) -> impl Iterator<Item = WrittenGuard<'_>> {
    file.blocks_of("output").filter_map(written_guard)
}

fn written_guard(output: &Block) -> Option<WrittenGuard<'_>> {
    let precondition = output.body.blocks_of("precondition").next()?;
    // The message is a heredoc, or a quoted string in the files of older releases.
    let (start, _) = precondition.body.attribute("error_message")?.text()?.split_once(AFTER_BLOCKS)?;
    let (protects, blocks) = [Protects::Moves, Protects::PinnedPositions]
        .into_iter()
        .find_map(|protects| Some((protects, start.split_once(protects.message_start())?.1)))?;
    Some(WrittenGuard {
        name: output.label(),
        span: output.span,
        protects,
        blocks: blocks.split(',').map(str::trim).collect(),
        condition: precondition.body.value("condition")?,
    })
}
