//! Installed copies of remote modules, which are read for their outputs alone.
//!
//! They stand beside the graph. Each has a [`ModuleId`], so that it can be evaluated, but is in none of
//! [`ids`](Workspace::ids), the groups and the routes, and is no [`callee`](Workspace::callee). So nothing plans,
//! reports or writes in one.

use super::graph::{InstalledModule, Workspace};
use super::ids::{Call, ModuleId};
use crate::base::address::BlockAddr;
use crate::eval::value::NoCopy;
use crate::model::module::Module;
use std::sync::Arc;

impl Workspace {
    /// Call it after the last module of the user's own is added.
    pub fn add_installed(&mut self, call: Call, module: Module, is_pinned: bool) -> ModuleId {
        let id = ModuleId(self.modules.len() + self.graph.installed.len());
        for source in module.sources() {
            self.sources.insert(source);
        }
        let graph = Arc::make_mut(&mut self.graph);
        graph.installed.push(InstalledModule { module: Arc::new(module), is_pinned });
        graph.nodes.push(Default::default());
        // Only a module in a circle has no rank.
        self.node_mut(id).rank = Some(id.0);
        self.node_mut(call.caller).copies.insert(call.block, Ok(id));
        id
    }

    pub fn add_not_installed(&mut self, call: Call, why: NoCopy) {
        self.node_mut(call.caller).copies.insert(call.block, Err(why));
    }

    /// The copy that a remote call leads to, or any call within a copy. One whose outputs nothing reads has none.
    pub fn installed_callee(&self, caller: ModuleId, block: &BlockAddr) -> Result<ModuleId, NoCopy> {
        self.node(caller).copies.get(block).copied().unwrap_or(Err(NoCopy::Missing))
    }

    /// Whether this is a copy of which another deployment may install another version.
    pub fn is_unpinned(&self, id: ModuleId) -> bool {
        self.as_installed(id).is_some_and(|installed| !installed.is_pinned)
    }
}
