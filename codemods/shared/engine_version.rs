//! Whether the engine that runs a module can have a feature.

use crate::change::{Code, Decided, Refusal};
use crate::model::module::{Module, VersionFit};
use crate::model::settings::{Selection, Settings};
use crate::model::workspace::{ModuleId, Workspace};
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::cell::RefCell;
use std::path::Path;

/// The first engine without `list()`, `map()` and types in quotes.
pub const WITHOUT_OLD_SYNTAX: Version = Version::new(0, 15, 0);

/// What was found to keep the engine below a version. Each reason is the second half of a sentence.
#[derive(Default)]
pub struct EngineBounds {
    in_module: Memo,
    /// In a root and in all that it calls.
    in_tree: Memo,
}

type Memo = RefCell<HashMap<(ModuleId, Version), Option<Refusal>>>;

pub struct EngineCheck<'c> {
    pub workspace: &'c Workspace,
    pub selection: &'c Selection,
    pub show: &'c dyn Fn(&Path) -> String,
    pub bounds: &'c EngineBounds,
    pub needed: &'c Version,
}

impl EngineCheck<'_> {
    /// Refuses if no engine with the feature may run the module. If older ones may too, it returns a note to say so.
    pub fn judge(&self, module: ModuleId, settings: &Settings, feature: &str) -> Decided<Option<String>> {
        let need = format!("engine {}.{} is needed for {feature}", self.needed.major, self.needed.minor);
        if let Some(oldest) = settings.oldest_engine.as_ref().filter(|oldest| *oldest < self.needed) {
            let why = format!("{need}, and the result must run on {oldest}");
            let next = "upgrade the engine first, then raise `--terraform-version`";
            return Err(Refusal::new(Code::EngineTooOld, why, next));
        }
        let own_and_callers: Vec<ModuleId> = [module].into_iter().chain(self.workspace.ancestors(module)).collect();
        let mut roots = own_and_callers.iter().filter(|id| self.workspace.callers(**id).is_empty());
        let bound = own_and_callers.iter().find_map(|id| self.bound_in_module(*id));
        if let Some(bound) = bound.or_else(|| roots.find_map(|root| self.bound_in_tree(*root))) {
            return Err(Refusal { why: format!("{need}, {}", bound.why), ..bound });
        }
        Ok(match self.workspace.module(module).version_fit(self.needed) {
            Some((VersionFit::Lower, text, _)) => {
                Some(format!("{need}; raise `required_version = \"{text}\"` to say so"))
            }
            _ => None,
        })
    }

    fn bound_in_module(&self, id: ModuleId) -> Option<Refusal> {
        let module = self.workspace.module(id);
        // A version file says nothing about a module that is only called.
        let is_run_here = !self.workspace.deployments_of(id).is_empty();
        let find = || {
            let pinned = if is_run_here { self.by_version_file(module) } else { None };
            by_required_version(module, self.needed).or(pinned).or_else(|| self.by_old_syntax(id))
        };
        self.bounds.in_module.borrow_mut().entry((id, self.needed.clone())).or_insert_with(find).clone()
    }

    /// One engine runs the root and all that it calls.
    fn bound_in_tree(&self, root: ModuleId) -> Option<Refusal> {
        let find = || {
            let (mut open, mut seen) = (vec![root], HashSet::from_iter([root]));
            while let Some(id) = open.pop() {
                if let Some(bound) = self.bound_in_module(id) {
                    return Some(bound);
                }
                open.extend(self.workspace.callees(id).filter(|callee| seen.insert(*callee)));
            }
            None
        };
        self.bounds.in_tree.borrow_mut().entry((root, self.needed.clone())).or_insert_with(find).clone()
    }

    /// Old syntax that this very run replaces does not count.
    fn by_old_syntax(&self, id: ModuleId) -> Option<Refusal> {
        if *self.needed < WITHOUT_OLD_SYNTAX {
            return None;
        }
        let module = self.workspace.module(id);
        let runs = |codemod| self.selection.modules.get(&id).is_some_and(|own| own.codemods.contains(&codemod));
        let quoted = if runs("legacy-quotes") { None } else { module.type_in_quotes() };
        let called = || if runs("legacy-functions") { None } else { module.removed_function(|_| true) };
        let (what, span) = quoted.or_else(called)?;
        let why = format!("and no such engine can load this configuration, which uses {what}");
        let next = "run `tfcodemod fix --only legacy-syntax`, and upgrade the engine first";
        Some(Refusal::new(Code::EngineTooOld, why, next).at(span))
    }

    /// Whether `required_version` or a version file keeps the module's own engine below the version.
    pub fn is_pinned_below(&self, id: ModuleId) -> bool {
        let is_pinned = |id: ModuleId| {
            let module = self.workspace.module(id);
            by_required_version(module, self.needed).or_else(|| self.by_version_file(module)).is_some()
        };
        is_pinned(id) || self.workspace.ancestors(id).into_iter().any(is_pinned)
    }

    fn by_version_file(&self, module: &Module) -> Option<Refusal> {
        let file = module.version_files.iter().find(|file| module.is_held_below(file, self.needed))?;
        let shown = (self.show)(&file.path);
        let why = format!("and {shown} asks for {}", file.version);
        Some(Refusal::new(
            Code::EngineTooOld,
            why,
            format!("upgrade the engine and raise the version in {shown} first"),
        ))
    }
}

fn by_required_version(module: &Module, needed: &Version) -> Option<Refusal> {
    let (VersionFit::RulesOut, text, span) = module.version_fit(needed)? else { return None };
    let why = format!("which `required_version = \"{text}\"` rules out");
    Some(Refusal::new(Code::EngineTooOld, why, "upgrade the engine and raise `required_version` first").at(span))
}
