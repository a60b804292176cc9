//! A scratch folder in which to run the binary.

use super::process::{Ran, isolated};
use serde_json::Value as Json;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// The content of each file, by its relative path.
pub type Tree = BTreeMap<String, Vec<u8>>;

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_tree(root: &Path) -> Tree {
    let mut tree = Tree::new();
    for entry in ignore::WalkBuilder::new(root).standard_filters(false).build() {
        let path = entry.unwrap().into_path();
        if path.is_file() {
            let name = path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
            tree.insert(name, fs::read(&path).unwrap());
        }
    }
    tree
}

pub struct Project {
    _folder: TempDir,
    /// Its parent is a scratch folder too, so a test can keep files outside the project in `../`.
    pub root: PathBuf,
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self { root: dunce::canonicalize(folder.path()).unwrap().join("project"), _folder: folder };
        fs::create_dir(&project.root).unwrap();
        for (name, text) in files {
            project.write(name, text);
        }
        project
    }

    /// Links become plain files in the copy.
    pub fn copy_of(root: &Path) -> Self {
        Self::of(&read_tree(root))
    }

    pub fn of(tree: &Tree) -> Self {
        let project = Self::new(&[]);
        for (name, bytes) in tree {
            project.write(name, bytes);
        }
        project
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn link(&self, name: &str, target: &str) {
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.root.join(name)).unwrap();
        #[cfg(windows)]
        std::os::windows::fs::symlink_file(target, self.root.join(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Replaces the first occurrence of `old`, which must be there.
    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}:\n{text}");
        self.write(name, text.replacen(old, new, 1));
    }

    pub fn remove(&self, name: &str) {
        fs::remove_file(self.root.join(name)).unwrap_or_else(|error| panic!("{name}: {error}"));
    }

    pub fn has(&self, name: &str) -> bool {
        self.root.join(name).exists()
    }

    pub fn tree(&self) -> Tree {
        read_tree(&self.root)
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = isolated(env!("CARGO_BIN_EXE_tfcodemod"), &self.root);
        command.args(args);
        command
    }

    /// Runs the binary, which must end with one of its documented exit statuses.
    #[must_use = "check how the run ended"]
    #[track_caller]
    pub fn run(&self, args: &[&str]) -> Ran {
        let ran = Ran::of(&mut self.command(args), b"");
        assert!(matches!(ran.status, Some(0..=2)), "the status is {:?}:\n{}", ran.status, ran.all());
        ran
    }

    /// The findings of `check`. Its exit status must agree with its report.
    #[track_caller]
    pub fn findings(&self, args: &[&str]) -> Vec<Json> {
        let ran = self.run(&[&["check", "--format", "json"], args].concat());
        let report = ran.json();
        let findings = report["findings"].as_array().unwrap();
        if !report["errors"].as_array().unwrap().is_empty() {
            ran.exits(2);
        } else if findings.is_empty() {
            ran.exits(0);
        } else {
            ran.exits(1);
        }
        findings.clone()
    }

    /// The code of each finding of `check`, with its address.
    #[track_caller]
    pub fn codes(&self, args: &[&str]) -> Vec<String> {
        let line =
            |finding: &Json| format!("{} {}", finding["code"].as_str().unwrap(), finding["address"].as_str().unwrap());
        self.findings(args).iter().map(line).collect()
    }

    /// The keys of the only finding of `check`, which must be fixable.
    #[track_caller]
    pub fn keys(&self, args: &[&str]) -> Vec<String> {
        let findings = self.findings(args);
        let [finding] = &findings[..] else { panic!("expected one finding: {:#}", Json::from(findings)) };
        assert_eq!(finding["fixable"], true, "{finding:#}");
        serde_json::from_value(finding["keys"].clone()).unwrap()
    }
}
