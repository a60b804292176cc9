//! The promise, for every case: apply, rewrite, and read the next plan.

use super::{Plan, Root, engine_is, engine_name};
use crate::case::{Case, DeploymentSpec, for_every_case, strings};
use crate::project::{Project, Ran, isolated};
use regex::Regex;
use serde_json::Value as Json;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// A deployment in a private copy of the tree.
struct Deployed {
    copy: Project,
    root: Root,
    state: PathBuf,
}

impl Deployed {
    fn new(tree: &Project, spec: &DeploymentSpec) -> Self {
        let copy = Project::copy_of(&tree.root);
        let workspace = spec.workspace.clone().unwrap_or("default".to_owned());
        let root = Root { dir: copy.root.join(&spec.root), inputs: spec.inputs.clone(), workspace };
        let folder =
            spec.workspace.as_ref().map_or(root.dir.clone(), |name| root.dir.join("terraform.tfstate.d").join(name));
        std::fs::create_dir_all(&folder).unwrap();
        Self { copy, root, state: folder.join("terraform.tfstate") }
    }
}

#[test]
#[ignore = "needs terraform or tofu"]
fn every_case_plans_moves_only() {
    for_every_case(judge);
}

fn judge(case: &Case) {
    if case.needs.as_deref().is_some_and(|needs| !engine_is(needs)) {
        return;
    }
    let specs = if case.deployment.is_empty() { vec![DeploymentSpec::default()] } else { case.deployment.clone() };
    let project = case.project();
    let old: Vec<Deployed> = specs.iter().map(|spec| Deployed::new(&project, spec)).collect();
    for deployed in old.iter().filter(|_| !case.never_planned) {
        case.apply_first.iter().for_each(|target| deployed.root.create_only(target));
        deployed.root.apply();
    }
    let old_plans: Vec<Plan> =
        old.iter().filter(|_| !case.kept.is_empty()).map(|deployed| deployed.root.plan()).collect();
    let untidy_before = untidy_files(&project);
    let scripts = project.root.with_file_name("scripts");
    case.rewrite(&project, &case.args.iter().map(|arg| expand(arg, &old, &scripts)).collect::<Vec<_>>());
    assert!(untidy_files(&project).is_subset(&untidy_before), "{}: fmt would now rewrite a file", case.name);

    let (stopped, specs): (Vec<_>, Vec<_>) = specs.iter().zip(&old).partition(|(spec, _)| spec.is_stopped);
    stopped.iter().for_each(|(spec, old)| migrate(case, &project, spec, old, &scripts).root.assert_stopped_by_guard());
    let new: Vec<Deployed> = specs.iter().map(|(spec, old)| migrate(case, &project, spec, old, &scripts)).collect();
    let plans: Vec<Plan> = new.iter().map(|deployed| deployed.root.plan()).collect();
    plans.iter().for_each(|plan| assert_eq!(plan.changes(), Vec::<String>::new(), "{}", case.name));
    check_keys(case, &old_plans, &plans);
    specs.iter().for_each(|(spec, _)| _ = Deployed::new(&project, spec).root.plan());
    if let Some(drill) = &case.drill {
        new[0].root.apply();
        delete_guards(&new[0].copy);
        strings(&drill.remove).into_iter().for_each(|item| new[0].copy.replace(&drill.file, item, ""));
        let changes = new[0].root.plan().changes();
        let (destroys, others): (Vec<_>, Vec<_>) =
            changes.iter().filter(|line| !line.contains(" output.")).partition(|line| line.starts_with("delete "));
        assert_eq!((destroys.len(), others.len()), (drill.destroys, 0), "{}: {changes:?}", case.name);
    }
}

fn delete_guards(project: &Project) {
    let guards = project.tree().into_keys().filter(|name| name.ends_with("moved_guard.tf"));
    guards.for_each(|name| std::fs::remove_file(project.root.join(name)).unwrap());
}

fn untidy_files(project: &Project) -> BTreeSet<String> {
    Ran::of(isolated(&engine_name(), &project.root).args(["fmt", "-check", "-recursive"]), b"")
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}

fn expand(arg: &str, old: &[Deployed], scripts: &Path) -> String {
    let Some(found) = Regex::new(r"^\{(state|show|plan)(\d)\}$").unwrap().captures(arg) else {
        return arg.replace("{scripts}", &scripts.to_string_lossy());
    };
    let deployed = &old[found[2].parse::<usize>().unwrap()];
    let export = deployed.copy.root.with_file_name("export.json");
    match &found[1] {
        "state" => _ = std::fs::copy(&deployed.state, &export).unwrap(),
        "show" => std::fs::write(&export, deployed.root.call(&["show", "-json"])).unwrap(),
        _ => std::fs::write(&export, deployed.root.plan().0.to_string()).unwrap(),
    }
    export.to_string_lossy().into_owned()
}

fn migrate(case: &Case, project: &Project, spec: &DeploymentSpec, old: &Deployed, scripts: &Path) -> Deployed {
    let new = Deployed::new(project, spec);
    if case.never_planned {
        new.root.apply();
    } else {
        std::fs::copy(&old.state, &new.state).unwrap();
    }
    if let Some(name) = &spec.script {
        let mut found = std::fs::read_dir(scripts)
            .unwrap()
            .flatten()
            .filter(|entry| entry.file_name().to_string_lossy().contains(name));
        new.root.call(&["get"]);
        Ran::of(new.root.command("sh").arg(found.next().unwrap().path()), b"").exits(0);
    }
    new
}

/// Every instance key, as JSON, that the block at this key-less address has in these plans.
fn keys_of(block: &str, plans: &[Plan]) -> BTreeSet<String> {
    let key = Regex::new(r#"\[(\d+|"(?:[^"\\]|\\.)*")\]"#).unwrap();
    let mut modules: Vec<&Json> = plans.iter().map(|plan| &plan.0["prior_state"]["values"]["root_module"]).collect();
    let mut keys = BTreeSet::new();
    while let Some(module) = modules.pop() {
        modules.extend(module["child_modules"].as_array().into_iter().flatten());
        for address in
            module["resources"].as_array().into_iter().flatten().filter_map(|resource| resource["address"].as_str())
        {
            let own = key
                .captures_iter(address)
                .filter(|found| key.replace_all(&address[..found.get(0).unwrap().start()], "") == block);
            keys.extend(own.map(|found| {
                serde_json::from_str::<Json>(&found[1].replace("$${", "${").replace("%%{", "%{")).unwrap().to_string()
            }));
        }
    }
    keys
}

fn check_keys(case: &Case, old_plans: &[Plan], plans: &[Plan]) {
    let quoted = |key: &str| Json::from(key).to_string();
    for (block, wanted) in &case.converted {
        let keys = keys_of(block, plans);
        if wanted.is_bool() {
            let is_positional = keys == (0..keys.len()).map(|position| quoted(&position.to_string())).collect();
            assert!(
                !is_positional && keys.iter().all(|key| key.starts_with('"')),
                "{}: {block} has the keys {keys:?}",
                case.name
            );
        } else {
            assert_eq!(keys, strings(wanted).into_iter().map(quoted).collect(), "{}: {block}", case.name);
        }
    }
    for block in &case.kept {
        assert!(!keys_of(block, old_plans).is_empty(), "{}: {block} is never deployed", case.name);
        assert_eq!(keys_of(block, plans), keys_of(block, old_plans), "{}: {block} should be left alone", case.name);
    }
}
