//! How `migrate` tells the user what the engine is doing.

pub trait Listener: Sync {
    /// The engine starts on something that may take minutes, such as "Planning prod".
    fn begin(&self, step: &str);
    /// No step is running any more.
    fn end(&self);
    /// What the engine has printed of a failure.
    fn engine_errors(&self, text: &str);
    fn warn(&self, message: &str);
}
