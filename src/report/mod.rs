//! What a run found, in each format.

mod diff;
mod entry;
mod format;
mod github;
mod json;
mod markdown;
mod places;
mod sarif;
mod summary;
mod text;

pub use diff::unified_diff;
pub use entry::{DeploymentEntry, Entry};
pub use format::Format;
pub use places::Places;
pub use summary::{Report, RunKind};
pub use text::{finding_text, printable, statistics};
