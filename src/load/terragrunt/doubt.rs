//! Constructs whose effect we cannot tell.

pub struct Doubt {
    /// The construct in words that can be followed by "of the unit".
    pub construct: String,
    pub reach: Reach,
}

/// The most that a construct may change.
#[derive(PartialEq)]
pub enum Reach {
    Variable(String),
    Inputs,
    /// Any file in Terragrunt's copy, and so the inputs and the declarations too.
    Files,
}

impl Doubt {
    pub fn new(construct: impl Into<String>, reach: Reach) -> Self {
        Self { construct: construct.into(), reach }
    }
}
