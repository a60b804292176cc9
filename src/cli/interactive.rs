//! The questions of `fix --interactive`.

use super::terminal::Terminal;
use crate::base::paths::relative;
use crate::driver::{Answer, Proposal, Reviewer};
use crate::load::describe;
use crate::report::{RunKind, finding_text, unified_diff};
use anyhow::{Context, Result};
use std::path::Path;

const QUESTION: &str = "Make this change? [y]es, [n]o, [a]ll that remain, [q]uit and keep those accepted:";

/// Shows each change on stderr, and reads the answer from stdin.
pub struct Prompt<'a> {
    pub terminal: Terminal,
    pub cwd: &'a Path,
}

impl Prompt<'_> {
    fn show(&self, proposal: &Proposal) {
        for entry in &proposal.entries {
            self.terminal.tell(&finding_text(entry, RunKind::Diff));
        }
        match &proposal.files {
            Ok(files) => {
                // The blocks are written last, but are what the reader wants to see first.
                for file in files.iter().rev() {
                    let name = relative(&self.cwd.join(&file.path), self.cwd);
                    self.terminal.tell(&unified_diff(&name, file.old_text(), &file.new, true));
                }
            }
            Err(problem) => self.terminal.error(&describe(problem, self.cwd)),
        }
    }
}

impl Reviewer for Prompt<'_> {
    fn ask(&self, proposal: &Proposal) -> Result<Answer> {
        self.show(proposal);
        let bold = anstyle::Style::new().bold();
        loop {
            self.terminal.tell(&format!("\n{bold}{QUESTION}{bold:#} "));
            let mut line = String::new();
            let bytes_read = std::io::stdin().read_line(&mut line).context("cannot read the answer")?;
            self.terminal.tell("\n");
            if bytes_read == 0 {
                return Ok(Answer::Quit);
            }
            match line.trim().to_lowercase().as_str() {
                "y" | "yes" => return Ok(Answer::Yes),
                "n" | "no" => return Ok(Answer::No),
                "a" | "all" => return Ok(Answer::All),
                "q" | "quit" => return Ok(Answer::Quit),
                _ => {}
            }
        }
    }
}
