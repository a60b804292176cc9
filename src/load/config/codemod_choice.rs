//! Which codemods run, and which of their findings are wanted.

use crate::codemods::{self, Codemod};
use crate::model::settings::CodeFilter;

/// `only` and `skip` hold the names of codemods and of codes. No list holds a group.
#[derive(Clone, Default)]
pub struct CodemodChoice {
    /// If not empty, these take the place of the codemods that are on by default.
    only: Vec<&'static str>,
    enable: Vec<&'static str>,
    skip: Vec<&'static str>,
}

impl CodemodChoice {
    /// To give rules is to enable the codemod that applies them.
    pub fn new(only: &[&'static str], enable: &[&'static str], skip: &[&'static str], has_rules: bool) -> Self {
        let mut enable = without_groups(enable);
        if has_rules {
            enable.push(codemods::USER_RULES.name);
        }
        Self { only: without_groups(only), enable, skip: without_groups(skip) }
    }

    /// These choices of the command line, on top of those of a file. `--only` sets the file's aside.
    pub fn over(&self, file: &Self) -> Self {
        if !self.only.is_empty() {
            return self.clone();
        }
        let still_skipped = file.skip.iter().filter(|name| !self.enable.contains(name));
        Self {
            only: file.only.clone(),
            enable: [&file.enable[..], &self.enable].concat(),
            skip: still_skipped.chain(&self.skip).copied().collect(),
        }
    }

    /// The names, in the order in which the codemods run.
    pub fn enabled(&self) -> Vec<&'static str> {
        codemods::ALL.iter().filter(|codemod| self.enables(codemod)).map(|codemod| codemod.name).collect()
    }

    pub fn code_filter(&self) -> CodeFilter {
        let only = if self.names_a_code() { [&self.only[..], &self.enable].concat() } else { Vec::new() };
        CodeFilter { only, skip: self.skip.clone() }
    }

    fn names_a_code(&self) -> bool {
        self.only.iter().any(|name| codemods::named(name).is_none())
    }

    fn enables(&self, codemod: &Codemod) -> bool {
        // Any of the usual codemods may give a finding with that code.
        let runs_by_default = codemod.is_default && (self.only.is_empty() || self.names_a_code());
        let is_named = self.only.contains(&codemod.name) || self.enable.contains(&codemod.name);
        (runs_by_default || is_named) && !self.skip.contains(&codemod.name)
    }
}

fn without_groups(names: &[&'static str]) -> Vec<&'static str> {
    let mut all = Vec::new();
    for name in names {
        let members = codemods::names_in(name);
        all.extend(if members.is_empty() { vec![*name] } else { members });
    }
    all
}
