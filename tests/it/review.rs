//! `diff` and `fix --interactive`.

use crate::project::{Project, Ran, USERS, USERS_FROM_INPUT, isolated};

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
            let outcome =
                (project.read(&format!("{folder}/main.tf")) != USERS, project.has(&format!("{folder}/moved.tf")));
            assert_eq!(outcome, (converted.contains(folder), converted.contains(folder)), "{folder} after {answers:?}");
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
