//! Input that is past a limit gets a clear refusal, within 1 GB of memory.
//! Without the limits, these runs would not end.

use crate::support::{Project, Ran, USERS, USERS_FROM_INPUT, isolated};

const PAST_LIMIT: &str = "tfcodemod's limit";

/// A module with these locals, and one block that counts `local.l0`.
fn counting(locals: &str) -> String {
    format!("locals {{\n{locals}\n}}\n\nresource \"terraform_data\" \"user\" {{\n  count = length(local.l0)\n}}\n")
}

/// The locals `l0` to `l{count}`. The last is `end`, and each other is `link` with `@` replaced by the next local.
fn chain(count: usize, link: &str, end: &str) -> String {
    let links: String =
        (0..count).map(|at| format!("l{at} = {}\n", link.replace('@', &format!("local.l{}", at + 1)))).collect();
    format!("{links}l{count} = {end}")
}

/// Runs with as many threads as a large machine has. The memory limit is set on Linux only, since others ignore it.
fn with_memory(kibibytes: usize, project: &Project, args: &[&str]) -> Ran {
    if !cfg!(target_os = "linux") {
        return project.run(args);
    }
    let script = format!("ulimit -d {kibibytes} && exec \"$@\" -j 64");
    let mut command = isolated("sh", &project.root);
    Ran::of(command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_tfcodemod")]).args(args), b"")
}

#[track_caller]
fn within_a_gigabyte(project: &Project, args: &[&str]) -> Ran {
    with_memory(1_000_000, project, args).never_says("memory allocation")
}

fn names(count: usize) -> String {
    format!("{:?}", (0..count).map(|at| format!("u{at}")).collect::<Vec<_>>())
}

#[track_caller]
fn assert_refused(project: &Project, status: i32, words: &str) {
    let before = project.tree();
    within_a_gigabyte(project, &["fix", "--unsafe"]).exits(status).says(words);
    assert!(project.tree() == before);
}

#[test]
fn values_that_take_too_much_work_are_refused() {
    let thousand = "range(1000)";
    let long_text = "join(\"\", [for a in range(1000) : format(\"%999s\", \"\")])";
    for locals in [
        chain(20_000, "concat(@, [])", "[\"a\"]"),
        chain(60, "[@, @]", "\"a\""),
        chain(60, "concat(@, @)", "[\"a\"]"),
        chain(60, "[\"${@[0]}${@[0]}\"]", "[\"a\"]"),
        chain(60, "uuid() == \"\" ? [@, @] : [@, @]", "1"),
        chain(2000, "[@]", "1"),
        format!("l0 = setproduct({thousand}, {thousand}, {thousand})"),
        format!("l0 = setproduct(setproduct({thousand}, {thousand}), setproduct({thousand}, {thousand}))"),
        format!("l0 = flatten([for a in {thousand} : [for b in {thousand} : [for c in {thousand} : c]]])"),
        format!(
            "a = setproduct({thousand}, range(40))\nb = setproduct({thousand}, range(40))\n\
             l0 = [for c in local.a : length(reverse(local.a)) + length(reverse(local.b))]"
        ),
        format!("l0 = regexall(\".*z|a\", {long_text})"),
        format!("l0 = [trim({long_text}, {long_text})]"),
        format!("l0 = [for a in {thousand} : regexall(\"a{{1,${{a + 1}}}}\", \"a\")]"),
        format!("l0 = [join({long_text}, {thousand})]"),
        format!("l0 = [replace({long_text}, \" \", {long_text})]"),
        format!("l0 = formatlist(\"%s%s\", {long_text}, {thousand})"),
    ] {
        assert_refused(&Project::new(&[("main.tf", &counting(&locals))]), 0, PAST_LIMIT);
    }
}

#[test]
fn a_list_with_too_many_moves_is_refused() {
    assert_refused(&Project::new(&[("main.tf", &counting(&format!("l0 = {}", names(200_000))))]), 2, PAST_LIMIT);
}

#[test]
fn values_that_would_fill_the_memory_are_refused() {
    let repeated =
        |item: &str| format!("[for a in range(1000) : [for b in range(1000) : [for c in range(9) : {item}]]]");
    for (list, text) in [
        (repeated("[[[[]]]]"), String::new()),
        ("setproduct(range(1000), range(1000))".to_owned(), String::new()),
        ("csvdecode(local.text)".to_owned(), "1\n".repeat(3_500_000)),
        ("split(\",\", local.text)".to_owned(), ",".repeat(7_500_000)),
        ("split(\",\", local.text)".to_owned(), ",".repeat(1_000_000)),
        ("yamldecode(local.text)".to_owned(), format!("[[{}1]]", "1,".repeat(3_500_000))),
        ("[jsonencode([for a in range(6) : local.text])]".to_owned(), "<".repeat(30_000_000)),
        ("[for a in range(1000) : [\"${a}${local.text}\"]]".to_owned(), "a".repeat(1_000_000)),
    ] {
        let main = counting(&format!("text = file(\"text\")\nl0 = {list}"));
        assert_refused(&Project::new(&[("main.tf", &main), ("text", &text)]), 0, PAST_LIMIT);
    }
}

#[test]
fn the_deepest_evaluation_fits_on_the_stack() {
    let call = |at: usize| format!("module \"m{at}\" {{\n  source = \"./c\"\n  v = module.m{}.o\n}}\n", at + 1);
    let project = Project::new(&[
        ("main.tf", &counting("l0 = module.m0.o")),
        ("calls.tf", &(0..6000).map(call).collect::<String>()),
        ("c/main.tf", "variable \"v\" {}\n\noutput \"o\" {\n  value = var.v\n}\n"),
    ]);
    assert_refused(&project, 0, PAST_LIMIT);
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_without_enough_memory_exits_as_a_failure() {
    let project = Project::new(&[("main.tf", USERS)]);
    with_memory(300_000, &project, &["check"]).exits(1);
    std::fs::File::create(project.root.join("state.json")).unwrap().set_len(250 << 20).unwrap();
    with_memory(300_000, &project, &["check", "--state", "state.json"]).exits(2).says("memory");
}

#[test]
fn a_plan_with_too_many_changes_is_refused() {
    let change = format!(r#"{{"actions":["update"],"before":[{}1]}}"#, "{\"a\":1},".repeat(300_000));
    let plan = format!(
        r#"{{"format_version":"1.2","resource_changes":[{{"change":{change}}}],"output_changes":{{"a":{change}}}}}"#
    );
    let project = Project::new(&[("plan.json", &plan)]);
    within_a_gigabyte(&project, &["verify", "--plan", "plan.json"]).exits(2).says(PAST_LIMIT);
}

#[test]
fn defaults_within_defaults_are_refused() {
    let ty = (0..12).fold("string".to_owned(), |inner, _| {
        format!("object({{ a = optional(list({inner}), [{{}}, {{}}, {{}}, {{}}, {{}}]) }})")
    });
    let variable =
        format!("variable \"v\" {{\n  type    = {}\n  default = {{}}\n}}\n", ty.replacen("string", "any", 1));
    assert_refused(&Project::new(&[("main.tf", &counting("l0 = var.v.a")), ("v.tf", &variable)]), 0, "left alone[");
}

#[test]
fn large_values_of_ordinary_kinds_convert() {
    let map = "m = { for i in range(900) : \"k${i}\" => i }";
    for list in [
        "[for k, v in local.m : k if alltrue([for j in range(20) : contains(keys(local.m), k)]) && v == 7]",
        "[for k in [\"k7\", \"!\"] : k if can(regex(\"^[\\\\w+=,.@-]{1,64}$\", k))]",
    ] {
        assert_eq!(Project::new(&[("main.tf", &counting(&format!("{map}\nl0 = {list}")))]).keys(&[]), ["k7"]);
    }
}

/// hcl-edit's tree of the whole list would not fit, so it must get the list in pieces.
#[test]
fn a_very_long_list_of_references_is_parsed_within_a_gigabyte() {
    let text = counting(&format!("l0 = [{}]", "a.b,".repeat(900_000)));
    assert_refused(&Project::new(&[("main.tf", &text)]), 0, "left alone");
}

#[test]
fn a_module_with_nothing_to_convert_is_read_whole_however_it_is_called() {
    for (name, call) in [
        ("call.tf", "module \"c\" {\n  source = /* pinned */ \"./c\"\n}\n"),
        ("call.tf", "locals {\n  path = \"./c\"\n}\n\nmodule \"c\" {\n  source = local.path\n}\n"),
        ("call.tf.json", "{\"module\": {\"c\": {\"source\":\n\"./c\"}}}"),
    ] {
        let main = counting("l0 = try(module.c.names, [\"fallback\"])");
        let project = Project::new(&[
            ("main.tf", &main),
            (name, call),
            ("c/main.tf", "output \"names\" {\n  value = [\"kim\"]\n}\n"),
        ]);
        assert_eq!(project.keys(&[]), ["kim"]);
    }
}

#[test]
fn a_yaml_alias_bomb_is_refused() {
    let levels: String =
        (1..30).map(|at| format!("l{at}: &l{at} [{}]\n", vec![format!("*l{}", at - 1); 9].join(", "))).collect();
    let main = counting("l0 = yamldecode(file(\"bomb.yaml\")).l29");
    assert_refused(&Project::new(&[("main.tf", &main), ("bomb.yaml", &format!("l0: &l0 a\n{levels}"))]), 0, PAST_LIMIT);
}

#[test]
fn cycles_are_refused() {
    for locals in [
        "l0 = local.l1\nl1 = local.l0",
        "l0 = concat(local.l0, local.l0)",
        "l0 = [for a in terraform_data.user : \"${a.id}-\"]",
    ] {
        assert_refused(&Project::new(&[("main.tf", &counting(locals))]), 0, "left alone[");
    }
    let twice = "module \"a\" {\n  source = \"./\"\n}\n\nmodule \"b\" {\n  source = \"./\"\n}\n";
    assert_refused(&Project::new(&[("main.tf", USERS), ("call.tf", twice)]), 0, "in a circle");
    let unit = "include \"a\" {\n  path = \"terragrunt.hcl\"\n}\n".repeat(12);
    let project = Project::new(&[("main.tf", USERS_FROM_INPUT), ("terragrunt.hcl", &unit)]);
    assert_refused(&project, 0, "left alone[");
}

#[test]
fn a_diamond_of_locals_converts() {
    for link in ["distinct(concat(@, @))", "length(@) > 0 && length(@) < 9 ? @ : @"] {
        assert_eq!(Project::new(&[("main.tf", &counting(&chain(300, link, "[\"a\"]")))]).keys(&[]), ["a"]);
    }
}

/// Sixty modules, each of which calls the next twice.
fn diamond(level: &str, bottom: &str) -> Project {
    let project = Project::new(&[("m60/main.tf", bottom)]);
    for at in 0..60 {
        let call = |name| format!("module \"{name}\" {{\n  source = \"../m{}\"\n  users  = [\"kim\"]\n}}\n", at + 1);
        project.write(&format!("m{at}/main.tf"), format!("{}{}{level}", call("left"), call("right")));
    }
    project
}

#[test]
fn below_a_diamond_of_calls_only_a_modules_own_list_converts() {
    assert_eq!(diamond("", USERS).keys(&[]), ["kim", "ada"]);
    assert_refused(&diamond("", USERS_FROM_INPUT), 0, "chains of calls");
    let imported = diamond("", USERS);
    imported
        .write("m0/import.tf", format!("import {{\n  to = {}terraform_data.user[0]\n}}\n", "module.left.".repeat(60)));
    assert_refused(&imported, 0, "an `import` block");
}

#[test]
fn below_a_diamond_of_calls_moves_refuses_to_pair() {
    let keyed = "variable \"users\" {}\n\nresource \"terraform_data\" \"user\" {\n  for_each = toset(var.users)\n}\n";
    let project = diamond("", keyed);
    project.write("state.json", r#"{"version":4,"resources":[]}"#);
    let ran = within_a_gigabyte(&project, &["moves", "m0", "--state", "state.json"]);
    ran.exits(0).says("left alone[not-evaluated]").says("chains of calls");
}

#[test]
fn outputs_through_a_diamond_of_calls_are_refused() {
    let output = |value: &str| format!("output \"names\" {{\n  value = {value}\n}}\n");
    let project = diamond(&output("distinct(concat(module.left.names, module.right.names))"), &output("[\"a\"]"));
    project.write("m0/user.tf", counting("l0 = module.left.names"));
    assert_refused(&project, 0, PAST_LIMIT);
}

#[test]
fn text_that_the_parser_would_never_finish_is_refused() {
    let file =
        |value: String| Project::new(&[("main.tf", USERS), ("more.tf", &format!("locals {{\n  a = {value}\n}}\n"))]);
    let (opening, closing) = ("x + x + (".repeat(40), ")".repeat(40));
    assert_refused(&file(opening.clone()), 2, "syntax error");
    assert_refused(&file(format!("{opening}{closing}")), 2, "expected an expression");
    assert_refused(&file(format!("{opening}{opening}x{closing}{closing}")), 2, PAST_LIMIT);
    assert_refused(&file("[".repeat(1_000_000)), 2, PAST_LIMIT);
    assert_refused(&file(format!("[{}]", "1,".repeat(2_000_001))), 2, PAST_LIMIT);
    assert_eq!(file(format!("{opening}x{closing}")).keys(&[]), ["kim", "ada"]);
}

#[test]
fn a_file_that_is_too_large_is_not_read() {
    for (name, status) in [("large.tf", 2), ("terraform.tfvars", 2), ("large.txt", 0)] {
        let project = Project::new(&[("main.tf", &counting("l0 = split(\",\", file(\"large.txt\"))"))]);
        std::fs::File::create(project.root.join(name)).unwrap().set_len(33 << 20).unwrap();
        within_a_gigabyte(&project, &["fix"]).exits(status).says("tfcodemod's").says("limit");
        assert!(!project.has("moved.tf"));
    }
}

#[test]
fn a_file_that_is_not_read_may_be_a_caller_or_a_deployment() {
    let call = "module \"team\" {\n  source = \"../team\"\n  users  = [\"kim\"]\n}\n";
    for (seen, text, unread) in [
        ("dev/main.tf", call, "prod/main.tf"),
        ("dev/main.tf", call, "prod/terragrunt.hcl"),
        ("team/dev.tfvars", "users = [\"kim\"]\n", "team/prod.tfvars"),
        ("envs/dev.tfvars", "users = [\"kim\"]\n", "envs/prod.tfvars"),
    ] {
        let project = Project::new(&[("team/main.tf", USERS_FROM_INPUT), (seen, text), (unread, "")]);
        std::fs::File::create(project.root.join(unread)).unwrap().set_len(33 << 20).unwrap();
        within_a_gigabyte(&project, &["fix"]).says("unreadable-input").says("prod");
        assert_eq!(project.read("team/main.tf"), USERS_FROM_INPUT);
    }
}

#[test]
fn a_folder_with_nothing_to_convert_is_still_checked() {
    let broken = "resource \"a\" \"b\" {\n  c {\n    d = [for x y]\n  }\n}\n";
    Project::new(&[("main.tf", broken)]).run(&["check"]).exits(2).says("main.tf:3:16: syntax error: expected `in`");
}

#[test]
fn json_and_toml_that_would_fill_the_memory_are_refused() {
    let objects = format!("[{}1]", "{\"a\":1},".repeat(600_000));
    let state = |module: &str, count: usize| {
        let instances = "{},".repeat(count);
        format!(r#"{{"version":4,"resources":[{{{module}"type":"a","name":"b","instances":[{instances}{{}}]}}]}}"#)
    };
    for (name, text) in [
        ("more.tf.json", format!("{{\"locals\": {{\"a\": {objects}}}}}")),
        ("terraform.tfvars.json", format!("{{\"users\": {objects}}}")),
        (".tfcodemod.toml", "# ".repeat(1_100_000)),
        ("state.json", state("", 500_000)),
        ("state.json", state(&format!(r#""module":"module.a[\"{}\"]","#, "k".repeat(20_000)), 1000)),
    ] {
        let project = Project::new(&[("main.tf", USERS_FROM_INPUT), ("state.json", r#"{"version":4,"resources":[]}"#)]);
        project.write(name, text);
        within_a_gigabyte(&project, &["fix", "--state", "state.json"]).exits(2).says(name).says(PAST_LIMIT);
    }
}

#[test]
fn an_instance_that_is_too_large_stops_only_what_reads_it() {
    let large = format!(r#"{{"index_key":0,"attributes":{{"a":[{}1]}}}}"#, "1,".repeat(2_100_000));
    for (name, code) in [("other", "converted"), ("user", "not-evaluated")] {
        let user = r#"{"type":"terraform_data","name":"user","instances":[]}"#;
        let state = format!(
            r#"{{"version":4,"resources":[{user},{{"type":"terraform_data","name":"{name}","instances":[{large}]}}]}}"#
        );
        let project = Project::new(&[("main.tf", USERS), ("other.tf", "resource \"terraform_data\" \"other\" {}\n")]);
        project.write("state.json", state);
        assert_eq!(project.codes(&["--state", "state.json"]), [format!("{code} terraform_data.user")]);
    }
}

#[test]
fn moves_on_which_deployments_agree_count_once() {
    let project = Project::new(&[("main.tf", &USERS_FROM_INPUT.replace("var.users[count.index]", "1"))]);
    let users: Vec<String> = (0..1000).map(|at| format!("u{at}")).collect();
    for at in 0..301 {
        project.write(&format!("env/{at}.tfvars"), format!("users = {users:?}\n"));
    }
    assert_eq!(project.keys(&[]), users);
}

#[test]
fn moves_with_very_long_keys_are_refused() {
    let main = counting("l0 = [for i in range(1000) : \"${i}${file(\"long\")}\"]");
    // Only a user would choose such keys.
    let config = "[key-exprs]\n\"terraform_data.user\" = \"local.l0[count.index]\"\n";
    let project = Project::new(&[("main.tf", &main), ("long", &"a".repeat(40_000)), (".tfcodemod.toml", config)]);
    assert_refused(&project, 0, PAST_LIMIT);
}

#[test]
fn a_result_that_could_not_be_read_again_is_not_written() {
    let moves = format!("# {}\n", "a".repeat((32 << 20) - 10));
    assert_refused(&Project::new(&[("main.tf", USERS), ("moved.tf", &moves)]), 2, "the result would be past");
}

#[test]
fn too_many_items_are_refused_before_their_moves_are_made() {
    for (deployments, items) in [(1, 900_000), (15, 90_000)] {
        let project = Project::new(&[("main.tf", USERS_FROM_INPUT)]);
        for at in 0..deployments {
            project.write(&format!("env/{at}.tfvars"), format!("users = {}\n", names(items)));
        }
        assert_refused(&project, 0, PAST_LIMIT);
    }
}
