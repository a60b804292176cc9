//! How the modules, calls and deployments of a workspace are referred to.

use crate::base::address::BlockAddr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeploymentId(pub usize);

/// A `module` block, with the module that holds it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub caller: ModuleId,
    pub block: BlockAddr,
}
