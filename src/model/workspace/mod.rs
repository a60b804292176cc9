//! All loaded modules, who calls whom, and how the roots are deployed.

mod deployment;
mod overlay;
mod routes;

pub use deployment::{Deployment, DeploymentKind, Input, default_of, too_many_routes, variable_type};
pub use overlay::{CopyRules, Overlay, Replacement, WorkingCopy};
pub use routes::Route;

use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Sources};
use crate::model::module::Module;
use foldhash::{HashMap, HashMapExt};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeploymentId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub caller: ModuleId,
    pub block: BlockAddr,
}

#[derive(Debug, Default)]
struct Node {
    module: Module,
    callees: BTreeMap<BlockAddr, ModuleId>,
    callers: Vec<Call>,
    deployments: Vec<DeploymentId>,
    reach: routes::Reach,
}

#[derive(Debug, Default)]
pub struct Workspace {
    nodes: Vec<Node>,
    by_dir: HashMap<OsString, ModuleId>,
    deployments: Vec<Deployment>,
    /// The modules that hold each file: more than one where it is linked.
    holders: HashMap<FileId, Vec<ModuleId>>,
    pub sources: Sources,
}

impl Workspace {
    pub fn with_room_for(modules: &[Module]) -> Self {
        let files = modules.iter().map(|module| module.files.len() + module.tests.len()).sum();
        Self {
            nodes: Vec::with_capacity(modules.len()),
            by_dir: HashMap::with_capacity(modules.len()),
            holders: HashMap::with_capacity(files),
            ..Self::default()
        }
    }

    pub fn add_module(&mut self, module: Module) {
        let id = ModuleId(self.nodes.len());
        self.by_dir.insert(module.dir.clone().into(), id);
        for source in module.files.iter().map(|file| &file.source).chain(module.tests.iter().map(|test| &test.source)) {
            self.sources.insert(source);
            self.holders.entry(source.id).or_default().push(id);
        }
        self.nodes.push(Node { module, ..Node::default() });
    }

    pub fn at(&self, dir: &Path) -> Option<ModuleId> {
        self.by_dir.get(dir.as_os_str()).copied()
    }

    pub fn add_call(&mut self, call: Call, callee: ModuleId) {
        self.nodes[call.caller.0].callees.insert(call.block.clone(), callee);
        self.nodes[callee.0].callers.push(call);
    }

    pub fn add_deployment(&mut self, deployment: Deployment) {
        self.nodes[deployment.root.0].deployments.push(DeploymentId(self.deployments.len()));
        self.deployments.push(deployment);
    }

    pub fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.nodes.len()).map(ModuleId)
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        &self.nodes[id.0].module
    }

    pub fn callee(&self, caller: ModuleId, block: &BlockAddr) -> Option<ModuleId> {
        self.nodes[caller.0].callees.get(block).copied()
    }

    pub fn callees(&self, caller: ModuleId) -> impl Iterator<Item = ModuleId> {
        self.nodes[caller.0].callees.values().copied()
    }

    pub fn callers(&self, id: ModuleId) -> &[Call] {
        &self.nodes[id.0].callers
    }

    pub fn holders(&self, file: FileId) -> &[ModuleId] {
        self.holders.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn deployment(&self, id: DeploymentId) -> &Deployment {
        &self.deployments[id.0]
    }

    pub fn deployments_of(&self, root: ModuleId) -> &[DeploymentId] {
        &self.nodes[root.0].deployments
    }
}
