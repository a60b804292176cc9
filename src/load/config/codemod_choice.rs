//! Which codemods run, and which of their findings are wanted.

use crate::codemods::{self, Codemod};
use crate::model::settings::CodeFilter;

/// `only` and `skip` hold the names of codemods and of codes.
#[derive(Clone, Default)]
pub struct CodemodChoice {
    /// If not empty, these take the place of the codemods that are on by default.
    pub only: Vec<&'static str>,
    pub enable: Vec<&'static str>,
    pub skip: Vec<&'static str>,
}

impl CodemodChoice {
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
