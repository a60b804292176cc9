//! `verify --write-moves` on plans that are given.

use crate::support::{Project, Ran};
use serde_json::{Value, json};

const BLOCK: &str = "resource \"a\" \"b\" {\n  for_each = var.names\n}\n";
const CALL: &str = "module \"m\" {\n  source = \"./m\"\n}\n";
const FIRST: (&str, &str) = ("a.b[0]", "a.b[\"x\"]");
const SECOND: (&str, &str) = ("a.b[1]", "a.b[\"y\"]");

fn moved((from, to): (&str, &str)) -> String {
    format!("moved {{\n  from = {from}\n  to   = {to}\n}}\n")
}

/// A plan that destroys the first address of each pair, and creates the second with the same values.
fn plan_lacking(moves: &[(&str, &str)]) -> Value {
    let mut changes = Vec::new();
    for (number, (from, to)) in moves.iter().enumerate() {
        let values = json!({ "number": number });
        changes.push(json!({ "address": from, "type": "a", "change": { "actions": ["delete"], "before": values } }));
        changes.push(json!({ "address": to, "type": "a", "change": { "actions": ["create"], "after": values } }));
    }
    json!({ "format_version": "1.2", "resource_changes": changes })
}

fn write_moves(project: &Project, plan: &Value, args: &[&str]) -> Ran {
    let mut command = project.command(&["verify", "--write-moves", "--plan", "-"]);
    Ran::of(command.args(args), plan.to_string().as_bytes())
}

#[test]
fn the_moves_go_into_the_root_once() {
    let project = Project::new(&[("live/main.tf", BLOCK)]);
    let (plan, both) = (plan_lacking(&[FIRST, SECOND]), format!("{}\n{}", moved(FIRST), moved(SECOND)));
    write_moves(&project, &plan, &["live"]).exits(1).says("Wrote 2 moves to live/moved.tf. Verify again");
    assert_eq!(project.read("live/moved.tf"), both);
    write_moves(&project, &plan, &["live"]).exits(1).says("written already").never_says("Wrote");
    assert_eq!(project.read("live/moved.tf"), both);
}

#[test]
fn nothing_is_written_without_the_flag() {
    let project = Project::new(&[("main.tf", BLOCK), ("plan.json", &plan_lacking(&[FIRST]).to_string())]);
    project.run(&["verify", "--plan", "plan.json"]).exits(1).says(&moved(FIRST)).never_says("Wrote");
    assert!(!project.has("moved.tf"));
}

#[test]
fn the_file_keeps_its_text_and_its_line_ends() {
    let old = format!("\u{feff}# Mine.\n{}# No line end.", moved(FIRST)).replace('\n', "\r\n");
    let project = Project::new(&[("main.tf", BLOCK), ("moved.tf", &old)]);
    write_moves(&project, &plan_lacking(&[FIRST, SECOND]), &[]).exits(1).says("Wrote 1 move to moved.tf");
    assert_eq!(project.read("moved.tf"), old + &format!("\n\n{}", moved(SECOND)).replace('\n', "\r\n"));
}

#[test]
fn a_move_that_conflicts_is_left_out() {
    let same_source = ("a.b[0]", "a.b[\"z\"]");
    let same_destination = ("a.b[7]", "a.b[\"x\"]");
    let reversed = ("a.b[\"x\"]", "a.b[0]");
    for existing in [same_source, same_destination, reversed] {
        let project = Project::new(&[("main.tf", &format!("{BLOCK}\n{}", moved(existing)))]);
        let report = write_moves(&project, &plan_lacking(&[FIRST, SECOND]), &["--format", "json"])
            .exits(1)
            .says("conflicts with the `moved` block at main.tf:5")
            .json();
        let expected = json!([
            { "from": FIRST.0, "to": FIRST.1, "status": "conflict", "file": null, "conflicts_with": "main.tf:5" },
            { "from": SECOND.0, "to": SECOND.1, "status": "written", "file": "moved.tf", "conflicts_with": null },
        ]);
        assert_eq!(report["suggested_moves"], expected);
        assert_eq!(project.read("moved.tf"), moved(SECOND));
    }
}

#[test]
fn a_move_may_continue_an_existing_one() {
    for existing in [("a.old", "a.b"), ("a.old[3]", "a.b[0]")] {
        let project = Project::new(&[("main.tf", &format!("{BLOCK}\n{}", moved(existing)))]);
        write_moves(&project, &plan_lacking(&[FIRST]), &[]).exits(1);
        assert_eq!(project.read("moved.tf"), moved(FIRST));
    }
}

#[test]
fn the_moves_inside_a_module_count() {
    let project = Project::new(&[("main.tf", CALL), ("m/main.tf", BLOCK), ("m/moved.tf", &moved(FIRST))]);
    for (statement, words) in [
        (("module.m.a.b[0]", "module.m.a.b[\"x\"]"), "written already"),
        (("module.m.a.b[0]", "module.m.a.b[\"y\"]"), "block at m/moved.tf:1"),
        (("a.c[0]", "module.m.a.b[\"x\"]"), "block at m/moved.tf:1"),
        (("module.m[0].a.b[\"x\"]", "module.m[\"k\"].a.b[\"x\"]"), "write a move for the whole module"),
    ] {
        write_moves(&project, &plan_lacking(&[statement]), &[]).exits(1).says(words);
        assert!(!project.has("moved.tf"));
    }
}

#[test]
fn a_whole_resource_moves_only_if_it_is_no_longer_declared() {
    let project = Project::new(&[("main.tf", &format!("{BLOCK}resource \"a\" \"c\" {{}}\n"))]);
    let ran = write_moves(&project, &plan_lacking(&[("a.b", "a.c")]), &["--format", "json"]).exits(1);
    assert_eq!(ran.says("its source is still declared").json()["suggested_moves"][0]["status"], "still-declared");
    write_moves(&project, &plan_lacking(&[("a.gone", "a.c")]), &[]).exits(1);
    assert_eq!(project.read("moved.tf"), moved(("a.gone", "a.c")));
}

#[test]
fn a_move_may_leave_its_module() {
    let inner = CALL.replace("./m", "../n");
    let project =
        Project::new(&[("main.tf", &format!("{CALL}{BLOCK}")), ("m/main.tf", &inner), ("n/main.tf", &moved(SECOND))]);
    let statement = ("module.m.module.m.a.b[0]", "a.b[\"x\"]");
    write_moves(&project, &plan_lacking(&[statement]), &[]).exits(1);
    assert_eq!(project.read("moved.tf"), moved(statement));
}

#[test]
fn nothing_is_written_for_an_incomplete_plan_or_a_deposed_object() {
    let project = Project::new(&[("main.tf", BLOCK)]);
    let mut incomplete = plan_lacking(&[FIRST]);
    incomplete["complete"] = json!(false);
    write_moves(&project, &incomplete, &[]).exits(2).says("Wrote no moves, since the plan is incomplete");
    let mut deposed = plan_lacking(&[FIRST]);
    deposed["resource_changes"][0]["deposed"] = json!("1");
    write_moves(&project, &deposed, &[]).exits(1).says("none is suggested");
    write_moves(&project, &plan_lacking(&[]), &[]).exits(0);
    assert!(!project.has("moved.tf"));
}

#[test]
fn nothing_is_written_into_another_root() {
    let project = Project::new(&[("main.tf", CALL), ("m/main.tf", BLOCK), ("empty/notes.txt", "")]);
    let before = project.tree();
    write_moves(&project, &plan_lacking(&[FIRST]), &[]).exits(1).says("name the root that the plan was made in");
    write_moves(&project, &plan_lacking(&[FIRST]), &["empty"]).exits(2).says("holds no Terraform files");
    assert!(project.tree() == before);
}

#[test]
fn a_file_that_is_broken_or_read_only_stops_the_writing_and_not_the_verdict() {
    let project = Project::new(&[("main.tf", BLOCK), ("moved.tf", "moved {\n")]);
    let report =
        write_moves(&project, &plan_lacking(&[FIRST]), &["--format", "json"]).exits(2).says("moved.tf:").json();
    assert_eq!(report["suggested_moves"][0]["status"], "suggested");
    assert_eq!(project.read("moved.tf"), "moved {\n");

    project.write("moved.tf", "");
    let mut permissions = project.root.join("moved.tf").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.root.join("moved.tf"), permissions).unwrap();
    write_moves(&project, &plan_lacking(&[FIRST]), &[]).exits(2).says("read-only").says(&moved(FIRST));
    assert_eq!(project.read("moved.tf"), "");
}

#[test]
fn nothing_is_written_beside_the_files_of_an_interrupted_run() {
    let project = Project::new(&[("main.tf", BLOCK), (".tfcodemod-0123456789abcdef-0.new", "")]);
    write_moves(&project, &plan_lacking(&[FIRST]), &[]).exits(2).says("run `tfcodemod fix`");
    assert!(!project.has("moved.tf"));
}

#[cfg(unix)]
#[test]
fn a_file_that_is_shared_through_a_link_is_passed_over() {
    let project = Project::new(&[("live/main.tf", BLOCK), ("other/main.tf", BLOCK), ("other/moved.tf", "")]);
    project.link("live/moved.tf", "../other/moved.tf");
    write_moves(&project, &plan_lacking(&[FIRST]), &["live"]).exits(1).says("live/moved_2.tf");
    assert_eq!((project.read("live/moved_2.tf"), project.read("other/moved.tf")), (moved(FIRST), String::new()));
}
