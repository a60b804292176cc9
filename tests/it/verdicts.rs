//! `tfcodemod verify` on plans that are given, and on an engine that is a stand-in.

use crate::support::{Project, Ran};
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

/// A plan with one move, and with the members of `more`.
fn moving(more: Value) -> Value {
    let mut plan = plan_with(json!({ "actions": ["no-op"] }));
    plan.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    plan
}

#[test]
fn deferred_or_malformed_changes_are_no_pass() {
    for name in ["deferred_changes", "deferred_action_invocations"] {
        judge(moving(json!({ name: [] }))).exits(0);
        judge(moving(json!({ name: [{ "reason": "unknown" }] }))).exits(2).says("defers");
    }
    judge(moving(json!({ "resource_changes": { "a.b": {} } }))).exits(2).says("not a plan");
}

#[test]
fn a_plan_that_invokes_an_action_is_no_pass() {
    let invoking = |trigger: &str, value: &str| {
        let invocation = json!({ "address": "action.a.b", "config_values": { "c": value }, trigger: {} });
        moving(json!({ "action_invocations": [invocation] }))
    };
    judge(invoking("invoke_action_trigger", "s3cret")).exits(2).says("without `-invoke`");
    let triggered = |value: &str| invoking("lifecycle_action_trigger", value);
    judge(triggered("s3cret")).exits(1).says("invoke action.a.b").never_says("s3cret");
    let project = Project::new(&[("1.json", &triggered("1").to_string()), ("2.json", &triggered("2").to_string())]);
    project.run(&["verify", "--plan", "1.json", "--baseline", "1.json"]).exits(0);
    project.run(&["verify", "--plan", "1.json", "--baseline", "2.json"]).exits(1);
}

#[test]
fn the_data_source_of_a_check_is_no_change() {
    for (reason, status) in [("read_because_check_nested", 0), ("read_because_dependency_pending", 1)] {
        let read = json!({ "address": "data.a.b", "action_reason": reason, "change": { "actions": ["read"] } });
        judge(moving(json!({ "resource_changes": [read] }))).exits(status);
    }
}

#[test]
fn a_plan_must_cover_its_state_and_its_outputs() {
    let with_state = |resource: Value| {
        let root = json!({ "child_modules": [{ "resources": [resource] }] });
        judge(moving(json!({ "complete": true, "prior_state": { "values": { "root_module": root } } })))
    };
    with_state(json!({ "address": "a.b[\"x\"]", "mode": "managed" })).exits(0);
    with_state(json!({ "address": "data.a.b", "mode": "data" })).exits(0);
    with_state(json!({ "address": "a.b[1]", "mode": "managed" })).exits(2).says("says nothing of a.b[1]");
    with_state(json!({ "address": "a.b[\"x\"]", "mode": "managed", "deposed_key": "1" })).exits(2);
    judge(moving(json!({ "configuration": { "root_module": { "outputs": { "c": {} } } } }))).exits(2).says("output.c");
}

#[test]
fn a_plan_must_cover_each_configured_resource_that_has_an_instance() {
    let configured = |root: Value| moving(json!({ "configuration": { "root_module": root } }));
    let single = json!({ "resources": [{ "mode": "managed", "type": "a", "name": "c" }] });
    for (count, status) in
        [(json!({ "constant_value": 1 }), 2), (json!({ "constant_value": 0 }), 0), (json!({ "references": [] }), 0)]
    {
        judge(configured(json!({ "resources": [{ "type": "a", "name": "c", "count_expression": count }] })))
            .exits(status);
        let call = json!({ "module": single, "count_expression": count });
        judge(configured(json!({ "module_calls": { "m": call } }))).exits(status);
    }
    let plan = configured(json!({ "module_calls": { "m": { "source": "./m", "module": single } } }));
    judge(plan.clone()).exits(2).says("says nothing of module.m.a.c");
    for (body, status) in [("", 2), ("for_each = toset([])", 0), ("lifecycle {\n  enabled = false\n}", 0)] {
        let block = format!("resource \"a\" \"c\" {{\n{body}\n}}\n");
        let project = Project::new(&[("plan.json", &plan.to_string()), ("root/m/main.tf", &block)]);
        project.run(&["verify", "root", "--plan", "plan.json"]).exits(status);
    }
}

#[cfg(unix)]
#[test]
fn a_flag_that_makes_a_plan_partial_is_seen_wherever_it_is_given() {
    let show = format!("echo '{}'", moving(json!({})));
    let project = Project::new(&[("plan", ""), ("show", &show)]);
    let partial = ["-target=a.b", "--target a.b", "-target-file=f", "-exclude a.b", "--exclude-file=f"];
    let modes = ["-refresh-only", "-refresh-only=true", "-destroy", "-invoke=action.a.b"];
    let whole = ["-var-file=no-target.tfvars", "-var a=-target", "-destroy=false", "-refresh=false"];
    for (flags, status) in [(&partial[..], 2), (&modes, 2), (&whole, 0)] {
        for flag in flags {
            let verify = || project.command(&["verify", "--engine", "sh", "--"]);
            Ran::of(verify().args(flag.split(' ')), b"").exits(status);
            for variable in ["TF_CLI_ARGS", "TF_CLI_ARGS_plan"] {
                let quoted = format!("-lock=false '{}'", flag.replace(' ', "' '"));
                let ran = Ran::of(verify().env(variable, quoted), b"").exits(status);
                assert_eq!(ran.stdout.contains(&format!("out of {variable},")), status == 2);
            }
        }
    }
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
fn the_json_names_addresses_and_attributes_and_no_value() {
    let update = |address: &str| {
        let change =
            json!({ "actions": ["update"], "before": { "k": "s3cret", "l": 1 }, "after": { "k": "", "l": 1 } });
        json!({ "address": address, "change": change })
    };
    let plan = json!({
        "format_version": "1.2",
        "resource_changes": [
            { "address": "a.b[\"x\"]", "previous_address": "a.b[0]", "change": { "actions": ["no-op"] } },
            { "address": "a.b[1]", "change": { "actions": ["delete"], "before": { "k": "s3cret" } } },
            { "address": "a.b[\"y\"]", "change": { "actions": ["create"], "after": { "k": "s3cret" } } },
            update("a.new"),
            update("a.pending"),
        ],
        "output_changes": { "o": { "actions": ["update"], "after": "s3cret" } },
    });
    let baseline = json!({ "format_version": "1.2", "resource_changes": [update("a.pending")] });
    let project = Project::new(&[("after.json", &plan.to_string()), ("before.json", &baseline.to_string())]);
    let args = ["verify", "--plan", "after.json", "--baseline", "before.json", "--format", "json", "--color", "always"];
    let expected = json!({
        "version": 1,
        "command": "verify",
        "result": "failed",
        "incomplete_because": null,
        "moves": [{ "from": "a.b[0]", "to": "a.b[\"x\"]" }],
        "changes": [
            { "action": "destroy", "address": "a.b[1]", "attributes": [] },
            { "action": "create", "address": "a.b[\"y\"]", "attributes": [] },
            { "action": "update", "address": "a.new", "attributes": ["k"] },
            { "action": "update", "address": "output.o", "attributes": [] },
        ],
        "excused": [{ "action": "update", "address": "a.pending", "attributes": ["k"] }],
        "suggested_moves": [
            { "from": "a.b[1]", "to": "a.b[\"y\"]", "status": "suggested", "file": null, "conflicts_with": null },
        ],
    });
    assert_eq!(project.run(&args).exits(1).never_says("s3cret").json(), expected);
}

#[test]
fn the_json_comes_with_the_same_exit_statuses() {
    let judge = |plan: Value| {
        let project = Project::new(&[("plan.json", &plan.to_string())]);
        project.run(&["verify", "--plan", "plan.json", "--format", "json"])
    };
    assert_eq!(judge(moving(json!({}))).exits(0).json()["result"], "passed");
    let incomplete = judge(moving(json!({ "complete": false }))).exits(2).json();
    assert_eq!(incomplete["result"], "incomplete");
    assert!(incomplete["incomplete_because"].as_str().unwrap().contains("it is targeted"));
    assert_eq!(judge(json!({})).exits(2).says("not a plan").stdout, "");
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
