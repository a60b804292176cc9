//! Running a case's command, and checking all that can be seen without an engine.

use crate::case::{Case, Command, ListOrTrue};
use crate::support::{Project, Ran, Tree};
use regex::Regex;
use std::sync::LazyLock;

/// The folder that `{scripts}` stands for.
pub const SCRIPTS: &str = "scripts";

static COMMENT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?ms)(?:^|[ \t(])((?:#|//)[^\r\n]*|/\*.*?\*/)").unwrap());

/// What a case's command did.
pub struct Rewrite {
    pub before: Tree,
    pub after: Tree,
    /// The run of `diff` that came first. `moves` has no such preview.
    pub preview: Option<Ran>,
    pub ran: Ran,
}

impl Rewrite {
    /// Runs the command, and then runs it again, which must change nothing.
    pub fn run(case: &Case, project: &Project, args: &[String]) -> Self {
        let run = |command: &[&str]| Ran::of(project.command(command).args(args), b"");
        let before = project.tree();
        let preview = match case.command {
            Command::Fix => Some(run(&["diff"]).exits(case.exit)),
            Command::Rename => Some(run(&["rename", "--diff"]).exits(case.exit)),
            Command::Moves => None,
        };
        assert!(project.tree() == before, "diff wrote to the tree");

        let ran = run(&[case.command.name()]).exits(case.exit);
        let after = project.tree();
        // The old name of a rename is gone by now.
        let second = run(&[case.command.name()]).exits(if case.command == Command::Rename { 2 } else { case.exit });
        assert!(project.tree() == after, "a second run changed files again:\n{}", second.all());

        for name in case.link_names() {
            assert!(project.root.join(name).is_symlink(), "{name} is no longer a link");
        }
        Self { before, after, preview, ran }
    }

    pub fn check(&self, case: &Case) {
        self.check_report(case);
        self.check_unchanged(case);
        self.check_snippets(case);
        self.check_comments_and_line_ends();
    }

    fn check_report(&self, case: &Case) {
        let mut wanted = case.says.clone();
        for address in &case.kept {
            // The report names a block without the module calls that lead to it.
            let parts: Vec<&str> = address.split('.').collect();
            wanted.push(parts[parts.len() - 2..].join("."));
        }
        if let Some(code) = &case.refusal {
            wanted.push(format!("left alone[{code}]"));
        }
        let report = self.ran.all();
        for words in wanted {
            assert!(report.to_lowercase().contains(&words.to_lowercase()), "the report lacks {words:?}:\n{report}");
        }
    }

    fn check_unchanged(&self, case: &Case) {
        if case.refusal.is_some() || matches!(case.unchanged, Some(ListOrTrue::True)) {
            assert!(self.before == self.after, "the tree changed");
        }
        if let Some(ListOrTrue::List(names)) = &case.unchanged {
            for name in names {
                assert!(self.before.get(name) == self.after.get(name), "{name} changed");
            }
        }
    }

    fn check_snippets(&self, case: &Case) {
        let holds =
            |name: &str, snippet: &str| without_spaces(&text(&self.after, name)).contains(&without_spaces(snippet));
        for (name, snippets) in &case.contains {
            for snippet in snippets {
                assert!(holds(name, snippet), "{name} lacks {snippet:?}");
            }
        }
        for (name, snippets) in &case.lacks {
            for snippet in snippets {
                assert!(!holds(name, snippet), "{name} holds {snippet:?}");
            }
        }
    }

    fn check_comments_and_line_ends(&self) {
        for name in self.before.keys() {
            let (old, new) = (text(&self.before, name), text(&self.after, name));
            // A file without any line end has no style to keep.
            if old.contains('\n') {
                assert_eq!(Style::of(&old), Style::of(&new), "the style of {name} changed");
            }
            for found in COMMENT.captures_iter(&old) {
                assert!(new.contains(&found[1]), "{name} lost {}", &found[1]);
            }
        }
    }
}

#[derive(Debug, PartialEq)]
struct Style {
    has_byte_order_mark: bool,
    has_crlf: bool,
    has_lf: bool,
}

impl Style {
    fn of(text: &str) -> Self {
        Self {
            has_byte_order_mark: text.starts_with('\u{feff}'),
            has_crlf: text.contains("\r\n"),
            has_lf: text.replace("\r\n", "").contains('\n'),
        }
    }
}

/// The file must exist, or a misspelt name in `[lacks]` would pass.
fn text(tree: &Tree, name: &str) -> String {
    let Some(bytes) = tree.get(name) else { panic!("there is no file {name}") };
    String::from_utf8_lossy(bytes).into_owned()
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}
