//! Whether the engine that runs a module can have a feature.

use super::Context;
use crate::change::{Code, Decided, Refusal};
use crate::model::module::{Module, VersionFit};
use crate::model::workspace::ModuleId;
use foldhash::{HashMap, HashSet};
use semver::Version;
use std::cell::RefCell;

/// The first engine without `list()`, `map()` and types in quotes.
const WITHOUT_OLD_SYNTAX: Version = Version::new(0, 15, 0);

/// What keeps the engine below a version, in one module and in all that a root loads. The reason starts in mid-sentence.
#[derive(Default)]
pub struct EngineBounds {
    in_module: Memo,
    in_tree: Memo,
}

type Memo = RefCell<HashMap<(ModuleId, Version), Option<Refusal>>>;

/// Refuses if an engine with the feature is ruled out, and gives a note if older ones are merely allowed.
pub fn judge(cx: &Context<'_>, feature: &str, needed: &Version) -> Decided<Option<String>> {
    let need = format!("engine {}.{} is needed for {feature}", needed.major, needed.minor);
    if let Some(oldest) = cx.settings.oldest_engine.as_ref().filter(|oldest| *oldest < needed) {
        let why = format!("{need}, and the result must run on {oldest}");
        return Err(Refusal::new(
            Code::EngineTooOld,
            why,
            "upgrade the engine first, then raise `--terraform-version`",
        ));
    }
    let (workspace, bounds) = (cx.workspace, &cx.run.engine_bounds);
    let own_and_above: Vec<ModuleId> = [cx.id].into_iter().chain(workspace.ancestors(cx.id)).collect();
    let mut roots = own_and_above.iter().filter(|id| workspace.callers(**id).is_empty());
    let bound = own_and_above.iter().find_map(|id| bounds.in_module(cx, *id, needed));
    if let Some(bound) = bound.or_else(|| roots.find_map(|root| bounds.in_tree(cx, *root, needed))) {
        return Err(Refusal { why: format!("{need}, {}", bound.why), ..bound });
    }
    let allows_older = cx.module.version_fit(needed).filter(|(floor, ..)| *floor == VersionFit::Lower);
    Ok(allows_older.map(|(_, text, _)| format!("{need}; raise `required_version = \"{text}\"` to say so")))
}

impl EngineBounds {
    fn in_module(&self, cx: &Context<'_>, id: ModuleId, needed: &Version) -> Option<Refusal> {
        let module = cx.workspace.module(id);
        // A version file says nothing about a module that is only called.
        let is_run_here = !cx.workspace.deployments_of(id).is_empty();
        let find = || {
            let pinned = if is_run_here { by_version_file(cx, module, needed) } else { None };
            by_required_version(module, needed).or(pinned).or_else(|| by_old_syntax(module, needed))
        };
        self.in_module.borrow_mut().entry((id, needed.clone())).or_insert_with(find).clone()
    }

    /// One engine runs the root and all that it calls.
    fn in_tree(&self, cx: &Context<'_>, root: ModuleId, needed: &Version) -> Option<Refusal> {
        let find = || {
            let (mut open, mut seen) = (vec![root], HashSet::from_iter([root]));
            while let Some(id) = open.pop() {
                if let Some(bound) = self.in_module(cx, id, needed) {
                    return Some(bound);
                }
                open.extend(cx.workspace.callees(id).filter(|callee| seen.insert(*callee)));
            }
            None
        };
        self.in_tree.borrow_mut().entry((root, needed.clone())).or_insert_with(find).clone()
    }
}

fn by_required_version(module: &Module, needed: &Version) -> Option<Refusal> {
    let (VersionFit::RulesOut, text, span) = module.version_fit(needed)? else { return None };
    let why = format!("which `required_version = \"{text}\"` rules out");
    Some(Refusal::new(Code::EngineTooOld, why, "upgrade the engine and raise `required_version` first").at(span))
}

fn by_version_file(cx: &Context<'_>, module: &Module, needed: &Version) -> Option<Refusal> {
    let file = module.version_files.iter().find(|file| module.is_held_below(file, needed))?;
    let shown = (cx.run.show)(&file.path);
    let why = format!("and {shown} asks for {}", file.version);
    Some(Refusal::new(Code::EngineTooOld, why, format!("upgrade the engine and raise the version in {shown} first")))
}

fn by_old_syntax(module: &Module, needed: &Version) -> Option<Refusal> {
    if *needed < WITHOUT_OLD_SYNTAX {
        return None;
    }
    let (what, span) = module.old_syntax()?;
    let why = format!("and no such engine can load this configuration, which uses {what}");
    let next = "write `tolist([…])`, `tomap({…})` and types without quotes, and upgrade the engine first";
    Some(Refusal::new(Code::EngineTooOld, why, next).at(span))
}
