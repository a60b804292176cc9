//! What holds for the text of any rewrite, however the files are laid out.

use super::generator::{Estate, Source};
use super::{assert_for_each, estates, require, side_by_side};
use crate::support::{Project, Ran, Tree, engine_name, isolated};
use std::collections::BTreeSet;
use std::sync::LazyLock;

/// The estates before and after one `fix`, which all the tests share.
struct Rewrite {
    estates: Vec<Estate>,
    before: Tree,
    after: Tree,
    ran: Ran,
}

static REWRITE: LazyLock<Rewrite> = LazyLock::new(|| {
    let estates = estates(0..40);
    let project = side_by_side(&estates);
    let before = project.tree();
    let ran = project.run(&["fix", "-j2"]);
    let after = project.tree();
    assert!(before != after, "nothing was rewritten:\n{}", ran.all());
    Rewrite { estates, before, after, ran }
});

fn files_of<'a>(estate: &Estate, tree: &'a Tree) -> impl Iterator<Item = (&'a String, &'a str)> {
    let folder = estate.folder();
    let files = tree.range(folder.clone()..).take_while(move |(name, _)| name.starts_with(&folder));
    files.map(|(name, bytes)| (name, str::from_utf8(bytes).unwrap()))
}

#[track_caller]
fn assert_same_trees(one: &Tree, other: &Tree) {
    assert_for_each(&REWRITE.estates, |estate| {
        let [one, other] = [one, other].map(|tree| files_of(estate, tree).collect::<BTreeSet<_>>());
        let names: BTreeSet<_> = one.symmetric_difference(&other).map(|(name, _)| name).collect();
        require(names.is_empty(), || format!("{names:?} differ"))
    });
}

/// Calls `property` with each generated `.tf` file and its text after `fix`.
#[track_caller]
fn assert_for_each_source(property: impl Fn(&Source, &str) -> Result<(), String>) {
    assert_for_each(&REWRITE.estates, |estate| {
        for (name, source) in &estate.sources {
            let after = str::from_utf8(&REWRITE.after[&(estate.folder() + name)]).unwrap();
            property(source, after).map_err(|failure| format!("{name}: {failure}"))?;
        }
        Ok(())
    });
}

#[test]
fn fix_reports_no_error() {
    assert!(REWRITE.ran.succeeded(), "{}", REWRITE.ran.stderr);
}

#[test]
fn every_comment_survives() {
    assert_for_each_source(|source, after| {
        source.comments.iter().try_for_each(|comment| require(after.contains(comment), || format!("lost {comment}")))
    });
}

#[test]
fn text_that_needs_no_edit_survives_in_order() {
    assert_for_each_source(|source, after| {
        let mut rest = after;
        for piece in &source.bystanders {
            (_, rest) = rest.split_once(piece).ok_or_else(|| format!("lost {piece:?}"))?;
        }
        Ok(())
    });
}

#[test]
fn line_ends_and_byte_order_marks_survive() {
    let style = |text: &str| {
        let has_bare_newline = text.replace("\r\n", "").contains('\n');
        [text.starts_with('\u{feff}'), text.contains("\r\n"), has_bare_newline, text.ends_with('\n')]
    };
    assert_for_each_source(|source, after| {
        let (old, new) = (style(&source.text), style(after));
        require(old == new, || format!("[mark, CRLF, LF, final newline] went from {old:?} to {new:?}"))
    });
}

#[test]
fn the_result_parses_and_a_second_fix_changes_nothing() {
    let project = Project::of(&REWRITE.after);
    let again = project.run(&["fix"]);
    assert_same_trees(&REWRITE.after, &project.tree());
    assert!(again.succeeded(), "{}", again.stderr);
}

#[test]
fn a_second_fix_changes_nothing_after_pinning() {
    let project = Project::of(&REWRITE.before);
    project.run(&["fix", "--positions", "pin"]).exits(0);
    let pinned = project.tree();
    assert!(pinned != REWRITE.after, "nothing was pinned");
    project.run(&["fix", "--positions", "pin"]).exits(0);
    assert_same_trees(&pinned, &project.tree());
}

#[test]
fn one_thread_gives_what_two_give() {
    let project = Project::of(&REWRITE.before);
    let ran = project.run(&["fix", "-j1"]).exits(0);
    assert_same_trees(&REWRITE.after, &project.tree());
    assert!(ran.all() == REWRITE.ran.all(), "the reports differ");
}

#[test]
#[ignore = "needs git"]
fn the_patch_gives_what_fix_writes() {
    let project = Project::of(&REWRITE.before);
    let patch = project.run(&["diff"]).exits(0).stdout;
    let apply = ["-c", "core.autocrlf=false", "apply", "--whitespace=nowarn"];
    Ran::of(isolated("git", &project.root).args(apply), patch.as_bytes()).exits(0);
    assert_same_trees(&REWRITE.after, &project.tree());
}

#[test]
#[ignore = "needs terraform or tofu"]
fn what_fmt_left_alone_it_still_leaves_alone() {
    for positions in ["keep", "pin"] {
        let project = Project::of(&REWRITE.before);
        let format = || Ran::of(isolated(&engine_name(), &project.root).args(["fmt", "-recursive"]), b"").exits(0);
        format();
        // Some layouts take `fmt` more than one pass.
        let untidy = format().stdout;
        project.run(&["fix", "--positions", positions]).exits(0);
        let rewritten = format().stdout;
        assert_for_each(&REWRITE.estates, |estate| {
            let is_ours = |name: &&str| name.starts_with(&estate.folder()) && !untidy.contains(name);
            let names: Vec<&str> = rewritten.lines().filter(is_ours).collect();
            require(names.is_empty(), || format!("after fmt and fix --positions {positions}, fmt rewrites {names:?}"))
        });
    }
}

#[test]
fn a_seed_keeps_its_tree() {
    use sha2::{Digest, Sha256};
    let tree = side_by_side(&(0..40).map(Estate::new).collect::<Vec<_>>()).tree();
    let digest = tree.iter().fold(Sha256::new(), |digest, (name, bytes)| digest.chain_update(name).chain_update(bytes));
    assert_eq!(
        digest.finalize()[..4],
        [8, 102, 255, 219],
        "if the generator was changed on purpose, update these bytes"
    );
}
