//! What a codemod sees of one module.

use super::engine_version::{EngineCheck, WITHOUT_OLD_SYNTAX};
use super::run::Run;
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Span};
use crate::change::Decided;
use crate::eval::value::Value;
use crate::instance::{Evaluator, Instance};
use crate::model::module::{ConfigFile, Module, Test};
use crate::model::references::{CycleMembers, Dependencies, Use, Uses};
use crate::model::settings::Settings;
use crate::model::workspace::{Deployment, ModuleId, Route, Workspace};
use crate::moves::is_guard_file;
use crate::syntax::{Attribute, Expr};
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

/// The `to` of an `import` block.
pub type Import<'a> = (&'a ConfigFile, &'a Attribute);

/// Its name, and the first engine that has it.
type Feature = (&'static str, Version);

pub struct Context<'a> {
    pub run: &'a Run<'a>,
    pub eval: &'a Evaluator<'a>,
    pub workspace: &'a Workspace,
    pub id: ModuleId,
    pub module: &'a Module,
    pub settings: &'a Settings,
    pub uses: Uses<'a>,
    /// The chains of calls that lead here from each deployed root.
    pub routes: &'a [Route],
    pub(super) guard_files: Vec<FileId>,
    dependencies: Dependencies<'a>,
    /// The names of the locals that the changes so far add.
    new_locals: RefCell<HashSet<String>>,
    cache: Cache<'a>,
}

/// Answers that many blocks and references ask for.
#[derive(Default)]
struct Cache<'a> {
    module_instances: OnceCell<Vec<Rc<Instance>>>,
    cycles: RefCell<HashMap<BlockAddr, CycleMembers>>,
    engine_verdicts: RefCell<HashMap<Feature, Decided<Option<String>>>>,
    has_state: OnceCell<bool>,
    runs_on_an_old_engine: OnceCell<bool>,
    callers_imports: OnceCell<HashMap<ModuleId, Vec<Import<'a>>>>,
    callers_tests: OnceCell<Vec<&'a Test>>,
}

impl<'a> Context<'a> {
    pub fn new(run: &'a Run<'a>, id: ModuleId, settings: &'a Settings, routes: &'a [Route]) -> Self {
        let workspace = run.eval.workspace;
        let module = workspace.module(id);
        Self {
            run,
            eval: &run.eval,
            workspace,
            id,
            module,
            settings,
            uses: Uses::new(module),
            routes,
            guard_files: module.files.iter().filter(|file| is_guard_file(file)).map(|file| file.source.id).collect(),
            dependencies: Dependencies::new(workspace),
            new_locals: RefCell::default(),
            cache: Cache::default(),
        }
    }

    /// The source text at the span.
    pub fn text(&self, span: Span) -> &'a str {
        self.workspace.sources.slice(span)
    }

    /// What is known of the expression whatever the module's inputs are. The engine knows as much when it validates.
    pub fn value_for_any_inputs(&self, expr: &Expr) -> Value {
        self.eval.value(&self.eval.with_unknown_inputs(self.id), expr)
    }

    /// The path as it reads in a message.
    pub fn show(&self, path: &Path) -> String {
        (self.run.show)(path)
    }

    /// The file and the line on which the span starts, as `main.tf:3`.
    pub fn show_line(&self, span: Span) -> String {
        let Some(file) = self.workspace.sources.get(span.file) else { return String::new() };
        format!("{}:{}", self.show(&file.path), file.position(span.start).line)
    }

    /// The folder of a module as it reads in a message.
    pub fn show_module(&self, module: ModuleId) -> String {
        self.show(&self.workspace.module(module).dir)
    }

    /// This module's instances in every deployment. Where a deployment has none, there is one that is switched off.
    pub fn module_instances(&self) -> &[Rc<Instance>] {
        self.cache.module_instances.get_or_init(|| self.instances_on_routes(self.routes))
    }

    /// The same for the module at the end of these routes.
    pub fn instances_on_routes(&self, routes: &[Route]) -> Vec<Rc<Instance>> {
        let mut all = Vec::new();
        for route in routes {
            for root in self.roots_of(route) {
                let instances = self.eval.descend(Rc::clone(&root), &route.calls);
                if instances.is_empty() {
                    all.extend(self.eval.instance_for_validation(root, &route.calls));
                }
                all.extend(instances);
            }
        }
        all
    }

    /// This module's instances on one route that have an address, or would have with their switches on.
    pub fn module_instances_on(&self, route: &Route) -> Vec<Rc<Instance>> {
        self.roots_of(route).flat_map(|root| self.eval.descend(root, &route.calls)).collect()
    }

    /// The route's root, once for each of its deployments.
    pub fn roots_of(&self, route: &Route) -> impl Iterator<Item = Rc<Instance>> {
        self.workspace.deployments_of(route.root).iter().map(|deployment| self.eval.root(*deployment))
    }

    /// Whether the module instance belongs to a deployment that passes the test.
    pub fn is_in_deployment(&self, module_instance: &Instance, test: impl FnOnce(&Deployment) -> bool) -> bool {
        self.eval.deployment_of(module_instance).is_some_and(test)
    }

    /// The deployment of a module instance, as a message names it.
    pub fn describe(&self, module_instance: &Instance) -> String {
        let Some(deployment) = self.eval.deployment_of(module_instance) else { return "the module".to_owned() };
        let root = self.show_module(deployment.root);
        if deployment.is_stand_in() {
            return format!("the unseen callers of {root}");
        }
        if self.workspace.deployments_of(deployment.root).len() == 1 && !deployment.is_terragrunt {
            return if root == "." { "the root".to_owned() } else { root };
        }
        match (root.as_str(), &deployment.sources[..]) {
            (".", []) => "the defaults".to_owned(),
            (".", sources) => sources.join(" + "),
            (_, []) => root,
            (_, sources) => format!("{root} with {}", sources.join(" + ")),
        }
    }

    /// Whether a file may be added to that module.
    pub fn may_write_in(&self, module: ModuleId) -> bool {
        self.run.selection.modules.contains_key(&module) && !self.run.selection.unwritable.contains(&module)
    }

    /// Refuses if no engine with the feature may run this module. If older ones may too, it returns a note to say so.
    pub fn require_engine(&self, feature: &'static str, needed: &Version) -> Decided<Option<String>> {
        let judge = || self.engine_check(needed).judge(self.id, self.settings, feature);
        self.cache.engine_verdicts.borrow_mut().entry((feature, needed.clone())).or_insert_with(judge).clone()
    }

    /// Refuses if Terraform 0.11 may run this module. It reads nothing but the old syntax.
    pub fn require_modern_syntax(&self) -> Decided<()> {
        self.require_engine("this syntax", &Version::new(0, 12, 0)).map(drop)
    }

    /// Whether only an engine that still has `list()` and `map()` can run this module.
    pub fn runs_on_an_old_engine(&self) -> bool {
        // A newer engine gets past a call that fails within `try` or in a branch that is not taken.
        let always_fails = |ancestors: &[&Expr]| !ancestors.iter().any(|outer| outer.may_hide_an_error());
        *self.cache.runs_on_an_old_engine.get_or_init(|| {
            self.module.type_in_quotes().or_else(|| self.module.removed_function(always_fails)).is_some()
                || self.engine_check(&WITHOUT_OLD_SYNTAX).is_pinned_below(self.id)
        })
    }

    fn engine_check<'c>(&'c self, needed: &'c Version) -> EngineCheck<'c> {
        let Run { selection, show, memory, .. } = self.run;
        EngineCheck { workspace: self.workspace, selection, show, bounds: &memory.engine_bounds, needed }
    }

    /// Whether the whole of `block` may wait for `place`, which is then its own provisioner or feeds the module's input.
    pub fn would_close_cycle(&self, block: &BlockAddr, place: &Use<'_>) -> bool {
        if !block.is_module() {
            return place.owner().as_ref() == Some(block);
        }
        let mut known = self.cache.cycles.borrow_mut();
        let find = || self.dependencies.of_whole_module(self.routes, self.id, block);
        self.has_too_many_routes() || known.entry(block.clone()).or_insert_with(find).may_hold(place.attribute)
    }

    pub fn add_new_local(&self, name: &str) {
        self.new_locals.borrow_mut().insert(name.to_owned());
    }

    pub fn has_new_local(&self, name: &str) -> bool {
        self.new_locals.borrow().contains(name)
    }

    /// Whether this module is a root for which a state was given.
    pub fn has_state(&self) -> bool {
        *self.cache.has_state.get_or_init(|| {
            self.workspace.deployments_of(self.id).iter().any(|id| self.workspace.deployment(*id).state.is_some())
        })
    }

    /// Whether this module's callers are too many to follow. They may then pass anything, secrets too.
    pub fn has_too_many_routes(&self) -> bool {
        self.workspace.has_too_many_routes(self.id)
    }

    /// The tests of all modules that call this one, directly or not.
    pub fn callers_tests(&self) -> &[&'a Test] {
        self.cache.callers_tests.get_or_init(|| {
            self.workspace.ancestors(self.id).into_iter().flat_map(|id| &self.workspace.module(id).tests).collect()
        })
    }

    /// The imports of all modules that call this one, directly or not. Modules without any are left out.
    pub fn callers_imports(&self) -> &HashMap<ModuleId, Vec<Import<'a>>> {
        self.cache.callers_imports.get_or_init(|| {
            let mut by_module: HashMap<ModuleId, Vec<Import<'a>>> = HashMap::default();
            for caller in self.workspace.ancestors(self.id) {
                for file in &self.workspace.module(caller).files {
                    for target in file.body.blocks_of("import").filter_map(|import| import.body.attribute("to")) {
                        by_module.entry(caller).or_default().push((file, target));
                    }
                }
            }
            by_module
        })
    }
}
