//! A configuration while it is being generated: a chain of modules, of which level 0 is the root.

use super::edits::EditableList;
use super::hcl::Block;
use super::random::Random;
use super::unseen::{ChangeableList, Difference, UnseenDeployment};
use super::{Deployment, ListBlock, Options, Output};
use std::collections::BTreeMap;

const EMPTY_STATE: &str = r#"{"version":4,"terraform_version":"1.0.0","serial":1,"lineage":"x","outputs":{}}"#;

/// How a module is called by the one above it.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    Once,
    Twice,
    CountOfTwo,
    ForEachOfTwo,
    Switched,
    OverList,
}

/// What an expression reads from instances.
#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    /// Ids and keys, which are never sensitive.
    Ids,
    /// What the instances were given, which may hold a secret.
    Values,
}

/// A module's argument in its first and its second instance.
pub struct Argument {
    pub name: String,
    pub values: [String; 2],
}

pub struct Module {
    pub call: Call,
    pub arguments: Vec<Argument>,
    pub outputs: Vec<Output>,
}

pub struct Draft<'a> {
    pub random: &'a Random,
    pub options: Options,
    pub has_secrets: bool,
    /// Those whose items hold an id, though their names do not say so. They may gain names, in their callers too.
    pub variables_with_ids: Vec<String>,
    pub modules: Vec<Module>,
    pub deployments: Vec<Deployment>,
    pub code: BTreeMap<String, Vec<Block>>,
    pub data_files: BTreeMap<String, String>,
    pub list_blocks: Vec<ListBlock>,
    pub editable_lists: Vec<EditableList>,
    pub changeable_lists: Vec<ChangeableList>,
    /// The root's variables that are switches, each with the value that turns it on.
    pub input_switches: Vec<(String, String)>,
    /// Deployments that `fix` is not shown, and that differ in something else than a list's items.
    pub other_deployments: Vec<UnseenDeployment>,
    pub pipeline_inputs: String,
    pub names_given: usize,
}

pub fn folder(level: usize) -> String {
    if level == 0 { String::new() } else { format!("modules/level{level}/") }
}

pub fn source(caller: usize, module: &str) -> String {
    if caller == 0 { format!("\"./modules/{module}\"") } else { format!("\"../{module}\"") }
}

impl Draft<'_> {
    /// A name that is used nowhere else in the tree.
    pub fn name(&mut self, stem: &str) -> String {
        self.names_given += 1;
        format!("{stem}{}", self.names_given)
    }

    pub fn add(&mut self, level: usize, block: Block) {
        let file = self.random.pick(&["main.tf", "main.tf", "main.tf", "more.tf", "other.tf"]);
        self.code.entry(folder(level) + file).or_default().push(block);
    }

    pub fn local(&mut self, level: usize, stem: &str, value: &str) -> String {
        let name = self.name(stem);
        self.add(level, Block::new("locals").with(&name, value));
        format!("local.{name}")
    }

    pub fn sometimes_local(&mut self, level: usize, stem: &str, value: String) -> String {
        if self.random.percent(25) { self.local(level, stem, &value) } else { value }
    }

    /// `declaration` is the body of the `variable` block.
    pub fn variable(&mut self, level: usize, name: &str, declaration: Block) -> String {
        self.add(level, Block { head: Block::named("variable", name).head, ..declaration });
        format!("var.{name}")
    }

    /// A variable of the root, with its value in each deployment.
    pub fn input(&mut self, stem: &str, declaration: Block, values: &[String]) -> String {
        let name = self.name(stem);
        for (deployment, value) in self.deployments.iter_mut().zip(values) {
            deployment.inputs.push((name.clone(), value.clone()));
        }
        self.variable(0, &name, declaration)
    }

    /// A variable that the level above sets.
    pub fn argument(&mut self, level: usize, stem: &str, declaration: Block, values: [String; 2]) -> String {
        let name = self.name(stem);
        self.modules[level].arguments.push(Argument { name: name.clone(), values });
        self.variable(level, &name, declaration)
    }

    /// A value of the module at level `home`, under the name that it has once it is passed down to `level`.
    pub fn handed_down(&mut self, home: usize, level: usize, stem: &str, declaration: &Block, value: String) -> String {
        (home + 1..=level)
            .fold(value, |value, lower| self.argument(lower, stem, declaration.clone(), [value.clone(), value]))
    }

    /// Adds a deployment that `fix` is not shown, in which this variable of the root has another value.
    pub fn other_setting(&mut self, variable: &str, value: &str) {
        let assignment = format!("{} = {value}\n", variable.trim_start_matches("var."));
        self.other_deployments.push(UnseenDeployment::new(Difference::OtherSetting, assignment));
    }

    /// Only outputs that read values are declared sensitive, so that a mark which spreads to the others is an error.
    pub fn output(&mut self, level: usize, value: &str, reads: Reads) {
        let output = Output { name: self.name("out"), is_sensitive: reads == Reads::Values && self.has_secrets };
        self.add(level, output.block(value));
        self.modules[level].outputs.push(output);
    }

    /// A data source whose `outputs` are its `defaults`.
    pub fn data_source(&mut self, level: usize, name: &str) -> Block {
        self.data_files.insert(folder(level) + "upstream.json", EMPTY_STATE.to_owned());
        Block::named("data \"terraform_remote_state\"", name)
            .with("backend", "\"local\"")
            .with("config", "{ path = \"${path.module}/upstream.json\" }")
    }

    /// A call of a module that looks like `terraform_data` from outside.
    pub fn echo_call(&mut self, level: usize, name: &str) -> Block {
        let result = |name: &str| Block::named("output", name).with("value", format!("terraform_data.this.{name}"));
        let resource = Block::resource("this").with("input", "var.input");
        let body = vec![Block::named("variable", "input"), resource, result("id"), result("output")];
        self.code.insert("modules/echo/main.tf".to_owned(), body);
        Block::named("module", name).with("source", source(level, "echo"))
    }

    pub fn is_deployed_once(&self, level: usize) -> bool {
        self.deployments.len() == 1 && self.modules[..=level].iter().all(|module| module.call == Call::Once)
    }

    pub fn is_always_deployed(&self, level: usize) -> bool {
        self.modules[..=level].iter().all(|module| !matches!(module.call, Call::Switched | Call::OverList))
    }
}
