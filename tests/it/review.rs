//! `diff` and `fix --interactive`.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT, isolated};

#[test]
#[ignore = "needs git and patch"]
fn the_patch_reproduces_fix_byte_for_byte() {
    let files = [
        ("plain/main.tf", USERS.to_owned()),
        ("with space/my file.tf", USERS.to_owned()),
        ("crlf/main.tf", format!("\u{feff}{}", USERS.replace('\n', "\r\n"))),
        ("no-final-newline/main.tf", USERS.trim_end().to_owned()),
        ("no-final-newline/moved.tf", "# old moves\r and a lone return".to_owned()),
        ("empty/main.tf", USERS.to_owned()),
        ("empty/moved.tf", String::new()),
        ("ünï\"code/main.tf", USERS.to_owned()),
    ];
    let new_project = || Project::new(&files.each_ref().map(|(name, text)| (*name, text.as_str())));
    let fixed = new_project();
    let patch = fixed.run(&["diff"]).exits(0).stdout;
    fixed.run(&["fix"]).exits(0).says("Converted 6 blocks");
    for (program, args) in [("git", ["apply", "--whitespace=nowarn"]), ("patch", ["-p1", "-s"])] {
        let patched = new_project();
        Ran::of(isolated(program, &patched.root).args(args), patch.as_bytes()).exits(0);
        assert!(patched.tree() == fixed.tree(), "{program} gives another result");
    }
}

#[test]
fn exit_code_tells_whether_anything_would_change() {
    Project::new(&[("main.tf", USERS)]).run(&["diff", "--exit-code"]).exits(1);
    assert_eq!(Project::new(&[("main.tf", USERS_FROM_INPUT)]).run(&["diff", "--exit-code"]).exits(0).stdout, "");
}

#[test]
fn interactive_answers_choose_whole_changes() {
    for (answers, converted) in [("y\nn\ny\n", "ac"), ("n\na\n", "bc"), ("what\nyes\nq\n", "a"), ("", "")] {
        let project = Project::new(&[("a/main.tf", USERS), ("b/main.tf", USERS), ("c/main.tf", USERS)]);
        Ran::of(&mut project.command(&["fix", "--interactive"]), answers.as_bytes())
            .exits(0)
            .says("terraform_data.user[\"kim\"]");
        for folder in ["a", "b", "c"] {
            let is_accepted = converted.contains(folder);
            let is_edited = project.read(&format!("{folder}/main.tf")) != USERS;
            assert_eq!(is_edited, is_accepted, "{folder} after {answers:?}");
            assert_eq!(project.has(&format!("{folder}/moved.tf")), is_accepted, "{folder} after {answers:?}");
        }
    }
}

#[test]
fn the_contents_of_a_declined_call_move_under_its_index() {
    let call = "module \"team\" {\n  source = \"./users\"\n  count  = length(local.teams)\n  users  = [local.teams[count.index]]\n}\n";
    let project = Project::new(&[
        ("main.tf", call),
        ("teams.tf", "locals {\n  teams = [\"red\"]\n}\n"),
        ("users/main.tf", USERS_FROM_INPUT),
    ]);
    Ran::of(&mut project.command(&["fix", "-i"]), b"n\ny\n").exits(0);
    assert_eq!(project.read("main.tf"), call);
    assert!(project.read("moved.tf").contains("to   = module.team[0].terraform_data.user[\"red\"]"));
}

#[test]
fn a_chain_of_any_length_converts_or_is_refused_whole() {
    let follower = |n: usize| {
        format!("resource \"terraform_data\" \"b{}\" {{\n  count = length(terraform_data.b{n})\n}}\n", n + 1)
    };
    let first = USERS.replace("\"user\"", "\"b0\"");
    let project = Project::new(&[("main.tf", &first), ("chain.tf", &(0..1999).map(follower).collect::<String>())]);
    project
        .run(&["check", "--statistics"])
        .says("Would convert 2000 blocks with 4000 moves, in 3 files; 0 left alone.");
    project.replace("main.tf", "\"ada\"", "\"kim\"");
    project.run(&["check", "--statistics"]).says("2000 left alone");
}

#[test]
fn a_count_behind_too_many_locals_is_reported() {
    let aliases: String = (0..40).map(|n| format!("  n{} = local.n{n}\n", n + 1)).collect();
    let main = USERS.replace("length(local.users)", "local.n40");
    let project =
        Project::new(&[("main.tf", &main), ("n.tf", &format!("locals {{\n  n0 = length(local.users)\n{aliases}}}\n"))]);
    assert_eq!(project.codes(&[]), ["not-evaluated terraform_data.user"]);
}
