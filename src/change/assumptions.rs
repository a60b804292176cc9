//! What a change takes for granted. Without `--unsafe`, the first of these refuses it.

use super::code::Code;
use super::refusal::Refusal;

#[derive(Clone, Debug)]
struct Assumption {
    /// What the report says with `--unsafe`.
    text: String,
    /// What it says without.
    otherwise: Refusal,
}

#[derive(Clone, Debug, Default)]
pub struct Assumptions(Vec<Assumption>);

impl Assumptions {
    pub fn add(&mut self, otherwise: Refusal, text: impl Into<String>) {
        let text = text.into();
        if !self.0.iter().any(|known| known.text == text) {
            self.0.push(Assumption { text, otherwise });
        }
    }

    /// Puts this one before all others, in place of any that has the same code.
    pub fn put_first(&mut self, otherwise: Refusal, text: impl Into<String>) {
        self.0.retain(|known| known.otherwise.code != otherwise.code);
        self.0.insert(0, Assumption { text: text.into(), otherwise });
    }

    pub fn has(&self, code: Code) -> bool {
        self.0.iter().any(|known| known.otherwise.code == code)
    }

    pub fn first_refusal(&self) -> Option<&Refusal> {
        self.0.first().map(|assumption| &assumption.otherwise)
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|assumption| assumption.text.clone())
    }

    pub fn append(&mut self, other: Self) {
        for Assumption { text, otherwise } in other.0 {
            self.add(otherwise, text);
        }
    }
}
