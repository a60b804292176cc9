//! Which roots the inputs on the command line are meant for.

use super::classifier::RootClassifier;
use super::overrides::{Overrides, StateFile};
use crate::base::address::BlockAddr;
use crate::base::source::Problem;
use crate::model::workspace::ModuleId;
use std::collections::BTreeSet;

pub struct Recipients<'a> {
    classifier: &'a RootClassifier<'a>,
    /// The root of `--state`.
    state_root: Option<ModuleId>,
    /// The selected roots of which `--var` or `--var-file` sets a variable.
    fitting_roots: BTreeSet<ModuleId>,
    /// The innermost of those that holds a `--var-file`.
    holder_of_a_file: Option<ModuleId>,
}

impl<'a> Recipients<'a> {
    pub fn new(classifier: &'a RootClassifier<'a>) -> Result<Self, Problem> {
        let (workspace, overrides) = (classifier.workspace, &classifier.inputs.overrides);
        let state_root = overrides.state.map(|file| root_of_state(classifier, file)).transpose()?;
        let fits = |id: &ModuleId| {
            overrides.sets_a_variable_of(workspace.module(*id))
                && classifier.is_selected(*id)
                && classifier.is_root(*id)
        };
        let fitting_roots: BTreeSet<ModuleId> = workspace.ids().filter(fits).collect();
        let holds_a_file = |id: &ModuleId| overrides.files().any(|file| file.path.starts_with(classifier.dir(*id)));
        let holder_of_a_file = fitting_roots
            .iter()
            .copied()
            .filter(holds_a_file)
            .max_by_key(|id| classifier.dir(*id).components().count());
        Ok(Self { classifier, state_root, fitting_roots, holder_of_a_file })
    }

    /// What the command line says about this module.
    pub fn overrides_for(&self, id: ModuleId) -> Result<Overrides<'a>, Problem> {
        let all = self.classifier.inputs.overrides;
        let inputs = self.classifier.inputs;
        if inputs.migration.is_some() {
            return Ok(if inputs.is_planned_in(self.classifier.dir(id)) { all } else { Overrides::default() });
        }
        let takes_the_variables = self.classifier.is_selected(id) && self.takes_the_variables(id)?;
        if self.state_root == Some(id) {
            Ok(all)
        } else if takes_the_variables {
            Ok(Overrides { state: None, ..all })
        } else {
            Ok(Overrides::default())
        }
    }

    /// Whether `--var` and `--var-file` are meant for this root.
    fn takes_the_variables(&self, id: ModuleId) -> Result<bool, Problem> {
        // A file that lies in one root is not for the others.
        if let Some(holder) = self.holder_of_a_file {
            return Ok(holder == id);
        }
        if self.fitting_roots.len() > 1 && self.fitting_roots.contains(&id) {
            let overrides = &self.classifier.inputs.overrides;
            let automatic = self.classifier.index.var_files.of(self.classifier.dir(id)).automatic;
            if let Some(file) = automatic.iter().find(|file| file.names.iter().any(|name| overrides.sets(name))) {
                return Err(Problem::new(
                    &file.path,
                    "`--var` or `--var-file` would override this, and fits other roots too; name one root as the path",
                ));
            }
        }
        Ok(true)
    }
}

/// How well a state fits a root. An earlier field weighs more than all later ones.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    declares_some_block: bool,
    is_selected: bool,
    declared_blocks: usize,
    holds_the_file: bool,
}

/// The root that declares most of what the state holds.
fn root_of_state(classifier: &RootClassifier<'_>, file: &StateFile) -> Result<ModuleId, Problem> {
    let held: BTreeSet<&BlockAddr> =
        file.state.instances.keys().filter_map(|address| address.blocks().next()).collect();
    let fit_of = |id: ModuleId| {
        let module = classifier.workspace.module(id);
        let moved = module.moved();
        let is_moved = |block: &BlockAddr| moved.iter().any(|(own, _)| own.from.blocks().next() == Some(block));
        let declared_blocks = held.iter().filter(|block| module.block(block).is_some() || is_moved(block)).count();
        Fit {
            declares_some_block: declared_blocks > 0,
            is_selected: classifier.is_selected(id),
            declared_blocks,
            holds_the_file: file.path.starts_with(&module.dir),
        }
    };
    let is_deployed = |id: &ModuleId| classifier.is_root(*id) || classifier.is_deployed_by_terragrunt(*id);
    let mut roots: Vec<(ModuleId, Fit)> =
        classifier.workspace.ids().filter(is_deployed).map(|id| (id, fit_of(id))).collect();
    let best = roots.iter().map(|(_, fit)| *fit).max();
    roots.retain(|(_, fit)| Some(*fit) == best);
    match roots[..] {
        [(only, fit)] if held.is_empty() || fit.declares_some_block => Ok(only),
        [(first, fit), (second, _), ..] if fit.declares_some_block => {
            let [first, second] = [first, second].map(|id| classifier.inputs.show(classifier.dir(id)));
            let message = format!(
                "this state fits both {first} and {second}; name one root as the path, \
                 or give each deployment its `state` in `.tfcodemod.toml`"
            );
            Err(Problem::new(&file.path, message))
        }
        _ => Err(Problem::new(
            &file.path,
            "this state holds nothing that a root here declares; export it in the root that you are converting",
        )),
    }
}
