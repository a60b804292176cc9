//! The workspace: its modules, and the calls and deployments that connect them.

use super::deployment::Deployment;
use super::ids::{Call, DeploymentId, ModuleId};
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, SourceFile, Sources};
use crate::eval::value::NoCopy;
use crate::model::module::Module;
use crate::model::schemas::Schemas;
use foldhash::{HashMap, HashMapExt};
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Debug, Default)]
pub struct Workspace {
    /// Indexed by `ModuleId`.
    pub(super) modules: Vec<Module>,
    /// Workspaces that differ only in the texts of their files share this.
    pub(super) graph: Arc<Graph>,
    /// The modules that hold each file. A linked file has more than one.
    pub(super) holders: HashMap<FileId, Vec<ModuleId>>,
    pub sources: Sources,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Graph {
    /// Indexed by `ModuleId`.
    pub nodes: Vec<Node>,
    by_dir: HashMap<OsString, ModuleId>,
    /// Indexed by `DeploymentId`.
    deployments: Vec<Deployment>,
    /// Their ids follow those of `Workspace::modules`.
    pub installed: Vec<InstalledModule>,
    schemas: Arc<Schemas>,
}

/// A copy of a remote module, or of a module within one.
#[derive(Clone, Debug)]
pub struct InstalledModule {
    pub(super) module: Arc<Module>,
    /// Whether its call names one version, so that every deployment installs this text.
    pub is_pinned: bool,
}

/// One module's place in the graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    callees: BTreeMap<BlockAddr, ModuleId>,
    /// For the calls that have no callee: the installed copy, or why none is read.
    pub copies: BTreeMap<BlockAddr, Result<ModuleId, NoCopy>>,
    callers: Vec<Call>,
    deployments: Vec<DeploymentId>,
    /// The module's position in an order that puts callers before their callees. It has none if modules call each
    /// other in a circle on the way to it.
    pub rank: Option<usize>,
    /// The routes to the module are too many or too long to list, so one deployment stands for them all.
    pub has_too_many_routes: bool,
}

impl Workspace {
    /// An empty workspace, with the capacity to hold these modules.
    pub fn with_room_for(modules: &[Module]) -> Self {
        let files = modules.iter().map(|module| module.files.len() + module.tests.len()).sum();
        let graph = Graph {
            nodes: Vec::with_capacity(modules.len()),
            by_dir: HashMap::with_capacity(modules.len()),
            ..Graph::default()
        };
        Self {
            modules: Vec::with_capacity(modules.len()),
            graph: Arc::new(graph),
            holders: HashMap::with_capacity(files),
            sources: Sources::default(),
        }
    }

    pub fn add_module(&mut self, module: Module) {
        let id = ModuleId(self.modules.len());
        for source in module.sources() {
            self.sources.insert(source);
            self.holders.entry(source.id).or_default().push(id);
        }
        let graph = Arc::make_mut(&mut self.graph);
        graph.by_dir.insert(module.dir.clone().into(), id);
        graph.nodes.push(Node::default());
        self.modules.push(module);
    }

    /// Adds a variable file that may be edited along with the module, and returns its id.
    pub fn add_variable_file(&mut self, module: ModuleId, path: PathBuf, text: String) -> FileId {
        let id = self.sources.first_unused_id();
        self.sources.insert(&Arc::new(SourceFile::new(id, path, Vec::new(), Arc::new(text))));
        self.holders.insert(id, vec![module]);
        id
    }

    pub fn add_call(&mut self, call: Call, callee: ModuleId) {
        self.node_mut(call.caller).callees.insert(call.block.clone(), callee);
        self.node_mut(callee).callers.push(call);
    }

    pub fn add_deployment(&mut self, deployment: Deployment) {
        let graph = Arc::make_mut(&mut self.graph);
        graph.nodes[deployment.root.0].deployments.push(DeploymentId(graph.deployments.len()));
        graph.deployments.push(deployment);
    }

    pub(super) fn node(&self, id: ModuleId) -> &Node {
        &self.graph.nodes[id.0]
    }

    pub(super) fn node_mut(&mut self, id: ModuleId) -> &mut Node {
        &mut Arc::make_mut(&mut self.graph).nodes[id.0]
    }

    pub fn set_schemas(&mut self, schemas: Arc<Schemas>) {
        Arc::make_mut(&mut self.graph).schemas = schemas;
    }

    pub fn schemas(&self) -> &Schemas {
        &self.graph.schemas
    }

    /// The module in this folder.
    pub fn at(&self, dir: &Path) -> Option<ModuleId> {
        self.graph.by_dir.get(dir.as_os_str()).copied()
    }

    /// The modules of the user's own, without the installed ones.
    pub fn ids(&self) -> impl Iterator<Item = ModuleId> + use<> {
        (0..self.modules.len()).map(ModuleId)
    }

    pub fn module(&self, id: ModuleId) -> &Module {
        match self.as_installed(id) {
            Some(installed) => &installed.module,
            None => &self.modules[id.0],
        }
    }

    /// Returns `None` for a module of the user's own.
    pub fn as_installed(&self, id: ModuleId) -> Option<&InstalledModule> {
        self.graph.installed.get(id.0.checked_sub(self.modules.len())?)
    }

    /// The module that a `module` block calls, if it is loaded. See also [`installed_callee`](Self::installed_callee).
    pub fn callee(&self, caller: ModuleId, block: &BlockAddr) -> Option<ModuleId> {
        self.node(caller).callees.get(block).copied()
    }

    /// The loaded modules that this one calls, once for each call.
    pub fn callees(&self, caller: ModuleId) -> impl DoubleEndedIterator<Item = ModuleId> {
        self.node(caller).callees.values().copied()
    }

    pub fn callers(&self, id: ModuleId) -> &[Call] {
        &self.node(id).callers
    }

    /// The modules that hold a file. A linked file has more than one.
    pub fn holders(&self, file: FileId) -> &[ModuleId] {
        self.holders.get(&file).map_or(&[], Vec::as_slice)
    }

    pub fn deployment(&self, id: DeploymentId) -> &Deployment {
        &self.graph.deployments[id.0]
    }

    pub fn deployments_of(&self, root: ModuleId) -> &[DeploymentId] {
        &self.node(root).deployments
    }
}
