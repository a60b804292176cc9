//! The progress bar.

use crate::load::Progress;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::sync::Once;
use std::time::{Duration, Instant};

/// A shorter run shows no bar.
const QUIET_FOR: Duration = Duration::from_millis(500);

/// Drawn on stderr if that is a terminal, and cleared when dropped.
pub struct Bar {
    bar: ProgressBar,
    started: Instant,
    shown: Once,
}

impl Bar {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{msg:9} [{bar:40}] {pos}/{len}")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        Self {
            bar: ProgressBar::hidden().with_style(style.progress_chars("=> ")),
            started: Instant::now(),
            shown: Once::new(),
        }
    }
}

impl Progress for Bar {
    fn begin(&self, phase: &'static str, total: usize) {
        self.bar.set_message(phase);
        self.bar.set_length(total as u64);
        self.bar.set_position(0);
    }

    fn grow(&self, more: usize) {
        if more > 0 {
            self.bar.inc_length(more as u64);
        }
    }

    fn step(&self) {
        if self.started.elapsed() > QUIET_FOR {
            self.shown.call_once(|| self.bar.set_draw_target(ProgressDrawTarget::stderr()));
        }
        self.bar.inc(1);
    }

    fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.finish();
    }
}
