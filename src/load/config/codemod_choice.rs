//! Which codemods run.

use crate::codemods::{self, Codemod};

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

    fn enables(&self, codemod: &Codemod) -> bool {
        let is_on = if self.only.is_empty() { codemod.is_default } else { self.only.contains(&codemod.name) };
        (is_on || self.enable.contains(&codemod.name)) && !self.skip.contains(&codemod.name)
    }
}
