//! `tfcodemod verify` on plans that are given, and on an engine that is a stand-in.

use crate::project::{Project, Ran};
use serde_json::{Value, json};

fn judge(plan: Value) -> Ran {
    Ran::of(&mut Project::new(&[]).command(&["verify", "--plan", "-"]), plan.to_string().as_bytes())
}

fn plan_with(change: Value) -> Value {
    json!({ "format_version": "1.2", "resource_changes": [{ "address": "a.b[\"x\"]", "previous_address": "a.b[0]", "change": change }] })
}

#[test]
fn only_a_plain_move_passes() {
    judge(plan_with(json!({ "actions": ["no-op"] }))).exits(0).says("1 move and nothing else");
    judge(plan_with(json!({ "actions": ["no-op"], "importing": { "id": "1" } }))).exits(1).says("import a.b");
    for actions in [json!(["update"]), json!(["create", "delete"]), json!(["forget"]), json!(["read"]), json!([])] {
        judge(plan_with(json!({ "actions": actions }))).exits(1);
    }
}

#[test]
fn an_errored_or_incomplete_plan_or_a_state_is_no_pass() {
    judge(json!({ "format_version": "1.2", "planned_values": {}, "errored": true })).exits(2).says("error");
    judge(json!({ "format_version": "1.2", "planned_values": {}, "complete": false })).exits(2).says("incomplete");
    judge(json!({ "format_version": "1.0", "values": {} })).exits(2).says("not a plan");
}

#[test]
fn a_move_is_suggested_for_each_destroy_that_one_create_fits() {
    let pair = |at: usize| {
        let (old, new) = (format!("a.b[{at}]"), format!("a.b[\"k{at}\"]"));
        let values = json!({ "name": at.min(999) });
        [
            json!({ "address": old, "type": "a", "change": { "actions": ["delete"], "before": values } }),
            json!({ "address": new, "type": "a", "change": { "actions": ["create"], "after": values } }),
        ]
    };
    let changes: Vec<Value> = (0..1001).flat_map(pair).collect();
    let ran = judge(json!({ "format_version": "1.2", "resource_changes": changes })).exits(1);
    assert_eq!(ran.says("from = a.b[998]\n  to   = a.b[\"k998\"]").stdout.matches("moved {").count(), 999);
}

#[test]
fn a_missing_engine_is_named() {
    Project::new(&[]).run(&["verify", "--engine", "no-such-engine"]).exits(2).says("cannot find `no-such-engine`");
}

#[cfg(unix)]
#[test]
fn the_plan_file_is_removed_after_an_interrupt() {
    // The stand-in writes its plan file, and then asks `verify` to end.
    let script = "for arg; do case $arg in -out=*) echo secret >\"${arg#-out=}\"; echo \"${arg#-out=}\" >written ;; esac; done\nkill -TERM $PPID\nexec sleep 60\n";
    let project = Project::new(&[("plan", script)]);
    project.run(&["verify", "--engine", "sh"]).exits(2).says("interrupted");
    assert!(!std::path::Path::new(project.read("written").trim()).parent().unwrap().exists());
}
