//! A scratch folder in which to run the binary.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use tempfile::TempDir;

pub type Tree = BTreeMap<String, Vec<u8>>;

/// One block over a local list, which converts.
pub const USERS: &str = r#"locals {
  users = ["kim", "ada"]
}

resource "terraform_data" "user" {
  count = length(local.users)
  input = local.users[count.index]
}
"#;

/// The same over a variable that nothing sets.
pub const USERS_FROM_INPUT: &str = r#"variable "users" {
  type = list(string)
}

resource "terraform_data" "user" {
  count = length(var.users)
  input = var.users[count.index]
}
"#;

pub struct Project {
    _folder: TempDir,
    pub root: PathBuf,
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
        Self::answered(started.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}")), stdin)
    }

    pub fn answered(mut child: Child, stdin: &[u8]) -> Self {
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code().unwrap_or(-1), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.all().contains(words), "{words:?} is not in:\n{}", self.all());
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(!self.all().contains(words), "{words:?} is in:\n{}", self.all());
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}", self.all()))
    }
}

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_tree(root: &Path) -> Tree {
    let files =
        ignore::WalkBuilder::new(root).standard_filters(false).build().flatten().filter(|entry| entry.path().is_file());
    let name = |path: &Path| path.strip_prefix(root).unwrap().to_string_lossy().replace('\\', "/");
    files.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

/// A command that the caller's Terraform settings do not reach.
pub fn isolated(program: &str, dir: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in std::env::vars_os() {
        if ["TF_", "CLICOLOR", "NO_COLOR"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            command.env_remove(name);
        }
    }
    command.current_dir(dir).env("CHECKPOINT_DISABLE", "1");
    command
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let project = Self { root: dunce::canonicalize(folder.path()).unwrap().join("project"), _folder: folder };
        fs::create_dir(&project.root).unwrap();
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// Links become plain files.
    pub fn copy_of(root: &Path) -> Self {
        Self::of(&read_tree(root))
    }

    pub fn of(tree: &Tree) -> Self {
        let project = Self::new(&[]);
        tree.iter().for_each(|(name, bytes)| project.write(name, bytes));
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

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "{name} lacks {old:?}:\n{text}");
        self.write(name, text.replacen(old, new, 1));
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

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }

    /// The code of each finding of `check`, with its address.
    pub fn codes(&self, args: &[&str]) -> Vec<String> {
        let report = self.run(&[&["check", "--format", "json"], args].concat()).json();
        let line = |finding: &serde_json::Value| {
            format!("{} {}", finding["code"].as_str().unwrap(), finding["address"].as_str().unwrap())
        };
        report["findings"].as_array().unwrap().iter().map(line).collect()
    }

    /// The keys of the only finding of `check`, which must be fixable.
    #[track_caller]
    pub fn keys(&self, args: &[&str]) -> Vec<String> {
        let report = self.run(&[&["check", "--format", "json"], args].concat()).json();
        let [finding] = &report["findings"].as_array().unwrap()[..] else { panic!("{report:#}") };
        assert_eq!(finding["fixable"], true, "{finding:#}");
        serde_json::from_value(finding["keys"].clone()).unwrap()
    }
}
