//! Ctrl-C and its kin.

use anyhow::{Result, bail};
use signal_hook::consts::{SIGINT, SIGTERM};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Catches interrupts for as long as it lives, so that the plan file, which holds secrets, is still removed.
pub struct Interrupts {
    signal: Arc<AtomicUsize>,
    handlers: Vec<signal_hook::SigId>,
}

impl Interrupts {
    pub fn watch() -> Result<Self> {
        #[cfg(unix)]
        let signals = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT];
        #[cfg(not(unix))]
        let signals = [SIGINT, SIGTERM];
        let signal = Arc::new(AtomicUsize::new(0));
        let handlers = signals
            .into_iter()
            .map(|number| signal_hook::flag::register_usize(number, Arc::clone(&signal), 1))
            .collect::<Result<_, _>>()?;
        Ok(Self { signal, handlers })
    }

    pub(super) fn happened(&self) -> bool {
        self.signal.load(Ordering::Relaxed) != 0
    }

    pub fn ensure_none(&self) -> Result<()> {
        if self.happened() {
            bail!("interrupted");
        }
        Ok(())
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        for handler in self.handlers.drain(..) {
            signal_hook::low_level::unregister(handler);
        }
    }
}
