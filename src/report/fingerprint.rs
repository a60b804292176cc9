//! What identifies a finding from one run to the next. Baselines and SARIF share it.

use super::entry::Entry;
use super::printable::printable;
use sha2::{Digest, Sha256};
use std::fmt::{self, Display, Formatter};

/// It is made of names alone. A line number would not survive an edit, source text may hold a secret, and the code
/// changes with what a machine has at hand, such as a state.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint {
    pub module: String,
    pub codemod: String,
    pub address: String,
    /// The declaration that holds the expression, or `-` if the finding is about a whole block.
    pub written_in: String,
}

impl Fingerprint {
    /// `module` is the folder of the entry's module, as seen from a place that is the same in every run.
    pub fn of(entry: &Entry, module: &str) -> Self {
        let subject = &entry.finding.subject;
        let written_in = subject.written_in.as_ref().map_or("-".to_owned(), ToString::to_string);
        // Escaping keeps tabs and line breaks out of the fields.
        Self {
            module: printable(module),
            codemod: subject.codemod.name.to_owned(),
            address: printable(&entry.address()),
            written_in: printable(&written_in),
        }
    }

    /// 32 hexadecimal digits.
    pub fn digest(&self) -> String {
        Sha256::digest(self.to_string()).iter().take(16).map(|byte| format!("{byte:02x}")).collect()
    }
}

impl Display for Fingerprint {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{}\t{}\t{}\t{}", self.module, self.codemod, self.address, self.written_in)
    }
}
