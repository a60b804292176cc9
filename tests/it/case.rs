//! The cases under `tests/cases`, whose README describes `case.toml`.

use crate::project::{Project, Ran, Tree, in_repository};
use rayon::prelude::*;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

#[derive(Deserialize, Default)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    folder: PathBuf,
    pub about: String,
    pub args: Vec<String>,
    pub converted: BTreeMap<String, toml::Value>,
    pub kept: Vec<String>,
    says: Vec<String>,
    contains: BTreeMap<String, Vec<String>>,
    lacks: BTreeMap<String, Vec<String>>,
    unchanged: Option<toml::Value>,
    links: BTreeMap<String, String>,
    exit: i32,
    pub deployment: Vec<DeploymentSpec>,
    pub drill: Option<Drill>,
    pub apply_first: Vec<String>,
    pub never_planned: bool,
    pub needs: Option<String>,
}

#[derive(Deserialize, Default, Clone)]
#[serde(default, deny_unknown_fields)]
pub struct DeploymentSpec {
    pub root: String,
    pub inputs: Vec<String>,
    pub workspace: Option<String>,
    pub script: Option<String>,
    pub is_stopped: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Drill {
    pub file: String,
    pub remove: toml::Value,
    pub destroys: usize,
}

pub fn strings(value: &toml::Value) -> Vec<&str> {
    value
        .as_array()
        .map_or(Vec::from_iter(value.as_str()), |items| items.iter().filter_map(toml::Value::as_str).collect())
}

/// Tries every case, or those whose name holds `$CASE`, and names all that fail.
pub fn for_every_case(test: impl Fn(&Case) + Sync) {
    let specs = glob::glob(&format!(
        "{}/*/*/case.toml",
        glob::Pattern::escape(&in_repository("tests/cases").to_string_lossy())
    ))
    .unwrap();
    let cases = specs.flatten().map(|path| {
        let folder = path.parent().unwrap().to_owned();
        let name =
            folder.strip_prefix(in_repository("tests/cases")).unwrap().to_string_lossy().replace(['/', '\\'], "__");
        Case { name, folder, ..toml::from_str(&std::fs::read_to_string(&path).unwrap()).unwrap() }
    });
    let cases: Vec<Case> =
        cases.filter(|case| case.name.contains(&std::env::var("CASE").unwrap_or_default())).collect();
    assert!(!cases.is_empty(), "no cases found");
    let failed: Vec<&str> = cases
        .par_iter()
        .filter(|case| catch_unwind(AssertUnwindSafe(|| test(case))).is_err())
        .map(|case| case.name.as_str())
        .collect();
    assert!(failed.is_empty(), "{} of {} cases failed: {failed:#?}", failed.len(), cases.len());
}

impl Case {
    pub fn project(&self) -> Project {
        let project = Project::copy_of(&self.folder.join("before"));
        self.links.iter().for_each(|(name, target)| project.link(name, target));
        project
    }

    /// Runs `diff` and `fix` twice, and checks everything that the text alone can show.
    pub fn rewrite(&self, project: &Project, args: &[String]) {
        let run = |command: &str| {
            project.run(&[command].into_iter().chain(args.iter().map(String::as_str)).collect::<Vec<_>>())
        };
        let before = project.tree();
        run("diff").exits(self.exit);
        assert!(project.tree() == before, "{}: diff wrote to the tree", self.name);
        self.check_report(&run("fix").exits(self.exit));
        let after = project.tree();
        run("fix");
        assert!(project.tree() == after, "{}: a second fix changed files again", self.name);
        self.check_text(&before, &after);
        assert!(self.links.keys().all(|name| project.root.join(name).is_symlink()), "{}: a link is gone", self.name);
    }

    fn check_report(&self, ran: &Ran) {
        let kept = self
            .kept
            .iter()
            .map(|address| address.rsplitn(3, '.').take(2).collect::<Vec<_>>())
            .map(|words| format!("{}.{}", words[1], words[0]));
        for words in kept.chain(self.says.iter().cloned()) {
            assert!(
                ran.all().to_lowercase().contains(&words.to_lowercase()),
                "{}: the report lacks {words:?}:\n{}",
                self.name,
                ran.all()
            );
        }
    }

    fn check_text(&self, before: &Tree, after: &Tree) {
        match &self.unchanged {
            Some(toml::Value::Boolean(true)) => assert!(before == after, "{}: the tree changed", self.name),
            listed => listed
                .iter()
                .flat_map(strings)
                .for_each(|name| assert_eq!(before.get(name), after.get(name), "{}: {name} changed", self.name)),
        }
        let text =
            |tree: &Tree, name: &str| String::from_utf8_lossy(tree.get(name).map_or(&[], Vec::as_slice)).into_owned();
        let comment = regex::Regex::new(r"(?ms)(?:^|[ \t(])((?:#|//)[^\r\n]*|/\*.*?\*/)").unwrap();
        for name in before.keys() {
            let (old, new) = (text(before, name), text(after, name));
            let style = |text: &str| {
                (text.starts_with('\u{feff}'), text.contains("\r\n"), text.replace("\r\n", "").contains('\n'))
            };
            assert!(
                !old.contains('\n') || style(&old) == style(&new),
                "{}: {name} has other line ends or lost its mark",
                self.name
            );
            comment
                .captures_iter(&old)
                .for_each(|found| assert!(new.contains(&found[1]), "{}: {name} lost {}", self.name, &found[1]));
        }
        let dense = |text: &str| text.split_whitespace().collect::<String>();
        for (snippets, is_wanted) in [(&self.contains, true), (&self.lacks, false)] {
            for (name, snippet) in
                snippets.iter().flat_map(|(name, snippets)| snippets.iter().map(move |snippet| (name, snippet)))
            {
                assert_eq!(
                    dense(&text(after, name)).contains(&dense(snippet)),
                    is_wanted,
                    "{}: {snippet:?} in {name}",
                    self.name
                );
            }
        }
    }
}
