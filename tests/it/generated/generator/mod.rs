//! Valid configurations from seeds. They need no provider, and a seed gives the same tree on any machine.
//!
//! The tree depends on the order in which random numbers are drawn, so moving a draw changes what every seed gives.

mod calls;
mod derive;
mod draft;
mod edits;
mod family;
mod hcl;
mod in_step;
mod items;
mod layout;
mod lists;
mod patterns;
mod random;
mod references;
mod switches;
mod unseen;

use crate::support::Project;
use draft::{Call, Draft, Module};
pub use edits::{EditableList, ItemEdit};
use hcl::Block;
pub use items::composed;
pub use layout::Source;
use layout::Style;
pub use lists::Lineage;
pub use patterns::Pattern;
pub use random::Random;
use std::collections::BTreeMap;
pub use unseen::{Difference, UnseenDeployment};

/// A variable file for the engine, under a name that `fix` does not take for one.
pub const PIPELINE_FILE: &str = "pipeline.txt";

/// A generated repository, with what the tests need to know about it.
pub struct Estate {
    pub seed: u64,
    pub options: Options,
    pub sources: BTreeMap<String, Source>,
    data_files: BTreeMap<String, String>,
    pub deployments: Vec<Deployment>,
    /// The text of `PIPELINE_FILE`, which every deployment gets. It may be empty.
    pub pipeline_inputs: String,
    /// Deployments that `fix` is not shown. It is empty if a deployment can change no list and no count.
    pub unseen: Vec<UnseenDeployment>,
    /// The root's outputs.
    pub outputs: Vec<Output>,
    pub list_blocks: Vec<ListBlock>,
    /// Each list as it is written down.
    pub editable_lists: Vec<EditableList>,
}

/// How `fix` is to be run.
#[derive(Clone, Copy)]
pub struct Options {
    pub pins_positions: bool,
    pub writes_scripts: bool,
    pub reads_state: bool,
}

pub struct Deployment {
    pub name: &'static str,
    pub variable_file: String,
    /// Each variable with its value, as HCL.
    pub inputs: Vec<(String, String)>,
}

pub struct Output {
    pub name: String,
    pub is_sensitive: bool,
}

/// A block whose instances are addressed by their position in a list.
pub struct ListBlock {
    /// Empty for the root, and otherwise with a final slash.
    pub folder: String,
    pub address: String,
    /// The keys by position for each deployment or module instance, where the manual leaves no choice of key.
    pub keys: Option<Vec<Vec<String>>>,
    pub is_always_deployed: bool,
    /// Its module has exactly one instance.
    pub is_deployed_once: bool,
    /// The position of its list among the editable ones.
    pub source: usize,
    pub lineage: Lineage,
    pub pattern: Option<Pattern>,
}

impl Output {
    fn block(&self, value: &str) -> Block {
        let block = Block::named("output", &self.name).with("value", value);
        if self.is_sensitive { block.with("sensitive", "true") } else { block }
    }
}

impl Deployment {
    pub fn assignments(&self) -> String {
        self.inputs.iter().map(|(name, value)| format!("{name} = {value}\n")).collect()
    }
}

impl Estate {
    pub fn new(seed: u64) -> Self {
        Self::in_style(seed, None)
    }

    /// The same tree with no comments in its lists, so that they can be found and edited.
    pub fn tidy(seed: u64) -> Self {
        Self::in_style(seed, Some(Style::Tidy))
    }

    fn in_style(seed: u64, style: Option<Style>) -> Self {
        let random = Random::new(seed);
        let mut draft = empty_draft(&random, Pattern::of_seed(seed));
        if draft.deployments.len() > 1 {
            // A required variable keeps the bare defaults from being one more deployment.
            let names: Vec<String> = draft.deployments.iter().map(|deployment| hcl::quoted(deployment.name)).collect();
            draft.input("stage", Block::default().with("type", "string"), &names);
        }
        let depth = draft.modules.len() - 1;
        match Pattern::of_seed(seed) {
            Some(pattern) => draft.pattern(depth, pattern),
            None => draft.family(depth),
        }
        if random.percent(35) {
            draft.family(random.below(depth + 1));
        }
        if random.percent(20) {
            draft.lists_in_step(random.below(depth + 1));
        }
        if random.percent(30) {
            draft.switched_block(random.below(depth + 1));
        }
        for level in (1..=depth).rev() {
            draft.call(level);
        }

        // These draw from a sequence of their own, so that they leave the tree as it is.
        let mut unseen = unseen::deployments(
            &Random::new(!seed),
            &draft.deployments[0],
            &draft.changeable_lists,
            &draft.input_switches,
        );
        unseen.append(&mut draft.other_deployments);
        let pipeline_inputs = std::mem::take(&mut draft.pipeline_inputs);
        let Draft { options, code, mut data_files, deployments, mut modules, list_blocks, editable_lists, .. } = draft;
        for deployment in &deployments {
            if !deployment.inputs.is_empty() {
                data_files.insert(deployment.variable_file.clone(), deployment.assignments());
            }
        }
        if !pipeline_inputs.is_empty() {
            data_files.insert(PIPELINE_FILE.to_owned(), pipeline_inputs.clone());
        }
        let style = style.unwrap_or(if random.percent(60) { Style::Noisy } else { Style::Tidy });
        let sources = code
            .into_iter()
            .map(|(name, blocks)| (name, layout::print(&blocks, &random, style, &draft.variables_with_ids)))
            .collect();
        Self {
            seed,
            options,
            sources,
            data_files,
            deployments,
            pipeline_inputs,
            unseen,
            outputs: modules.swap_remove(0).outputs,
            list_blocks,
            editable_lists,
        }
    }

    /// Its folder among others, with a final slash.
    pub fn folder(&self) -> String {
        format!("seed{}/", self.seed)
    }

    pub fn write_to(&self, project: &Project, folder: &str) {
        for (name, source) in &self.sources {
            project.write(&format!("{folder}{name}"), &source.text);
        }
        for (name, text) in &self.data_files {
            project.write(&format!("{folder}{name}"), text);
        }
    }
}

fn empty_draft(random: &Random, pattern: Option<Pattern>) -> Draft<'_> {
    let plain = Options { pins_positions: false, writes_scripts: false, reads_state: false };
    let mut options = random.weighted(&[
        (22, plain),
        (1, Options { writes_scripts: true, ..plain }),
        (2, Options { reads_state: true, ..plain }),
    ]);
    options.pins_positions = random.percent(20);
    let deployment = |name, variable_file| Deployment { name, variable_file, inputs: Vec::new() };
    let deployments = if !options.reads_state && random.percent(if options.writes_scripts { 60 } else { 20 }) {
        let folder = random.pick(&["", "env/"]);
        ["dev", "prod"].map(|name| deployment(name, format!("{folder}{name}.tfvars"))).into()
    } else {
        vec![deployment("default", random.pick(&["terraform.tfvars", "inputs.auto.tfvars"]).to_owned())]
    };
    let module = |call| Module { call, arguments: Vec::new(), outputs: Vec::new() };
    let mut modules = vec![module(Call::Once)];
    let depth = random.weighted(&[(10, 0), (6, 1), (3, 2), (1, 3)]);
    let depth = match pattern {
        Some(Pattern::IdsFromAnInput) => depth.max(1),
        Some(Pattern::DataOverAnUnknown) => 0,
        _ => depth,
    };
    for _ in 0..depth {
        let calls = [Call::Twice, Call::CountOfTwo, Call::ForEachOfTwo, Call::Switched, Call::OverList, Call::OverList];
        modules.push(module(if random.percent(45) { Call::Once } else { random.pick(&calls) }));
    }
    Draft {
        random,
        options,
        has_secrets: random.percent(12),
        variables_with_ids: Vec::new(),
        modules,
        deployments,
        code: BTreeMap::new(),
        data_files: BTreeMap::new(),
        list_blocks: Vec::new(),
        editable_lists: Vec::new(),
        changeable_lists: Vec::new(),
        input_switches: Vec::new(),
        other_deployments: Vec::new(),
        pipeline_inputs: String::new(),
        names_given: 0,
    }
}
