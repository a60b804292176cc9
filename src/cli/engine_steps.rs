//! Showing what the engine is doing: a spinner on a terminal, and a line for each step in a log.

use super::terminal::Terminal;
use crate::migrate::Listener;
use crate::report::printable;
use indicatif::{ProgressBar, ProgressStyle};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(120);

pub struct EngineSteps {
    terminal: Terminal,
    spinner: Mutex<Option<ProgressBar>>,
}

impl EngineSteps {
    pub fn new(terminal: Terminal) -> Self {
        Self { terminal, spinner: Mutex::new(None) }
    }

    fn replace_spinner(&self, new: Option<ProgressBar>) {
        let mut spinner = self.spinner.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(old) = std::mem::replace(&mut *spinner, new) {
            old.finish_and_clear();
        }
    }
}

impl Listener for EngineSteps {
    fn begin(&self, step: &str) {
        self.end();
        let style = ProgressStyle::with_template("{spinner} {msg} ({elapsed})")
            .unwrap_or_else(|_| ProgressStyle::default_spinner());
        let spinner = ProgressBar::new_spinner().with_style(style).with_message(printable(step));
        if spinner.is_hidden() {
            self.terminal.tell(&format!("{}...\n", printable(step)));
        } else {
            spinner.enable_steady_tick(TICK);
            self.replace_spinner(Some(spinner));
        }
    }

    fn end(&self) {
        self.replace_spinner(None);
    }

    fn engine_errors(&self, text: &str) {
        self.end();
        self.terminal.tell(text);
    }

    fn warn(&self, message: &str) {
        self.end();
        self.terminal.tell(&format!("warning: {}\n", printable(message)));
    }
}

impl Drop for EngineSteps {
    fn drop(&mut self) {
        self.end();
    }
}
