//! All loaded modules, who calls whom, and how the roots are deployed.

mod deployment;

pub use deployment::{Audience, Deployment, Input, default_of, variable_type};

use crate::addr::BlockAddr;
use crate::module::Module;
use crate::source::{FileId, Sources};
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// More ways to reach one module than any real repository has.
const MAX_ROUTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ModuleId(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct DeploymentId(pub usize);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Call {
    pub caller: ModuleId,
    pub block: BlockAddr,
}

/// The calls that lead from a deployed root to a module.
#[derive(Clone, Debug)]
pub struct Route {
    pub root: ModuleId,
    pub calls: Vec<Call>,
}

#[derive(Debug, Default)]
struct Node {
    module: Module,
    callees: BTreeMap<BlockAddr, ModuleId>,
    callers: Vec<Call>,
    deployments: Vec<DeploymentId>,
}

#[derive(Debug, Default)]
pub struct Workspace {
    nodes: Vec<Node>,
    deployments: Vec<Deployment>,
    /// The modules that hold each file: more than one where it is linked.
    holders: HashMap<FileId, Vec<ModuleId>>,
    pub sources: Sources,
}

impl Workspace {
    pub fn add_module(&mut self, module: Module) -> ModuleId {
        let id = ModuleId(self.nodes.len());
        for source in module.files.iter().map(|file| &file.source).chain(&module.tests) {
            self.sources.insert(source);
            self.holders.entry(source.id).or_default().push(id);
        }
        self.nodes.push(Node { module, ..Node::default() });
        id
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

    /// Nothing if modules call each other in a circle, or the routes are too many to follow.
    pub fn routes(&self, id: ModuleId) -> Option<Vec<Route>> {
        let mut routes = Vec::new();
        let mut open = vec![Route { root: id, calls: Vec::new() }];
        while let Some(route) = open.pop() {
            for call in self.callers(route.root).iter().rev() {
                if call.caller == id
                    || route.calls.iter().any(|known| known.caller == call.caller)
                    || routes.len() > MAX_ROUTES
                {
                    return None;
                }
                open.push(Route { root: call.caller, calls: [std::slice::from_ref(call), &route.calls].concat() });
            }
            if !self.deployments_of(route.root).is_empty() {
                routes.push(route);
            }
        }
        Some(routes)
    }

    /// Sets of modules tied by calls or linked files, each with callers before their callees.
    pub fn groups(&self) -> Vec<Vec<ModuleId>> {
        let mut seen = BTreeSet::new();
        let mut groups = Vec::new();
        for start in self.ids() {
            let mut members = BTreeSet::new();
            let mut open = vec![start];
            while let Some(id) = open.pop() {
                if seen.insert(id) {
                    members.insert(id);
                    let node = &self.nodes[id.0];
                    open.extend(node.callees.values().copied().chain(node.callers.iter().map(|call| call.caller)));
                    open.extend(node.module.files.iter().flat_map(|file| self.holders(file.source.id)));
                }
            }
            let mut ordered = Vec::new();
            while let Some(&next) = members.first() {
                self.callers_first(next, &mut members, &mut ordered);
            }
            groups.extend((!ordered.is_empty()).then_some(ordered));
        }
        groups
    }

    fn callers_first(&self, id: ModuleId, remaining: &mut BTreeSet<ModuleId>, ordered: &mut Vec<ModuleId>) {
        if remaining.remove(&id) {
            self.callers(id).iter().for_each(|call| self.callers_first(call.caller, remaining, ordered));
            ordered.push(id);
        }
    }
}
