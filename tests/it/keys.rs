//! Which key is chosen for the lists that people write, and how a user chooses another.

use crate::support::Project;

/// A block of this type over `local.NAME`, which reads these attributes of each item, or all of it.
fn project(kind: &str, name: &str, list: &str, reads: &[&str]) -> Project {
    let item = format!("local.{name}[count.index]");
    let reads: Vec<String> = reads.iter().map(|attribute| format!("{item}.{attribute}")).collect();
    let input = if reads.is_empty() { item } else { format!("[{}]", reads.join(", ")) };
    let block = format!("resource \"{kind}\" \"this\" {{\n  count = length(local.{name})\n  input = {input}\n}}\n");
    let others = "resource \"a\" \"x\" {}\n\nresource \"a\" \"y\" {}\n";
    Project::new(&[("main.tf", &format!("locals {{\n  {name} = {list}\n}}\n\n{block}\n{others}"))])
}

#[test]
fn a_name_is_the_key() {
    for (kind, name, list, key) in [
        ("a", "rules", r#"[{ cidr_block = "10.0.0.0/8", rule_number = 100 }]"#, "100"),
        ("a", "buckets", r#"[{ bucket_name = "logs", kms_key = "k", size = 1 }]"#, "logs"),
        ("aws_sqs_queue", "items", r#"[{ queueName = "orders", ttl = 1 }]"#, "orders"),
        ("a", "people", r#"[{ email = "k@x", username = "kim", role = "dev" }]"#, "kim"),
        ("a", "objects", r#"[{ kind = "Pod", metadata = { name = "web" } }]"#, "web"),
        ("aws_route53_record", "records", r#"[{ name = "www", type = "A", ttl = 60 }]"#, "www.A"),
        (
            "a",
            "grants",
            r#"flatten([for u in ["kim"] : [for r in ["dev"] : { name = u, role = r, n = 1 }]])"#,
            "kim.dev",
        ),
    ] {
        let finding = project(kind, name, list, &[]).findings(&[]).remove(0);
        assert_eq!(finding["keys"][0], key, "{list}");
        assert!(!finding["key_reason"].as_str().unwrap().contains("judgement"), "{finding:#}");
    }
}

#[test]
fn without_a_name_the_key_is_a_judgement() {
    let rule = r#"[{ protocol = "tcp", port = 22, cidrs = ["a", "b"], description = "ssh" }]"#;
    for (kind, list, reads, key) in [
        ("a", rule, &["protocol", "port", "description"][..], "tcp.22"),
        ("a", rule, &["port", "cidrs"], "22.a,b"),
        ("a", rule, &["protocol"], "tcp.a,b.22"),
        ("a", r#"[{ user = "kim", permission = "read" }]"#, &["user", "permission"], "kim.read"),
        ("a", r#"[{ queue = "orders", ttl = 60, instance_type = "small" }]"#, &[], "orders"),
        ("aws_iam_user_group_membership", r#"[{ user_name = "kim", group_name = "dev" }]"#, &[], "dev.kim"),
        ("a", r#"[{ zone = "a", port = 1, index = 0 }, { zone = "a", port = 2, index = 1 }]"#, &[], "1.a"),
        ("a", r#"[{ from = 1, to = 2, group = a.x.id }, { from = 3, to = 4, group = a.x.id }]"#, &[], "1.2"),
        ("a", r#"[{ ami_id = "ami-1", ip = "10.0.0.1" }]"#, &[], "10.0.0.1"),
        ("a", r#"[{ peer = "p", shared_key = "k", psk = "k" }]"#, &[], "p"),
        ("a", r#"[{ from = 1, to = null }, { from = 1, to = 2 }]"#, &[], "1.none"),
    ] {
        let finding = project(kind, "items", list, reads).findings(&[]).remove(0);
        assert_eq!(finding["keys"][0], key, "{list}");
        assert!(finding["key_reason"].as_str().unwrap().starts_with("a judgement"), "{finding:#}");
    }
}

#[test]
fn a_key_that_would_not_last_is_refused() {
    for (list, code) in [
        (r#"[{ from = 1, to = 2, group = a.x.id }, { from = 3, to = 4, group = a.y.id }]"#, "unknown-until-apply"),
        (r#"[{ protocol = "tcp", value = "a" }, { protocol = "udp", value = "b" }]"#, "no-key"),
        (r#"["one\ntwo", "three"]"#, "no-key"),
        (r#"[jsonencode({ Effect = "Allow" })]"#, "no-key"),
        (r#"[{ name = "one\ntwo", zone = "a", size = 1 }]"#, "no-key"),
    ] {
        assert_eq!(project("a", "items", list, &[]).codes(&[]), [format!("{code} a.this")], "{list}");
    }
}

#[test]
fn a_judgement_is_an_assumption_about_unseen_callers() {
    let main = "variable \"rules\" {\n  type = list(object({ protocol = string, port = optional(number) }))\n}\n\n\
                resource \"a\" \"rule\" {\n  count = length(var.rules)\n  input = var.rules[count.index]\n}\n";
    let project = Project::new(&[("main.tf", main), (".tfcodemod.toml", "published = [\".\"]\n")]);
    project
        .run(&["fix", "--unsafe"])
        .exits(0)
        .says("assumes: no caller passes two items with the same `port` and `protocol`");
    assert!(project.read("main.tf").contains(r#"join(".", [coalesce(rule.port, "none"), rule.protocol]) => rule"#));
}

#[test]
fn the_last_choice_wins_whichever_flag_makes_it() {
    let project = project("a", "users", r#"[{ name = "Kim", email = "k@x" }]"#, &[]);
    project.write(".tfcodemod.toml", "[key-exprs]\n\"a.this\" = 'lower(local.users[count.index].name)'\n");
    assert_eq!(project.keys(&[]), ["kim"]);
    let (attribute, expression) =
        (["--key", "a.this=email"], ["--key-expr", "a.this=upper(local.users[count.index].name)"]);
    assert_eq!(project.keys(&[attribute, expression].concat()), ["KIM"]);
    assert_eq!(project.keys(&[expression, attribute].concat()), ["k@x"]);
}

#[test]
fn an_expression_that_cannot_be_a_key_says_why() {
    let project = project("a", "users", r#"["kim", "ada"]"#, &[]);
    for (expression, words) in [
        ("\"user-${count.index}\"", "holds the item's position"),
        ("each.value", "reads `each.value`"),
        ("var.missing[count.index]", "reads `var.missing`"),
        ("a.this[count.index].name", "reads the instances of `a.this`"),
        ("a.x.id", "unknown-until-apply"),
        ("\"same\"", "duplicate-key"),
    ] {
        project.run(&["fix", "--key-expr", &format!("a.this={expression}")]).exits(0).says(words);
    }
    for (argument, words) in
        [("a.this=upper(", "is no expression"), ("a.this=1 # one", "holds a comment"), ("a.this", "ADDRESS=EXPR")]
    {
        project.run(&["fix", "--key-expr", argument]).exits(2).says(words);
    }
    assert!(!project.has("moved.tf"));
}

#[test]
fn a_key_for_no_block_is_an_error_as_a_flag_and_a_warning_in_the_config() {
    let project = project("a", "users", r#"["kim"]"#, &[]);
    project.run(&["check", "--key-expr", "a.thsi=1"]).exits(2).says("`--key-expr a.thsi` names no block");

    project.write("other/main.tf", "resource \"a\" \"b\" {\n  count = 2\n}\n");
    project.write(".tfcodemod.toml", "[keys]\n\"a.b\" = \"name\"\n\n[key-exprs]\n\"a.thsi\" = \"1\"\n");
    let ran = project.run(&["diff", "--format", "json"]).exits(0);
    assert!(ran.stderr.starts_with("warning: .tfcodemod.toml: the key for `a.thsi` names no block"), "{}", ran.stderr);
    assert_eq!(ran.stderr.lines().count(), 1);
    // The block may lie in a folder that this run does not read.
    project.run(&["diff", "other"]).exits(0).never_says("warning");
}

#[test]
fn an_attribute_that_no_item_sets_yet_is_part_of_the_key() {
    let project = project("a", "rules", r#"[{ port = 80, protocol = "tcp" }]"#, &["port"]);
    let main = project.read("main.tf").replace("input = [", "input = [try(local.rules[count.index].group_id, null), ");
    project.write("main.tf", &main);
    assert_eq!(project.keys(&[]), ["none.80"]);
}

#[test]
fn a_list_of_secrets_or_settings_gives_no_keys() {
    assert_eq!(project("a", "passwords", r#"["x", "y"]"#, &[]).codes(&[]), ["sensitive-key a.this"]);
    for (other, code) in
        [("zones", "converted"), ("passwords", "deployments-disagree"), ("instance_types", "deployments-disagree")]
    {
        let main = format!(
            "variable \"users\" {{}}\nvariable \"{other}\" {{\n  default = [\"x\", \"y\"]\n}}\n\
             resource \"a\" \"this\" {{\n  count = length(var.users)\n  x = var.{other}[count.index]\n}}\n"
        );
        let (dev, prod) = ("users = [\"kim\", \"ada\"]\n", "users = [\"lee\", \"max\"]\n");
        let project = Project::new(&[("main.tf", &main), ("dev.tfvars", dev), ("prod.tfvars", prod)]);
        assert_eq!(project.codes(&[]), [format!("{code} a.this")], "{other}");
    }
}

#[test]
fn two_blocks_over_one_list_cannot_take_different_expressions() {
    let project = project("a", "users", r#"["kim"]"#, &[]);
    project.write("other.tf", "resource \"a\" \"other\" {\n  count = length(local.users)\n}\n");
    let keys = ["a.this=upper(local.users[count.index])", "a.other=local.users[count.index]"];
    project.run(&["fix", "--key-expr", keys[0], "--key-expr", keys[1]]).exits(0).says("each was given another");
    assert!(!project.has("moved.tf"));
}

#[test]
fn a_guard_compares_numbers_as_text_though_its_block_is_switched_off() {
    let main = "variable \"on\" {\n  default = false\n}\nvariable \"ports\" {\n  default = [80, 443]\n}\n\
                resource \"a\" \"this\" {\n  count = var.on ? length(var.ports) : 0\n  x = var.ports[count.index]\n}\n";
    let project = Project::new(&[("main.tf", main)]);
    project.run(&["fix"]).exits(0);
    assert!(project.read("moved_guard.tf").contains("tostring(port) =="));
}

#[test]
fn a_reference_to_an_item_that_the_list_never_has_gets_its_key_in_try() {
    let project = project("a", "users", r#"["kim"]"#, &[]);
    project.write("other.tf", "resource \"a\" \"other\" {\n  count = 0\n  x = a.this[1].id\n}\n");
    project.run(&["fix"]).exits(0);
    assert!(project.read("other.tf").contains(r#"a.this[try(local.users[1], "")].id"#));
}
