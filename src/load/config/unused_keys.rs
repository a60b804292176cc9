//! Keys in a `.tfcodemod.toml` that name no block. One file may serve many branches, so that is only a warning.

use super::find::Configs;
use crate::base::source::Problem;
use crate::load::conventions::CONFIG_FILE;
use crate::model::settings::Target;
use crate::model::workspace::Workspace;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

/// Collects over all batches which keys have a block.
pub struct UnusedKeys<'c>(Vec<ConfiguredKey<'c>>);

struct ConfiguredKey<'c> {
    dir: &'c Path,
    target: &'c Target,
    has_a_block: AtomicBool,
}

impl<'c> UnusedKeys<'c> {
    /// `sees_all_of` says whether the run reads every block below a folder. If not, the block may lie in the rest.
    pub fn new(configs: &'c Configs, sees_all_of: impl Fn(&Path) -> bool) -> Self {
        let mut keys = Vec::new();
        for (dir, config) in configs.iter().filter(|(dir, config)| !config.keys.is_empty() && sees_all_of(dir)) {
            keys.extend(config.keys.iter().map(|key| ConfiguredKey {
                dir,
                target: &key.target,
                has_a_block: false.into(),
            }));
        }
        Self(keys)
    }

    pub fn look_in(&self, workspace: &Workspace) {
        for key in self.0.iter().filter(|key| !key.has_a_block.load(Ordering::Relaxed)) {
            let has_the_block = |id| {
                let module = workspace.module(id);
                let is_named = |block| key.target.ends_in(block) && key.target.names(&workspace.routes(id), block);
                // The block may be declared in a file that does not parse.
                module.dir.starts_with(key.dir)
                    && (!module.problems.is_empty()
                        || module.blocks().any(|(block, decl)| is_named(block) && decl.is_repeated()))
            };
            if workspace.ids().any(has_the_block) {
                key.has_a_block.store(true, Ordering::Relaxed);
            }
        }
    }

    pub fn warnings(&self) -> Vec<Problem> {
        let warning = |key: &ConfiguredKey<'_>| {
            let message = format!(
                "the key for `{}` names no block with `count` or `for_each`; mend the address, or delete the entry",
                key.target
            );
            Problem::new(key.dir.join(CONFIG_FILE), message)
        };
        self.0.iter().filter(|key| !key.has_a_block.load(Ordering::Relaxed)).map(warning).collect()
    }
}
