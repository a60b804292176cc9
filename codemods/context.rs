//! What a codemod sees of one module, and what it may change.

use super::Renamings;
use super::engine_version::{self, EngineBounds};
use super::rekey::{Distrusted, MoveCount};
use crate::base::address::BlockAddr;
use crate::base::source::{FileId, Span};
use crate::change::{Change, Code, Decided, Finding, Refusal, Subject};
use crate::edit::{Edit, Removed};
use crate::instance::{Evaluator, Instance};
use crate::model::module::{ConfigFile, Module, Test};
use crate::model::references::{Dependencies, Inputs, Use, Uses};
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::{ModuleId, Route, Workspace};
use crate::moves::is_guard_file;
use crate::syntax::Attribute;
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::cell::{OnceCell, RefCell};
use std::path::Path;
use std::rc::Rc;

/// A change that must not be planned again.
#[derive(Clone, Debug)]
pub enum Veto {
    Declined,
    Refused(Refusal),
}

/// What the modules of one group share.
pub struct Run<'a> {
    pub eval: Evaluator<'a>,
    /// For what is only reported.
    pub aside: Evaluator<'a>,
    /// With those of changes that were tried and given up.
    pub move_count: MoveCount,
    pub selection: &'a Selection,
    pub vetoes: &'a HashMap<Span, Veto>,
    /// For `moves`, which pairs a state with keys that are already written.
    pub is_pairing: bool,
    pub renamings: RefCell<Renamings>,
    pub distrusted: RefCell<Distrusted>,
    pub engine_bounds: EngineBounds,
    /// How a path reads in a message.
    pub show: &'a (dyn Fn(&Path) -> String + Sync),
}

#[derive(Default)]
pub struct Outcome {
    pub changes: Vec<Change>,
    pub refusals: Vec<Finding>,
    /// Blocks that an ignore comment or `--target` keeps us from.
    pub passed_over: Vec<Subject>,
}

impl Outcome {
    pub fn record(&mut self, subject: &Subject, decision: Decided<Change>) {
        match decision {
            Ok(change) => self.changes.push(change),
            Err(refusal) => self.refusals.push(subject.refused(refusal)),
        }
    }

    /// What has been changed or refused so far.
    pub fn judged(&self) -> HashSet<Span> {
        let findings = self.changes.iter().flat_map(|change| &change.findings).chain(&self.refusals);
        findings.map(|finding| finding.subject.span).collect()
    }

    /// The text that the changes planned so far do away with.
    pub fn removed(&self) -> Removed {
        Removed::by(self.changes.iter().flat_map(|change| &change.edits))
    }

    pub fn withdraw_changes(&mut self, refusal: &Refusal) {
        let findings = self.changes.drain(..).flat_map(|change| change.findings);
        self.refusals.extend(findings.map(|finding| finding.subject.refused(refusal.clone())));
    }
}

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
    pub routes: &'a [Route],
    sites: OnceCell<Vec<Rc<Instance>>>,
    dependencies: Dependencies<'a>,
    module_inputs: RefCell<HashMap<BlockAddr, Inputs>>,
    engine_verdicts: RefCell<HashMap<Feature, Decided<Option<String>>>>,
    has_state: OnceCell<bool>,
    new_locals: RefCell<HashSet<String>>,
    imports: OnceCell<HashMap<ModuleId, Vec<Import<'a>>>>,
    callers_tests: OnceCell<Vec<&'a Test>>,
    guard_files: Vec<FileId>,
}

impl<'a> Context<'a> {
    pub fn new(run: &'a Run<'a>, id: ModuleId, settings: &'a Settings, routes: &'a [Route]) -> Self {
        let workspace = run.eval.workspace;
        let module = workspace.module(id);
        let uses = Uses::new(module);
        Self {
            run,
            eval: &run.eval,
            workspace,
            id,
            module,
            settings,
            uses,
            routes,
            sites: OnceCell::new(),
            dependencies: Dependencies::new(workspace),
            module_inputs: RefCell::default(),
            engine_verdicts: RefCell::default(),
            has_state: OnceCell::new(),
            new_locals: RefCell::default(),
            imports: OnceCell::new(),
            callers_tests: OnceCell::new(),
            guard_files: module.files.iter().filter(|file| is_guard_file(file)).map(|file| file.source.id).collect(),
        }
    }

    pub fn subject(&self, codemod: &'static str, block: &BlockAddr, span: Span) -> Subject {
        Subject { codemod, module: self.id, block: block.clone(), span }
    }

    pub fn text(&self, span: Span) -> &'a str {
        self.workspace.sources.slice(span)
    }

    /// A list's source text on one line, for a message. Literals stay out, since they may be secrets.
    pub fn quote_list(&self, span: Span) -> String {
        let text = self.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
        if text.len() > 70 || text.contains(['"', '<']) || text.contains("sensitive") {
            "the list".to_owned()
        } else {
            format!("`{text}`")
        }
    }

    /// This module's instances in every deployment, with one that is switched off where a route has none.
    pub fn sites(&self) -> &[Rc<Instance>] {
        let on = |route: &Route, root: Rc<Instance>| match self.eval.descend(Rc::clone(&root), &route.calls) {
            sites if sites.is_empty() => Vec::from_iter(self.eval.descend_idle(root, &route.calls)),
            sites => sites,
        };
        let all = || self.routes.iter().flat_map(|route| self.roots_of(route).flat_map(move |root| on(route, root)));
        self.sites.get_or_init(|| all().collect())
    }

    /// Only those that have an address, or would have with their switches on.
    pub fn sites_on(&self, route: &Route) -> Vec<Rc<Instance>> {
        self.roots_of(route).flat_map(|root| self.eval.descend(root, &route.calls)).collect()
    }

    pub fn roots_of(&self, route: &Route) -> impl Iterator<Item = Rc<Instance>> {
        self.workspace.deployments_of(route.root).iter().map(|deployment| self.eval.root(*deployment))
    }

    /// A deployment as a message names it.
    pub fn describe(&self, instance: &Instance) -> String {
        let Some(deployment) = self.eval.deployment_of(instance) else { return "the module".to_owned() };
        let root = (self.run.show)(&self.workspace.module(deployment.root).dir);
        let is_the_only_one = self.workspace.deployments_of(deployment.root).len() == 1 && !deployment.is_terragrunt;
        match (root.as_str(), deployment.sources.is_empty()) {
            _ if deployment.is_stand_in() => format!("the unseen callers of {root}"),
            (".", _) if is_the_only_one => "the root".to_owned(),
            _ if is_the_only_one => root,
            (".", true) => "the defaults".to_owned(),
            (".", false) => deployment.sources.join(" + "),
            (_, true) => root,
            (_, false) => format!("{root} with {}", deployment.sources.join(" + ")),
        }
    }

    /// Any word but a codemod's name is a remark, so a misspelt name ignores too much and not too little.
    pub fn is_ignored(&self, codemod: &str, span: Span) -> bool {
        self.module.ignore_comments(span).any(|words| {
            let mut names = words.iter().take_while(|word| super::named(word).is_some()).peekable();
            names.peek().is_none() || names.any(|name| name == codemod)
        })
    }

    pub fn is_targeted(&self, block: &BlockAddr) -> bool {
        self.settings.targets.is_empty() || self.settings.targets.iter().any(|target| target.covers(self.routes, block))
    }

    /// Whether the user wants to hear of this, leaving `--target` aside.
    pub fn is_wanted(&self, subject: &Subject) -> bool {
        let block_is_ignored = self
            .module
            .block(&subject.block)
            .and_then(|decl| decl.span())
            .is_some_and(|span| self.is_ignored(subject.codemod, span));
        !block_is_ignored
            && !self.is_ignored(subject.codemod, subject.span)
            && !self.run.selection.excluded.contains(&subject.span.file)
            && !self.guard_files.contains(&subject.span.file)
            && !matches!(self.run.vetoes.get(&subject.span), Some(Veto::Declined))
    }

    /// Whether a file may be added to that module.
    pub fn may_write_in(&self, module: ModuleId) -> bool {
        self.run.selection.modules.contains_key(&module) && !self.run.selection.unwritable.contains(&module)
    }

    /// Refuses edits that would touch what is not ours to touch.
    pub fn permit(&self, subject: &Subject, edits: &[Edit]) -> Decided<()> {
        if let Some(Veto::Refused(refusal)) = self.run.vetoes.get(&subject.span) {
            return Err(refusal.clone());
        }
        for &Edit { span, .. } in edits {
            let selection = self.run.selection;
            let path = self.workspace.sources.get(span.file).map(|file| file.path.as_path());
            let is_selected =
                self.workspace.holders(span.file).iter().any(|holder| selection.modules.contains_key(holder));
            if let Some(path) = path.filter(|_| {
                !is_selected || selection.outside.contains(&span.file) || selection.excluded.contains(&span.file)
            }) {
                let folder = (self.run.show)(path.parent().unwrap_or(path));
                let why =
                    format!("{} would change, and it is excluded or outside the paths given", (self.run.show)(path));
                return Err(Refusal::new(
                    Code::OutsidePaths,
                    why,
                    format!("add {folder} to the paths, and do not exclude that file"),
                )
                .at(span));
            }
            if self.is_ignored(subject.codemod, span) {
                let next = "remove that `tfcodemod:ignore` comment, or ignore this block too";
                return Err(Refusal::new(
                    Code::FixedReference,
                    "text under an ignore comment would have to change",
                    next,
                )
                .at(span));
            }
        }
        Ok(())
    }

    /// Refuses if an engine with the feature is ruled out, and gives a note if older ones are merely allowed.
    pub fn require_engine(&self, feature: &'static str, needed: &Version) -> Decided<Option<String>> {
        let mut known = self.engine_verdicts.borrow_mut();
        known.entry((feature, needed.clone())).or_insert_with(|| engine_version::judge(self, feature, needed)).clone()
    }

    /// Whether `place` may be something that the whole of `call` waits for: its own provisioner, or a module's input.
    pub fn would_close_cycle(&self, call: &BlockAddr, place: &Use<'_>) -> bool {
        if !call.is_module() {
            return place.owner().as_ref() == Some(call);
        }
        let mut known = self.module_inputs.borrow_mut();
        let find = || self.dependencies.of_whole_module(self.routes, self.id, call);
        self.has_too_many_routes() || known.entry(call.clone()).or_insert_with(find).may_hold(place.attribute)
    }

    pub fn add_new_local(&self, name: &str) {
        self.new_locals.borrow_mut().insert(name.to_owned());
    }

    pub fn has_new_local(&self, name: &str) -> bool {
        self.new_locals.borrow().contains(name)
    }

    /// Whether it is a root for which a state was given.
    pub fn has_state(&self) -> bool {
        *self.has_state.get_or_init(|| {
            self.workspace.deployments_of(self.id).iter().any(|id| self.workspace.deployment(*id).state.is_some())
        })
    }

    /// Whether its callers are too many to follow, so that they may pass anything, secrets too.
    pub fn has_too_many_routes(&self) -> bool {
        self.workspace.has_too_many_routes(self.id)
    }

    pub fn callers_tests(&self) -> &[&'a Test] {
        let above = || self.workspace.ancestors(self.id).into_iter().flat_map(|id| &self.workspace.module(id).tests);
        self.callers_tests.get_or_init(|| above().collect())
    }

    /// Those of the modules above this one that have any.
    pub fn callers_imports(&self) -> &HashMap<ModuleId, Vec<Import<'a>>> {
        let in_file = |file: &'a ConfigFile| {
            file.body.blocks_of("import").filter_map(move |import| Some((file, import.body.attribute("to")?)))
        };
        let of = |id: ModuleId| (id, self.workspace.module(id).files.iter().flat_map(in_file).collect::<Vec<_>>());
        let all = || self.workspace.ancestors(self.id).into_iter().map(of);
        self.imports.get_or_init(|| all().filter(|(_, imports)| !imports.is_empty()).collect())
    }
}
