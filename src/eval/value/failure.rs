//! The ways in which evaluation can fail.

/// Why an expression has no value. The text never quotes a value, which may be a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    /// The engine fails too, so `try` may move on.
    Error(&'static str),
    /// We cannot tell what the engine does.
    Unsure(&'static str),
}
