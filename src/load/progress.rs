//! Telling the caller how far a run has come.

pub trait Progress: Sync {
    /// Starts a phase of `total` steps.
    fn begin(&self, phase: &'static str, total: usize);
    /// Adds steps to the phase, as more work comes into view.
    fn grow(&self, more: usize);
    fn step(&self);
    /// No more steps will come.
    fn finish(&self);
}

/// Tells nobody.
pub struct Silent;

impl Progress for Silent {
    fn begin(&self, _: &'static str, _: usize) {}
    fn grow(&self, _: usize) {}
    fn step(&self) {}
    fn finish(&self) {}
}
