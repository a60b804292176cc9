//! All loaded modules, who calls whom, and how the roots are deployed.

mod deployment;
mod graph;
mod ids;
mod installed;
mod new_texts;
mod overlay;
mod routes;
mod variable;

pub use deployment::{Deployment, DeploymentKind, Input, too_many_routes};
pub use graph::Workspace;
pub use ids::{Call, DeploymentId, ModuleId};
pub use overlay::{CopyRules, Overlay, Replacement, WorkingCopy};
pub use routes::Route;
pub use variable::{default_of, variable_type};
