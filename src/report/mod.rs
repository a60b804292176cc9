//! What a run found, in each format.

mod baseline;
mod causes;
mod diff;
mod entry;
mod fingerprint;
mod format;
mod github;
mod json;
mod markdown;
mod path_base;
mod places;
mod printable;
mod proof;
mod sarif;
mod sections;
mod summary;
mod text;

pub use baseline::{Baseline, BaselineEffect};
pub use diff::unified_diff;
pub use entry::{DeploymentEntry, Entry};
pub use fingerprint::Fingerprint;
pub use format::Format;
pub use path_base::PathBase;
pub use places::Places;
pub use printable::printable;
pub use proof::{Proof, ProvenDeployment};
pub use sarif::remark_on_limit as remark_on_sarif_limit;
pub use summary::{Report, RunKind};
pub use text::{finding_text, statistics};
