//! One deployment of a case, in a private copy of the configuration.

use crate::case::DeploymentSpec;
use crate::rewrite::SCRIPTS;
use crate::support::{Project, Ran, Root};
use std::path::PathBuf;

pub struct Deployment {
    pub copy: Project,
    pub root: Root,
    /// Where the engine keeps the state. There is no file until the first apply.
    pub state: PathBuf,
}

impl Deployment {
    pub fn new(configuration: &Project, spec: &DeploymentSpec) -> Self {
        let copy = Project::copy_of(&configuration.root);
        let dir = copy.root.join(&spec.root);
        let state_folder = match &spec.workspace {
            Some(name) => dir.join("terraform.tfstate.d").join(name),
            None => dir.clone(),
        };
        std::fs::create_dir_all(&state_folder).unwrap();
        let workspace = spec.workspace.clone().unwrap_or("default".to_owned());
        let root = Root { dir, inputs: spec.inputs.clone(), workspace, environment: Vec::new() };
        Self { copy, root, state: state_folder.join("terraform.tfstate") }
    }

    /// Runs the one script of `--moves-script` that has `part` in its name.
    pub fn run_script(&self, part: &str) {
        let is_wanted = |file: &String| file.strip_prefix(SCRIPTS).is_some_and(|name| name.contains(part));
        let scripts: Vec<String> = self.copy.tree().into_keys().filter(is_wanted).collect();
        let [script] = &scripts[..] else { panic!("expected one script for {part:?}, but found {scripts:?}") };
        self.root.call(&["get"]);
        Ran::of(self.root.command("sh").arg(self.copy.root.join(script)), b"").exits(0);
    }
}
